//! Stakes, and the list that a search fills.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use crate::world::git::{REMOTES, Repository, Unseen};

/// Something that exists nowhere else, as it is before the command runs.
#[derive(Debug, Clone)]
pub enum Stake {
    /// A real, absolute path.
    File { path: String, standing: Standing },
    /// What the index holds for a path from the root.
    Staged { repository: Arc<Repository>, path: String, blob: String },
    /// `paths` are those of its files that are known to be nowhere else.
    Stash { repository: Arc<Repository>, commit: String, paths: Vec<String> },
    /// Latest first. `holder` is the full name of the ref that has them, or `HEAD`; `None` if only reflogs do.
    Commits { repository: Arc<Repository>, holder: Option<String>, commits: Vec<Commit> },
    /// The `.git` of the project itself.
    History { root: String },
    /// There may be more, and this is why it cannot be told.
    Unseen(Unseen),
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub subject: String,
}

/// Why git has no copy of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Edited,
    /// It has been edited since its conflict arose.
    Conflicted,
    Untracked,
    Ignored,
    NoRepository,
}

#[derive(Debug, Clone, Default)]
pub struct Stakes {
    pub found: Vec<Stake>,
    /// Whether the search was ended at its limit, and so has left some out.
    pub has_more: bool,
    /// The variable that nothing sets, if the first stake is reached only where that is empty.
    pub if_empty: Option<String>,
    /// Smaller files would be saved and let go. These are let go unsaved if they are the conversation's own, or saving is off.
    pub are_only_too_large: bool,
    limit: usize,
    known: HashSet<[String; 2]>,
}

/// Why a search ends early.
pub enum Halt {
    Enough,
    Unseen(Unseen),
}

pub type Search = Result<(), Halt>;

impl Stakes {
    /// Runs a search until it has found `limit` stakes.
    pub fn find(limit: usize, search: impl FnOnce(&mut Self) -> Search) -> Self {
        let mut stakes = Self { limit, ..Self::default() };
        match search(&mut stakes) {
            Ok(()) => {}
            Err(Halt::Enough) => stakes.has_more = true,
            Err(Halt::Unseen(why)) => stakes.found.push(Stake::Unseen(why)),
        }
        stakes
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Whether the list is whole, and all on it is on this machine and may be copied in place of a block.
    pub fn can_be_saved(&self) -> bool {
        !self.has_more && self.each_can_be_saved()
    }

    /// The same for as much as has been listed.
    pub fn each_can_be_saved(&self) -> bool {
        let can_be_saved = |stake: &Stake| match stake {
            Stake::History { .. } | Stake::Unseen(_) => false,
            Stake::Commits { holder: Some(name), .. } => !name.starts_with(REMOTES),
            _ => true,
        };
        self.if_empty.is_none() && self.found.iter().all(can_be_saved)
    }

    pub(super) fn add(&mut self, stake: Stake) -> Search {
        if !self.known.insert(stake.identity()) {
            return Ok(());
        }
        if self.found.len() == self.limit {
            return Err(Halt::Enough);
        }
        self.found.push(stake);
        Ok(())
    }
}

impl Stake {
    fn identity(&self) -> [String; 2] {
        match self {
            Self::File { path, .. } | Self::History { root: path } => [path.clone(), String::new()],
            Self::Staged { repository, path, blob } => [repository.absolute(path), blob.clone()],
            Self::Stash { repository, commit, .. } => [repository.common_dir.clone(), commit.clone()],
            Self::Commits { repository, holder, commits } => {
                [repository.git_dir.clone() + holder.as_deref().unwrap_or_default(), commits[0].id.clone()]
            }
            Self::Unseen(why) => [String::new(), why.0.clone()],
        }
    }

    /// `None` without commits. Each is an id and a subject.
    pub(super) fn commits(
        repository: &Arc<Repository>,
        holder: Option<&str>,
        commits: Vec<(String, String)>,
    ) -> Option<Self> {
        let commits: Vec<_> = commits.into_iter().map(|(id, subject)| Commit { id, subject }).collect();
        let (repository, holder) = (Arc::clone(repository), holder.map(str::to_owned));
        (!commits.is_empty()).then_some(Self::Commits { repository, holder, commits })
    }
}

impl From<Unseen> for Halt {
    fn from(why: Unseen) -> Self {
        Self::Unseen(why)
    }
}

impl From<io::Error> for Halt {
    fn from(cause: io::Error) -> Self {
        Self::Unseen(cause.into())
    }
}
