//! What git runs for an alias, and in each submodule.

use super::{Launch, joined};
use crate::text::{Arg, Text};
use crate::trace::choices::Choices;
use crate::trace::git::{address_of, subcommand_at};
use crate::trace::state::{Outcome, State};
use crate::trace::walker::{Walk, Walker};
use crate::world::git::{Address, Config, Repository};

impl Walker<'_> {
    /// Git's own subcommands cannot be aliased, so they cost no look at its settings.
    pub(super) fn git_alias(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let call = launch.call;
        let name = call.operands().next().filter(|_| call.subcommands().next().is_none());
        let Some(name) = name.and_then(|name| name.known()) else { return Ok(None) };
        let (address, repository) = self.git_repository(launch);
        let Some(alias) = self.alias_named(name, launch, &address, repository.as_ref()) else { return Ok(None) };
        let (own_options, rest) = call.words.split_at(subcommand_at(call));
        let Some(script) = alias.strip_prefix('!') else {
            let Some(words) = shlex::split(&alias).filter(|words| !words.is_empty() && words[0] != name) else {
                return Ok(None);
            };
            let words: Vec<Arg> = words.into_iter().map(Arg::from).collect();
            return self.wrapped_command(launch, [own_options, &words, &rest[1..]].concat(), state);
        };
        let arguments = if rest.len() > 1 { " \"$@\"" } else { "" };
        let words = [&["sh".into(), "-c".into(), format!("{script}{arguments}").into()], rest].concat();
        let root = repository.and_then(|repository| repository.root).unwrap_or(address.folder);
        self.run_in_folders(vec![root.into()], words, launch, state)
    }

    pub(super) fn git_submodules(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let (address, repository) = self.git_repository(launch);
        let mut folders = Vec::from_iter((!launch.frame.site.machine.is_here()).then(|| address.folder.into()));
        let mut parents = Vec::from_iter(repository);
        while let Some(parent) = parents.pop() {
            for (path, submodule) in parent.submodules(&[]).unwrap_or_default() {
                folders.push(parent.absolute(&path).into());
                parents.extend(launch.call.has("--recursive").then_some(submodule));
            }
        }
        // The command still shows in the trace where there is no submodule yet.
        if folders.is_empty() {
            folders.push(format!("{}/{}", self.trace.steps[launch.id].folder, Text::unknown()).into());
        }
        let script = joined(&launch.call.pick(&launch.runs.script));
        self.run_in_folders(folders, vec!["sh".into(), "-c".into(), script.into()], launch, state)
    }

    fn run_in_folders(
        &mut self,
        folders: Vec<Text>,
        words: Vec<Arg>,
        launch: &Launch,
        state: &State,
    ) -> Walk<Option<Outcome>> {
        let outcome = self.inside(launch, state, |walker, frame, state| {
            walker.each_way(folders, state, |walker, folder, state| {
                walker.run_program(words.clone(), frame, State { folders: Choices::one(folder), ..state })
            })
        });
        outcome.map(Some)
    }

    fn git_repository(&self, launch: &Launch) -> (Address, Option<Repository>) {
        let address = address_of(&self.trace.steps[launch.id], &self.trace);
        let repository = launch.frame.site.machine.is_here().then(|| address.open(&self.trace.context)).flatten();
        (address, repository)
    }

    /// From `-c`, an earlier `git config` or the settings' files.
    fn alias_named(
        &self,
        name: &str,
        launch: &Launch,
        address: &Address,
        repository: Option<&Repository>,
    ) -> Option<String> {
        let key = format!("alias.{name}");
        let read = |config: Config| config.get(&key).map(str::to_owned);
        let just_set = || {
            let calls = self.trace.steps[..launch.id].iter().rev().map(|step| &step.call);
            calls.filter(|call| call.matches("git config")).find_map(|call| {
                call.operands()
                    .skip_while(|word| !word.eq_ignore_ascii_case(&key))
                    .nth(1)
                    .map(|value| value.to_string())
            })
        };
        let stored =
            || launch.frame.site.machine.is_here().then(|| address.config(repository, &self.trace.context).ok())?;
        read(Config::default().with(&address.settings)).or_else(just_set).or_else(|| read(stored()?))
    }
}
