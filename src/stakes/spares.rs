//! Whether a file that is about to go has a copy that stays: one that the command makes, or a twin on the disk.

use std::cell::OnceCell;

use super::PathSet;
use super::disposable::{is_output, is_tool_folder};
use crate::trace::{Arrival, Presence, Step, StepId};
use crate::view::{Backups, Moment, names};
use crate::world::{files, paths, tree};

/// How many folders beside a deleted one are tried as its twin.
const SIBLINGS: usize = 200;

pub struct Spares<'a> {
    moment: Moment<'a>,
    /// A copy in here is no copy.
    pub deleted: &'a PathSet<'a>,
    backups: OnceCell<Backups>,
}

impl<'a> Spares<'a> {
    pub fn new(moment: Moment<'a>, deleted: &'a PathSet<'a>) -> Self {
        Self { moment, deleted, backups: OnceCell::new() }
    }

    /// Whether the path is temporary, or an earlier step has taken it away or copied it.
    pub fn is_safe(&self, path: &str) -> bool {
        self.moment.view.places().is_temporary(path)
            || self.moment.step.presence(path) == Presence::Absent
            || self.copies(path, 0).next().is_some()
    }

    /// Whether a path at or below `origin`, which has arrived elsewhere, has been taken away, copied or stored there.
    /// What steps did at that place before it came does not count.
    pub fn is_safe_after(&self, arrival: &Arrival, origin: &str, path: &str) -> bool {
        let (now, since) = (paths::rebase(path, origin, &arrival.path), arrival.brought_by);
        let is_absent = |step: &Step| step.presence(&now) == Presence::Absent;
        is_absent(self.moment.step) && !is_absent(&self.moment.trace.steps[since])
            || arrival.is_copy && self.has_original(path, arrival)
            || self.copies(&now, since).next().is_some()
            || is_stored(self.moment, &now, since)
    }

    /// Where earlier steps have put copies that this one leaves.
    fn copies<'p>(&'p self, path: &'p str, since: StepId) -> impl Iterator<Item = String> + 'p {
        self.backups.get_or_init(|| self.moment.backups()).of(path, since).filter(|copy| !self.deleted.covers(copy))
    }

    /// Whether the original of a copy that goes is still there, or has been put back, or has another copy.
    pub fn has_original(&self, original: &str, copy: &Arrival) -> bool {
        let Moment { view, step, .. } = self.moment;
        let is_back = |other: &Arrival| {
            other.path == original
                && other.on_disk == original
                && view.assures(other.brought_by, step.id)
                && !self.deleted.covers(original)
        };
        !view.may_destroy(original, copy.taken_by..=step.id)
            || step.arrivals(original).iter().any(is_back)
            || self.copies(original, 0).any(|other| step.presence(&other) == Presence::Made)
    }

    /// Whether the file is a leftover of `sed -i.bak`, or settings that were copied into a worktree or a clone.
    pub fn is_spare(&self, file: &str) -> bool {
        let is_outdated = |current: &str| !names::is_secret(current) && tree::exists(current);
        file.strip_suffix(".bak").is_some_and(is_outdated) || self.is_in_another_checkout(file)
    }

    fn is_in_another_checkout(&self, file: &str) -> bool {
        let view = self.moment.view;
        let Some(root) = tree::ancestors(file).skip(1).find(|folder| tree::is_work_tree(folder)) else { return false };
        let repository = view.repository_containing(root);
        let main = repository.as_ref().and_then(|repository| repository.common_dir.strip_suffix("/.git"));
        let mut others = main.into_iter().chain(view.places().project.as_deref()).filter(|&other| other != root);
        others.any(|other| self.is_twin(file, &paths::rebase(file, root, other)))
    }

    /// The folder that has the same `file` in the same place as `folder`, as the original of a backup does. It lies
    /// beside `folder`, or above it, or beside a folder above it under the same name.
    pub fn twin_of(&self, folder: &str, file: &str) -> Option<String> {
        let (places, parent) = (self.moment.view.places(), tree::parent(folder)?);
        let namesakes = tree::ancestors(parent).skip(1).map(|above| tree::child(above, paths::file_name(folder)));
        let beside = [parent.to_owned()].into_iter().chain(tree::children(parent).take(SIBLINGS));
        // Nothing would stop the deletion of such a twin.
        let is_disposable = |it: &str| is_tool_folder(it) || is_output(it, true, places) || places.is_temporary(it);
        let mut others = beside.chain(namesakes).filter(|other| other != folder);
        others.find(|other| self.is_twin(file, &paths::rebase(file, folder, other)) && !is_disposable(other))
    }

    /// Whether `twin` holds the same bytes, and no step of the command may take it.
    pub fn is_twin(&self, file: &str, twin: &str) -> bool {
        if !files::are_equal(&paths::to_native(file), &paths::to_native(twin)).unwrap_or(false) {
            return false;
        }
        let twin = tree::real(twin);
        twin != file && !self.deleted.covers(&twin) && !self.moment.view.may_destroy(&twin, 0..=StepId::MAX)
    }
}

/// Whether git has certainly stored a file since an earlier step brought it to this path.
fn is_stored(moment: Moment, path: &str, since: StepId) -> bool {
    if !moment.may_have_run("git add|stage|commit|stash") {
        return false;
    }
    let Some(repository) = moment.view.repository_containing(path) else { return false };
    let relative = repository.relative(path).unwrap_or_default();
    moment.checkout(repository).has_stored(&relative, since).unwrap_or(false)
}
