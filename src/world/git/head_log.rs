//! The ends of reflogs. They are read around many calls, which should not have to wait for git to start.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::{Repository, STASH, Seen, Unseen};
use crate::world::{files, paths};

/// Two ids, a name and a commit's subject take about a quarter of this.
const ENTRY_BYTES: usize = 1 << 10;
/// More than a rebase of thousands of commits adds.
const NEW_BYTES: u64 = 4 << 20;

/// One move of a ref.
pub struct LogEntry {
    pub old: String,
    pub new: String,
    /// In seconds since 1970.
    pub time: i64,
    pub message: String,
}

impl Repository {
    /// The latest entries, newest first. Each is a commit, the entry's time and its message, with spaces between.
    pub fn head_log(&self, count: usize) -> Seen<Vec<String>> {
        if self.has_state("reftable") {
            let (format, most) = ("--format=%H %gd %gs", format!("--max-count={count}"));
            let words = ["log", "--walk-reflogs", "--date=unix", format, &most, "--ignore-missing", "HEAD", "--"];
            return self.lines(&words, [""; 0]);
        }
        // Renaming a branch logs a move to no commit too.
        let is_to_commit = |entry: &LogEntry| entry.new.bytes().any(|digit| digit != b'0');
        let line = |LogEntry { new, time, message, .. }| format!("{new} {time} {message}");
        match files::last_lines(&self.head_log_file(), (count * ENTRY_BYTES) as u64) {
            Ok(text) => Ok(entries(&text).rev().filter(is_to_commit).map(line).take(count).collect()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Unseen(format!("the reflog cannot be read: {error}"))),
        }
    }

    /// How long `HEAD`'s reflog is. A repository that keeps its refs in tables has none of this kind.
    pub fn head_log_bytes(&self) -> u64 {
        self.head_log_file().metadata().map_or(0, |found| found.len())
    }

    /// The entries that were added after it was so long, oldest first.
    pub fn head_log_since(&self, bytes: u64) -> Vec<LogEntry> {
        let added = self.head_log_bytes().saturating_sub(bytes);
        if added == 0 || added > NEW_BYTES {
            return Vec::new();
        }
        // `last_lines` drops all up to the first line end, so one byte more is read: the end of the last old entry.
        files::last_lines(&self.head_log_file(), added + 1).map(|text| entries(&text).collect()).unwrap_or_default()
    }

    /// The stashes' commits as their reflog has them, `stash@{0}` first.
    pub fn logged_stashes(&self) -> Vec<String> {
        let text = files::last_lines(&paths::to_native(&self.common_dir).join("logs").join(STASH), NEW_BYTES);
        text.map(|text| entries(&text).rev().map(|entry| entry.new).collect()).unwrap_or_default()
    }

    fn head_log_file(&self) -> PathBuf {
        paths::to_native(&self.git_dir).join("logs/HEAD")
    }
}

/// Each line is `OLD NEW NAME <EMAIL> TIME ZONE`, a tab and a message.
fn entries(text: &str) -> impl DoubleEndedIterator<Item = LogEntry> {
    text.lines().filter_map(|line| {
        let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
        let mut ids = fields.split(' ').map(String::from);
        let time = fields.rsplit(' ').nth(1)?.parse().ok()?;
        Some(LogEntry { old: ids.next()?, new: ids.next()?, time, message: message.into() })
    })
}
