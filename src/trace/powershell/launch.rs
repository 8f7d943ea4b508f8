//! Starting PowerShell, and sending a script block to a job or another machine.

use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::PowerShell;
use super::command::blocks;
use super::object::Object;
use crate::programs::Invocation;
use crate::schema::{Launcher, Runs};
use crate::text::{Arg, Text};
use crate::trace::launch::{Launch, joined};
use crate::trace::state::{Outcome, State};
use crate::trace::walker::{Frame, Walk};

fn decoded(command: &str) -> Option<Text> {
    Some((*encoding_rs::UTF_16LE.decode(&STANDARD.decode(command.trim()).ok()?).0).into())
}

impl PowerShell<'_, '_> {
    /// What `pwsh` and `powershell` run, when it is not a file. `None` leaves the rest to the data.
    pub fn start_powershell(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let (call, operands) = (launch.call, launch.call.pick("$@"));
        let text = match (call.value("-EncodedCommand"), operands.first()) {
            (Some(encoded), _) => decoded(encoded),
            (None, Some(first)) if first.text != "-" => {
                let is_file = call.has("-File")
                    || (call.program == "pwsh" && !call.has("-Command") && first.to_lowercase().ends_with(".ps1"));
                (!is_file).then(|| joined(&operands))
            }
            _ => return self.walker.runner().input_as_script(launch, state),
        };
        self.walker.runner().scripts(launch, Vec::from_iter(text), state)
    }

    /// `Invoke-Command`, `Start-Job` and their like.
    pub fn launch_block(&mut self, call: Rc<Invocation>, arguments: &[Object], frame: &Frame, state: State) -> Walk {
        let id = self.walker.record(Invocation::clone(&call), frame, &state)?.id;
        let names_machine = |runs: &Runs| call.pick(&runs.machine).iter().any(|name| !name.starts_with('{'));
        let fits =
            |runs: &&Runs| runs.launcher == Some(Launcher::Block) && (runs.machine.is_empty() || names_machine(runs));
        let runs = call.entries().flat_map(|entry| &entry.runs).find(fits);
        let mut bodies: Vec<_> = blocks(arguments).cloned().collect();
        let read = |file: &Arg| self.walker.trace.as_script(|trace| trace.file_text(&trace.steps[id], file));
        for text in call.value("-FilePath").map(read).unwrap_or_default() {
            bodies.push(self.block_of(&text, frame)?);
        }
        let runs_nothing = bodies.is_empty() || call.has("-?");
        let runs = match runs {
            Some(runs) if !runs_nothing => runs,
            _ => return self.walker.runner().opaque(id, frame, state),
        };
        let passed: Vec<Object> = call.values("-ArgumentList").map(|word| Object::Text(word.text.clone())).collect();
        self.walker.powershell.using.push(state.variables.clone());
        let outcome =
            self.walker.runner().inside(&Launch { id, call: &call, runs, frame }, &state, |walker, frame, state| {
                walker.in_turn(&bodies, state, |walker, block, state| {
                    walker.powershell().call_block(&block.body, &passed, true, frame, state)
                })
            });
        self.walker.powershell.using.pop();
        outcome
    }
}
