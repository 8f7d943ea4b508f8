//! What a call may harm, from its effects. Making a plan writes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::effects::Effect;
use crate::stakes::{self, Stake};
use crate::trace::{Step, Trace};
use crate::view::{Harm, Moment, Places, View, names};
use crate::world::git::Repository;
use crate::world::{Context, files, paths, tree};

/// Each costs a walk, and a call seldom works in more.
const MAX_CHECKPOINTS: usize = 4;
/// These only add to a repository, and are too frequent to pay for a look at its refs.
const ONLY_ADDS: [&str; 2] = ["git add|stage|init|clone|mv", "git commit !--amend"];

#[derive(Default)]
pub struct Plan {
    /// The files and folders that the call names, in the order of their paths.
    pub files: Vec<Named>,
    /// The roots of the projects in which it may change anything.
    pub checkpoints: Vec<String>,
    /// Paths that it may create.
    pub(super) written: BTreeSet<String>,
    /// Those whose refs, stashes or index it may change.
    pub(super) repositories: Vec<Arc<Repository>>,
    /// What must be saved, or the call does not run.
    pub(super) stakes: Vec<Stake>,
    pub(super) outlasts: bool,
}

#[derive(Debug, Clone)]
pub struct Named {
    /// Real and absolute.
    pub path: String,
    pub harm: Harm,
}

impl Plan {
    /// Looks at nothing.
    pub fn is_needed(trace: &Trace) -> bool {
        trace.steps.iter().any(may_change_files)
    }

    pub fn of(view: &View) -> Self {
        let mut plan = Self::default();
        let mut harms = BTreeMap::new();
        let mut open_in = BTreeSet::new();
        for step in view.trace.steps.iter().filter(|step| may_change_files(step)) {
            let moment = view.at(step);
            let is_in_time = view.trace.context.check_deadline().is_ok();
            let changes = if is_in_time { moment.changes().ok() } else { None };
            let git_root = plan.add_repository(moment, &mut harms);
            if changes.as_ref().is_none_or(|changes| changes.is_open) {
                open_in.insert(git_root.unwrap_or_else(|| step.folder.to_string()));
            }
            let Some(changes) = changes else { continue };
            for changed in changes.existing {
                let harm = harms.entry(changed.found.on_disk).or_insert(changed.harm);
                *harm = changed.harm.max(*harm);
            }
            plan.written.extend(changes.written);
            plan.outlasts |= step.site.detached;
        }
        let places = view.places();
        harms.retain(|path, _| !places.is_temporary(path));
        plan.written.retain(|path| files::on_disk(path).is_some() && !places.is_temporary(path));
        plan.files = harms.into_iter().map(|(path, harm)| Named { path, harm }).collect();
        if !open_in.is_empty() {
            plan.checkpoints.extend(places.project.clone());
        }
        for folder in open_in.iter().filter(|folder| files::on_disk(folder).is_some()) {
            let folder = tree::real(folder);
            if let Some(root) = tree::work_tree_of(&folder)
                && !places.is_temporary(root)
            {
                plan.add_checkpoint(root);
            }
        }
        plan
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.checkpoints.is_empty()
            && self.written.is_empty()
            && self.repositories.is_empty()
            && self.stakes.is_empty()
    }

    /// Takes in the agent's whole project, where the call is made in a part of it.
    pub fn widen_checkpoint(&mut self, inner: &str, outer: &str) {
        if !tree::is_work_tree(inner) {
            self.checkpoints.retain(|root| root != inner);
        }
        self.add_checkpoint(outer);
    }

    fn add_checkpoint(&mut self, root: &str) {
        // A project's checkpoint holds the repositories in it, but they may lie in a folder that it leaves out.
        if self.checkpoints.len() < MAX_CHECKPOINTS && !self.checkpoints.iter().any(|known| known == root) {
            self.checkpoints.push(root.to_owned());
        }
    }

    /// Makes the save fail unless all of these are stored and synced.
    pub fn require(&mut self, stakes: &[Stake]) {
        for repository in stakes.iter().filter_map(repository_of) {
            // No git command works in it, so it goes as a whole, as with `git clean -ffd`.
            if !self.repositories.iter().any(|known| known.common_dir == repository.common_dir) {
                let parts = repository.root.iter().chain([&repository.git_dir]);
                self.files.extend(parts.map(|path| Named { path: path.clone(), harm: Harm::Deleted }));
            }
            self.watch(repository);
        }
        self.stakes.extend_from_slice(stakes);
    }

    pub(super) fn watch(&mut self, repository: &Arc<Repository>) {
        if !self.repositories.iter().any(|known| known.git_dir == repository.git_dir) {
            self.repositories.push(Arc::clone(repository));
        }
    }

    /// For a git command. Returns the root of the work tree that it works in.
    fn add_repository(&mut self, moment: Moment, harms: &mut BTreeMap<String, Harm>) -> Option<String> {
        let step = moment.step;
        let is_local_git = step.call.program == "git" && step.site.machine.is_here();
        let checkout = if is_local_git { moment.checkout_of(step)? } else { return None };
        let repository = checkout.repository().ok()?;
        if step.effects.contains(&Effect::Repository)
            && checkout.refs_matter()
            && !ONLY_ADDS.iter().any(|pattern| step.call.matches(pattern))
        {
            self.watch(repository);
        }
        if step.call.matches("git worktree remove") {
            for root in stakes::removed_worktrees(&checkout).unwrap_or_default() {
                let worktree = Repository::at(&tree::child(&root, names::GIT), Some(&root), &moment.trace.context);
                harms.extend(worktree.map(|worktree| (worktree.git_dir, Harm::Deleted)));
                harms.insert(root, Harm::Deleted);
            }
        }
        repository.root.clone()
    }
}

/// The project that the context's folder lies in, and then the agent's own if that holds it.
///
/// A linked worktree stands alone, since other agents work in its neighbours.
pub fn projects_of(context: &Context, agents_folder: Option<&std::path::Path>) -> Vec<String> {
    let places = Places::find(context);
    let here = places.project.clone().unwrap_or_else(|| tree::real(&paths::from_native(&context.cwd)));
    let outer = agents_folder.map(|folder| tree::real(&paths::from_native(folder))).filter(|outer| {
        let is_linked = || Repository::containing(&here, context).is_some_and(|it| it.is_linked_worktree());
        *outer != here
            && paths::is_within(&here, outer)
            && places.named(outer).is_none()
            && !places.is_temporary_root(outer)
            && !is_linked()
    });
    [here].into_iter().chain(outer).collect()
}

fn may_change_files(step: &Step) -> bool {
    step.effects.iter().any(Effect::may_change_files)
}

/// The repository whose objects are at stake.
pub(super) fn repository_of(stake: &Stake) -> Option<&Arc<Repository>> {
    match stake {
        Stake::Staged { repository, .. } | Stake::Stash { repository, .. } | Stake::Commits { repository, .. } => {
            Some(repository)
        }
        Stake::File { .. } | Stake::History { .. } | Stake::Unseen(_) => None,
    }
}
