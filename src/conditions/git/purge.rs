//! Expiring reflogs, which hold the stack of stashes and the commits that branches have left behind.

use std::path::Path;

use super::advice::short;
use super::earlier::steps_matching;
use super::scene::Scene;
use crate::conditions::Loss;
use crate::conditions::filesystem::copies::sources_and_destinations;
use crate::trace::Step;
use crate::world::git::{STASH, Seen};

const PRUNING: [&str; 2] = ["git gc --prune=now|all", "git prune"];

pub fn expires_work(scene: &Scene) -> Seen<Option<Loss>> {
    if !scene.refs_matter() {
        return Ok(None);
    }
    let (repository, step, trace) = (scene.repository()?, scene.question.step, scene.question.trace);
    let mut doomed = if scene.call().holds("--all|stash|refs/stash") { repository.stashes()? } else { Vec::new() };
    let is_pruned = PRUNING.iter().any(|pattern| steps_matching(pattern, scene.question).last() > Some(&step.id));
    if is_pruned {
        let logged = repository.refs()?.iter().map(|known| known.name.as_str()).filter(|&name| name != STASH);
        let head = repository.resolve("HEAD")?.map(|_| "HEAD");
        doomed.extend(repository.reflog(&logged.chain(head).collect::<Vec<_>>())?);
    }
    let refs = scene.refs()?;
    let tips: Vec<&str> = doomed.iter().map(String::as_str).collect();
    let unique = repository.commits_only_in(&tips, &refs.tips())?;
    let is_copied = |earlier: &Step| {
        let sources = sources_and_destinations(trace, earlier).0.into_iter();
        let holds_all =
            |path: String| dunce::canonicalize(path).is_ok_and(|it| Path::new(&repository.common_dir).starts_with(it));
        sources.map(|word| earlier.path(&word)).any(holds_all)
    };
    let Some((id, subject)) = unique.first().filter(|_| !trace.succeeded_before(step).any(is_copied)) else {
        return Ok(None);
    };
    let copy = format!("cp -R {} \"$(mktemp -d)\"", scene.quoted([&repository.common_dir]));
    Ok(Some(scene.loss(format!("Only a reflog holds {} ({subject}).", short(id)), &[copy])))
}
