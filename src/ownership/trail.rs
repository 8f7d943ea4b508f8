//! Follows content back through the journal, one step at a time.
//!
//! A [`Claim`] holds if all the claims that it rests on do. A trail ends well at a path that was absent, at content
//! that a commit keeps, and at an original that stays. Any other end makes the content somebody else's.

use std::collections::HashSet;

use super::flows::Way;
use super::folders::{Allowance, Snapshot};
use super::history::{self, CommittedFile, History};
use super::journal::{Journal, Turn};
use super::record::{Author, Change, Content, EMPTY, InRepository, Version};
use crate::trace::StepId;
use crate::view::View;
use crate::world::{paths, tree};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Claim {
    /// Nobody else's work goes with this content, which was there before this turn.
    File(Version, Turn),
    /// The same for content that a file had from the commit that was checked out.
    CheckedOut(Version, Turn),
    /// The same for content in a commit, a stash or the index that this turn made.
    Stored(Version, Turn),
    /// Nobody else's work goes with a copy that this turn made of a path. `blob` is the copy's content.
    Copied { original: String, blob: String, turn: Turn },
    /// Nobody else's work went while this turn's programs ran, or was given to them and went later.
    Consumed(Turn),
}

/// Why a claim fails.
pub enum End {
    /// Nothing tells where this came from. Git may yet turn out to hold it.
    Untraced(Version),
    Unknown,
}

type Grounds = Result<Vec<Claim>, End>;

pub struct Trail<'a> {
    pub view: &'a View<'a>,
    pub journal: &'a Journal,
    pub history: History<'a>,
    pub proven: HashSet<Claim>,
}

impl<'a> Trail<'a> {
    pub fn follow(&mut self, claim: &Claim) -> Result<(), End> {
        let (mut open, mut met) = (vec![claim.clone()], HashSet::new());
        while let Some(claim) = open.pop() {
            if self.proven.contains(&claim) || met.contains(&claim) {
                continue;
            }
            self.view.trace.context.check_deadline().map_err(|_| End::Unknown)?;
            open.extend(self.grounds(&claim)?);
            met.insert(claim);
        }
        self.proven.extend(met);
        Ok(())
    }

    fn grounds(&mut self, claim: &Claim) -> Grounds {
        match claim {
            Claim::File(version, _) | Claim::CheckedOut(version, _) | Claim::Stored(version, _)
                if self.history.is_committed(version) =>
            {
                Ok(Vec::new())
            }
            Claim::CheckedOut(version, turn) => self.of_checked_out(version, *turn),
            Claim::File(version, turn) => self.of_file(version, *turn),
            Claim::Stored(version, turn) => self.of_stored(version, *turn),
            Claim::Copied { original, blob, turn } => self.of_copy(original, blob, *turn),
            Claim::Consumed(turn) => Ok(self.of_consumed(*turn)),
        }
    }

    fn of_file(&mut self, version: &Version, until: Turn) -> Grounds {
        let untraced = || End::Untraced(version.clone());
        let grounds = match self.making_of(version, until) {
            Some((_, change)) if change.author == Author::Unknown => return Err(untraced()),
            Some((turn, change)) => self.of_change(version, Some(change), turn)?,
            None => match self.staging_of(version, until) {
                Some(turn) => self.of_unseen(version, turn)?,
                None => self.of_arrival(version, until).ok_or_else(untraced)?,
            },
        };
        Ok(grounds.into_iter().chain(self.lost_twins(version)).collect())
    }

    /// It may stem from one of the conversation's commits, made in another worktree or out of sight.
    fn of_checked_out(&mut self, version: &Version, until: Turn) -> Grounds {
        if self.making_of(version, until).is_some() {
            return self.of_file(version, until);
        }
        match self.history.own_commit_with(version, until) {
            Some((made, turn)) => Ok(vec![Claim::Stored(made, turn)]),
            None => self.of_file(version, until),
        }
    }

    fn of_stored(&mut self, version: &Version, turn: Turn) -> Grounds {
        if self.making_of(version, turn + 1).is_some() {
            return Ok(vec![Claim::File(version.clone(), turn + 1)]);
        }
        let converted = self.as_in_file(version, turn).into_iter().find(|it| self.making_of(it, turn + 1).is_some());
        match converted {
            Some(version) => Ok(vec![Claim::File(version, turn + 1)]),
            None => match self.of_unseen(version, turn) {
                Ok(grounds) => Ok(grounds.into_iter().chain(self.lost_twins(version)).collect()),
                Err(_) => Ok(vec![Claim::File(version.clone(), turn + 1)]),
            },
        }
    }

    /// The latest change that left this content at its path.
    fn making_of(&self, version: &Version, until: Turn) -> Option<(Turn, &'a Change)> {
        let is_making = |&(turn, change): &(Turn, &Change)| {
            let has_committed = || self.journal.records[turn].repositories.iter().any(|it| !it.commits.is_empty());
            turn < until
                && change.after.blob() == Some(&version.blob)
                && change.before.blob() != Some(&version.blob)
                // Checking a commit out does not make what it holds.
                && (matches!(change.after, Content::Uncommitted(_)) || has_committed())
        };
        self.journal.changes_at(&version.path).rfind(is_making)
    }

    fn staging_of(&self, version: &Version, until: Turn) -> Option<Turn> {
        let mut records = self.journal.records.iter().take(until);
        records.rposition(|record| record.repositories.iter().any(|it| it.staged.contains(version)))
    }

    fn as_in_file(&mut self, version: &Version, turn: Turn) -> Vec<Version> {
        let seen = work_tree_of(&version.path, &self.journal.records[turn].repositories);
        let Some(known) = seen.and_then(|seen| self.history.open(&seen.common_dir)) else { return Vec::new() };
        if !history::converts(&known.repository).unwrap_or(false) {
            return Vec::new();
        }
        let hashes = history::as_in_files(&version.blob, &known.repository);
        hashes.iter().map(|hash| Version::new(&version.path, hash)).collect()
    }

    /// All that may have gone into a file in one turn.
    fn of_change(&mut self, version: &Version, change: Option<&Change>, turn: Turn) -> Grounds {
        let record = &self.journal.records[turn];
        let mut grounds = Vec::new();
        if let Some(change) = change {
            grounds.extend(earlier(change, turn)?);
        }
        for (source, way) in record.flows.sources(&version.path) {
            match self.journal.change_at(&source, turn) {
                _ if record.missing.contains(&source) => {}
                // The call itself made it, perhaps from a source that is in this list too.
                Some(Change { before: Content::Absent, .. }) => {}
                Some(moved) if way == Way::Move => grounds.extend(earlier(moved, turn)?),
                None if way == Way::Move => grounds.push(Claim::File(Version::new(&source, &version.blob), turn)),
                _ => grounds.push(Claim::Copied { original: source, blob: version.blob.clone(), turn }),
            }
        }
        if change.is_none_or(|change| change.author != Author::Call) {
            grounds.push(Claim::Consumed(turn));
        }
        let staged = record.indexed.iter().filter(|staged| staged.path == version.path);
        grounds.extend(staged.map(|staged| Claim::File(staged.clone(), turn)));
        if let Some(here) = work_tree_of(&version.path, &record.repositories) {
            // Worktrees share their stashes, so one that is popped here may have been missed in another.
            for seen in record.repositories.iter().filter(|seen| seen.common_dir == here.common_dir) {
                let files = self.history.drawn_on(turn, seen).map_err(|_| End::Unknown)?;
                let same_path = files.iter().filter(|it| version.path[here.root.len() + 1..] == it.file.path);
                grounds.extend(same_path.map(|file| claim_to(file, &here.root, turn)));
            }
        }
        Ok(grounds)
    }

    /// Content that a turn both wrote and put away in git.
    fn of_unseen(&mut self, version: &Version, turn: Turn) -> Grounds {
        let untraced = || End::Untraced(version.clone());
        let seen = work_tree_of(&version.path, &self.journal.records[turn].repositories);
        let uncommitted = seen.and_then(|seen| seen.uncommitted.as_ref()).ok_or_else(untraced)?;
        let change = self.journal.change_at(&version.path, turn);
        let mut grounds = self.of_change(version, change, turn)?;
        if change.is_some_and(|change| change.author == Author::Unknown) {
            return Err(untraced());
        }
        if let Some(before) = uncommitted.iter().find(|before| paths::is_within(&version.path, &before.path)) {
            // A file that the turn left as it was has simply been stored.
            change.ok_or_else(untraced)?;
            grounds.extend(before.staged.iter().map(|blob| Claim::File(Version::new(&version.path, blob), turn)));
        }
        Ok(grounds)
    }

    /// Content that was moved or copied to its path as it is, and was not read there.
    fn of_arrival(&self, version: &Version, until: Turn) -> Option<Vec<Claim>> {
        for (turn, record) in self.journal.records.iter().enumerate().take(until).rev() {
            let mut sources = record.flows.sources(&version.path);
            sources.retain(|(_, way)| *way != Way::Input);
            if sources.is_empty() {
                continue;
            }
            // Of a chain of moves, only the start was there before the turn.
            sources.retain(|(source, _)| record.flows.sources(source).is_empty());
            let claim = |(source, way): (String, Way)| {
                let has_original = way == Way::Copy && self.stays_as(&source, &version.blob);
                (!has_original).then(|| Claim::File(Version::new(&source, &version.blob), turn))
            };
            return (!sources.is_empty()).then(|| sources.into_iter().filter_map(claim).collect());
        }
        None
    }

    fn of_copy(&self, original: &str, blob: &str, turn: Turn) -> Grounds {
        let same_content = |path: &str| Claim::File(Version::new(path, blob), turn);
        // What lies in a temporary folder is nobody's work, unless it was put aside there.
        if self.view.places().is_temporary(original) {
            let is_put_aside = self.journal.records[..turn].iter().any(|it| !it.flows.sources(original).is_empty());
            return Ok(if is_put_aside { self.of_put_aside(original, blob, turn) } else { Vec::new() });
        }
        if self.stays_as(original, blob) {
            return Ok(Vec::new());
        }
        let mut losses: Vec<_> = self
            .journal
            .changes_within(original)
            .filter(|(when, change)| *when >= turn && self.is_lost(change))
            .collect();
        losses.dedup_by_key(|(_, change)| &change.path);
        if !losses.is_empty() {
            losses.into_iter().filter_map(|(when, change)| earlier(change, when).transpose()).collect()
        } else if self.stays(original) || tree::is_work_tree(original) {
            Ok(Vec::new())
        } else if tree::exists(original) {
            self.of_all_in(original)
        } else {
            Ok(vec![same_content(original)])
        }
    }

    fn of_consumed(&self, turn: Turn) -> Vec<Claim> {
        let record = &self.journal.records[turn];
        let mut grounds: Vec<_> = record.consumed.iter().map(|version| Claim::File(version.clone(), turn)).collect();
        for (when, change) in record.given.iter().flat_map(|path| self.journal.changes_at(path)) {
            if let (Content::Uncommitted(blob), Content::Absent) = (&change.before, &change.after)
                && when > turn
                && self.is_lost(change)
            {
                grounds.push(Claim::File(Version::new(&change.path, blob), when));
            }
        }
        grounds
    }

    /// Whether a change took a file's content away, and that has not come back.
    fn is_lost(&self, change: &Change) -> bool {
        change.is_loss() && !change.before.blob().is_some_and(|blob| self.stays_as(&change.path, blob))
    }

    /// An original that goes in the same call as its copy.
    fn of_all_in(&self, path: &str) -> Grounds {
        let mut allowance = Allowance::SMALL;
        let snapshot = Snapshot::take(path, &|_| false, &mut allowance, &self.view.trace.context);
        let claim = |(path, content): (String, Content)| {
            Some(Claim::File(Version::new(&path, content.blob()?), self.journal.records.len()))
        };
        snapshot.ok().and_then(|snapshot| snapshot.files.into_iter().map(claim).collect()).ok_or(End::Unknown)
    }

    fn of_put_aside(&self, path: &str, blob: &str, until: Turn) -> Vec<Claim> {
        let mut grounds = Vec::new();
        for (turn, record) in self.journal.records[..until].iter().enumerate() {
            grounds.extend(record.flows.sources(path).into_iter().map(|(original, way)| match way {
                Way::Move => Claim::File(Version::new(&original, blob), turn),
                Way::Copy | Way::Input => Claim::Copied { original, blob: blob.into(), turn },
            }));
        }
        grounds
    }

    /// The same content where the conversation has removed or replaced it: this may be what is left of that.
    fn lost_twins(&self, version: &Version) -> Vec<Claim> {
        if version.blob == EMPTY {
            return Vec::new();
        }
        let is_lost = |change: &Change| match change.before {
            Content::Uncommitted(_) if change.path == version.path => change.is_loss(),
            Content::Uncommitted(_) => self.is_lost(change),
            _ => false,
        };
        let losses = self.journal.changes_from(&version.blob).filter(|(_, change)| is_lost(change));
        losses.map(|(turn, change)| Claim::File(Version::new(&change.path, &version.blob), turn)).collect()
    }

    fn stays(&self, path: &str) -> bool {
        tree::exists(path) && !self.view.places().is_temporary(path) && !self.view.may_destroy(path, 0..=StepId::MAX)
    }

    fn stays_as(&self, path: &str, blob: &str) -> bool {
        self.stays(path) && Content::of_file(path).blob() == Some(blob)
    }
}

/// The claim to what a file held before a change; `None` if it was absent.
fn earlier(change: &Change, turn: Turn) -> Result<Option<Claim>, End> {
    match &change.before {
        Content::Absent => Ok(None),
        Content::Unknown => Err(End::Unknown),
        Content::Committed(blob) => Ok(Some(Claim::CheckedOut(Version::new(&change.path, blob), turn))),
        Content::Uncommitted(blob) => Ok(Some(Claim::File(Version::new(&change.path, blob), turn))),
    }
}

/// The claim to a file of a commit. One that the conversation did not make is looked for under `root`, before `until`.
pub fn claim_to(committed: &CommittedFile, root: &str, until: Turn) -> Claim {
    let version = |root| Version::new(&tree::child(root, &committed.file.path), &committed.file.blob);
    match &committed.maker {
        Some((turn, root)) => Claim::Stored(version(root), *turn),
        None => Claim::File(version(root), until),
    }
}

/// The innermost one.
fn work_tree_of<'a>(path: &str, seen: &'a [InRepository]) -> Option<&'a InRepository> {
    paths::nearest_above(path, seen.iter(), |it| &it.root)
}
