//! Works out what a script would run, without running anything: an abstract interpreter of the shell.
//!
//! The [`walker`] takes a [`state::State`] through each node and returns the states in which it succeeds and fails.
//! Branches are joined again, so a variable holds each value that it may have. What is not known is a hole in the text.

mod arrivals;
mod bash;
mod budget;
mod calls;
mod changes;
mod choices;
mod cmd;
mod control;
mod exported;
mod folders;
pub mod git;
mod globs;
mod launch;
mod loops;
mod origins;
mod output;
mod overlay;
mod placements;
mod powershell;
mod record;
mod regex;
mod removals;
mod scope;
mod shell;
mod state;
mod step;
mod streams;
mod tasks;
mod texts;
mod variables;
mod walker;
mod wildcards;

pub use arrivals::Arrival;
pub use output::Source;
pub use overlay::Presence;
pub use record::Trace;
pub use step::{Input, Machine, OVERWRITE, Site, Step, StepId};

use std::rc::Rc;

use state::State;
use walker::{Frame, Walk, Walker};

use crate::bytes;
use crate::limits::Unjudged;
use crate::programs::Programs;
use crate::schema::Language;
use crate::syntax::{self, FileChange, Script};
use crate::world::{Context, paths};

/// What a tool call would do.
#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// Text for a shell.
    Script(&'a str, Language),
    /// A program and its arguments.
    Argv(&'a [String]),
    /// What a file tool or a patch does.
    Changes(&'a [FileChange]),
}

pub fn trace(action: Action, programs: &Programs, context: &Context) -> Result<Trace, Unjudged> {
    let mut walker = Walker::new(programs, context);
    let folders = context.other_folders.iter().chain([&context.cwd]);
    let state = State::new(folders.map(|folder| paths::from_native(folder).into()).collect());
    match action {
        Action::Script(text, Language::Powershell) => {
            let text = &*bytes::to_text(text.as_bytes());
            let reading = syntax::powershell::parse(text)?;
            // What PowerShell's reader makes of the rest of a bash script would only mislead.
            if reading.valid || !reading.looks_like_bash {
                walker.command_line(&reading.script, text, Language::Powershell, state.clone())?;
            }
            if !reading.valid || reading.looks_like_bash {
                walker.command_line(&syntax::parse(text, Language::Bash, context)?, text, Language::Bash, state)?;
            }
        }
        Action::Script(text, language) => {
            let text = &*bytes::to_text(text.as_bytes());
            let language = if language == Language::Bash && runs_zsh(context) { Language::Zsh } else { language };
            walker.command_line(&syntax::parse(text, language, context)?, text, language, state)?
        }
        Action::Argv([]) => {}
        Action::Argv(words) => {
            _ = walker.runner().run_program(
                words.iter().map(|word| bytes::to_text(word.as_bytes()).as_ref().into()).collect(),
                &Frame::default(),
                state,
            )?
        }
        Action::Changes(changes) => _ = walker.apply_tool(changes, state)?,
    }
    walker.trace.spelling = action.spelling();
    Ok(walker.trace)
}

impl Action<'_> {
    /// What the call spells out. A file's new content is never shown, and may be large.
    fn spelling(self) -> String {
        match self {
            Self::Script(text, _) => text.into(),
            Self::Argv(words) => words.join(" "),
            Self::Changes(_) => String::new(),
        }
    }
}

fn runs_zsh(context: &Context) -> bool {
    context.uses_login_shell
        && context.variable("SHELL").is_some_and(|shell| paths::file_name(&shell).starts_with("zsh"))
}

impl Walker<'_> {
    fn command_line(&mut self, script: &Script, text: &str, language: Language, state: State) -> Walk<()> {
        let mut frame = Frame::default();
        Rc::make_mut(&mut frame.site).language = language;
        self.trace.budget.earn(text);
        let outcome = self.walk(script, &frame, state)?;
        let mut ending = self.end_shell(outcome, &frame)?;
        self.trace.last_folders.extend(ending.states().flat_map(|state| state.folders.iter().cloned()));
        Ok(())
    }
}
