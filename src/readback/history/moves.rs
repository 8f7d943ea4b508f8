//! The steps of a call that move refs, and the reflog entries that each may leave.

use serde::{Deserialize, Serialize};

use super::reflog::Entry;
use crate::programs::Invocation;
use crate::readback::push::address_without_credentials;
use crate::state::digest;
use crate::trace::git::address_of;
use crate::trace::{Step, StepId, Trace};
use crate::world::git::Address;

const COMMIT: &str = "git commit";
const CHECKOUT: &str = "git checkout|switch";

/// Commands, and the words with which their entries in `HEAD`'s reflog start.
const LOGGED_AS: [(&str, &str); 9] = [
    (COMMIT, "commit"),
    (CHECKOUT, "checkout"),
    ("git reset", "reset"),
    ("git merge|cherry-pick|revert --continue", "commit cherry-pick revert"),
    ("git merge|cherry-pick|revert|am", "merge cherry-pick revert am reset"),
    ("git pull|rebase", "pull rebase"),
    ("git branch", "Branch"),
    ("git tag|update-ref", ""),
    ("gh pr checkout|merge|close", "checkout pull merge reset"),
];

#[derive(Debug, Serialize, Deserialize)]
pub struct Move {
    pub step: StepId,
    pub address: Address,
    actions: String,
    /// The digest of its commit's subject, or of the branch that it checks out.
    object: Option<String>,
    /// Refs that it may make, move or delete without an entry in `HEAD`'s reflog.
    pub names: Vec<String>,
}

/// Whether the command leaves one entry, and only when it succeeds.
pub fn tells_success_of(call: &Invocation) -> bool {
    call.matches(COMMIT) || call.matches(CHECKOUT)
}

impl Move {
    pub fn of(step: &Step, trace: &Trace) -> Option<Self> {
        let call = &step.call;
        let (_, actions) = LOGGED_AS.iter().find(|(pattern, _)| call.matches(pattern))?;
        if call.is_inert() || !step.site.machine.is_here() {
            return None;
        }
        let created = ["-b", "-B", "--create", "--force-create"].iter().find_map(|option| call.value(option));
        let (object, names) = if call.matches(COMMIT) {
            (call.values("--message").next().and_then(|message| message.trim().lines().next()), Vec::new())
        } else if call.matches(CHECKOUT) {
            (created.or(call.operands().next()).map(|word| &*word.text), created.into_iter().collect())
        } else if call.matches("git branch|tag|update-ref") {
            (None, call.operands().collect())
        } else {
            (None, Vec::new())
        };
        Some(Self {
            step: step.id,
            address: address_without_credentials(&address_of(step, trace)),
            actions: (*actions).to_owned(),
            object: object.map(|object| digest(&[object.trim()])),
            names: names.iter().map(|name| name.to_string()).collect(),
        })
    }

    /// A checkout of files, for one, succeeds without an entry.
    pub fn always_logs(&self) -> bool {
        self.actions == "commit"
    }

    /// Whether it may leave another branch checked out.
    pub fn may_switch(&self) -> bool {
        self.actions.contains("checkout")
    }

    /// Whether it may take a commit off a branch, or replace it.
    pub fn may_go_back(&self) -> bool {
        self.actions.contains("reset") || self.actions.contains("rebase")
    }

    pub fn only_switches(&self) -> bool {
        self.actions == "checkout"
    }

    fn logs_once(&self) -> bool {
        matches!(self.actions.as_str(), "commit" | "checkout" | "reset")
    }

    fn could_log(&self, entry: &Entry) -> bool {
        self.actions.split_ascii_whitespace().any(|action| action == entry.action())
    }

    /// Whether this, among `all` the moves, may have made the entry. A hook may reword a subject, so one that no
    /// move names may be anyone's.
    pub fn fits(&self, entry: &Entry, all: &[&Self]) -> bool {
        let names_it = |it: &Self| it.could_log(entry) && it.object.as_deref() == Some(&entry.object);
        self.could_log(entry) && (self.object.is_none() || names_it(self) || !all.iter().any(|it| names_it(it)))
    }
}

/// Whether `some` of `all` the moves, in their order, can have made these entries. Entries that no move accounts for
/// need `room` for a program that runs git out of sight.
pub fn account_for(some: &[&Move], entries: &[Entry], all: &[&Move], room: bool) -> bool {
    let mut remaining = some;
    entries.iter().all(|entry| match remaining.iter().position(|it| it.fits(entry, all)) {
        Some(at) => {
            remaining = &remaining[at + usize::from(remaining[at].logs_once())..];
            true
        }
        None => room && !all.iter().any(|it| it.could_log(entry)),
    })
}
