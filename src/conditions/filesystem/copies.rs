//! What earlier steps of the same command copied or moved.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::names;
use super::targets::{self, Extent, Target, picked};
use crate::conditions::Question;
use crate::text::Arg;
use crate::trace::{Presence, Step, StepId, Trace};
use crate::world::{paths, tree};

/// How many earlier steps are searched for a copy, which keeps the work on a long script linear.
const STEPS_BACK: usize = 200;
/// How many things that were put into one folder are followed, for the same reason.
const ARRIVALS: usize = 32;

/// The steps that copy or move on this machine, by their destination.
#[derive(Default)]
struct Copiers(OnceCell<BTreeMap<String, Vec<StepId>>>);

/// The paths of which a copy has certainly been made, somewhere outside `doomed`.
pub fn saved(question: &Question, doomed: &[&str]) -> Vec<String> {
    let (trace, mut saved) = (question.trace, Vec::new());
    for step in trace.succeeded_before(question.step).take(STEPS_BACK).filter(|step| !step.call.is_inert()) {
        let (sources, destinations) = sources_and_destinations(trace, step);
        let survives = |destination: &Arg| {
            let path = tree::real(&step.path(destination));
            !doomed.iter().any(|doomed| paths::is_within(&path, doomed))
        };
        if destinations.iter().any(survives) {
            saved.extend(trees(question, step, &sources));
        }
    }
    saved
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
    question.trace.before(writer).iter().rev().take(STEPS_BACK).filter(reads).collect()
}

/// The real paths on this machine that the words certainly name.
pub fn trees(question: &Question, step: &Step, words: &[Arg]) -> impl Iterator<Item = String> + use<> {
    let is_certain =
        |target: &Target| target.is_visible && target.unset.is_none() && matches!(target.extent, Extent::Tree);
    targets::trees(question, step, words).into_iter().filter(is_certain).map(|target| target.path)
}

/// What a step copies, moves or archives, and where to. A device is no destination, since it keeps nothing.
pub fn sources_and_destinations(trace: &Trace, step: &Step) -> (Vec<Arg>, Vec<Arg>) {
    let (sources, mut destinations) = copied_words(trace, step);
    destinations.retain(|word| tree::parent(&step.path(word)) != Some("/dev"));
    (sources, destinations)
}

fn copied_words(trace: &Trace, step: &Step) -> (Vec<Arg>, Vec<Arg>) {
    if names::is_command("archivers", &step.call) {
        let is_archive = |word: &Arg| names::is_listed("archives", word);
        let (archives, sources) = step.call.pick("$@ $-f $-Path $-DestinationPath").into_iter().partition(is_archive);
        return (sources, archives);
    }
    match step.writer.map(|id| &trace.steps[id]) {
        Some(writer) if writer.call.program == "cat" => (writer.call.pick("$@"), step.call.pick("$1")),
        _ => (picked(step, |entry| &entry.copies), picked(step, |entry| &entry.writes)),
    }
}
