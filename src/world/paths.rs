//! Paths as text, the same on every system: `/` between folders, and `C:/` for a drive's root.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use crate::bytes;

pub fn from_native(path: &Path) -> String {
    let text = name_from_native(path.as_os_str());
    if cfg!(windows) { resolve("/", &text.replace('\\', "/")) } else { text }
}

pub fn name_from_native(name: &OsStr) -> String {
    bytes::to_text(name.as_encoded_bytes()).into_owned()
}

/// The path as the system knows it, with any [bytes](crate::bytes) that are not text.
pub fn to_native(path: &str) -> Cow<'_, Path> {
    match bytes::from_text(path) {
        Cow::Borrowed(_) => Path::new(path).into(),
        #[cfg(unix)]
        Cow::Owned(bytes) => {
            Cow::Owned(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into())
        }
        #[cfg(not(unix))]
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned().into()),
    }
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// A path with an unknown start is neither relative nor absolute.
pub fn is_relative(path: &str) -> bool {
    !is_absolute(path) && !path.starts_with(crate::text::is_hole)
}

/// Where `path` leads from `folder`, as written: `..` and a last `/` stay, since links give them meaning.
pub fn join(folder: &str, path: &str) -> String {
    let path = with_drive(path);
    if has_drive(&path) {
        format!("{}:/{}", path[..1].to_ascii_uppercase(), path.get(3..).unwrap_or_default().replace('\\', "/"))
    } else if !is_relative(&path) {
        path.into_owned()
    } else {
        [folder.trim_end_matches('/'), "/", &path].concat()
    }
}

/// [`join`], with `.`, `..` and doubled slashes worked out from the text alone.
pub fn resolve(folder: &str, path: &str) -> String {
    let joined = join(folder, path);
    if !joined.as_bytes().split(|&byte| byte == b'/').skip(1).any(|name| matches!(name, b"" | b"." | b"..")) {
        return joined;
    }
    let (root, rest) = joined.split_once('/').unwrap_or((&joined, ""));
    let mut components = Vec::new();
    for component in rest.split('/') {
        match component {
            "" | "." => {}
            ".." if components.last().map_or(is_absolute(&joined), |last: &&str| crate::text::is_known(last)) => {
                components.pop();
            }
            _ => components.push(component),
        }
    }
    if components.is_empty() && !is_absolute(&joined) {
        return root.to_owned();
    }
    format!("{root}/{}", components.join("/"))
}

/// Whether the resolved `path` is `folder` or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The path from the folder on, if it lies within it. Empty for the folder itself.
pub fn part_within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    is_within(path, folder).then(|| path[folder.len()..].trim_matches('/'))
}

/// The item whose folder is the nearest one above the path.
pub fn nearest_above<T>(path: &str, items: impl Iterator<Item = T>, folder: impl Fn(&T) -> &str) -> Option<T> {
    items.filter(|it| path != folder(it) && is_within(path, folder(it))).max_by_key(|it| folder(it).len())
}

/// Whether one of two resolved paths is or holds the other.
pub fn overlap(one: &str, other: &str) -> bool {
    is_within(one, other) || is_within(other, one)
}

/// Where a path within `from` lies once `from` is at `to`.
pub fn rebase(path: &str, from: &str, to: &str) -> String {
    match path[from.trim_end_matches('/').len()..].trim_start_matches('/') {
        "" => to.to_owned(),
        rest if to.is_empty() => rest.to_owned(),
        rest => [to.trim_end_matches('/'), "/", rest].concat(),
    }
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// On Windows, Git Bash's `/c/x` is `C:/x`.
fn with_drive(path: &str) -> Cow<'_, str> {
    match path.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if cfg!(windows) && letter.is_ascii_alphabetic() => {
            format!("{}:{}", &path[1..2], &path[2..]).into()
        }
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_from_the_text_alone() {
        for (folder, path, resolved) in [
            ("/a/b", "../c/./d//", "/a/c/d"),
            ("/a", "../../..", "/"),
            ("/", "x", "/x"),
            ("/a", r"c:\Users\me\..", "C:/Users"),
            ("C:/work", "..", "C:/"),
            ("/a", "\u{100000}/b/..", "\u{100000}"),
            ("/a", "b/\u{100000}/..", "/a/b/\u{100000}/.."),
        ] {
            assert_eq!(resolve(folder, path), resolved);
        }
    }
}
