//! Pushes that overwrite or delete what a remote holds.

use std::collections::BTreeSet;

use super::advice::short;
use super::branches::is_default_branch;
use super::push::{Force, Push, Request, Update};
use super::ref_effects::HEAD;
use super::refs::{Held, commits, tracking_ref};
use super::scene::Scene;
use super::target::Target;
use super::words::{Names, is_current_branch};
use crate::conditions::{Loss, Question, filesystem};
use crate::policy::built_in;
use crate::text::{fill_holes, is_known};
use crate::trace::git::address_of;
use crate::world::git::{BRANCHES, Config, REMOTES, Repository, Seen};
use crate::world::paths;

/// A push, worked out for each branch that may be checked out.
struct Pushes {
    request: Request,
    config: Config,
    each: Vec<Push>,
}

impl Pushes {
    /// A remote is at stake even where the local repository cannot be found or seen, so the words alone must do then.
    fn of<'a>(question: &'a Question<'a>) -> Option<(Self, Option<Scene<'a>>)> {
        let (step, trace) = (question.step, question.trace);
        let mut request = Request::of(&step.call)?;
        for refspec in &mut request.refspecs {
            let is_head =
                |hole: crate::text::Hole| hole.character().is_some_and(|it| is_current_branch(&it.to_string(), trace));
            *refspec = fill_holes(refspec, |hole| is_head(hole).then_some(HEAD)).replace("HEAD:HEAD", HEAD);
        }
        let scene = Target::of(step, question).map(|target| Scene::new(question, target));
        let seen = scene.as_ref().and_then(|scene| {
            let repository = scene.repository().ok()?;
            Some((repository.config().ok()?.clone(), scene.refs().ok()?.heads, repository.refs().ok()?))
        });
        let (config, heads, refs) = seen.unwrap_or_else(|| (Config::default(), [HEAD.into()].into(), &[]));
        let address = address_of(step, trace);
        let config = config.with(&address.settings);
        let resolve = |head: &String| request.resolve(&config, Some(head.as_str()).filter(|&head| head != HEAD), refs);
        let is_temporary = |url: &String| {
            let path = url.trim_start_matches("file://");
            let is_path = paths::is_absolute(path) || path.starts_with('.');
            is_path && filesystem::is_temporary(question, &paths::resolve(&address.folder, path))
        };
        let each: Vec<_> = heads.iter().map(resolve).filter(|push| !push.urls.iter().all(is_temporary)).collect();
        (!each.is_empty()).then_some((Self { request, config, each }, scene))
    }

    fn updates(&self) -> impl Iterator<Item = (&str, &Update)> {
        self.each.iter().flat_map(|push| push.updates.iter().map(|update| (push.remote.as_str(), update)))
    }

    /// The first default branch that is forced or deleted, with its remote.
    fn default_branch(&self, question: &Question, repository: Option<&Repository>) -> Option<String> {
        let on_remotes = repository.and_then(|repository| repository.refs().ok()).unwrap_or_default().iter();
        let on_remotes = on_remotes.filter_map(|known| Some(known.name.strip_prefix(REMOTES)?.split_once('/')?.1));
        let usual = built_in::words("git", "default-branches").iter().map(String::as_str);
        let known: BTreeSet<&str> = on_remotes.collect();
        let candidates: Vec<&str> = if known.is_empty() { usual.collect() } else { known.into_iter().collect() };
        let mut harmful = self.updates().filter(|(_, update)| update.force != Force::No || update.source.is_none());
        harmful.find_map(|(remote, update)| {
            let written = update.destination.strip_prefix(BRANCHES)?;
            let names = Names::of(written, question.trace);
            let admitted = candidates.iter().copied().filter(|name| names.admit(name));
            let mut possible = admitted.chain(is_known(written).then_some(written));
            let name = possible.find(|name| is_default_branch(name, remote, repository).unwrap_or(true))?;
            Some(format!("{name} on {remote}"))
        })
    }
}

pub fn harms_default_branch(question: &Question) -> Option<Loss> {
    let (pushes, scene) = Pushes::of(question)?;
    if question.step.call.has("--mirror") {
        let instead = "Push without deleting or overwriting: `git push --all && git push --tags`".into();
        return Some(Loss { what: Some("A mirror push forces every branch.".into()), instead: Some(instead) });
    }
    let branch = pushes.default_branch(question, scene.as_ref().and_then(|scene| scene.repository().ok()))?;
    Some(Loss { what: Some(format!("Here that is {branch}.")), instead: None })
}

pub fn forces_blindly(question: &Question) -> Option<Loss> {
    let (pushes, scene) = Pushes::of(question)?;
    // The rule for the default branch has the right advice for that.
    if pushes.default_branch(question, scene.as_ref().and_then(|scene| scene.repository().ok())).is_some() {
        return None;
    }
    let is_forced =
        |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains('f') || word == "--force";
    let mut words = Vec::new();
    for word in &question.step.call.words {
        let rest = if is_forced(word) {
            word.replace("--force", "-").replace('f', "")
        } else {
            word.trim_start_matches('+').into()
        };
        words.extend((rest != "-").then(|| rest.into()));
    }
    words.push("--force-with-lease".into());
    let destination = pushes.updates().find(|(_, update)| update.force == Force::Plain);
    Some(Loss {
        what: destination.map(|(remote, update)| {
            format!("Here that is {} on {remote}.", update.destination.trim_start_matches(BRANCHES))
        }),
        instead: Some(format!("Overwrite only what you have seen: `{}`", question.trace.show_words(&words))),
    })
}

/// A lease protects only what has not been fetched yet.
pub fn drops_others_commits(scene: &Scene) -> Seen<Option<Loss>> {
    let (Some((pushes, _)), Ok(repository)) = (Pushes::of(scene.question), scene.repository()) else { return Ok(None) };
    if pushes.default_branch(scene.question, Some(repository)).is_some() {
        return Ok(None);
    }
    let refs = scene.refs()?;
    for (remote, update) in pushes.updates().filter(|(_, update)| update.force == Force::Lease) {
        let Some(source) = &update.source else { continue };
        let expected = match pushes.request.lease_on(&update.destination).filter(|it| !it.is_empty() && is_known(it)) {
            Some(revision) => repository.resolve(&format!("{revision}^{{commit}}"))?,
            None => {
                repository.find_ref(&tracking_ref(&pushes.config, remote, &update.destination))?.map(|it| it.id.clone())
            }
        };
        let Some(expected) = expected else { continue };
        // What the branch of that name once had was seen here, whatever is pushed in its place.
        let own =
            [source, &update.destination].into_iter().filter_map(|name| refs.holdings.get(name)).flatten().cloned();
        let had: Vec<Held> =
            own.chain(refs.resolve(source)?).filter(|it| it.is_certain || it.is_past).map(|it| it.held).collect();
        if let Some((id, subject)) = repository.commits_only_in(&[&expected], &commits(&had, repository)?)?.first() {
            let branch = update.destination.trim_start_matches(BRANCHES).to_owned();
            let pull = format!("{} pull --rebase {}", scene.git()?, scene.quoted([&remote.to_owned(), &branch]));
            return Ok(Some(Loss {
                what: Some(format!("{branch} on {remote} has {} ({subject}).", short(id))),
                instead: Some(format!(
                    "Take it in first: `{pull} && {}`",
                    scene.question.trace.show_step(scene.question.step)
                )),
            }));
        }
    }
    Ok(None)
}

pub fn deletes_commits(scene: &Scene) -> Seen<Option<Loss>> {
    let (Some((pushes, _)), Ok(repository)) = (Pushes::of(scene.question), scene.repository()) else { return Ok(None) };
    if pushes.default_branch(scene.question, Some(repository)).is_some() {
        Ok(None)
    } else {
        super::branches::loses_commits(scene)
    }
}
