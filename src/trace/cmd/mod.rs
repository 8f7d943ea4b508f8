//! cmd's lines and batch files. Lists, branches, pipes and redirects are walked as bash's are.

mod builtins;
mod environment;
mod expand;
mod launch;

use std::collections::HashMap;
use std::mem;

use super::choices::Choices;
use super::globs::with_wildcards;
use super::scope::ARGUMENTS;
use super::state::State;
use super::variables::{List, Value};
use super::walker::{Frame, Walk, Walker};
use crate::syntax::expression::Line;
use crate::syntax::{Script, cmd};
use crate::text::{Arg, Text};

/// A `goto` or `call :label` that the walk of a batch file has yet to follow.
pub struct Jump {
    label: String,
    /// The arguments of a `call`.
    arguments: Option<List>,
    state: State,
}

impl Jump {
    fn to(label: &str, arguments: Option<List>, state: State) -> Self {
        Self { label: label.trim_start_matches(':').to_lowercase(), arguments, state }
    }
}

/// The walker, with what only cmd does.
pub struct Cmd<'w, 'a> {
    walker: &'w mut Walker<'a>,
}

impl<'a> Walker<'a> {
    pub fn cmd(&mut self) -> Cmd<'_, 'a> {
        Cmd { walker: self }
    }
}

impl Cmd<'_, '_> {
    /// Walks the lines from the top, then from each label that is jumped to. What a subroutine sets does not reach
    /// its caller.
    pub fn batch(&mut self, lines: &[Line], frame: &Frame, state: State) -> Walk {
        let outer = (mem::take(&mut self.walker.shell.jumps), self.walker.shell.line_start.take());
        let mut entered = vec![false; lines.len() + 1];
        let mut ends = Vec::from_iter(self.lines_from(0, lines, &mut entered, frame, state)?);
        let label_at =
            |(at, line): (usize, &Line)| if let Line::Label(label) = line { Some((label.clone(), at)) } else { None };
        let labels: HashMap<String, usize> = lines.iter().enumerate().rev().filter_map(label_at).collect();
        let mut called_with = vec![Vec::new(); entered.len()];
        while let Some(Jump { label, arguments, mut state }) = self.walker.shell.jumps.pop() {
            let start = labels.get(&label).copied().unwrap_or(lines.len());
            let is_new_call = arguments.as_ref().is_some_and(|arguments| !called_with[start].contains(arguments));
            if entered[start] && !(is_new_call && self.walker.trace.budget.allows_repeat()) {
                ends.push(state);
                continue;
            }
            if let Some(arguments) = arguments {
                self.walker.assign(ARGUMENTS, Choices::one(Value::List(arguments.clone())), &mut state);
                called_with[start].push(arguments);
            }
            let is_repeat = entered[start];
            ends.extend(
                self.walker
                    .repeat(is_repeat, |walker| walker.cmd().lines_from(start, lines, &mut entered, frame, state))?,
            );
        }
        (self.walker.shell.jumps, self.walker.shell.line_start) = outer;
        Ok(self.walker.after_loop(ends))
    }

    /// Walks to the end, or to a label that has been walked from already.
    fn lines_from(
        &mut self,
        start: usize,
        lines: &[Line],
        entered: &mut [bool],
        frame: &Frame,
        mut state: State,
    ) -> Walk<Option<State>> {
        entered[start] = true;
        for (at, line) in lines.iter().enumerate().skip(start) {
            match line {
                Line::Label(_) if at > start && mem::replace(&mut entered[at], true) => break,
                Line::Label(_) => {}
                Line::Run(script) => {
                    self.walker.shell.line_start = Some(state.variables.clone());
                    let Some(next) = self.walker.walk(script, frame, state)?.merged(&self.walker.trace.steps) else {
                        return Ok(None);
                    };
                    state = next;
                }
            }
        }
        Ok(Some(state))
    }

    #[inline(never)]
    pub fn for_loop(
        &mut self,
        options: &str,
        variable: char,
        set: &str,
        body: &Script,
        frame: &Frame,
        mut state: State,
    ) -> Walk {
        let set = self.expand_percents(set, frame, &state)[0].clone();
        let option = options.get(..2).unwrap_or_default().to_lowercase();
        let quotes = if options.to_lowercase().contains("usebackq") { '`' } else { '\'' };
        let command = set.trim().strip_prefix(quotes).and_then(|command| command.strip_suffix(quotes));
        let items = if option == "/f"
            && let Some(command) = command
        {
            let (printed, _) = self
                .walker
                .capture(frame, &mut state, |walker, frame, state| walker.hand_over(&command.into(), frame, state))?;
            List { items: printed[0].lines().map(Text::from).collect(), open: true }
        } else if matches!(&*option, "" | "/d") {
            let words: Vec<Arg> =
                cmd::plain_words(&set).into_iter().map(|word| with_wildcards(word.replace('\\', "/").into())).collect();
            self.walker.list_of(&words, frame, &state)
        } else {
            List { items: [Text::unknown()].into(), open: true }
        };
        let name = format!("%{variable}");
        let mut outcome = self.walker.for_each(&items, state, |walker, item, mut state| {
            walker.assign_text(&name, item.clone(), &mut state);
            walker.walk(body, frame, state)
        })?;
        outcome.states().for_each(|state| state.variables.put(name.as_str().into(), None));
        Ok(outcome)
    }
}
