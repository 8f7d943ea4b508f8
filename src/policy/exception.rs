//! An exception lifts one finding, never the rest of the command.

use std::io::{self, ErrorKind};
use std::iter;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Level, Policy};
use crate::programs::Invocation;
use crate::redact;
use crate::schema::Lines;
use crate::secret::Secrets;
use crate::state::write_atomically;
use crate::text::is_known;
use crate::trace::{Input, Machine, OVERWRITE, Step, Trace};
use crate::world::git::{Repository, in_main_worktree};
use crate::world::{Context, files, paths, tree};

/// All that it states must fit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// A guard or one rule.
    pub guard: String,
    #[serde(default, rename = "match", skip_serializing_if = "<[String]>::is_empty")]
    pub patterns: Lines,
    /// The whole command, word for word.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// A command, word for word, that leads to the finding, such as the one that starts a project's script.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub through: Vec<String>,
    /// A folder of this machine in or below which the command runs.
    pub under: Option<String>,
    /// The remote machine or the container on which it runs.
    pub on: Option<String>,
    /// For whoever reads the file.
    pub reason: Option<String>,
}

/// A command, and where it runs.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub call: &'a Invocation,
    pub folder: &'a str,
    pub machine: &'a Machine,
}

impl Exception {
    /// The narrowest exception that lifts a finding in this step, or why none would be narrow enough.
    pub fn for_step(name: String, step: &Step, trace: &Trace) -> Result<Self, &'static str> {
        Self::for_words(name.clone(), step, trace).or_else(|why| {
            let script = Self::for_words(name, starter_of_script(step, trace).ok_or(why)?, trace)?;
            Ok(Self { through: script.words, words: Vec::new(), ..script })
        })
    }

    fn for_words(name: String, step: &Step, trace: &Trace) -> Result<Self, &'static str> {
        let words: Vec<String> = step.call.words.iter().map(|word| word.text.to_string()).collect();
        let machine = &step.site.machine;
        let place = if machine.is_here() { &step.folder } else { &machine.name };
        if !(words.iter().all(|word| is_known(word)) && is_known(place)) || place.is_empty() {
            return Err("part of the command is only known when it runs");
        }
        if matches!(step.input, Input::Text(_) | Input::File(..)) && step.writer.is_none() {
            return Err("what the command does depends on its input");
        }
        // Its name in place of the value would let every other value through too.
        if trace.hides_words_of(step) {
            return Err("part of the command comes from a file or the environment, and may be secret");
        }
        let line = words.join(" ");
        if redact::holds_secret(&line) || !Secrets::near(&trace.context).find(line.as_bytes()).is_empty() {
            return Err("the command holds a secret");
        }
        let (under, on) = if machine.is_here() {
            (Some(in_main_worktree(place, &trace.context)), None)
        } else {
            (None, Some(place.to_string()))
        };
        Ok(Self { guard: name, words, under, on, ..Self::default() })
    }

    /// Exceptions for what these files hold.
    pub fn for_files(name: &str, files: &[String]) -> Vec<Self> {
        let exception =
            |file: &String| Self { guard: name.into(), words: vec![OVERWRITE.into(), file.clone()], ..Self::default() };
        files.iter().map(exception).collect()
    }

    /// Adds the exception to the end of a policy file that lacks it, leaving the rest as it is written.
    pub fn add_to(&self, path: &Path) -> io::Result<()> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Present {
            exception: Vec<Exception>,
        }

        let mut text = match files::read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text?,
        };
        let present = |text: &str| toml::from_str::<Present>(text).map_err(io::Error::other);
        if present(&text)?.exception.contains(self) {
            return Ok(());
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(io::Error::other("it is not UTF-8, and writing it back would lose characters"));
        }
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if !text.is_empty() {
            text.push_str(&line_end.repeat(if text.ends_with('\n') { 1 } else { 2 }));
        }
        text.push_str(&self.to_toml()?.replace('\n', line_end));
        // An inline `exception = [...]` cannot be continued this way.
        present(&text)?;
        write_atomically(path, text.as_bytes())
    }

    pub fn to_toml(&self) -> io::Result<String> {
        Ok(format!("[[exception]]\n{}", toml::to_string(self).map_err(io::Error::other)?))
    }

    /// What it covers, for people.
    pub fn scope(&self) -> String {
        let commands = self.patterns.iter().cloned().chain([self.words.join(" ")]).filter(|text| !text.is_empty());
        let mut parts: Vec<_> = commands.map(|command| format!("`{command}`")).collect();
        if parts.is_empty() {
            parts.push("any command".into());
        }
        if !self.through.is_empty() {
            parts.push(format!("that `{}` runs", self.through.join(" ")));
        }
        parts.extend(self.under.iter().map(|folder| format!("under {folder}")));
        parts.extend(self.on.iter().map(|machine| format!("on {machine}")));
        parts.join(" ")
    }

    /// An exception in the file of a `project` holds on this machine only inside that.
    pub(super) fn fits(&self, place: Place, project: Option<&str>, context: &Context) -> bool {
        self.through.is_empty() && self.fits_words(place.call) && self.fits_place(place, project, context)
    }

    pub(super) fn fits_step(&self, step: &Step, project: Option<&str>, trace: &Trace) -> bool {
        if self.through.is_empty() {
            return self.fits(step.into(), project, &trace.context);
        }
        let fits = |opener: &Step| {
            has_words(&opener.call, &self.through) && self.fits_place(opener.into(), project, &trace.context)
        };
        self.fits_words(&step.call) && trace.openers(step).any(fits)
    }

    fn fits_words(&self, call: &Invocation) -> bool {
        (self.patterns.is_empty() || self.patterns.iter().any(|pattern| call.matches(pattern)))
            && (self.words.is_empty() || has_words(call, &self.words))
    }

    fn fits_place(&self, Place { folder, machine, .. }: Place, project: Option<&str>, context: &Context) -> bool {
        if !machine.is_here() {
            let is_under = |under: &String| is_known(folder) && paths::is_within(&paths::resolve("/", folder), under);
            return match &self.on {
                Some(name) => machine.name == name.as_str() && self.under.as_ref().is_none_or(is_under),
                None => self.under.is_none(),
            };
        }
        self.on.is_none()
            && self.under.as_deref().into_iter().chain(project).all(|under| lies_under(folder, under, context))
    }
}

impl Policy {
    /// A rule's level for what a step finds in a file, which an exception names as it does a write: `> PATH`.
    pub(crate) fn level_of_file(&self, guard: &str, rule: &str, file: &str, context: &Context) -> Level {
        self.level(guard, rule, &self.programs.read(vec![OVERWRITE.into(), file.into()]), context)
    }
}

impl<'a> From<&'a Step> for Place<'a> {
    fn from(step: &'a Step) -> Self {
        Self { call: &step.call, folder: &step.folder, machine: &step.site.machine }
    }
}

fn has_words(call: &Invocation, words: &[String]) -> bool {
    call.words.iter().map(|word| &*word.text).eq(words)
}

/// The command of the call itself that starts the project's script in which the step stands, as `npm run seed` does.
fn starter_of_script<'a>(step: &'a Step, trace: &'a Trace) -> Option<&'a Step> {
    let chain = || iter::once(step).chain(trace.openers(step));
    let (inner, starter) = chain().zip(chain().skip(1)).find(|(_, outer)| outer.site.file.is_none())?;
    let cwd = paths::from_native(&trace.context.cwd);
    let project =
        Repository::containing(&cwd, &trace.context).and_then(|it| it.root).unwrap_or_else(|| tree::real(&cwd));
    let file = tree::real(&paths::resolve(&cwd, inner.site.file.as_ref()?));
    (starter.site.machine.is_here() && paths::is_within(&file, &project)).then_some(starter)
}

/// A folder of a linked worktree also counts as the same folder of the main one.
fn lies_under(folder: &str, under: &str, context: &Context) -> bool {
    // Hosts report the folder with its links resolved, and people write it as they know it.
    let is_under = |folder: &str| paths::is_within(folder, &tree::real(under)) || paths::is_within(folder, under);
    is_known(folder) && (is_under(&tree::real(folder)) || is_under(&in_main_worktree(folder, context)))
}
