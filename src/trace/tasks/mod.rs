//! Task runners, which hand text from a file of their own to a shell.

mod packages;
mod workspaces;

use std::collections::HashSet;

use crate::syntax::{Recipe, justfile, makefile};
use crate::text::Text;
use crate::trace::budget::Visited;
use crate::trace::choices::Choices;
use crate::trace::globs::with_wildcards;
use crate::trace::launch::Launch;
use crate::trace::launch::scripts::in_file;
use crate::trace::state::{Outcome, Outcomes, State};
use crate::trace::walker::{Walk, Walker};
use crate::world::{paths, tree};

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: [&str; 4] = ["justfile", "Justfile", "JUSTFILE", ".justfile"];

/// The walker, at a step that starts a task runner.
pub struct Tasks<'w, 'a> {
    pub walker: &'w mut Walker<'a>,
    pub launch: &'w Launch<'w>,
}

impl Tasks<'_, '_> {
    pub fn make(&mut self, state: &State) -> Walk<Option<Outcome>> {
        self.run_recipes(&self.task_folder(), &MAKEFILES, state, |tasks, makefile, operands, folder| {
            let step = &tasks.walker.trace.steps[tasks.launch.id];
            makefile::recipes(&makefile::Request {
                makefile,
                operands,
                folder,
                environment: &|name| tasks.walker.trace.variable(step, name).pop().map(|value| value.to_string()),
                include: &|name| tasks.included(&paths::resolve(folder, name)),
            })
        })
    }

    pub fn just(&mut self, state: &State) -> Walk<Option<Outcome>> {
        let settings = self.launch.call.words.windows(3).filter(|words| words[0].text == "--set");
        let settings: Vec<_> = settings.map(|words| format!("{}={}", words[1].text, words[2].text)).collect();
        // just looks in each folder above too, and runs where the file is.
        let start = self.task_folder();
        let has_justfile =
            |folder: &&str| JUSTFILES.iter().any(|name| self.task_file(&tree::child(folder, name)).is_some());
        let found = tree::ancestors(&start).find(has_justfile);
        let folder = if self.launch.call.has("--file") { &start } else { found.unwrap_or(&start) };
        self.run_recipes(folder, &JUSTFILES, state, |tasks, text, operands, folder| {
            let operands: Vec<&str> = settings.iter().map(String::as_str).chain(operands.iter().copied()).collect();
            justfile::recipes(&tasks.with_imports(text, folder), &operands)
        })
    }

    /// A justfile's text, followed by that of each file that it imports.
    fn with_imports(&self, justfile: &str, folder: &str) -> String {
        let (mut whole, mut seen) = (justfile.to_owned(), HashSet::new());
        let mut unread: Vec<String> = justfile::imports(justfile).map(|name| paths::resolve(folder, name)).collect();
        while let Some(path) = unread.pop() {
            if seen.insert(path.clone())
                && let Some(text) = self.task_file(&path)
            {
                unread.extend(justfile::imports(&text).map(|name| paths::resolve(&path, &format!("../{name}"))));
                whole.extend(["\n", &text]);
            }
        }
        whole
    }

    /// The text of each makefile that an `include` names, which it may do with a glob.
    fn included(&self, path: &str) -> Option<String> {
        let step = &self.walker.trace.steps[self.launch.id];
        let files = step.matched_names(&with_wildcards(path.into()));
        files.iter().map(|file| Some(format!("{}\n", self.task_file(file)?))).collect()
    }

    /// `read` finds the recipes, given the file's text, the operands and the folder.
    fn run_recipes(
        &mut self,
        folder: &str,
        usual_files: &[&str],
        state: &State,
        read: impl FnOnce(&Tasks, &str, &[&str], &str) -> Walk<Vec<Recipe>>,
    ) -> Walk<Option<Outcome>> {
        let named = self.launch.call.value("--file").map(|file| &*file.text);
        let files = named.as_ref().map_or(usual_files, std::slice::from_ref);
        let mut paths = files.iter().map(|file| paths::resolve(folder, file));
        let Some((text, path)) = paths.find_map(|path| Some((self.task_file(&path)?, path))) else {
            return Ok(None);
        };
        let words = self.launch.call.pick(&self.launch.runs.command);
        let operands: Vec<&str> = words.iter().map(|word| &*word.text).collect();
        let recipes = read(self, &text, &operands, folder)?;
        self.run_tasks((&path, &operands.join(" ")), folder, recipes, state).map(Some)
    }

    pub fn task_folder(&self) -> String {
        let start = self.walker.trace.steps[self.launch.id].folder.to_string();
        self.launch
            .call
            .pick(&self.launch.runs.folder)
            .iter()
            .fold(start, |folder, next| paths::resolve(&folder, &self.launch.frame.site.slashed(next)))
    }

    pub fn task_file(&self, path: &str) -> Option<Text> {
        let trace = &self.walker.trace;
        let text = trace.as_script(|trace| trace.file_text(&trace.steps[self.launch.id], path)).pop()?;
        trace.budget.tasks.affords_reading(&text).then_some(text)
    }

    /// Runs the tasks of one name in a file, each only if those before it succeeded.
    pub fn run_tasks(&mut self, (path, name): (&str, &str), folder: &str, tasks: Vec<Recipe>, state: &State) -> Walk {
        let project = paths::from_native(&self.walker.trace.context.cwd);
        let file = path.strip_prefix(&project).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path);
        let visited = Visited::File(format!("{path}: {name}"));
        let launch = self.launch;
        self.walker.runner().inside(launch, state, |walker, frame, mut state| {
            state.folders = Choices::one(folder.into());
            if launch.runs.assignments {
                launch.call.operands().for_each(|word| _ = walker.export_word(word, &mut state));
            }
            walker.visit(visited, frame.output.as_ref(), state, |walker, state| {
                let (mut failures, mut next) = (Outcomes::default(), Some(state));
                for task in &tasks {
                    let Some(state) = next else { break };
                    let outcome = walker.runner().in_new_shell(
                        &task.text.as_str().into(),
                        &in_file(frame, file, Some(task.line)),
                        state,
                    )?;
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
