//! What goes with a repository's own folder: its index, its stashes and the commits that no remote has.

use std::sync::Arc;

use super::{PathSet, Search, Stake, Stakes, branches, contents};
use crate::view::git::{Checkout, Content, Pathspec, Piece, PutAway, Status};
use crate::view::{Moment, names};
use crate::world::git::{BRANCHES, Listing, REMOTES, Repository, Seen, Unseen};
use crate::world::paths;
use crate::world::tree::{self, Kind, Walk};

/// Where a repository keeps those of its submodules.
const MODULES: &str = "modules";
/// The stack of stashes.
const STASH_LOG: &str = "logs/refs/stash";

pub fn at(moment: Moment, root: &str) -> Seen<Arc<Repository>> {
    let repository = moment.view.repository_containing(root).filter(|found| found.root.as_deref() == Some(root));
    repository.ok_or_else(|| Unseen(format!("git cannot read the repository {}", moment.view.places().show(root))))
}

/// What goes with the path `inside` of the `.git` at `root`.
pub fn of_part(moment: Moment, root: &str, inside: &str, stakes: &mut Stakes) -> Search {
    let git_dir = tree::child(root, names::GIT);
    if paths::is_within(inside, MODULES) {
        of_modules(moment, &git_dir, &tree::child(&git_dir, inside), stakes)
    } else if names::is_history(inside) && tree::is_work_tree(root) {
        of_whole(moment, &at(moment, root)?, &PathSet::new([&*git_dir]), stakes)
    } else if !inside.is_empty() && paths::is_within(STASH_LOG, inside) {
        // The ref itself keeps the latest.
        let repository = at(moment, root)?;
        let stake = |commit| Stake::Stash { repository: Arc::clone(&repository), commit, paths: Vec::new() };
        repository.stashes()?.into_iter().skip(1).try_for_each(|commit| stakes.add(stake(commit)))
    } else {
        Ok(())
    }
}

/// What goes with a clone or a worktree, besides its working files.
pub fn of_whole(moment: Moment, repository: &Arc<Repository>, deleted: &PathSet, stakes: &mut Stakes) -> Search {
    if let Some(root) = repository.root.as_ref().filter(|&root| moment.view.places().project.as_ref() == Some(root)) {
        return stakes.add(Stake::History { root: root.clone() });
    }
    let checkout = moment.checkout(Arc::clone(repository));
    if deleted.covers(&repository.common_dir) {
        of_history(&checkout, stakes)?;
        of_modules(moment, &repository.common_dir, &tree::child(&repository.common_dir, MODULES), stakes)
    } else if repository.is_linked_worktree() {
        of_index(&checkout, false, stakes)?;
        branches::of_detached_head(&checkout, stakes)
    } else {
        Ok(())
    }
}

/// The histories of the submodules that lie in `deleted`, or of the one that needs it.
fn of_modules(moment: Moment, git_dir: &str, deleted: &str, stakes: &mut Stakes) -> Search {
    let mut walk = Walk::new(&tree::child(git_dir, MODULES), usize::MAX);
    while let Some(Ok(entry)) = walk.next() {
        if entry.kind != Kind::Folder {
            continue;
        }
        let Some(module) = Repository::at(&entry.path, None, &moment.trace.context) else { continue };
        walk.skip_folder();
        let takes_part = || names::is_history(&paths::rebase(deleted, &entry.path, ""));
        if paths::is_within(&entry.path, deleted) || paths::is_within(deleted, &entry.path) && takes_part() {
            of_history(&moment.checkout(module), stakes)?;
        }
        of_modules(moment, &entry.path, deleted, stakes)?;
    }
    Ok(())
}

fn of_history(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    of_index(checkout, true, stakes)?;
    let repository = checkout.repository()?;
    for commit in repository.stashes()? {
        stakes.add(Stake::Stash { repository: Arc::clone(repository), commit, paths: Vec::new() })?;
    }
    // Tags are left out, since nothing shows which of them the remote has.
    let mut before = checkout.refs()?;
    before.holdings.retain(|name, _| name.starts_with(BRANCHES) || name.starts_with(REMOTES) || !name.contains('/'));
    let mut after = before.clone();
    after.holdings.retain(|name, _| name.starts_with(REMOTES));
    branches::between(checkout, &before, &after, stakes)
}

/// What is staged, and what the command itself has stashed if the stashes go too.
fn of_index(checkout: &Checkout, with_stashes: bool, stakes: &mut Stakes) -> Search {
    let work = checkout.work(&Pathspec::everything(), Listing::Ignored)?;
    let is_inside = |piece: &&Piece| match piece.put_away {
        None => matches!(piece.status, Status::Staged | Status::IndexOnly),
        Some(PutAway::Stash { .. }) => with_stashes && !matches!(piece.content, Content::Stash(_)),
        Some(PutAway::Commit(_)) => false,
    };
    let inside: Vec<_> = work.pieces.iter().filter(is_inside).cloned().collect();
    contents::of_pieces(checkout, &inside, &work, &|_| true, stakes)
}
