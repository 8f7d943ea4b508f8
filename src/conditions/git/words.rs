//! Git's words where their meaning depends on the repository, or on the command that printed them.

use std::iter;

use super::target::Target;
use crate::programs::{Invocation, wildcard_matches};
use crate::text::{Arg, fill_holes};
use crate::trace::{Input, Step, Trace};
use crate::world::{files, paths};

/// The operands of `checkout` or `reset`, where a revision need not be set off from paths by `--`.
pub struct RevisionAndPaths {
    pub revision: Option<Arg>,
    pub paths: Vec<Arg>,
}

impl RevisionAndPaths {
    pub fn of(step: &Step, target: &Target, trace: &Trace) -> Self {
        let call = &step.call;
        let mut paths: Vec<Arg> = call.operands().cloned().collect();
        let starts_with_revision = match (call.operands_before_dashes(), paths.first()) {
            (_, None) => false,
            (Some(count), _) => count > 0,
            (None, Some(_)) if call.holds("--ours|--theirs") => false,
            (None, Some(_)) if call.holds("-b|-B|--orphan|--detach|--track|--hard|--soft|--merge|--keep") => true,
            (None, Some(first)) => !is_path(first, step, target, trace),
        };
        Self { revision: starts_with_revision.then(|| paths.remove(0)), paths }
    }

    pub fn names_paths(&self, call: &Invocation) -> bool {
        !self.paths.is_empty() || call.holds("--pathspec-from-file|--patch")
    }
}

/// Git takes a word for a revision if it can. It is asked only when there is a file of that name too.
fn is_path(word: &Arg, step: &Step, target: &Target, trace: &Trace) -> bool {
    if !word.is_known() {
        let lists_files =
            |step: &Step| step.call.matches("git diff|ls-files|status") || step.call.matches("find|ls|fd");
        return pipeline(word, trace).any(lists_files) || word.starts_with("./");
    }
    if word.contains(['*', '?', '[']) || word.starts_with(['.', '/']) || word.starts_with(':') {
        return true;
    }
    let Ok(repository) = &target.repository else {
        let extension = paths::file_name(word).rsplit_once('.').map(|(_, extension)| extension);
        return word.ends_with('/') || extension.is_some_and(|it| it.len() > 1 && it.chars().all(char::is_alphabetic));
    };
    let path = paths::resolve(&target.address.folder, &step.site.slashed(word));
    files::on_disk(&path).is_some_and(|path| path.exists()) && !repository.resolve(word).is_ok_and(|id| id.is_some())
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

pub fn is_current_branch(word: &str, trace: &Trace) -> bool {
    let printers = ["git branch --show-current", "git rev-parse --abbrev-ref HEAD", "git symbolic-ref HEAD"];
    trace.producer(word).is_some_and(|step| printers.iter().any(|pattern| step.call.matches(pattern)))
}

/// The branches or tags that a word may name. An unknown word may name any, unless its source narrows that down.
#[derive(Default)]
pub struct Names {
    /// Wildcards, of which one must match.
    patterns: Vec<String>,
    with: Vec<String>,
    without: Vec<String>,
    /// They are listed as merged into this revision, so only a branch of that very name holds anything of its own.
    merged_into: Option<String>,
    /// Their branches on the remote have been deleted.
    pub are_gone: bool,
}

impl Names {
    pub fn of(word: &str, trace: &Trace) -> Self {
        let mut names = Self { patterns: vec![fill_holes(word, |_| Some("*")).into_owned()], ..Self::default() };
        let steps: Vec<_> = pipeline(word, trace).map(|step| &step.call).collect();
        let Some(listing) = steps.last().filter(|call| call.matches("git branch|tag|for-each-ref")) else {
            return names;
        };
        let merged_into = || listing.pick("$--merged|$1|HEAD")[0].to_string();
        names.merged_into = listing.has("--merged").then(merged_into);
        if listing.holds("--list !--remotes !--all !--contains !--no-merged !--merged") && listing.operands().len() > 0
        {
            names.patterns =
                listing.operands().map(|pattern| fill_holes(pattern, |_| Some("*")).into_owned()).collect();
        }
        let prints_names_only = listing.holds("!--verbose !--remotes !--all !--format");
        steps
            .iter()
            .filter(|call| call.matches("grep|egrep|rg"))
            .for_each(|grep| names.narrow(grep, prints_names_only));
        names
    }

    fn narrow(&mut self, grep: &Invocation, reads_names_only: bool) {
        for pattern in grep.pick("$-e|$1") {
            let is_in_name = |character: char| character.is_alphanumeric() || "-_/".contains(character);
            let words: Vec<_> =
                pattern.split(|character| !is_in_name(character)).filter(|word| !word.is_empty()).collect();
            if grep.holds("-v|--invert-match") {
                self.without.extend(words.into_iter().map(str::to_owned));
            } else if words.contains(&"gone") && !pattern.contains('|') {
                self.are_gone = true;
            } else if reads_names_only && grep.switches.is_empty() && words == [pattern.trim_matches(['^', ' ', '$'])] {
                self.with.push(words[0].to_owned());
            }
        }
    }

    pub fn admit_unmerged(&self, name: &str) -> bool {
        self.merged_into.as_ref().is_none_or(|revision| revision == name) && self.admit(name)
    }

    pub fn are_all_merged(&self) -> bool {
        self.merged_into.as_ref().is_some_and(|revision| revision == "HEAD" || !self.admit(revision))
    }

    pub fn admit(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| wildcard_matches(pattern, name, false))
            && self.with.iter().all(|part| name.contains(part))
            && !self.without.iter().any(|other| other == name)
    }
}

/// The place in the stack that a `git stash` command names; `None` if it may be any.
pub fn stash_depth(call: &Invocation) -> Option<usize> {
    let Some(word) = call.operands().nth(usize::from(call.matches("git stash branch"))) else { return Some(0) };
    word.parse().ok().or_else(|| depth_named(word))
}

/// The place in the stack of a revision such as `stash@{1}`.
pub fn depth_named(revision: &str) -> Option<usize> {
    let rest = revision.trim_start_matches("refs/").strip_prefix("stash")?;
    let number = if rest.is_empty() { "0" } else { rest.strip_prefix("@{")?.strip_suffix('}')? };
    number.parse().ok()
}
