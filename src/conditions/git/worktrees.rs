//! Commands that remove or reset a whole worktree or submodule.

use std::fs;

use super::Look;
use super::edits::loss_by_reset;
use super::pathspec::Pathspec;
use super::ref_effects::HEAD;
use super::scene::Scene;
use super::work::{Piece, Spot};
use crate::conditions::Loss;
use crate::programs::wildcard_matches;
use crate::text::{Arg, fill_holes};
use crate::trace::Presence;
use crate::world::git::{Listing, Repository, Seen};
use crate::world::{files, paths};

const EVERY_SPOT: &[Spot] =
    &[Spot::Conflicted, Spot::Unstaged, Spot::Staged, Spot::IndexOnly, Spot::Untracked, Spot::Ignored];

pub fn removes_work(scene: &Scene) -> Seen<Option<Loss>> {
    let (call, step) = (scene.call(), scene.question.step);
    let Some(word) = call.operands().next() else { return Ok(None) };
    if scene.repository().is_err() && !call.has("--force") {
        return Ok(None);
    }
    let worktrees = scene.repository()?.worktrees()?;
    let Some((main, linked)) = worktrees.split_first() else { return Ok(None) };
    for root in linked.iter().filter(|root| names(word, root, scene) && step.presence(root) != Presence::Absent) {
        let found = Repository::at(&paths::join(root, ".git"), Some(root), &scene.question.trace.context);
        let Some(inner) = found.map(|repository| scene.within(repository)).filter(Scene::files_matter) else {
            continue;
        };
        if let Some(loss) = files_lost(&inner, main, call.has("--force"))?
            .map_or_else(|| inner.loss_of_head(), |loss| Ok(Some(loss)))?
        {
            return Ok(Some(loss));
        }
    }
    Ok(None)
}

/// Git takes a worktree's path, or the end of it.
fn names(word: &Arg, root: &str, scene: &Scene) -> bool {
    let written = scene.question.step.site.slashed(word);
    let path = paths::resolve(&scene.target.address.folder, &written);
    let is_same = dunce::canonicalize(&path).is_ok_and(|real| paths::from_native(&real) == root);
    let fits = |pattern: &str| wildcard_matches(&fill_holes(pattern, |_| Some("*")), root, cfg!(windows));
    is_same || fits(&path) || fits(&format!("*/{}", written.trim_end_matches('/')))
}

/// Unless it is forced, git refuses to remove anything but ignored files.
fn files_lost(scene: &Scene, main: &str, is_forced: bool) -> Seen<Option<Loss>> {
    let (repository, everything) = (scene.repository()?, Pathspec::everything());
    let work = scene.work(&everything, Listing::Ignored)?;
    let mut pieces = work.at(&everything, if is_forced { EVERY_SPOT } else { &[Spot::Ignored] });
    // Settings such as `.env` are copied into a new worktree.
    let is_copy = |piece: &Piece| {
        let (own, original) = (repository.absolute(&piece.path), paths::join(main, &piece.path));
        let read = |path: &str| files::read_text(path.as_ref()).ok();
        piece.listing() > Listing::Tracked
            && fs::symlink_metadata(&original).is_ok_and(|it| it.is_file())
            && read(&own).is_some_and(|text| Some(text) == read(&original))
    };
    pieces.retain(|piece| !is_copy(piece));
    match scene.loss_among(&pieces, &work, &|_| true)? {
        None if is_forced => in_submodules(scene, &everything, loss_by_removal),
        loss => Ok(loss),
    }
}

pub fn resets_submodules(scene: &Scene) -> Seen<Option<Loss>> {
    let call = scene.call();
    let paths = if call.operands().len() == 0 { Pathspec::everything() } else { scene.pathspec(&call.pick("$@")) };
    in_submodules(scene, &paths, if call.matches("git submodule deinit") { loss_by_removal } else { loss_by_reset })
}

/// The first loss in the submodules at these paths, or in those within them.
pub fn in_submodules(scene: &Scene, paths: &Pathspec, look: Look) -> Seen<Option<Loss>> {
    for (_, repository) in
        scene.repository()?.submodules(&paths.bases())?.into_iter().filter(|(path, _)| paths.touches(path))
    {
        let inner = scene.within(repository);
        let own = if inner.files_matter() { look(&inner)? } else { None };
        let loss = if own.is_some() { own } else { in_submodules(&inner, &Pathspec::everything(), look)? };
        if loss.is_some() {
            return Ok(loss);
        }
    }
    Ok(None)
}

/// What goes with all the working files and the index.
pub fn loss_by_removal(scene: &Scene) -> Seen<Option<Loss>> {
    let work = scene.work(&Pathspec::everything(), Listing::Ignored)?;
    scene.loss_among(&work.at(&Pathspec::everything(), EVERY_SPOT), &work, &|_| true)
}

impl Scene<'_> {
    /// The commits that go with a worktree whose head is detached.
    pub fn loss_of_head(&self) -> Seen<Option<Loss>> {
        let before = self.refs()?;
        let mut after = before.clone();
        after.holdings.remove(HEAD);
        self.loss_between(&before, &after)
    }
}
