//! The commands that change the shell itself. Their options are data like any program's.

mod getopts;
mod read;
mod test;

use std::rc::Rc;

use test::Brackets;

use crate::programs::Invocation;
use crate::syntax::{Declaration, Word};
use crate::text::{Arg, Text};
use crate::trace::bash::Bash;
use crate::trace::bash::functions::DEFINE;
use crate::trace::bash::options::{apply_named, apply_options};
use crate::trace::choices::{Choice, Choices};
use crate::trace::scope::ARGUMENTS;
use crate::trace::state::{Outcome, State};
use crate::trace::step::StepId;
use crate::trace::variables::{List, Value};
use crate::trace::walker::{Frame, Walk, Walker};

type Builtin = fn(&mut Bash, &Invocation, &Frame, State) -> Walk;

fn builtin(name: &str) -> Option<Builtin> {
    Some(match name {
        ":" | "true" => |_, _, _, state| Ok(Outcome::ok(state)),
        "false" => |_, _, _, state| Ok(Outcome::failed(state)),
        "test" => |bash, call, frame, state| bash.test(&call.words[1..], Brackets::Single, frame, state),
        "[" => |bash, call, frame, state| {
            bash.test(&call.words[1..(call.words.len() - 1).max(1)], Brackets::Single, frame, state)
        },
        "cd" => |bash, call, frame, state| {
            let mut target = first_path(call, frame, &state);
            if call.has("-P") {
                target = target.map(|word| frame.site.path(state.folder(), &word).into());
            }
            Ok(bash.walker.change_folder(target.as_ref(), frame, state))
        },
        "pushd" => |bash, call, frame, state| {
            Ok(bash.walker.push_folder(first_path(call, frame, &state).as_ref(), frame, state))
        },
        "popd" => |bash, _, _, state| Ok(bash.walker.pop_folder(state)),
        "read" => |bash, call, frame, state| Ok(bash.read(call, frame, state)),
        "mapfile" | "readarray" => |bash, call, frame, state| Ok(bash.read_lines(call, frame, state)),
        "exit" | "return" => |bash, call, _, state| Ok(bash.leave(call, state)),
        "break" | "continue" => |bash, call, _, state| Ok(bash.jump(call, state)),
        "set" => |bash, call, frame, state| Ok(bash.set(call, frame, state)),
        "shopt" | "setopt" | "unsetopt" | "emulate" => |_, call, _, mut state| {
            apply_named(call, &mut state.options);
            Ok(Outcome::either(state))
        },
        "shift" => |bash, call, _, state| Ok(bash.shift(call, state)),
        "unset" | "unalias" => |bash, call, _, state| Ok(bash.unset(call, state)),
        "alias" => |bash, call, _, state| Ok(bash.alias(call, state)),
        "trap" => |bash, call, frame, state| bash.trap(call, frame, state),
        "getopts" => |bash, call, _, state| Ok(bash.getopts(call, state)),
        DEFINE => |bash, call, _, state| Ok(bash.define_shipped(call, state)),
        "let" => |bash, call, _, mut state| {
            let mut last = None;
            for word in &call.words[1..] {
                last = bash.evaluate(word, &mut state);
            }
            Ok(Outcome::with_status(state, last.map(|number| number != 0)))
        },
        // Reached through `command` or a variable, so that the reader did not know it for a declaration.
        "export" | "local" | "declare" | "typeset" | "readonly" => |bash, call, frame, state| {
            let words = call.words.iter().map(|word| Word::quoted(&*word.text)).collect();
            bash.declaration(&Declaration { words, assignments: Vec::new(), line: bash.walker.line }, frame, state)
        },
        _ => return None,
    })
}

impl Bash<'_, '_> {
    pub fn run_builtin_or_program(&mut self, words: Vec<Arg>, frame: &Frame, state: State) -> Walk {
        // Inline code changes its folder with `cd` too, but whatever else it starts is a program.
        let language = frame.site.language;
        let has_builtin = language.is_like_bash() || !language.is_shell() && words[0].text == "cd";
        let builtin = if has_builtin { builtin(&words[0]) } else { None };
        let Some(builtin) = builtin else {
            return self.walker.runner().run_program(words, frame, state);
        };
        let changes_folder = matches!(&*words[0].text, "cd" | "pushd");
        let mut run = |walker: &mut Walker, words, state: State| {
            let step = walker.record(walker.programs.read(words), frame, &state)?;
            let (id, call) = (step.id, Rc::clone(&step.call));
            let outcome = builtin(&mut walker.bash(), &call, frame, state)?;
            Ok(if changes_folder { outcome.of_step(id) } else { outcome })
        };
        if changes_folder { self.walker.in_each_folder(words, state, &mut run) } else { run(self.walker, words, state) }
    }

    /// What is left to do after a program that is also a built-in.
    #[inline(never)]
    pub fn finish_builtin(&mut self, id: StepId, frame: &Frame, mut outcome: Outcome) -> Outcome {
        let call = Rc::clone(&self.walker.trace.steps[id].call);
        match (&*call.words[0].text, call.value("-v")) {
            ("exec", _) if call.operands().len() > 0 => self.walker.exit(std::mem::take(&mut outcome)),
            ("exec", _) => self.walker.shell.new_input = Some(Rc::clone(&frame.input)),
            ("printf", Some(name)) => {
                let text = crate::trace::output::printf(&call.operands().cloned().collect::<Vec<_>>())
                    .map_or_else(Text::unknown, Text::from);
                outcome.states().for_each(|state| self.walker.assign_text(name, text.clone(), state));
            }
            _ => {}
        }
        outcome
    }

    fn leave(&mut self, call: &Invocation, state: State) -> Outcome {
        let code = call.words.get(1).and_then(|code| code.parse::<i64>().ok());
        let outcome = Outcome::with_status(state, code.map(|code| code == 0));
        self.walker.note_departure();
        match self.walker.shell.calls.last_mut() {
            Some(caller) if call.program == "return" => caller.returns.add(outcome),
            None if call.program == "return" && !self.walker.shell.return_exits => return outcome,
            _ => self.walker.exit(outcome),
        }
        Outcome::default()
    }

    fn jump(&mut self, call: &Invocation, state: State) -> Outcome {
        let levels = call.words.get(1).and_then(|levels| levels.parse().ok()).unwrap_or(1_usize).max(1);
        let target = self.walker.shell.loops.len().saturating_sub(levels);
        let Some(jumps) = self.walker.shell.loops.get_mut(target) else { return Outcome::ok(state) };
        if call.program == "break" { &mut jumps.breaks } else { &mut jumps.continues }.push(state);
        Outcome::default()
    }

    fn set(&mut self, call: &Invocation, frame: &Frame, mut state: State) -> Outcome {
        apply_options(call, &mut state.options);
        if call.operands().len() > 0 || call.operands_before_dashes().is_some() {
            let arguments = self.walker.list_of(&call.pick("$@"), frame, &state);
            self.walker.assign(ARGUMENTS, Choices::one(Value::List(arguments)), &mut state);
        }
        Outcome::ok(state)
    }

    fn shift(&mut self, call: &Invocation, mut state: State) -> Outcome {
        let count = call.words.get(1).map_or(Some(1), |count| count.parse::<usize>().ok());
        let (old, mut statuses) = (self.walker.values(ARGUMENTS, &state), Vec::new());
        let shifted = old.map(|value| {
            let list = value.list();
            let placed = |&count: &usize| !list.open || list.items.iter().take(count).all(Text::is_known);
            let count = count.filter(|count| placed(count) && self.walker.trace.budget.can_copy(value.size()));
            statuses.push(count.map(|count| count <= list.items.len()));
            match count {
                Some(count) => {
                    Value::List(List { items: list.items.get(count..).unwrap_or(&list.items).into(), ..list })
                }
                None => Value::unknown(),
            }
        });
        self.walker.assign(ARGUMENTS, shifted, &mut state);
        statuses.dedup();
        Outcome::with_status(state, if let [only] = statuses[..] { only } else { None })
    }

    fn unset(&mut self, call: &Invocation, mut state: State) -> Outcome {
        for name in call.operands() {
            match name.split_once('[') {
                _ if call.has("-f") || call.program == "unalias" => state.functions.put(name.text.clone(), None),
                Some((array, _)) => _ = state.variables.widen(&array.into()),
                None if call.has("-n") => state.variables.put(name.text.clone(), None),
                None => self.walker.assign(name, Choices::one(Value::Unset), &mut state),
            }
        }
        Outcome::ok(state)
    }

    fn alias(&mut self, call: &Invocation, mut state: State) -> Outcome {
        for (name, text) in call.operands().filter_map(|word| word.split_once('=')) {
            // Only an interactive shell, or one told to, expands aliases.
            let plain = state.clone();
            self.walker.give_meaning(name, Value::Text(text.into()), &mut state);
            state.functions.join(&plain.functions);
        }
        Outcome::ok(state)
    }

    fn trap(&mut self, call: &Invocation, frame: &Frame, mut state: State) -> Walk {
        let operands = call.pick("$@");
        let (action, signals) = match operands.as_slice() {
            _ if !call.switches.is_empty() => return Ok(Outcome::ok(state)),
            [action, signals @ ..] if !signals.is_empty() => {
                (Some(&action.text).filter(|action| **action != "-"), signals)
            }
            signals => (None, signals),
        };
        for signal in signals {
            state = self.walker.set_trap(signal, action, frame, state)?;
        }
        Ok(Outcome::ok(state))
    }
}

fn first_path(call: &Invocation, frame: &Frame, state: &State) -> Option<Text> {
    let word = call.operands().next()?;
    Some(state.matched_names(word, &frame.site).swap_remove(0).text)
}
