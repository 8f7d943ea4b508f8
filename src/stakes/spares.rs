//! Whether a file that is about to go has a copy that stays: one that the command makes, or a twin on the disk.

use std::cell::OnceCell;

use super::PathSet;
use super::disposable::{is_output, is_tool_folder};
use crate::trace::{Arrival, Presence, StepId};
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
            || self.copies(path).next().is_some()
    }

    /// Where earlier steps have put copies that this one leaves.
    pub fn copies<'p>(&'p self, path: &'p str) -> impl Iterator<Item = String> + 'p {
        self.backups.get_or_init(|| self.moment.backups()).of(path).filter(|copy| !self.deleted.covers(copy))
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
            || self.copies(original).any(|other| step.presence(&other) == Presence::Made)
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
