//! The files that a step's effects make, edit, replace, move or delete.

use super::{Extent, Found, Moment, Target};
use crate::effects::{Effect, How, Transfer, Write};
use crate::text::is_known;
use crate::world::git::Seen;
use crate::world::tree::{self, Kind, Walk};
use crate::world::{files, paths};

/// From the least harm to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    Edited,
    Moved,
    Replaced,
    Deleted,
}

#[derive(Debug, Clone)]
pub struct Changed {
    pub found: Found,
    pub harm: Harm,
}

/// What a step does to the files of this machine.
#[derive(Debug, Default)]
pub struct Changes {
    /// What is on the disk before the command runs.
    pub existing: Vec<Changed>,
    /// The paths that it writes, makes or moves something to, whether or not they exist.
    pub written: Vec<String>,
    /// Whether it may change other files too: it is opaque, or names a path that is not known.
    pub is_open: bool,
}

impl Moment<'_> {
    pub fn changes(self) -> Seen<Changes> {
        let mut changes = Changes::default();
        let is_here = self.step.site.machine.is_here();
        for effect in &self.step.effects {
            match effect {
                Effect::Delete(_) => self.add(&self.removed(), Harm::Deleted, &mut changes)?,
                Effect::Write(write) => self.add_write(write, &mut changes)?,
                _ if !is_here => {}
                Effect::Copy(transfer) => self.add_transfer(transfer, &mut changes)?,
                Effect::Move(transfer) => {
                    self.add(&self.removed(), Harm::Moved, &mut changes)?;
                    self.add_transfer(transfer, &mut changes)?;
                }
                Effect::Archive(archive) => {
                    self.add_file(&self.step.path(&archive.to), Harm::Replaced, &mut changes)?
                }
                Effect::MakeFolders(words) => changes.written.extend(words.iter().map(|word| self.step.path(word))),
                Effect::Opaque => changes.is_open = true,
                Effect::Read(_) | Effect::Send(_) | Effect::Repository => {}
            }
        }
        changes.written.retain(|path| is_known(path));
        Ok(changes)
    }

    fn add(self, targets: &[Target], harm: Harm, changes: &mut Changes) -> Seen<()> {
        for target in targets {
            changes.is_open |= target.as_written.as_ref().is_some_and(|path| self.may_be_anywhere(path));
            self.reach(target, &mut |found| {
                changes.existing.push(Changed { found, harm });
                Seen::Ok(())
            })?;
        }
        Ok(())
    }

    fn add_write(self, write: &Write, changes: &mut Changes) -> Seen<()> {
        let writer = self.trace.writer_of(self.step);
        // A copy's own effect tells file by file what it replaces.
        let is_its_destination = |transfer: &Transfer| write.to.starts_with(&*transfer.to.text);
        if writer.is_some_and(|it| it.effects.iter().filter_map(Effect::transfer).any(is_its_destination)) {
            return Ok(());
        }
        let harm = if write.how == How::Replace { Harm::Replaced } else { Harm::Edited };
        for target in self.written(write) {
            match (&target.extent, &target.as_written) {
                (Extent::File, Some(path)) => self.add_file(path, harm, changes)?,
                _ => self.add(&[target], harm, changes)?,
            }
        }
        Ok(())
    }

    fn add_transfer(self, transfer: &Transfer, changes: &mut Changes) -> Seen<()> {
        let words = transfer.from.iter().chain([&transfer.to]);
        changes.is_open |= words.map(|word| self.step.path(word)).any(|path| self.may_be_anywhere(&path));
        let harm = if transfer.replaces { Harm::Replaced } else { Harm::Edited };
        let mut placements = self.step.placements(transfer);
        // `find … -exec mv {} old \;`
        for target in transfer.from.iter().filter(|word| !word.is_known()).flat_map(|word| self.listed_files(word)) {
            self.reach(&target, &mut |found| {
                let from = found.arrival.map_or(found.on_disk, |arrival| arrival.path);
                placements.push((from.clone(), self.step.path(&self.step.destination(transfer, &from))));
                Seen::Ok(())
            })?;
        }
        for (from, to) in placements {
            self.add_file(&to, harm, changes)?;
            if !tree::is_folder(&to) && self.step.arrivals(&to).is_empty() {
                continue;
            }
            // A folder is merged into the one that is there.
            for written in self.step.written_inside(&from) {
                self.add_file(&paths::rebase(written, &from, &to), harm, changes)?;
            }
            for (on_disk, path) in self.step.parts_of(&from) {
                let inside = paths::rebase(&path, &from, &to);
                for entry in Walk::new(&tree::child(&on_disk, ""), usize::MAX).flatten() {
                    if entry.kind != Kind::Folder {
                        self.add_file(&paths::rebase(&entry.path, &on_disk, &inside), harm, changes)?;
                    }
                }
                if tree::kind(&on_disk)? == Some(Kind::File) {
                    self.add_file(&inside, harm, changes)?;
                }
            }
        }
        Ok(())
    }

    /// Some programs write through a link and others replace it, so both it and its target count.
    fn add_file(self, path: &str, harm: Harm, changes: &mut Changes) -> Seen<()> {
        let (itself, _) = self.view.locate(path);
        let is_link = files::on_disk(&itself).is_some_and(|path| path.is_symlink());
        for path in [path.to_owned()].into_iter().chain(is_link.then(|| tree::real(path))) {
            changes.written.push(self.view.locate(&path).0);
            self.add(&[Target::file(path)], harm, changes)?;
        }
        Ok(())
    }

    fn may_be_anywhere(self, path: &str) -> bool {
        !is_known(path) && !self.view.places().is_temporary(path)
    }
}
