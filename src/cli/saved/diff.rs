//! `saved diff`: from each copy to what is there now.

use std::ffi::OsString;
use std::io::{self, Write};
use std::time::Duration;

use similar::TextDiff;

use super::{Caller, words};
use crate::cli::style::{BAD, FAINT, GOOD, STRONG};
use crate::cli::{Outcome, Status};
use crate::limits::FILE_BYTES;
use crate::redact::{for_display, lines_for_display};
use crate::secret::{self, Secrets};
use crate::store::{Change, Kind};
use crate::world::{paths, tree};

/// After this, the lines are still right but no longer the fewest.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn run(caller: &Caller, words: &[OsString]) -> Outcome {
    let records = caller.records()?;
    let (record, paths) = caller.choose(&records, words)?;
    let mut secrets = Secrets::near(&caller.context);
    // The values may be gone from the disk, and still stand in other files.
    for change in record.taken().filter(|change| secret::is_settings_file(&change.path)) {
        let content = caller.store.content_before(change).unwrap_or_default();
        secrets.learn_settings(&String::from_utf8_lossy(&content), None);
    }
    let (mut out, wanted) = (anstream::stdout().lock(), caller.wanted(&paths));
    for change in record.taken().filter(|change| !change.was_folder() && wanted.covers(&change.path)) {
        let name = caller.show(&change.path);
        match texts(caller, change) {
            Ok((old, new)) if old == new => {}
            Ok(_) if secret::is_secret_file(&change.path) || secret::is_settings_file(&change.path) => {
                writeln!(out, "{STRONG}{name}{STRONG:#} differs. It holds secrets, so its lines are not shown.")?;
            }
            Ok((old, new)) if old.contains(&0) || new.contains(&0) => {
                let [old, new] = [old, new].map(|bytes| words::size(bytes.len() as u64));
                writeln!(out, "{STRONG}{name}{STRONG:#} differs. It is binary: {old} then, {new} now.")?;
            }
            Ok((old, new)) => {
                let [old, new] = [old, new].map(|bytes| secrets.hide(&String::from_utf8_lossy(&bytes)).into_owned());
                writeln!(out, "{STRONG}--- {name} (saved)\n+++ {name} (now){STRONG:#}")?;
                show_lines(&mut out, &old, &new)?;
            }
            Err(error) => writeln!(out, "{STRONG}{name}{STRONG:#} cannot be shown: {error}.")?,
        }
    }
    if paths.is_empty() {
        for name in record.repositories.iter().flat_map(|change| change.names()) {
            writeln!(out, "The record also holds {}.", for_display(&name, usize::MAX))?;
        }
    }
    Ok(Status::Fine)
}

/// The copy, and what is there now. A link counts as its target's name.
fn texts(caller: &Caller, change: &Change) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let (path, now) = (paths::to_native(&change.path), tree::metadata(&change.path).ok());
    let before = change.before.filter(|before| before.kind != Kind::Special).ok_or(io::ErrorKind::NotFound)?;
    if before.size.max(now.as_ref().map_or(0, |now| now.len())) > FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", FILE_BYTES >> 20)));
    }
    let new = match now {
        Some(now) if now.is_symlink() => std::fs::read_link(path)?.into_os_string().into_encoded_bytes(),
        Some(now) if now.is_file() => std::fs::read(path)?,
        _ => Vec::new(),
    };
    Ok((caller.store.content_before(change)?, new))
}

fn show_lines(out: &mut impl Write, old: &str, new: &str) -> io::Result<()> {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new).unified_diff().to_string();
    for line in lines_for_display(&diff.replace('\t', "    "), usize::MAX).lines() {
        let style = match line.bytes().next() {
            Some(b'-') => BAD,
            Some(b'+') => GOOD,
            Some(b'@') => FAINT,
            _ => anstyle::Style::new(),
        };
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}
