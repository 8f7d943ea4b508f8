//! The guards in `guards/`, as the build script indexed them.

use crate::catalog::{Decoded, Table};
use crate::schema::{Guard, Rule};

/// A guard's name and one of its rules.
type Entry = (String, Rule);

static RULES: Table<Entry> = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub fn rules_for(program: &str) -> &'static [Entry] {
    RULES.get(program)
}

/// One of a guard's lists of `[words]`, a choice an item.
pub fn words(guard: &str, name: &str) -> &'static [String] {
    type Entry = String;
    static WORDS: Table<Entry> = include!(concat!(env!("OUT_DIR"), "/words.rs"));
    WORDS.get(&format!("{guard}/{name}"))
}

/// Every guard whole, with its examples. Too slow for a hook call that passes.
pub fn guards() -> Vec<Guard> {
    postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/guards.bin"))).expect("the build script wrote it")
}

/// Each `GUARD` and `GUARD/RULE`.
pub fn names() -> impl Iterator<Item = &'static str> {
    let names = |guard: Guard| {
        let rules: Vec<_> = guard.rules.iter().map(|rule| format!("{}/{}", guard.name, rule.id)).collect();
        [guard.name].into_iter().chain(rules)
    };
    guards().into_iter().flat_map(names).map(|name| &*name.leak())
}

/// The name of each condition.
pub fn conditions() -> impl Iterator<Item = &'static str> {
    guards().into_iter().flat_map(|guard| guard.rules).filter_map(|rule| rule.when).map(|name| &*name.leak())
}
