//! One command that would run, and all that is known around it.

use std::borrow::Cow;
use std::iter;
use std::rc::Rc;

use super::arrivals::Arrival;
use super::overlay::{Content, Overlay, Presence};
use super::variables::Variables;
use crate::effects::{Deletion, Effect, Write};
use crate::programs::Invocation;
use crate::schema::{Language, Place, Prints, Program};
use crate::text::{Arg, Text};
use crate::world::{files, paths, tree};

/// The program of a step that replaces a file's content, by a redirect or through a program that writes.
pub const OVERWRITE: &str = ">";
/// The program of a step that adds to a file or edits it in place.
pub const EDIT: &str = ">>";

/// A step's place in [`super::Trace::steps`].
pub type StepId = usize;

#[derive(Debug, Clone)]
pub struct Step {
    pub id: StepId,
    pub call: Rc<Invocation>,
    /// A step without any provably changes no file.
    pub effects: Vec<Effect>,
    /// What it reads; for [`OVERWRITE`] and [`EDIT`], what is written.
    pub input: Input,
    /// A command that may run in several folders is one step for each.
    pub folder: Text,
    pub site: Rc<Site>,
    pub line: u32,
    /// The latest step that has certainly succeeded when this one runs. Any earlier step may have run.
    pub after: Option<StepId>,
    /// The latest step that has certainly failed when this one runs, as `a` in `a || b`.
    pub after_failure: Option<StepId>,
    /// For `c` in `a || b && c`, this is `b`: either `a` or its fallback `b` has succeeded when `c` runs.
    pub after_fallback: Option<StepId>,
    /// It stands in a branch or an open loop, or is one of several ways in which its command may go.
    pub is_optional: bool,
    /// Its output goes into a pipe, a file or a value, and not to the call's own.
    pub is_captured: bool,
    /// Its error messages do not reach the call's output as they are.
    pub errors_hidden: bool,
    /// A glob's `*` matches names that start with a dot too, as after `shopt -s dotglob`.
    pub globs_match_hidden: bool,
    /// For [`OVERWRITE`] and [`EDIT`]: the step that does the writing.
    pub writer: Option<StepId>,
    /// Whether it stands for an edit in place, whose result is what `writer` would print of the file.
    pub(super) is_rewrite: bool,
    /// The program is one of the project's own scripts, so its content counts and its name does not.
    pub is_own_script: bool,
    pub(super) variables: Variables,
    pub(super) overlay: Overlay,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Input {
    /// Whatever the agent's own shell reads.
    #[default]
    Terminal,
    /// One of these texts.
    Text(Rc<[Text]>),
    /// A resolved path, on the machine whose shell opened it.
    File(Rc<Machine>, Text),
}

/// A place in the tree of what runs what: the command line itself, or the inside of a wrapper, function or file.
#[derive(Debug, Clone, Default)]
pub struct Site {
    pub parent: Option<Rc<Site>>,
    /// How it is entered: `sudo`, `ssh web1`, `bash -c`.
    pub label: Text,
    /// The step that enters it.
    pub opener: Option<StepId>,
    pub machine: Rc<Machine>,
    pub language: Language,
    /// The script file that the text comes from.
    pub file: Option<Text>,
    /// The line of that file that holds the text, where the text's own lines are not the file's.
    pub text_line: Option<u32>,
    /// What runs here may outlive the call.
    pub detached: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Machine {
    pub place: Place,
    pub name: Text,
    /// A container's `source:target` words.
    pub mounts: Vec<Arg>,
    pub privileged: bool,
}

impl Machine {
    pub fn is_here(&self) -> bool {
        self.place == Place::Here
    }
}

impl Site {
    /// This site, then the one around it, and so on to the command line.
    pub fn outward(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |site| site.parent.as_deref())
    }

    /// The labels from the command line down to here.
    pub fn way(&self) -> Vec<&Text> {
        let mut labels: Vec<_> = self.outward().map(|site| &site.label).filter(|label| !label.is_empty()).collect();
        labels.reverse();
        labels
    }

    /// Where a word leads from a folder.
    pub fn path(&self, folder: &str, word: &str) -> String {
        let word = self.seen_from(folder, word);
        if self.machine.is_here() { tree::resolve(folder, &word) } else { paths::resolve(folder, &word) }
    }

    /// The path, ready to be joined to `folder`. To Windows' own shells, `\x` lies on the folder's drive.
    pub fn seen_from<'a>(&self, folder: &str, path: &'a str) -> Cow<'a, str> {
        let path = self.slashed(path);
        let is_rooted = self.language.uses_backslashes() && path.starts_with('/') && !path.starts_with("//");
        if is_rooted && paths::has_drive(folder) { format!("{}{path}", &folder[..2]).into() } else { path }
    }

    /// A path in the form of [`paths`], whichever slash this site's language uses.
    pub fn slashed<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.language.uses_backslashes() { path.replace('\\', "/").into() } else { path.into() }
    }
}

impl Step {
    pub fn prints(&self) -> Option<Prints> {
        let call = &self.call;
        let applies = |entry: &&Program| {
            entry.prints.is_some()
                && call.holds(&entry.prints_if)
                && entry.prints_with.as_ref().is_none_or(|options| call.has_only(options))
        };
        let entry = call.entries().rev().find(applies)?;
        if call.has("--help") { None } else { entry.prints }
    }

    /// What a step that stands for a write does.
    pub fn write(&self) -> Option<&Write> {
        self.effects.iter().find_map(|effect| if let Effect::Write(write) = effect { Some(&**write) } else { None })
    }

    pub fn deletion(&self) -> Option<&Deletion> {
        self.effects.iter().find_map(|effect| if let Effect::Delete(deletion) = effect { Some(deletion) } else { None })
    }

    /// Whether the shell may have changed its folder before this step.
    pub fn follows_cd(&self) -> bool {
        self.variables.get("OLDPWD").is_some()
    }

    pub fn moves(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Move(_)))
    }

    /// Where a word leads from the step's folder. Links are followed only where a `..` comes after them.
    pub fn path(&self, word: &str) -> String {
        self.site.path(&self.folder, word)
    }

    /// The absolute paths that a glob matches when the step runs; `None` if the word is no glob or they cannot be seen.
    pub fn glob_matches(&self, word: &Arg) -> Option<Vec<String>> {
        let pattern =
            paths::join(&glob::Pattern::escape(&self.folder), &self.site.seen_from(&self.folder, word.glob.as_ref()?));
        (self.site.machine.is_here() && files::on_disk(&pattern).is_some()).then(|| self.matching(&pattern))
    }

    /// The same for an absolute glob on this machine.
    pub fn matching(&self, pattern: &str) -> Vec<String> {
        self.overlay.matching(pattern)
    }

    /// What earlier steps may have moved or copied to a resolved path on this machine, or below it.
    pub fn arrivals(&self, path: &str) -> Vec<Arrival> {
        self.overlay.arrivals.at(path)
    }

    /// All that may make up a resolved path, the path itself too: where each part lies on the disk, and where by now.
    pub fn parts_of(&self, path: &str) -> Vec<(String, String)> {
        let arrived = self.arrivals(path).into_iter().map(|arrival| (arrival.on_disk, arrival.path));
        arrived.chain([(path.to_owned(), path.to_owned())]).collect()
    }

    /// The files that earlier steps may have written below a resolved path on this machine.
    pub fn written_inside(&self, folder: &str) -> impl Iterator<Item = &Text> {
        let is_file = |content: &Content| matches!(content, Content::Text(_) | Content::Appended(_));
        self.overlay.inside(folder).filter(move |path| self.overlay.contents_of(path).iter().any(is_file))
    }

    /// What earlier steps and tests tell about a resolved path on this step's machine.
    pub fn presence(&self, path: &str) -> Presence {
        self.overlay.presence(&self.site.machine, path)
    }
}
