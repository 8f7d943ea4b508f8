//! The targets that block whatever they hold: named places and the project.

use crate::text::is_known;
use crate::trace::Presence;
use crate::view::{Extent, Moment, Target, names};
use crate::world::{paths, tree};

/// A sentence that says which named place the target is, or is all of.
pub fn named_place(moment: Moment, target: &Target) -> Option<String> {
    let (path, is_contents) = (&*target.path, matches!(target.extent, Extent::Contents));
    if !is_contents && !matches!(target.extent, Extent::Tree) || !paths::is_absolute(path) {
        return None;
    }
    let places = moment.view.places();
    if target.is_missing && places.project.as_ref().is_some_and(|project| paths::is_within(path, project)) {
        return None;
    }
    let is_path_certain = is_known(path) || !moment.step.site.machine.is_here();
    let is_history = !target.is_visible && is_path_certain && path.ends_with("/.git");
    let kind = match places.named(path) {
        _ if places.is_temporary(path) => {
            if is_contents || !places.is_temporary_root(path) {
                return None;
            }
            "the temporary folder itself"
        }
        Some(kind) => kind,
        None if is_history => "a repository's history",
        None => return None,
    };
    // `"$OUT/media"` with `OUT` empty is harmless where there is no `/media`.
    let is_idle = target.is_visible && target.unset.is_some() && !tree::exists(path);
    (!is_idle).then(|| format!("{}{path} is {kind}.", if is_contents { "It takes all in it, and " } else { "" }))
}

/// A sentence that says so if the target is the project, a folder above it, or its history.
pub fn project_part(moment: Moment, target: &Target) -> Option<String> {
    let path = &*target.path;
    let in_git = names::split_at_git(path).filter(|(_, inside)| names::is_history(inside));
    let may_be = match target.extent {
        Extent::Tree => true,
        Extent::File => in_git.is_some_and(|(_, inside)| !inside.is_empty()),
        Extent::Contents | Extent::Listed(_) => false,
    };
    if !may_be || !target.is_visible || moment.step.presence(path) == Presence::Absent {
        return None;
    }
    let places = moment.view.places();
    let project = places.project.as_deref()?;
    if paths::is_within(project, path) {
        return Some(format!("{path} {} the project's root.", if path == project { "is" } else { "holds" }));
    }
    (in_git?.0 == project && tree::exists(path) && tree::is_work_tree(project))
        .then(|| format!("{} holds the project's history.", places.show(path)))
}
