//! One command of cmd: a program, or a built-in, which the data knows as `cmd:NAME`.

use super::Cmd;
use super::Jump;
use crate::programs::Invocation;
use crate::syntax::{Command, cmd};
use crate::text::{Arg, Hole, Text};
use crate::trace::choices::Choices;
use crate::trace::globs::with_wildcards;
use crate::trace::launch::joined;
use crate::trace::state::{Outcome, State};
use crate::trace::streams::assume_absent;
use crate::trace::variables::List;
use crate::trace::walker::{Frame, Walk};

/// A built-in's name ends at any of these, as in `cd..` and `rd/s/q`.
const AFTER_NAME: [char; 9] = [' ', '\t', '/', '\\', '.', ',', ';', '=', ':'];

/// Options need no spaces between them.
fn separate_options(word: String) -> Vec<String> {
    let is_cluster = word.starts_with('/')
        && word[1..].split('/').all(|option| option.split(':').next().is_some_and(|name| name.len() == 1));
    if is_cluster { word[1..].split('/').map(|option| format!("/{option}")).collect() } else { vec![word] }
}

impl Cmd<'_, '_> {
    pub fn command(&mut self, command: &Command, frame: &Frame, state: State) -> Walk {
        let line = command.words.first().and_then(|line| line.as_literal()).unwrap_or_default();
        let lines = self.expand_percents(line, frame, &state);
        self.walker.line = command.line;
        self.walker.redirected(&command.redirects, frame, state, |walker, frame, state| {
            walker.each_way(lines.iter(), state, |walker, line, state| walker.cmd().line(line, frame, state))
        })
    }

    fn line(&mut self, line: &str, frame: &Frame, state: State) -> Walk {
        let line = line.trim_start();
        let (name, rest) = line.split_at(line.find(AFTER_NAME).unwrap_or(line.len()));
        // `copy.bat` is a file.
        let is_file = rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        let builtin = if is_file { None } else { self.walker.programs.own_command("cmd", name) };
        let Some(builtin) = builtin else {
            return self.run_command_line(line, frame, state);
        };
        match &*builtin.program {
            "cmd:call" if !rest.trim_start().starts_with(':') => {
                self.walker.descend(|walker| walker.cmd().call(rest, frame, state))
            }
            "cmd:start" => self.start(rest, frame, state),
            _ => self.builtin(builtin, rest, frame, state),
        }
    }

    fn builtin(&mut self, builtin: Invocation, rest: &str, frame: &Frame, mut state: State) -> Walk {
        let arguments: Vec<Arg> = cmd::plain_words(rest)
            .into_iter()
            .flat_map(separate_options)
            .map(|word| with_wildcards(word.into()))
            .collect();
        let path =
            || joined(&Vec::from_iter(arguments.iter().filter(|word| !word.eq_ignore_ascii_case("/d")).cloned()));
        Ok(match builtin.program.trim_start_matches("cmd:") {
            "if" => self.test(&arguments, frame, state),
            "set" => self.set(rest.trim_start(), state),
            "cd" if !path().is_empty() => self.walker.change_folder(Some(&path()), frame, state),
            "pushd" => self.walker.push_folder(Some(&path()), frame, state),
            "popd" => self.walker.pop_folder(state),
            "echo" => {
                let line = format!("{}\n", rest.get(1..).unwrap_or_default());
                self.walker.print(frame.output.as_ref(), line.into(), &mut state);
                Outcome::ok(state)
            }
            "exit" => {
                self.walker.exit(Outcome::either(state));
                Outcome::default()
            }
            "goto" => {
                self.walker.shell.jumps.push(Jump::to(&path(), None, state));
                Outcome::default()
            }
            "call" if let Some((label, passed)) = arguments.split_first() => {
                let passed = List { items: passed.iter().map(|word| word.text.clone()).collect(), open: false };
                self.walker.shell.jumps.push(Jump::to(label, Some(passed), state.clone()));
                Outcome::either(state)
            }
            _ => self.walker.runner().run_program([builtin.words, arguments].concat(), frame, state)?,
        })
    }

    /// `call` fills the variables in once more, with what its own line has set.
    fn call(&mut self, line: &str, frame: &Frame, state: State) -> Walk {
        if !line.contains('%') || !self.walker.trace.budget.can_copy(line.len()) {
            return self.line(line, frame, state);
        }
        let line_start = self.walker.shell.line_start.take();
        let lines = self.expand_percents(line, frame, &state);
        self.walker.shell.line_start = line_start;
        self.walker.each_way(lines.iter(), state, |walker, line, state| walker.cmd().line(line, frame, state))
    }

    /// `start ["title"] [options] command`
    fn start(&mut self, mut rest: &str, frame: &Frame, state: State) -> Walk {
        let mut has_title = false;
        loop {
            rest = rest.trim_start();
            let (word, after) = cmd::first_word(rest);
            rest = match &*word.to_lowercase() {
                "/d" | "/node" | "/affinity" => cmd::first_word(after).1,
                _ if rest.starts_with('/') || (rest.starts_with('"') && !std::mem::replace(&mut has_title, true)) => {
                    after
                }
                _ => break,
            };
        }
        let frame = &frame.inside("start", None, |site| site.detached = true);
        self.walker
            .descend(|walker| walker.subshell(frame, state, |walker, state| walker.cmd().line(rest, frame, state)))
    }

    fn set(&mut self, text: &str, mut state: State) -> Outcome {
        let (is_computed, text) =
            if text.starts_with('/') { (true, cmd::first_word(text).1.trim_start()) } else { (false, text) };
        let text =
            text.strip_prefix('"').map_or(text, |inner| inner.rsplit_once('"').map_or(inner, |(inner, _)| inner));
        if let Some((name, value)) = text.split_once('=') {
            let value = if is_computed { Text::unknown() } else { value.into() };
            self.set_environment_value(name.trim_end_matches(['+', '-', '*']), &Choices::one(value), &mut state);
        }
        Outcome::either(state)
    }

    fn test(&mut self, words: &[Arg], frame: &Frame, state: State) -> Outcome {
        let lower: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
        let (ignores_case, skipped) =
            if lower.first().is_some_and(|first| first == "/i") { (true, 1) } else { (false, 0) };
        match (&lower.iter().map(String::as_str).collect::<Vec<_>>()[skipped..], &words[skipped..]) {
            (["exist", _], [_, path]) => {
                let mut outcome = Outcome::either(state);
                outcome.failed.iter_mut().for_each(|state| assume_absent(path, frame, state));
                outcome
            }
            (["defined", name], _) => {
                let values = self.environment_value(name, &state);
                self.is_filled(values.only().unwrap_or(&Text::unknown()), state)
            }
            ([_, "==" | "equ", ""], [text, ..]) => self.is_filled(text, state).negated(),
            ([_, "neq", ""], [text, ..]) => self.is_filled(text, state),
            ([one, sign @ ("==" | "equ" | "neq"), other], [left, _, right]) if left.is_known() && right.is_known() => {
                let is_equal = if ignores_case { one == other } else { left == right };
                Outcome::with_status(state, Some(is_equal != (*sign == "neq")))
            }
            _ => Outcome::either(state),
        }
    }

    /// Succeeds where the text is not empty, and then a variable that nothing sets is known to have a value.
    fn is_filled(&mut self, text: &Text, state: State) -> Outcome {
        let mut outcome = Outcome::with_status(state, text.known().map(|text| !text.is_empty()));
        if let (Some(state), Some(Hole::Unset(_))) = (&mut outcome.ok, Hole::lone(text)) {
            let name = self.walker.trace.name_holes(text);
            self.set_environment_value(name.trim_start_matches('$'), &Choices::unknown(), state);
            self.walker.shell.line_start = Some(state.variables.clone());
        }
        outcome
    }
}
