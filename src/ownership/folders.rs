//! Looks at places that no checkpoint covers: folders outside the project, and whatever is new or about to be moved.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::record::{Content, READ_BYTES};
use crate::stakes::disposable::{is_tool_file, is_tool_folder};
use crate::view::check_time;
use crate::world::git::{Listing, Repository, Seen, State, Unseen};
use crate::world::tree::{self, Kind, Walk};
use crate::world::{Context, paths};

/// A folder with more entries is not searched for new ones.
const LISTED_ENTRIES: usize = 1000;

/// How much may be read for the looks of one event. What lies beyond is not known, and so is somebody else's.
pub struct Allowance {
    files: usize,
    bytes: u64,
}

impl Allowance {
    /// For folders that are there already, which may be read at every call.
    pub const SMALL: Self = Self { files: 2000, bytes: 16 << 20 };
    /// For new ones, which are read once. No more than this could be saved.
    pub const LARGE: Self = Self { files: 20_000, bytes: READ_BYTES };

    pub fn pay(&mut self, path: &str) -> Seen<()> {
        let bytes = match tree::metadata(path) {
            Ok(found) if found.is_file() && found.len() <= READ_BYTES => found.len(),
            _ => 0,
        };
        let left = self.files.checked_sub(1).zip(self.bytes.checked_sub(bytes));
        (self.files, self.bytes) = left.ok_or_else(|| Unseen("there is too much to read".into()))?;
        Ok(())
    }
}

/// What lies at a path, apart from what tools make.
#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// In a work tree, only those that are not as they were committed.
    pub files: BTreeMap<String, Content>,
    /// Their roots, each with the commit that is checked out.
    pub work_trees: BTreeMap<String, Option<String>>,
}

impl Snapshot {
    /// `is_known` picks the files that need not be read.
    pub fn take(
        root: &str,
        is_known: &dyn Fn(&str) -> bool,
        allowance: &mut Allowance,
        context: &Context,
    ) -> Seen<Self> {
        let mut look = Look { snapshot: Self::default(), found: Vec::new(), allowance, context };
        look.walk(root)?;
        let Look { mut snapshot, found, .. } = look;
        for path in found.into_iter().filter(|path| !is_known(path)) {
            check_time(context.probe_deadline())?;
            snapshot.files.insert(path.clone(), Content::of_file(&path));
        }
        Ok(snapshot)
    }

    /// Each file that is different in a later snapshot, with its content before and after.
    pub fn differences(&self, later: &Self, context: &Context) -> Vec<(String, Content, Content)> {
        let paths: BTreeSet<&String> = self.files.keys().chain(later.files.keys()).collect();
        let (before, after) = (self.contents(&paths, context), later.contents(&paths, context));
        let all = paths.into_iter().zip(before).zip(after).map(|((path, old), new)| (path.clone(), old, new));
        all.filter(|(_, old, new)| old.blob() != new.blob()).collect()
    }

    /// What is not listed was absent, or in a work tree as it was committed.
    fn contents(&self, paths: &BTreeSet<&String>, context: &Context) -> Vec<Content> {
        let mut committed = BTreeMap::new();
        for (root, head) in &self.work_trees {
            let Some(head) = head else { continue };
            let unlisted: Vec<_> =
                paths.iter().filter(|path| paths::is_within(path, root) && !self.files.contains_key(**path)).collect();
            let names: Vec<_> = unlisted.iter().map(|path| format!("{head}:{}", &path[root.len() + 1..])).collect();
            match open(root, context).and_then(|repository| repository.objects(&names)) {
                Ok(blobs) => committed.extend(
                    unlisted
                        .into_iter()
                        .zip(blobs.into_iter().map(|it| it.map_or(Content::Absent, Content::Committed))),
                ),
                Err(_) => committed.extend(unlisted.into_iter().map(|path| (path, Content::Unknown))),
            }
        }
        let content =
            |path: &&String| self.files.get(*path).or(committed.get(path)).cloned().unwrap_or(Content::Absent);
        paths.iter().map(content).collect()
    }
}

/// Lists the files first, so that none is read if they are too many.
struct Look<'a> {
    snapshot: Snapshot,
    found: Vec<String>,
    allowance: &'a mut Allowance,
    context: &'a Context,
}

impl Look<'_> {
    fn walk(&mut self, root: &str) -> Seen<()> {
        if !tree::exists(root) {
            return Ok(());
        }
        let mut walk = Walk::new(root, usize::MAX);
        while let Some(entry) = walk.next() {
            let entry = entry?;
            self.allowance.pay(&entry.path)?;
            match entry.kind {
                Kind::File if !is_tool_file(&entry.path) => self.found.push(entry.path),
                Kind::Folder if is_tool_folder(&entry.path) => walk.skip_folder(),
                Kind::Folder if tree::is_work_tree(&entry.path) => {
                    walk.skip_folder();
                    self.work_tree(entry.path)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn work_tree(&mut self, root: String) -> Seen<()> {
        let repository = open(&root, self.context)?;
        for change in repository.status(&[], Listing::Ignored)? {
            let path = repository.absolute(change.path.trim_end_matches('/'));
            if matches!(change.state, State::Tracked { .. }) && !tree::exists(&path) {
                self.snapshot.files.insert(path, Content::Absent);
            } else {
                self.walk(&path)?;
            }
        }
        self.snapshot.work_trees.insert(root, repository.resolve("HEAD")?);
        Ok(())
    }
}

/// The repository whose work tree has this root.
pub fn open(root: &str, context: &Context) -> Seen<Repository> {
    let opened = Repository::at(&paths::join(root, ".git"), Some(root), context);
    opened.ok_or_else(|| Unseen("the repository cannot be read".into()))
}

/// What lies directly in a folder, unless that is too much.
pub fn listing(folder: &str) -> Option<BTreeSet<String>> {
    let entries: BTreeSet<String> = tree::children(folder).take(LISTED_ENTRIES + 1).collect();
    (entries.len() <= LISTED_ENTRIES).then_some(entries)
}
