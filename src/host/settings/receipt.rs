//! A settings file as it was before `install`, for the few whose text cannot be told from the result: an empty file,
//! an empty `"hooks"`, everything on one line. It serves only while nobody else has changed the file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::state::{self, State};
use crate::world::Context;

const VERSION: u32 = 1;
const LOCK: &str = "install";

#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    original: String,
    /// A digest of what `install` wrote.
    written: String,
}

pub fn keep(file: &Path, original: &str, written: &str) -> io::Result<()> {
    let receipt = Receipt { version: VERSION, original: original.into(), written: state::digest(&[written]) };
    let _lock = state()?.lock(LOCK)?;
    state::write_atomically(&place(file)?, &serde_json::to_vec(&receipt)?)
}

pub fn original(file: &Path, current: &str) -> Option<String> {
    let receipt: Receipt = serde_json::from_slice(&fs::read(place(file).ok()?).ok()?).ok()?;
    (receipt.version == VERSION && receipt.written == state::digest(&[current])).then_some(receipt.original)
}

pub fn discard(file: &Path) -> io::Result<()> {
    fs::remove_file(place(file)?)
}

fn state() -> io::Result<State> {
    State::of(&Context::new("."))
}

fn place(file: &Path) -> io::Result<PathBuf> {
    Ok(state()?.path().join(format!("before-install-{}.json", state::digest(&[&file.to_string_lossy()]))))
}
