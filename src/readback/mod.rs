//! After an outward write, compares what the remote holds with what was meant.

use crate::trace::Trace;
use crate::world::Context;

/// What PreToolUse keeps for PostToolUse: the writes that a call means to make.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Note {}

/// What became of the call.
pub struct Ending<'a> {
    /// What the host shows of its output.
    pub output: &'a str,
    /// The host has left it running.
    pub in_background: bool,
}

/// One line for the model, starting `readback ok:`, `readback MISMATCH:` or `readback unverified:`.
pub struct Report {
    pub line: String,
    pub is_mismatch: bool,
}

/// `None` if the trace holds no outward write.
pub fn note(_trace: &Trace) -> Option<Note> {
    None
}

pub fn verify(_note: &Note, _ending: &Ending, _context: &Context) -> Vec<Report> {
    Vec::new()
}
