//! Branches, tags, stashes and worktrees.

use super::{Repository, Seen};
use crate::world::paths;

pub const BRANCHES: &str = "refs/heads/";
pub const TAGS: &str = "refs/tags/";
pub const REMOTES: &str = "refs/remotes/";
pub const STASH: &str = "refs/stash";

#[derive(Debug, Clone)]
pub struct Ref {
    /// In full, as `refs/heads/main`.
    pub name: String,
    pub id: String,
    /// The ref that this one stands for, as `origin/HEAD` does.
    pub points_to: Option<String>,
    pub is_checked_out: bool,
}

#[derive(Debug, Clone)]
pub struct Worktree {
    pub path: String,
    /// Its commit, if that is checked out without a branch.
    pub detached_at: Option<String>,
    pub is_locked: bool,
}

impl Repository {
    pub fn refs(&self) -> Seen<&[Ref]> {
        let read = || {
            let lines =
                self.lines(&["for-each-ref", "--format=%(refname):%(objectname):%(symref):%(HEAD)"], [""; 0])?;
            Ok(lines.iter().filter_map(|line| Ref::parse(line)).collect())
        };
        self.refs.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// The ref that git takes a short or full name for.
    pub fn find_ref(&self, name: &str) -> Seen<Option<&Ref>> {
        let refs = self.refs()?;
        let under = |prefix: &str| refs.iter().find(|known| known.name.strip_prefix(prefix) == Some(name));
        Ok(["", "refs/", TAGS, BRANCHES, REMOTES].into_iter().find_map(under))
    }

    /// The full name of the branch that is checked out, which may have no commit yet.
    pub fn branch(&self) -> Seen<Option<String>> {
        match self.refs()?.iter().find(|known| known.is_checked_out) {
            Some(branch) => Ok(Some(branch.name.clone())),
            None => self.first_line(&["symbolic-ref", "--quiet", "HEAD"]),
        }
    }

    /// The object that a revision names, if any.
    pub fn resolve(&self, revision: &str) -> Seen<Option<String>> {
        if revision.starts_with('-') {
            return Ok(None);
        }
        self.first_line(&["rev-parse", "--quiet", "--verify", revision])
    }

    /// The commits that these refs have pointed to, each ref's latest first.
    pub fn reflog(&self, names: &[&str]) -> Seen<Vec<String>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        self.lines(&["rev-list", "--walk-reflogs", "--stdin"], names)
    }

    /// The stashes' commits, `stash@{0}` first.
    pub fn stashes(&self) -> Seen<Vec<String>> {
        self.find_ref(STASH)?.map_or(Ok(Vec::new()), |_| self.reflog(&[STASH]))
    }

    /// The main worktree, then the linked ones.
    pub fn worktrees(&self) -> Seen<Vec<Worktree>> {
        let lines = self.lines(&["worktree", "list", "--porcelain"], [""; 0])?;
        let parse = |record: &[String]| {
            let field = |name: &str| record.iter().find_map(|line| line.strip_prefix(name));
            Some(Worktree {
                path: paths::from_native(field("worktree ")?.as_ref()),
                detached_at: field("detached").and(field("HEAD ")).map(str::to_owned),
                is_locked: field("locked").is_some(),
            })
        };
        Ok(lines.split(String::is_empty).filter_map(parse).collect())
    }

    pub(super) fn first_line(&self, words: &[&str]) -> Seen<Option<String>> {
        let output = self.output_if_any(words, &[])?;
        Ok(output.and_then(|output| String::from_utf8_lossy(&output).lines().next().map(str::to_owned)))
    }
}

impl Ref {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split(':').map(str::to_owned);
        Some(Self {
            name: fields.next()?,
            id: fields.next()?,
            points_to: fields.next().filter(|name| !name.is_empty()),
            is_checked_out: fields.next()? == "*",
        })
    }
}
