//! What one call did, as the journal holds it. Paths are real and absolute, and content is named by its blob id.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

use super::flows::Flows;
use crate::store;
use crate::world::tree;

pub use crate::store::Content;

/// A larger file could not be read in time.
pub const READ_BYTES: u64 = 256 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub changes: Vec<Change>,
    pub flows: Flows,
    /// Paths from which a flow seems to lead to a changed file, though nothing was there.
    pub missing: BTreeSet<String>,
    /// What went while an unknown program ran, and so may live on in anything that the program wrote.
    pub consumed: Vec<Version>,
    /// The files that such a program was given.
    pub given: BTreeSet<String>,
    /// What the index held for the changed files, if git may have written that to them.
    pub indexed: Vec<Version>,
    pub repositories: Vec<InRepository>,
}

/// A file's content at one time.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub path: String,
    pub blob: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub before: Content,
    pub after: Content,
    pub author: Author,
    /// Whether a command wrote over the whole file, as opposed to editing it.
    pub is_replacement: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    /// The call spells out what it writes there.
    Call,
    /// A program that the call ran.
    Program,
    /// Somebody else may have done it meanwhile.
    Unknown,
}

/// What a call did in one work tree.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct InRepository {
    pub root: String,
    pub common_dir: String,
    /// New commits, stashes among them.
    pub commits: Vec<String>,
    pub stashes: Vec<String>,
    /// What the call has added to the index.
    pub staged: Vec<Version>,
    /// The commits from which it may have taken content: by merging, picking, rebasing, amending or unstashing.
    pub drawn_on: Vec<String>,
    /// What was uncommitted before the call, if that was looked at. Only then can content be explained that the call
    /// both wrote and put away, so that it was never seen in a file.
    pub uncommitted: Option<Vec<Uncommitted>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uncommitted {
    /// A file, or a folder with all that is in it.
    pub path: String,
    /// The blob in the index, if it is not the committed one.
    pub staged: Option<String>,
}

/// The blob of an empty file, which says nothing about where a file came from.
pub const EMPTY: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

impl Record {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.flows.is_empty() && self.repositories.is_empty()
    }
}

impl Change {
    pub fn new(path: String, before: Content, after: Content) -> Self {
        Self { path, before, after, author: Author::Program, is_replacement: false }
    }

    /// Whether what the file held is gone from it, and not just edited.
    pub fn is_loss(&self) -> bool {
        match &self.after {
            _ if self.before == Content::Absent => false,
            Content::Absent | Content::Committed(_) => true,
            Content::Uncommitted(blob) => self.is_replacement || blob == EMPTY,
            Content::Unknown => self.is_replacement,
        }
    }
}

impl Content {
    pub fn blob(&self) -> Option<&str> {
        match self {
            Self::Committed(blob) | Self::Uncommitted(blob) => Some(blob),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn of_file(path: &str) -> Self {
        let name = tree::metadata(path).and_then(|found| match found.len() {
            0..=READ_BYTES => Ok(store::Hash::of_file(path)?.to_string()),
            _ => stamp(&found),
        });
        match name {
            Ok(name) => Self::Uncommitted(name),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Absent,
            Err(_) => Self::Unknown,
        }
    }
}

/// Stands in for the id of a file that is too large to read. Any write changes it. Journals hold it, so its form is fixed.
pub fn stamp(file: &Metadata) -> io::Result<String> {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = ();
    Ok(format!("{} {:?} {identity:?}", file.len(), file.modified()?))
}

impl Version {
    pub fn new(path: &str, blob: &str) -> Self {
        Self { path: path.into(), blob: blob.into() }
    }
}
