//! Calls whose changes are found only later: the host never told of their end, or they went on after it, or the
//! project is so large that the look after them was a quick one.

use std::collections::HashMap;
use std::io;

use super::checkpoint::Snapshot;
use super::finish::Changes;
use super::open::Open;
use super::record::{are_alike, is_id};
use super::records::Listed;
use super::{Cause, Change, Record, Store, Time, disk};

const MINUTE: Time = 60_000;
/// A call with no known end is taken to last this long. A later change may be somebody else's newer work.
const USUAL_LENGTH: Time = 2 * MINUTE;
/// Hosts end a command within this time. An older call is over if its conversation has made another since.
const LONGEST_COMMAND: Time = 15 * MINUTE;
/// A call may wait at the host's prompt for hours, and still needs its copies when it runs.
const LONGEST_WAIT: Time = 12 * 60 * MINUTE;
/// So that no call pays for many others.
const READ_AT_ONCE: usize = 32;
const CLOSED_AT_ONCE: usize = 4;

/// Projects as they are now, by their roots.
type Present = HashMap<String, Snapshot>;

impl Open {
    pub fn may_be_running(&self) -> bool {
        self.ended.is_none() && self.age() < LONGEST_COMMAND
    }

    fn age(&self) -> Time {
        super::now().saturating_sub(self.call.started)
    }

    fn is_past(&self, next: Option<&Open>) -> bool {
        let has_gone_on = next.is_some_and(|next| next.call.conversation == self.call.conversation);
        let is_at_hand = |root: &str| next.is_some_and(|next| next.checkpoints.iter().any(|it| it.root == root));
        if self.ended.is_some() && !self.outlasts && self.checkpoints.iter().all(|it| is_at_hand(&it.root)) {
            return true;
        }
        self.age() > if has_gone_on { LONGEST_COMMAND } else { LONGEST_WAIT }
    }
}

impl Store {
    pub(super) fn close_past_calls(&self, next: &Open, snapshots: Vec<(String, Snapshot)>) {
        let mut others = self.names_in(super::OPEN).unwrap_or_default();
        others.retain(|name| is_id(name) && *name != next.call.id);
        // Ids are random, so each call reads another share: the ids that follow its own.
        others.sort_unstable();
        let own_place = others.partition_point(|name| *name < next.call.id);
        others.rotate_left(own_place);
        let read = others.iter().take(READ_AT_ONCE).filter_map(|name| self.open_call(name).ok());
        let past = read.filter(|open| open.is_past(Some(next)));
        self.close_all(past.take(CLOSED_AT_ONCE), snapshots.into_iter().collect());
    }

    /// A note is written once its call has started, so an old one need not be read.
    pub(super) fn running_calls(&self) -> Vec<Open> {
        let is_recent = |name: &&String| {
            let written = self.note_path(name).metadata().and_then(|note| note.modified());
            written.is_ok_and(|time| time.elapsed().unwrap_or_default().as_millis() < LONGEST_COMMAND as u128)
        };
        let names = self.names_in(super::OPEN).unwrap_or_default();
        let recent = names.iter().filter(|name| is_id(name)).filter(is_recent);
        recent.filter_map(|name| self.open_call(name).ok()).filter(Open::may_be_running).collect()
    }

    pub(super) fn close_abandoned_calls(&self) -> io::Result<()> {
        self.close_all(self.open_calls()?.into_iter().filter(|open| open.is_past(None)), Present::new());
        Ok(())
    }

    pub(super) fn records_of_open_calls(&self) -> io::Result<Vec<Record>> {
        let (listed, mut present) = (self.listed()?, Present::new());
        let calls = self.open_calls()?.into_iter().filter(|open| open.requests.is_empty() || open.call.is_lifted);
        Ok(calls.filter_map(|open| self.record_so_far(&open, &listed, &mut present)).collect())
    }

    fn close_all(&self, calls: impl Iterator<Item = Open>, mut present: Present) {
        for open in calls {
            if self.is_late() {
                return;
            }
            let is_as_it_was = |it: &super::open::Taken| present.get(&it.root).is_some_and(|now| now.id == it.snapshot);
            if open.ended.is_none() || open.outlasts || !open.checkpoints.iter().all(is_as_it_was) {
                let Ok(listed) = self.listed() else { return };
                let record = self.record_so_far(&open, &listed, &mut present);
                if self.is_late() || record.is_some_and(|mut record| self.keep(&mut record, &listed).is_err()) {
                    return;
                }
            }
            self.close(&open);
        }
    }

    /// `None` if nothing is found that its record does not have already.
    fn record_so_far(&self, open: &Open, listed: &[Listed], present: &mut Present) -> Option<Record> {
        let (mut changes, mut snapshots) = (Changes::new(), Vec::new());
        for (number, taken) in open.checkpoints.iter().enumerate() {
            let Ok(before) = Snapshot::read(&self.snapshot_path(&open.call.id, number)) else { continue };
            let now = present.entry(taken.root.clone()).or_insert_with(|| self.glance(&taken.root));
            changes.extend(before.changes_until(now));
            snapshots.push(before);
        }
        self.add_watched(open, &snapshots, &mut changes);
        let mut later = self.records_since(open.call.started, listed);
        later.retain(|other| !other.call.is(&open.call));
        let written = self.record_of(&open.call, listed);
        let is_written = written.is_some();
        let mut record =
            written.unwrap_or_else(|| Record { ended: open.ended, ..Record::new(open.call.clone(), Vec::new()) });
        if open.ended.is_none() && !is_written {
            record.repositories = self.repository_changes(open);
        }
        let new = changes.into_values().filter(|change| record.change_at(&change.path).is_none());
        let new: Vec<Change> = new.filter_map(|change| attributed(change, open, &later)).collect();
        if is_written && new.iter().all(|change| change.before.is_none()) {
            return None;
        }
        record.changes.extend(new);
        record.changes.sort_by(|one, other| one.path.cmp(&other.path));
        record.is_undone = false;
        record.holds_loss |= !self.losses(&record, &|_, _| false).is_empty();
        (!record.is_empty()).then_some(record)
    }
}

/// The call's share of a change that was found late, if it has any.
fn attributed(mut change: Change, open: &Open, later: &[Record]) -> Option<Change> {
    // A later call found the path as this one left it.
    if let Some(next) = later.iter().find_map(|record| record.change_at(&change.path)) {
        change.after = next.before;
        change.is_doubtful = open.ended.is_some();
        return (!are_alike(change.before, change.after)).then_some(change);
    }
    let changed = disk::stat(&change.path).ok().flatten().map(|stat| stat.changed);
    let is_by = |time: Time| changed.is_some_and(|changed| changed <= time);
    match open.ended {
        Some(ended) if is_by(ended) => {}
        Some(_) if !open.outlasts => return None,
        _ if change.leaves_nothing() => {}
        None if change.cause != Cause::Delete && is_by(open.call.started + USUAL_LENGTH) => {}
        _ => change.is_doubtful = true,
    }
    Some(change)
}
