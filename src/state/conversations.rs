//! What each conversation has done: a journal of its calls, lists of the scripts and large files that it has made, and
//! where it has left its terminal.
//!
//! These files only grow, a line at a time. Losing one is safe, since what is not in them is somebody else's work.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{State, create_private_folder, digest, private_file, sweep};
use crate::world::paths;

const FOLDER: &str = "conversations";
/// In each file's name, so that no release misreads another's.
const VERSION: u32 = 1;
/// Room for some 100,000 changed files, which can be read in time. A full file is begun anew.
const FILE_BYTES: u64 = 32 << 20;
/// As long as hosts keep a conversation that may be resumed.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// A file without an extension may be a script too.
const SCRIPT_EXTENSIONS: [&str; 8] = ["py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl"];

/// One of a conversation's files.
#[derive(Clone, Copy)]
pub enum Book {
    Journal,
    Scripts,
    LargeFiles,
    /// Where its terminal may be. Only the last line counts.
    Terminal,
}

impl State {
    pub fn add_line(&self, conversation: &str, book: Book, line: &[u8]) -> io::Result<()> {
        append(&self.book_path(conversation, book), line)
    }

    /// Empty if it cannot be read.
    pub fn book(&self, conversation: &str, book: Book) -> Vec<u8> {
        fs::read(self.book_path(conversation, book)).unwrap_or_default()
    }

    /// Notes those that may be scripts among the files that a call writes whole, and where it moves earlier ones.
    pub fn note_scripts<'a>(
        &self,
        conversation: &str,
        written: impl Iterator<Item = &'a str>,
        moves: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> io::Result<()> {
        let mut scripts: Vec<String> = written.filter(|path| may_be_script(path)).map(String::from).collect();
        let mut moves = moves.peekable();
        if moves.peek().is_some() {
            let known = self.scripts(conversation);
            for (from, to) in moves {
                let moved = known.iter().filter(|script| paths::is_within(script, from));
                scripts.extend(moved.map(|script| paths::rebase(script, from, to)));
            }
        }
        if scripts.is_empty() {
            return Ok(());
        }
        self.add_line(conversation, Book::Scripts, &serde_json::to_vec(&scripts)?)
    }

    /// The real paths of the scripts that the conversation has written.
    pub fn scripts(&self, conversation: &str) -> Vec<String> {
        let bytes = self.book(conversation, Book::Scripts);
        let lists = bytes.split(|&byte| byte == b'\n').map(serde_json::from_slice::<Vec<String>>);
        lists.flatten().flatten().collect()
    }

    fn book_path(&self, conversation: &str, book: Book) -> PathBuf {
        let name = match book {
            Book::Journal => "journal",
            Book::Scripts => "scripts",
            Book::LargeFiles => "large",
            Book::Terminal => "terminal",
        };
        self.0.join(FOLDER).join(format!("{}.{name}.{VERSION}.jsonl", digest(&[conversation])))
    }
}

fn may_be_script(path: &str) -> bool {
    let extension = paths::file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    extension.is_none_or(|extension| SCRIPT_EXTENSIONS.contains(&extension.as_str()))
}

/// One write adds the line, so that those of subagents do not mix. It starts a new line in case the last was cut short.
fn append(path: &Path, line: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.len() > FILE_BYTES => fs::remove_file(path)?,
        Ok(_) => {}
        Err(_) => prepare(path.parent().unwrap_or(path))?,
    }
    private_file().append(true).open(path)?.write_all(&[b"\n", line].concat())
}

/// Each new file clears away the old ones.
fn prepare(folder: &Path) -> io::Result<()> {
    create_private_folder(folder)?;
    sweep(folder, LIFETIME, usize::MAX)
}
