//! What `cp -n`, `mv -u` and their like leave behind, although they succeed.

use super::{Moment, check_time};
use crate::effects::Skips;
use crate::trace::Presence;
use crate::world::tree::{self, Kind, Walk};
use crate::world::{files, paths};

impl Moment<'_> {
    /// The paths at or below `source` whose content does not get to `place`; `None` if that cannot be told.
    pub(super) fn skipped(self, skips: Skips, source: &str, place: &str) -> Option<Vec<String>> {
        let (until, mut found) = (self.trace.context.probe_deadline(), Vec::new());
        for (on_disk, root) in self.step.parts_of(source) {
            let mut walk = Walk::new(&on_disk, usize::MAX);
            while let Some(entry) = walk.next() {
                check_time(until).ok()?;
                let Ok(entry) = entry else { continue };
                let path = paths::rebase(&entry.path, &on_disk, &root);
                let other = paths::rebase(&path, source, place);
                let (is_old, is_new) = (tree::exists(&other) && !self.is_gone(&other), self.is_new(&other));
                let is_taken = is_old || is_new;
                let is_skipped = match entry.kind {
                    // A copy merges two folders, and a move does not.
                    Kind::Folder => is_taken && self.step.moves(),
                    _ => is_new || is_old && stays_behind(skips, &entry.path, &other),
                };
                if entry.kind == Kind::Folder && (is_skipped || !is_taken) {
                    walk.skip_folder();
                }
                found.extend(is_skipped.then_some(path));
            }
        }
        Some(found)
    }

    fn is_gone(self, path: &str) -> bool {
        tree::ancestors(path).any(|it| self.step.presence(it) == Presence::Absent)
    }

    /// Whether an earlier step may have put something there.
    fn is_new(self, path: &str) -> bool {
        self.step.presence(path) == Presence::Made
            || self.step.arrivals(path).iter().any(|arrival| tree::exists(&arrival.on_disk))
    }
}

fn stays_behind(skips: Skips, file: &str, other: &str) -> bool {
    let modified = |path| tree::metadata(path).and_then(|found| found.modified()).ok();
    let is_skipped = skips == Skips::Existing || modified(file) <= modified(other);
    is_skipped && !files::are_equal(&paths::to_native(file), &paths::to_native(other)).unwrap_or(false)
}
