//! The scripts of a `package.json` or its like, be it the nearest one or those of a workspace's packages.

use std::collections::BTreeMap;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Tasks;
use crate::programs::wildcard_matches;
use crate::syntax::Recipe;
use crate::text::Text;
use crate::trace::state::{Outcome, State};
use crate::trace::walker::{Walk, Walker};
use crate::world::tree;

pub(super) const NPM_MANIFEST: &str = "package.json";
const COMPOSER_MANIFEST: &str = "composer.json";
/// A longer name is taken as it stands, since each star of a pattern takes a level of the stack.
const PATTERN_BYTES: usize = 64;

pub struct Package {
    pub folder: String,
    file: Text,
    text: Text,
    pub manifest: Value,
}

impl Package {
    fn scripts_key(&self) -> &'static str {
        if self.file == NPM_MANIFEST || self.file == COMPOSER_MANIFEST { "scripts" } else { "tasks" }
    }

    fn scripts(&self) -> &Value {
        &self.manifest[self.scripts_key()]
    }

    /// The script of this name between its pre and post steps, or each that a pattern such as `build:*` fits.
    fn tasks(&self, name: &str, arguments: &str, with_hooks: bool) -> Vec<Recipe> {
        if name.contains('*') {
            let names = self.scripts().as_object().into_iter().flat_map(|scripts| scripts.keys());
            return names.filter(|key| fits(name, key)).filter_map(|key| self.task(key, "")).collect();
        }
        let steps = [("pre", ""), ("", arguments), ("post", "")].into_iter();
        let steps = steps.filter(|(prefix, _)| prefix.is_empty() || with_hooks && self.file == NPM_MANIFEST);
        steps.filter_map(|(prefix, arguments)| self.task(&format!("{prefix}{name}"), arguments)).collect()
    }

    /// A script is text; Composer's may be a list of them, and Deno's a table with a `command` and `dependencies`.
    fn task(&self, name: &str, arguments: &str) -> Option<Recipe> {
        let script = self.scripts().get(name)?;
        let dependencies = script["dependencies"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let earlier: String = dependencies.map(|name| format!("deno task -c '{}' '{name}' && ", self.file)).collect();
        let script = script.get("command").unwrap_or(script);
        let lines = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
        let line = |line: &str| match line.strip_prefix('@') {
            _ if self.file != COMPOSER_MANIFEST => line.to_owned(),
            Some(program) if program.starts_with("php ") || program.starts_with("composer ") => program.to_owned(),
            Some(reference) => format!("composer run-script {reference}"),
            None => line.to_owned(),
        };
        let lines: Vec<String> = lines.iter().filter_map(Value::as_str).map(line).collect();
        let text = if lines.is_empty() { ":".into() } else { lines.join("\n") };
        Some(Recipe { text: format!("{earlier}{text} {arguments}"), line: 1, may_fail: false, target: name.into() })
    }

    fn line_of(&self, script: &str) -> u32 {
        let scripts = self.text.find(&format!("\"{}\"", self.scripts_key())).unwrap_or_default();
        let start = scripts + self.text[scripts..].find(&format!("\"{script}\"")).unwrap_or_default();
        self.text[..start].bytes().fold(1, |line, byte| line + u32::from(byte == b'\n'))
    }
}

pub(super) fn fits(pattern: &str, name: &str) -> bool {
    pattern == name || pattern.len() <= PATTERN_BYTES && wildcard_matches(&pattern.replace("**", "*"), name, false)
}

impl Tasks<'_, '_> {
    pub fn package_script(&mut self, state: &State) -> Walk<Option<Outcome>> {
        let words = self.launch.call.pick(&self.launch.runs.command);
        let Some((name, arguments)) = words.split_first() else { return Ok(None) };
        let arguments = shlex::try_join(arguments.iter().map(|word| &*word.text)).unwrap_or_default();
        let packages = self.chosen_packages();
        let scripts = packages.iter().map(|package| (package, self.package_tasks(package, name, &arguments)));
        let mut scripts: Vec<_> = scripts.filter(|(_, tasks)| !tasks.is_empty()).collect();
        let Some(last) = scripts.pop() else { return Ok(None) };
        let launch = self.launch;
        let run = |walker: &mut Walker, (package, tasks): (&Package, Vec<Recipe>), state: State| {
            let path = tree::child(&package.folder, &package.file);
            Tasks { walker, launch }.run_tasks((&path, name), &package.folder, tasks, &state)
        };
        let earlier = self.walker.in_turn(scripts, state.clone(), run)?;
        let state = self.walker.merged_or(earlier, state);
        run(self.walker, last, state).map(Some)
    }

    fn package_tasks(&self, package: &Package, name: &str, arguments: &str) -> Vec<Recipe> {
        let mut tasks = package.tasks(name, arguments, !self.launch.call.has("--ignore-scripts"));
        for task in &mut tasks {
            if self.walker.trace.budget.tasks.affords(package.text.len()) {
                task.line = package.line_of(&task.target);
            }
        }
        tasks
    }

    fn chosen_packages(&self) -> Vec<Package> {
        let start = self.task_folder();
        let file = self.launch.call.pick(&self.launch.runs.file).pop().map_or(NPM_MANIFEST.into(), |file| file.text);
        let mut enclosing = tree::ancestors(&start).filter_map(|folder| self.package_in(folder, &file));
        if !self.launch.call.has("--workspace") && !self.launch.call.has("--workspaces") {
            return Vec::from_iter(enclosing.next());
        }
        let mut plain = Vec::new();
        for package in enclosing {
            if let Some(members) = self.chosen_members(&package, &start) {
                return members;
            }
            plain.push(package);
        }
        // Without a workspace, the nearest package is all of them.
        plain.truncate(usize::from(!self.launch.call.has("--workspace")));
        plain
    }

    pub fn package_in(&self, folder: &str, file: &str) -> Option<Package> {
        let text = self.task_file(&tree::child(folder, file))?;
        Some(Package { folder: folder.into(), file: file.into(), manifest: read_manifest(&text), text })
    }
}

/// Nothing hides the scripts: neither what `>>` has added after the value, nor a field that only JavaScript reads, such
/// as `1e999`, nor the comments that Deno and Bun allow.
fn read_manifest(text: &str) -> Value {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, &RawValue>>();
    if let Some(Ok(fields)) = values.next() {
        let read = |field: &RawValue| serde_json::from_str::<Value>(field.get()).unwrap_or_default();
        return fields.into_iter().map(|(key, field)| (key, read(field))).collect();
    }
    CstRootNode::parse(text, &Default::default()).ok().and_then(|root| root.to_serde_value()).unwrap_or_default()
}
