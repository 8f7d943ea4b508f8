//! After a call: finds what it really changed, and keeps a record of that.

use std::collections::{BTreeMap, HashSet};

use super::checkpoint::{Depth, Snapshot};
use super::open::{Open, Watched};
use super::packs::Packer;
use super::records::{Listed, next_order};
use super::{Cause, Change, Error, Hash, Kind, Loss, MAX_BYTES, Origin, Record, Source, Store, Version, disk, sqlite};
use crate::secret;

/// In a larger project, the look after a call leaves committed files to the look before the next one.
const THOROUGH_FILES: usize = 20_000;

/// What a path holds, named by its blob id. The conversations' journals store it in this form.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Content {
    Absent,
    /// As in the commit that was checked out.
    Committed(String),
    Uncommitted(String),
    /// It is too large, or cannot be read.
    Unknown,
}

/// A file or a link that a call has made, changed or removed.
#[derive(Debug, Clone)]
pub struct Changed {
    pub path: String,
    pub before: Content,
    pub after: Content,
    /// False if another conversation's call may have done it, or if this one still runs.
    pub is_certain: bool,
}

#[derive(Default)]
pub struct Finished {
    pub changed: Vec<Changed>,
    /// False if a file is gone that was never read. Any new file may then be that one, moved.
    pub is_complete: bool,
    /// `None` if there is nothing to undo.
    pub record: Option<Record>,
    pub losses: Vec<Loss>,
}

/// By their paths.
pub(super) type Changes = BTreeMap<String, Change>;

impl Store {
    /// `is_own` says whether the conversation made this content of a path.
    pub fn finish(&self, id: &str, is_running: bool, is_own: &dyn Fn(&str, Hash) -> bool) -> Result<Finished, Error> {
        let _lock = self.share()?;
        let mut open = self.open_call(id)?;
        let ended = super::now();
        let (mut changes, mut snapshots) = (Changes::new(), Vec::new());
        let (mut is_complete, mut is_thorough) = (true, true);
        for (number, taken) in open.checkpoints.iter().enumerate() {
            let before = Snapshot::read(&self.snapshot_path(id, number))?;
            let depth = if before.file_count() > THOROUGH_FILES { Depth::Unique } else { Depth::Everything };
            is_thorough &= depth == Depth::Everything;
            if let Some(after) = self.refresh(&taken.root, &before, depth) {
                changes.extend(before.changes_until(&after));
                is_complete &= !before.has_lost_unlisted(&after);
            }
            snapshots.push(before);
        }
        self.add_watched(&open, &snapshots, &mut changes);
        open.outlasts |= is_running;
        let mut record = Record { ended: Some(ended), ..Record::new(open.call.clone(), Vec::new()) };
        record.repositories = self.repository_changes(&open);
        let mut finished = Finished { is_complete, ..Finished::default() };
        if !changes.is_empty() || !record.repositories.is_empty() {
            let listed = self.listed()?;
            let others = self.records_since(open.call.started, &listed);
            changes.retain(|_, change| !is_anothers(change, &open, &others));
            finished.changed = self.changed(&changes, &open, &others);
            let went_unread = |it: &Changed| it.before == Content::Unknown && it.after == Content::Absent;
            finished.is_complete &= !finished.changed.iter().any(went_unread);
            record.changes = changes.into_values().collect();
            self.note_undo(&mut record, &others, &listed);
            if !record.is_empty() {
                finished.losses = self.losses(&record, is_own);
                record.holds_loss = !finished.losses.is_empty();
                record.order = self.record_of(&open.call, &listed).map_or_else(|| next_order(&listed), |it| it.order);
                self.keep(&mut record, &listed)?;
                finished.record = Some(record);
            }
        }
        if open.outlasts || !is_thorough {
            self.leave_open(open, ended)?;
        } else {
            self.close(&open);
            let needed: HashSet<_> = finished.record.iter().flat_map(Record::packs).collect();
            self.remove_packs(open.packs.iter().copied().filter(|pack| !needed.contains(pack)));
        }
        Ok(finished)
    }

    /// Adds what has become of the files in the note, which outranks what a checkpoint says of them.
    pub(super) fn add_watched(&self, open: &Open, snapshots: &[Snapshot], changes: &mut Changes) {
        let mut unchanged = BTreeMap::new();
        for watched in &open.files {
            let change = Change { after: self.version_now(watched), ..watched.change.clone() };
            let is_untouched = change.is_none() || change.before == change.after;
            let has_copy = |change: &Change| change.before.is_some_and(|before| before.can_come_back());
            if is_untouched {
                changes.remove(&change.path);
                unchanged.insert(change.path.clone(), change);
            } else if has_copy(&change) || !changes.get(&change.path).is_some_and(has_copy) {
                changes.insert(change.path.clone(), change);
            }
        }
        let files = changes.values().filter(|change| !change.was_folder() && change.repository.is_none());
        let members: Vec<String> = files.flat_map(|change| sqlite::unit(&change.path)).collect();
        for path in members {
            if !changes.contains_key(&path) && crate::world::tree::exists(&path) {
                let member = unchanged.remove(&path).or_else(|| snapshots.iter().find_map(|it| it.unchanged(&path)));
                changes.extend(member.map(|member| (path, member)));
            }
        }
    }

    /// Writes a record. Secrets move to a pack of its own, since the call's pack holds those that stay secret too.
    pub(super) fn keep(&self, record: &mut Record, listed: &[Listed]) -> Result<(), Error> {
        let passing = self.open_call(&record.call.id).map(|open| open.secret_packs).unwrap_or_default();
        let mut packer = Packer::beyond_size(self);
        for before in record.changes.iter_mut().filter_map(|change| change.before.as_mut()) {
            if before.pack().is_some_and(|pack| passing.contains(&pack)) {
                *before = packer.add(&self.unpacked(before)?, *before)?;
            }
        }
        packer.finish(record.call.is_lifted)?;
        Ok(self.write_record(record, listed)?)
    }

    fn version_now(&self, watched: &Watched) -> Option<Version> {
        let Change { path, before, .. } = &watched.change;
        let stat = match disk::stat(path) {
            Ok(stat) => stat?,
            Err(_) => return *before,
        };
        let is_unread = before.is_some_and(|before| before.hash.is_none() && before.kind != Kind::Folder);
        if watched.stamp.vouches_for(&stat) || is_unread && watched.stamp.looks_like(stat.stamp(0)) {
            return *before;
        }
        let committed = before.and_then(|before| before.committed());
        let read = if stat.size <= MAX_BYTES { Version::read(path, stat, committed, self.until).ok() } else { None };
        Some(read.unwrap_or(Version::unread(&stat)))
    }

    fn changed(&self, changes: &Changes, open: &Open, others: &[Record]) -> Vec<Changed> {
        let is_foreign = |call: &super::Call| call.conversation != open.call.conversation;
        let mut running = self.running_calls();
        running.retain(|other| is_foreign(&other.call));
        let shares_project = |call: &super::Call| call.projects.iter().any(|it| open.call.projects.contains(it));
        let is_crowded = running.iter().any(|other| !other.checkpoints.is_empty() && shares_project(&other.call));
        let named: HashSet<&str> = running.iter().flat_map(|it| &it.files).map(|it| &*it.change.path).collect();
        let changed = |change: &Change| {
            let is_shared = named.contains(&*change.path)
                || change.cause == Cause::Unseen && is_crowded
                || others.iter().any(|other| is_foreign(&other.call) && other.change_at(&change.path).is_some());
            let (before, after) = (content(change.before), content(change.after));
            Changed { path: change.path.clone(), before, after, is_certain: !is_shared && !open.outlasts }
        };
        let all = changes.values().filter(|change| !change.is_none()).map(changed);
        all.filter(|changed| changed.before != Content::Absent || changed.after != Content::Absent).collect()
    }

    /// Where the call ran `shellwarden undo`, does what that could not do from inside a sandbox.
    fn note_undo(&self, record: &mut Record, others: &[Record], listed: &[Listed]) {
        let Origin::Undo(id) = record.call.origin.clone() else { return };
        if others.iter().any(|other| other.call.origin == record.call.origin) {
            record.call.origin = Origin::Call;
            record.repositories.clear();
        } else if let Some(mut undone) = self.record_named(&id, listed)
            && self.is_back(&undone)
        {
            undone.is_undone = true;
            let _ = self.write_record(&mut undone, listed);
        }
    }

    /// Keeps the note for a later look. Secrets stay only while something may still change them.
    fn leave_open(&self, mut open: Open, ended: super::Time) -> Result<(), Error> {
        open.ended = Some(ended);
        open.requests.clear();
        let mut passing = Vec::new();
        if !open.outlasts {
            open.files.retain(|watched| !secret::is_secret_file(&watched.change.path));
            passing = std::mem::take(&mut open.secret_packs);
        }
        self.write_note(&open, open.call.is_lifted)?;
        self.remove_packs(passing);
        Ok(())
    }
}

/// Whether a call that ran meanwhile, and named the file, made this very change.
fn is_anothers(change: &Change, open: &Open, others: &[Record]) -> bool {
    let is_same = |theirs: &Change| {
        theirs.cause != Cause::Unseen
            && super::record::are_alike(theirs.before, change.before)
            && super::record::are_alike(theirs.after, change.after)
    };
    let is_undo = matches!(open.call.origin, Origin::Undo(_));
    let mut others = others.iter().filter(|other| !other.call.is(&open.call));
    (change.cause == Cause::Unseen || is_undo) && others.any(|other| other.change_at(&change.path).is_some_and(is_same))
}

fn content(version: Option<Version>) -> Content {
    match version {
        None | Some(Version { kind: Kind::Folder | Kind::Special, .. }) => Content::Absent,
        Some(Version { hash: Some(hash), source: Source::Git, .. }) => Content::Committed(hash.to_string()),
        Some(Version { hash: Some(hash), .. }) => Content::Uncommitted(hash.to_string()),
        Some(_) => Content::Unknown,
    }
}
