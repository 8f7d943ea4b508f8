//! The person's and the organisation's policy, the state, the plugin and the program itself.

use super::change::{may_remove, written_path};
use super::guarded::Guarded;
use super::{NAME, is_listed, loss};
use crate::conditions::filesystem::targets::{self, picked};
use crate::conditions::filesystem::{Places, is_temporary};
use crate::conditions::{Loss, Question};
use crate::programs::program_name;
use crate::text::Hole;
use crate::world::paths;
use crate::world::tree::{self, Walk};

const PROGRAM: &str = "the installed program";

pub fn changes_own_files(question: &Question) -> Option<Loss> {
    let (step, call) = (question.step, &question.step.call);
    if let Some(path) = written_path(step) {
        return part_at(question, &path)
            .filter(|&part| part != PROGRAM || !is_upgrade(question))
            .map(|part| told(question, &path, part));
    }
    if call.program == "chmod" {
        let mut operands = call.operands();
        if operands.next().is_some_and(|mode| is_listed("harmless-modes", mode)) || !step.site.machine.is_here() {
            return None;
        }
        let mut paths = call.operands().map(|word| step.path(word));
        return paths
            .find_map(|path| Some(told(question, &path, part_at(question, &path).filter(|&it| it == PROGRAM)?)));
    }
    let targets = targets::removed(question);
    let mut named = targets.iter().filter(|target| step.site.machine.is_here() || target.is_visible);
    named.find_map(|target| Some(told(question, &target.path, part_at(question, &target.path)?))).or_else(|| {
        if !may_remove(question, &[]) {
            return None;
        }
        let mut parts = Guarded::of(question)
            .folders
            .clone()
            .into_iter()
            .chain(running_program(question).map(|path| (path, PROGRAM)));
        let loses_a_file = |path: &str| {
            targets.iter().any(|target| paths::is_within(path, &target.path))
                && Walk::new(path, 1).flatten().any(|entry| targets.iter().any(|target| target.takes(&entry.path)))
        };
        parts.find(|(path, _)| loses_a_file(path)).map(|(path, part)| told(question, &path, part))
    })
}

/// What the path is or lies in. All of these have the program's name in them, which rules out nearly every path.
fn part_at(question: &Question, path: &str) -> Option<&'static str> {
    if !path.contains(NAME) {
        return None;
    }
    let real = tree::real(path);
    let holds = |folder: &str| paths::is_within(path, folder) || paths::is_within(&real, &tree::real(folder));
    let folder = Guarded::of(question).folders.clone().into_iter().find(|(folder, _)| holds(folder));
    folder.map(|(_, part)| part).or_else(|| is_installed_program(question, path).then_some(PROGRAM))
}

fn is_installed_program(question: &Question, path: &str) -> bool {
    // What `which` finds lies in an unknown folder.
    let is_on_path = |folder: &str| paths::file_name(folder) == "bin" || folder.chars().eq([Hole::UNKNOWN]);
    let in_bin = path.rsplit_once('/').is_some_and(|(folder, _)| is_on_path(folder));
    program_name(path) == NAME
        && (in_bin && !is_temporary(question, path) && !is_in_project(question, path)
            || running_program(question).is_some_and(|running| running == tree::real(path)))
}

/// This program's own file, unless it is a build in the project that is being worked on.
fn running_program(question: &Question) -> Option<String> {
    let path = Guarded::of(question).program.clone()?;
    (program_name(&path) == NAME && !is_in_project(question, &path)).then_some(path)
}

fn is_in_project(question: &Question, path: &str) -> bool {
    let places = Places::of(question);
    let project = places
        .project
        .as_ref()
        .filter(|&project| places.home.as_ref().is_none_or(|home| !paths::is_within(home, project)));
    project.is_some_and(|project| paths::is_within(path, project))
}

/// Whether the write puts another build of the program in its place.
fn is_upgrade(question: &Question) -> bool {
    let writer = question.step.writer.map(|id| &question.trace.steps[id]);
    writer.is_some_and(|writer| picked(writer, |entry| &entry.copies).iter().any(|source| program_name(source) == NAME))
}

fn told(question: &Question, path: &str, part: &str) -> Loss {
    loss(format!("{} is {part}.", Places::of(question).show(path)))
}
