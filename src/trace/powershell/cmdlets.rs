//! The cmdlets that change the shell or whose output can be worked out. Their parameters are data.

use std::rc::Rc;

use super::PowerShell;
use super::command::{DOT_SOURCE, blocks, takes_blocks};
use super::object::{Object, Objects};
use super::{members, path_text, processes};
use crate::programs::Invocation;
use crate::text::{Hole, Text};
use crate::trace::choices::{Choice, Choices};
use crate::trace::state::State;
use crate::trace::streams::resolved;
use crate::trace::variables::Value;
use crate::trace::walker::{Frame, Walk};

/// Cmdlets with these verbs keep or print a script block. Any other may run it.
const STORING_VERBS: [&str; 6] = ["add-", "get-", "new-", "out-", "set-", "write-"];

impl PowerShell<'_, '_> {
    pub fn cmdlet(&mut self, call: Rc<Invocation>, arguments: &[Object], frame: &Frame, mut state: State) -> Walk {
        let pick = |template| call.pick(template).into_iter().next().map(|word| word.text);
        match &*call.program {
            _ if takes_blocks(&call) => {
                return self.launch_block(call, arguments, frame, state);
            }
            "set-location" | "push-location" | "pop-location" => return self.move_location(&call, frame, state),
            "foreach-object" => return self.for_each_piped(&call, arguments, frame, state),
            "where-object" if let Some(test) = blocks(arguments).next() => {
                return self.where_object(&call, test, frame, state);
            }
            "set-variable" | "new-variable" if let Some(name) = pick("$-Name|$1") => {
                let values = call.pick("$-Value|-Name?$@|$2..").into_iter().map(|word| Object::Text(word.text));
                self.set_variable(&name, Choices::one(Object::list(values).unwrapped()), &mut state);
            }
            "set-alias" | "new-alias" if let Some((name, target)) = pick("$-Name|$1").zip(pick("$-Value|$last")) => {
                self.walker.give_meaning(&name.to_lowercase(), Value::Text(target), &mut state);
            }
            "import-module"
                if let Some(file) =
                    pick("$-Name|$1").filter(|name| name.ends_with(".psm1") || name.ends_with(".ps1")) =>
            {
                return self.walker.runner().run_program(vec![DOT_SOURCE.into(), file.into()], frame, state);
            }
            name if !STORING_VERBS.iter().any(|verb| name.starts_with(verb)) => {
                state = self.may_run_blocks(arguments, frame, state)?
            }
            _ => {}
        }
        let output = if frame.output.is_some() { self.known_output(&call, arguments, frame, &state) } else { None };
        let Some(output) = output else {
            return self.walker.runner().run_program(call.words.clone(), frame, state);
        };
        let mut outcome = self.walker.runner().run_program(call.words.clone(), &frame.printing_to(None), state)?;
        outcome.states().for_each(|state| self.emit(&output, frame, state));
        Ok(outcome)
    }

    fn move_location(&mut self, call: &Invocation, frame: &Frame, state: State) -> Walk {
        self.walker.in_each_folder(call.words.clone(), state, &mut |walker, _, state| {
            walker.record(call.clone(), frame, &state)?;
            let piped = || walker.powershell().piped(frame, &state).map(|input| input[0].text());
            let target = call.pick("$-Path|$1").pop().map(|path| path.text).or_else(piped);
            Ok(match &*call.program {
                "pop-location" => walker.pop_folder(state),
                "push-location" => walker.push_folder(Some(&target.unwrap_or_else(|| ".".into())), frame, state),
                _ => walker.change_folder(target.as_ref(), frame, state),
            })
        })
    }

    /// Every block is taken to run for each item, be it `-Begin`, `-Process` or `-End`.
    fn for_each_piped(&mut self, call: &Invocation, arguments: &[Object], frame: &Frame, mut state: State) -> Walk {
        let lists = self.piped(frame, &state).unwrap_or_else(Choices::unknown);
        if blocks(arguments).next().is_none() {
            let name = call.pick("$-MemberName|$1").pop().unwrap_or_default().to_lowercase();
            let values = lists.map(|list| members::property(list, &name));
            self.emit(&values, frame, &mut state);
            if values.contains(&Object::list([Object::unknown()])) {
                // What is no known property may be a method.
                return self.method_step(&lists[0].unwrapped(), &name, &[], &frame.printing_to(None), state);
            }
        }
        self.walker.in_turn(blocks(arguments), state, |walker, block, state| {
            walker.each_way(lists.iter(), state, |walker, list, state| {
                walker.powershell().run_for_each(list, &block.body, frame, state)
            })
        })
    }

    fn known_output(
        &mut self,
        call: &Invocation,
        arguments: &[Object],
        frame: &Frame,
        state: &State,
    ) -> Option<Objects> {
        let texts = |template| call.pick(template).into_iter().map(|word| word.text).collect::<Vec<_>>();
        // A path that is not among the arguments comes down the pipe.
        let paths = |this: &PowerShell| match call.pick("$-Path|$@") {
            words if words.iter().any(|word| word.glob.is_some()) => None,
            words if words.is_empty() => {
                Some(this.piped(frame, state)?.only()?.items().iter().map(Object::text).collect())
            }
            words => Some(words.into_iter().map(|word| word.text).collect::<Vec<_>>()),
        };
        let absolute = |path: &Text| Text::from(resolved(path, frame, state));
        let output: Vec<Text> = match &*call.program {
            "write-output" => {
                if arguments.is_empty() && frame.input.objects.is_some() {
                    return frame.input.objects.clone();
                }
                let values = arguments.iter().filter(|argument| !matches!(argument, Object::Parameter(..)));
                return Some(Choices::one(Object::list(values.flat_map(Object::items).cloned())));
            }
            "new-object" => {
                let kind = members::full_type_name(&texts("$-TypeName|$1").first()?.to_lowercase());
                let given = texts("$-ArgumentList|-TypeName?$@|$2..").into_iter().map(Object::Text);
                let made = processes::new(&kind, &Vec::from_iter(given))?;
                let properties = arguments.iter().find(|argument| matches!(argument, Object::Table(_)));
                return Some(Choices::one(properties.cloned().unwrap_or(made)));
            }
            "get-location" => return Some(state.folders.map(|folder| Object::Text(folder.clone()))),
            "new-temporaryfile" => {
                return Some(
                    self.walker
                        .cmd()
                        .environment_value("TEMP", state)
                        .map(|folder| Object::string(format!("{folder}/tmp{}.tmp", Hole::UNKNOWN))),
                );
            }
            "join-path" => {
                let parts = texts("$-Path $-ChildPath $@ $-AdditionalChildPath");
                let piped = frame.input.objects.as_ref().map(|input| input[0].text());
                // An empty first part is an error, not the root.
                let nonempty = |part: Text| {
                    if part.with_unset_empty().unwrap_or(part.clone()).is_empty() { Text::unknown() } else { part }
                };
                let mut parts = piped.into_iter().chain(parts);
                let first = nonempty(parts.next()?);
                vec![parts.fold(first, |path, part| path_text::join(&path, &part))]
            }
            "split-path" if call.has("-Leaf") => paths(self)?.iter().map(|path| path_text::leaf(path)).collect(),
            "split-path" if call.switches.iter().all(|switch| switch.names.starts_with("-Pa")) => {
                paths(self)?.iter().map(|path| path_text::parent(path)).collect()
            }
            "resolve-path" | "convert-path" | "get-item" => paths(self)?.iter().map(absolute).collect(),
            "new-item" => vec![absolute(&path_text::combine(&texts("$-Path|$1 $-Name")))],
            "get-command" => texts("$-Name|$@"),
            _ => return None,
        };
        let found = Choices::one(Object::list(output.into_iter().map(Object::Text)));
        // With its error silenced, a look-up is a test of whether there is such a thing.
        Some(if call.has("-ErrorAction") { found.union(&Choices::unknown()) } else { found })
    }
}
