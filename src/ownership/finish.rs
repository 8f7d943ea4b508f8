//! After a call: turns what the store and the watch have seen into the call's record.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;

use jiff::Timestamp;

use super::flows::Way;
use super::folders::{Allowance, Snapshot, listing};
use super::record::{Author, Change, Content, Record, Version};
use super::repositories::Before;
use super::watch::{Watch, Writing, real_path};
use super::{journal, large};
use crate::stakes::disposable::{is_tool_file, is_tool_folder};
use crate::state::State;
use crate::store::Finished;
use crate::world::{Context, paths, tree};

/// In a call that takes longer, the person may well have worked too. Only what lies at a path that it names counts.
const LONG_CALL_SECONDS: i64 = 120;

/// By their paths.
type Changes = BTreeMap<String, Change>;

impl Watch {
    /// Adds the call to the journal. `seen` is what the store has found changed.
    pub fn finish(mut self, seen: Option<&Finished>, context: &Context) -> io::Result<()> {
        let mut changes = Changes::new();
        for changed in seen.iter().flat_map(|seen| &seen.changed) {
            let mut change = Change::new(changed.path.clone(), changed.before.clone(), changed.after.clone());
            // The way to a file that did not exist may lead through a link.
            if change.before == Content::Absent && !self.written.is_empty() {
                change.path = real_path(&change.path);
            }
            if !changed.is_certain {
                change.author = Author::Unknown;
            }
            changes.insert(change.path.clone(), change);
        }
        self.compare_snapshots(&mut changes, context);
        let (gone, new) = self.compare_listings();
        let is_complete = seen.is_none_or(|it| it.is_complete) && gone.iter().all(|it| self.explains(it, &changes));
        let mut allowance = Allowance::LARGE;
        self.read_large_files(&mut changes, &mut allowance);
        let new_work_trees = self.read_new_folders(&new, &mut changes, &mut allowance, context);
        // A repository that a program has renamed looks just like a new one.
        if !self.runs_program || gone.iter().all(|path| self.is_removed_by_name(path)) {
            self.work_trees.extend(new_work_trees);
        }
        self.forget_deleted_work_trees(&mut changes);
        for change in changes.values_mut() {
            change.author = self.author(change, is_complete);
            change.is_replacement = self.written.get(&change.path).is_some_and(|writing| writing.replaces);
        }

        let (state, conversation) = (State::of(context)?, context.conversation.as_deref().unwrap_or_default());
        let is_followed = |change: &&Change| change.before == Content::Absent || self.large.contains_key(&change.path);
        large::note(changes.values().filter(is_followed), &state, conversation)?;
        let record = self.into_record(changes, context);
        if record.is_empty() { Ok(()) } else { journal::add(&state, conversation, &record) }
    }

    fn into_record(mut self, changes: Changes, context: &Context) -> Record {
        let (missing, consumed) = (self.missing_sources(&changes), self.consumed(&changes));
        let mut indexed: Vec<Version> = self.work_trees.iter_mut().flat_map(|it| it.indexed.drain(..)).collect();
        indexed.retain(|version| changes.contains_key(&version.path));
        let repositories: Vec<_> =
            self.work_trees.into_iter().filter_map(|before| before.compare(self.started, context)).collect();
        // Switching branches changes many files, and none of that is anybody's work.
        let moves_content = !self.flows.is_empty() || repositories.iter().any(|it| !it.commits.is_empty());
        let is_work = |content: &Content| matches!(content, Content::Uncommitted(_) | Content::Unknown);
        let matters = |change: &Change| moves_content || is_work(&change.before) || is_work(&change.after);
        let changes = changes.into_values().filter(matters).collect();
        Record { changes, flows: self.flows, missing, consumed, given: self.given, indexed, repositories }
    }

    /// `is_complete` unless something has gone that was never read, which any new file may then be.
    fn author(&self, change: &Change, is_complete: bool) -> Author {
        let lies_in = |paths: &BTreeSet<String>| tree::ancestors(&change.path).any(|above| paths.contains(above));
        if change.author == Author::Unknown || lies_in(&self.moved_from_anywhere) {
            return Author::Unknown;
        }
        if let Some(Writing { by_program: false, .. }) = self.written.get(&change.path)
            && (!self.runs_program || self.flows.sources(&change.path).is_empty())
        {
            return Author::Call;
        }
        let is_long = Timestamp::now().as_second() - self.started > LONG_CALL_SECONDS;
        let is_doubtful = is_long && !self.names(&change.path) || !is_complete && change.before == Content::Absent;
        if self.runs_program && is_doubtful { Author::Unknown } else { Author::Program }
    }

    fn compare_snapshots(&mut self, changes: &mut Changes, context: &Context) {
        let mut allowance = Allowance::LARGE;
        for (root, before) in &self.snapshots {
            let Ok(after) = Snapshot::take(root, &|_| false, &mut allowance, context) else { continue };
            for (path, old, new) in before.differences(&after, context) {
                changes.entry(path.clone()).or_insert(Change::new(path, old, new));
            }
            let new = after.work_trees.into_keys().filter(|root| !before.work_trees.contains_key(root));
            self.work_trees.extend(new.map(Before::nothing));
        }
    }

    /// The paths that have gone, and those that are new.
    fn compare_listings(&self) -> (Vec<String>, BTreeSet<String>) {
        let mut gone: Vec<String> = self.given.iter().filter(|path| !tree::exists(path)).cloned().collect();
        let mut new = self.absent.clone();
        for (folder, before) in &self.listings {
            if !tree::exists(folder) {
                gone.push(folder.clone());
            } else if let Some(after) = listing(folder) {
                gone.extend(before.difference(&after).cloned());
                new.extend(after.difference(before).cloned());
            }
        }
        (gone, new)
    }

    /// Whether it is known what has become of a path.
    fn explains(&self, gone: &str, changes: &Changes) -> bool {
        changes.contains_key(gone)
            || changes.range(tree::below(gone)).next().is_some()
            || self.is_removed_by_name(gone)
            || is_tool_file(gone)
            || is_tool_folder(gone)
    }

    fn is_removed_by_name(&self, path: &str) -> bool {
        self.is_deleted_first(path) || self.flows.moves().any(|(from, _)| from == path)
    }

    fn is_deleted_first(&self, path: &str) -> bool {
        tree::ancestors(path).any(|above| self.deleted_first.contains(above))
    }

    /// A checkpoint does not read large files. Those that the conversation has made are read here.
    fn read_large_files(&self, changes: &mut Changes, allowance: &mut Allowance) {
        let moved: HashSet<&str> = self.flows.moves().map(|(_, to)| to).collect();
        for Change { path, before, after, .. } in changes.values_mut() {
            if let (Content::Unknown, Some(blob)) = (&before, self.large.get(path)) {
                *before = Content::Uncommitted(blob.clone());
            }
            let is_new = *before == Content::Absent && !tree::ancestors(path).any(|above| moved.contains(above));
            if *after == Content::Unknown && (is_new || self.large.contains_key(path)) && allowance.pay(path).is_ok() {
                *after = Content::of_file(path);
            }
        }
    }

    /// Returns the work trees among them.
    fn read_new_folders(
        &self,
        new: &BTreeSet<String>,
        changes: &mut Changes,
        allowance: &mut Allowance,
        context: &Context,
    ) -> Vec<Before> {
        let mut work_trees = Vec::new();
        let moved: HashSet<&str> = self.flows.moves().map(|(_, to)| to).collect();
        for root in new.iter().filter(|root| !moved.contains(root.as_str())) {
            // `git init` in a folder that was there.
            if let Some(work_tree) = root.strip_suffix("/.git") {
                work_trees.push(Before::unseen(work_tree.into()));
            } else if let Ok(snapshot) = Snapshot::take(root, &|path| changes.contains_key(path), allowance, context) {
                for (path, content) in snapshot.files {
                    changes.insert(path.clone(), Change::new(path, Content::Absent, content));
                }
                work_trees.extend(snapshot.work_trees.into_keys().map(Before::nothing));
            }
        }
        work_trees
    }

    /// The store lists all that goes with a clone as unique. The guard has seen to it that nobody's work was lost.
    fn forget_deleted_work_trees(&self, changes: &mut Changes) {
        let gone = changes.values().filter(|change| change.after == Content::Absent).map(|change| &change.path);
        let roots = gone.filter_map(|path| path.strip_suffix("/.git/HEAD").or(path.strip_suffix("/.git")));
        let is_deleted = |root: &&str| self.is_deleted_first(root) || !self.runs_program && self.flows.is_empty();
        let deleted: Vec<String> = roots.filter(is_deleted).map(String::from).collect();
        changes.retain(|path, change| {
            let went_along = change.after == Content::Absent && deleted.iter().any(|it| paths::is_within(path, it));
            !went_along && !path.contains("/.git/")
        });
    }

    /// After `cp -r template web && echo > web/new`, there is no `template/new` from which that file could stem.
    fn missing_sources(&self, changes: &Changes) -> BTreeSet<String> {
        let was_read = |path: &str| {
            let mut snapshots = tree::ancestors(path).filter_map(|above| self.snapshots.get(above));
            snapshots.next().is_some_and(|snapshot| snapshot.work_trees.is_empty())
        };
        let is_missing = |(path, way): &(String, Way)| {
            let existed = changes.get(path).is_some_and(|change| change.before != Content::Absent);
            tree::ancestors(path).any(|above| self.absent_sources.contains(above))
                || !existed && !tree::exists(path) && (*way == Way::Copy || was_read(path))
        };
        let sources = changes.keys().flat_map(|path| self.flows.sources(path));
        sources.filter(is_missing).map(|(path, _)| path).collect()
    }

    fn consumed(&self, changes: &Changes) -> Vec<Version> {
        if !self.runs_program {
            return Vec::new();
        }
        // What has only been renamed is recognised by its content.
        let present: HashSet<&str> = changes.values().filter_map(|change| change.after.blob()).collect();
        let mut consumed = Vec::new();
        for Change { path, before, after, .. } in changes.values() {
            if let (Content::Uncommitted(blob), Content::Absent) = (before, after)
                && !present.contains(blob.as_str())
                && !self.is_deleted_first(path)
            {
                consumed.push(Version::new(path, blob));
            }
        }
        consumed
    }
}
