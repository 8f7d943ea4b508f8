//! The conditions of the `filesystem` guard. `docs/filesystem.md` says what they decide.

pub(super) mod copies;
mod listing;
mod mounts;
mod names;
mod places;
mod secrets;
mod survey;
pub(super) mod targets;

pub(super) use places::Places;
use survey::{Look, Lost, Standing, Survey};
use targets::{Extent, Target};

use super::{Condition, Loss, Question};
use crate::schema::Place;
use crate::text::is_known;
use crate::trace::Presence;
use crate::world::paths;
use crate::world::tree::{self, Kind};

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("deletes-named-place", deletes_named_place),
    ("deletes-project", deletes_project),
    ("deletes-unsaved", deletes_unsaved),
    ("loses-secret", secrets::loses_secret),
    ("changes-named-place", changes_named_place),
    ("names-disk", names_disk),
];

/// Whether a real path lies in a temporary folder, and neither in nor above the home folder or the project.
pub fn is_temporary(question: &Question, path: &str) -> bool {
    Places::of(question).is_temporary(path)
}

/// A sentence that names the first thing in an untracked or ignored path that could not be brought back.
pub fn first_loss_in(question: &Question, path: &str, is_ignored: bool) -> Option<String> {
    let path = path.trim_end_matches('/');
    let standing = if is_ignored { Standing::Ignored } else { Standing::Untracked };
    Survey::new(question, &[path]).loose(path, standing).err().map(|Lost(what)| what)
}

fn deletes_named_place(question: &Question) -> Option<Loss> {
    targets::removed(question).iter().find_map(|target| Some(loss_at(target, named_place(question, target)?, None)))
}

fn changes_named_place(question: &Question) -> Option<Loss> {
    let targets = targets::trees(question, question.step, &question.subjects);
    targets.iter().find_map(|target| {
        let history = || project_part(question, target).filter(|_| target.path.ends_with("/.git"));
        Some(loss_at(target, named_place(question, target).or_else(history)?, None))
    })
}

fn deletes_project(question: &Question) -> Option<Loss> {
    let targets = targets::removed(question);
    targets.iter().find_map(|target| {
        let what = project_part(question, target).filter(|_| named_place(question, target).is_none())?;
        Some(loss_at(target, what, None))
    })
}

fn deletes_unsaved(question: &Question) -> Option<Loss> {
    let targets = targets::removed(question);
    let in_bulk = |target: &&Target| {
        target.is_visible
            && match target.extent {
                Extent::File => target.is_match,
                Extent::Contents => false,
                Extent::Tree | Extent::Listed { .. } => true,
            }
    };
    let in_bulk: Vec<&Target> = targets.iter().filter(in_bulk).collect();
    if in_bulk.is_empty() {
        return None;
    }
    // Named places and the project have rules of their own, and can be too large to walk.
    let has_own_rule =
        |target: &Target| named_place(question, target).or_else(|| project_part(question, target)).is_some();
    let covered: Vec<&str> = targets.iter().filter(|target| has_own_rule(target)).map(|target| &*target.path).collect();
    let doomed: Vec<&str> = in_bulk.iter().map(|target| &*target.path).collect();
    let mut survey = Survey::new(question, &doomed);
    let mut to_survey =
        in_bulk.iter().filter(|target| !covered.iter().any(|covered| paths::is_within(&target.path, covered)));
    to_survey.find_map(|target| {
        let Lost(what) = look(question, &mut survey, target).err()?;
        Some(loss_at(target, what, Some(safe_way(question, target))))
    })
}

fn names_disk(question: &Question) -> Option<Loss> {
    let machine = &question.step.site.machine;
    if machine.place == Place::Container && !machine.privileged {
        return None;
    }
    let mut devices = question.subjects.iter().map(|word| question.step.path(word));
    let disk = devices
        .find(|path| (path.starts_with("/dev/") || path.contains("Drive")) && names::is_listed("disks", path))?;
    Some(Loss { what: Some(format!("{disk} is a disk or a part of one.")), instead: None })
}

fn look(question: &Question, survey: &mut Survey, target: &Target) -> Look {
    let path = &*target.path;
    match &target.extent {
        Extent::Listed { listing, printed, takes_trees } => survey.listed(path, listing, printed, *takes_trees),
        // A file named by itself is the agent's own choice, and a secret has a rule of its own.
        _ if (!target.is_match || names::is_secret(path)) && tree::kind(path)? == Some(Kind::File) => Ok(()),
        Extent::Tree => survey.path(path, true).and_then(|()| brought_there(question, path)),
        Extent::File | Extent::Contents => survey.path(path, false),
    }
}

/// What an earlier step has moved to the path, or copied there from a path that goes too, is judged where it is now.
fn brought_there(question: &Question, path: &str) -> Look {
    if is_temporary(question, path) || question.step.presence(path) == Presence::Absent {
        return Ok(());
    }
    let doomed = targets::removed(question);
    copies::into(question, path).into_iter().try_for_each(|step| {
        let is_move = !targets::picked(step, |entry| &entry.removes).is_empty();
        let sources = copies::trees(question, step, &targets::picked(step, |entry| &entry.copies));
        let mut sources = sources.filter(|source| is_move || doomed.iter().any(|target| target.takes(source)));
        let then = Question { step, subjects: Vec::new(), ..*question };
        sources.try_for_each(|source| Survey::new(&then, &[&source, path]).path(&source, true))
    })
}

/// A sentence that says which named place the target is, or is all of.
fn named_place(question: &Question, target: &Target) -> Option<String> {
    let (path, is_contents) = (&*target.path, matches!(target.extent, Extent::Contents));
    if !is_contents && !matches!(target.extent, Extent::Tree) || !paths::is_absolute(path) {
        return None;
    }
    let places = Places::of(question);
    let kind = if places.is_temporary(path) {
        (!is_contents && places.is_temporary_root(path)).then_some("the temporary folder itself")
    } else {
        let is_path_certain = is_known(path) || !question.step.site.machine.is_here();
        let is_history = !target.is_visible && is_path_certain && path.ends_with("/.git");
        places.named(path).or(is_history.then_some("a repository's history"))
    }?;
    // `"$OUT/media"` with `OUT` empty is harmless where there is no `/media`.
    let is_idle = target.is_visible && target.unset.is_some() && !tree::exists(path);
    (!is_idle).then(|| format!("{}{path} is {kind}.", if is_contents { "It takes all in it, and " } else { "" }))
}

/// A sentence that says so if the target is the project, a folder above it, or its history.
fn project_part(question: &Question, target: &Target) -> Option<String> {
    let path = &*target.path;
    let in_git = names::split_at_git(path).filter(|(_, inside)| names::is_history(inside));
    let may_be = match target.extent {
        Extent::Tree => true,
        Extent::File => in_git.is_some_and(|(_, inside)| !inside.is_empty()),
        Extent::Contents | Extent::Listed { .. } => false,
    };
    if !may_be || !target.is_visible || question.step.presence(path) == Presence::Absent {
        return None;
    }
    let places = Places::of(question);
    let project = places.project.as_deref()?;
    if paths::is_within(project, path) {
        return Some(format!("{path} {} the project's root.", if path == project { "is" } else { "holds" }));
    }
    (in_git?.0 == project && tree::exists(path)).then(|| format!("{} holds the project's history.", places.show(path)))
}

fn loss_at(target: &Target, what: String, instead: Option<String>) -> Loss {
    let Some(variable) = &target.unset else { return Loss { what: Some(what), instead } };
    Loss {
        what: Some(format!("Nothing sets {variable}, so it may be empty. {what}")),
        instead: Some(format!(
            "Set {variable} in this same command. In bash, `${{{}:?}}` stops the command if it is empty.",
            variable.trim_start_matches('$')
        )),
    }
}

fn safe_way(question: &Question, target: &Target) -> String {
    if matches!(target.extent, Extent::Listed { .. }) {
        return "Narrow the command so that it leaves that out, or first move that to a temporary folder.".into();
    }
    let path = quoted(&Places::of(question).show(&target.path));
    let command = if question.step.site.language.uses_backslashes() {
        format!("Move-Item {path} $env:TEMP")
    } else {
        format!("mv {path} \"$(mktemp -d)\"")
    };
    format!("Move it aside, so that it can be brought back: `{command}`.")
}

/// A shown path as one word that bash and PowerShell both read as that path.
fn quoted(path: &str) -> String {
    let (start, rest) = match path.strip_prefix("~/") {
        Some(rest) => ("~/", rest),
        None => (if path.starts_with('-') { "./" } else { "" }, path),
    };
    format!("{start}{}", shlex::try_quote(rest).unwrap_or_default())
}
