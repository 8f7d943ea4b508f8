//! Checkpoints: all of a project that git does not hold, kept up to date at the cost of what has changed.
//!
//! Each project's latest [`Snapshot`] is a cache. An open call holds a hard link to the one from before it ran, so
//! calls that overlap need no lock, and whichever snapshot is written last is a good start for the next.

mod compare;
mod draft;
mod fill;
mod snapshot;
mod stale;
mod walk;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, thread};

pub use snapshot::Snapshot;
pub use stale::Depth;

use self::draft::Draft;
use self::snapshot::{Head, Role};
use self::walk::Walk;
use super::committed::WorkTree;
use super::packs::Packer;
use super::{CHECKPOINT_FILE_BYTES, CHECKPOINTS, Source, Store, Why, sealed};
use crate::state;
use crate::view::{Places, names};
use crate::world::tree;

/// Something of value that a checkpoint does not cover.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gap {
    /// A home folder or the like, which is never walked.
    NamedPlace(String, &'static str),
    LargeFile(String),
    /// A file that came after the limits were reached, or could not be read.
    File(String),
    LargeFolder(String),
    UnreadFolder(String),
    /// Some files, or all.
    Failure(Why),
}

impl Store {
    /// Takes a checkpoint, and leaves its snapshot at `own`. Also tells why files within the limits have no copy.
    pub(super) fn checkpoint(&self, root: &str, own: &Path) -> Result<(Snapshot, Option<Why>), Why> {
        // The link comes first, since another call may replace the latest snapshot at any time.
        let last = link(&self.latest_path(root), own).ok().and_then(|()| self.sound_snapshot(own));
        let (last, mut packer) = (last.unwrap_or_default(), Packer::new(self));
        let Some((snapshot, failure)) = self.scan(root, &last, Depth::Everything, Some(&mut packer)) else {
            return Ok((last, None));
        };
        drop(last);
        self.publish(root, &snapshot, packer, Some(own))?;
        Ok((snapshot, failure))
    }

    /// The project as it is now, or `None` if it is as `last` has it. A new snapshot becomes the latest.
    pub(super) fn refresh(&self, root: &str, last: &Snapshot, depth: Depth) -> Option<Snapshot> {
        let mut packer = Packer::new(self);
        let (snapshot, _) = self.scan(root, last, depth, Some(&mut packer))?;
        // What has changed is known even if its new content finds no room.
        let _ = self.publish(root, &snapshot, packer, None);
        Some(snapshot)
    }

    /// The project as it is now. Writes nothing.
    pub(super) fn glance(&self, root: &str) -> Snapshot {
        let last = self.sound_snapshot(&self.latest_path(root)).unwrap_or_default();
        self.scan(root, &last, Depth::Everything, None).map_or(last, |(snapshot, _)| snapshot)
    }

    /// What the latest checkpoint of a project left out; `None` if there is none.
    pub fn gaps_of(&self, root: &str) -> Option<Vec<Gap>> {
        match self.named_place(root) {
            Some(gap) => Some(vec![gap]),
            None => Snapshot::read(&self.latest_path(root)).ok().map(|snapshot| snapshot.gaps()),
        }
    }

    pub(super) fn named_place(&self, root: &str) -> Option<Gap> {
        Places::find(&self.context).named(root).map(|what| Gap::NamedPlace(root.to_owned(), what))
    }

    /// `None` if nothing has changed.
    fn scan(
        &self,
        root: &str,
        last: &Snapshot,
        depth: Depth,
        packer: Option<&mut Packer>,
    ) -> Option<(Snapshot, Option<Why>)> {
        let now = super::now();
        let mut stale: Vec<String> = stale::folders(self, last, depth).iter().map(|it| it.path.clone()).collect();
        let mut work_trees = HashMap::new();
        for folder in last.folders.iter().filter(|folder| folder.repository.is_some()) {
            let work_tree = self.work_tree(&folder.path);
            if work_tree.as_ref().map(Head::of) != folder.repository {
                stale.push(folder.path.clone());
            }
            work_trees.extend(work_tree.map(|it| (folder.path.clone(), Arc::new(it))));
        }
        if last.folders.is_empty() {
            stale.push(root.to_owned());
        } else if stale.is_empty() {
            return None;
        }
        let places = &Places::find(&self.context);
        let (draft, moved) = (Draft::new(last), BTreeSet::new());
        let mut walk = Walk { store: self, places, root, now, draft, work_trees, moved };
        let first_look = if last.folders.is_empty() { walk.work_tree(root) } else { None };
        thread::scope(|scope| {
            // Git looks at every file too, and can do so meanwhile.
            if let Some(work_tree) = &first_look {
                let _ = thread::Builder::new().spawn_scoped(scope, || _ = work_tree.differing());
            }
            walk.run(stale);
        });
        let lateness = if self.is_late() { Some(Why::OutOfTime) } else { None };
        let failure = walk.fill(packer).or(lateness);
        Some((walk.draft.into_snapshot(self.settings.leave_out_texts()), failure))
    }

    fn publish(&self, root: &str, snapshot: &Snapshot, packer: Packer, own: Option<&Path>) -> Result<(), Why> {
        packer.finish(false)?;
        let latest = self.latest_path(root);
        let former_size = fs::metadata(&latest).map_or(0, |it| it.len());
        let size = snapshot.write(own.unwrap_or(&latest))?;
        if let Some(own) = own {
            let passing = latest.with_file_name(format!("{}{}", sealed::TEMPORARY, snapshot.id));
            link(own, &passing).and_then(|()| fs::rename(passing, latest))?;
        }
        Ok(self.count_use(size.saturating_sub(former_size))?)
    }

    /// A snapshot whose copies are all still there, and that was taken under today's policy.
    fn sound_snapshot(&self, path: &Path) -> Option<Snapshot> {
        let snapshot = Snapshot::read(path).ok()?;
        let is_whole = |(name, length)| fs::metadata(self.pack_path(name)).is_ok_and(|pack| pack.len() >= length);
        let is_sound =
            snapshot.left_out == self.settings.leave_out_texts() && snapshot.packs().into_iter().all(is_whole);
        is_sound.then_some(snapshot)
    }

    pub(super) fn work_tree(&self, root: &str) -> Option<WorkTree> {
        WorkTree::new(self.repository(&tree::child(root, names::GIT), Some(root))?)
    }

    fn latest_path(&self, root: &str) -> PathBuf {
        self.folder.join(CHECKPOINTS).join(state::digest(&[root]))
    }
}

impl Snapshot {
    /// The secret files, of which it holds no copy.
    pub fn secrets(&self) -> impl Iterator<Item = String> {
        self.folders.iter().flat_map(|it| it.unique.secrets.iter().map(|name| tree::child(&it.path, name)))
    }

    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for folder in &self.folders {
            match folder.role {
                Role::TooLarge => gaps.push(Gap::LargeFolder(folder.path.clone())),
                Role::Unreadable | Role::Unvisited => gaps.push(Gap::UnreadFolder(folder.path.clone())),
                Role::Tracked | Role::Loose if folder.unique.missed > 0 => {
                    let is_secret = |name: &str| folder.unique.secrets.iter().any(|secret| secret == name);
                    for entry in
                        self.entries(folder).filter(|it| it.version.source == Source::Nowhere && !is_secret(it.name))
                    {
                        let gap = if entry.version.size > CHECKPOINT_FILE_BYTES { Gap::LargeFile } else { Gap::File };
                        gaps.push(gap(tree::child(&folder.path, entry.name)));
                    }
                }
                _ => {}
            }
        }
        gaps
    }

    /// Whether a folder whose files were never listed is no longer there.
    pub fn has_lost_unlisted(&self, later: &Self) -> bool {
        let mut unlisted = self.folders.iter().filter(|folder| !folder.role.is_walked());
        unlisted.any(|folder| folder.role != Role::Disposable && later.folder(&folder.path).is_none())
    }
}

/// Copies where the file system has no hard links. A snapshot is never changed, so either will do.
fn link(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}
