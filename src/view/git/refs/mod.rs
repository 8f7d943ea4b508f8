//! What each ref holds when a step runs, after the earlier steps.

mod changes;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use self::names::is_only_a_name;
use super::Checkout;
use super::earlier::Earlier;
use super::holding::{Held, Holding};
use super::ref_effects::{HEAD, RefEffect, ref_effects};
use crate::trace::{Step, Trace};
use crate::view::budget;
use crate::world::git::{BRANCHES, Repository, STASH, Seen};

/// An effect, and the worktree that it is made in if that is another and so has a head of its own.
pub type MadeIn = (RefEffect, Option<Arc<Repository>>);

#[derive(Clone)]
pub struct Refs<'a> {
    repository: Arc<Repository>,
    trace: &'a Trace,
    /// A detached head is among them, as [`HEAD`].
    pub holdings: BTreeMap<String, BTreeSet<Holding>>,
    /// Each ref that may be checked out.
    pub heads: BTreeSet<String>,
    previous_heads: BTreeSet<String>,
    /// Whether a pull has certainly brought commits that cannot be seen yet.
    has_pulled: bool,
}

impl<'a> Checkout<'a> {
    pub fn refs(&self) -> Seen<Refs<'a>> {
        let mut refs = Refs::read(self.location.repository.clone()?, self.trace)?;
        for Earlier { step, effect, is_certain } in self.ref_effects()? {
            self.spend(refs.cost_of(&effect.0))?;
            let (effect, Some(other_worktree)) = (&effect.0, &effect.1) else {
                refs.apply(&effect.0, step, is_certain)?;
                continue;
            };
            let own_heads = std::mem::replace(&mut refs.heads, other_worktree.branch()?.into_iter().collect());
            let detached = refs.holdings.remove_entry(HEAD);
            refs.apply(effect, step, is_certain)?;
            refs.holdings.remove(HEAD);
            refs.holdings.extend(detached);
            refs.heads = own_heads;
        }
        Ok(refs)
    }

    /// Whether an earlier step may have checked out a commit rather than a branch.
    pub fn may_have_detached(&self) -> Seen<bool> {
        for earlier in self.ref_effects()? {
            let detaches = match &earlier.effect.0 {
                RefEffect::Switch(word) => {
                    let known = self.repository()?.find_ref(word)?;
                    known.map_or(!is_only_a_name(word), |known| !known.name.starts_with(BRANCHES))
                }
                effect => matches!(effect, RefEffect::Detach(_)),
            };
            if detaches {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn ref_effects(&self) -> Seen<Vec<Earlier<'a, MadeIn>>> {
        self.earlier(&self.view.known_of_git().ref_effects, |step| self.ref_effects_of(step), |_, _| false)
    }

    fn ref_effects_of(&self, step: &Step) -> Vec<MadeIn> {
        if step.call.matches("gh pr checkout") {
            // Its branch has a name that only the server knows, but is no default one.
            return vec![(RefEffect::SwitchToNew(format!("{BRANCHES}pull-request")), None)];
        }
        let Some(location) = self.location_of(step) else { return Vec::new() };
        let other = if location.shares_files_with(&self.location) { None } else { location.repository.clone().ok() };
        ref_effects(step, &location, self.trace).into_iter().map(|effect| (effect, other.clone())).collect()
    }
}

impl<'a> Refs<'a> {
    fn read(repository: Arc<Repository>, trace: &'a Trace) -> Seen<Self> {
        let mut holdings = BTreeMap::new();
        for known in repository.refs()?.iter().filter(|known| known.points_to.is_none() && known.name != STASH) {
            let reflog = known.name.starts_with(BRANCHES).then(|| Holding::past(Held::Reflog(known.name.clone())));
            holdings
                .insert(known.name.clone(), [Holding::object(known.id.clone())].into_iter().chain(reflog).collect());
        }
        let head = repository.branch()?.unwrap_or_else(|| HEAD.into());
        if head == HEAD {
            holdings.insert(HEAD.into(), repository.resolve(HEAD)?.map(Holding::object).into_iter().collect());
        }
        Ok(Self {
            repository,
            trace,
            holdings,
            heads: [head].into(),
            previous_heads: BTreeSet::new(),
            has_pulled: false,
        })
    }

    /// Steps that may have failed leave more and more heads, each of which may hold more and more.
    fn cost_of(&self, effect: &RefEffect) -> usize {
        let held: usize = self.heads.iter().map(|head| self.holdings.get(head).map_or(1, BTreeSet::len)).sum();
        match effect {
            RefEffect::Delete { word, .. } if word.is_known() => 1,
            RefEffect::Delete { .. } | RefEffect::Export(None) => self.holdings.len(),
            RefEffect::Push(request) => held + budget::PUSH * request.refspecs.len().max(1),
            _ => held,
        }
    }

    fn only_head(&self) -> Option<&String> {
        if self.heads.len() == 1 { self.heads.first() } else { None }
    }

    fn previous(&self) -> Seen<BTreeSet<String>> {
        if self.previous_heads.is_empty() {
            return Ok(self.repository.previous_branch()?.into_iter().collect());
        }
        Ok(self.previous_heads.clone())
    }

    /// The commits that refs certainly point to, without their reflogs.
    pub fn tips(&self) -> Vec<String> {
        let present = self.holdings.values().flatten().filter(|holding| holding.is_certain && !holding.is_past);
        present.filter_map(|holding| holding.held.id().map(str::to_owned)).collect()
    }

    /// All that some ref certainly holds.
    pub fn kept(&self) -> BTreeSet<&Held> {
        self.holdings.values().flatten().filter(|holding| holding.is_certain).map(|holding| &holding.held).collect()
    }
}
