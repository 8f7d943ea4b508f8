//! Roundabout ways of discarding edits: writing or unpacking a committed version, and applying a diff in reverse.

use super::pathspec::Pathspec;
use super::piece::Spot;
use super::scene::Scene;
use super::words::{RevisionAndPaths, feeder, printer};
use crate::conditions::{Loss, Question};
use crate::trace::Step;
use crate::world::git::{Listing, Seen};

/// The git command whose output the step writes over a file, unpacks or applies in reverse.
pub fn source<'a>(question: &Question<'a>) -> Option<&'a Step> {
    let (step, trace) = (question.step, question.trace);
    match step.writer {
        Some(_) => printer(step, trace).filter(|it| it.call.matches("git show|cat-file ... *:*")),
        None if step.call.program == "tar" => feeder(step, trace).filter(|it| it.call.matches("git archive !--prefix")),
        None => feeder(step, trace).filter(|feeder| feeder.call.matches("git diff !--cached|--staged")),
    }
}

pub fn discards_edits(scene: &Scene) -> Seen<Option<Loss>> {
    let (step, target) = (scene.question.step, &scene.target);
    let Some(source) = source(scene.question).filter(|_| scene.files_matter()) else { return Ok(None) };
    let paths = if step.writer.is_some() {
        Pathspec::literal(target.relative(&step.path(&step.call.words[1])))
    } else if step.call.program == "tar" {
        if step.path(&step.call.pick("$-C|.")[0]) != target.address.folder {
            return Ok(None);
        }
        Pathspec::of(&source.call.pick("$2..|."), source, target)
    } else {
        let words = RevisionAndPaths::of(source, target, scene.question.trace);
        // A diff between two commits holds none of the edits, which stay.
        if words.revision.is_some_and(|revision| revision.text != "HEAD") {
            return Ok(None);
        }
        Pathspec::or_everything(&words.paths, source, target)
    };
    let work = scene.work(&paths, Listing::Tracked)?;
    scene.loss_among(&work.at(&paths, &[Spot::Conflicted, Spot::Unstaged]), &work, &|_| true)
}
