//! What earlier steps of the same command copied or moved.

use std::cell::OnceCell;

use super::names;
use super::targets::{self, Extent, Target, picked};
use crate::conditions::Question;
use crate::text::Arg;
use crate::trace::{Presence, Step, StepId, Trace};
use crate::world::{paths, tree};

/// The steps that copy or move, which are few even in a long script.
#[derive(Default)]
struct Copiers(OnceCell<Vec<StepId>>);

/// The paths of which a copy has certainly been made, somewhere outside `doomed`.
pub fn saved(question: &Question, doomed: &[&str]) -> Vec<String> {
    let (trace, mut saved) = (question.trace, Vec::new());
    for step in trace.succeeded_before(question.step).filter(|step| !step.call.is_inert()) {
        let (sources, destinations) = sources_and_destinations(trace, step);
        let survives = |destination: &Arg| {
            let path = tree::real(&step.path(destination));
            path != "/dev/null" && !doomed.iter().any(|doomed| paths::is_within(&path, doomed))
        };
        if destinations.iter().any(survives) {
            saved.extend(trees(trace, step, &sources));
        }
    }
    saved
}

/// The earlier steps that may have moved or copied something to this path or into it.
pub fn into<'a>(question: &Question<'a>, path: &str) -> impl Iterator<Item = &'a Step> {
    let deleter = question.step;
    let (steps, memory) = (&question.trace.steps, question.memory.of::<Copiers>());
    let is_copier = |step: &&Step| step.call.entries().any(|entry| !entry.copies.is_empty());
    let copiers = memory.0.get_or_init(|| steps.iter().filter(is_copier).map(|step| step.id).collect());
    let earlier: Vec<&Step> = copiers.iter().take_while(|&&id| id < deleter.id).map(|&id| &steps[id]).collect();
    earlier.into_iter().filter(move |step| {
        let sources = picked(step, |entry| &entry.copies);
        let is_still_there = |destination: &str| {
            let mut arrivals = sources.iter().map(|source| tree::child(destination, paths::file_name(source)));
            arrivals.any(|arrival| deleter.presence(&arrival) != Presence::Absent)
        };
        let mut destinations = picked(step, |entry| &entry.writes).into_iter().map(|word| step.path(&word));
        step.site.machine.is_here()
            && destinations.any(|destination| paths::is_within(&destination, path) && is_still_there(&destination))
    })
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
    question.trace.before(writer).iter().filter(reads).collect()
}

/// The real paths on this machine that the words certainly name.
pub fn trees(trace: &Trace, step: &Step, words: &[Arg]) -> impl Iterator<Item = String> + use<> {
    let is_certain =
        |target: &Target| target.is_visible && target.unset.is_none() && matches!(target.extent, Extent::Tree);
    targets::trees(trace, step, words).into_iter().filter(is_certain).map(|target| target.path)
}

fn sources_and_destinations(trace: &Trace, step: &Step) -> (Vec<Arg>, Vec<Arg>) {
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
