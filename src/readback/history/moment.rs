//! The branches of a repository as one step found them.

use std::collections::HashMap;
use std::sync::Arc;

use super::Timeline;
use super::moves::account_for;
use super::reflog::Entry;
use crate::readback::Inquiry;
use crate::text::is_known;
use crate::trace::StepId;
use crate::world::git::{Address, BRANCHES, Repository, Seen};

/// Matching entries with moves takes time in the square of each, and no real call has this many moves.
const MOST_MOVES: usize = 100;

pub struct Moment {
    pub repository: Arc<Repository>,
    /// The full name of the branch that was checked out.
    pub branch: Option<String>,
    /// If not, this is the latest state that the step can have found.
    pub is_certain: bool,
    /// Later steps may have left the branch, and nothing tells which it was.
    pub is_branch_lost: bool,
    /// Later steps may have taken commits off a branch, and nothing tells which.
    pub may_have_gone_back: bool,
    /// Where `HEAD` and branches were, for those that have moved since.
    earlier: HashMap<String, Option<String>>,
    /// Refs that later steps may have changed in ways that cannot be undone.
    changed_later: Vec<String>,
}

impl Moment {
    pub fn of(step: StepId, address: &Address, inquiry: &Inquiry) -> Seen<Self> {
        let Timeline { repository, moves, entries } = Timeline::of(address, inquiry)?;
        let (before, after) = moves.split_at(moves.partition_point(|it| it.step < step));
        let opaque = inquiry.note.history.opaque;
        let (room_before, room_after) = opaque.map_or((false, false), |(first, last)| (first < step, last > step));
        let mut moment = Self {
            branch: repository.branch()?,
            repository,
            is_certain: after.is_empty() && !room_after,
            is_branch_lost: false,
            may_have_gone_back: false,
            earlier: HashMap::new(),
            changed_later: after.iter().flat_map(|it| it.names.clone()).collect(),
        };
        if moment.is_certain {
            return Ok(moment);
        }
        let entries = if moves.len() <= MOST_MOVES { entries } else { None };
        let Some(entries) = entries else {
            let first_branch = inquiry.note.history.branches.get(&moment.repository.git_dir);
            let has_moved_unseen = room_before && first_branch != moment.branch.as_ref();
            match first_branch {
                Some(branch) if !has_moved_unseen && !before.iter().any(|it| it.may_switch()) => {
                    moment.branch = Some(branch.clone());
                    moment.earlier.insert("HEAD".into(), Some(branch.clone()));
                    moment.is_certain = !room_after && after.iter().all(|it| it.only_switches());
                }
                _ => moment.is_branch_lost = after.iter().any(|it| it.may_switch()),
            }
            moment.may_have_gone_back = after.iter().any(|it| it.may_go_back());
            return Ok(moment);
        };
        let mut places = (0..=entries.len()).rev().filter(|&at| {
            account_for(before, &entries[..at], &moves, room_before)
                && account_for(after, &entries[at..], &moves, room_after)
        });
        if let Some(latest) = places.next() {
            moment.is_certain = places.next().is_none();
            entries[latest..].iter().rev().for_each(|entry| moment.undo(entry));
        }
        Ok(moment)
    }

    fn undo(&mut self, entry: &Entry) {
        if let Some(left) = entry.leaves() {
            self.branch = (entry.before.as_deref() != Some(left)).then(|| format!("{BRANCHES}{left}"));
        }
        // A rebase does not log the branch that it leaves, and stays off it when it stops at a conflict.
        if entry.action() == "rebase" || entry.action() == "pull" && self.branch.is_none() {
            self.is_certain = false;
        }
        for name in self.branch.iter().map(String::as_str).chain(["HEAD"]) {
            self.earlier.insert(name.to_owned(), entry.before.clone());
        }
    }

    /// The object that a revision named.
    pub fn resolve(&self, revision: &str) -> Seen<Option<String>> {
        let (name, suffix) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let name = if name == "@" { "HEAD" } else { name };
        match self.earlier.get(name).or_else(|| self.earlier.get(&format!("{BRANCHES}{name}"))) {
            Some(Some(id)) => self.repository.resolve(&format!("{id}{suffix}")),
            Some(None) => Ok(None),
            None => match self.repository.refs()?.iter().find(|known| known.name == revision) {
                Some(known) => Ok(Some(known.id.clone())),
                None => self.repository.resolve(revision),
            },
        }
    }

    /// Whether [`Self::resolve`] can be relied on for this revision.
    pub fn is_certain_of(&self, revision: &str) -> bool {
        let is_named = |name: &String| !is_known(name) || revision == name || revision.ends_with(&format!("/{name}"));
        self.is_certain && (self.earlier.contains_key(revision) || !self.changed_later.iter().any(is_named))
    }
}
