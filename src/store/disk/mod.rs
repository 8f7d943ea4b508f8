//! What the store needs to know of a file, and the same on every system. No link is followed.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use serde::{Deserialize, Serialize};
pub use system::{Folder, make_link, open, set_mode, sync_folder};
use twox_hash::XxHash3_64;

use crate::world::{paths, tree};

/// Milliseconds since 1970.
pub type Time = u64;

/// Longer than a tick of the clock that stamps files.
const TICK: Time = 20;
/// The same where a file system keeps only whole or even seconds.
const COARSE_TICK: Time = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Link,
    Folder,
    /// A socket, a pipe or a device.
    Special,
}

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    /// When its content, name or mode last changed.
    pub changed: Time,
    /// A digest of its size, times, inode and mode.
    fingerprint: u64,
}

/// Tells whether a file is as it was, without reading it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    fingerprint: u64,
    /// A file that was changed just now can change again within the same tick, and keep its times.
    is_settled: bool,
}

impl Stat {
    /// `now` is a time from before the file was looked at.
    pub fn stamp(&self, now: Time) -> Stamp {
        // A time far ahead comes from another clock, and is as good as any.
        let is_settled = !self.may_be_newer_than(now) || self.changed > now + 60_000;
        Stamp { fingerprint: self.fingerprint, is_settled }
    }

    pub fn may_be_newer_than(&self, time: Time) -> bool {
        let tick = if self.changed.is_multiple_of(1000) { COARSE_TICK } else { TICK };
        self.changed.saturating_add(tick) >= time
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Stamp {
    /// Whether the file is certainly as it was.
    pub fn vouches_for(self, stat: &Stat) -> bool {
        self.is_settled && self.fingerprint == stat.fingerprint
    }

    /// Whether nothing shows a change.
    pub fn looks_like(self, other: Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    pub fn is_settled(self) -> bool {
        self.is_settled
    }

    /// The stamp of a file that must be looked at again.
    pub fn unsettled(self) -> Self {
        Self { is_settled: false, ..self }
    }
}

pub fn now() -> Time {
    time_of(SystemTime::now())
}

pub fn time_of(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Time)
}

/// `None` if nothing is there.
pub fn stat(path: &str) -> io::Result<Option<Stat>> {
    tree::if_present(system::stat(&paths::to_native(path)))
}

pub fn link_target(path: &str) -> io::Result<Vec<u8>> {
    Ok(fs::read_link(paths::to_native(path))?.into_os_string().into_encoded_bytes())
}

fn fingerprint(fields: [u64; 7]) -> u64 {
    XxHash3_64::oneshot(fields.map(u64::to_le_bytes).as_flattened())
}
