//! The conversation's files that are too large for a checkpoint to read. Reading one before each call would be slow,
//! so its content is noted with a stamp that any write changes.

use std::collections::BTreeMap;
use std::io;

use super::record::{Change, stamp};
use crate::state::{Book, State};
use crate::store::CHECKPOINT_FILE_BYTES;
use crate::world::tree;

/// A path, its stamp and its blob.
type Line = [String; 3];

pub fn note<'a>(changes: impl Iterator<Item = &'a Change>, state: &State, conversation: &str) -> io::Result<()> {
    for change in changes {
        if let Some(blob) = change.after.blob()
            && let Ok(file) = tree::metadata(&change.path)
            && file.len() > CHECKPOINT_FILE_BYTES
        {
            let line: Line = [change.path.clone(), stamp(&file)?, blob.into()];
            state.add_line(conversation, Book::LargeFiles, &serde_json::to_vec(&line)?)?;
        }
    }
    Ok(())
}

/// The blob of each that has not changed since it was noted, by its path.
pub fn unchanged(state: &State, conversation: &str) -> BTreeMap<String, String> {
    let bytes = state.book(conversation, Book::LargeFiles);
    let lines = bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Line>);
    let mut latest: BTreeMap<_, _> = lines.map(|[path, stamp, blob]| (path, (stamp, blob))).collect();
    latest.retain(|path, (old, _)| tree::metadata(path).and_then(|file| stamp(&file)).is_ok_and(|now| now == *old));
    latest.into_iter().map(|(path, (_, blob))| (path, blob)).collect()
}
