//! The files that a trace has read from the disk.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;

use crate::limits::{ALL_FILES_BYTES, FILE_COUNT};
use crate::text::Text;
use crate::world::{files, script};

/// Ends the text of a script that goes on unread. A shell that gets this far cannot be judged.
pub const UNREAD_REST: &str = "\n#\u{100000}unread\n";

/// Scripts are counted apart from data, so that reading logs cannot hide a script.
#[derive(Debug, Default)]
pub struct Disk {
    data: Files,
    scripts: Files,
}

#[derive(Debug, Default)]
struct Files {
    texts: RefCell<HashMap<String, Text>>,
    bytes: Cell<usize>,
}

impl Disk {
    pub fn count(&self) -> usize {
        self.data.texts.borrow().len() + self.scripts.texts.borrow().len()
    }

    /// The path and the text of each file, sorted.
    pub fn texts(&self) -> Vec<(String, Text)> {
        let mut texts =
            Vec::from_iter([&self.data, &self.scripts].iter().flat_map(|files| files.texts.borrow().clone()));
        texts.sort_unstable();
        texts
    }

    pub fn data(&self, path: &str) -> Option<Text> {
        self.data.text(path, |path, has_room| if has_room { files::read_text(path).ok() } else { None })
    }

    pub fn script(&self, path: &str) -> Option<Text> {
        self.scripts.text(path, |path, has_room| {
            let script = script::read(path)?;
            Some(match (has_room, script.is_whole) {
                (true, true) => script.text,
                (true, false) => script.text + UNREAD_REST,
                // The first line tells whether a shell runs it at all.
                (false, _) => {
                    script.text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or("").to_owned()
                        + UNREAD_REST
                }
            })
        })
    }
}

impl Files {
    /// `read` is told whether the limits leave room for another file.
    fn text(&self, path: &str, read: impl FnOnce(&Path, bool) -> Option<String>) -> Option<Text> {
        let mut texts = self.texts.borrow_mut();
        if let Some(text) = texts.get(path) {
            return Some(text.clone());
        }
        let has_room = texts.len() < FILE_COUNT && self.bytes.get() < ALL_FILES_BYTES;
        let text = Text::from(read(&files::on_disk(path)?, has_room)?);
        self.bytes.update(|bytes| bytes + text.len());
        texts.insert(path.to_owned(), text.clone());
        Some(text)
    }
}
