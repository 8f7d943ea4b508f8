//! Work that an earlier step writes to another file: as a copy, an archive or a patch.

use super::Checkout;
use super::file_effects::{FileEffect, Part, Place};
use super::pathspec::Pathspec;
use super::subcommands::GitStep;
use super::words::stash_depth;
use crate::effects::Effect;
use crate::trace::Step;
use crate::view::LaterDeletions;
use crate::view::backups::Backup;
use crate::words::git as lists;
use crate::world::paths;

impl Checkout<'_> {
    /// `cp`, `mv`, `tar` and their like.
    pub(super) fn copies(&self, step: &Step) -> Vec<FileEffect> {
        let copy = |backup: &Backup| {
            let left_out = backup.left_out.iter().filter_map(|path| self.location.relative(path));
            let from = self.location.relative(&backup.source)?;
            // Work that moves with its whole repository is no safer there.
            if from.is_empty() && step.moves() {
                return None;
            }
            let paths = Pathspec::literal([&from]).without(left_out);
            let place = |to| if backup.is_packed { Place::Packed(to) } else { Place::Mirrored { from, to } };
            let to = self.location.relative(&backup.place).map(place);
            Some(FileEffect::Copy { paths, part: Part::Files, to, is_text_only: false })
        };
        let is_on_own_machine = |backup: &&Backup| backup.is_visible == step.site.machine.is_here();
        self.view.at(step).backups_made().iter().filter(is_on_own_machine).filter_map(copy).collect()
    }

    /// `git mv`.
    pub(super) fn renames(&self, step: &Step) -> Vec<FileEffect> {
        let rename = |(from, to): (String, String)| {
            let (from, to) = (self.location.relative(&from)?, self.location.relative(&to)?);
            Some(FileEffect::Rename(Pathspec::literal([&from]), Place::Mirrored { from, to }))
        };
        let placements = step.effects.iter().filter_map(Effect::transfer).flat_map(|it| step.placements(it));
        placements.filter_map(rename).collect()
    }

    /// The patch that `printer` makes, and that `writer` puts in a file.
    pub(super) fn saved_patch(&self, printer: &Step, writer: &Step, file: &str) -> Option<FileEffect> {
        let (call, trace) = (&printer.call, self.trace);
        let is_stash = call.matches("git stash show --patch");
        if !is_stash && (!call.matches("git diff !--no-index") || lists::SUMMARIES.has_option_of(call)) {
            return None;
        }
        let location = self.location_of(printer).filter(|location| location.shares_files_with(&self.location))?;
        let file = Some(writer.path(file)).filter(|file| !paths::is_within(file, "/dev"))?;
        if LaterDeletions::after(self.view.at(writer), &file).take(&file) {
            return None;
        }
        if is_stash {
            let depth = stash_depth(call)?;
            let untracked = self.repository().ok()?.resolve(&format!("stash@{{{depth}}}^3")).ok()?;
            return (untracked.is_none() || call.has("--include-untracked")).then_some(FileEffect::KeepStash(depth));
        }
        let (paths, part) = GitStep { step: printer, location: &location, trace }.compared()?;
        Some(FileEffect::Copy {
            paths,
            part,
            to: self.location.relative(&file).map(Place::Packed),
            is_text_only: !call.holds("--binary|--text|-a"),
        })
    }
}
