//! A shell process: how it begins and ends, and the traps that fire then.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use super::choices::Choices;
use super::cmd::Jump;
use super::state::{Outcome, Outcomes, State};
use super::streams::Sink;
use super::variables::{Value, Variable, Variables};
use super::walker::{Frame, Source, Walk, Walker};
use crate::limits::SHELL_DEPTH;
use crate::text::Text;

/// Where the jumps of one shell process land.
#[derive(Default)]
pub struct Shell {
    /// Exits from before the first trap was set, and from after.
    plain_exits: Outcomes,
    trapped_exits: Outcomes,
    /// The hidden variables that hold its traps.
    traps: Vec<Text>,
    /// The functions and sourced files that it is in.
    pub calls: Vec<Call>,
    pub loops: Vec<Jumps>,
    /// It is a subshell in a function, which `return` ends.
    pub return_exits: bool,
    /// The input that `exec` has just opened for the commands after it.
    pub new_input: Option<Rc<Source>>,
    /// Each `>(...)` that waits for its command to end.
    pub sinks: Vec<Sink>,
    /// For each PowerShell `try` that it is in, the states in which something is thrown.
    pub thrown: Vec<Vec<State>>,
    /// cmd's jumps to labels, and its variables as they were when the current line began.
    pub jumps: Vec<Jump>,
    pub line_start: Option<Variables>,
}

#[derive(Default)]
pub struct Call {
    pub returns: Outcomes,
    /// What its local variables hide; `None` in a sourced file, which has none of its own.
    pub hidden: Option<HashMap<Text, Option<Variable>>>,
}

#[derive(Default)]
pub struct Jumps {
    pub breaks: Vec<State>,
    pub continues: Vec<State>,
}

impl Walker<'_> {
    /// Walks what runs in another process. Only its effects on files come back.
    #[inline(never)]
    pub(super) fn subshell(
        &mut self,
        frame: &Frame,
        state: State,
        body: impl FnOnce(&mut Self, State) -> Walk,
    ) -> Walk {
        let parent = state.clone();
        let return_exits = self.shell.return_exits || !self.shell.calls.is_empty();
        let outer = mem::replace(&mut self.shell, Shell { return_exits, ..Shell::default() });
        let outcome = body(self, state).and_then(|outcome| self.end_shell(outcome, frame));
        self.shell = outer;
        Ok(match outcome? {
            Outcome { ok: None, failed: None } => Outcome::either(parent),
            outcome => outcome.map(|child| parent.after_child(child)),
        })
    }

    pub(super) fn exit(&mut self, outcome: Outcome) {
        if self.shell.traps.is_empty() {
            // Nothing will read these variables, and joining them is most of a join's work.
            self.shell.plain_exits.add(outcome.map(|state| State { variables: Default::default(), ..state }));
        } else {
            self.shell.trapped_exits.add(outcome);
        }
    }

    pub(super) fn end_shell(&mut self, outcome: Outcome, frame: &Frame) -> Walk {
        let mut outcome = mem::take(&mut self.shell.trapped_exits).with(outcome, &self.trace.steps);
        if !self.shell.traps.is_empty()
            && let Some(mut state) = outcome.clone().merged(&self.trace.steps)
        {
            let mut fired = Vec::new();
            // An action may set a trap in turn, which hands its text over once more.
            for _ in 0..SHELL_DEPTH {
                for trap in mem::take(&mut self.shell.traps) {
                    state = self.fire(&trap, &mut fired, frame, state)?;
                }
            }
            outcome.states().for_each(|ending| ending.overlay = state.overlay.clone());
        }
        Ok(mem::take(&mut self.shell.plain_exits).with(outcome, &self.trace.steps))
    }

    /// `trap ACTION SIGNAL`; without an action, resets it.
    pub(super) fn set_trap(
        &mut self,
        signal: &str,
        action: Option<&Text>,
        frame: &Frame,
        mut state: State,
    ) -> Walk<State> {
        let on_exit = signal == "0" || signal.eq_ignore_ascii_case("exit");
        let name = Text::from(format!("trap {}", if on_exit { "EXIT" } else { signal.trim_start_matches("SIG") }));
        if !self.shell.traps.contains(&name) {
            self.shell.traps.push(name.clone());
        } else if !on_exit {
            // The signal may have come while the old action stood.
            self.subshell(frame, state.clone(), |walker, state| {
                walker.fire(&name, &mut Vec::new(), frame, state).map(Outcome::ok)
            })?;
        }
        self.assign(&name, Choices::one(action.cloned().map_or(Value::Unset, Value::Text)), &mut state);
        Ok(state)
    }

    /// Runs the trap's actions, but for those that have `fired` for another signal.
    fn fire(&mut self, trap: &str, fired: &mut Vec<Text>, frame: &Frame, state: State) -> Walk<State> {
        let values = state.variables.get(trap).into_iter().flat_map(|variable| variable.values.iter());
        let actions: Vec<Text> =
            values.filter_map(Value::scalar).filter(|action| !fired.contains(action)).cloned().collect();
        fired.extend_from_slice(&actions);
        let frame = frame.inside("trap", None, |_| ());
        let outcome =
            self.each_way(actions, state.clone(), |walker, action, state| walker.hand_over(&action, &frame, state))?;
        Ok(self.merged_or(outcome, &state))
    }
}
