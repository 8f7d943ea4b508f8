//! The files that are made to hold secrets.

use crate::words::filesystem::{KEY_FILES, NOT_SECRETS, SETTINGS_FILES};
use crate::world::paths;

/// Whether the name is that of settings such as `.env`, or of a private key. It says nothing of the content.
pub fn is_secret_file(path: &str) -> bool {
    let name = paths::file_name(path);
    (SETTINGS_FILES.has_match(name) || KEY_FILES.has_match(name) || path.contains("/.ssh/"))
        && !NOT_SECRETS.has_match(name)
}

/// Whether the name is that of a `.env` file, and not of a template for one. A backup holds real values too.
pub fn is_settings_file(path: &str) -> bool {
    let name = paths::file_name(path);
    let name = name.strip_suffix(".bak").unwrap_or(name);
    (SETTINGS_FILES.has_match(name) || name == ".envrc") && !NOT_SECRETS.has_match(name)
}

/// The name and the value of each line that reads as one of a `.env` file. A loader would skip some of them, and
/// expand others, but it is the text in the file that must not leak.
pub fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        // A value that is commented out is as secret as it was.
        let (name, value) = line.trim_start_matches(['#', ' ', '\t']).trim_start_matches("export ").split_once('=')?;
        let value = match value.trim().split_at_checked(1) {
            Some((quote @ ("'" | "\"" | "`"), rest)) => {
                let is_end = |&(at, _): &(usize, &str)| !rest[..at].ends_with('\\');
                rest.match_indices(quote).find(is_end).map_or(rest, |(at, _)| &rest[..at])
            }
            _ => value.split(" #").next().unwrap_or_default().trim(),
        };
        let name = name.trim().trim_end_matches([' ', ':', '?']);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some((name, value))
    })
}
