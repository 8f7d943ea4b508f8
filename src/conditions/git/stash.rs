//! Commands that drop stashes.

use super::advice::short;
use super::holding::commits;
use super::pathspec::Pathspec;
use super::piece::{Content, Piece, Shelf, Spot, stashed_files};
use super::scene::Scene;
use super::words::stash_depth;
use super::work::Work;
use crate::conditions::Loss;
use crate::world::git::{Listing, Repository, Seen};

pub fn drops_work(scene: &Scene) -> Seen<Option<Loss>> {
    if !scene.refs_matter() {
        return Ok(None);
    }
    let repository = scene.repository()?;
    let depth = stash_depth(scene.call());
    let mut work = scene.work(&Pathspec::default(), Listing::Tracked)?;
    work.stashes_change = true;
    let is_dropped = |piece: &&Piece| match piece.shelf {
        Some(Shelf::Stash { depth: own, is_applied }) => !is_applied && depth.is_none_or(|depth| depth == own),
        _ => false,
    };
    let (mut stashes, mut just_stashed) = (Vec::new(), Vec::new());
    for piece in work.pieces.iter().filter(is_dropped) {
        match &piece.content {
            Content::Stash(id) => stashes.push(id),
            _ => just_stashed.push(piece.clone()),
        }
    }
    if let Some(lost) = scene.first_lost(&just_stashed, &work, &|_| true)? {
        let what = format!("The stash is the one that this command makes, and {}", scene.describe(&lost)?);
        let own_depth = if let Some(Shelf::Stash { depth, .. }) = lost.shelf { depth } else { 0 };
        return Ok(Some(scene.loss(what, &[scene.keeping_ref(&format!("stash@{{{own_depth}}}"))?])));
    }
    let mut losses = Vec::new();
    for id in stashes {
        losses.extend(first_only_in(id, scene, &work)?.map(|what| (id, what)));
    }
    let Some((id, what)) = losses.first() else { return Ok(None) };
    let place = repository.stashes()?.iter().position(|other| other == *id).unwrap_or_default();
    let commands = losses.iter().map(|(id, _)| scene.keeping_commit(id)).collect::<Seen<Vec<_>>>()?;
    Ok(Some(scene.loss(format!("stash@{{{place}}} holds {what}."), &commands)))
}

/// Something of a stash that is nowhere else.
fn first_only_in(id: &str, scene: &Scene, work: &Work) -> Seen<Option<String>> {
    let repository = scene.repository()?;
    let unique = repository.commits_only_in(&[id], &commits(scene.refs()?.kept(), repository)?)?;
    if unique.is_empty() {
        return Ok(None);
    }
    let mut lost = scene.not_stored(stashed_files(id, repository)?, work)?;
    if !work.files_change && !lost.is_empty() {
        lost = not_applied(lost, id, repository)?;
    }
    if let Some(piece) = lost.first() {
        let kind = if piece.spot == Spot::Untracked { "the untracked file" } else { "edits to" };
        return Ok(Some(format!("{kind} {}, found nowhere else", piece.path)));
    }
    let base = repository.resolve(&format!("{id}^"))?;
    let orphan = unique.into_iter().find(|(commit, _)| Some(commit) == base.as_ref());
    Ok(orphan.map(|(commit, subject)| format!("the commit {} ({subject}), which is on no branch", short(&commit))))
}

/// Those of a stash's files that the work tree does not have: as they are, merged by hand, or edited further.
fn not_applied(files: Vec<Piece>, id: &str, repository: &Repository) -> Seen<Vec<Piece>> {
    let paths: Vec<&str> = files.iter().map(|piece| piece.path.as_str()).collect();
    let (present, merged) = (repository.blobs_of(&paths)?, repository.merged_by_hand(&paths)?);
    let is_missing = |(piece, present): &(Piece, Option<String>)| {
        let merged = merged.iter().filter(|file| file.path == piece.path).map(|file| &file.blob);
        !present.iter().chain(merged).any(|blob| matches!(&piece.content, Content::Blob(own) if own == blob))
    };
    let mut missing: Vec<Piece> = files.into_iter().zip(present).filter(is_missing).map(|(piece, _)| piece).collect();
    let edited: Vec<&str> = missing.iter().filter(|it| it.spot != Spot::Untracked).map(|it| it.path.as_str()).collect();
    let has_change = |in_index| repository.has_change(&format!("{id}^"), id, &edited, in_index);
    if !edited.is_empty() && (has_change(true)? || has_change(false)?) {
        missing.retain(|piece| piece.spot == Spot::Untracked);
    }
    Ok(missing)
}
