//! Which pieces of uncommitted work would be missed: their content may be stored already, or be easy to make again.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::loose::{Loose, LooseWalk};
use super::spares::Spares;
use super::survey::Survey;
use super::{PathSet, Search, Stake, Stakes, Standing};
use crate::trace::Presence;
use crate::view::git::{Checkout, Content, Pathspec, Piece, Pieces, Status, Work, commits, is_folder};
use crate::world::git::{Listing, Repository, Seen};
use crate::world::paths;

/// Files are compared so many at a time, so that a short list needs few of them read.
const BATCH: usize = 256;
/// Where content lies in working files.
pub const IN_FILES: &[Status] =
    &[Status::Conflicted, Status::Unstaged, Status::Assumed, Status::Skipped, Status::Untracked, Status::Ignored];

/// Which files of a folder a command takes, by their paths from the root.
pub type Takes<'a> = &'a dyn Fn(&str) -> bool;

/// What goes with these pieces.
pub fn of_pieces(checkout: &Checkout, pieces: &[Piece], work: &Work, takes: Takes, stakes: &mut Stakes) -> Search {
    let mut batch = Batch { checkout, work, pieces: Vec::new(), stakes };
    for piece in pieces {
        match &piece.content {
            Content::Nothing => {}
            Content::OnDisk(path, listing) if *listing > Listing::Tracked => {
                batch.add_loose(piece, path, *listing, takes)?
            }
            _ => batch.add(piece.clone())?,
        }
    }
    batch.compare()
}

struct Batch<'a> {
    checkout: &'a Checkout<'a>,
    work: &'a Work,
    pieces: Vec<Piece>,
    stakes: &'a mut Stakes,
}

impl Batch<'_> {
    fn add(&mut self, piece: Piece) -> Search {
        self.pieces.push(piece);
        if self.pieces.len() == BATCH { self.compare() } else { Ok(()) }
    }

    /// An untracked or ignored piece, whose content lies at `origin` before the command runs.
    fn add_loose(&mut self, piece: &Piece, origin: &str, listing: Listing, takes: Takes) -> Search {
        let (moment, repository) = (self.checkout.moment, self.checkout.repository()?);
        let (root, has_moved) = (repository.absolute(origin.trim_end_matches('/')), piece.path != origin);
        if has_moved && self.is_copy_of_what_stays(piece, origin, takes)? {
            return Ok(());
        }
        let deleted = PathSet::new([&*root]);
        let spares = Spares::new(moment, &deleted);
        // An untracked folder may hold ignored files, which are pieces of their own.
        let is_mixed = listing == Listing::Untracked && is_folder(origin);
        let untracked = LazyCell::new(|| repository.new_files(&[origin], false).map(HashSet::<String>::from_iter));
        let is_taken = |path: &str| -> Seen<bool> {
            let is_listed = !is_mixed || untracked.as_ref().map_err(Clone::clone)?.contains(path);
            Ok(is_listed && (has_moved || !is_folder(origin) || takes(path)))
        };
        let (mut walk, mut twin) = (LooseWalk::new(moment, &root, standing_of(listing)), None);
        while let Some(loose) = walk.next(&|path| !has_moved && spares.is_safe(path))? {
            let (Loose::File(found) | Loose::Repository(found)) = &loose;
            let path = repository.relative(found).unwrap_or_default();
            match loose {
                Loose::Repository(root) if is_taken(&format!("{path}/"))? => {
                    Survey::new(moment, &deleted, self.stakes).repository(&root)?;
                }
                Loose::File(file) if is_taken(&path)? && !spares.is_spare(&file) => {
                    let find_twin = || spares.twin_of(&root, &file).filter(|twin| self.is_committed(twin));
                    if is_mixed
                        && !has_moved
                        && let Some(twin) = twin.get_or_insert_with(find_twin)
                        && spares.is_twin(&file, &paths::rebase(&file, &root, twin))
                    {
                        continue;
                    }
                    self.add(Piece { content: Content::OnDisk(path.clone(), listing), path, ..piece.clone() })?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether all in a folder of this work tree is committed, so that no git command takes it for good.
    fn is_committed(&self, folder: &str) -> bool {
        let Some(path) = self.checkout.location.relative(folder) else { return false };
        let paths = Pathspec::literal([path]);
        let holds_work = |piece: &Piece| paths.touches(&piece.path) && piece.status != Status::Ignored;
        self.checkout.repository().is_ok_and(|repository| repository.tracks(folder).unwrap_or(false))
            && self.checkout.work(&paths, Listing::Untracked).is_ok_and(|work| !work.pieces.iter().any(holds_work))
    }

    fn is_copy_of_what_stays(&self, piece: &Piece, origin: &str, takes: Takes) -> Seen<bool> {
        let (step, repository) = (self.checkout.step, self.checkout.repository()?);
        let absolute = |path: &str| repository.absolute(path.trim_end_matches('/'));
        Ok(!self.work.files_change
            && !takes(origin)
            && step.presence(&absolute(origin)) != Presence::Absent
            && step.arrivals(&absolute(&piece.path)).iter().all(|arrival| arrival.is_copy))
    }

    fn compare(&mut self) -> Search {
        let lost = not_stored(self.checkout, std::mem::take(&mut self.pieces), self.work)?;
        lost.iter().try_for_each(|piece| self.stakes.add(stake_of(piece, self.checkout.repository()?)))
    }
}

/// The stake of a piece that holds something, where its content lies before the command runs.
pub fn stake_of(piece: &Piece, repository: &Arc<Repository>) -> Stake {
    let (repository, path) = (Arc::clone(repository), piece.path.clone());
    match &piece.content {
        Content::OnDisk(origin, listing) => {
            let standing =
                if piece.status == Status::Conflicted { Standing::Conflicted } else { standing_of(*listing) };
            Stake::File { path: repository.absolute(origin), standing }
        }
        Content::Staged { path, blob } => Stake::Staged { repository, path: path.clone(), blob: blob.clone() },
        Content::Stashed { stash, .. } | Content::Stash(stash) => {
            Stake::Stash { repository, commit: stash.clone(), paths: vec![path] }
        }
        Content::Nothing => Stake::File { path: repository.absolute(&path), standing: Standing::Edited },
    }
}

fn standing_of(listing: Listing) -> Standing {
    match listing {
        Listing::Tracked => Standing::Edited,
        Listing::Untracked => Standing::Untracked,
        Listing::Ignored => Standing::Ignored,
    }
}

/// The working files under these paths that git may have no copy of, by their absolute paths. Folders stay whole.
pub fn unsaved_files(checkout: &Checkout, deleted: &PathSet) -> Seen<Rc<Pieces>> {
    let whole = checkout.shared(|at_start| unsaved_in(at_start, &PathSet::new(["/"])))?;
    whole.map_or_else(|| unsaved_in(checkout, deleted).map(Rc::new), Ok)
}

fn unsaved_in(checkout: &Checkout, deleted: &PathSet) -> Seen<Pieces> {
    let repository = checkout.repository()?;
    let scope = Pathspec::literal([repository.relative(deleted.scope).unwrap_or_default()]);
    let work = checkout.work(&scope, Listing::Ignored)?;
    let absolute = |piece: &Piece| repository.absolute(piece.path.trim_end_matches('/'));
    let mut pieces = work.at(&scope, IN_FILES);
    pieces.retain(|piece| match &piece.content {
        Content::Nothing => false,
        // What an earlier step has brought here is found as an arrival.
        Content::OnDisk(origin, _) if *origin != piece.path => false,
        _ => is_folder(&piece.path) || deleted.covers(&absolute(piece)),
    });
    let (unread, files): (Vec<_>, _) =
        pieces.into_iter().partition(|piece| piece.status == Status::Ignored || is_folder(&piece.path));
    Ok(not_stored(checkout, files, &work)?.into_iter().chain(unread).map(|piece| (absolute(&piece), piece)).collect())
}

/// The pieces whose content no commit or stash holds, and that git did not write itself in a merge.
pub fn not_stored(checkout: &Checkout, pieces: Vec<Piece>, work: &Work) -> Seen<Vec<Piece>> {
    if pieces.is_empty() {
        return Ok(pieces);
    }
    let repository = checkout.repository()?;
    let blobs = blobs(&pieces, repository)?;
    let mut doubtful: Vec<_> = pieces.into_iter().zip(blobs).collect();
    doubtful.retain(|(_, blob)| !blob.as_ref().is_some_and(|blob| work.committed.contains(blob)));

    let known: Vec<_> = doubtful.iter().filter_map(|(piece, blob)| Some((piece, blob.as_ref()?))).collect();
    let mut names: Vec<String> = known.iter().map(|(_, blob)| (*blob).clone()).collect();
    // `AUTO_MERGE` outlasts a stash that was popped, whose content is then nowhere else.
    if work.has_conflicts || repository.has_state("MERGE_MSG") || repository.has_state("SQUASH_MSG") {
        names.extend(known.iter().map(|(piece, _)| format!("AUTO_MERGE:{}", piece.path)));
    }
    let found = repository.objects(&names)?;
    let (existing, merged) = found.split_at(known.len().min(found.len()));
    let mut stored: HashSet<String> = merged.iter().flatten().cloned().collect();

    let unexplained =
        known.iter().zip(existing).filter(|((_, blob), found)| found.is_some() && !stored.contains(*blob));
    let paths: Vec<&str> = unexplained.map(|((piece, _), _)| piece.path.as_str()).collect();
    if !paths.is_empty() {
        let mut keepers = commits(checkout.refs()?.kept(), repository)?;
        if !work.stashes_change {
            keepers.extend(repository.stashes()?.into_iter().filter(|stash| !work.dropped.contains(stash)));
        }
        stored.extend(repository.objects_at(&paths, &keepers)?);
    }
    doubtful.retain(|(_, blob)| !blob.as_ref().is_some_and(|blob| stored.contains(blob)));
    Ok(doubtful.into_iter().map(|(piece, _)| piece).collect())
}

fn blobs(pieces: &[Piece], repository: &Repository) -> Seen<Vec<Option<String>>> {
    fn file(piece: &Piece) -> Option<&str> {
        match &piece.content {
            Content::OnDisk(path, _) if !is_folder(path) => Some(path),
            _ => None,
        }
    }
    let mut hashed = repository.blobs_of(&pieces.iter().filter_map(file).collect::<Vec<_>>())?.into_iter();
    let blob = |piece: &Piece| if file(piece).is_some() { hashed.next()? } else { piece.blob().cloned() };
    Ok(pieces.iter().map(blob).collect())
}
