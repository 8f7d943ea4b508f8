//! Looks calls up in `guards/libraries/`.

use crate::catalog::{Decoded, Table};
use crate::schema::{Call, Language, Library};

type Entry = Library;

static LIBRARIES: Table<Entry> = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));

impl Library {
    pub(super) fn of(language: Language) -> Option<&'static Self> {
        LIBRARIES.get(&format!("{language:?}").to_ascii_lowercase()).bare().next().map(|row| row.entry())
    }

    pub(super) fn may_have_effects(&self, code: &str) -> bool {
        self.signs.iter().any(|sign| code.contains(sign))
    }

    /// What the call with this dotted name does.
    pub(super) fn find(&self, path: &str) -> Option<&Call> {
        let path = path.strip_suffix(&self.twin_ending).unwrap_or(path);
        let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
        self.calls_of(module).find(|(names, _)| names.split(' ').any(|listed| listed == name)).map(|(_, call)| call)
    }

    pub(super) fn has_module(&self, name: &str) -> bool {
        self.calls_of(name).next().is_some()
    }

    /// The name under which a module's calls are listed.
    pub(super) fn module<'a>(&'a self, name: &'a str) -> &'a str {
        let name = name.strip_prefix("node:").unwrap_or(name);
        self.modules.get(name).map_or(name, String::as_str)
    }

    fn calls_of<'a>(&'a self, module: &str) -> impl Iterator<Item = (&'a str, &'a Call)> {
        self.calls.iter().filter_map(move |(key, call)| Some((key.strip_prefix(module)?.strip_prefix(": ")?, call)))
    }
}
