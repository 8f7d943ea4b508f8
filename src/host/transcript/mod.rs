//! The shell commands and file tools' calls in Claude Code's and Codex's past transcripts, read a line at a time.

mod claude;
mod codex;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde_json::Value;

use super::settings::Installable;
use crate::agents::{CLAUDE, CODEX, Host};
use crate::judge::Call;
use crate::limits::COMMAND_BYTES;

/// Room for the longest command that is judged, with every character escaped. Longer rows hold output and pictures.
const ROW_BYTES: u64 = 8 * COMMAND_BYTES as u64;

/// One call of a shell tool or a file tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PastCall {
    pub host: &'static Host,
    pub call: Call,
    pub cwd: Option<PathBuf>,
    /// As the transcript writes it, in RFC 3339.
    pub time: Option<String>,
    /// The id of a subagent's call, which may stand both in its own transcript and in its parent's.
    pub subagent_call: Option<String>,
}

/// Where the hosts keep their transcripts.
pub fn usual_folders() -> Vec<PathBuf> {
    let places = [(&CLAUDE, "projects"), (&CODEX, "sessions"), (&CODEX, "archived_sessions")];
    places.into_iter().filter_map(|(host, name)| Some(Installable::of(host)?.folder().ok()?.join(name))).collect()
}

/// Whether a file that was found in a folder is named as transcripts are.
pub fn is_named_like_one(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) || is_one_document(file)
}

/// What the transcripts of one conversation have in common. Claude Code keeps a subagent's in `ID/subagents/`.
pub fn conversation_of(file: &Path) -> PathBuf {
    let subagents = file.ancestors().find(|folder| folder.ends_with("subagents"));
    subagents.and_then(Path::parent).map_or_else(|| file.with_extension(""), Path::to_owned)
}

/// The first Codex wrote a conversation as one JSON object.
fn is_one_document(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("rollout-") && name.ends_with(".json")
}

/// What one stretch of a transcript holds.
#[derive(Debug)]
pub struct Row {
    pub file: Arc<Path>,
    pub conversation: Arc<Path>,
    pub line: u64,
    /// The bytes read since the row before.
    pub bytes: u64,
    /// An error is a row that may hold a call but cannot be read, or the failure that ends the file.
    pub calls: io::Result<Vec<PastCall>>,
}

/// Yields the rows that may hold calls.
pub struct Transcript {
    file: Arc<Path>,
    conversation: Arc<Path>,
    input: Option<BufReader<File>>,
    buffer: Vec<u8>,
    line: u64,
    codex: codex::Conversation,
}

impl Transcript {
    pub fn open(file: &Path) -> io::Result<Self> {
        let mut input = BufReader::with_capacity(256 << 10, File::open(file)?);
        let start = input.fill_buf()?;
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
        // A file that was cut by size starts inside a row, but its next line starts one.
        if start.contains(&0)
            || !(start.is_empty() || start.split(|&byte| byte == b'\n').take(2).any(|it| it.starts_with(b"{")))
        {
            return Err(io::Error::other("not a transcript: these are JSON Lines in UTF-8"));
        }
        if !is_one_document(file) && !starts_as_known(start) {
            return Err(io::Error::other("not a transcript of Claude Code or Codex, and only theirs can be read"));
        }
        let (conversation, codex) = (conversation_of(file).into(), Default::default());
        Ok(Self { file: file.into(), conversation, input: Some(input), buffer: Vec::new(), line: 0, codex })
    }

    /// Fills the buffer with the next row, or with its start if it is too long. The bytes passed over.
    fn read_row(&mut self, input: &mut BufReader<File>) -> io::Result<u64> {
        self.buffer.clear();
        self.line += 1;
        let mut capped = input.take(ROW_BYTES);
        let read = match self.line {
            1 if is_one_document(&self.file) => capped.read_to_end(&mut self.buffer)?,
            _ => capped.read_until(b'\n', &mut self.buffer)?,
        };
        let is_cut = read as u64 == ROW_BYTES && !self.buffer.ends_with(b"\n");
        Ok((read + if is_cut { input.skip_until(b'\n')? } else { 0 }) as u64)
    }

    /// `None` for the many rows that a glance shows to hold no call.
    fn calls(&mut self) -> Option<serde_json::Result<Vec<PastCall>>> {
        static MARKS: LazyLock<[Vec<Finder>; 2]> =
            LazyLock::new(|| [claude::MARKS, codex::MARKS].map(|marks| marks.iter().map(Finder::new).collect()));
        let [is_claude, is_codex] =
            MARKS.each_ref().map(|marks| || marks.iter().any(|it| it.find(&self.buffer).is_some()));
        let text = || encoding_rs::UTF_8.decode_with_bom_removal(&self.buffer).0;
        if is_claude() { Some(claude::calls(&text())) } else { is_codex().then(|| self.codex.calls(&text())) }
    }
}

/// Whether any of the first rows is of a kind that the two hosts write. Too few whole rows tell nothing.
fn starts_as_known(start: &[u8]) -> bool {
    let rows = start.split(|&byte| byte == b'\n').filter_map(|row| serde_json::from_slice::<Value>(row).ok());
    let mut rows = rows.peekable();
    rows.peek().is_none() || rows.any(|row| claude::has_written(&row) || codex::has_written(&row))
}

impl Iterator for Transcript {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let (mut input, mut bytes) = (self.input.take()?, 0);
        let calls = loop {
            match self.read_row(&mut input) {
                Ok(0) => break Ok(Vec::new()),
                Ok(read) => bytes += read,
                Err(error) => break Err(error),
            }
            if let Some(calls) = self.calls() {
                self.input = Some(input);
                break calls.map_err(io::Error::from);
            }
        };
        Some(Row {
            file: Arc::clone(&self.file),
            conversation: Arc::clone(&self.conversation),
            line: self.line,
            bytes,
            calls,
        })
    }
}
