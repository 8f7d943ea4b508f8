//! Running a program, and following it to whatever it runs in turn.

mod fd;
mod git;
mod lists;
mod process;
pub mod scripts;

use std::rc::Rc;

pub(super) use git::GitSettings;

use super::state::{Outcome, State};
use super::step::{Input, StepId};
use super::tasks::Tasks;
use super::walker::{Frame, Walk, Walker};
use super::wildcards;
use crate::programs::{Invocation, STDIN};
use crate::schema::{Launcher, Prints, Runs};
use crate::syntax::cmd;
use crate::text::{Arg, Text};

/// A step that runs something, and the entry of its data that says how.
#[derive(Clone, Copy)]
pub struct Launch<'l> {
    pub id: StepId,
    pub call: &'l Invocation,
    pub runs: &'l Runs,
    pub frame: &'l Frame,
}

/// The walker, with the ways in which programs run others.
pub struct Runner<'w, 'a> {
    walker: &'w mut Walker<'a>,
}

impl<'a> Walker<'a> {
    pub fn runner(&mut self) -> Runner<'_, 'a> {
        Runner { walker: self }
    }
}

impl Runner<'_, '_> {
    pub fn run_program(&mut self, words: Vec<Arg>, frame: &Frame, state: State) -> Walk {
        self.walker.descend(|walker| {
            walker
                .in_each_folder(words, state, &mut |walker, words, state| walker.runner().run_here(words, frame, state))
        })
    }

    fn run_here(&mut self, mut words: Vec<Arg>, frame: &Frame, state: State) -> Walk {
        words[1..].iter_mut().for_each(wildcards::spread);
        let call = self.walker.programs.read(words);
        if let Some(commands) = separate_commands(&call) {
            return self
                .walker
                .in_turn(commands, state, |walker, words, state| walker.runner().run_program(words, frame, state));
        }
        let id = self.walker.record(call, frame, &state)?.id;
        let mut outcome = match self.follow(id, frame, &state)? {
            Some(outcome) => outcome,
            None => self.opaque(id, frame, state.clone())?,
        };
        self.walker.change_files(id, frame, &state, &mut outcome)?;
        Ok(self.walker.bash().finish_builtin(id, frame, outcome))
    }

    /// The outcome of a step that runs nothing known.
    pub fn opaque(&mut self, id: StepId, frame: &Frame, mut state: State) -> Walk {
        let prints = self.walker.trace.steps[id].prints();
        if frame.output.is_some() && prints != Some(Prints::Nothing) {
            let line = self.walker.trace.output_line(id)?;
            self.walker.print(frame.output.as_ref(), line, &mut state);
        }
        Ok(Outcome::either(state).of_step(id))
    }

    /// `None` if the step runs nothing that can be seen.
    fn follow(&mut self, id: StepId, frame: &Frame, state: &State) -> Walk<Option<Outcome>> {
        let call = Rc::clone(&self.walker.trace.steps[id].call);
        if let Some(outcome) = self.program_file(id, frame, state)? {
            return Ok(Some(outcome));
        }
        let (entries, mut beside) = (call.entries().rev().flat_map(|entry| &entry.runs), None);
        for runs in entries.filter(|runs| call.holds(&runs.pattern) && !call.is_inert()) {
            if runs.launcher.is_none()
                && [&runs.command, &runs.script, &runs.file].iter().all(|template| template.is_empty())
            {
                break;
            }
            if !runs.needs.is_empty() && call.pick(&runs.needs).is_empty() {
                continue;
            }
            let state = beside.as_ref().unwrap_or(state);
            match self.launch(&Launch { id, call: &call, runs, frame }, state)? {
                Some(outcome) if runs.besides => beside = Some(self.walker.merged_or(outcome, state)),
                Some(outcome) => return Ok(Some(outcome)),
                None => {}
            }
        }
        beside.map(|state| self.opaque(id, frame, state)).transpose()
    }

    /// `None` if this entry of the data does not fit.
    fn launch(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let Launch { call, runs, .. } = *launch;
        match runs.launcher {
            Some(Launcher::Split) => return self.split_command(launch, state),
            Some(Launcher::Xargs) => return self.xargs(launch, state).map(Some),
            Some(Launcher::Lines) => return self.lines(launch, state),
            Some(Launcher::Parallel) => return self.parallel(launch, state).map(Some),
            Some(Launcher::Schedule) => return self.schedule(launch, state),
            Some(Launcher::Find) => return self.find(launch, state),
            Some(Launcher::Fd) => return self.wrapped_command(launch, fd::as_find(call), state),
            Some(Launcher::Keys) => return self.keys(launch, state),
            Some(Launcher::PackageScript) => return Tasks { walker: self.walker, launch }.package_script(state),
            Some(Launcher::Concurrently) => return self.concurrently(launch, state),
            Some(Launcher::Parts) => return self.parts(launch, state),
            Some(Launcher::GitAlias) => return self.git_alias(launch, state),
            Some(Launcher::GitSubmodules) => return self.git_submodules(launch, state),
            Some(Launcher::Make) => return Tasks { walker: self.walker, launch }.make(state),
            Some(Launcher::Just) => return Tasks { walker: self.walker, launch }.just(state),
            Some(Launcher::Strings) => return self.strings(launch, state),
            Some(Launcher::Powershell) => return self.walker.powershell().start_powershell(launch, state),
            Some(Launcher::Cmd) => return self.walker.cmd().start_cmd(launch, state),
            Some(Launcher::CommandLine) => return self.walker.cmd().start_program(launch, state),
            // Only PowerShell has script blocks, and follows them itself.
            Some(Launcher::Block) => return Ok(None),
            None => {}
        }
        if !runs.command.is_empty() {
            return self.wrapped_command(launch, call.pick(&runs.command), state);
        }
        if !runs.file.is_empty() {
            return self.script_file(launch, state);
        }
        if runs.script == STDIN {
            return self.input_as_script(launch, state);
        }
        let mut words = call.pick(&runs.script);
        if runs.quotes && words.len() > 1 {
            words = words.iter().map(|word| cmd::quote(word).as_ref().into()).collect();
        }
        if words.is_empty() { Ok(None) } else { self.scripts(launch, vec![joined(&words)], state) }
    }

    pub fn input_as_script(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let texts = self.walker.trace.as_script(|trace| trace.read_input(&launch.frame.input.input, &state.overlay));
        // The shell uses its input up, so its commands do not read their own text.
        self.scripts(&Launch { frame: &launch.frame.reading(Input::text("")), ..*launch }, texts, state)
    }

    pub fn wrapped_command(&mut self, launch: &Launch, mut words: Vec<Arg>, state: &State) -> Walk<Option<Outcome>> {
        let is_assignment =
            |word: &&Arg| launch.runs.assignments && word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        let assignments: Vec<Arg> = words.drain(..words.iter().take_while(is_assignment).count()).collect();
        if words.is_empty() {
            return Ok(None);
        }
        let outcome = self.inside(launch, state, |walker, frame, mut state| {
            assignments.iter().for_each(|word| _ = walker.export_word(word, &mut state));
            if launch.runs.same_shell {
                walker.bash().run_builtin_or_program(words, frame, state)
            } else {
                walker.runner().run_program(words, frame, state)
            }
        });
        outcome.map(Some)
    }

    /// Hands one of the texts to the program's shell.
    pub fn scripts(&mut self, launch: &Launch, texts: Vec<Text>, state: &State) -> Walk<Option<Outcome>> {
        if texts.is_empty() {
            return Ok(None);
        }
        let outcome = self.inside(launch, state, |walker, frame, mut state| {
            if !launch.runs.same_shell {
                walker.runner().start_shell(launch, frame, &mut state);
            }
            walker.each_way(texts, state, |walker, text, state| walker.hand_over(&text, frame, state))
        });
        outcome.map(Some)
    }
}

pub(super) fn joined(words: &[Arg]) -> Text {
    match words {
        [word] => word.text.clone(),
        _ => words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ").into(),
    }
}

/// `tmux a \; b` as `tmux a` and `tmux b`.
fn separate_commands(call: &Invocation) -> Option<Vec<Vec<Arg>>> {
    let separator = call.entries().map(|entry| entry.separator.as_str()).find(|separator| !separator.is_empty())?;
    let commands = call.words[1..].split(|word| word.text == separator);
    let commands: Vec<_> = commands.map(|words| [&call.words[..1], words].concat()).collect();
    (commands.len() > 1).then_some(commands)
}
