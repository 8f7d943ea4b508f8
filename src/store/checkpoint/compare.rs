//! What differs between two snapshots of a project.

use std::collections::BTreeMap;

use super::snapshot::{Entry, Folder, Role, Snapshot};
use crate::store::disk::{self, Kind};
use crate::store::{Change, Version};
use crate::world::{paths, tree};

impl Snapshot {
    /// By their paths.
    pub fn changes_until(&self, later: &Self) -> BTreeMap<String, Change> {
        let mut changes = BTreeMap::new();
        if self.id == later.id {
            return changes;
        }
        let mut add = |change: Change| changes.insert(change.path.clone(), change);
        for folder in later.folders.iter().filter(|it| self.folder(&it.path).is_none() && self.would_hold(&it.path)) {
            for entry in later.entries(folder) {
                add(Change::new(tree::child(&folder.path, entry.name), None, Some(entry.version)));
            }
        }
        for folder in self.folders.iter().filter(|folder| folder.role.is_walked()) {
            let now = later.folder(&folder.path);
            if now.is_none_or(|now| self.encoded(folder) != later.encoded(now)) {
                self.compare_files(folder, later).into_iter().for_each(|change| _ = add(change));
            }
        }
        // A file that stands where a folder was has been added as new.
        for folder in self.folders.iter().filter(|folder| folder.role.is_walked()) {
            let after = match later.folder(&folder.path) {
                Some(now) if now.mode == folder.mode => continue,
                Some(now) => Some(Version::folder(now.mode)),
                None if disk::stat(&folder.path).is_ok_and(|it| it.is_none_or(|it| it.kind != Kind::Folder)) => {
                    changes.get(&folder.path).and_then(|change| change.after)
                }
                None => continue,
            };
            changes.insert(folder.path.clone(), self.change(folder, None, Version::folder(folder.mode), after));
        }
        changes
    }

    /// Every file and folder, as if it had been deleted.
    pub fn everything(&self) -> impl Iterator<Item = Change> {
        self.folders.iter().filter(|folder| folder.role.is_walked()).flat_map(|folder| {
            let files = self.entries(folder).map(|entry| self.change(folder, Some(entry.name), entry.version, None));
            files.chain([self.change(folder, None, Version::folder(folder.mode), None)])
        })
    }

    /// A file as one that has not changed.
    pub fn unchanged(&self, path: &str) -> Option<Change> {
        let folder = self.folder(tree::parent(path)?)?;
        let entry = self.entries(folder).find(|entry| entry.name == paths::file_name(path))?;
        Some(self.change(folder, Some(entry.name), entry.version, Some(entry.version)))
    }

    /// Whether a folder that it does not list was certainly not there.
    fn would_hold(&self, path: &str) -> bool {
        tree::ancestors(path).find_map(|above| self.folder(above)).is_some_and(|above| above.role.is_walked())
    }

    fn compare_files(&self, folder: &Folder, later: &Self) -> Vec<Change> {
        let now = later.folder(&folder.path).into_iter().flat_map(|now| later.entries(now));
        let mut now: BTreeMap<&str, Entry<&str>> = now.map(|entry| (entry.name, entry)).collect();
        let mut changes = Vec::new();
        for Entry { name, stamp, version } in self.entries(folder) {
            let after = match now.remove(name) {
                Some(now) if now.version.is_like(&version) => continue,
                Some(now) if now.stamp.looks_like(stamp) => {
                    let are_both_read = now.version.hash.is_some() && version.hash.is_some();
                    if stamp.is_settled() || !are_both_read {
                        continue;
                    }
                    Some(now.version)
                }
                Some(now) => Some(now.version),
                None => match disk::stat(&tree::child(&folder.path, name)) {
                    Ok(None) => None,
                    Ok(Some(stat)) if stat.kind == Kind::Folder => Some(Version::unread(&stat)),
                    // It is still there, and only no longer part of the checkpoint.
                    _ => continue,
                },
            };
            changes.push(self.change(folder, Some(name), version, after));
        }
        changes
            .extend(now.values().map(|new| Change::new(tree::child(&folder.path, new.name), None, Some(new.version))));
        changes
    }

    /// Of a file in the folder, or of the folder itself.
    fn change(&self, folder: &Folder, name: Option<&str>, before: Version, after: Option<Version>) -> Change {
        let path = name.map_or_else(|| folder.path.clone(), |name| tree::child(&folder.path, name));
        let is_committed = before.committed().is_some();
        let repository = if is_committed { self.repository_of(&folder.path).map(str::to_owned) } else { None };
        Change { repository, is_spare: folder.role == Role::Spare, ..Change::new(path, Some(before), after) }
    }
}
