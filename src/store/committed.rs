//! What a repository's last commit has at a path, so that the file need not be copied.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::Hash;
use crate::bytes;
use crate::world::git::Repository;
use crate::world::{files, paths};

/// Up to so many paths are asked about by name. For more, one look at the whole work tree is quicker.
pub const FEW: usize = 200;
/// With one of these, a working file has other bytes than its blob, and only a program could make them again.
const CONVERSIONS: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

/// A work tree. Where git gives no answer it is taken to hold nothing, so that more is copied and not less.
pub struct WorkTree {
    pub repository: Repository,
    root: String,
    index: OnceLock<Index>,
    differing: OnceLock<Option<HashMap<Vec<u8>, Option<Hash>>>>,
}

#[derive(Clone, Copy)]
pub struct Committed {
    pub hash: Hash,
    /// Whether git has just found the working file to be the same.
    pub is_clean: bool,
}

/// The answers for some paths.
pub struct Lookup<'a> {
    tree: &'a WorkTree,
    /// `None` where the whole work tree was looked at.
    named: Option<HashMap<Vec<u8>, Hash>>,
    converted: HashSet<Vec<u8>>,
}

/// The output of `ls-files --stage -v`, which is sorted by path, and where each row's start, tab and end lie.
struct Index {
    listing: Arc<[u8]>,
    rows: Vec<[u32; 3]>,
}

impl WorkTree {
    pub fn new(repository: Repository) -> Option<Self> {
        let root = repository.root.clone()?;
        Some(Self { repository, root, index: OnceLock::new(), differing: OnceLock::new() })
    }

    /// A text that changes whenever the last commit does. It starts no program.
    pub fn head_mark(&self) -> String {
        let Repository { git_dir, common_dir, .. } = &self.repository;
        let text = |folder: &str, name: &str| files::read_text(&paths::to_native(folder).join(name)).ok();
        let head = text(git_dir, "HEAD").unwrap_or_default();
        let Some(branch) = head.trim_end().strip_prefix("ref: ") else { return head };
        text(common_dir, branch).unwrap_or_else(|| {
            let packed = paths::to_native(common_dir).join("packed-refs").metadata().and_then(|it| it.modified()).ok();
            let tables = [git_dir, common_dir].map(|folder| text(folder, "reftable/tables.list"));
            format!("{branch} {packed:?} {tables:?}")
        })
    }

    pub fn tracks_below(&self, folder: &str) -> bool {
        let prefix = [&*self.relative(folder), b"/"].concat();
        self.index().at_or_after(&prefix).is_some_and(|(_, path)| path.starts_with(&prefix))
    }

    /// Those of these untracked folders that git ignores as a whole.
    pub fn ignored<'a>(&self, folders: &[&'a str]) -> HashSet<&'a str> {
        let words = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let listing = self.ask_about(&words, folders).unwrap_or_default();
        let listed: HashSet<&[u8]> = rows(&listing).filter_map(|row| row.strip_suffix(b"/")).collect();
        let is_ignored = |folder: &&str| {
            let path = self.relative(folder);
            listed.contains(&*path) || memchr::memchr_iter(b'/', &path).any(|end| listed.contains(&path[..end]))
        };
        folders.iter().copied().filter(is_ignored).collect()
    }

    /// Asks about these absolute paths.
    pub fn look_up(&self, paths: &[&str]) -> Lookup<'_> {
        if paths.len() > FEW {
            return self.look_at_all();
        }
        let listing = self.ask_about(&["ls-tree", "-r", "-z", "HEAD"], paths).unwrap_or_default();
        let entry = |row: &[u8]| {
            let (fields, path) = row.split_at(memchr::memchr(b'\t', row)?);
            Some((path[1..].to_vec(), hash_in(fields, 2)?))
        };
        Lookup { tree: self, named: Some(rows(&listing).filter_map(entry).collect()), converted: HashSet::new() }
    }

    pub fn look_at_all(&self) -> Lookup<'_> {
        self.differing();
        Lookup { tree: self, named: None, converted: self.converted() }
    }

    /// The paths at which the index or the working file may differ from the last commit, with the commit's blob.
    pub fn differing(&self) -> Option<&HashMap<Vec<u8>, Option<Hash>>> {
        let ask = || {
            let words = ["diff-index", "-z", "--no-renames", "--ignore-submodules=all", "HEAD", "--"];
            let listing = self.repository.output(&words, &[]).ok()?;
            let mut rows = rows(&listing);
            let next = || {
                let committed = hash_in(rows.next()?, 2);
                Some((rows.next()?.to_vec(), committed))
            };
            Some(std::iter::from_fn(next).collect())
        };
        self.differing.get_or_init(ask).as_ref()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let listing = self.repository.output(&["ls-files", "-z", "--stage", "-v"], &[]).unwrap_or_default();
            let (mut rows, mut start) = (Vec::new(), 0);
            for end in memchr::memchr_iter(0, &listing) {
                let tab = memchr::memchr(b'\t', &listing[start..end]);
                rows.extend(tab.map(|tab| [start, start + tab, end].map(|at| at as u32)));
                start = end + 1;
            }
            Index { listing, rows }
        })
    }

    /// The tracked files that have an attribute of [`CONVERSIONS`].
    fn converted(&self) -> HashSet<Vec<u8>> {
        let index = self.index();
        let tracked = || index.rows.iter().map(|row| index.row(row).1);
        let in_tree = tracked().filter(|path| path.ends_with(b".gitattributes"));
        let mut sources = in_tree.map(|path| self.repository.absolute(&bytes::to_text(path))).chain([
            self.repository.absolute(".gitattributes"),
            format!("{}/info/attributes", self.repository.common_dir),
        ]);
        let converts = |text: String| CONVERSIONS.iter().any(|name| text.contains(name));
        let has_own_source = self.repository.config().is_ok_and(|config| config.get("core.attributesFile").is_some());
        if !has_own_source && !sources.any(|path| files::text_at(&path).is_some_and(converts)) {
            return HashSet::new();
        }
        let input: Vec<u8> = tracked().flat_map(|path| path.iter().copied().chain([0])).collect();
        let Ok(listing) = self.repository.output(&["check-attr", "-z", "--stdin", "--all"], &input) else {
            return tracked().map(<[u8]>::to_vec).collect();
        };
        let fields: Vec<&[u8]> = rows(&listing).collect();
        let is_converted = |it: &&[&[u8]]| CONVERSIONS.iter().any(|name| name.as_bytes() == it[1]) && it[2] != b"unset";
        fields.chunks_exact(3).filter(is_converted).map(|it| it[0].to_vec()).collect()
    }

    fn ask_about(&self, words: &[&str], absolute: &[&str]) -> Option<Arc<[u8]>> {
        let relative: Vec<String> = absolute.iter().map(|path| paths::rebase(path, &self.root, "")).collect();
        // A name that is not text cannot be an argument, so git then lists everything.
        let are_text = relative.iter().all(|path| *bytes::from_text(path) == *path.as_bytes());
        let relative: Vec<&str> = if are_text { relative.iter().map(String::as_str).collect() } else { Vec::new() };
        self.repository.output_for(words, &relative).ok()
    }

    fn relative(&self, path: &str) -> Vec<u8> {
        bytes::from_text(path[self.root.len()..].trim_start_matches('/')).into_owned()
    }
}

impl Lookup<'_> {
    pub fn get(&self, path: &str) -> Option<Committed> {
        let path = self.tree.relative(path);
        let unsure = |hash| Committed { hash, is_clean: false };
        if let Some(named) = &self.named {
            return named.get(&path).copied().map(unsure);
        }
        if let Some(committed) = self.tree.differing()?.get(&path) {
            return committed.map(unsure);
        }
        let (fields, _) = self.tree.index().at_or_after(&path).filter(|(_, found)| *found == path)?;
        // Any other letter marks a file whose edits git does not look for.
        let is_clean = fields.starts_with(b"H ") && !self.converted.contains(&path);
        Some(Committed { hash: hash_in(fields, 2)?, is_clean })
    }
}

impl Index {
    /// A row's fields and its path.
    fn row(&self, row: &[u32; 3]) -> (&[u8], &[u8]) {
        let [start, tab, end] = row.map(|at| at as usize);
        (&self.listing[start..tab], &self.listing[tab + 1..end])
    }

    fn at_or_after(&self, path: &[u8]) -> Option<(&[u8], &[u8])> {
        self.rows.get(self.rows.partition_point(|row| self.row(row).1 < path)).map(|row| self.row(row))
    }
}

pub fn rows(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|row| !row.is_empty())
}

/// `None` for the id of nothing, and in a repository that does not use SHA-1.
fn hash_in(fields: &[u8], position: usize) -> Option<Hash> {
    let id = str::from_utf8(fields.split(|&byte| byte == b' ').nth(position)?).ok()?;
    if id.bytes().all(|digit| digit == b'0') { None } else { id.parse().ok() }
}
