//! Git's words where their meaning depends on the repository, or on the command that printed them.

use std::iter;

use super::Location;
use crate::programs::Invocation;
use crate::text::Arg;
use crate::trace::{Input, Step, Trace};
use crate::words::git as lists;
use crate::world::{paths, tree};

/// The operands of `checkout` or `reset`, where a revision need not be set off from paths by `--`.
pub struct RevisionAndPaths {
    pub revision: Option<Arg>,
    pub paths: Vec<Arg>,
}

impl RevisionAndPaths {
    pub fn of(step: &Step, location: &Location, trace: &Trace) -> Self {
        let call = &step.call;
        let mut paths: Vec<Arg> = call.operands().cloned().collect();
        let starts_with_revision = match (call.operands_before_dashes(), paths.first()) {
            (_, None) => false,
            (Some(count), _) => count > 0,
            (None, Some(_)) if call.holds("--ours|--theirs") => false,
            (None, Some(_)) if lists::REVISION_TAKERS.has_command(call) => true,
            (None, Some(first)) => !is_path(first, step, location, trace),
        };
        Self { revision: starts_with_revision.then(|| paths.remove(0)), paths }
    }

    pub fn names_paths(&self, call: &Invocation) -> bool {
        !self.paths.is_empty() || call.holds("--pathspec-from-file|--patch")
    }
}

/// Git takes a word for a revision if it can. It is asked only when there is a file of that name too.
fn is_path(word: &Arg, step: &Step, location: &Location, trace: &Trace) -> bool {
    if !word.is_known() {
        return pipeline(word, trace).any(|step| lists::FILE_LISTERS.has_command(&step.call)) || word.starts_with("./");
    }
    if word.contains(['*', '?', '[']) || word.starts_with(['.', '/', ':']) {
        return true;
    }
    let Ok(repository) = &location.repository else {
        let extension = paths::file_name(word).rsplit_once('.').map(|(_, extension)| extension);
        return word.ends_with('/') || extension.is_some_and(|it| it.len() > 1 && it.chars().all(char::is_alphabetic));
    };
    let path = paths::resolve(&location.address.folder, &step.site.slashed(word));
    (tree::exists(&path) || !step.arrivals(&path).is_empty()) && !repository.resolve(word).is_ok_and(|id| id.is_some())
}

/// The step that printed a word, then the one that printed its input, and so on.
pub fn pipeline<'a>(word: &str, trace: &'a Trace) -> impl Iterator<Item = &'a Step> + use<'a> {
    iter::successors(trace.producer(word), |step| feeder(step, trace))
}

/// The step whose output is this one's input.
pub fn feeder<'a>(step: &Step, trace: &'a Trace) -> Option<&'a Step> {
    let Input::Text(texts) = &step.input else { return None };
    let [text] = &texts[..] else { return None };
    trace.producer(text).filter(|earlier| earlier.id < step.id)
}

/// The step whose output a write puts in its file, directly or through `tee` or `Out-File`.
pub fn printer<'a>(write: &Step, trace: &'a Trace) -> Option<&'a Step> {
    let writer = trace.writer_of(write)?;
    if writer.call.program == "git" { Some(writer) } else { feeder(write, trace) }
}

pub fn is_current_branch(word: &str, trace: &Trace) -> bool {
    trace.producer(word).is_some_and(|step| lists::CURRENT_BRANCH_PRINTERS.has_command(&step.call))
}

/// The place in the stack that a command names; `None` if it may be any, or is all of them.
pub fn stash_depth(call: &Invocation) -> Option<usize> {
    let words = call.pick(if call.matches("git stash branch") { "$2" } else { "$@" });
    match &words[..] {
        [] if call.matches("git stash !clear") => Some(0),
        // To other commands, a bare `stash` is the whole stack.
        [word] if call.matches("git stash") || word.contains('@') => word.parse().ok().or_else(|| depth_named(word)),
        _ => None,
    }
}

/// The place in the stack of a revision such as `stash@{1}`.
pub fn depth_named(revision: &str) -> Option<usize> {
    let rest = revision.trim_start_matches("refs/").strip_prefix("stash")?;
    let number = if rest.is_empty() { "0" } else { rest.strip_prefix("@{")?.strip_suffix('}')? };
    number.parse().ok()
}
