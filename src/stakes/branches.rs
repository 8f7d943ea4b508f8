//! Commands that delete or move refs, and so may leave commits on none.

use std::collections::BTreeSet;

use super::contents::of_pieces;
use super::{Search, Stake, Stakes};
use crate::limits::NEAR;
use crate::text::Text;
use crate::view::git::{Checkout, HEAD, Held, Names, Pathspec, PutAway, RefEffect, Refs, commits, ref_effects};
use crate::words::git as lists;
use crate::world::git::{BRANCHES, Listing, REMOTES, Repository, Seen};

/// How many commits of the same subject are compared, since many may be called "wip" and each takes several runs of git.
const NAMESAKES: usize = 3;

pub fn of_deleted_refs(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    let (step, trace) = (checkout.step, checkout.trace);
    let mut operands = step.call.operands();
    if !checkout.refs_matter()
        || operands.len() > 0
            && operands.all(|word| Names::of(word, trace).are_all_merged() || is_just_kept(word, checkout))
    {
        return Ok(());
    }
    let before = checkout.refs()?;
    let mut after = before.clone();
    ref_effects(step, &checkout.location, trace).iter().try_for_each(|effect| after.apply(effect, step, true))?;
    between(checkout, &before, &after, stakes)
}

/// Whether whatever an unknown word names has certainly been merged or given another name, as in a loop over branches.
fn is_just_kept(word: &Text, checkout: &Checkout) -> bool {
    let (step, trace) = (checkout.step, checkout.trace);
    let keeps = |effect: &RefEffect| matches!(effect, RefEffect::Set { to, .. } | RefEffect::Merge(to) if to == word);
    let has_kept = |earlier| {
        checkout.location_of(earlier).is_some_and(|location| ref_effects(earlier, &location, trace).iter().any(keeps))
    };
    trace.producer(word).is_some() && trace.succeeded_before(step).take(NEAR).any(has_kept)
}

/// A branch that moves leaves its commits in its reflog, so most moves need no look at the refs.
pub fn of_moved_refs(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    let Ok(repository) = checkout.repository() else { return Ok(()) };
    if ref_effects(checkout.step, &checkout.location, checkout.trace).is_empty() {
        return Ok(());
    }
    // A head that the call detaches itself holds something alone only after a commit, or once a ref has been deleted.
    let may_hold_alone = checkout.may_have_run("git commit|branch|tag");
    let may_be_detached = repository.branch()?.is_none() || may_hold_alone && checkout.may_have_detached()?;
    if may_be_detached || !repository.has_state("logs/HEAD") { of_deleted_refs(checkout, stakes) } else { Ok(()) }
}

/// The commits that go with a worktree whose head is detached.
pub fn of_detached_head(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    let before = checkout.refs()?;
    let mut after = before.clone();
    after.holdings.remove(HEAD);
    between(checkout, &before, &after, stakes)
}

/// What the refs hold `before`, and none does `after`.
pub fn between(checkout: &Checkout, before: &Refs, after: &Refs, stakes: &mut Stakes) -> Search {
    let (kept, repository) = (after.kept(), checkout.repository()?);
    for (name, holdings) in before.holdings.iter().filter(|(name, old)| after.holdings.get(*name) != Some(old)) {
        for holding in holdings.iter().filter(|holding| !kept.contains(&holding.held)) {
            match &holding.held {
                // A tip that an earlier step has moved away from counts: it is the reflog that goes now.
                Held::Object(tip) => {
                    let unique = commits_only_at(name, tip, &kept, repository)?;
                    Stake::commits(repository, Some(name), unique).map_or(Ok(()), |stake| stakes.add(stake))?;
                }
                Held::CommitOf(step) if !holding.is_past => {
                    let work = checkout.work(&Pathspec::everything(), Listing::Tracked)?;
                    let committed = work.pieces.iter().filter(|piece| piece.put_away == Some(PutAway::Commit(*step)));
                    of_pieces(checkout, &Vec::from_iter(committed.cloned()), &work, &|_| true, stakes)?;
                }
                Held::CommitOf(_) | Held::Reflog(_) => {}
            }
        }
    }
    Ok(())
}

/// The commits up to the tip of a ref that are not kept, have no copy, and cannot be made again.
fn commits_only_at(
    name: &str,
    tip: &String,
    kept: &BTreeSet<&Held>,
    repository: &Repository,
) -> Seen<Vec<(String, String)>> {
    let mut keepers = commits(kept.iter().copied(), repository)?;
    if name == HEAD {
        // A rebase makes copies, and what was checked out is not the work of whoever looked at it.
        if lists::DURING_REBASE.iter().any(|state| repository.has_state(state)) {
            return Ok(Vec::new());
        }
        let checked_out = repository.last_checkout()?;
        // A trial merge or pick can be made again.
        let is_present = checked_out.is_some() && repository.resolve(HEAD)?.as_ref() == Some(tip);
        if is_present && repository.last_checkout_or_commit()? == checked_out {
            return Ok(Vec::new());
        }
        keepers.extend(checked_out);
    } else if name.starts_with(BRANCHES) {
        keepers.extend(repository.last_fetched_request(name)?);
    }
    let mut unique = repository.commits_only_in(&[tip], &keepers)?;
    if !unique.is_empty() && name.starts_with(BRANCHES) {
        let repeatable = repository.plain_merges(name)?;
        unique.retain(|(id, _)| !repeatable.contains(id));
    }
    let Some((_, subject)) = unique.first() else { return Ok(unique) };
    let ids: Vec<&str> = unique.iter().map(|(id, _)| id.as_str()).collect();
    let mut places = main_lines(repository)?;
    places.retain(|id| kept.contains(&Held::Object(id.clone())));
    let has_copy = |places: Vec<String>| {
        places.iter().try_fold(false, |is_found, place| Seen::Ok(is_found || repository.has_copy_of(place, tip, &ids)?))
    };
    let is_copied = has_copy(places)? || has_copy(namesakes(tip, subject, &keepers, repository)?)?;
    Ok(if is_copied { Vec::new() } else { unique })
}

/// The commit that a revision names after the earlier steps, if it exists now.
pub fn commit_named(checkout: &Checkout, revision: &str) -> Seen<Option<String>> {
    if let Some(id) = checkout.repository()?.resolve(revision)? {
        return Ok(Some(id));
    }
    let mut refs = checkout.refs()?;
    refs.switch(revision, true)?;
    Ok(refs.resolve(HEAD)?.into_iter().find_map(|holding| holding.held.id().map(str::to_owned)))
}

/// Whether a branch, by its short name, is the one that a remote starts from or has a usual name for that.
pub fn is_default_branch(name: &str, remote: &str, repository: Option<&Repository>) -> Seen<bool> {
    if lists::DEFAULT_BRANCHES.iter().any(|usual| usual == name) {
        return Ok(true);
    }
    let head = repository.map(|repository| repository.find_ref(&format!("{REMOTES}{remote}/HEAD"))).transpose()?;
    Ok(head.flatten().is_some_and(|head| head.points_to == Some(format!("{REMOTES}{remote}/{name}"))))
}

/// The tips of the branches that work is merged into, here and on remotes, and of the current one.
fn main_lines(repository: &Repository) -> Seen<Vec<String>> {
    let current = repository.branch()?;
    let mut tips = Vec::new();
    for known in repository.refs()?.iter().rev() {
        let on_remote = known.name.strip_prefix(REMOTES).and_then(|name| name.split_once('/'));
        let Some((remote, name)) = on_remote.or(known.name.strip_prefix(BRANCHES).map(|name| ("origin", name))) else {
            continue;
        };
        let is_main = current.as_ref() == Some(&known.name)
            || lists::INTEGRATION_BRANCHES.iter().any(|usual| usual == name)
            || is_default_branch(name, remote, Some(repository))?;
        if is_main && !tips.contains(&known.id) {
            tips.push(known.id.clone());
        }
    }
    Ok(tips)
}

/// Kept commits that may be copies of the tip, since one that is picked or rebased keeps its subject.
fn namesakes(tip: &str, subject: &str, keepers: &[String], repository: &Repository) -> Seen<Vec<String>> {
    let others = repository.commits_only_in(&Vec::from_iter(keepers.iter().map(String::as_str)), &[tip.into()])?;
    Ok(others.into_iter().filter(|(_, other)| other == subject).map(|(id, _)| id).take(NAMESAKES).collect())
}
