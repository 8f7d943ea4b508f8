//! Follows `cd` from call to call, for hosts whose terminal lasts and that do not say where it is.

use std::path::PathBuf;

use super::Hook;
use crate::state::{Book, State};
use crate::trace::Trace;
use crate::world::{paths, tree};

impl Hook<'_> {
    /// Where earlier calls may have left the terminal. The person may have closed it, so the host's folder counts too.
    pub(super) fn terminal_folders(&self) -> Vec<PathBuf> {
        if !self.payload.uses_lasting_terminal() {
            return Vec::new();
        }
        let Ok(state) = State::of(&self.context) else { return Vec::new() };
        let lines = state.book(&self.payload.session(), Book::Terminal);
        let last = lines.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let folders: Vec<String> = serde_json::from_slice(last).unwrap_or_default();
        folders.iter().filter(|folder| tree::is_folder(folder)).map(|folder| paths::to_native(folder).into()).collect()
    }

    /// Where the terminal may be once the call has run, if that is news. A background command gets a terminal of its own.
    pub(super) fn terminal_move(&self, trace: &Trace) -> Option<Vec<String>> {
        if !self.payload.uses_lasting_terminal() || self.payload.in_background() {
            return None;
        }
        let root = paths::from_native(&self.context.cwd);
        let before: Vec<String> = self.context.other_folders.iter().map(|folder| paths::from_native(folder)).collect();
        let mut after: Vec<String> = trace.last_folders.iter().filter_map(|it| it.known()).map(String::from).collect();
        after.sort();
        after.dedup();
        // A `cd ..` that brings the terminal back to the root was also judged from the root, where it leads above it.
        if after.contains(&root) {
            after.retain(|folder| !paths::is_within(&root, folder) || before.contains(folder));
        }
        (after != before).then_some(after)
    }

    pub(super) fn note_terminal(&self, folders: &[String]) {
        if let (Ok(state), Ok(line)) = (State::of(&self.context), serde_json::to_vec(folders)) {
            let _ = state.add_line(&self.payload.session(), Book::Terminal, &line);
        }
    }
}
