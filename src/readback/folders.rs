//! Which folder a write ran in. After a `cd` that may fail, the trace has the command once for each folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::reach::can_fail;
use crate::limits::NEAR;
use crate::trace::{Step, Trace};
use crate::world::{files, paths};

const CHANGE_FOLDER: [&str; 7] = ["cd", "chdir", "pushd", "popd", "set-location", "push-location", "pop-location"];

/// A step's folder and those of its [`twins`], as they were before the call.
#[derive(Debug, Serialize, Deserialize)]
pub struct Folders {
    own: Folder,
    rivals: Vec<Folder>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Folder {
    /// It is there, or cannot be seen.
    Present,
    Absent {
        path: PathBuf,
        /// A step names it, and so may make it and remove it again.
        is_named: bool,
    },
}

/// From the least reason to think that the call entered a folder to the most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NeverThere,
    AlwaysThere,
    PerhapsMade,
    Made,
}

impl Folders {
    pub fn of(step: &Step, trace: &Trace) -> Self {
        Self { own: Folder::of(step, trace), rivals: twins(step, trace).map(|twin| Folder::of(twin, trace)).collect() }
    }

    /// Whether the disk shows, after the call, that the step did not run in its folder.
    pub fn is_ruled_out(&self) -> bool {
        let own = self.own.evidence();
        own == Evidence::NeverThere || self.rivals.iter().any(|rival| rival.evidence() > own)
    }
}

impl Folder {
    fn of(step: &Step, trace: &Trace) -> Self {
        if !step.site.machine.is_here() || step.site.detached {
            return Self::Present;
        }
        let Some(path) = files::on_disk(&step.folder) else { return Self::Present };
        let Some(outermost) = path.ancestors().take_while(|folder| !folder.is_dir()).last() else {
            return Self::Present;
        };
        let (before, after) = near(step, trace);
        let is_named = before.iter().chain(after).any(|other| can_fail(other) && names(other, outermost));
        Self::Absent { path: path.to_path_buf(), is_named }
    }

    fn evidence(&self) -> Evidence {
        match self {
            Self::Present => Evidence::AlwaysThere,
            Self::Absent { path, .. } if path.is_dir() => Evidence::Made,
            Self::Absent { is_named: true, .. } => Evidence::PerhapsMade,
            Self::Absent { .. } => Evidence::NeverThere,
        }
    }
}

/// The steps that stand for the same command in other folders.
pub fn twins<'a>(step: &'a Step, trace: &'a Trace) -> impl Iterator<Item = &'a Step> {
    let stays = |other: &&Step| step.is_optional && !CHANGE_FOLDER.contains(&other.call.program.as_str());
    let (before, after) = near(step, trace);
    let around = before.iter().rev().take_while(stays).chain(after.iter().take_while(stays));
    around.filter(|other| other.line == step.line && other.folder != step.folder && other.call.words == step.call.words)
}

fn near<'a>(step: &Step, trace: &'a Trace) -> (&'a [Step], &'a [Step]) {
    let after = &trace.steps[step.id + 1..];
    (&trace.steps[step.id.saturating_sub(NEAR)..step.id], &after[..after.len().min(NEAR)])
}

/// Whether a word of the step leads into the folder, or is a URL whose clone would. From inside it, any word would.
fn names(step: &Step, folder: &Path) -> bool {
    let folder = paths::from_native(folder);
    let name = paths::file_name(&folder);
    let is_clone = step.call.matches("git clone") || step.call.matches("gh repo clone");
    let leads_there = |word: &str| word.contains(name) && (is_clone || paths::is_within(&step.path(word), &folder));
    !paths::is_within(&step.folder, &folder) && step.call.words.iter().any(|word| leads_there(word))
}
