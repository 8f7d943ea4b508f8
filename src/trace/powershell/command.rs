//! A command: whether its name is a function's, an alias, a cmdlet's or a program's.

use std::rc::Rc;

use super::PowerShell;
use super::conditions::note_status;
use super::object::Object;
use super::words::{Words, splatted};
use crate::programs::Invocation;
use crate::schema::Launcher;
use crate::syntax::expression::{Block, Expression};
use crate::syntax::{Command, Word, cmd};
use crate::text::{Arg, Text};
use crate::trace::choices::{Choice, Choices, combinations};
use crate::trace::state::{Outcome, State};
use crate::trace::variables::Value;
use crate::trace::walker::{Frame, Walk};

/// The data that reads a file into the calling shell.
pub const DOT_SOURCE: &str = "powershell:dot-source";
/// What PowerShell tries, in this order, after a path that has no extension.
const SCRIPT_EXTENSIONS: [&str; 3] = [".ps1", ".bat", ".cmd"];

impl PowerShell<'_, '_> {
    pub fn command(&mut self, command: &Command, frame: &Frame, mut state: State) -> Walk {
        let dotted = command.words.len() > 1 && command.words[0].bare() == Some(".");
        let words = &command.words[usize::from(dotted)..];
        let mut cells = Vec::new();
        for word in words {
            cells.push(self.argument_objects(word, frame, &mut state)?);
        }
        self.walker.line = command.line;
        self.walker.redirected(&command.redirects, frame, state, |walker, frame, state| {
            walker.each_way(combinations(&cells), state, |walker, way, state| {
                let is_spread =
                    |word: &Word| matches!(word.expression(), Some(Expression::Splat(_) | Expression::Verbatim(_)));
                let is_list = |word: &Word| matches!(word.expression(), Some(Expression::List(_)));
                // A program gets `a,b` as it is written.
                let keeps_commas = words.iter().any(is_list) && walker.powershell().names_program(&way[0], &state);
                let spread = |(value, word): (Object, &Word)| match value {
                    _ if is_spread(word) => splatted(&value),
                    Object::List(_) if keeps_commas && is_list(word) => vec![Object::Text(value.joined(","))],
                    _ => vec![value],
                };
                let all: Vec<Object> = way.into_iter().zip(words).flat_map(spread).collect();
                walker.line = command.line;
                match all.split_first() {
                    Some((Object::Block(block), arguments)) => {
                        walker.powershell().call_block(&block.body, arguments, !dotted, frame, state)
                    }
                    Some((name, arguments)) => {
                        walker.powershell().call_by_name(&name.text(), arguments, dotted, frame, state)
                    }
                    None => Ok(Outcome::either(state)),
                }
            })
        })
    }

    /// The target of a redirect.
    pub fn path(&mut self, word: &Word, frame: &Frame, state: &mut State) -> Walk<Choices<Text>> {
        let words = Words { home: state.variables.inherited("HOME", &self.walker.trace.context), words: Vec::new() };
        Ok(self.word_objects(word, frame, state)?.map(|path| words.path(&path.text())))
    }

    fn argument_objects(&mut self, word: &Word, frame: &Frame, state: &mut State) -> Walk<Choices<Object>> {
        if let Some(Expression::Verbatim(line)) = word.expression() {
            let lines = self.walker.cmd().expand_percents(line, frame, state);
            return Ok(lines.map(|line| Object::list(cmd::arguments(line).into_iter().map(Object::string))));
        }
        // A number is still passed as a number, to a function that counts with it.
        let number = word.bare().and_then(|text| text.parse().ok().filter(|number: &i64| number.to_string() == text));
        number.map_or_else(|| self.word_objects(word, frame, state), |number| Ok(Choices::one(Object::Number(number))))
    }

    pub fn call_by_name(
        &mut self,
        name: &Text,
        arguments: &[Object],
        dotted: bool,
        frame: &Frame,
        state: State,
    ) -> Walk {
        let Some(meanings) = state.functions.get(&name.to_lowercase()).map(|function| function.values.clone()) else {
            return self.call_installed(name, arguments, dotted, frame, state);
        };
        self.walker.each_way(meanings.iter(), state, |walker, meaning, state| match meaning {
            Value::Function(function) => {
                walker.powershell().call_function(name, function, arguments, dotted, frame, state)
            }
            Value::Text(aliased) => {
                match state.functions.get(&aliased.to_lowercase()).map(|meaning| meaning.values[0].clone()) {
                    Some(Value::Function(function)) => {
                        walker.powershell().call_function(aliased, &function, arguments, dotted, frame, state)
                    }
                    _ => walker.powershell().call_installed(aliased, arguments, dotted, frame, state),
                }
            }
            _ => walker.powershell().call_installed(name, arguments, dotted, frame, state),
        })
    }

    fn call_installed(&mut self, name: &Text, arguments: &[Object], dotted: bool, frame: &Frame, state: State) -> Walk {
        let is_path = name.contains(['/', '\\']);
        let script =
            if is_path { self.walker.cmd().script_named(name, &SCRIPT_EXTENSIONS, frame, &state) } else { None };
        let name = &script.map_or_else(|| name.clone(), Text::from);
        let bare = self.unaliased(name, arguments);
        let home = state.variables.inherited("HOME", &self.walker.trace.context);
        let mut words = Words { home, words: Vec::new() };
        let is_cmdlet = bare.is_cmdlet();
        let is_script = !is_cmdlet && name.to_lowercase().ends_with(".ps1");
        if dotted && is_script {
            words.words.push(DOT_SOURCE.into());
        }
        words.words.push(words.path(&bare.words[0]).into());
        words.words.extend_from_slice(&bare.words[1..]);
        let runs = || bare.entries().flat_map(|entry| &entry.runs);
        if is_cmdlet || is_script {
            words.add_for_cmdlet(arguments);
        } else {
            // In what a program passes on to another shell or machine, `~` and `*` are that one's to expand.
            if runs().any(|runs| runs.command.is_empty() || !runs.machine.is_empty()) {
                words.home = None;
            }
            words.add_for_program(arguments, runs().any(|runs| runs.launcher == Some(Launcher::Powershell)));
        }
        let is_operand = |argument: &&Object| !matches!(argument, Object::Parameter(..));
        let mut outcome = if is_cmdlet {
            self.run_cmdlet(words.words, arguments, frame, state)?
        } else if takes_blocks(&bare) && matches!(arguments.iter().find(is_operand), Some(Object::Block(_))) {
            self.launch_block(Rc::new(self.walker.programs.read(words.words)), arguments, frame, state)?
        } else {
            // A name that nothing is known of may be a module's function, which runs the blocks that it is given.
            let state =
                if bare.entries().next().is_none() { self.may_run_blocks(arguments, frame, state)? } else { state };
            self.walker.runner().run_program(words.words, frame, state)?
        };
        note_status(!is_cmdlet, &mut outcome);
        Ok(outcome)
    }

    fn names_program(&self, name: &Object, state: &State) -> bool {
        let Object::Text(name) = name else { return false };
        let lower = name.to_lowercase();
        state.functions.get(&lower).is_none() && !lower.ends_with(".ps1") && !self.unaliased(name, &[]).is_cmdlet()
    }

    /// The command that a name stands for, read without its arguments.
    fn unaliased(&self, name: &Text, arguments: &[Object]) -> Invocation {
        let written = self.walker.programs.read(vec![name.clone().into()]);
        let Some(cmdlet) = self.walker.programs.own_command("powershell", name) else { return written };
        // Outside Windows, names such as `rm` and `kill` are not aliases, and their options tell which is meant.
        let is_foreign = |argument: &Object| match argument {
            Object::Parameter(name, _) => !cmdlet.has_one_option_for(&format!("-{name}")),
            Object::Text(text) => text.starts_with("--"),
            _ => argument.number().is_some_and(i64::is_negative),
        };
        if written.entries().next().is_some() && arguments.iter().any(is_foreign) { written } else { cmdlet }
    }

    fn run_cmdlet(&mut self, mut words: Vec<Arg>, arguments: &[Object], frame: &Frame, mut state: State) -> Walk {
        let mut preference = |name| self.variable(name, frame, &state).only().cloned().unwrap_or_else(Object::unknown);
        let (is_dry, on_error) =
            (preference("WhatIfPreference").truth() == Some(true), preference("ErrorActionPreference").text());
        let defaults = preference("PSDefaultParameterValues");
        let is_what_if =
            |argument: &Object| matches!(argument, Object::Parameter(name, _) if name.eq_ignore_ascii_case("whatif"));
        let mut call = self.walker.programs.read(words.clone());
        if (is_dry || defaults_to_what_if(&defaults, &call.program))
            && !arguments.iter().any(is_what_if)
            && !call.program.starts_with("invoke-")
            && !call.program.starts_with("get-")
        {
            words.push("-WhatIf".into());
            call = self.walker.programs.read(words.clone());
        }
        let stops = call.value("-ErrorAction").map_or(&on_error, |action| &action.text).eq_ignore_ascii_case("stop");
        for filled in call.pick("$-OutVariable $-ErrorVariable $-PipelineVariable $-Variable") {
            self.set_variable(filled.trim_start_matches('+'), Choices::unknown(), &mut state);
        }
        let mut outcome = self.cmdlet(Rc::new(call), arguments, frame, state)?;
        if stops
            && outcome.ok.is_some()
            && let Some(failed) = outcome.failed.take()
        {
            self.throw(failed);
        }
        Ok(outcome)
    }

    pub fn may_run_blocks(&mut self, arguments: &[Object], frame: &Frame, mut state: State) -> Walk<State> {
        let quiet = frame.printing_to(None);
        for block in blocks(arguments) {
            let outcome = self.run_for_each(&Object::unknown(), &block.body, &quiet, state.clone())?;
            state = self.walker.merged_or(outcome, &state);
        }
        Ok(state)
    }
}

/// Whether `$PSDefaultParameterValues` switches on `-WhatIf` for the cmdlet, by a key such as `*:WhatIf`.
fn defaults_to_what_if(defaults: &Object, cmdlet: &str) -> bool {
    let is_on = |key: &str| defaults.entry(key).map(|value| value.truth() == Some(true));
    let Some((verb, _)) = cmdlet.split_once('-') else { return false };
    let keys = [[cmdlet, ":WhatIf"], [verb, "-*:WhatIf"], ["*", ":WhatIf"]];
    matches!(defaults, Object::Table(entries) if !entries.is_empty())
        && is_on("Disabled") != Some(true)
        && keys.iter().find_map(|key| is_on(&key.concat())) == Some(true)
}

pub fn takes_blocks(call: &Invocation) -> bool {
    call.entries().flat_map(|entry| &entry.runs).any(|runs| runs.launcher == Some(Launcher::Block))
}

/// The script blocks among a command's arguments.
pub fn blocks(arguments: &[Object]) -> impl Iterator<Item = &Block> {
    let values = arguments
        .iter()
        .map(|argument| if let Object::Parameter(_, Some(value)) = argument { value } else { argument });
    values.flat_map(Object::items).filter_map(|value| if let Object::Block(block) = value { Some(block) } else { None })
}
