//! Lists the folders that have changed, and decides which of the new ones a checkpoint takes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::{fs, io};

use super::draft::{Draft, File, Node};
use super::snapshot::{Entry, Folder, Head, Role};
use crate::stakes::disposable::{is_output, is_tool_folder};
use crate::store::committed::WorkTree;
use crate::store::disk::{self, Kind, Stat};
use crate::store::{MAX_FILES, Store, Time, Version};
use crate::view::{Places, names};
use crate::words::filesystem::{TOOL_FOLDERS, TOOL_MARKERS};
use crate::world::{paths, tree};

/// No folder of a repository holds more.
const MAX_TRACKED_NAMES: usize = 200_000;

pub struct Walk<'a> {
    pub store: &'a Store,
    pub places: &'a Places,
    pub root: &'a str,
    /// From before the first look.
    pub now: Time,
    pub draft: Draft<'a>,
    /// By their roots.
    pub work_trees: HashMap<String, Arc<WorkTree>>,
    /// The roots of those whose last commit is another than before.
    pub moved: BTreeSet<String>,
}

/// A folder that is to be listed.
struct Visit {
    path: String,
    /// Whether what was decided below it may no longer hold, since the last commit or what git ignores has changed.
    is_afresh: bool,
}

struct Listing {
    stat: Stat,
    /// In the order of their names.
    children: Vec<(String, Stat)>,
}

/// What is left to do.
#[derive(Default)]
struct Agenda {
    visits: Vec<Visit>,
    /// Folders that are build output if git ignores them, by their work tree. Git is asked about many at once.
    doubtful: BTreeMap<String, Vec<String>>,
    listed: HashSet<String>,
}

impl Walk<'_> {
    pub fn run(&mut self, mut stale: Vec<String>) {
        let mut agenda = Agenda::default();
        stale.sort();
        for path in stale {
            match self.draft.role(&path) {
                _ if agenda.listed.contains(&path) => {}
                None if path != self.root => {}
                Some(role) if role.is_walked() => agenda.visits.push(Visit { path, is_afresh: false }),
                _ => self.classify(path, &mut agenda),
            }
            self.work_off(&mut agenda);
        }
    }

    pub fn work_tree(&mut self, root: &str) -> Option<Arc<WorkTree>> {
        if !self.work_trees.contains_key(root) {
            self.work_trees.insert(root.to_owned(), Arc::new(self.store.work_tree(root)?));
        }
        self.work_trees.get(root).cloned()
    }

    fn work_off(&mut self, agenda: &mut Agenda) {
        loop {
            while let Some(visit) = agenda.visits.pop() {
                self.visit(visit, agenda);
            }
            let Some((root, folders)) = agenda.doubtful.pop_first() else { return };
            let folders: Vec<&str> = folders.iter().map(String::as_str).collect();
            let ignored = self.work_tree(&root).map(|tree| tree.ignored(&folders)).unwrap_or_default();
            for folder in folders {
                if ignored.contains(folder) {
                    self.decide(folder.to_owned(), Role::Disposable, agenda);
                } else {
                    self.decide(folder.to_owned(), self.loose_role(folder), agenda);
                }
            }
        }
    }

    fn classify(&mut self, path: String, agenda: &mut Agenda) {
        if path == self.root {
            return self.decide(path, Role::Loose, agenda);
        }
        let root = self.draft.work_tree_of(tree::parent(&path).unwrap_or(&path)).map(str::to_owned);
        let may_be_tracked = tree::parent(&path).and_then(|parent| self.draft.role(parent)) == Some(Role::Tracked);
        let role = if self.store.settings.leaves_out(&path) || self.store.folder == paths::to_native(&path) {
            Role::Disposable
        } else if may_be_tracked
            && root.as_ref().and_then(|it| self.work_tree(it)).is_some_and(|it| it.tracks_below(&path))
        {
            Role::Tracked
        } else if TOOL_FOLDERS.has_end_of(&path) {
            Role::Disposable
        } else if let Some(root) = root
            && is_output(&path, true, self.places)
        {
            return agenda.doubtful.entry(root).or_default().push(path);
        } else {
            self.loose_role(&path)
        };
        self.decide(path, role, agenda);
    }

    fn loose_role(&self, path: &str) -> Role {
        let is_in_spare = tree::parent(path).and_then(|parent| self.draft.role(parent)) == Some(Role::Spare);
        if is_in_spare || is_output(path, false, self.places) { Role::Spare } else { Role::Loose }
    }

    fn decide(&mut self, path: String, role: Role, agenda: &mut Agenda) {
        // The folder above may have been left out meanwhile.
        if path != self.root && !tree::parent(&path).and_then(|it| self.draft.role(it)).is_some_and(Role::is_walked) {
            return;
        }
        if role.is_walked() {
            self.draft.take_in(&path, role);
            agenda.visits.push(Visit { path, is_afresh: true });
        } else {
            self.draft.leave_out(&path, role);
        }
    }

    fn visit(&mut self, Visit { path, mut is_afresh }: Visit, agenda: &mut Agenda) {
        let Some(mut role) = self.draft.role(&path).filter(|role| role.is_walked()) else { return };
        agenda.listed.insert(path.clone());
        if self.store.is_late() {
            return self.put_off(&path);
        }
        let most = if role == Role::Tracked { MAX_TRACKED_NAMES } else { MAX_FILES };
        let listing = match list(&path, most) {
            Ok(Some(listing)) => listing,
            Ok(None) => return self.draft.leave_out(&path, Role::TooLarge),
            Err(_) if disk::stat(&path).is_ok_and(|stat| stat.is_none_or(|it| it.kind != Kind::Folder)) => {
                return self.draft.remove(&path);
            }
            Err(_) => return self.draft.leave_out(&path, Role::Unreadable),
        };
        let head = if listing.has(names::GIT) { self.head_of(&path) } else { None };
        if head.is_some() {
            role = Role::Tracked;
        } else if path == self.root {
            role = Role::Loose;
        } else if role != Role::Tracked && listing.may_hold_marker() && is_tool_folder(&path) {
            return self.draft.leave_out(&path, Role::Disposable);
        }
        if head != self.draft.nodes[&path].folder.repository {
            is_afresh = true;
            self.moved.insert(path.clone());
        }
        let files = self.files(&path, &listing);
        is_afresh |= files.iter().any(|file| file.is_pending && file.entry.name == ".gitignore");
        let mut folder = Folder::new(path.clone(), role);
        (folder.stamp, folder.mode) = (listing.stat.stamp(self.now), listing.stat.mode);
        (folder.repository, folder.count) = (head, files.len());
        self.draft.insert(Node { folder, files: Some(files) });
        self.visit_children(&path, &listing, is_afresh, agenda);
        self.draft.keep_within_limit(self.root);
    }

    fn visit_children(&mut self, path: &str, listing: &Listing, is_afresh: bool, agenda: &mut Agenda) {
        let folders = listing.children.iter().filter(|(name, stat)| stat.kind == Kind::Folder && name != names::GIT);
        let present: BTreeSet<String> = folders.map(|(name, _)| tree::child(path, name)).collect();
        for gone in self.draft.children(path).iter().filter(|child| !present.contains(*child)) {
            self.draft.remove(gone);
        }
        for child in present {
            if is_afresh || self.draft.role(&child).is_none() {
                self.classify(child, agenda);
            }
        }
    }

    /// What is known of the folder stays, and the next checkpoint lists it.
    fn put_off(&mut self, path: &str) {
        match self.draft.nodes.get_mut(path) {
            Some(node) if self.draft.last.folder(path).is_some_and(|last| last.role.is_walked()) => {
                node.folder.stamp = node.folder.stamp.unsettled();
            }
            _ => self.draft.leave_out(path, Role::Unvisited),
        }
    }

    fn files(&mut self, folder: &str, listing: &Listing) -> Vec<File> {
        let last = self.draft.last;
        let known = last.folder(folder).into_iter().flat_map(|folder| last.entries(folder));
        let mut known: HashMap<&str, Entry<&str>> = known.map(|entry| (entry.name, entry)).collect();
        let mut files = Vec::with_capacity(listing.children.len());
        for (name, stat) in listing.children.iter().filter(|(_, stat)| matches!(stat.kind, Kind::File | Kind::Link)) {
            let same = known.get(&**name).filter(|entry| entry.stamp.vouches_for(stat)).map(|entry| entry.version);
            if same.is_some() {
                known.remove(&**name);
            }
            let version = same.unwrap_or_else(|| Version::unread(stat));
            let entry = Entry { name: name.clone(), stamp: stat.stamp(self.now), version };
            files.push(File { entry, stat: *stat, is_pending: same.is_none() });
        }
        self.draft.former.extend(known.values().map(|entry| entry.version));
        files
    }

    fn head_of(&mut self, root: &str) -> Option<Head> {
        self.work_tree(root).map(|tree| Head::of(&tree))
    }
}

impl Head {
    pub fn of(tree: &WorkTree) -> Self {
        Self { common_dir: tree.repository.common_dir.clone(), mark: tree.head_mark() }
    }
}

impl Listing {
    fn has(&self, name: &str) -> bool {
        self.children.binary_search_by(|(child, _)| child.as_str().cmp(name)).is_ok()
    }

    /// Spares most folders a look for each marker of a tool's folder.
    fn may_hold_marker(&self) -> bool {
        self.has("CACHEDIR.TAG")
            || TOOL_MARKERS.iter().any(|marker| marker.split('/').next().is_some_and(|it| self.has(it)))
    }
}

/// `None` if it holds more than `most` names.
fn list(path: &str, most: usize) -> io::Result<Option<Listing>> {
    let open = disk::Folder::open(path)?;
    let stat = open.own_stat()?;
    let names = fs::read_dir(paths::to_native(path))?.take(most + 1);
    let mut names =
        names.map(|entry| Ok(paths::name_from_native(&entry?.file_name()))).collect::<io::Result<Vec<_>>>()?;
    if names.len() > most {
        return Ok(None);
    }
    names.sort_unstable();
    let mut children = Vec::with_capacity(names.len());
    for name in names {
        match open.stat(&name) {
            Ok(stat) => children.push((name, stat)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Some(Listing { stat, children }))
}
