//! What each ref holds when a step runs, after the earlier steps.

mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use self::names::is_only_a_name;
use super::earlier::Earlier;
use super::holding::{Held, Holding};
use super::push::{Request, tracking_ref};
use super::ref_effects::{HEAD, RefEffect, ref_effects};
use super::scene::Scene;
use crate::trace::{Step, Trace};
use crate::world::git::{BRANCHES, REMOTES, Repository, STASH, Seen};

#[derive(Clone)]
pub struct Refs<'a> {
    repository: Arc<Repository>,
    trace: &'a Trace,
    /// A detached head is among them, as [`HEAD`].
    pub holdings: BTreeMap<String, BTreeSet<Holding>>,
    /// Each ref that may be checked out.
    pub heads: BTreeSet<String>,
    previous_heads: BTreeSet<String>,
}

impl<'a> Scene<'a> {
    pub fn refs(&self) -> Seen<Refs<'a>> {
        let mut refs = Refs::read(self.target.repository.clone()?, self.question.trace)?;
        for Earlier { step, effect, is_certain } in self.earlier(|step| self.ref_effects_of(step), |_, _| false)? {
            let (effect, Some(other_worktree)) = (&effect.0, &effect.1) else {
                refs.apply(&effect.0, step, is_certain)?;
                continue;
            };
            let own_heads = std::mem::replace(&mut refs.heads, other_worktree.branch()?.into_iter().collect());
            refs.apply(effect, step, is_certain)?;
            refs.heads = own_heads;
        }
        Ok(refs)
    }

    /// Whether an earlier step may have checked out a commit rather than a branch.
    pub fn may_have_detached(&self) -> Seen<bool> {
        for earlier in self.earlier(|step| self.ref_effects_of(step), |_, _| false)? {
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

    /// Each with the worktree that it is made in, if that is another and so has a head of its own.
    fn ref_effects_of(&self, step: &Step) -> Vec<(RefEffect, Option<Arc<Repository>>)> {
        if step.call.matches("gh pr checkout") {
            // Its branch has a name that only the server knows, but is no default one.
            return vec![(RefEffect::SwitchToNew(format!("{BRANCHES}pull-request")), None)];
        }
        let Some(target) = self.target_of(step) else { return Vec::new() };
        let other = target.repository.clone().ok().filter(|_| !target.shares_files_with(&self.target));
        ref_effects(step, &target, self.question.trace).into_iter().map(|effect| (effect, other.clone())).collect()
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
        Ok(Self { repository, trace, holdings, heads: [head].into(), previous_heads: BTreeSet::new() })
    }

    pub fn apply(&mut self, effect: &RefEffect, step: &Step, is_certain: bool) -> Seen<()> {
        match effect {
            RefEffect::Set { name, to } => self.set(name, self.resolve(to)?, is_certain),
            RefEffect::Delete { prefix, word } => {
                let is_certain = is_certain && word.is_known();
                let named = self.named(prefix, word)?.into_iter();
                // Git refuses to delete the branch that is checked out.
                let deleted: Vec<_> =
                    named.filter(|name| prefix.is_empty() || self.only_head() != Some(name)).collect();
                deleted.iter().for_each(|name| self.delete(name, is_certain));
            }
            RefEffect::Rename { from, to, keeps_old } => {
                let from = from.as_ref().map(|name| format!("{BRANCHES}{name}")).or_else(|| self.only_head().cloned());
                if let Some(from) = from.filter(|from| self.holdings.contains_key(from) || self.heads.contains(from)) {
                    self.rename(&from, &format!("{BRANCHES}{to}"), *keeps_old, is_certain);
                }
            }
            RefEffect::Switch(word) => self.switch(word, is_certain)?,
            RefEffect::SwitchToNew(name) => self.check_out([name.clone()].into(), is_certain),
            RefEffect::Detach(revision) => self.detach(self.resolve(revision)?, is_certain),
            RefEffect::Commit => self.add(HEAD, vec![Holding::present(Held::CommitOf(step.id))], is_certain),
            RefEffect::Merge(revision) => self.add(HEAD, self.resolve(revision)?, is_certain),
            RefEffect::Pick(revision) => self.pick(revision, is_certain)?,
            RefEffect::Push(request) => self.push(request, is_certain)?,
        }
        Ok(())
    }

    fn only_head(&self) -> Option<&String> {
        self.heads.first().filter(|_| self.heads.len() == 1)
    }

    fn previous(&self) -> Seen<BTreeSet<String>> {
        if self.previous_heads.is_empty() {
            return Ok(self.repository.previous_branch()?.into_iter().collect());
        }
        Ok(self.previous_heads.clone())
    }

    fn targets(&self, name: &str) -> BTreeSet<String> {
        if name == HEAD { self.heads.clone() } else { [name.to_owned()].into() }
    }

    fn add(&mut self, name: &str, holdings: Vec<Holding>, is_certain: bool) {
        let names = self.targets(name);
        let is_certain = is_certain && names.len() == 1;
        for name in names {
            self.holdings.entry(name).or_default().extend(holdings.iter().map(|it| it.clone().certain_if(is_certain)));
        }
    }

    fn set(&mut self, name: &str, holdings: Vec<Holding>, is_certain: bool) {
        for name in self.targets(name) {
            let is_logged = name.starts_with(BRANCHES) && self.repository.keeps_reflog_of(&name);
            let old = self.holdings.remove(&name).unwrap_or_default();
            let logged = old.iter().filter(|_| is_logged).map(|it| Holding { is_past: true, ..it.clone() });
            let unmoved = old.iter().filter(|_| !is_certain).map(|it| it.clone().certain_if(false));
            self.holdings.insert(name, logged.chain(unmoved).collect());
        }
        self.add(name, holdings, is_certain);
    }

    fn delete(&mut self, name: &str, is_certain: bool) {
        if let Some(old) = self.holdings.remove(name).filter(|_| !is_certain) {
            self.holdings.insert(name.to_owned(), old.into_iter().map(|it| it.certain_if(false)).collect());
        }
    }

    fn rename(&mut self, from: &str, to: &str, keeps_old: bool, is_certain: bool) {
        if from == to {
            return;
        }
        let moved = self.holdings.get(from).into_iter().flatten().cloned().collect();
        self.delete(to, is_certain);
        // Whether or not the step succeeds, one of the two names holds it all.
        self.add(to, moved, true);
        if !keeps_old {
            self.delete(from, is_certain);
            if self.heads.contains(from) {
                self.heads.retain(|head| head != from || !is_certain);
                self.heads.insert(to.to_owned());
            }
        }
    }

    pub fn switch(&mut self, word: &str, is_certain: bool) -> Seen<()> {
        let branch = format!("{BRANCHES}{word}");
        if matches!(word, "-" | "@{-1}") {
            self.check_out(self.previous()?, is_certain);
            return Ok(());
        }
        if !self.holdings.contains_key(&branch) {
            let commit = self.resolve(word)?;
            if !commit.is_empty() {
                self.detach(commit, is_certain);
                return Ok(());
            }
            // Git makes the branch from the remote one of that name.
            let on_remote = |name: &&String| {
                name.strip_prefix(REMOTES).and_then(|it| it.split_once('/')).is_some_and(|it| it.1 == word)
            };
            let start = self.holdings.keys().find(on_remote).map(|name| self.resolve(name)).transpose()?;
            self.add(&branch, start.unwrap_or_default(), is_certain);
        }
        self.check_out([branch].into(), is_certain);
        Ok(())
    }

    fn detach(&mut self, at: Vec<Holding>, is_certain: bool) {
        self.delete(HEAD, is_certain);
        self.holdings.entry(HEAD.into()).or_default().extend(at.into_iter().map(|it| it.certain_if(is_certain)));
        self.check_out([HEAD.into()].into(), is_certain);
    }

    fn check_out(&mut self, mut heads: BTreeSet<String>, is_certain: bool) {
        if !heads.contains(HEAD) {
            self.delete(HEAD, is_certain);
        }
        heads.extend(self.heads.iter().filter(|_| !is_certain).cloned());
        self.previous_heads = std::mem::replace(&mut self.heads, heads);
    }

    /// A copy of a commit is as good as a merge if the branch has all that came before it.
    fn pick(&mut self, revision: &str, is_certain: bool) -> Seen<()> {
        let (picked, head) = (self.resolve(revision)?, self.resolve(HEAD)?);
        let tips: Vec<_> = picked.iter().filter_map(|holding| holding.held.id()).collect();
        let had: Vec<_> =
            head.iter().filter(|it| it.is_certain).filter_map(|it| it.held.id().map(str::to_owned)).collect();
        if is_certain && self.repository.commits_only_in(&tips, &had)?.len() == 1 {
            self.add(HEAD, picked, true);
        }
        Ok(())
    }

    fn push(&mut self, request: &Request, is_certain: bool) -> Seen<()> {
        let repository = Arc::clone(&self.repository);
        let config = repository.config()?;
        let push = request.resolve(config, self.only_head().map(String::as_str), repository.refs()?);
        for update in &push.updates {
            let tracking = tracking_ref(config, &push.remote, &update.destination);
            match &update.source {
                Some(source) => self.add(&tracking, self.resolve(source)?, is_certain && !update.if_matching),
                None => {
                    let named = self.named(
                        &tracking_ref(config, &push.remote, BRANCHES),
                        update.destination.trim_start_matches(BRANCHES),
                    )?;
                    named.iter().for_each(|name| self.delete(name, is_certain));
                }
            }
        }
        if request.prune && request.refspecs.iter().any(|refspec| refspec.contains('*')) {
            let sent: BTreeSet<_> =
                push.updates.iter().map(|it| tracking_ref(config, &push.remote, &it.destination)).collect();
            let prefix = tracking_ref(config, &push.remote, BRANCHES);
            self.holdings.retain(|name, _| !name.starts_with(&prefix) || sent.contains(name));
        }
        Ok(())
    }

    /// The commits that refs certainly point to, without their reflogs.
    pub fn tips(&self) -> Vec<String> {
        self.kept().into_iter().filter_map(Held::id).map(str::to_owned).collect()
    }

    /// All that some ref certainly holds.
    pub fn kept(&self) -> BTreeSet<&Held> {
        self.holdings.values().flatten().filter(|holding| holding.is_certain).map(|holding| &holding.held).collect()
    }
}
