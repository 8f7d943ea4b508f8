//! Whether a piece of work would be missed: its content may be stored already, or be easy to make again.

use std::collections::HashSet;

use super::holding::commits;
use super::pathspec::is_folder;
use super::piece::{Content, Piece};
use super::scene::Scene;
use super::work::Work;
use crate::conditions::filesystem;
use crate::world::git::{Listing, Repository, Seen};

/// Files are compared so many at a time, so that the first loss ends the search.
const BATCH: usize = 256;

impl Scene<'_> {
    /// The first of these pieces that holds something found nowhere else. `takes` picks files out of folders.
    pub fn first_lost(&self, pieces: &[Piece], work: &Work, takes: &dyn Fn(&str) -> bool) -> Seen<Option<Piece>> {
        let mut batch = Vec::new();
        for piece in pieces.iter().filter(|piece| self.may_be_missed(piece)) {
            for file in files_of(piece, self.repository()?, takes)? {
                if file == *piece || self.may_be_missed(&file) {
                    batch.push(file);
                }
                if batch.len() == BATCH
                    && let Some(lost) = self.not_stored(std::mem::take(&mut batch), work)?.into_iter().next()
                {
                    return Ok(Some(lost));
                }
            }
        }
        Ok(self.not_stored(batch, work)?.into_iter().next())
    }

    /// Whether the piece is more than a deletion, build output or a cache.
    pub fn may_be_missed(&self, piece: &Piece) -> bool {
        match (&piece.content, self.repository()) {
            (Content::Nothing, _) => false,
            (Content::OnDisk(path, listing), Ok(repository)) if *listing > Listing::Tracked => {
                let path = repository.absolute(path.trim_end_matches('/'));
                filesystem::first_loss_in(self.question, &path, *listing == Listing::Ignored).is_some()
            }
            _ => true,
        }
    }

    /// The pieces whose content no commit or stash holds, and that git did not write itself in a merge.
    pub fn not_stored(&self, pieces: Vec<Piece>, work: &Work) -> Seen<Vec<Piece>> {
        if pieces.is_empty() {
            return Ok(pieces);
        }
        let repository = self.repository()?;
        let blobs = blobs(&pieces, repository)?;
        let mut doubtful: Vec<_> = pieces.into_iter().zip(blobs).collect();
        doubtful.retain(|(_, blob)| !blob.as_ref().is_some_and(|blob| work.committed.contains(blob)));

        // `AUTO_MERGE` outlasts a stash that was popped, whose content is then nowhere else.
        let is_merging = work.has_conflicts || repository.has_state("MERGE_MSG") || repository.has_state("SQUASH_MSG");
        let known: Vec<_> = doubtful.iter().filter_map(|(piece, blob)| Some((piece, blob.as_ref()?))).collect();
        let ids = known.iter().map(|(_, blob)| (*blob).clone());
        let merged = known.iter().filter(|_| is_merging).map(|(piece, _)| format!("AUTO_MERGE:{}", piece.path));
        let found = repository.objects(&ids.chain(merged).collect::<Vec<_>>())?;
        let (existing, merged) = found.split_at(known.len().min(found.len()));
        let mut stored: HashSet<String> = merged.iter().flatten().cloned().collect();

        let unexplained =
            known.iter().zip(existing).filter(|((_, blob), found)| found.is_some() && !stored.contains(*blob));
        let paths: Vec<&str> = unexplained.map(|((piece, _), _)| piece.path.as_str()).collect();
        if !paths.is_empty() {
            let mut keepers = commits(self.refs()?.kept(), repository)?;
            keepers.extend(if work.stashes_change { Vec::new() } else { repository.stashes()? });
            stored.extend(repository.objects_at(&paths, &keepers)?);
        }
        doubtful.retain(|(_, blob)| !blob.as_ref().is_some_and(|blob| stored.contains(blob)));
        Ok(doubtful.into_iter().map(|(piece, _)| piece).collect())
    }
}

/// An untracked folder as its files. An ignored one, which may be huge, stays whole if all of it goes.
fn files_of(piece: &Piece, repository: &Repository, takes: &dyn Fn(&str) -> bool) -> Seen<Vec<Piece>> {
    let Content::OnDisk(folder, listing) = &piece.content else { return Ok(vec![piece.clone()]) };
    if !is_folder(folder) || *listing == Listing::Ignored && takes(folder) {
        return Ok(vec![piece.clone()]);
    }
    let files = repository.untracked_files(folder, *listing == Listing::Ignored)?.into_iter();
    let taken = files.filter(|path| piece.path != *folder || takes(path));
    Ok(taken
        .map(|path| Piece { path: path.clone(), content: Content::OnDisk(path, *listing), ..piece.clone() })
        .collect())
}

fn blobs(pieces: &[Piece], repository: &Repository) -> Seen<Vec<Option<String>>> {
    fn file(piece: &Piece) -> Option<&str> {
        match &piece.content {
            Content::OnDisk(path, _) if !is_folder(path) => Some(path),
            _ => None,
        }
    }
    let mut hashed = repository.blobs_of(&pieces.iter().filter_map(file).collect::<Vec<_>>())?.into_iter();
    let blob = |piece: &Piece| match &piece.content {
        Content::Blob(blob) => Some(blob.clone()),
        _ => file(piece).and_then(|_| hashed.next()?),
    };
    Ok(pieces.iter().map(blob).collect())
}
