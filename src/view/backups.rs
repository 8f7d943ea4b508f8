//! The copies and archives that a step makes, and whether they outlast the command.

use std::collections::HashSet;
use std::rc::Rc;

use super::reach::check_time;
use super::{LaterDeletions, Moment, Target, budget, listing};
use crate::effects::{Effect, Transfer};
use crate::limits::NEAR;
use crate::schema::{Placing, Prints};
use crate::trace::StepId;
use crate::words::filesystem::TOOL_FOLDERS;
use crate::world::paths;
use crate::world::tree::{self, Kind, Walk};

/// One file or folder that is copied, moved or archived.
pub struct Backup {
    pub source: String,
    /// Whether the source is on this machine.
    pub is_visible: bool,
    /// Where the copy lies.
    pub place: String,
    /// Whether `place` is one file that holds it all.
    pub is_packed: bool,
    /// What lies in the source and is not copied.
    pub left_out: Vec<String>,
}

/// The backups that have certainly been made at some moment, by the step that made them.
pub struct Backups(Vec<(StepId, Rc<[Backup]>)>);

impl Backups {
    /// Where whole copies of a path on this machine lie, which the step `since` or a later one has made.
    pub fn of<'a>(&'a self, path: &'a str, since: StepId) -> impl Iterator<Item = String> + 'a {
        let of_source = |backups: &'a [Backup], source: &'a str| {
            let first = backups.partition_point(|backup| *backup.source < *source);
            backups[first..].iter().take_while(move |backup| backup.source == source)
        };
        let recent = self.0.iter().filter(move |(id, _)| *id >= since);
        let all = recent.flat_map(move |(_, made)| tree::ancestors(path).flat_map(move |it| of_source(made, it)));
        all.filter(|backup| backup.is_visible && !backup.left_out.iter().any(|other| paths::overlap(path, other)))
            .map(|it| if it.is_packed { it.place.clone() } else { paths::rebase(path, &it.source, &it.place) })
    }
}

impl Moment<'_> {
    pub fn backups(self) -> Backups {
        let succeeded = self.trace.succeeded_before(self.step).take(NEAR);
        let made = succeeded.map(|step| (step.id, self.view.at(step).backups_made()));
        Backups(made.filter(|(_, backups)| !backups.is_empty()).collect())
    }

    /// Whether an earlier step has certainly made a copy of a real path, and no later one throws that away unused.
    pub fn is_copied(self, path: &str) -> bool {
        self.backups().of(path, 0).next().is_some()
    }

    /// Those that this step makes, and that no later one throws away unused. They are sorted by their source.
    pub(super) fn backups_made(self) -> Rc<[Backup]> {
        let find = || {
            let mut made = self.step.effects.iter().flat_map(|effect| self.backups_by(effect)).collect::<Vec<_>>();
            made.sort_by(|one, other| one.source.cmp(&other.source));
            made.into()
        };
        Rc::clone(self.view.backups.borrow_mut().entry(self.step.id).or_insert_with(find))
    }

    fn backups_by(self, effect: &Effect) -> Vec<Backup> {
        match effect {
            Effect::Copy(transfer) | Effect::Move(transfer) => self.backups_of(transfer, false),
            Effect::Archive(transfer) => self.backups_of(transfer, true),
            // `cat a b > all`
            Effect::Write(write) => match self.trace.writer_of(self.step) {
                Some(writer) if writer.prints() == Some(Prints::Files) => {
                    let (from, to, placing) = (writer.call.pick("$@"), write.to.clone(), Placing::Exact);
                    let (left_out, is_partial, skips) = (Vec::new(), false, None);
                    self.backups_of(&Transfer { from, to, placing, replaces: true, left_out, is_partial, skips }, true)
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn backups_of(self, transfer: &Transfer, is_packed: bool) -> Vec<Backup> {
        let (step, to) = (self.step, self.step.path(&transfer.to));
        // A device keeps nothing.
        if tree::parent(&to) == Some("/dev") {
            return Vec::new();
        }
        let later = LaterDeletions::after(self, &to);
        let (mut made, mut places) = (Vec::new(), HashSet::new());
        for word in &transfer.from {
            for Target { path: source, is_visible, is_match, .. } in
                self.trees(std::slice::from_ref(word)).into_iter().filter(Target::is_certain_tree)
            {
                let written = if is_match { source.as_str() } else { word.as_str() };
                let place = if is_packed { to.clone() } else { step.path(&step.destination(transfer, written)) };
                if later.take(&place) || later.take(&tree::child(&to, paths::file_name(&source))) {
                    continue;
                }
                let Some(mut left_out) = self.left_out(transfer, &source) else { continue };
                let place = self.view.locate(&place).0;
                if let Some(skips) = transfer.skips {
                    // Of several sources with one name, only the first is sure to get there.
                    if !places.insert(place.clone()) {
                        continue;
                    }
                    let Some(skipped) = self.skipped(skips, &source, &place) else { continue };
                    left_out.extend(skipped);
                }
                made.push(Backup { source, is_visible, place, is_packed, left_out });
            }
        }
        made
    }

    /// The paths that the exclusions name; `None` if it cannot be told what the copy holds.
    fn left_out(self, transfer: &Transfer, source: &str) -> Option<Vec<String>> {
        if transfer.is_partial && !matches!(tree::kind(source), Ok(Some(Kind::File))) {
            return None;
        }
        if transfer.left_out.is_empty() {
            return Some(Vec::new());
        }
        self.spend(budget::GIT_RUN).ok()?;
        let (excluded, until) = (listing::excluded(&transfer.left_out), self.trace.context.probe_deadline());
        let (mut walk, mut found) = (Walk::new(source, usize::MAX), Vec::new());
        while let Some(entry) = walk.next() {
            check_time(until).ok()?;
            let entry = entry.ok()?;
            let is_idle = entry.kind == Kind::Folder && TOOL_FOLDERS.has_end_of(&entry.path);
            let relative = paths::rebase(&entry.path, source, "");
            let is_excluded = !is_idle && excluded.choose(&entry, &relative, source).may_take;
            if entry.kind == Kind::Folder && (is_idle || is_excluded || entry.path.contains("/.git/")) {
                walk.skip_folder();
            }
            if is_excluded {
                found.push(entry.path);
            }
        }
        Some(found)
    }
}
