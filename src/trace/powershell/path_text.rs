//! Paths as PowerShell joins and splits them, with either slash.

use crate::text::{Text, is_known};
use crate::world::paths;

const SLASHES: [char; 2] = ['/', '\\'];

pub fn join(parent: &str, child: &str) -> Text {
    format!("{}/{}", parent.trim_end_matches(SLASHES), child.trim_start_matches(SLASHES)).into()
}

/// .NET starts again at each absolute part.
pub fn combine(parts: &[Text]) -> Text {
    let restarts = |part: &Text| part.starts_with(SLASHES) || paths::has_drive(part);
    let kept = parts.iter().filter(|part| !part.is_empty()).cloned();
    kept.reduce(|path, part| if restarts(&part) { part } else { join(&path, &part) }).unwrap_or_default()
}

/// `None` if the end is unknown, since it may hold more folders.
fn split(path: &str) -> Option<(&str, &str)> {
    let path = path.trim_end_matches(SLASHES);
    Some(path.split_at(path.rfind(SLASHES).map_or(0, |slash| slash + 1))).filter(|(_, leaf)| is_known(leaf))
}

pub fn parent(path: &str) -> Text {
    match split(path) {
        Some((root, _)) if root.len() <= 1 || root.ends_with(":\\") || root.ends_with(":/") => root.into(),
        Some((folder, _)) => folder.trim_end_matches(SLASHES).into(),
        None => Text::unknown(),
    }
}

pub fn leaf(path: &str) -> Text {
    split(path).map_or_else(Text::unknown, |(_, leaf)| leaf.into())
}
