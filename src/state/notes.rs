//! What a call meant to write, kept from before it runs until after.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{State, create_private_folder, digest, private_file, sweep};

const FOLDER: &str = "notes";
/// A call that is refused at the host's prompt leaves its note behind, but one may also wait there for long.
pub(super) const LIFETIME: Duration = Duration::from_secs(3 * 60 * 60);
/// Each new note clears away up to so many old ones, so that no call pays for a large folder.
pub(super) const SWEPT_AT_ONCE: usize = 8;

impl State {
    pub fn keep_note(&self, key: &str, note: &impl Serialize) -> io::Result<()> {
        let (folder, path) = (self.0.join(FOLDER), self.note_path(key));
        create_private_folder(&folder)?;
        // Replacing a file makes ext4 write it out at once. Nobody reads a note before the call has run.
        let _ = fs::remove_file(&path);
        sweep(&folder, LIFETIME, SWEPT_AT_ONCE)?;
        private_file().write(true).create_new(true).open(path)?.write_all(&serde_json::to_vec(note)?)
    }

    /// Reads the note and removes it.
    pub fn take_note<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let path = self.note_path(key);
        let bytes = fs::read(&path).ok()?;
        let _ = fs::remove_file(path);
        serde_json::from_slice(&bytes).ok()
    }

    /// The release is part of the name, so that none reads another's notes.
    fn note_path(&self, key: &str) -> PathBuf {
        self.0.join(FOLDER).join(digest(&[env!("CARGO_PKG_VERSION"), key]))
    }
}
