//! What `save`, `saved` and `undo` share: the store, the project, and who is asking.

use std::error::Error;
use std::io::IsTerminal;

use super::words;
use crate::cli::style::CAUTION;
use crate::redact::for_display;
use crate::store::{self, Call, Origin, Record, Records, Request, Store, Wanted};
use crate::view::Places;
use crate::world::paths;
use crate::{Context, Policy};

pub struct Caller {
    pub store: Store,
    pub context: Context,
    pub places: Places,
    pub project: String,
    /// Set if an agent runs this command, and the hook has seen it.
    pub agents_call: Option<Call>,
}

impl Caller {
    pub fn find() -> Result<Self, Box<dyn Error>> {
        // The folder may be the very one that a call has deleted.
        let cwd = std::env::current_dir().or_else(|error| std::env::var_os("PWD").map(Into::into).ok_or(error))?;
        let context = Context::new(cwd);
        // A broken policy must not stand between a person and their files.
        let policy = Policy::load(&context).unwrap_or_else(|cause| {
            anstream::eprintln!("{CAUTION}warning:{CAUTION:#} {}", for_display(&cause.to_string(), usize::MAX));
            Policy::default()
        });
        let store = Store::for_command(&context, policy.saving())?;
        let project = store::projects_of(&context, None).remove(0);
        let agents_call =
            if std::io::stdin().is_terminal() { None } else { store.call_that_asks(&arguments(), &project) };
        Ok(Self { store, places: Places::find(&context), context, project, agents_call })
    }

    /// Names those that cannot be read.
    pub fn records(&self) -> Result<Records, Box<dyn Error>> {
        let records =
            self.store.records().map_err(|error| format!("cannot read {}: {error}", self.store.path().display()))?;
        for damaged in &records.damaged {
            let (id, path, error) = (for_display(&damaged.id, 20), damaged.path.display(), &damaged.error);
            anstream::eprintln!("{CAUTION}warning:{CAUTION:#} record {id} cannot be read: {error} ({path})");
        }
        Ok(records)
    }

    pub fn named<'a>(&self, records: &'a Records, id: &str) -> Result<&'a Record, String> {
        let shown = for_display(id, 100);
        match records.named(id) {
            Some(record) if self.conversation().is_none_or(|own| record.call.conversation.as_deref() == Some(own)) => {
                Ok(record)
            }
            Some(_) => Err(format!("record {shown} is not from this conversation, so it is for the person to use")),
            None if records.damaged.iter().any(|it| it.id == id) => Err(format!("record {shown} cannot be read")),
            None => Err(format!("there is no record `{shown}`; `shellwarden saved --all` lists them")),
        }
    }

    /// The record that `[ID] [PATH]...` mean, and the paths in full.
    pub fn choose<'a>(
        &self,
        records: &'a Records,
        words: &[std::ffi::OsString],
    ) -> Result<(&'a Record, Vec<String>), String> {
        let first = words.first().map(|word| word.to_string_lossy());
        let was_saved =
            |word: &str| records.whole.iter().any(|record| self.wanted(&[self.path(word.as_ref())]).fits(record));
        let id = first.filter(|word| store::is_id(word) && (records.named(word).is_some() || !was_saved(word)));
        let paths: Vec<String> = words[usize::from(id.is_some())..].iter().map(|word| self.path(word)).collect();
        let wanted = self.wanted(&paths);
        let record = match &id {
            Some(id) => self.named(records, id)?,
            None => records.to_undo(&wanted).ok_or_else(|| self.why_none(records, &wanted))?,
        };
        let is_in_git = |path: &str| {
            let staged = |it: &store::RepositoryChange| {
                it.staged
                    .keys()
                    .any(|file| paths::overlap(&paths::join(it.root.as_deref().unwrap_or_default(), file), path))
            };
            record.repositories.iter().any(staged)
        };
        match paths.iter().find(|path| !is_in_git(path) && !record.taken().any(|it| paths::is_within(&it.path, path))) {
            Some(path) => Err(format!("record {} does not hold {}", record.call.id, self.show(path))),
            None if id.is_none() && records.damaged.iter().any(|damaged| damaged.order > record.order) => {
                Err(format!("a later record cannot be read; name this one, {}, if you mean it", record.call.id))
            }
            None => Ok((record, paths)),
        }
    }

    pub fn wanted<'a>(&'a self, paths: &'a [String]) -> Wanted<'a> {
        Wanted { project: Some(&self.project), conversation: self.conversation(), paths }
    }

    pub fn path(&self, word: &std::ffi::OsStr) -> String {
        let word = paths::name_from_native(word);
        let word = if cfg!(windows) { word.replace('\\', "/") } else { word };
        Request::real_path(&paths::from_native(&self.context.cwd), &word)
    }

    pub fn show(&self, path: &str) -> String {
        words::path(path, &self.places)
    }

    /// This command as a call of its own.
    pub fn call(&self, origin: Origin) -> Call {
        let command = for_display(&format!("shellwarden {}", arguments().join(" ")), 1000);
        Call::new(origin, command, self.conversation().map(str::to_owned), vec![self.project.clone()])
    }

    fn conversation(&self) -> Option<&str> {
        self.agents_call.as_ref()?.conversation.as_deref()
    }

    fn why_none(&self, records: &Records, wanted: &Wanted) -> String {
        let names: Vec<String> = wanted.paths.iter().map(|path| self.show(path)).collect();
        match records.whole.iter().find(|record| wanted.fits(record)) {
            Some(_) => "nothing is left to undo; `shellwarden saved` lists the records, and each can be named".into(),
            None if names.is_empty() => {
                "nothing has been saved in this project; `shellwarden saved --all` lists the others".into()
            }
            None => format!("no record has the id or holds the path {}", names.join(" or ")),
        }
    }
}

fn arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| paths::name_from_native(&word)).collect()
}
