//! What git knows about files and repositories that another program is about to delete.

use std::sync::Arc;

use super::pathspec::{Pathspec, is_folder};
use super::piece::{Content, Piece, Shelf, Spot};
use super::scene::Scene;
use super::target::Target;
use crate::conditions::Question;
use crate::world::git::{BRANCHES, Listing, REMOTES, Repository, Seen};
use crate::world::paths;

/// Content that only a working file holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnsavedPath {
    /// Absolute. A folder that is untracked or ignored as a whole ends in `/`, and may lie above the path asked about.
    pub path: String,
    pub kind: Unsaved,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unsaved {
    Edited,
    Untracked,
    Ignored,
}

/// What deleting these absolute paths would lose, after the earlier steps. Submodules are included.
pub fn unsaved_under(question: &Question, repository: &Arc<Repository>, paths: &[&str]) -> Seen<Vec<UnsavedPath>> {
    let scene = Scene { question, target: Target::at_root_of(Arc::clone(repository)) };
    unsaved(&scene, &Pathspec::literal(paths.iter().filter_map(|path| repository.relative(path))))
}

fn unsaved(scene: &Scene, paths: &Pathspec) -> Seen<Vec<UnsavedPath>> {
    let repository = scene.repository()?;
    let work = scene.work(paths, Listing::Ignored)?;
    let mut pieces = work.at(paths, &[Spot::Conflicted, Spot::Unstaged, Spot::Untracked, Spot::Ignored]);
    pieces.retain(|piece| piece.content != Content::Nothing);
    let (unread, files): (Vec<_>, _) =
        pieces.into_iter().partition(|it| it.spot == Spot::Ignored || is_folder(&it.path));
    let entry = |piece: Piece| {
        let kind = match piece.listing() {
            Listing::Tracked => Unsaved::Edited,
            Listing::Untracked => Unsaved::Untracked,
            Listing::Ignored => Unsaved::Ignored,
        };
        UnsavedPath { path: repository.absolute(&piece.path), kind }
    };
    let mut found: Vec<_> = scene.not_stored(files, &work)?.into_iter().chain(unread).map(entry).collect();
    for (_, submodule) in repository.submodules(&paths.bases())?.into_iter().filter(|(path, _)| paths.touches(path)) {
        found.extend(unsaved(&scene.within(submodule), &Pathspec::everything())?);
    }
    Ok(found)
}

/// A sentence naming a staged edit, a stash or a commit that would go with a whole clone or linked worktree.
pub fn unshared(question: &Question, repository: &Arc<Repository>) -> Seen<Option<String>> {
    let scene = Scene { question, target: Target::at_root_of(Arc::clone(repository)) };
    let holds_history = repository.root.as_ref().is_none_or(|root| paths::is_within(&repository.common_dir, root));
    if !holds_history && !repository.is_linked_worktree() {
        return Ok(None);
    }
    let work = scene.work(&Pathspec::everything(), Listing::Ignored)?;
    let is_inside = |piece: &&Piece| match piece.shelf {
        None => matches!(piece.spot, Spot::Staged | Spot::IndexOnly),
        Some(Shelf::Stash { .. }) => holds_history,
        Some(Shelf::Commit(_)) => false,
    };
    let inside: Vec<_> =
        work.pieces.iter().filter(is_inside).filter(|it| !matches!(it.content, Content::Stash(_))).cloned().collect();
    if let Some(lost) = scene.first_lost(&inside, &work, &|_| true)? {
        return scene.describe(&lost).map(Some);
    }
    if !holds_history {
        return Ok(scene.loss_of_head()?.and_then(|loss| loss.what));
    }
    if !repository.stashes()?.is_empty() {
        return Ok(Some("It has a stash.".into()));
    }
    // Tags are left out, since nothing shows which of them the remote has.
    let mut before = scene.refs()?;
    before.holdings.retain(|name, _| name.starts_with(BRANCHES) || name.starts_with(REMOTES) || !name.contains('/'));
    let mut after = before.clone();
    after.holdings.retain(|name, _| name.starts_with(REMOTES));
    Ok(scene.loss_between(&before, &after)?.and_then(|loss| loss.what))
}
