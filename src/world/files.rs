//! Reading files that a command names, which may be anything.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::paths;
use crate::limits::FILE_BYTES;
use crate::text::is_known;

/// A path that is known and belongs to this system, so that it can be looked at.
pub fn on_disk(path: &str) -> Option<Cow<'_, Path>> {
    (is_known(path) && paths::is_absolute(path) && (cfg!(windows) || !paths::has_drive(path)))
        .then(|| paths::to_native(path))
}

/// The text of a regular file of at most [`FILE_BYTES`], in UTF-8 or as its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    let (file, length) = open_small(path)?;
    let mut file = file.take(length);
    // A binary shows in its first page, and is not read further.
    let mut bytes = vec![0; length.min(4096) as usize];
    file.read_exact(&mut bytes)?;
    if bytes.contains(&0) && encoding_rs::Encoding::for_bom(&bytes).is_none() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "not a text file"));
    }
    file.read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The same for a path in the form of [`paths`]; `None` if it cannot be read.
pub fn text_at(path: &str) -> Option<String> {
    read_text(&on_disk(path)?).ok()
}

/// The bytes of a regular file of at most [`FILE_BYTES`].
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    open_small(path)?;
    fs::read(path)
}

/// Whether two regular files hold the same bytes.
pub fn are_equal(one: &Path, other: &Path) -> io::Result<bool> {
    let ((mut one, length), (mut other, other_length)) = (open_regular(one)?, open_regular(other)?);
    if length != other_length {
        return Ok(false);
    }
    let [mut ones, mut others] = [(); 2].map(|()| vec![0; length.min(64 << 10) as usize]);
    loop {
        let count = one.read(&mut ones)?;
        other.read_exact(&mut others[..count])?;
        if count == 0 || ones[..count] != others[..count] {
            return Ok(count == 0);
        }
    }
}

/// Whether git takes the file for binary, which it tells by a NUL in the first 8,000 bytes.
pub fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    open_regular(path).and_then(|(file, _)| file.take(8000).read_to_end(&mut start)).is_ok() && start.contains(&0)
}

/// The whole lines in the last so many bytes of a regular file.
pub fn last_lines(path: &Path, bytes: u64) -> io::Result<String> {
    let (mut file, length) = open_regular(path)?;
    let start = file.seek(SeekFrom::Start(length.saturating_sub(bytes)))?;
    let mut end = vec![0; (length - start) as usize];
    file.read_exact(&mut end)?;
    let text = String::from_utf8_lossy(&end);
    Ok(if start == 0 { &text } else { text.split_once('\n').unwrap_or_default().1 }.to_owned())
}

fn open_small(path: &Path) -> io::Result<(File, u64)> {
    let (file, length) = open_regular(path)?;
    if length > FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than {} MiB", FILE_BYTES >> 20)));
    }
    Ok((file, length))
}

/// A file and its length. Opening a FIFO would block, and opening a device may act on it.
fn open_regular(path: &Path) -> io::Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() {
        Ok((File::open(path)?, metadata.len()))
    } else {
        Err(io::Error::other("not a regular file"))
    }
}
