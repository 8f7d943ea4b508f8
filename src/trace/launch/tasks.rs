//! Task runners, which hand text from a file of their own to a shell, and make as one of them.

use super::Launch;
use super::scripts::in_file;
use crate::syntax::makefile;
use crate::text::Text;
use crate::trace::budget::Visited;
use crate::trace::choices::Choices;
use crate::trace::state::{Outcome, Outcomes, State};
use crate::trace::walker::{Walk, Walker};
use crate::world::paths;

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// Shell text from a task runner's file.
pub struct Task {
    pub text: Text,
    pub line: u32,
    pub may_fail: bool,
}

impl Walker<'_> {
    pub(super) fn make(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let folder = self.task_folder(launch);
        let named = launch.call.value("--file").map(|file| &*file.text);
        let mut files = named
            .as_ref()
            .map_or(&MAKEFILES[..], std::slice::from_ref)
            .iter()
            .map(|file| paths::resolve(&folder, file));
        let Some((path, text)) = files.find_map(|path| Some((path.clone(), self.task_file(launch, &path)?))) else {
            return Ok(None);
        };
        let words = launch.call.pick(&launch.runs.command);
        let operands: Vec<&str> = words.iter().map(|word| &*word.text).collect();
        let step = &self.trace.steps[launch.id];
        let recipes = makefile::recipes(&makefile::Request {
            makefile: &text,
            operands: &operands,
            folder: &folder,
            environment: &|name| self.trace.variable(step, name).pop().map(|value| value.to_string()),
            include: &|file| self.task_file(launch, &paths::resolve(&folder, file)).map(|text| text.to_string()),
        })?;
        let tasks = recipes.into_iter().map(|recipe| Task {
            text: recipe.text.into(),
            line: recipe.line,
            may_fail: recipe.may_fail,
        });
        self.run_tasks(launch, (&path, &operands.join(" ")), &folder, tasks.collect(), state).map(Some)
    }

    pub(super) fn task_folder(&self, launch: &Launch) -> String {
        let start = self.trace.steps[launch.id].folder.to_string();
        launch
            .call
            .pick(&launch.runs.folder)
            .iter()
            .fold(start, |folder, next| paths::resolve(&folder, &launch.frame.site.slashed(next)))
    }

    pub(super) fn task_file(&self, launch: &Launch, path: &str) -> Option<Text> {
        self.trace.file_text(&self.trace.steps[launch.id], path).pop()
    }

    /// Runs the tasks of one name in a file, each only if those before it succeeded.
    pub(super) fn run_tasks(
        &mut self,
        launch: &Launch,
        (path, name): (&str, &str),
        folder: &str,
        tasks: Vec<Task>,
        state: &State,
    ) -> Walk {
        let project = paths::from_native(&self.trace.context.cwd);
        let file = path.strip_prefix(&project).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path);
        let visited = Visited::File(format!("{path}: {name}"));
        self.inside(launch, state, |walker, frame, mut state| {
            state.folders = Choices::one(folder.into());
            launch.call.operands().for_each(|word| _ = launch.runs.assignments && walker.export_word(word, &mut state));
            walker.visit(visited, frame.output.as_ref(), state, |walker, state| {
                let (mut failures, mut next) = (Outcomes::default(), Some(state));
                for task in &tasks {
                    let Some(state) = next else { break };
                    let outcome = walker.in_new_shell(&task.text, &in_file(frame, file, Some(task.line)), state)?;
                    next = if task.may_fail {
                        outcome.merged(&walker.trace.steps)
                    } else {
                        failures.add(Outcome { ok: None, failed: outcome.failed });
                        outcome.ok
                    };
                }
                Ok(failures.with(Outcome { ok: next, failed: None }, &walker.trace.steps))
            })
        })
    }
}
