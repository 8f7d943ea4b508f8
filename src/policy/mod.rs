//! The rules in force: the built-in guards, and what the policy files add and change.

pub mod built_in;
mod examples;
mod exception;
mod file;
mod levels;
pub mod names;
mod newer;
pub mod places;
mod protect;
mod repair;
mod saving;
mod trust;
mod validate;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(test)]
pub use examples::example;
pub use exception::Exception;
pub use file::{Layer, PolicyFile};
pub use levels::Level;
pub use protect::{PROTECT, Protected};
pub use repair::repairs_project_file;
pub use saving::Saving;
pub use trust::Trust;

use crate::effects::Effect;
use crate::limits::Unjudged;
use crate::programs::{Invocation, Programs, names_program};
use crate::schema::{Rule, Tool, split_programs};
use crate::trace::{Step, Trace};
use crate::world::{Context, files};

/// The guard under which the rules of policy files are reported.
pub const OWN_RULES: &str = "policy";
/// Readback is no guard, but is switched on and off like one.
pub const READBACK: &str = "readback";

/// The default is the built-in guards alone.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub(crate) programs: Programs,
    /// In the order of their layers.
    files: Vec<Arc<PolicyFile>>,
    /// The programs that the files' rules name, so that any other command pays for none of those rules.
    ruled_programs: Vec<String>,
    /// Whether one of those names has a wildcard.
    rules_any_program: bool,
    protects_paths: bool,
    /// If there are any, all other guards and rules are off.
    only: Vec<String>,
}

impl Policy {
    /// Reads the organisation's, the user's and the project's files.
    pub fn load(context: &Context) -> Result<Self, Unjudged> {
        Self::from_files(places::existing(context), context)
    }

    /// Like [`Policy::load`], with this file in place of the user's.
    pub fn with_user_file(path: &Path, context: &Context) -> Result<Self, Unjudged> {
        let mut sources = places::existing(context);
        sources.retain(|&(layer, _)| layer != Layer::User);
        sources.push((Layer::User, path.into()));
        Self::from_files(sources, context)
    }

    /// Reads these files and no others.
    pub fn from_files(mut sources: Vec<(Layer, PathBuf)>, context: &Context) -> Result<Self, Unjudged> {
        sources.sort_by_key(|&(layer, _)| layer);
        let mut policy = Self::default();
        for (layer, path) in sources {
            let text = files::read_text(&path).map_err(|error| unreadable(&path, &error))?;
            policy.add(Arc::new(PolicyFile::parse(&text, layer, path, &policy.files, context)?));
        }
        Ok(policy)
    }

    /// Leaves only these guards or rules in force; all of them if none is named.
    pub fn restricted_to(self, names: &[String]) -> Result<Self, Unjudged> {
        for name in names {
            names::check_among(name, &self.files, &[])
                .map_err(|fault| Unjudged::Policy(format!("--guard: {fault}")))?;
        }
        Ok(Self { only: names.to_vec(), ..self })
    }

    /// A sentence for each file that needs a newer release, on what is skipped in it.
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| file.skipped.as_deref())
    }

    /// The organisation's file alone, which holds even while another one does not load.
    pub fn of_organisation(context: &Context) -> Result<Self, Unjudged> {
        let mut sources = places::existing(context);
        sources.retain(|&(layer, _)| layer == Layer::Organisation);
        Self::from_files(sources, context)
    }

    /// The file in which the organisation wants a copy of each line of the log.
    pub fn log_copy(&self) -> Option<&str> {
        self.files.iter().find(|file| file.layer == Layer::Organisation)?.log_copy.as_deref()
    }

    pub fn files(&self) -> &[Arc<PolicyFile>] {
        &self.files
    }

    /// The rules whose words the command matches, each with the name of its guard.
    pub(crate) fn matching<'a>(&'a self, call: &'a Invocation) -> impl Iterator<Item = (&'a str, &'a Rule)> {
        let is_ruled = self.rules_any_program || self.ruled_programs.iter().any(|name| call.program == name.as_str());
        let files = if is_ruled { &self.files[..] } else { &[] };
        let own = files.iter().flat_map(|file| &file.rules).map(|rule| (OWN_RULES, rule));
        let own = own.filter(|(_, rule)| rule.patterns.iter().any(|pattern| call.matches(pattern)));
        let matched = built_in::matching(call).chain(own);
        matched.filter(|(_, rule)| !rule.unless.iter().any(|pattern| call.holds(pattern)) && !call.is_inert())
    }

    /// The MCP tools that the files describe, an earlier layer's first.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.files.iter().flat_map(|file| &file.tools)
    }

    /// The rules that a step may break: by its words, and by the files that it changes.
    pub(crate) fn rules_for<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = (&'a str, &'a Rule)> {
        // Only a user's rule can mean one of the project's scripts by its name.
        let by_words = self.matching(&step.call).filter(|&(guard, _)| !step.is_own_script || guard == OWN_RULES);
        let is_at_stake = self.protects_paths && step.effects.iter().any(Effect::may_change_files);
        let by_effects: Vec<_> = if is_at_stake { built_in::for_changes().collect() } else { Vec::new() };
        by_words.chain(by_effects)
    }

    /// Describing a program wrongly can hide what it does. So when the trace rests on the wrappers of a file that may
    /// only tighten, the call must be judged under this policy too, which lacks them.
    pub(crate) fn without_doubtful_wrappers(&self, trace: Option<&Trace>) -> Option<Self> {
        let is_used = |name: &String| {
            trace.is_none_or(|trace| trace.steps.iter().any(|step| names_program(name, &step.call.program)))
        };
        let may_loosen = |file: &PolicyFile| file.layer == self.files[0].layer && file.layer != Layer::Project;
        let doubtful = self.files.iter().rposition(|file| {
            !may_loosen(file) && file.wrappers.iter().any(|wrapper| wrapper.name.iter().any(is_used))
        })?;
        let mut plain = Self { only: self.only.clone(), ..Self::default() };
        for (index, file) in self.files.iter().enumerate() {
            let stripped = || Arc::new(PolicyFile { wrappers: Vec::new(), ..PolicyFile::clone(file) });
            plain.add(if index < doubtful { Arc::clone(file) } else { stripped() });
        }
        Some(plain)
    }

    fn add(&mut self, file: Arc<PolicyFile>) {
        file.wrappers.iter().for_each(|wrapper| self.programs.declare(wrapper.clone()));
        let patterns = file.rules.iter().flat_map(|rule| rule.patterns.iter());
        for program in patterns.flat_map(|pattern| split_programs(pattern).0) {
            self.rules_any_program |= program.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['));
            self.ruled_programs.push(program.to_ascii_lowercase());
        }
        self.protects_paths |= !file.protected.paths.is_empty();
        self.files.push(file);
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Unjudged {
    Unjudged::Policy(format!("{}: {error}", path.display()))
}
