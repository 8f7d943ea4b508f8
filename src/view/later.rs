//! What the steps around this one do to a path: whether a copy is thrown away, and whether a file is only rewritten.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use super::{Moment, View};
use crate::effects::{Effect, How};
use crate::limits::NEAR;
use crate::programs::wildcard_matches;
use crate::text::{Arg, Text, is_known};
use crate::trace::{Input, Presence, Step, StepId};
use crate::words::filesystem::ONLOOKERS;
use crate::world::{globs, paths, tree};

/// What a step does to the paths that it names, worked out when a copy is first followed through it.
pub enum Handling {
    /// Paths or globs.
    Deletes(Vec<String>),
    Uses(Vec<String>),
}

/// The globs that are deleted at the destination of a copy or a move, before any step uses what is there.
pub struct LaterDeletions(Vec<String>);

impl LaterDeletions {
    pub fn after(copier: Moment, destination: &str) -> Self {
        Self::until(copier.step.id + NEAR, copier, destination)
    }

    fn until(last: StepId, copier: Moment, destination: &str) -> Self {
        let Moment { view, trace, step: copier } = copier;
        // Clearing up after a copy that failed takes nothing.
        let follows = |step: &&Step| {
            step.writer.is_none() && step.after_failure != Some(copier.id) && step.site.machine == copier.site.machine
        };
        let mut deleted = Vec::new();
        for step in trace.steps[copier.id + 1..].iter().take(last - copier.id).filter(follows) {
            match view.at(step).handling() {
                Handling::Deletes(globs) => {
                    if let Some(whole) = globs.iter().find(|glob| takes(glob, destination)) {
                        return Self(vec![whole.clone()]);
                    }
                    deleted.extend(globs.iter().filter(|glob| paths::is_within(glob, destination)).cloned());
                }
                Handling::Uses(used) if used.iter().any(|path| paths::overlap(path, destination)) => {
                    deleted.extend(Self::after_move(last, view.at(step)));
                    break;
                }
                Handling::Uses(_) => {}
            }
        }
        Self(deleted)
    }

    /// To move a copy is not to use it. This gives what is deleted at its new place, by the paths that it had.
    fn after_move(last: StepId, mover: Moment) -> Vec<String> {
        let step = mover.step;
        let Some(transfer) = step.effects.iter().find_map(Effect::transfer).filter(|_| step.moves()) else {
            return Vec::new();
        };
        let later = Self::until(last, mover, &step.path(&transfer.to));
        if later.0.is_empty() {
            return Vec::new();
        }
        let mut deleted = Vec::new();
        for (from, to) in step.placements(transfer) {
            let inside = later.0.iter().filter(|glob| paths::is_within(glob, &to));
            deleted.extend(inside.map(|glob| paths::rebase(glob, &to, &from)));
            deleted.extend(later.take(&to).then_some(from));
        }
        deleted
    }

    /// Whether what has been put at this path is deleted unused.
    pub fn take(&self, path: &str) -> bool {
        self.0.iter().any(|glob| takes(glob, path))
    }
}

impl View<'_> {
    /// Whether any of these steps may delete, move or replace a real path, or something in it.
    pub fn may_destroy(&self, path: &str, steps: RangeInclusive<StepId>) -> bool {
        let of_step = |step: &Step| {
            let words = step.effects.iter().flat_map(|effect| match effect {
                // What a program searches for may lie anywhere.
                Effect::Delete(deletion) if deletion.paths.is_empty() => vec![Text::unknown()],
                _ => effect.takes().iter().map(|word| word.text.clone()).collect(),
            });
            let place = |word: Text| match step.path(&word) {
                path if is_known(&path) || self.places().is_temporary(&path) => tree::real(&path),
                _ => "/".into(),
            };
            words.map(|word| (step.id, place(word))).collect::<Vec<_>>()
        };
        let all = self.destroyed.get_or_init(|| self.trace.steps.iter().flat_map(of_step).collect());
        let later = &all[all.partition_point(|(id, _)| id < steps.start())..];
        let mut within = later.iter().take_while(|(id, _)| id <= steps.end());
        within.any(|(_, glob)| takes(glob, path) || paths::is_within(glob, path) || may_match_inside(glob, path))
    }
}

impl<'a> Moment<'a> {
    fn handling(self) -> &'a Handling {
        let step = self.step;
        let all = self.view.handlings.get_or_init(|| self.trace.steps.iter().map(|_| OnceCell::new()).collect());
        all[step.id].get_or_init(|| match step.deletion() {
            Some(deletion) if !deletion.paths.is_empty() => {
                Handling::Deletes(deletion.paths.iter().map(|word| step.path(word)).collect())
            }
            // It searches, and may take anything below where it starts.
            Some(_) => Handling::Deletes(self.removed().iter().filter_map(|it| it.as_written.clone()).collect()),
            _ if step.call.program == "[" || ONLOOKERS.has_command(&step.call) => Handling::Uses(Vec::new()),
            _ => Handling::Uses(named_paths(step)),
        })
    }

    /// The earlier steps that read a file whose new content this step copies from a file that the command made, as in
    /// `sed … FILE > NEW && mv NEW FILE`. That is an edit, not a replacement.
    pub fn readers_before_rewrite(self, path: &str) -> Vec<&'a Step> {
        let Some(writer) = self.trace.writer_of(self.step) else { return Vec::new() };
        let is_made = |source: &Arg| !source.is_known() || writer.presence(&writer.path(source)) == Presence::Made;
        if !writer.effects.iter().filter_map(Effect::transfer).flat_map(|transfer| &transfer.from).any(is_made) {
            return Vec::new();
        }
        let reads = |step: &&Step| step.call.words[1..].iter().any(|word| step.path(word) == path);
        // What was read before the file was last replaced is no longer its content.
        let replaces = |step: &&Step| step.write().is_some_and(|write| write.how == How::Replace) && reads(step);
        self.trace.before(writer).iter().rev().take(NEAR).take_while(|step| !replaces(step)).filter(reads).collect()
    }
}

fn named_paths(step: &Step) -> Vec<String> {
    let values = step.call.switches.iter().filter_map(|switch| switch.value.as_ref());
    let input = if let Input::File(_, path) = &step.input { Some(path.to_string()) } else { None };
    let paths = step.call.words[1..].iter().chain(values).map(|word| step.path(word)).chain(input);
    // A glob stands for the folder that it looks in.
    paths.map(|path| globs::base(&path).to_owned()).collect()
}

/// Whether a glob matches the path or a folder above it.
fn takes(glob: &str, path: &str) -> bool {
    let depth = |path: &str| path.matches('/').count();
    let matches = |above: &str| depth(above) == depth(glob) && wildcard_matches(glob, above, false);
    paths::is_within(path, glob) || glob.contains(['*', '?', '[']) && tree::ancestors(path).any(matches)
}

/// Whether a glob such as `*/x` may match something in the folder.
fn may_match_inside(glob: &str, folder: &str) -> bool {
    tree::ancestors(glob).skip(1).any(|start| start.contains(['*', '?', '[']) && takes(start, folder))
}
