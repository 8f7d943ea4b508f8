//! The person's and the organisation's policy, the state, the plugin and the program itself.

use super::NAME;
use super::change::{may_remove, written_path};
use super::guarded::Guarded;
use crate::conditions::{Loss, Question};
use crate::effects::Effect;
use crate::programs::program_name;
use crate::text::Hole;
use crate::words;
use crate::world::paths;
use crate::world::tree::{self, Walk};

const PROGRAM: &str = "the installed program";

/// A guarded path, and the end of a sentence about it.
type Part = (String, &'static str);

pub fn changes_own_files(question: &Question) -> Option<Loss> {
    let (path, part) = match written_path(question.step) {
        Some(path) => part_at(question, &path).filter(|&(_, part)| part != PROGRAM || !is_upgrade(question)),
        None if question.step.call.program == "chmod" => disabled_program(question),
        None => removed_by_name(question).or_else(|| removed_with_folder(question)),
    }?;
    Some(Loss::of(format!("{} is {part}.", question.view.places().show(&path))))
}

fn disabled_program(question: &Question) -> Option<Part> {
    let step = question.step;
    let is_harmless =
        step.call.operands().next().is_some_and(|mode| words::self_protection::HARMLESS_MODES.has_match(mode));
    if is_harmless || !step.site.machine.is_here() {
        return None;
    }
    step.call.operands().filter_map(|word| part_at(question, &step.path(word))).find(|&(_, part)| part == PROGRAM)
}

fn removed_by_name(question: &Question) -> Option<Part> {
    let targets = question.moment().removed();
    let mut here = targets.iter().filter(|target| question.step.site.machine.is_here() || target.is_visible);
    here.find_map(|target| part_at(question, &target.path))
}

fn removed_with_folder(question: &Question) -> Option<Part> {
    if !may_remove(question, &[]) {
        return None;
    }
    let targets = question.moment().removed();
    let loses_a_file = |(path, _): &Part| {
        targets.iter().any(|target| paths::is_within(path, &target.path))
            && Walk::new(path, 1).flatten().any(|entry| targets.iter().any(|target| target.takes(&entry.path)))
    };
    let program = running_program(question).map(|path| (path, PROGRAM));
    Guarded::of(question).folders.iter().chain(&program).find(|part| loses_a_file(part)).cloned()
}

/// What the path is or lies in. All of these have the program's name in them, which rules out nearly every path.
fn part_at(question: &Question, path: &str) -> Option<Part> {
    if !path.contains(NAME) {
        return None;
    }
    match Guarded::of(question).part_at(path) {
        Some(part) => Some((path.to_owned(), part)),
        None if is_installed_program(question, path) => Some((path.to_owned(), PROGRAM)),
        None => None,
    }
}

fn is_installed_program(question: &Question, path: &str) -> bool {
    // What `which` finds lies in an unknown folder.
    let is_on_path = |folder: &str| paths::file_name(folder) == "bin" || folder.chars().eq([Hole::UNKNOWN]);
    let in_bin = path.rsplit_once('/').is_some_and(|(folder, _)| is_on_path(folder));
    program_name(path) == NAME
        && (in_bin && !question.view.places().is_temporary(path) && !is_in_project(question, path)
            || running_program(question).is_some_and(|running| running == tree::real(path)))
}

/// This program's own file, unless it is a build in the project that is being worked on.
fn running_program(question: &Question) -> Option<String> {
    let path = Guarded::of(question).program.clone()?;
    (program_name(&path) == NAME && !is_in_project(question, &path)).then_some(path)
}

fn is_in_project(question: &Question, path: &str) -> bool {
    let places = question.view.places();
    let project = places
        .project
        .as_ref()
        .filter(|&project| places.home.as_ref().is_none_or(|home| !paths::is_within(home, project)));
    project.is_some_and(|project| paths::is_within(path, project))
}

/// Whether the write puts another build of the program in its place.
fn is_upgrade(question: &Question) -> bool {
    let writer = question.trace.writer_of(question.step);
    let transfers = writer.iter().flat_map(|writer| &writer.effects).filter_map(Effect::transfer);
    transfers.flat_map(|transfer| &transfer.from).any(|source| program_name(source) == NAME)
}
