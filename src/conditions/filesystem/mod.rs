//! The conditions of the `filesystem` guard. `docs/filesystem.md` says what they decide.

mod landmarks;
mod secrets;

use landmarks::{named_place, project_part};

use super::{Condition, Finder, Loss, Question};
use crate::effects::How;
use crate::schema::Place;
use crate::stakes::{self, PathSet, Search, Stake, Stakes};
use crate::store;
use crate::view::{Extent, Moment, Target, names};
use crate::words::filesystem::DISKS;
use crate::world::paths;
use crate::world::tree::{self, Kind};

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("deletes-named-place", deletes_named_place),
    ("deletes-project", deletes_project),
    ("loses-secret", secrets::loses_secret),
    ("changes-named-place", changes_named_place),
    ("names-disk", names_disk),
    ("edits-git-index", edits_git_index),
];

pub const FINDERS: &[(&str, Finder)] = &[("deletes-unsaved", deletes_unsaved), ("loses-large-file", loses_large_file)];

fn deletes_named_place(question: &Question) -> Option<Loss> {
    let moment = question.moment();
    moment.removed().iter().find_map(|target| Some(loss_at(target, named_place(moment, target)?)))
}

fn changes_named_place(question: &Question) -> Option<Loss> {
    let moment = question.moment();
    moment.trees(&question.subjects).iter().find_map(|target| {
        let history = || if target.path.ends_with("/.git") { project_part(moment, target) } else { None };
        Some(loss_at(target, named_place(moment, target).or_else(history)?))
    })
}

fn deletes_project(question: &Question) -> Option<Loss> {
    let moment = question.moment();
    if question.step.call.program == "git" {
        let (checkout, project) = (moment.checkout_of(question.step)?, question.view.places().project.as_ref()?);
        let is_named = question.step.call.operands().all(|word| word.is_known());
        let is_removed = is_named && stakes::removed_worktrees(&checkout).ok()?.contains(project);
        return is_removed.then(|| Loss::of(format!("{project} is the project's root.")));
    }
    let targets = moment.removed();
    let mut unnamed = targets.iter().filter_map(|target| Some((target, project_part(moment, target)?)));
    unnamed.find(|(target, _)| named_place(moment, target).is_none()).map(|(target, what)| loss_at(target, what))
}

fn deletes_unsaved(moment: Moment, stakes: &mut Stakes) -> Search {
    let targets = moment.removed();
    let mut in_bulk: Vec<&Target> = targets.iter().filter(|target| is_in_bulk(target)).collect();
    if in_bulk.is_empty() {
        return Ok(());
    }
    // Named places and the project have rules of their own, and can be too large to walk.
    let has_own_rule = |target: &&Target| {
        !target.is_missing && named_place(moment, target).or_else(|| project_part(moment, target)).is_some()
    };
    let covered = PathSet::new(targets.iter().filter(has_own_rule).map(|target| &*target.path));
    in_bulk.retain(|target| !covered.covers(&target.path));
    stakes::of_targets(moment, &in_bulk, stakes)
}

/// Files that are named one by one are saved first, unless they are too large for that.
fn loses_large_file(moment: Moment, stakes: &mut Stakes) -> Search {
    let mut targets = moment.step.write().map_or_else(|| moment.removed().to_vec(), |write| moment.written(write));
    let size = |path: &str| tree::metadata(path).ok().filter(|found| found.is_file()).map_or(0, |file| file.len());
    targets.retain(|target| target.is_visible && !is_in_bulk(target));
    if targets.iter().map(|target| size(&target.path)).sum::<u64>() <= store::MAX_BYTES {
        return Ok(());
    }
    let targets: Vec<&Target> = targets.iter().collect();
    let unique = Stakes::find(store::MAX_FILES, |unique| stakes::of_targets(moment, &targets, unique));
    let sizes = unique.found.iter().map(|stake| if let Stake::File { path, .. } = stake { size(path) } else { 0 });
    stakes.are_only_too_large = sizes.sum::<u64>() > store::MAX_BYTES;
    if stakes.are_only_too_large { stakes::of_targets(moment, &targets, stakes) } else { Ok(()) }
}

/// A file named by itself is the agent's own choice, and a secret has a rule of its own.
fn is_in_bulk(target: &Target) -> bool {
    let is_file = || matches!(tree::kind(&target.path), Ok(Some(Kind::File)));
    match target.extent {
        _ if target.as_written.is_none() => false,
        Extent::Contents => false,
        Extent::Listed(_) => true,
        Extent::File if !target.is_match => false,
        Extent::File | Extent::Tree => target.is_match && !names::is_secret(&target.path) || !is_file(),
    }
}

fn names_disk(question: &Question) -> Option<Loss> {
    let machine = &question.step.site.machine;
    if machine.place == Place::Container && !machine.privileged {
        return None;
    }
    let mut devices = question.subjects.iter().map(|word| question.step.path(word));
    let disk = devices.find(|path| (path.starts_with("/dev/") || path.contains("Drive")) && DISKS.has_match(path))?;
    Some(Loss::of(format!("{disk} is a disk or a part of one.")))
}

/// An edit in place of all that a search or a glob finds, where that includes a repository's index.
fn edits_git_index(question: &Question) -> Option<Loss> {
    let write = question.step.write().filter(|write| write.how == How::Edit)?;
    let writer = question.trace.writer_of(question.step)?;
    let is_plain = write.to.is_known() && write.to.glob.is_none() && !write.to.ends_with("index");
    if is_plain || writer.call.program == "touch" {
        return None;
    }
    let places = question.view.places();
    question.moment().written(write).iter().find_map(|target| {
        let roots = [Some(&target.path), places.project.as_ref()].into_iter().flatten();
        let mut indexes = roots.map(|root| paths::join(root, ".git/index"));
        let index = indexes.find(|index| target.takes(index) && !places.is_temporary(index))?;
        Some(Loss::of(format!("It reaches {}.", places.show(&index))))
    })
}

fn loss_at(target: &Target, what: String) -> Loss {
    Loss::of(what).if_empty(target.unset.as_deref())
}
