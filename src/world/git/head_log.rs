//! The end of `HEAD`'s reflog. It is read before each push, which should not have to wait for git to start.

use std::io::ErrorKind;
use std::path::Path;

use super::{Repository, Seen, Unseen};
use crate::world::files;

/// Two ids, a name and a commit's subject take about a quarter of this.
const ENTRY_BYTES: usize = 1 << 10;

impl Repository {
    /// The latest entries, newest first. Each is a commit, the entry's time and its message, with spaces between.
    pub fn head_log(&self, count: usize) -> Seen<Vec<String>> {
        if self.has_state("reftable") {
            let (format, most) = ("--format=%H %gd %gs", format!("--max-count={count}"));
            let words = ["log", "--walk-reflogs", "--date=unix", format, &most, "--ignore-missing", "HEAD", "--"];
            return self.lines(&words, [""; 0]);
        }
        match files::last_lines(&Path::new(&self.git_dir).join("logs/HEAD"), (count * ENTRY_BYTES) as u64) {
            Ok(text) => Ok(text.lines().rev().filter_map(entry).take(count).collect()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Unseen(format!("the reflog cannot be read: {error}"))),
        }
    }
}

/// Reads `OLD NEW NAME <EMAIL> TIME ZONE`, a tab and a message. Renaming a branch logs a move to no commit too.
fn entry(line: &str) -> Option<String> {
    let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
    let (commit, time) = (fields.split(' ').nth(1)?, fields.rsplit(' ').nth(1)?);
    commit.bytes().any(|digit| digit != b'0').then(|| format!("{commit} {time} {message}"))
}
