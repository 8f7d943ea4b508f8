//! Reading files that a command names, which may be anything.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::paths;
use crate::limits::FILE_BYTES;
use crate::text::is_known;

/// A path that is known and belongs to this system, so that it can be looked at.
pub fn on_disk(path: &str) -> Option<&Path> {
    (is_known(path) && paths::is_absolute(path) && (cfg!(windows) || !paths::has_drive(path))).then(|| Path::new(path))
}

/// The text of a regular file of at most [`FILE_BYTES`], in UTF-8 or as its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    // Opening a FIFO blocks, and opening a device may act on it.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than {} MiB", FILE_BYTES >> 20)));
    }
    let mut file = File::open(path)?.take(metadata.len());
    let mut bytes = Vec::new();
    (&mut file).take(512).read_to_end(&mut bytes)?;
    if bytes.contains(&0) && encoding_rs::Encoding::for_bom(&bytes).is_none() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "not a text file"));
    }
    file.read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The paths that an absolute glob matches, as a shell finds them: sorted, and hidden only if it says so.
pub fn matching(pattern: &str) -> impl Iterator<Item = String> + use<> {
    let options = glob::MatchOptions { case_sensitive: !cfg!(windows), ..glob::MatchOptions::new() };
    let visible = glob::MatchOptions { require_literal_leading_dot: true, require_literal_separator: true, ..options };
    let last = glob::Pattern::new(paths::file_name(pattern)).ok();
    let found = on_disk(pattern).and_then(|_| glob::glob_with(pattern, options).ok()).into_iter().flatten();
    found.flatten().map(|path| paths::from_native(&path)).filter(move |path| {
        let name = paths::file_name(path);
        !matches!(name, "." | "..") && last.as_ref().is_some_and(|last| last.matches_with(name, visible))
    })
}
