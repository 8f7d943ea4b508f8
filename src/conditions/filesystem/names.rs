//! What a name alone tells, by the lists in `guards/filesystem.toml`.

use crate::policy::built_in::words;
use crate::programs::{Invocation, wildcard_matches};
use crate::world::paths;

pub const GIT: &str = ".git";

pub fn list(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    words("filesystem", name).iter().map(String::as_str)
}

/// The patterns whose last character fits the text's. This spares most of the work on each file of a large tree.
fn candidates(name: &str, text: &str) -> impl Iterator<Item = &'static str> + use<> {
    let last = text.as_bytes().last().copied().unwrap_or_default();
    list(name).filter(move |pattern| {
        pattern
            .as_bytes()
            .last()
            .is_some_and(|end| matches!(end, b'*' | b'?' | b']') || end.eq_ignore_ascii_case(&last))
    })
}

/// Whether the text is in the list, where `*` may stand for a `/` too.
pub fn is_listed(name: &str, text: &str) -> bool {
    candidates(name, text).any(|pattern| wildcard_matches(pattern, text, false))
}

pub fn is_command(name: &str, call: &Invocation) -> bool {
    list(name).any(|pattern| call.matches(pattern))
}

/// Whether the path ends in a name from the list, or in several, as in `.cargo/registry`.
pub fn ends_in(name: &str, path: &str) -> bool {
    candidates(name, path).any(|pattern| {
        let mut components = path.rsplit('/');
        pattern.rsplit('/').all(|wanted| components.next().is_some_and(|found| wildcard_matches(wanted, found, false)))
    })
}

/// Whether the whole path is in the list, in any letter case, where `*` stands for one folder's name.
pub fn is_place(name: &str, path: &str) -> bool {
    let depth = |path: &str| path.bytes().filter(|&byte| byte == b'/').count();
    let own_depth = depth(path);
    candidates(name, path).any(|pattern| {
        depth(pattern) == own_depth
            && pattern.split('/').zip(path.split('/')).all(|(wanted, found)| wildcard_matches(wanted, found, true))
    })
}

/// Whether the name is one of settings or of a private key.
pub fn is_secret(path: &str) -> bool {
    let name = paths::file_name(path);
    (is_listed("settings-files", name) || may_be_key(path)) && !is_listed("not-secrets", name)
}

pub fn may_be_key(path: &str) -> bool {
    is_listed("key-files", paths::file_name(path)) || path.contains("/.ssh/")
}

/// The folder whose `.git` the path is or lies in, and the rest of the path from there.
pub fn split_at_git(path: &str) -> Option<(&str, &str)> {
    path.split_once("/.git/").or_else(|| Some((path.strip_suffix("/.git")?, "")))
}

/// Whether a path from a `.git` is all of it, or a part without which its commits are gone.
pub fn is_history(inside_git: &str) -> bool {
    inside_git.is_empty() || is_listed("history", inside_git) && !is_listed("not-history", inside_git)
}
