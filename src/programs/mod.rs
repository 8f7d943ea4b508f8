//! Reads a command's words as its program will, driven by the data in `guards/programs/`.

mod invocation;
mod pattern;
mod reader;
mod template;

use std::sync::Arc;

pub use invocation::{Invocation, Switch};
pub use pattern::{names_program, wildcard_matches};
pub use template::STDIN;

use crate::catalog::{Decoded, Table};
use crate::schema::{Program, split_programs};
use crate::text::Arg;

type Entry = Arc<Program>;

static BUILT_IN: Table<Entry> = include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// The built-in programs and a user's own.
#[derive(Debug, Clone, Default)]
pub struct Programs {
    declared: Vec<Entry>,
}

impl Programs {
    pub fn declare(&mut self, program: Program) {
        self.declared.push(Arc::new(program));
    }

    /// `words` starts with the program, and so is not empty.
    pub fn read(&self, words: Vec<Arg>) -> Invocation {
        let program = program_name(&words[0]);
        let entries = BUILT_IN.get(&program).iter().chain(&self.declared);
        let candidates: Vec<_> = entries
            .flat_map(|entry| entry.name.iter().map(move |name| (entry, name)))
            .filter(|(_, name)| names_program(name, &program))
            .map(|(entry, name)| (entry, split_programs(name).1))
            .collect();
        reader::read(program, words, &candidates)
    }
}

/// A program is known by its name, whatever its folder, letter case or Windows extension.
pub fn program_name(word: &str) -> String {
    let mut components = word.rsplit(['/', '\\']);
    let mut name = components.next().unwrap_or_default().to_ascii_lowercase();
    // Every script in such a folder is one way of calling `service`.
    if let Some(folder @ ("init.d" | "rc.d")) = components.next() {
        return format!("{folder}/*");
    }
    // `npx prisma@latest`
    if let Some(version) = name.rfind('@').filter(|&at| at > 0) {
        name.truncate(version);
    }
    if [".exe", ".com", ".cmd", ".bat"].iter().any(|extension| name.ends_with(extension)) {
        name.truncate(name.len() - ".exe".len());
    }
    name
}
