//! Brings back what a call took, path by path. It deletes nothing, and first saves what it writes over.

mod decide;
mod files;
mod git;

use std::collections::HashMap;
use std::path::Path;

use self::files::Writer;
use super::named::Inventory;
use super::open::Open;
use super::packs::Packer;
use super::refs::Position;
use super::{Call, Change, Error, Origin, Record, Store, Wanted};

pub struct Undo<'a> {
    pub record: &'a Record,
    /// If there are any, only what lies at or below them.
    pub paths: &'a [String],
    pub is_forced: bool,
    pub is_dry: bool,
    /// Writes the files below this folder instead.
    pub to: Option<&'a Path>,
    /// The undo itself, for its own record.
    pub call: Call,
    /// Whether the hook has saved what it writes over.
    pub is_covered: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Restored,
    /// It is as it was before the call.
    Same,
    /// It has changed since the call.
    Newer,
    NeverSaved,
    Failed(String),
}

#[derive(Debug, Clone)]
pub enum Item {
    File(String),
    Folder(String),
    /// A branch, a stash or the like, in words.
    Git(String),
}

#[derive(Default)]
pub struct Undone {
    pub items: Vec<(Item, Fate)>,
    /// The record that takes this undo back, if it wrote over anything.
    pub way_back: Option<String>,
}

impl Store {
    /// `progress` hears how many of how many paths are done.
    pub fn undo(&self, undo: Undo, progress: &dyn Fn(usize, usize)) -> Result<Undone, Error> {
        let wanted = Wanted { project: None, conversation: None, paths: undo.paths };
        let mut steps = self.decide(&undo, &wanted);
        let is_in_place = !undo.is_dry && undo.to.is_none();
        let has_work = steps.iter().any(|(_, fate)| *fate == Fate::Restored) || !undo.record.repositories.is_empty();
        let lock = if is_in_place { self.share().ok() } else { None };
        let own =
            if is_in_place && has_work { self.save_what_is_there(&undo, &mut steps, lock.is_some()) } else { None };
        let mut undone = Undone::default();
        if !undo.is_dry {
            Writer::new(self, &undo).write(&mut steps, progress);
        }
        for (change, fate) in steps {
            let item = if change.was_folder() { Item::Folder } else { Item::File };
            undone.items.push((item(change.path), fate));
        }
        if undo.to.is_none() {
            for change in &undo.record.repositories {
                self.undo_in_repository(change, &undo, &wanted, &mut undone.items);
            }
        }
        if let Some(own) = own {
            let record = self.finish(&own.call.id, false, &|_, _| false).ok().and_then(|finished| finished.record);
            undone.way_back = record.map(|record| record.call.id);
        }
        let is_done = |fate: &Fate| matches!(fate, Fate::Restored | Fate::Same | Fate::NeverSaved);
        if lock.is_some() {
            let is_whole = if undo.paths.is_empty() {
                undone.items.iter().all(|(_, it)| is_done(it))
            } else {
                self.is_back(undo.record) && undo.record.repositories.is_empty()
            };
            self.mark(undo.record, is_whole)?;
        }
        Ok(undone)
    }

    fn mark(&self, record: &Record, is_undone: bool) -> Result<(), Error> {
        let listed = self.listed()?;
        self.keep(&mut Record { is_undone, ..record.clone() }, &listed)?;
        if let Origin::Undo(id) = &record.call.origin
            && is_undone
            && let Some(first) = self.record_named(id, &listed)
        {
            self.keep(&mut Record { is_undone: false, ..first }, &listed)?;
        }
        Ok(())
    }

    /// Opens the undo's own call. A file of which no copy can be made is not written over.
    fn save_what_is_there(&self, undo: &Undo, steps: &mut [(Change, Fate)], is_writable: bool) -> Option<Open> {
        let paths: Vec<&str> = steps.iter().filter(|(_, it)| *it == Fate::Restored).map(|(it, _)| &*it.path).collect();
        let mut open = self.new_note(undo.call.clone());
        let mut save = || -> Result<Vec<Error>, Error> {
            let mut inventory = Inventory::of_paths(self, &paths)?;
            let (mut plain, mut secrets) = (Packer::beyond_size(self), Packer::beyond_size(self));
            open.files = inventory.save(&mut plain, &mut secrets)?;
            let repositories =
                undo.record.repositories.iter().filter_map(|it| self.repository(&it.git_dir, it.root.as_deref()));
            open.repositories = repositories.filter_map(|repository| Position::of(&repository).ok()).collect();
            (open.packs, open.secret_packs) = (plain.finish(true)?, secrets.finish(true)?);
            self.write_note(&open, true)?;
            Ok(inventory.unsaved)
        };
        let saved =
            if is_writable { save() } else { Err(super::Why::Failed("the store cannot be written".into()).into()) };
        let causes: HashMap<&str, String> = match &saved {
            Ok(unsaved) => unsaved.iter().filter_map(|it| Some((it.path.as_deref()?, it.why.to_string()))).collect(),
            Err(_) => HashMap::new(),
        };
        let general = if undo.is_covered { None } else { saved.as_ref().err().map(ToString::to_string) };
        for (change, fate) in steps.iter_mut().filter(|(_, fate)| *fate == Fate::Restored) {
            let holds_content = crate::world::tree::metadata(&change.path).is_ok_and(|it| !it.is_dir() && it.len() > 0);
            if holds_content && let Some(cause) = causes.get(&*change.path).or(general.as_ref()) {
                *fate = Fate::Failed(format!(
                    "what is there now cannot be saved first ({cause}); `--to DIR` writes a copy"
                ));
            }
        }
        saved.is_ok().then_some(open)
    }
}
