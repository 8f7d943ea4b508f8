//! Commands that remove or reset a whole worktree or submodule.

use super::Look;
use super::edits::loss_by_reset;
use super::pathspec::Pathspec;
use super::piece::Spot;
use super::ref_effects::HEAD;
use super::scene::Scene;
use crate::conditions::Loss;
use crate::programs::wildcard_matches;
use crate::text::{Arg, fill_holes};
use crate::trace::Presence;
use crate::world::git::{Listing, Repository, Seen};
use crate::world::paths;

const EVERY_SPOT: &[Spot] =
    &[Spot::Conflicted, Spot::Unstaged, Spot::Staged, Spot::IndexOnly, Spot::Untracked, Spot::Ignored];

pub fn removes_work(scene: &Scene) -> Seen<Option<Loss>> {
    let (call, step) = (scene.call(), scene.question.step);
    let Some(word) = call.operands().next() else { return Ok(None) };
    if scene.repository().is_err() && !call.has("--force") {
        return Ok(None);
    }
    let linked = scene.repository()?.linked_worktrees()?;
    let named = linked.iter().filter(|root| names(word, root, scene) && step.presence(root) != Presence::Absent);
    let opened =
        named.filter_map(|root| Repository::at(&paths::join(root, ".git"), Some(root), &scene.question.trace.context));
    first_loss(opened.map(|repository| scene.within(repository)).filter(Scene::files_matter), |inner| {
        or_else(files_lost(&inner, call.has("--force"))?, || inner.loss_of_head())
    })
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
fn files_lost(scene: &Scene, is_forced: bool) -> Seen<Option<Loss>> {
    if is_forced {
        or_else(loss_by_removal(scene)?, || in_submodules(scene, &Pathspec::everything(), loss_by_removal))
    } else {
        loss_at(scene, &[Spot::Ignored])
    }
}

pub fn resets_submodules(scene: &Scene) -> Seen<Option<Loss>> {
    let call = scene.call();
    let paths = Pathspec::or_everything(&call.pick("$@"), scene.question.step, &scene.target);
    if call.matches("git submodule deinit") {
        return in_submodules(scene, &paths, loss_by_removal);
    }
    let edits = if call.has("--force") { in_submodules(scene, &paths, loss_by_reset)? } else { None };
    let (None, Ok(repository)) = (&edits, scene.repository()) else { return Ok(edits) };
    // An update moves each submodule to the commit that the index names.
    first_loss(repository.submodules(&paths.bases())?, |(path, submodule)| {
        let moves = paths.touches(&path)
            && !call.holds("--merge|--rebase")
            && submodule.branch()?.is_none()
            && submodule.resolve(HEAD)? != repository.resolve(&format!(":0:{path}"))?;
        if moves && scene.refs_matter() { scene.within(submodule).loss_of_head() } else { Ok(None) }
    })
}

/// The first loss in the submodules at these paths, or in those within them.
pub fn in_submodules(scene: &Scene, paths: &Pathspec, look: Look) -> Seen<Option<Loss>> {
    let named = scene.repository()?.submodules(&paths.bases())?.into_iter().filter(|(path, _)| paths.touches(path));
    first_loss(named.map(|(_, submodule)| scene.within(submodule)).filter(Scene::files_matter), |inner| {
        or_else(look(&inner)?, || in_submodules(&inner, &Pathspec::everything(), look))
    })
}

fn first_loss<T>(places: impl IntoIterator<Item = T>, look: impl Fn(T) -> Seen<Option<Loss>>) -> Seen<Option<Loss>> {
    places.into_iter().find_map(|place| look(place).transpose()).transpose()
}

fn or_else(loss: Option<Loss>, look: impl FnOnce() -> Seen<Option<Loss>>) -> Seen<Option<Loss>> {
    if loss.is_some() { Ok(loss) } else { look() }
}

/// What goes with all the working files and the index.
pub fn loss_by_removal(scene: &Scene) -> Seen<Option<Loss>> {
    loss_at(scene, EVERY_SPOT)
}

fn loss_at(scene: &Scene, spots: &[Spot]) -> Seen<Option<Loss>> {
    let work = scene.work(&Pathspec::everything(), Listing::Ignored)?;
    scene.loss_among(&work.at(&Pathspec::everything(), spots), &work, &|_| true)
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
