//! Writes saved files back. Each appears whole or not at all, and never beyond a link.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Fate, Undo};
use crate::state;
use crate::store::{Change, Kind, Source, Store, Version, disk};
use crate::world::{paths, tree};

/// How much is fetched from git at once.
const BATCH_BYTES: u64 = 8 << 20;

pub struct Writer<'a> {
    store: &'a Store,
    undo: &'a Undo<'a>,
    /// The blobs that have been fetched, by their ids.
    blobs: HashMap<String, Vec<u8>>,
}

impl<'a> Writer<'a> {
    pub fn new(store: &'a Store, undo: &'a Undo) -> Self {
        Self { store, undo, blobs: HashMap::new() }
    }

    pub fn write(&mut self, steps: &mut [(Change, Fate)], progress: &dyn Fn(usize, usize)) {
        let mut steps: Vec<_> = steps.iter_mut().filter(|(_, fate)| *fate == Fate::Restored).collect();
        // Git's own files come first, since committed files are fetched from them.
        steps.sort_by_key(|(change, _)| change.repository.is_some());
        for done in 0..steps.len() {
            if id_in_git(&steps[done].0).is_some_and(|id| !self.blobs.contains_key(&id)) {
                self.fetch(steps[done..].iter().map(|(change, _)| change));
            }
            let (change, fate) = &mut *steps[done];
            if let Err(error) = self.restore(change) {
                *fate = Fate::Failed(error.to_string());
            }
            progress(done + 1, steps.len());
        }
        // A folder may be one that cannot be written.
        for (change, fate) in steps.iter_mut().rev().filter(|(it, fate)| it.was_folder() && *fate == Fate::Restored) {
            if let Some(Err(error)) = change.before.map(|before| disk::set_mode(&self.place(&change.path), before.mode))
            {
                *fate = Fate::Failed(error.to_string());
            }
        }
    }

    fn restore(&self, change: &Change) -> io::Result<()> {
        let (Some(before), place) = (change.before, self.place(&change.path)) else { return Ok(()) };
        let folder = place.parent().ok_or(io::ErrorKind::InvalidInput)?;
        make_way(folder)?;
        let present = fs::symlink_metadata(&place).ok();
        if present.as_ref().is_some_and(|it| self.undo.to.is_some() && !(it.is_dir() && before.kind == Kind::Folder)) {
            return Err(io::Error::other(format!("{} is in the way", place.display())));
        }
        match (before.kind, present) {
            (Kind::Folder, Some(present)) if present.is_dir() => return Ok(()),
            // What stands in its place has just been saved.
            (Kind::Folder, Some(_)) => return fs::remove_file(&place).and_then(|()| fs::create_dir(&place)),
            (Kind::Folder, None) => return fs::create_dir(&place),
            (_, Some(present)) if present.is_dir() => {
                let why = "a folder with files stands in its place; `--to DIR` writes a copy";
                fs::remove_dir(&place).map_err(|_| io::Error::other(why))?;
            }
            _ => {}
        }
        // The name is the same each time, so that the next undo clears away what a killed one has left.
        let passing = folder.join(format!(".shellwarden-{}.tmp", self.undo.record.call.id));
        let _ = fs::remove_file(&passing);
        let written = self.write_new(change, &before, &passing).and_then(|()| fs::rename(&passing, &place));
        written.inspect_err(|_| _ = fs::remove_file(&passing))
    }

    fn write_new(&self, change: &Change, before: &Version, path: &Path) -> io::Result<()> {
        if before.kind == Kind::Link {
            let mut target = Vec::new();
            self.content(change, before, &mut target)?;
            return disk::make_link(&target, path);
        }
        let mut file: File = state::private_file().write(true).create_new(true).open(path)?;
        self.content(change, before, &mut file)?;
        disk::set_mode(path, before.mode)
    }

    fn content(&self, change: &Change, before: &Version, to: &mut impl Write) -> io::Result<()> {
        if before.size == 0 {
            return Ok(());
        }
        if before.source != Source::Git {
            return self.store.unpack(before, to);
        }
        let blob = id_in_git(change).and_then(|id| self.blobs.get(&id));
        to.write_all(&as_checked_out(blob.ok_or_else(|| io::Error::other("git no longer has it"))?, before.size)?)
    }

    /// Fetches the first one's blob, and those after it that lie in the same repository.
    fn fetch<'c>(&mut self, changes: impl Iterator<Item = &'c Change>) {
        let mut changes = changes.peekable();
        let Some(git_dir) = changes.peek().and_then(|first| first.repository.clone()) else { return };
        let (mut ids, mut size) = (Vec::new(), 0);
        for change in changes.filter(|change| change.repository.as_ref() == Some(&git_dir)) {
            size += change.before.map_or(0, |before| before.size + 100);
            if size > BATCH_BYTES && !ids.is_empty() {
                break;
            }
            ids.extend(id_in_git(change));
        }
        self.blobs = self.store.blobs(&git_dir, &ids);
    }

    fn place(&self, path: &str) -> PathBuf {
        let Some(to) = self.undo.to else { return paths::to_native(path).into() };
        let project = self.undo.record.call.projects.iter().rfind(|project| paths::is_within(path, project));
        let root = project.map_or_else(|| tree::ancestors(path).last().unwrap_or("/"), String::as_str);
        to.join(paths::to_native(&paths::rebase(path, root, "")))
    }
}

impl Store {
    /// What a path held before a call.
    pub fn content_before(&self, change: &Change) -> io::Result<Vec<u8>> {
        let before = change.before.ok_or(io::ErrorKind::NotFound)?;
        let (Some(git_dir), Some(id)) = (&change.repository, id_in_git(change)) else { return self.unpacked(&before) };
        let blob = self.blobs(git_dir, std::slice::from_ref(&id)).remove(&id);
        as_checked_out(&blob.ok_or_else(|| io::Error::other("git no longer has it"))?, before.size)
    }

    fn blobs(&self, git_dir: &str, ids: &[String]) -> HashMap<String, Vec<u8>> {
        let input = ids.join("\n") + "\n";
        let ask = |it: crate::world::git::Repository| it.output(&["cat-file", "--batch"], input.as_bytes()).ok();
        let output = self.repository(git_dir, None).and_then(ask).unwrap_or_default();
        let (mut blobs, mut rest) = (HashMap::new(), &output[..]);
        while let Some(end) = memchr::memchr(b'\n', rest) {
            let heading = String::from_utf8_lossy(&rest[..end]);
            rest = &rest[end + 1..];
            if let [id, "blob", size] = heading.split(' ').collect::<Vec<_>>()[..]
                && let Some(blob) = size.parse().ok().and_then(|size| rest.get(..size))
            {
                blobs.insert(id.to_owned(), blob.to_vec());
                rest = &rest[blob.len()..];
            }
        }
        blobs
    }
}

fn id_in_git(change: &Change) -> Option<String> {
    change.repository.as_ref().and(change.before?.committed()).map(|hash| hash.to_string())
}

/// The size tells whether git gave the file CRLF line ends.
fn as_checked_out(blob: &[u8], size: u64) -> io::Result<Vec<u8>> {
    if blob.len() as u64 == size {
        return Ok(blob.to_vec());
    }
    let converted = blob.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    if converted.len() as u64 == size {
        Ok(converted)
    } else {
        Err(io::Error::other("git converts it on checkout, so only `git restore` can write it"))
    }
}

/// Makes the folders that are missing. Saved paths are real, so any link on the way has appeared since.
fn make_way(folder: &Path) -> io::Result<()> {
    for above in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
        match fs::symlink_metadata(above) {
            Ok(found) if found.is_dir() => {}
            Ok(found) if found.is_symlink() => {
                return Err(io::Error::other(format!("{} is now a link", above.display())));
            }
            Ok(_) => return Err(io::Error::other(format!("{} is now a file", above.display()))),
            Err(_) => fs::create_dir(above)?,
        }
    }
    Ok(())
}
