//! What outlasts one call: recent blocks with their approvals, the log, and notes for readback.
//!
//! All of it is private to the user. A call that passes and writes nothing outward touches none of it.

pub mod blocks;
mod conversations;
pub mod folders;
pub mod log;
mod marks;
pub mod notes;
pub mod twins;

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{iter, thread};

pub use conversations::Book;
pub use folders::state as folder;
use fs4::{FileExt, TryLockError};
use sha2::{Digest, Sha256};

use crate::world::Context;

/// A holder of the lock needs a millisecond. One that is stopped must not use up the deadline.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The state folder, which need not exist yet.
pub struct State(PathBuf);

impl State {
    pub fn of(context: &Context) -> io::Result<Self> {
        folder(context).map(Self).ok_or_else(|| io::Error::other("there is no home folder"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Keeps other processes from the file of this name until the result is dropped.
    pub fn lock(&self, name: &str) -> io::Result<File> {
        create_private_folder(&self.0)?;
        let file = private_file().write(true).open(self.0.join(name).with_extension("lock"))?;
        wait_for_lock(file, FileExt::try_lock, Instant::now() + LOCK_PATIENCE, "the lock")
    }
}

/// Returns the file once `attempt` has locked it. `what` names it in the error.
pub fn wait_for_lock(
    file: File,
    attempt: fn(&File) -> Result<(), TryLockError>,
    until: Instant,
    what: &str,
) -> io::Result<File> {
    loop {
        match attempt(&file) {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < until => thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::WouldBlock) => return Err(io::Error::other(format!("another process holds {what}"))),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

/// Replaces a file so that a reader sees all of the old content or all of the new. A link is followed, permissions
/// are kept, and a new file is private.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Unlike `canonicalize`, this also finds the target of a link that leads nowhere yet.
    let targets = iter::successors(Some(path.to_owned()), |link| Some(link.parent()?.join(fs::read_link(link).ok()?)));
    let path = targets.take(MAX_LINKS).last().ok_or(ErrorKind::InvalidInput)?;
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    if let Ok(metadata) = fs::metadata(&path) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}

/// A name, in hexadecimal, that only these parts have.
pub fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// The bytes of a file, or none if it is not there.
fn read_if_present(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(Vec::new()) } else { Err(error) })
}

/// Removes those of the folder's first `count` files that have outlived `lifetime`.
fn sweep(folder: &Path, lifetime: Duration, count: usize) -> io::Result<()> {
    for file in fs::read_dir(folder)?.flatten().take(count) {
        let age = file.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > lifetime) {
            let _ = fs::remove_file(file.path());
        }
    }
    Ok(())
}
