//! A simple command: its words, and whether they name a function, a built-in or a program.

use std::collections::HashMap;
use std::rc::Rc;

use super::budget::Visited;
use super::choices::Choices;
use super::scope::ARGUMENTS;
use super::shell::Call;
use super::state::{Outcome, State};
use super::step::StepId;
use super::variables::{Function, Value, Variable};
use super::walker::{Frame, Walk, Walker};
use crate::syntax::{Command, RedirectKind, Script};
use crate::text::Arg;

impl Walker<'_> {
    pub(super) fn command(&mut self, command: &Command, frame: &Frame, mut state: State) -> Walk {
        self.maybe_empty.clear();
        self.substitution_status = Some(true);
        let ways = self.expand_words(&command.words, frame, &mut state)?;
        let maybe_empty = self.maybe_empty.clone();
        self.line = command.line;
        self.redirected(&command.redirects, frame, state, |walker, frame, state| {
            walker.each_way(ways, state, |walker, way, state| {
                let state = way.narrow(state);
                if way.words.is_empty() {
                    return walker.without_program(command, frame, state);
                }
                walker.with_prefix(command, frame, state, |walker, state| {
                    walker.line = command.line;
                    walker.maybe_empty.clone_from(&maybe_empty);
                    walker.run_in_shell(way.words, frame, state)
                })
            })
        })
    }

    fn without_program(&mut self, command: &Command, frame: &Frame, mut state: State) -> Walk {
        for assignment in &command.assignments {
            self.assignment(assignment, frame, &mut state)?;
        }
        // `$(<file)`
        if frame.output.is_some() && command.redirects.iter().any(|redirect| redirect.kind == RedirectKind::Read) {
            return self.run_program(vec!["cat".into()], frame, state);
        }
        Ok(Outcome::with_status(state, self.substitution_status))
    }

    /// Assignments before a command last only for that command.
    fn with_prefix(
        &mut self,
        command: &Command,
        frame: &Frame,
        mut state: State,
        run: impl FnOnce(&mut Self, State) -> Walk,
    ) -> Walk {
        let mut hidden = Vec::new();
        for assignment in &command.assignments {
            hidden.push((&assignment.name, state.variables.get(&assignment.name).cloned()));
            self.assignment(assignment, frame, &mut state)?;
            self.export(&assignment.name, &mut state);
        }
        let mut outcome = run(self, state)?;
        for state in outcome.states() {
            hidden.iter().rev().for_each(|(name, old)| state.variables.put(name.as_str().into(), old.clone()));
        }
        Ok(outcome)
    }

    /// Runs words as a shell does: an alias or a function comes before a built-in or a program.
    pub(super) fn run_in_shell(&mut self, words: Vec<Arg>, frame: &Frame, state: State) -> Walk {
        let Some(meanings) = state.functions.get(&words[0]).map(|function| function.values.clone()) else {
            return self.run_builtin_or_program(words, frame, state);
        };
        self.each_way(meanings.iter(), state, |walker, meaning, state| match meaning {
            Value::Function(function) => walker.call(function, words.clone(), frame, state),
            Value::Text(alias) => walker.run_alias(alias, &words, frame, state),
            _ => walker.run_builtin_or_program(words.clone(), frame, state),
        })
    }

    pub(super) fn define(&mut self, name: &str, body: &Rc<Script>, frame: &Frame, mut state: State) -> Outcome {
        let function = Function { body: body.clone(), site: frame.site.clone(), handovers: frame.handovers };
        self.give_meaning(name, Value::Function(function), &mut state);
        Outcome::ok(state)
    }

    pub(super) fn give_meaning(&mut self, name: &str, meaning: Value, state: &mut State) {
        let variable = Variable { values: Choices::one(meaning), exported: false, set_at: self.tick() };
        state.functions.put(name.into(), Some(variable));
    }

    fn call(&mut self, function: &Function, words: Vec<Arg>, frame: &Frame, state: State) -> Walk {
        let arguments = Value::List(self.list_of(&words[1..], frame, &state));
        let mut inner = self.enter_own(words, frame, &state, Some(function))?;
        inner.handovers = function.handovers;
        let visited = Visited::Function(Rc::as_ptr(&function.body).addr());
        self.visit(visited, frame.output.as_ref(), state, |walker, state| {
            walker.called(Some(arguments), true, state, |walker, state| walker.walk(&function.body, &inner, state))
        })
    }

    fn run_alias(&mut self, alias: &str, words: &[Arg], frame: &Frame, mut state: State) -> Walk {
        let inner = self.enter_own(words.to_vec(), frame, &state, None)?;
        let script = self.parse(&format!("{alias} \"$@\"").into(), &inner)?;
        let arguments = Value::List(self.list_of(&words[1..], frame, &state));
        // An alias is not expanded inside itself.
        let definition = state.functions.get(&words[0]).cloned();
        state.functions.put(words[0].text.clone(), None);
        let mut outcome =
            self.called(Some(arguments), false, state, |walker, state| walker.walk(&script, &inner, state))?;
        outcome.states().for_each(|state| state.functions.put(words[0].text.clone(), definition.clone()));
        Ok(outcome)
    }

    /// Records the call of something that the script itself defines, and returns the frame inside it.
    pub(super) fn enter_own(
        &mut self,
        words: Vec<Arg>,
        frame: &Frame,
        state: &State,
        function: Option<&Function>,
    ) -> Walk<Frame> {
        let label = words[0].text.clone();
        let step = self.record(self.programs.read(words), frame, state)?;
        step.is_own_script = true;
        let opener: Option<StepId> = Some(step.id);
        Ok(frame.inside(label, opener, |site| {
            if let Some(function) = function {
                (site.file, site.text_line) = (function.site.file.clone(), function.site.text_line);
            }
        }))
    }

    /// Walks what `return` ends: a function, which has `locals`, or a sourced file.
    pub(super) fn called(
        &mut self,
        arguments: Option<Value>,
        locals: bool,
        mut state: State,
        body: impl FnOnce(&mut Self, State) -> Walk,
    ) -> Walk {
        let old_arguments = arguments.map(|arguments| {
            let old = state.variables.get(ARGUMENTS).cloned();
            self.assign(ARGUMENTS, Choices::one(arguments), &mut state);
            (ARGUMENTS.into(), old)
        });
        self.shell.calls.push(Call { hidden: locals.then(HashMap::new), ..Call::default() });
        let loops = locals.then(|| std::mem::take(&mut self.shell.loops));
        let outcome = body(self, state)?;
        if let Some(loops) = loops {
            self.shell.loops = loops;
        }
        let Call { returns, hidden } = self.shell.calls.pop().unwrap_or_default();
        let mut outcome = returns.with(outcome, &self.trace.steps);
        for (name, old) in hidden.into_iter().flatten().chain(old_arguments) {
            outcome.states().for_each(|state| state.variables.put(name.clone(), old.clone()));
        }
        Ok(outcome)
    }
}
