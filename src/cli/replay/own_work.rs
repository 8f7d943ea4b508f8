//! Tells from a conversation's earlier calls which of its discards take only what it made itself.
//!
//! Calls are judged in any order, so what they make and discard is collected first, and compared at the end.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::effects::Effect;
use crate::judge::Aim;
use crate::syntax::FileChange;
use crate::text::is_known;
use crate::trace::Trace;
use crate::view::View;
use crate::world::{paths, tree};

/// A call's place in its conversation: its time, and its line where times are missing or equal.
pub type When = (Option<String>, u64);

/// For each conversation: when it first made or changed each thing.
#[derive(Default)]
pub struct Made(HashMap<Arc<Path>, HashMap<Aim, When>>);

impl Made {
    pub fn add(&mut self, conversation: &Arc<Path>, when: &When, things: Vec<Aim>) {
        for thing in things {
            let first =
                self.0.entry(Arc::clone(conversation)).or_default().entry(thing).or_insert_with(|| when.clone());
            if *when < *first {
                first.clone_from(when);
            }
        }
    }

    /// Whether the conversation had made all of these by then.
    pub fn has_all(&self, conversation: &Path, when: &When, things: &[Aim]) -> bool {
        let has =
            |thing: &Aim| self.0.get(conversation).and_then(|made| made.get(thing)).is_some_and(|first| first <= when);
        let is_made = |thing: &Aim| match thing {
            Aim::Path(path) => tree::ancestors(path).any(|above| has(&Aim::Path(above.into()))),
            Aim::Branch(_) => has(thing),
            Aim::Unnamed => false,
        };
        !things.is_empty() && things.iter().all(is_made)
    }
}

/// The files that a call writes, and the folders, clones, worktrees and branches that it makes.
pub fn made_by(trace: &Trace, view: &View) -> Vec<Aim> {
    let (mut paths, mut branches) = (Vec::new(), Vec::new());
    for step in trace.steps.iter().filter(|step| step.site.machine.is_here()) {
        let is_moved = trace.writer_of(step).is_some_and(|writer| writer.moves());
        for effect in &step.effects {
            match effect {
                Effect::Write(write) if step.call.program.starts_with('>') && !is_moved => {
                    paths.push(step.path(&write.to))
                }
                Effect::MakeFolders(words) => paths.extend(words.iter().map(|word| step.path(word))),
                _ => {}
            }
        }
        if step.call.matches("git worktree add") {
            paths.extend(step.call.pick("$1").iter().map(|word| step.path(word)));
        } else if step.call.matches("git clone|init") {
            paths.extend(step.call.operands().next_back().map(|word| step.path(word)));
        }
        let new_branch = if step.call.matches("git checkout|worktree -b") {
            step.call.value("-b")
        } else if step.call.matches("git switch --create") {
            step.call.value("--create")
        } else if step.call.matches("git branch") && step.call.switches.is_empty() {
            step.call.operands().next()
        } else {
            None
        };
        branches.extend(new_branch.map(|name| name.to_string()));
    }
    paths.retain(|path| is_known(path) && !view.places().is_temporary(path));
    paths.into_iter().map(Aim::Path).chain(branches.into_iter().map(Aim::Branch)).collect()
}

pub fn made_by_tool(changes: &[FileChange], folder: &str) -> Vec<Aim> {
    let written = |change: &FileChange| match change {
        FileChange::Write { path, .. } | FileChange::Edit { path, .. } => {
            Some(Aim::Path(paths::resolve(folder, &paths::from_native(path.as_ref()))))
        }
        FileChange::Delete { .. } | FileChange::Move { .. } => None,
    };
    changes.iter().filter_map(written).collect()
}
