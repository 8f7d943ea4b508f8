//! Files that are run as scripts.

use std::rc::Rc;

use super::Launch;
use super::Runner;
use crate::limits::SHELL_DEPTH;
use crate::schema::{Language, Runs};
use crate::state;
use crate::text::{Arg, Text};
use crate::trace::budget::Visited;
use crate::trace::overlay::Presence;
use crate::trace::state::{Outcome, State};
use crate::trace::step::{Site, Step, StepId};
use crate::trace::variables::Value;
use crate::trace::walker::{Frame, Walk};
use crate::world::{Context, paths, tree};

/// Folders of the project whose scripts only start an installed program, and are known by its name.
const INSTALLED: [&str; 4] = ["/node_modules/", "/vendor/", "/.venv/", "/venv/"];

impl Runner<'_, '_> {
    /// `bash FILE`, `source FILE`.
    pub fn script_file(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let Some(file) = launch.call.pick(&launch.runs.file).into_iter().next() else { return Ok(None) };
        let step = &self.walker.trace.steps[launch.id];
        let file = step.matched_names(&file).swap_remove(0);
        if !launch.runs.language.is_shell()
            && !is_as_good_as_inline(&step.path(&file), step, &self.walker.trace.context)
        {
            return Ok(None);
        }
        let (path, texts) = (step.path(&file), self.walker.trace.as_script(|trace| trace.file_text(step, &file)));
        self.run_file(launch, &file, path, texts, state)
    }

    /// A program that is named by its path and is a script, such as `./deploy.sh`.
    #[inline(never)]
    pub fn program_file(&mut self, id: StepId, frame: &Frame, state: &State) -> Walk<Option<Outcome>> {
        let step = &self.walker.trace.steps[id];
        let (call, file) = (Rc::clone(&step.call), step.call.words[0].clone());
        if !frame.site.slashed(&file).contains('/') {
            return Ok(None);
        }
        let path = step.path(&file);
        let is_made = step.presence(&path) == Presence::Made;
        let in_project =
            paths::is_within(&path, &paths::from_native(&self.walker.trace.context.cwd)) || !paths::is_absolute(&file);
        let is_own = is_made || in_project && !INSTALLED.iter().any(|folder| path.contains(folder));
        if !is_own && call.entries().next().is_some() {
            return Ok(None);
        }
        let texts = self.walker.trace.as_script(|trace| trace.file_text(step, &file));
        let Some(interpreter) =
            texts.first().map(|text| self.walker.programs.read(interpreter_words(text, &call.words)))
        else {
            return Ok(None);
        };
        let runs = interpreter.entries().rev().flat_map(|entry| &entry.runs).find(|runs| !runs.file.is_empty());
        let is_read =
            |runs: &&Runs| runs.language.is_shell() || is_as_good_as_inline(&path, step, &self.walker.trace.context);
        let Some(runs) = runs.filter(is_read) else { return Ok(None) };
        self.walker.trace.steps[id].is_own_script = is_own && runs.language.is_shell();
        self.run_file(&Launch { id, call: &interpreter, runs, frame }, &file, path, texts, state)
    }

    fn run_file(
        &mut self,
        launch: &Launch,
        file: &Arg,
        path: String,
        texts: Vec<Text>,
        state: &State,
    ) -> Walk<Option<Outcome>> {
        if texts.is_empty() {
            return Ok(None);
        }
        let Runs { same_shell, ref arguments, .. } = *launch.runs;
        let outcome = self.inside(launch, state, |walker, frame, mut state| {
            let frame = &in_file(frame, file, None);
            let arguments = launch.call.pick(arguments);
            let arguments =
                (same_shell && !arguments.is_empty()).then(|| Value::List(walker.list_of(&arguments, frame, &state)));
            if !same_shell {
                walker.runner().start_shell(launch, frame, &mut state);
            }
            walker.visit(Visited::File(path), frame.output.as_ref(), state, |walker, state| {
                walker.each_way(texts, state, |walker, text, state| {
                    walker.as_file(&text, |walker| {
                        if same_shell {
                            walker.called(arguments.clone(), false, state, |walker, state| {
                                walker.walk_text(&text, frame, state)
                            })
                        } else {
                            walker.walk_text(&text, frame, state)
                        }
                    })
                })
            })
        });
        outcome.map(Some)
    }

    /// Text that a launcher hands to a shell of its own.
    pub fn in_new_shell(&mut self, text: &Text, frame: &Frame, state: State) -> Walk {
        self.walker.subshell(frame, state, |walker, mut state| {
            walker.runner().start_process(None, &[], frame, &mut state);
            walker.hand_over(text, frame, state)
        })
    }
}

/// A program in another language than a shell's is read only if this command or this conversation has written it.
fn is_as_good_as_inline(path: &str, step: &Step, context: &Context) -> bool {
    if step.presence(path) == Presence::Made {
        return true;
    }
    let Some(conversation) = &context.conversation else { return false };
    let scripts = state::State::of(context).map(|state| state.scripts(conversation)).unwrap_or_default();
    step.site.machine.is_here() && !scripts.is_empty() && scripts.contains(&tree::real(path))
}

/// The frame for the content of a file, which starts its own count of handovers.
pub fn in_file(frame: &Frame, file: &str, text_line: Option<u32>) -> Frame {
    let language = if text_line.is_some() { Language::Bash } else { frame.site.language };
    // A process substitution or the input is text from another shell, not a file.
    let handovers = if file.starts_with("/dev/") { (frame.handovers + 1).min(SHELL_DEPTH) } else { 0 };
    let site = Site { file: Some(file.into()), text_line, language, ..(*frame.site).clone() };
    Frame { site: Rc::new(site), handovers, ..frame.clone() }
}

/// The command line that the system makes of a script's, by its extension or its `#!` line.
fn interpreter_words(text: &str, words: &[Arg]) -> Vec<Arg> {
    let line = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let is_env = |word: &&str| paths::file_name(word) == "env" || word.starts_with('-') || word.contains('=');
    let mut interpreter: Vec<Arg> = line.split_whitespace().skip_while(is_env).map(Arg::from).collect();
    match words[0].rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).as_deref() {
        Some("ps1") => interpreter = vec!["powershell:script".into()],
        Some("bat" | "cmd") => interpreter = vec!["cmd:batch".into()],
        _ if interpreter.is_empty() => interpreter.push("sh".into()),
        _ => {}
    }
    interpreter.into_iter().chain(words.iter().cloned()).collect()
}
