//! Compares each ref that a push sends with what one URL holds.

use std::collections::{BTreeMap, BTreeSet};

use super::is_seen_failing;
use crate::programs::wildcard_matches;
use crate::readback::Inquiry;
use crate::readback::history::Moment;
use crate::readback::outcome::{Outcome, name};
use crate::view::git::push::{Force, Push, Request, Update};
use crate::world::git::{BRANCHES, REMOTES, Seen, TAGS};
use crate::world::remote::Remote;

/// Gerrit turns a push to this place into a review, and keeps no such ref.
const FOR_REVIEW: &str = "refs/for/";
const SHORT_ID: usize = 7;

pub struct Comparison<'a> {
    pub request: &'a Request,
    pub push: &'a Push,
    pub follow_tags: bool,
    pub moment: &'a Moment,
    pub inquiry: &'a Inquiry<'a>,
}

/// What one URL holds.
struct Listing<'a> {
    remote: Remote<'a>,
    shown: String,
    refs: BTreeMap<String, String>,
}

impl Comparison<'_> {
    pub fn with(&self, url: &str) -> Seen<Vec<Outcome>> {
        let updates = &self.push.updates;
        if updates.is_empty() && self.moment.branch.is_none() && self.moment.is_certain && !self.request.tags {
            return Ok(vec![Outcome::Missing("no branch was checked out, so nothing was pushed".into())]);
        }
        let remote = Remote::new(url, &self.moment.repository, self.inquiry.context)?;
        let refs = remote.refs(updates.iter().all(|update| is_branch_or_tag(&update.destination)))?;
        let listing =
            Listing { remote, refs, shown: name(if self.push.urls.len() > 1 { url } else { &self.push.remote }) };
        let mut outcomes = Vec::new();
        for update in updates.iter().filter(|it| !it.if_matching || listing.refs.contains_key(&it.destination)) {
            outcomes.push(match &update.source {
                Some(source) => self.doubted(self.sent(source, update, &listing).unwrap_or_else(Outcome::from)),
                None => self.deleted(&update.destination, &listing),
            });
        }
        if self.request.prune {
            outcomes.extend(self.left_unpruned(&listing).map(|stale| self.deleted(stale, &listing)));
        }
        if self.follow_tags {
            for tag in self.tags_left_behind(&listing)? {
                outcomes.push(self.blame(&tag, format!("{} has no {}", listing.shown, show(&tag))));
            }
        }
        Ok(outcomes)
    }

    fn sent(&self, source: &str, update: &Update, listing: &Listing) -> Seen<Outcome> {
        let (remote, destination, shown) = (&listing.shown, &update.destination, show(&update.destination));
        if destination.starts_with(FOR_REVIEW) {
            return Ok(Outcome::Unverified(format!("{remote} keeps no ref for a push to {shown}")));
        }
        let Some(meant) = self.moment.resolve(source)? else {
            return Ok(self.blame(source, format!("{} names no commit here", name(source))));
        };
        let Some(tip) = listing.refs.get(destination) else {
            return Ok(self.blame(source, format!("{remote} has no {shown}, which should be at {}", short(&meant))));
        };
        let found = format!("{remote} has {shown} at {}", short(tip));
        if *tip == meant {
            return Ok(Outcome::Held(found));
        }
        let contains = if destination.starts_with(BRANCHES) {
            listing.remote.contains(destination, tip, &meant)
        } else {
            Ok(false)
        };
        // Git moves the tracking branch only when the remote has accepted the push.
        let tracked = self.tracked(destination)?;
        let was_accepted = tracked == Some(&meant);
        let (meant, has_failed) = (short(&meant), is_seen_failing(self.inquiry.ending));
        Ok(match contains {
            Ok(true) if update.force == Force::No || was_accepted => {
                Outcome::Held(format!("{found}, which contains {meant}"))
            }
            // A forced push may mean to take commits off the branch.
            Ok(true) if tracked.is_none() && !has_failed => {
                Outcome::Unverified(format!("{found}, which is ahead of the forced {meant}"))
            }
            Ok(true) => self.blame(source, format!("{found}, not back at {meant}")),
            Ok(false) if was_accepted => Outcome::Differs(format!("{found}, without {meant}, which it had accepted")),
            Ok(false) => self.blame(source, format!("{found}, without {meant}")),
            Err(_) if has_failed => Outcome::Missing(format!("{found}, not at {meant}")),
            Err(unseen) => {
                Outcome::from(unseen).reworded(|cause| format!("{found}, which may not contain {meant}: {cause}"))
            }
        })
    }

    /// Without a reflog, the remote may hold what is here now and yet lack what was pushed.
    fn doubted(&self, outcome: Outcome) -> Outcome {
        let is_head =
            |refspec: &String| refspec.trim_start_matches('+').starts_with("HEAD") || refspec.starts_with('@');
        let is_of_current_branch = self.request.refspecs.is_empty() || self.request.refspecs.iter().any(is_head);
        let is_guess = self.moment.may_have_gone_back || self.moment.is_branch_lost && is_of_current_branch;
        match outcome {
            Outcome::Held(found) if is_guess => {
                Outcome::Unverified(format!("{found}, but no reflog tells what was checked out when the push ran"))
            }
            outcome => outcome,
        }
    }

    fn deleted(&self, destination: &str, listing: &Listing) -> Outcome {
        // A short name deletes a tag too, which need not exist here.
        let is_short = !self.request.prune && !self.request.refspecs.iter().any(|it| it.ends_with(destination));
        let as_tag = match destination.strip_prefix(BRANCHES) {
            Some(short) if is_short => Some(format!("{TAGS}{short}")),
            _ => None,
        };
        match [Some(destination), as_tag.as_deref()].into_iter().flatten().find_map(|it| listing.refs.get_key_value(it))
        {
            Some((kept, id)) => {
                Outcome::Missing(format!("{} still has {} at {}", listing.shown, show(kept), short(id)))
            }
            None => Outcome::Held(format!("{} no longer has {}", listing.shown, show(destination))),
        }
    }

    /// A fault of the push, unless what it sent may be another thing than `source` now seems to have been.
    fn blame(&self, source: &str, found: String) -> Outcome {
        if self.moment.is_certain_of(source) || is_seen_failing(self.inquiry.ending) {
            Outcome::Missing(found)
        } else {
            Outcome::Unverified(format!("{found}, but the call may have changed {} after the push", show(source)))
        }
    }

    fn tracked(&self, destination: &str) -> Seen<Option<&String>> {
        let Some(branch) = destination.strip_prefix(BRANCHES) else { return Ok(None) };
        let tracking = format!("{REMOTES}{}/{branch}", self.push.remote);
        // With several URLs, one that accepts is enough to move it.
        if self.push.urls.len() != 1 {
            return Ok(None);
        }
        Ok(self.moment.repository.find_ref(&tracking)?.map(|known| &known.id))
    }

    /// The remote's refs that `--prune` or `--mirror` should have deleted.
    fn left_unpruned<'a>(&'a self, listing: &'a Listing) -> impl Iterator<Item = &'a String> {
        let sent: BTreeSet<_> = self.push.updates.iter().map(|update| &update.destination).collect();
        let destinations = || self.request.refspecs.iter().filter_map(|it| it.rsplit([':', '+']).next());
        let is_covered =
            move |name: &str| destinations().any(|it| it.contains('*') && wildcard_matches(it, name, false));
        listing.refs.keys().filter(move |name| is_branch_or_tag(name) && is_covered(name) && !sent.contains(name))
    }

    /// The annotated tags that `--follow-tags` should have sent along.
    fn tags_left_behind(&self, listing: &Listing) -> Seen<Vec<String>> {
        let mut merged = Vec::new();
        for source in self.push.updates.iter().filter_map(|it| it.source.as_ref()) {
            merged.extend(self.moment.resolve(source)?.map(|id| format!("--merged={id}")));
        }
        if merged.is_empty() {
            return Ok(Vec::new());
        }
        let mut words = vec!["for-each-ref", "--format=%(objecttype) %(refname)", TAGS];
        words.extend(merged.iter().map(String::as_str));
        let listed = self.moment.repository.output(&words, &[])?;
        let listed = String::from_utf8_lossy(&listed);
        let annotated = listed.lines().filter_map(|line| line.strip_prefix("tag "));
        Ok(annotated.filter(|tag| !listing.refs.contains_key(*tag)).map(str::to_owned).collect())
    }
}

fn is_branch_or_tag(full: &str) -> bool {
    full.starts_with(BRANCHES) || full.starts_with(TAGS)
}

fn show(full: &str) -> String {
    match full.strip_prefix(TAGS) {
        Some(tag) => format!("tag {}", name(tag)),
        None => name(full.strip_prefix(BRANCHES).unwrap_or(full)),
    }
}

fn short(id: &str) -> String {
    name(id.get(..SHORT_ID).unwrap_or(id))
}
