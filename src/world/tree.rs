//! Looks at files and folders without reading or following them. Paths are in the form of [`paths`].

use std::fs;
use std::io::{self, ErrorKind};
use std::ops::Range;

use walkdir::WalkDir;

use super::{files, paths};

const CACHE_SIGNATURE: &str = "Signature: 8a477f597d28d172789f06886806bc55";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A link, socket, pipe or device, none of which holds content of its own.
    Other,
}

#[derive(Debug)]
pub struct Entry {
    pub path: String,
    pub kind: Kind,
    /// How far it lies below the start of the walk.
    pub depth: usize,
}

/// A path and all that lies below it, each folder before its content.
pub struct Walk(walkdir::IntoIter);

impl Walk {
    pub fn new(root: &str, max_depth: usize) -> Self {
        Self(WalkDir::new(paths::to_native(root)).follow_root_links(false).max_depth(max_depth).into_iter())
    }

    /// Leaves out the content of the folder that was just returned.
    pub fn skip_folder(&mut self) {
        self.0.skip_current_dir();
    }
}

impl Iterator for Walk {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next()?.map_err(io::Error::other).map(|entry| {
            let kind = Kind::of(entry.file_type().is_file(), entry.file_type().is_dir());
            Entry { path: paths::from_native(entry.path()), kind, depth: entry.depth() }
        }))
    }
}

impl Kind {
    fn of(is_file: bool, is_folder: bool) -> Self {
        match (is_file, is_folder) {
            (true, _) => Self::File,
            (_, true) => Self::Folder,
            _ => Self::Other,
        }
    }
}

/// What is known of the path itself, even if it is a link.
pub fn metadata(path: &str) -> io::Result<fs::Metadata> {
    fs::symlink_metadata(paths::to_native(path))
}

/// `None` if nothing is there.
pub fn kind(path: &str) -> io::Result<Option<Kind>> {
    if_present(metadata(path).map(|found| Kind::of(found.is_file(), found.is_dir())))
}

/// The result of a look at a path, with `None` for each error that says that nothing is there.
pub fn if_present<T>(look: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    match look {
        Ok(found) => Ok(Some(found)),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput) => Ok(None),
        Err(error) => Err(error),
    }
}

pub fn exists(path: &str) -> bool {
    files::on_disk(path).is_some_and(|path| path.symlink_metadata().is_ok())
}

/// Whether the path is a folder, or a link to one.
pub fn is_folder(path: &str) -> bool {
    files::on_disk(path).is_some_and(|path| path.is_dir())
}

/// The paths of what lies in a folder; none if it cannot be read.
pub fn children(folder: &str) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(paths::to_native(folder)).into_iter().flatten().flatten();
    entries.map(|entry| paths::from_native(&entry.path()))
}

/// Like [`paths::resolve`], but a `..` after a link leads to the parent of the link's target, as it does for programs.
pub fn resolve(folder: &str, path: &str) -> String {
    let by_text = paths::resolve(folder, path);
    if cfg!(windows) || !path.split('/').any(|name| name == "..") {
        return by_text;
    }
    let joined = paths::join(folder, path) + "/";
    let (way_up, rest) = joined.split_at(joined.rfind("/../").map_or(0, |last| last + "/../".len()));
    let reached = real(way_up);
    if reached == real(&paths::resolve("/", way_up)) { by_text } else { paths::resolve(&reached, rest) }
}

/// Where an absolute path leads through every link; from the text alone if nothing is there.
pub fn real(path: &str) -> String {
    followed(path).unwrap_or_else(|| paths::resolve("/", path))
}

/// The same, but `None` if nothing is there.
pub fn followed(path: &str) -> Option<String> {
    dunce::canonicalize(files::on_disk(path)?).ok().map(|path| paths::from_native(&path))
}

/// A real path in the letter case that the disk has. Linux leaves it as it was written, even where a disk ignores case.
pub fn spelled_as_stored(path: &str) -> String {
    let folder = match parent(path) {
        Some(folder) if cfg!(target_os = "linux") => folder,
        _ => return path.to_owned(),
    };
    let swap = |it: char| if it.is_ascii_lowercase() { it.to_ascii_uppercase() } else { it.to_ascii_lowercase() };
    let name = paths::file_name(path);
    let swapped: String = name.chars().map(swap).collect();
    if swapped != name && !exists(&child(folder, &swapped)) {
        return path.to_owned();
    }
    let is_like = |other: &String| paths::file_name(other).to_lowercase() == name.to_lowercase();
    let stored: Vec<String> = if swapped == name { Vec::new() } else { children(folder).filter(is_like).collect() };
    let name = if let [only] = &stored[..] { paths::file_name(only) } else { name };
    child(&spelled_as_stored(folder), name)
}

/// An empty `.git` makes no repository. Sandboxes leave such folders behind.
pub fn is_work_tree(folder: &str) -> bool {
    let git = child(folder, ".git");
    exists(&child(&git, "HEAD")) || exists(&git) && (!is_folder(&git) || children(&git).next().is_some())
}

/// The root of the nearest work tree at or above a resolved path.
pub fn work_tree_of(path: &str) -> Option<&str> {
    ancestors(path).find(|folder| is_work_tree(folder))
}

/// Whether the folder says that it is a cache, as the Cache Directory Tagging Specification describes.
pub fn is_tagged_cache(folder: &str) -> bool {
    files::read_text(&paths::to_native(folder).join("CACHEDIR.TAG")).is_ok_and(|text| text.starts_with(CACHE_SIGNATURE))
}

/// The folder that a resolved path lies in; `None` for a root.
pub fn parent(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/')?;
    (!name.is_empty()).then(|| if folder.contains('/') { folder } else { &path[..=folder.len()] })
}

/// A resolved path and each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

pub fn child(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// The paths below a folder, among sorted ones.
pub fn below(folder: &str) -> Range<String> {
    // `0` is the character after `/`.
    format!("{folder}/")..format!("{folder}0")
}
