//! The log of blocks, approvals and mismatches, as JSON Lines.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{State, private_file, read_if_present};

const FILE: &str = "log.jsonl";
const OLDER_FILE: &str = "log.1.jsonl";
const VERSION: u32 = 1;
/// Some thousands of entries. A full file replaces the older one, so the log never takes more than twice this.
const FILE_BYTES: u64 = 2 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A call was stopped
    Block,
    /// The host's prompt was raised
    Ask,
    /// A call passed with a warning
    Warn,
    /// The person approved a call, or wrote an exception for it
    Approval,
    /// An approved call was let through
    Allowed,
    /// Readback found that a remote does not hold what was meant
    Mismatch,
}

/// A call and what was found in it. Its texts are masked already.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    pub host: String,
    pub session: String,
    pub folder: String,
    pub command: String,
    /// Each `GUARD/RULE`, the decisive one first.
    pub rules: Vec<String>,
    pub reason: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    pub kind: Kind,
    /// What `allow` takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(flatten)]
    pub subject: Subject,
}

impl State {
    pub fn log(&self, kind: Kind, id: Option<&str>, subject: &Subject) -> io::Result<()> {
        let time = format!("{:.0}", Timestamp::now());
        let entry = Entry { version: VERSION, time, kind, id: id.map(Into::into), subject: subject.clone() };
        let mut line = serde_json::to_string(&entry)? + "\n";
        let path = self.0.join(FILE);
        let _lock = self.lock(FILE)?;
        if fs::metadata(&path).is_ok_and(|metadata| metadata.len() + line.len() as u64 > FILE_BYTES) {
            fs::rename(&path, self.0.join(OLDER_FILE))?;
        }
        let mut file = private_file().read(true).append(true).open(path)?;
        if ends_inside_line(&mut file) {
            line.insert(0, '\n');
        }
        file.write_all(line.as_bytes())
    }

    /// The entries, oldest first, and how many lines are none.
    pub fn read_log(&self) -> io::Result<(Vec<Entry>, usize)> {
        let (mut entries, mut unreadable) = (Vec::new(), 0);
        for name in [OLDER_FILE, FILE] {
            let bytes = read_if_present(&self.0.join(name))?;
            for line in encoding_rs::UTF_8.decode(&bytes).0.lines().filter(|line| !line.trim().is_empty()) {
                match serde_json::from_str(line) {
                    Ok(entry) => entries.push(entry),
                    Err(_) => unreadable += 1,
                }
            }
        }
        Ok((entries, unreadable))
    }
}

/// As after a writer was killed, or the disk was full.
fn ends_inside_line(file: &mut File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).is_ok() && last != *b"\n"
}
