//! What each effect of a step makes of the refs.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Refs;
use crate::trace::Step;
use crate::view::git::holding::{Held, Holding};
use crate::view::git::push::{Request, tracking_ref};
use crate::view::git::ref_effects::{HEAD, RefEffect};
use crate::world::git::{BRANCHES, REMOTES, Seen};

/// What bundles and patches hold is kept under a name that no ref can have.
const EXPORTED: &str = ":/exported";

impl Refs<'_> {
    pub fn apply(&mut self, effect: &RefEffect, step: &Step, is_certain: bool) -> Seen<()> {
        match effect {
            RefEffect::Set { name, to } => self.set(name, self.resolve(to)?, is_certain),
            RefEffect::Delete { prefix, word } => {
                let is_certain = is_certain && word.is_known();
                let named = self.named(prefix, word)?.into_iter();
                // Git refuses to delete the branch that is checked out.
                let deleted: Vec<_> =
                    named.filter(|name| prefix.is_empty() || self.only_head() != Some(name)).collect();
                for name in &deleted {
                    // `git branch -d` after a pull is how a branch that was merged on the forge is cleared away.
                    if self.has_pulled && is_certain && step.call.matches("git branch --delete !--force") {
                        self.add(HEAD, self.resolve(name)?, true);
                    }
                    self.delete(name, is_certain);
                }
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
            RefEffect::Merge(revision) => {
                self.has_pulled |= is_certain && (step.call.matches("git pull") || revision.contains('/'));
                self.add(HEAD, self.resolve(revision)?, is_certain);
            }
            RefEffect::Pick(revision) => self.pick(revision, is_certain)?,
            RefEffect::Export(Some(revision)) => self.add(EXPORTED, self.resolve(revision)?, is_certain),
            RefEffect::Export(None) => {
                let branches = self.holdings.iter().filter(|(name, _)| name.starts_with(BRANCHES));
                let tips = branches.flat_map(|(_, holdings)| holdings).filter(|it| !it.is_past).cloned().collect();
                self.add(EXPORTED, tips, is_certain);
            }
            RefEffect::Push(request) => self.push(request, is_certain)?,
        }
        Ok(())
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
            let kept = self.holdings.entry(name).or_default();
            if is_logged {
                kept.extend(old.iter().map(|it| Holding { is_past: true, ..it.clone() }));
            }
            if !is_certain {
                kept.extend(old.into_iter().map(|it| it.certain_if(false)));
            }
        }
        self.add(name, holdings, is_certain);
    }

    fn delete(&mut self, name: &str, is_certain: bool) {
        if let Some(old) = self.holdings.remove(name)
            && !is_certain
        {
            self.holdings.insert(name.to_owned(), old.into_iter().map(|it| it.certain_if(false)).collect());
        }
    }

    fn rename(&mut self, from: &str, to: &str, keeps_old: bool, is_certain: bool) {
        if from == to {
            return;
        }
        let moved = self.holdings.get(from).into_iter().flatten().cloned().collect();
        self.delete(to, is_certain);
        // Whether or not a move succeeds, one of the two names holds it all.
        self.add(to, moved, is_certain || !keeps_old);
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
        if !is_certain {
            heads.extend(self.heads.iter().cloned());
        }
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
}
