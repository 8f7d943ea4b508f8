//! What a call takes from a repository: branches, tags, stashes and staged content.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::committed::rows;
use super::open::Open;
use super::packs::Packer;
use super::plan::repository_of;
use super::{Error, Hash, Kind, Origin, Plan, Source, Store, Version};
use crate::bytes;
use crate::stakes::Stake;
use crate::world::git::{BRANCHES, Repository, STASH, Seen, TAGS};

pub const HEAD: &str = "HEAD";
/// How the value of `HEAD` starts where it is on a branch.
pub const SYMBOLIC: &str = "ref: ";
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/// A repository before a call.
#[derive(Serialize, Deserialize)]
pub struct Position {
    git_dir: String,
    root: Option<String>,
    refs: BTreeMap<String, String>,
    stashes: Vec<Stash>,
    /// The commit that was checked out, and how the index differed from it.
    base: Option<String>,
    staged: BTreeMap<String, Moved>,
    pub objects: Option<Version>,
    orphans: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RepositoryChange {
    pub git_dir: String,
    pub root: Option<String>,
    /// By their full names.
    pub refs: BTreeMap<String, Moved>,
    /// All that there were, the latest first, if any was dropped.
    pub stashes: Vec<Stash>,
    pub dropped: Vec<String>,
    /// The index entries that held uncommitted content, as `MODE BLOB`, by their paths from the root.
    pub staged: BTreeMap<String, Moved>,
    /// The other entries, which go back only where `base` is checked out again.
    pub index: BTreeMap<String, Moved>,
    pub base: Option<String>,
    /// A git pack of the objects that nothing else held.
    pub objects: Option<Version>,
    /// Commits that only reflogs held.
    pub orphans: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moved {
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stash {
    pub commit: String,
    pub message: String,
}

impl Store {
    /// Fails only for a repository that has something at stake.
    pub(super) fn positions(&self, plan: &Plan, packer: &mut Packer) -> Result<Vec<Position>, Error> {
        let mut positions = Vec::new();
        for repository in &plan.repositories {
            let lies_here = |stake: &&Stake| repository_of(stake).is_some_and(|it| it.git_dir == repository.git_dir);
            let stakes: Vec<&Stake> = plan.stakes.iter().filter(lies_here).collect();
            match Position::of(repository) {
                Ok(mut position) if !stakes.is_empty() => {
                    position.objects = Some(pack_objects(repository, &stakes, packer)?);
                    position.orphans.extend(stakes.iter().filter_map(|stake| match stake {
                        Stake::Commits { holder: None, commits, .. } => Some(commits[0].id.clone()),
                        _ => None,
                    }));
                    positions.push(position);
                }
                Err(why) if !stakes.is_empty() => return Err(why.into()),
                position => positions.extend(position),
            }
        }
        Ok(positions)
    }

    /// A repository that is gone has none: its files were saved.
    pub(super) fn repository_changes(&self, open: &Open) -> Vec<RepositoryChange> {
        let is_undo = matches!(open.call.origin, Origin::Undo(_));
        let change = |position: &Position| {
            let repository = self.repository(&position.git_dir, position.root.as_deref())?;
            position.change_until(&repository, is_undo).ok()
        };
        let is_real = |it: &RepositoryChange| {
            !(it.refs.is_empty() && it.dropped.is_empty() && it.staged.is_empty() && it.orphans.is_empty())
        };
        open.repositories.iter().filter_map(change).filter(is_real).collect()
    }
}

impl Position {
    pub fn of(repository: &Repository) -> Seen<Self> {
        let refs = refs_of(repository)?;
        let base = checked_out(&refs).map(str::to_owned);
        Ok(Self {
            git_dir: repository.git_dir.clone(),
            root: repository.root.clone(),
            stashes: stashes_of(repository)?,
            staged: staged_against(repository, base.as_deref())?,
            refs,
            base,
            objects: None,
            orphans: Vec::new(),
        })
    }

    /// A branch that has only gained commits has lost nothing, unless `with_gains`.
    fn change_until(&self, repository: &Repository, with_gains: bool) -> Seen<RepositoryChange> {
        let now = refs_of(repository)?;
        let mut refs = BTreeMap::new();
        for (name, before) in self.refs.iter().filter(|&(name, before)| now.get(name) != Some(before)) {
            let after = now.get(name);
            let are_commits = |after: &&String| !before.starts_with(SYMBOLIC) && !after.starts_with(SYMBOLIC);
            let has_gained =
                |after: &String| repository.output(&["merge-base", "--is-ancestor", before, after], &[]).is_ok();
            if with_gains || !after.filter(are_commits).is_some_and(has_gained) {
                refs.insert(name.clone(), Moved { before: Some(before.clone()), after: after.cloned() });
            }
        }
        let is_head_moved = refs.contains_key(HEAD) || branch_of(&self.refs).is_some_and(|it| refs.contains_key(it));
        let (mut staged, mut index) = (BTreeMap::new(), BTreeMap::new());
        if is_head_moved || !self.staged.is_empty() || with_gains {
            let mut now = staged_against(repository, self.base.as_deref())?;
            for (path, Moved { before: committed, after: before }) in &self.staged {
                let after = now.remove(path).map_or_else(|| committed.clone(), |moved| moved.after);
                if after != *before {
                    staged.insert(path.clone(), Moved { before: before.clone(), after });
                }
            }
            index = if is_head_moved || with_gains { now } else { BTreeMap::new() };
        }
        let left: BTreeSet<String> =
            if self.stashes.is_empty() { BTreeSet::new() } else { repository.stashes()?.into_iter().collect() };
        let dropped: Vec<_> = self.stashes.iter().map(|it| it.commit.clone()).filter(|it| !left.contains(it)).collect();
        Ok(RepositoryChange {
            git_dir: self.git_dir.clone(),
            root: self.root.clone(),
            stashes: if dropped.is_empty() { Vec::new() } else { self.stashes.clone() },
            refs,
            dropped,
            staged,
            index,
            base: self.base.clone(),
            objects: self.objects,
            orphans: self.orphans.clone(),
        })
    }
}

/// Branches, tags and `HEAD`.
pub fn refs_of(repository: &Repository) -> Seen<BTreeMap<String, String>> {
    let own = repository.refs()?.iter().filter(|it| it.name.starts_with(BRANCHES) || it.name.starts_with(TAGS));
    let mut refs: BTreeMap<_, _> = own.map(|it| (it.name.clone(), it.id.clone())).collect();
    let head = match repository.branch()? {
        Some(branch) => Some(format!("{SYMBOLIC}{branch}")),
        None => repository.resolve(HEAD)?,
    };
    refs.extend(head.map(|head| (HEAD.to_owned(), head)));
    Ok(refs)
}

pub fn checked_out(refs: &BTreeMap<String, String>) -> Option<&str> {
    refs.get(branch_of(refs).unwrap_or(HEAD)).map(String::as_str)
}

fn branch_of(refs: &BTreeMap<String, String>) -> Option<&str> {
    refs.get(HEAD)?.strip_prefix(SYMBOLIC)
}

pub fn stashes_of(repository: &Repository) -> Seen<Vec<Stash>> {
    if repository.find_ref(STASH)?.is_none() {
        return Ok(Vec::new());
    }
    let listing = repository.output(&["log", "--walk-reflogs", "--format=%H %gs", STASH, "--"], &[])?;
    let stash = |(commit, message): (&str, &str)| Stash { commit: commit.into(), message: message.into() };
    Ok(String::from_utf8_lossy(&listing).lines().filter_map(|line| line.split_once(' ')).map(stash).collect())
}

/// For each path at which the index differs from a commit: the commit's entry, and then the index's.
fn staged_against(repository: &Repository, base: Option<&str>) -> Seen<BTreeMap<String, Moved>> {
    let mut staged = BTreeMap::new();
    if repository.root.is_none() {
        return Ok(staged);
    }
    let base = base.unwrap_or(EMPTY_TREE);
    let listing = repository
        .output(&["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", base, "--"], &[])?;
    let mut rows = rows(&listing).map(bytes::to_text);
    while let Some((fields, path)) = rows.next().zip(rows.next()) {
        let entry = |mode: &str, id: &str| (mode != "000000").then(|| format!("{mode} {id}"));
        if let [old_mode, mode, old_id, id, _] = fields.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
            staged.insert(path.into_owned(), Moved { before: entry(old_mode, old_id), after: entry(mode, id) });
        }
    }
    Ok(staged)
}

/// Git may clear these objects away as soon as nothing points to them.
fn pack_objects(repository: &Repository, stakes: &[&Stake], packer: &mut Packer) -> Result<Version, Error> {
    let (mut wanted, mut commits, mut bases) = (BTreeSet::new(), String::new(), BTreeSet::new());
    for stake in stakes {
        match stake {
            Stake::Staged { blob, .. } => _ = wanted.insert(blob.clone()),
            Stake::Stash { commit, .. } => {
                wanted.insert(commit.clone());
                bases.extend(repository.resolve(&format!("{commit}^"))?);
            }
            Stake::Commits { commits: lost, .. } => {
                wanted.extend(lost.iter().map(|commit| commit.id.clone()));
                commits.extend(lost.iter().map(|commit| format!("{}\n", commit.id)));
            }
            _ => {}
        }
    }
    if !commits.is_empty() {
        let family = repository.output(&["rev-list", "--no-walk", "--parents", "--stdin"], commits.as_bytes())?;
        bases.extend(String::from_utf8_lossy(&family).split_whitespace().map(str::to_owned));
    }
    let kept = bases.difference(&wanted).map(|base| format!("^{base}\n"));
    let input: String = wanted.iter().map(|id| format!("{id}\n")).chain(kept).collect();
    let pack = repository.output(&["pack-objects", "--revs", "--stdout", "--quiet"], input.as_bytes())?;
    let (size, hash) = (pack.len() as u64, Some(Hash::of_bytes(&pack)));
    Ok(packer.add(&pack, Version { kind: Kind::File, mode: 0o600, size, hash, source: Source::Nowhere })?)
}
