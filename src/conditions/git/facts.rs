//! What is known of git's commands, by the lists in `guards/git.toml`.

use crate::policy::built_in::words;
use crate::programs::Invocation;

pub fn list(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    words("git", name).iter().map(String::as_str)
}

/// Whether the command matches a pattern of the list.
pub fn is_among(name: &str, call: &Invocation) -> bool {
    list(name).any(|pattern| call.matches(pattern))
}

/// Whether the command has an option of the list.
pub fn has_option(name: &str, call: &Invocation) -> bool {
    list(name).any(|option| call.has(option))
}
