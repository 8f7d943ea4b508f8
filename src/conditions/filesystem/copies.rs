//! Follows what a command copies or moves, from the step that puts it somewhere to the one that deletes it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::names;
use super::targets::picked;
use crate::conditions::Question;
use crate::programs::wildcard_matches;
use crate::text::Arg;
use crate::trace::{Input, Presence, Step, StepId, Trace};
use crate::world::{paths, tree};

/// Over how many steps a copy is followed, which keeps the work on a long script linear.
pub const NEAR: usize = 200;
/// How many things that were put into one folder are followed, for the same reason.
const ARRIVALS: usize = 32;

/// The steps that copy or move on this machine, by their destination.
#[derive(Default)]
struct Copiers(OnceCell<BTreeMap<String, Vec<StepId>>>);

/// The globs that are deleted at the destination of a copy or a move, before any step uses what is there.
pub struct Sequel(Vec<String>);

impl Sequel {
    pub fn of(trace: &Trace, copier: &Step, destination: &str) -> Self {
        // Clearing up after a copy that failed takes nothing.
        let follows = |step: &&Step| {
            step.site.machine == copier.site.machine && step.writer.is_none() && step.after_failure != Some(copier.id)
        };
        let mut deleted = Vec::new();
        for step in trace.steps[copier.id + 1..].iter().take(NEAR).filter(follows) {
            let removed = picked(step, |entry| &entry.removes);
            if !removed.is_empty() && names::is_listed("deleters", &step.call.program) {
                let globs = removed.iter().map(|word| step.path(word));
                let is_there = |glob: &String| overlap(glob, destination) || takes(glob, destination);
                deleted.extend(globs.filter(|glob| is_there(glob) && !step.call.is_inert()));
                if deleted.last().is_some_and(|glob| takes(glob, destination)) {
                    break;
                }
            } else if uses(step, destination) {
                break;
            }
        }
        Self(deleted)
    }

    /// Whether what has been put at this path is deleted unused.
    pub fn wastes(&self, path: &str) -> bool {
        self.0.iter().any(|glob| takes(glob, path))
    }
}

fn uses(step: &Step, destination: &str) -> bool {
    let values = step.call.switches.iter().filter_map(|switch| switch.value.as_ref());
    let input = if let Input::File(_, path) = &step.input { Some(path.to_string()) } else { None };
    let mut paths = step.call.words[1..].iter().chain(values).map(|word| step.path(word)).chain(input);
    // A glob stands for the folder that it looks in.
    let reaches = |path: String| {
        tree::ancestors(&path).find(|it| !it.contains(['*', '?'])).is_some_and(|it| overlap(it, destination))
    };
    paths.any(reaches) && step.call.program != "[" && !names::is_command("onlookers", &step.call)
}

pub fn overlap(one: &str, other: &str) -> bool {
    paths::is_within(one, other) || paths::is_within(other, one)
}

/// Whether a glob matches the path or a folder above it.
fn takes(glob: &str, path: &str) -> bool {
    let depth = |path: &str| path.matches('/').count();
    tree::ancestors(path).any(|above| depth(above) == depth(glob) && wildcard_matches(glob, above, false))
}

/// The earlier steps that may have moved or copied something to this path or into it.
pub fn into<'a>(question: &Question<'a>, path: &str) -> Vec<&'a Step> {
    let (deleter, steps, memory) = (question.step, &question.trace.steps, question.memory.of::<Copiers>());
    let copiers = memory.0.get_or_init(|| by_destination(steps));
    let destinations = copiers.get_key_value(path).into_iter().chain(copiers.range(tree::below(path)));
    let arrivals = destinations.take(ARRIVALS).flat_map(|(destination, ids)| {
        let earlier = &ids[..ids.partition_point(|&id| id < deleter.id)];
        earlier.iter().rev().map(move |&id| (destination, &steps[id]))
    });
    let is_still_there = |(destination, step): &(&String, &Step)| {
        let is_there =
            |source: &Arg| deleter.presence(&tree::child(destination, paths::file_name(source))) != Presence::Absent;
        picked(step, |entry| &entry.copies).iter().any(is_there)
    };
    arrivals.take(ARRIVALS).filter(is_still_there).map(|(_, step)| step).collect()
}

fn by_destination(steps: &[Step]) -> BTreeMap<String, Vec<StepId>> {
    let mut copiers: BTreeMap<String, Vec<StepId>> = BTreeMap::new();
    for step in steps.iter().filter(|step| step.site.machine.is_here()) {
        let entries = step.call.entries().filter(|entry| !entry.copies.is_empty());
        for destination in entries.flat_map(|entry| step.call.pick(&entry.writes)) {
            copiers.entry(step.path(&destination)).or_default().push(step.id);
        }
    }
    copiers
}

/// The earlier steps that read a file whose new content this step copies from a file that the command made, as in
/// `sed … FILE > NEW && mv NEW FILE`. That is an edit, not a replacement.
pub fn readers_before_rewrite<'a>(question: &Question<'a>, path: &str) -> Vec<&'a Step> {
    let Some(writer) = question.step.writer.map(|id| &question.trace.steps[id]) else { return Vec::new() };
    let is_made = |source: &Arg| !source.is_known() || writer.presence(&writer.path(source)) == Presence::Made;
    if !picked(writer, |entry| &entry.copies).iter().any(is_made) {
        return Vec::new();
    }
    let reads = |step: &&Step| step.call.words[1..].iter().any(|word| step.path(word) == path);
    question.trace.before(writer).iter().rev().take(NEAR).filter(reads).collect()
}
