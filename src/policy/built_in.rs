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
    include_str!(concat!(env!("OUT_DIR"), "/names.txt")).lines()
}

/// The name of each condition.
pub fn conditions() -> impl Iterator<Item = &'static str> {
    include_str!(concat!(env!("OUT_DIR"), "/conditions.txt")).lines()
}
