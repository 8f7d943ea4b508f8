//! The scripts of a `package.json`, be it the nearest one or those of a workspace's packages.

use std::collections::HashMap;

use serde_json::Value;

use super::Launch;
use crate::programs::wildcard_matches;
use crate::syntax::Recipe;
use crate::text::{Arg, Text};
use crate::trace::state::{Outcome, State};
use crate::trace::walker::{Walk, Walker};
use crate::world::{files, paths};

const MANIFEST: &str = "package.json";
const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Manifest {
    name: String,
    scripts: HashMap<String, Value>,
    /// A list of globs, or a table with such a list as `packages`.
    workspaces: Value,
}

struct Package {
    folder: String,
    text: Text,
    manifest: Manifest,
}

impl Package {
    /// The script of this name, between its pre and post steps.
    fn tasks(&self, name: &str, arguments: &str, with_hooks: bool) -> Vec<Recipe> {
        let task = |(prefix, arguments): (&str, &str)| {
            let key = format!("{prefix}{name}");
            let script = self.manifest.scripts.get(&key).filter(|_| with_hooks || prefix.is_empty())?.as_str()?;
            Some(Recipe {
                text: format!("{script} {arguments}"),
                line: self.line_of(&key)?,
                may_fail: false,
                target: key,
            })
        };
        [("pre", ""), ("", arguments), ("post", "")].into_iter().filter_map(task).collect()
    }

    fn line_of(&self, script: &str) -> Option<u32> {
        let scripts = self.text.find("\"scripts\"").unwrap_or_default();
        let start = scripts + self.text[scripts..].find(&format!("\"{script}\"")).unwrap_or_default();
        u32::try_from(self.text[..start].matches('\n').count() + 1).ok()
    }

    /// A filter gives the name, whose scope may be left out, or the folder. pnpm's dots add related packages.
    fn fits(&self, filter: &str, start: &str) -> bool {
        let (filter, name) = (filter.trim_start_matches("...").trim_end_matches("..."), &*self.manifest.name);
        [name, paths::file_name(name)].iter().any(|name| wildcard_matches(filter, name, false))
            || wildcard_matches(&paths::resolve(start, filter), &self.folder, false)
    }
}

impl Walker<'_> {
    pub(super) fn package_script(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let words = launch.call.pick(&launch.runs.command);
        let Some((name, arguments)) = words.split_first() else { return Ok(None) };
        let arguments = shlex::try_join(arguments.iter().map(|word| &*word.text)).unwrap_or_default();
        let with_hooks = !launch.call.has("--ignore-scripts");
        let packages = self.chosen_packages(launch);
        let scripts = packages.iter().map(|package| (package, package.tasks(name, &arguments, with_hooks)));
        let mut scripts: Vec<_> = scripts.filter(|(_, tasks)| !tasks.is_empty()).collect();
        let Some(last) = scripts.pop() else { return Ok(None) };
        let run = |walker: &mut Self, (package, tasks): (&Package, Vec<Recipe>), state: State| {
            walker.run_tasks(launch, (&format!("{}/{MANIFEST}", package.folder), name), &package.folder, tasks, &state)
        };
        let earlier = self.in_turn(scripts, state.clone(), run)?;
        run(self, last, self.merged_or(earlier, state)).map(Some)
    }

    fn chosen_packages(&self, launch: &Launch) -> Vec<Package> {
        let start = self.task_folder(launch);
        let folders = std::iter::successors(Some(start.as_str()), |folder| Some(folder.rsplit_once('/')?.0));
        let mut enclosing = folders.filter_map(|folder| self.package_in(folder, launch));
        let filters: Vec<&Arg> = launch.call.values("--workspace").collect();
        if filters.is_empty() && !launch.call.has("--workspaces") {
            return Vec::from_iter(enclosing.next());
        }
        let members = enclosing.map(|root| self.members(&root, launch)).find(|members| !members.is_empty());
        let is_chosen = |member: &Package| filters.is_empty() || filters.iter().any(|it| member.fits(it, &start));
        members.into_iter().flatten().filter(is_chosen).collect()
    }

    /// The packages of the workspace that has this root.
    fn members(&self, root: &Package, launch: &Launch) -> Vec<Package> {
        let workspaces = &root.manifest.workspaces;
        let listed = workspaces.get("packages").unwrap_or(workspaces).as_array().into_iter().flatten();
        let pnpm = self.task_file(launch, &format!("{}/{PNPM_WORKSPACE}", root.folder)).unwrap_or_default();
        let pnpm = pnpm.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_whitespace().next());
        let globs = listed.filter_map(Value::as_str).chain(pnpm.map(|glob| glob.trim_matches(['"', '\''])));
        // `**` is taken for one level, since it would search all of `node_modules`.
        let globs = globs.map(|glob| paths::resolve(&glob::Pattern::escape(&root.folder), &glob.replace("**", "*")));
        let folders = globs.filter(|_| launch.frame.site.machine.is_here()).flat_map(|glob| files::matching(&glob));
        folders.filter_map(|folder| self.package_in(&folder, launch)).collect()
    }

    fn package_in(&self, folder: &str, launch: &Launch) -> Option<Package> {
        let text = self.task_file(launch, &format!("{folder}/{MANIFEST}"))?;
        Some(Package { folder: folder.into(), manifest: serde_json::from_str(&text).unwrap_or_default(), text })
    }
}
