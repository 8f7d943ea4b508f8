//! Walks a file or folder of which git has no copy, leaving out what a tool has made.

use std::time::Instant;

use super::Standing;
use super::disposable::{is_output, is_tool_file, is_tool_folder, telling_folders};
use crate::view::{Moment, Places, check_time};
use crate::words::filesystem::TOOL_FOLDERS;
use crate::world::git::Seen;
use crate::world::tree::{self, Entry, Kind, Walk};

/// How far down build output is searched for repositories. It can be huge, and people put them near its top.
const OUTPUT_DEPTH: usize = 2;

pub enum Loose {
    File(String),
    /// A clone or a worktree, which is looked at on its own.
    Repository(String),
}

pub struct LooseWalk<'a> {
    walk: Walk,
    places: &'a Places,
    is_ignored: bool,
    /// The depth of the build output that the walk is in.
    output: Option<usize>,
    until: Instant,
}

impl<'a> LooseWalk<'a> {
    pub fn new(moment: Moment<'a>, root: &str, standing: Standing) -> Self {
        let (places, is_ignored) = (moment.view.places(), standing == Standing::Ignored);
        let above = telling_folders(tree::parent(root).unwrap_or(root), places);
        let is_in_output =
            is_ignored && !tree::is_work_tree(root) && above.iter().any(|it| is_output(it, true, places));
        Self { is_ignored, output: is_in_output.then_some(0), ..Self::in_output(moment, root) }
    }

    /// Finds only repositories.
    pub fn in_output(moment: Moment<'a>, root: &str) -> Self {
        let (places, until) = (moment.view.places(), moment.trace.context.probe_deadline());
        Self { walk: Walk::new(root, usize::MAX), places, is_ignored: false, output: Some(0), until }
    }

    /// The next thing of value. Folders and files for which `is_safe` holds are left out.
    pub fn next(&mut self, is_safe: &dyn Fn(&str) -> bool) -> Seen<Option<Loose>> {
        while let Some(entry) = self.walk.next() {
            check_time(self.until)?;
            let Entry { path, kind, depth } = match entry {
                Err(_) if self.output.is_some() => continue,
                entry => entry?,
            };
            self.output.take_if(|output| depth <= *output && depth > 0);
            if kind == Kind::File && self.output.is_none() && !is_tool_file(&path) && !is_safe(&path) {
                return Ok(Some(Loose::File(path)));
            }
            if kind != Kind::Folder {
                continue;
            }
            let is_tools = if self.output.is_some() { TOOL_FOLDERS.has_end_of(&path) } else { is_tool_folder(&path) };
            if is_tools || is_safe(&path) {
                self.walk.skip_folder();
            } else if tree::is_work_tree(&path) {
                self.walk.skip_folder();
                return Ok(Some(Loose::Repository(path)));
            } else if let Some(output) = self.output {
                if depth >= output + OUTPUT_DEPTH {
                    self.walk.skip_folder();
                }
            } else if is_output(&path, self.is_ignored, self.places) {
                self.output = Some(depth);
            }
        }
        Ok(None)
    }
}
