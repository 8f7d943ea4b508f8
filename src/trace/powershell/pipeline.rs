//! Output as objects.
//!
//! The shared walk knows only pipes of text. In a pipe that PowerShell itself reads, an object that is not one line
//! of text travels as a ticket: a line that holds its number.

use super::PowerShell;
use super::object::{Object, Objects};
use crate::syntax::Script;
use crate::syntax::expression::{Expression, Statement};
use crate::text::Text;
use crate::trace::choices::Choices;
use crate::trace::state::{Outcome, State};
use crate::trace::step::Input;
use crate::trace::streams::drain;
use crate::trace::variables::{List, Variables};
use crate::trace::walker::{Frame, Source, Walk, Walker};

/// A noncharacter, which text does not hold.
const TICKET: char = '\u{fdd0}';
const OBJECT_PIPE: &str = "/dev/fd/objects-";
/// A program's output is taken apart into lines only if there are no more than this.
const KNOWN_LINES: usize = 64;

/// The part of the walker's state that only PowerShell needs.
#[derive(Default)]
pub struct Memory {
    tickets: Vec<Object>,
    /// For `$using:`, the variables of each shell that has sent a block elsewhere.
    pub(super) using: Vec<Variables>,
}

impl Memory {
    fn line_for(&mut self, object: &Object) -> Text {
        match object {
            Object::Text(text) if !text.contains(['\n', TICKET]) => text.clone(),
            _ => {
                self.tickets.push(object.clone());
                format!("{TICKET}{}", self.tickets.len() - 1).into()
            }
        }
    }

    fn object_for(&self, line: &str) -> Object {
        let ticket = line.strip_prefix(TICKET).and_then(|number| self.tickets.get(number.parse::<usize>().ok()?));
        ticket.cloned().unwrap_or_else(|| Object::string(line))
    }
}

impl Frame {
    pub(super) fn reading_objects(&self, objects: Objects) -> Self {
        let input = Input::texts(&objects.map(Object::lines));
        Self { input: Source { input, objects: Some(objects), ..Source::default() }.into(), ..self.clone() }
    }
}

impl PowerShell<'_, '_> {
    pub fn emit(&mut self, values: &[Object], frame: &Frame, state: &mut State) {
        let Some(pipe) = &frame.output else { return };
        let mut texts = Vec::new();
        for value in values {
            if pipe.starts_with(OBJECT_PIPE) {
                let lines = value.items().iter().map(|item| format!("{}\n", self.walker.powershell.line_for(item)));
                texts.push(lines.collect::<String>().into());
            } else {
                texts.push(value.lines());
            }
        }
        self.walker.append(pipe, &texts, state);
    }

    /// The list of what something outputs, with a hole for each program's output. It runs in this very shell.
    pub fn output_of(
        &mut self,
        frame: &Frame,
        state: &mut State,
        body: impl FnOnce(&mut Walker, &Frame, State) -> Walk,
    ) -> Walk<Objects> {
        let pipe = Text::from(format!("{OBJECT_PIPE}{}", self.walker.tick()));
        let outcome = body(self.walker, &frame.printing_to(Some(pipe.clone())), state.clone())?;
        *state = self.walker.merged_or(outcome, state);
        Ok(drain(&pipe, state)
            .map(|text| Object::list(text.lines().map(|line| self.walker.powershell.object_for(line)))))
    }

    /// The list with what is known of each program's output in place of its hole.
    pub fn filled(&self, output: &Object) -> Object {
        Object::list(
            output.items().iter().flat_map(|item| self.printed_items(item).unwrap_or_else(|| vec![item.clone()])),
        )
    }

    fn printed_items(&self, item: &Object) -> Option<Vec<Object>> {
        let Object::Text(hole) = item else { return None };
        let call = &self.walker.trace.producer(hole)?.call;
        let [text] = &self.walker.trace.resolve(&item.lines())[..] else { return None };
        if call.has("-Raw") || call.program.ends_with("::readalltext") || call.program == "out-string" {
            return Some(vec![Object::string(text.strip_suffix('\n').unwrap_or(text))]);
        }
        text.lines().nth(KNOWN_LINES).is_none().then(|| text.lines().map(Object::string).collect())
    }

    /// What an assignment of the script would store.
    pub fn value_of(&mut self, script: &Script, frame: &Frame, state: &mut State) -> Walk<Objects> {
        if let Some(expression) = script.expression() {
            return self.objects(expression, frame, state);
        }
        let output = self.output_of(frame, state, |walker, frame, state| walker.walk(script, frame, state))?;
        // In `$a = $b = 1` and `if ($b = 1)`, the assignment outputs nothing but has a value.
        if let Script::Statement(statement) = script
            && let Statement::Assign { target, .. } = &**statement
        {
            return Ok(match target {
                Expression::Variable(name) => self.variable(name, frame, state),
                _ => Choices::unknown(),
            });
        }
        Ok(output.map(|output| self.filled(output).unwrapped()))
    }

    #[inline(never)]
    pub fn pipeline(&mut self, stages: &[Script], frame: &Frame, mut state: State) -> Walk {
        let Some((last, earlier)) = stages.split_last() else { return Ok(Outcome::ok(state)) };
        let mut frame = frame.clone();
        for stage in earlier {
            let output = self.output_of(&frame, &mut state, |walker, frame, state| walker.walk(stage, frame, state))?;
            frame = frame.reading_objects(output);
        }
        self.walker.walk(last, &frame, state)
    }

    /// What is piped in, if anything is.
    pub fn piped(&self, frame: &Frame, state: &State) -> Option<Objects> {
        if let Some(objects) = &frame.input.objects {
            return Some(objects.map(|objects| self.filled(objects)));
        }
        let texts = self.walker.trace.read_input(&frame.input.input, &state.overlay);
        (!texts.is_empty()).then(|| texts.iter().map(|text| Object::list(text.lines().map(Object::string))).collect())
    }

    /// Walks a loop's body with a variable set to each item.
    pub fn for_each_object(
        &mut self,
        variable: &str,
        list: &Object,
        state: State,
        mut body: impl FnMut(&mut Walker, &Object, State) -> Walk,
    ) -> Walk {
        let items = list.items().iter().map(|item| self.walker.powershell.line_for(item)).collect();
        let outer = state.variables.get("$_").cloned();
        let mut outcome =
            self.walker.for_each(&List { items, open: list.is_open() }, state, |walker, line, mut state| {
                let item = walker.powershell.object_for(line);
                walker.powershell().set_variable(variable, Choices::one(item.clone()), &mut state);
                body(walker, &item, state)
            })?;
        outcome.states().for_each(|state| state.variables.put("$_".into(), outer.clone()));
        Ok(outcome)
    }

    pub fn run_for_each(&mut self, list: &Object, block: &Script, frame: &Frame, state: State) -> Walk {
        let frame = &frame.reading(Input::Terminal);
        self.for_each_object("_", list, state, |walker, _, state| {
            walker.called(None, false, state, |walker, state| walker.walk(block, frame, state))
        })
    }
}
