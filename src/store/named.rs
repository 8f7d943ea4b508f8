//! Saves the files and folders that a call names.

use std::collections::{BTreeMap, HashMap};

use super::committed::Committed;
use super::disk::{self, Kind, Stamp, Stat};
use super::open::Watched;
use super::packs::Packer;
use super::{Cause, Change, Error, MAX_FILES, Plan, Source, Store, Time, Version, Why, sqlite};
use crate::secret;
use crate::stakes::Stake;
use crate::stakes::disposable::{is_output, is_tool_file, is_tool_folder, telling_folders};
use crate::view::{Places, names};
use crate::world::paths;
use crate::world::tree::{self, Walk};

/// How much is copied of what is probably a tool's work or held elsewhere.
const SPARE_BYTES: u64 = 16 << 20;
const SPARE_FILES: usize = 2000;
/// Most of a large tree is committed, and costs no copy.
const MAX_LISTED: usize = 3 * MAX_FILES;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// The call does not run without it.
    Required,
    Wanted,
    Spare,
}

/// Whether a tool fills a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Disposable {
    Yes,
    /// It looks like build output, but git is not told to ignore it.
    Perhaps,
    No,
}

struct Found {
    /// `None` if nothing is there yet.
    stat: Option<Stat>,
    cause: Cause,
    need: Need,
}

/// All that lies at the paths of a plan.
pub struct Inventory<'a> {
    store: &'a Store,
    places: Places,
    now: Time,
    found: BTreeMap<String, Found>,
    /// The folders that are deleted with all that is in them.
    deleted: Vec<String>,
    disposable: HashMap<String, Disposable>,
    /// For each folder: whether it is disposable, or lies in one that is.
    is_in_tools_folder: HashMap<String, bool>,
    /// What has no copy and should have one.
    pub unsaved: Vec<Error>,
}

impl<'a> Inventory<'a> {
    pub fn take(store: &'a Store, plan: &Plan) -> Result<Self, Error> {
        let (found, deleted, disposable, is_in_tools_folder, unsaved) = Default::default();
        let places = Places::find(&store.context);
        let mut inventory =
            Self { store, places, now: super::now(), found, deleted, disposable, is_in_tools_folder, unsaved };
        for stake in &plan.stakes {
            match stake {
                Stake::File { path, .. } => inventory.require(path)?,
                // Commits can be put back only into their repository.
                Stake::Staged { repository, .. }
                | Stake::Stash { repository, .. }
                | Stake::Commits { repository, .. } => {
                    let git_dir = &repository.git_dir;
                    if !inventory.found.contains_key(git_dir)
                        && plan.files.iter().any(|it| paths::is_within(git_dir, &it.path))
                    {
                        Walk::new(git_dir, usize::MAX).try_for_each(|entry| inventory.require(&entry?.path))?;
                    }
                }
                Stake::History { root } => return Err(Why::Failed("a project's history is not saved".into()).at(root)),
                Stake::Unseen(why) => return Err(why.clone().into()),
            }
        }
        for named in &plan.files {
            inventory.add_named(&named.path, named.harm.into());
        }
        for path in &plan.written {
            if !inventory.found.contains_key(path) && !inventory.lies_in_tools_folder(path) {
                inventory.add(path, Cause::Edit, Need::Wanted);
            }
        }
        inventory.add_sqlite_companions();
        Ok(inventory)
    }

    /// For an undo: these paths and no others, whatever they look like.
    pub fn of_paths(store: &'a Store, paths: &[&str]) -> Result<Self, Error> {
        let mut inventory = Self::take(store, &Plan::default())?;
        for path in paths {
            let found = Found { stat: disk::stat(path).ok().flatten(), cause: Cause::Edit, need: Need::Wanted };
            inventory.found.insert((*path).to_owned(), found);
        }
        Ok(inventory)
    }

    /// How much may have to be copied.
    pub fn size(&self) -> u64 {
        let sizes = self.found.values().filter(|it| it.need != Need::Spare).filter_map(|it| Some(it.stat?.size));
        sizes.filter(|&size| size <= super::MAX_BYTES).sum::<u64>().min(super::MAX_BYTES)
    }

    /// Copies what git does not hold. Fails only for what is required.
    pub fn save<'p>(&mut self, plain: &mut Packer<'p>, secrets: &mut Packer<'p>) -> Result<Vec<Watched>, Error> {
        let mut held = self.ask_git();
        let mut found: Vec<_> = std::mem::take(&mut self.found).into_iter().collect();
        found.sort_by_key(|(_, found)| (found.need, found.stat.map(|stat| stat.size)));
        let (mut spare_bytes, mut spare_files, mut watched) = (0, 0, Vec::new());
        for (path, Found { stat, cause, mut need }) in found {
            let mut change = Change { cause, ..Change::new(path, None, None) };
            let Some(stat) = stat else {
                watched.push(Watched { change, stamp: Stamp::default() });
                continue;
            };
            let (stamp, mut held) = (stat.stamp(self.now), held.remove(&change.path));
            // Git's copy is no use where the repository goes too.
            if held.take_if(|(_, git_dir)| self.is_deleted(git_dir)).is_some() && need == Need::Wanted {
                change.is_spare = true;
            }
            if need == Need::Required {
                held = None;
            } else if need == Need::Spare && held.is_some() {
                need = Need::Wanted;
            }
            if need == Need::Spare && stat.kind != Kind::Folder {
                (spare_bytes, spare_files) = (spare_bytes + stat.size, spare_files + 1);
            }
            let packer = if secret::is_secret_file(&change.path) { &mut *secrets } else { &mut *plain };
            let outcome = match &held {
                Some((held, _)) if held.is_clean && stamp.is_settled() => {
                    Ok(Version { hash: Some(held.hash), source: Source::Git, ..Version::unread(&stat) })
                }
                _ if need == Need::Spare && (spare_bytes > SPARE_BYTES || spare_files > SPARE_FILES) => {
                    Err(Why::TooLarge)
                }
                _ => packer.take(&change.path, stat, held.as_ref().map(|(held, _)| held.hash)),
            };
            change.is_spare |=
                need == Need::Spare && cause != Cause::Move || names::split_at_git(&change.path).is_some();
            change.before = Some(match outcome {
                Ok(version) => version,
                Err(why) if need == Need::Required => return Err(why.at(&change.path)),
                Err(why) => {
                    if need == Need::Wanted && !change.is_spare {
                        self.unsaved.push(why.at(&change.path));
                    }
                    Version::unread(&stat)
                }
            });
            if change.before.is_some_and(|before| before.source == Source::Git) {
                change.repository = held.map(|(_, git_dir)| git_dir);
            }
            watched.push(Watched { change, stamp });
        }
        Ok(watched)
    }

    fn require(&mut self, path: &str) -> Result<(), Error> {
        if self.store.settings.leaves_out(path) {
            return Err(Why::LeftOut.at(path));
        }
        if self.found.len() > MAX_FILES {
            return Err(Why::TooMany.into());
        }
        let stat = disk::stat(path).map_err(|error| Why::from(error).at(path))?;
        if stat.is_some_and(|stat| stat.kind != Kind::Special) {
            self.found.insert(path.to_owned(), Found { stat, cause: Cause::Delete, need: Need::Required });
        }
        Ok(())
    }

    fn add_named(&mut self, path: &str, cause: Cause) {
        if let Some(known) = self.found.get_mut(path).filter(|it| it.stat.is_some_and(|it| it.kind != Kind::Folder)) {
            known.cause = cause;
            return;
        }
        if self.lies_in_tools_folder(path) || self.places.named(path).is_some() {
            return;
        }
        if !tree::kind(path).is_ok_and(|kind| kind == Some(tree::Kind::Folder)) {
            return self.add(path, cause, self.need_of(path, cause));
        }
        if cause == Cause::Delete {
            self.deleted.push(path.to_owned());
        }
        let (mut walk, mut listed) = (Walk::new(path, usize::MAX), 0);
        // What is only moved stays, so a large folder is not worth its walk.
        let most = if cause == Cause::Move { SPARE_FILES } else { MAX_LISTED };
        while let Some(entry) = walk.next() {
            listed += 1;
            if listed > most || self.store.is_late() {
                let why = if listed > most { Why::TooMany } else { Why::OutOfTime };
                if cause != Cause::Move {
                    self.unsaved.push(why.at(path));
                }
                return;
            }
            let Ok(entry) = entry else { continue };
            let is_in_git = names::split_at_git(&entry.path).is_some();
            if entry.kind == tree::Kind::Folder && !is_in_git && self.disposable(&entry.path) == Disposable::Yes {
                walk.skip_folder();
            } else if !self.found.contains_key(&entry.path) {
                self.add(&entry.path, cause, self.need_of(&entry.path, cause));
            }
        }
    }

    fn add(&mut self, path: &str, cause: Cause, need: Need) {
        match disk::stat(path) {
            _ if self.store.settings.leaves_out(path) => {}
            Ok(Some(Stat { kind: Kind::Special, .. })) | Err(_) => {}
            Ok(stat) => _ = self.found.insert(path.to_owned(), Found { stat, cause, need }),
        }
    }

    fn need_of(&self, path: &str, cause: Cause) -> Need {
        let looks_disposable = |folder: &str| self.disposable.get(folder) == Some(&Disposable::Perhaps);
        let is_in_git = names::split_at_git(path).is_some_and(|(_, inside)| !inside.is_empty());
        if cause == Cause::Move || is_in_git || is_tool_file(path) || tree::ancestors(path).any(looks_disposable) {
            Need::Spare
        } else {
            Need::Wanted
        }
    }

    fn lies_in_tools_folder(&mut self, path: &str) -> bool {
        let Some(folder) = tree::parent(path) else { return false };
        if let Some(&known) = self.is_in_tools_folder.get(folder) {
            return known;
        }
        let above = telling_folders(folder, &self.places);
        let lies_in = above.into_iter().rev().any(|above| self.disposable(above) == Disposable::Yes);
        self.is_in_tools_folder.insert(folder.to_owned(), lies_in);
        lies_in
    }

    fn disposable(&mut self, folder: &str) -> Disposable {
        if let Some(&known) = self.disposable.get(folder) {
            return known;
        }
        let work_tree = || tree::work_tree_of(folder).and_then(|it| self.store.work_tree(it));
        let answer = if is_tool_folder(folder) {
            let is_tracked = work_tree().is_some_and(|it| it.repository.tracks(folder).unwrap_or(false));
            if is_tracked { Disposable::No } else { Disposable::Yes }
        } else if !is_output(folder, true, &self.places) || tree::is_work_tree(folder) {
            Disposable::No
        } else if work_tree().is_some_and(|it| !it.ignored(&[folder]).is_empty()) {
            Disposable::Yes
        } else if is_output(folder, false, &self.places) {
            Disposable::Perhaps
        } else {
            Disposable::No
        };
        *self.disposable.entry(folder.to_owned()).or_insert(answer)
    }

    fn add_sqlite_companions(&mut self) {
        let mut companions = Vec::new();
        for (path, found) in self.found.iter().filter(|(_, it)| it.stat.is_some_and(|it| sqlite::may_belong(&it))) {
            let missing = sqlite::unit(path).filter(|member| !self.found.contains_key(member) && tree::exists(member));
            companions.extend(missing.map(|member| (member, found.need)));
        }
        for (path, need) in companions {
            self.add(&path, Cause::Edit, need);
        }
    }

    fn is_deleted(&self, path: &str) -> bool {
        self.deleted.iter().any(|folder| paths::is_within(path, folder))
    }

    /// What the last commit has at each path, and the git folder that holds that.
    fn ask_git(&self) -> HashMap<String, (Committed, String)> {
        let mut roots: HashMap<&str, Option<&str>> = HashMap::new();
        let mut by_root: HashMap<&str, Vec<&str>> = HashMap::new();
        for (path, found) in &self.found {
            let is_file = found.stat.is_some_and(|stat| stat.kind != Kind::Folder);
            if is_file && found.need != Need::Required && names::split_at_git(path).is_none() {
                let folder = tree::parent(path).unwrap_or(path);
                let root = roots.entry(folder).or_insert_with(|| tree::work_tree_of(folder));
                root.iter().for_each(|root| by_root.entry(root).or_default().push(path));
            }
        }
        let mut held = HashMap::new();
        for (root, paths) in by_root {
            let Some(work_tree) = self.store.work_tree(root) else { continue };
            let (lookup, git_dir) = (work_tree.look_up(&paths), &work_tree.repository.common_dir);
            held.extend(paths.iter().filter_map(|&path| Some((path.to_owned(), (lookup.get(path)?, git_dir.clone())))));
        }
        held
    }
}
