//! A file, link or folder as it was at one moment, and where its bytes can be had.

use std::fmt;
use std::io::{self, Read};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::disk::{self, Kind, Stat};
use super::{Hash, Why};

/// A smaller file is read in one piece. A larger one is streamed or cloned.
pub const SMALL_BYTES: u64 = 1 << 20;
/// How often a file that changes while it is read is tried.
const ATTEMPTS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    /// `None` for a folder, and for what was not read.
    pub hash: Option<Hash>,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Nowhere,
    /// The last commit had it.
    Git,
    Pack {
        name: PackName,
        offset: u64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PackName(pub(super) u64);

impl fmt::Display for PackName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl Version {
    pub(super) fn unread(stat: &Stat) -> Self {
        let size = if stat.kind == Kind::Folder { 0 } else { stat.size };
        Self { kind: stat.kind, mode: stat.mode, size, hash: None, source: Source::Nowhere }
    }

    pub(super) fn folder(mode: u32) -> Self {
        Self { kind: Kind::Folder, mode, size: 0, hash: None, source: Source::Nowhere }
    }

    /// Reads a file to name it, and keeps no copy. `committed` is what the last commit has at its path.
    pub(super) fn read(path: &str, stat: Stat, committed: Option<Hash>, until: Instant) -> Result<Self, Why> {
        steadily(path, stat, |stat| match stat.kind {
            Kind::Folder | Kind::Special => Ok(Self::unread(stat)),
            _ if stat.size <= SMALL_BYTES => Ok(Self::of_bytes(&small_content(path, stat)?, stat, committed)),
            _ => {
                let hash = Hash::while_copying(disk::open(path)?, stat.size, io::sink(), Some(until))?;
                let source = if committed == Some(hash) { Source::Git } else { Source::Nowhere };
                Ok(Self { hash: Some(hash), source, ..Self::unread(stat) })
            }
        })
    }

    pub(super) fn of_bytes(bytes: &[u8], stat: &Stat, committed: Option<Hash>) -> Self {
        let (hash, unread) = (Some(Hash::of_bytes(bytes)), Self { size: bytes.len() as u64, ..Self::unread(stat) });
        if committed.is_some() && (committed == hash || committed == Hash::without_carriage_returns(bytes)) {
            Self { hash: committed, source: Source::Git, ..unread }
        } else {
            Self { hash, ..unread }
        }
    }

    /// Whether the two are known to have the same bytes and mode.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, self.mode, self.size, self.hash) == (other.kind, other.mode, other.size, other.hash)
            && (self.hash.is_some() || self.kind == Kind::Folder)
    }

    pub fn can_come_back(&self) -> bool {
        self.kind == Kind::Folder || self.source != Source::Nowhere
    }

    pub(super) fn pack(&self) -> Option<PackName> {
        if let Source::Pack { name, .. } = self.source { Some(name) } else { None }
    }

    /// Its id, if git had it.
    pub(super) fn committed(&self) -> Option<Hash> {
        if self.source == Source::Git { self.hash } else { None }
    }
}

pub fn small_content(path: &str, stat: &Stat) -> io::Result<Vec<u8>> {
    if stat.kind == Kind::Link {
        return disk::link_target(path);
    }
    let mut bytes = vec![0; stat.size as usize];
    disk::open(path)?.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// What `read` gives when the file was the same before and after it.
pub fn steadily<T>(path: &str, mut stat: Stat, mut read: impl FnMut(&Stat) -> Result<T, Why>) -> Result<T, Why> {
    for _ in 0..ATTEMPTS {
        let outcome = read(&stat);
        match disk::stat(path)? {
            Some(after) if after.is_same(&stat) => return outcome,
            Some(after) if after.kind == stat.kind => stat = after,
            _ => break,
        }
    }
    Err(Why::Unsteady)
}
