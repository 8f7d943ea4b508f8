//! Task runners: the scripts of a `package.json`, and the recipes of a makefile.

use std::collections::HashMap;

use serde::Deserialize;

use super::Launch;
use crate::syntax::makefile;
use crate::text::Text;
use crate::trace::budget::Visited;
use crate::trace::choices::Choices;
use crate::trace::state::{Outcome, Outcomes, State};
use crate::trace::walker::{Walk, Walker};
use crate::world::paths;

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    scripts: HashMap<String, serde_json::Value>,
}

/// Shell text from a task runner's file.
struct Task {
    text: Text,
    line: u32,
    may_fail: bool,
}

impl Walker<'_> {
    pub(super) fn package_script(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let words = launch.call.pick(&launch.runs.command);
        let Some((name, arguments)) = words.split_first() else { return Ok(None) };
        let start = self.task_folder(launch);
        let folders = std::iter::successors(Some(start.as_str()), |folder| Some(folder.rsplit_once('/')?.0));
        let mut manifests = folders.map(|folder| format!("{folder}/package.json"));
        let Some((path, text)) = manifests.find_map(|path| Some((path.clone(), self.task_file(launch, &path)?))) else {
            return Ok(None);
        };
        let scripts = serde_json::from_str(&text).map(|package: Package| package.scripts).unwrap_or_default();
        let arguments = shlex::try_join(arguments.iter().map(|word| &*word.text)).unwrap_or_default();
        let with_hooks = !launch.call.has("--ignore-scripts");
        let task = |(prefix, arguments): (&str, &str)| {
            let key = format!("{prefix}{}", name.text);
            let script = scripts.get(&key).filter(|_| with_hooks || prefix.is_empty())?.as_str()?;
            let before = text
                .find("\"scripts\"")
                .and_then(|start| Some(&text[..start + text[start..].find(&format!("\"{key}\""))?]));
            let line = u32::try_from(before.unwrap_or_default().matches('\n').count() + 1).ok()?;
            Some(Task { text: format!("{script} {arguments}").into(), line, may_fail: false })
        };
        let tasks: Vec<Task> = [("pre", ""), ("", &*arguments), ("post", "")].into_iter().filter_map(task).collect();
        if tasks.is_empty() {
            return Ok(None);
        }
        let folder = paths::resolve(&path, "..");
        self.run_tasks(launch, (&path, &name.text), &folder, tasks, state).map(Some)
    }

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

    fn task_folder(&self, launch: &Launch) -> String {
        let start = self.trace.steps[launch.id].folder.to_string();
        launch
            .call
            .pick(&launch.runs.folder)
            .iter()
            .fold(start, |folder, next| paths::resolve(&folder, &launch.frame.site.slashed(next)))
    }

    fn task_file(&self, launch: &Launch, path: &str) -> Option<Text> {
        self.trace.file_text(&self.trace.steps[launch.id], path).pop()
    }

    /// Runs the tasks of one name in a file, each only if those before it succeeded.
    fn run_tasks(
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
                    let outcome = walker.run_task(&task.text, file, task.line, frame, state)?;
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
