//! Reading a script file as its shell does.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::limits::SCRIPT_BYTES;

/// A binary shows in its first page, and is not read further.
const PAGE_BYTES: u64 = 4096;
/// Shells skip a NUL. With more than so many, they are those of an archive that follows the script.
const STRAY_NULS: usize = 16;

pub struct ScriptFile {
    pub text: String,
    /// False if the file goes on, with an archive or beyond [`SCRIPT_BYTES`].
    pub is_whole: bool,
}

/// `None` for what is not a regular file, and for a binary, which shells tell by a NUL in the first line.
pub fn read(path: &Path) -> Option<ScriptFile> {
    // Opening a FIFO would block.
    if !path.is_file() {
        return None;
    }
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.by_ref().take(PAGE_BYTES).read_to_end(&mut bytes).ok()?;
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    if marked.is_none() && bytes.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) {
        return None;
    }
    file.take(SCRIPT_BYTES as u64 + 1 - PAGE_BYTES).read_to_end(&mut bytes).ok()?;

    let is_ansi = is_for_windows(path) && str::from_utf8(&bytes).is_err();
    let encoding = if marked.is_none() && is_ansi { Some(WINDOWS_1252) } else { marked };
    let mut text = match encoding {
        Some(encoding) => crate::bytes::to_text(encoding.decode(&bytes).0.as_bytes()).into_owned(),
        None => crate::bytes::to_text(&bytes).into_owned(),
    };
    let has_archive = text.matches('\0').nth(STRAY_NULS).is_some();
    let is_whole = !has_archive && bytes.len() <= SCRIPT_BYTES;
    if !is_whole {
        let end = if has_archive { text.find('\0')? } else { text.len() };
        text.truncate(text[..end].rfind('\n').unwrap_or(0));
    }
    text.retain(|character| character != '\0');
    Some(ScriptFile { text, is_whole })
}

fn is_for_windows(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["ps1", "psm1", "bat", "cmd"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
