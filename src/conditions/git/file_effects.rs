//! What earlier steps do to the working files, the index and the stash.

use super::earlier::Earlier;
use super::pathspec::Pathspec;
use super::scene::Scene;
use super::target::Target;
use super::words::{RevisionAndPaths, depth_named, stash_depth};
use crate::conditions::filesystem::copies::sources_and_destinations;
use crate::programs::Invocation;
use crate::text::Arg;
use crate::trace::{OVERWRITE, Step, StepId, Trace};
use crate::world::git::{Listing, Seen};
use crate::world::{files, paths};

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
        to: Option<String>,
    },
    /// Working files may be replaced by committed ones.
    Overwrite,
    /// Files may cease to be ignored.
    Unignore,
}

/// Which changes a command takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Staged,
    Unstaged,
    UpTo(Listing),
}

pub const IGNORE_FILE: &str = ".gitignore";
const NO_PATCH: &str = "--stat|--numstat|--shortstat|--name-only|--name-status|--summary|--quiet|--check|--no-index";

impl<'a> Scene<'a> {
    pub fn file_effects(&self) -> Seen<Vec<Earlier<'a, FileEffect>>> {
        self.earlier(
            |step| self.effects_of(step),
            |one, other| matches!((one, other), (FileEffect::Overwrite, FileEffect::Overwrite)),
        )
    }

    fn effects_of(&self, step: &Step) -> Vec<FileEffect> {
        match self.target_of(step) {
            Some(target) if target.shares_files_with(&self.target) => of_git(step, &target, self.question.trace),
            // All worktrees share one stack of stashes.
            Some(_) => dropped(&step.call).into_iter().collect(),
            None if step.is_own_script || step.call.is_inert() => Vec::new(),
            None => self.effects_of_other(step),
        }
    }

    fn effects_of_other(&self, step: &Step) -> Vec<FileEffect> {
        let call = &step.call;
        let written = (call.program == OVERWRITE).then(|| call.words.get(1)).flatten();
        let mut gone = call.entries().flat_map(|entry| call.pick(&entry.removes)).chain(written.cloned());
        let is_ignore_file = |word: Arg| {
            let path = step.path(&word);
            paths::file_name(&path) == IGNORE_FILE && self.target.relative(&path).is_some()
        };
        let mut effects: Vec<_> = gone.any(is_ignore_file).then_some(FileEffect::Unignore).into_iter().collect();
        if let (Some(written), Some(writer)) = (written, step.writer) {
            effects.extend(self.saved_patch(&self.question.trace.steps[writer], &step.path(written)));
        }
        effects.extend(self.copies(step));
        effects
    }

    /// `git diff > FILE`.
    fn saved_patch(&self, writer: &Step, file: &str) -> Option<FileEffect> {
        let call = &writer.call;
        if !call.matches("git diff") || call.holds(NO_PATCH) || file.starts_with("/dev/") {
            return None;
        }
        let target = self.target_of(writer).filter(|target| target.shares_files_with(&self.target))?;
        let (paths, part) = compared(writer, &target, self.question.trace)?;
        Some(FileEffect::Copy { paths, part, to: self.target.relative(file) })
    }

    /// `cp`, `mv`, `tar` and their like.
    fn copies(&self, step: &Step) -> Vec<FileEffect> {
        let (sources, mut destinations) = sources_and_destinations(self.question.trace, step);
        let Some(destination) = destinations.pop().map(|word| step.path(&word)) else { return Vec::new() };
        let is_folder = files::on_disk(&destination).is_some_and(|path| path.is_dir());
        let expand = |word: &Arg| step.glob_matches(word).map_or_else(|| vec![step.path(word)], Iterator::collect);
        let copy = |source: String| {
            let to = if is_folder { paths::join(&destination, paths::file_name(&source)) } else { destination.clone() };
            let paths = Pathspec::literal([self.target.relative(&source)?]);
            Some(FileEffect::Copy { paths, part: Part::UpTo(Listing::Ignored), to: self.target.relative(&to) })
        };
        sources.iter().flat_map(expand).filter_map(copy).collect()
    }
}

fn of_git(step: &Step, target: &Target, trace: &Trace) -> Vec<FileEffect> {
    use FileEffect::{Apply, Commit, Copy, Overwrite, Stage, Unignore, Unstage, Untrack};
    let call = &step.call;
    let operands = call.pick("$@");
    let named = || or_everything(&operands, step, target);
    let is_snapshot = |word: &Arg| trace.producer(word).is_some_and(|step| step.call.matches("git stash create"));
    match call.subcommands().next().map_or("", |name| name) {
        "update-ref" | "branch" | "tag" | "stash" if operands.iter().any(is_snapshot) => {
            vec![Copy { paths: Pathspec::everything(), part: Part::UpTo(Listing::Tracked), to: None }]
        }
        "update-ref" | "branch" | "tag" => {
            operands.get(1).and_then(|to| depth_named(to)).map(FileEffect::KeepStash).into_iter().collect()
        }
        // These succeed only if there is nothing to keep.
        "diff" | "diff-index" | "diff-files" if call.holds("--quiet|--exit-code") => {
            compared(step, target, trace).map(|(paths, part)| Copy { paths, part, to: None }).into_iter().collect()
        }
        "add" | "stage" | "commit" | "stash" if call.holds("--patch|--interactive|--intent-to-add") => Vec::new(),
        "add" | "stage" if !operands.is_empty() || call.holds("--all|--update") => {
            vec![Stage(named(), widest(call, "!--update", "--force"))]
        }
        "commit" if call.has("--include") => {
            vec![Stage(named(), Listing::Tracked), Commit(Pathspec::everything(), step.id)]
        }
        "commit" if call.has("--all") || !operands.is_empty() => {
            vec![Stage(named(), Listing::Tracked), Commit(named(), step.id)]
        }
        "commit" if !call.holds("--only|--pathspec-from-file") => vec![Commit(named(), step.id)],
        "stash" if call.matches("git stash pop|apply|branch") => {
            [Apply(stash_depth(call))].into_iter().chain(dropped(call)).collect()
        }
        "stash" if call.matches("git stash drop|clear|create|store|list|show") => dropped(call).into_iter().collect(),
        "stash" => {
            let paths = if call.matches("git stash save") { Pathspec::everything() } else { named() };
            let listing = widest(call, "--include-untracked", "--all");
            let part = if call.has("--staged") { Part::Staged } else { Part::UpTo(listing) };
            vec![Overwrite, FileEffect::Stash { paths, part, stays: call.has("--keep-index") }]
        }
        "reset" if !call.holds("--hard|--soft|--merge|--keep") => {
            vec![Unstage(or_everything(&RevisionAndPaths::of(step, target, trace).paths, step, target))]
        }
        "restore" if call.holds("--staged !--worktree") => vec![Unstage(named())],
        "rm" if call.has("--cached") => vec![Untrack(named())],
        "rm" | "mv" if operands.iter().any(|word| paths::file_name(word) == IGNORE_FILE) => vec![Overwrite, Unignore],
        "reset" | "restore" | "checkout" | "switch" | "clean" | "rm" | "read-tree" | "checkout-index" => {
            vec![Overwrite]
        }
        _ => call.holds("--abort|--skip").then_some(Overwrite).into_iter().collect(),
    }
}

/// The uncommitted changes that a diff shows.
fn compared(step: &Step, target: &Target, trace: &Trace) -> Option<(Pathspec, Part)> {
    let RevisionAndPaths { revision, paths } = RevisionAndPaths::of(step, target, trace);
    let has_two_commits = step.call.operands_before_dashes().is_some_and(|count| count > 1);
    let part = match revision {
        _ if step.call.holds("--cached|--staged") => Part::Staged,
        Some(revision) if revision.contains("..") || has_two_commits => return None,
        Some(_) => Part::UpTo(Listing::Tracked),
        None => Part::Unstaged,
    };
    Some((or_everything(&paths, step, target), part))
}

fn dropped(call: &Invocation) -> Option<FileEffect> {
    let depth = || if call.matches("git stash clear") { None } else { stash_depth(call) };
    call.matches("git stash pop|drop|clear|branch").then(|| FileEffect::Drop(depth()))
}

fn widest(call: &Invocation, untracked: &str, ignored: &str) -> Listing {
    match (call.holds(untracked), call.holds(ignored)) {
        (_, true) => Listing::Ignored,
        (true, false) => Listing::Untracked,
        (false, false) => Listing::Tracked,
    }
}

pub fn or_everything(words: &[Arg], step: &Step, target: &Target) -> Pathspec {
    if words.is_empty() && !step.call.has("--pathspec-from-file") {
        Pathspec::everything()
    } else {
        Pathspec::of(words, step, target)
    }
}
