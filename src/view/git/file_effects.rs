//! What earlier steps do to the working files, the index and the stash.

use super::Checkout;
use super::earlier::Earlier;
use super::pathspec::Pathspec;
use super::subcommands::{GitStep, dropped};
use super::words::printer;
use crate::effects::{Effect, How};
use crate::text::Arg;
use crate::trace::{Step, StepId};
use crate::world::git::{Listing, Seen};
use crate::world::paths;

pub enum FileEffect {
    /// Working files go into the index.
    Stage(Pathspec, Listing),
    Unstage(Pathspec),
    Untrack(Pathspec),
    /// What is staged at these paths is committed.
    Commit(Pathspec, StepId),
    Stash {
        paths: Pathspec,
        part: Part,
        stays: bool,
    },
    /// The stash at this depth, or else at any, is applied.
    Apply(Option<usize>),
    Drop(Option<usize>),
    /// The stash at this depth gets a ref of its own.
    KeepStash(usize),
    /// A copy is kept: at an untracked path of this work tree, or else out of its reach.
    Copy {
        paths: Pathspec,
        part: Part,
        to: Option<Place>,
        is_text_only: bool,
    },
    /// `git mv`, which leaves a file as tracked as it was.
    Rename(Pathspec, Place),
    /// The step fails, or else prints something, if there is such work.
    Check {
        paths: Pathspec,
        part: Part,
        by_status: bool,
    },
    /// Working files may be replaced by committed ones.
    Overwrite,
    /// Files may cease to be ignored.
    Unignore,
}

/// Where a copy goes, as paths from the root.
pub enum Place {
    /// All into one file.
    Packed(String),
    Mirrored {
        from: String,
        to: String,
    },
}

impl Place {
    pub fn of(&self, path: &str) -> String {
        match self {
            Self::Mirrored { from, to } if from.is_empty() => paths::join(to, path),
            Self::Mirrored { from, to } if paths::is_within(path, from) => format!("{to}{}", &path[from.len()..]),
            Self::Mirrored { to, .. } | Self::Packed(to) => to.clone(),
        }
    }
}

/// Which changes a command takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Staged,
    Unstaged,
    Untracked,
    UpTo(Listing),
    /// Whatever the files hold, even where git has been told not to look.
    Files,
}

pub const IGNORE_FILE: &str = ".gitignore";

impl<'a> Checkout<'a> {
    pub(super) fn file_effects(&self) -> Seen<Vec<Earlier<'a, FileEffect>>> {
        let mut effects = self.earlier(
            &self.view.known_of_git().file_effects,
            |step| self.effects_of(step),
            |one, other| matches!((one, other), (FileEffect::Overwrite, FileEffect::Overwrite)),
        )?;
        let needs_test = |earlier: &Earlier<_>| matches!(*earlier.effect, FileEffect::Check { by_status: false, .. });
        if effects.iter().any(needs_test) {
            let silent = self.trace.found_silent(self.step);
            effects.retain(|earlier| !needs_test(earlier) || silent.contains(&earlier.step.id));
            effects.iter_mut().filter(|earlier| needs_test(earlier)).for_each(|earlier| earlier.is_certain = true);
        }
        Ok(effects)
    }

    fn effects_of(&self, step: &Step) -> Vec<FileEffect> {
        match self.location_of(step) {
            Some(location) if location.shares_files_with(&self.location) => {
                let patch = step.call.value("--output").and_then(|file| self.saved_patch(step, step, file));
                GitStep { step, location: &location, trace: self.trace }
                    .effects()
                    .into_iter()
                    .chain(patch)
                    .chain(self.renames(step))
                    .collect()
            }
            // All worktrees share one stack of stashes.
            Some(_) => dropped(&step.call).into_iter().collect(),
            None if step.is_own_script || step.call.is_inert() => Vec::new(),
            None => self.effects_of_other(step),
        }
    }

    fn effects_of_other(&self, step: &Step) -> Vec<FileEffect> {
        let written = step.write().filter(|write| write.how == How::Replace).map(|write| &write.to);
        let mut gone = step.effects.iter().flat_map(Effect::takes);
        let is_ignore_file = |word: &Arg| {
            let path = step.path(word);
            paths::file_name(&path) == IGNORE_FILE && self.location.relative(&path).is_some()
        };
        let mut effects: Vec<_> = gone.any(is_ignore_file).then_some(FileEffect::Unignore).into_iter().collect();
        effects.extend(written.and_then(|file| self.saved_patch(printer(step, self.trace)?, step, file)));
        effects.extend(self.copies(step));
        effects
    }
}
