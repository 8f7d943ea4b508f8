//! Decides on a step that would discard local work: it is saved first and passes, or it is stopped.

use std::cell::OnceCell;

use super::verdict::{Permission, Saving};
use super::{narrower, sentences};
use crate::conditions::{Finder, Loss};
use crate::ownership::Owner;
use crate::policy::{Level, Policy};
use crate::stakes::{Stake, Stakes};
use crate::store;
use crate::view::{Moment, View};

/// How many stakes a reason counts. A longer search would only delay the block.
const COUNTED_STAKES: usize = 250;
/// The guards that let a conversation discard its own work.
const GUARDS: [&str; 2] = ["git", "filesystem"];

pub struct Discards<'a> {
    view: &'a View<'a>,
    policy: &'a Policy,
    owner: OnceCell<Option<Owner>>,
    /// All that the call discards and that could be saved, whether or not the call passes.
    pub at_stake: Vec<Stake>,
}

pub struct Ruling {
    pub level: Level,
    pub loss: Loss,
    /// Set if the step passes once its loss has been saved.
    pub saving: Option<Saving>,
}

impl<'a> Discards<'a> {
    pub fn new(view: &'a View<'a>, policy: &'a Policy) -> Self {
        Self { view, policy, owner: OnceCell::new(), at_stake: Vec::new() }
    }

    /// `None` if the step loses nothing. `level` is the rule's.
    pub fn rule_on(
        &mut self,
        moment: Moment,
        finder: Finder,
        (guard, rule): (&str, &str),
        level: Level,
    ) -> Option<Ruling> {
        let find = |limit| Stakes::find(limit, |stakes| finder(moment, stakes));
        let mut stakes = find(COUNTED_STAKES);
        if stakes.is_empty() || stakes.are_only_too_large && !self.policy.saving().enabled {
            return None;
        }
        let is_built_in = GUARDS.contains(&guard);
        if level < Level::Save || level > Level::Save && !is_built_in || !stakes.each_can_be_saved() {
            return Some(Ruling { level: level.without_saving(), loss: self.describe(&stakes, None), saving: None });
        }
        // An agent cannot lift what the organisation has set.
        let may_ask = self.policy.floor_of(guard, rule) < Level::Ask;
        let mut permission = match level {
            Level::Save => Some(Permission::Level),
            _ if may_ask && store::asks_to_save(self.view.trace) => Some(Permission::Requested),
            _ => None,
        };
        let mut owned = self.owned(&stakes);
        if stakes.has_more && (permission.is_some() || is_all(&owned)) {
            stakes = find(store::MAX_FILES);
            owned = if permission.is_some() { None } else { self.owned(&stakes) };
        }
        if is_all(&owned) && stakes.each_can_be_saved() {
            if stakes.are_only_too_large && !stakes.has_more {
                return None;
            }
            permission = Some(Permission::OwnWork);
        }
        let obstacle = self.obstacle(&stakes, permission.is_some());
        if obstacle.is_none() && stakes.can_be_saved() {
            self.at_stake.extend(stakes.found.iter().cloned());
        }
        Some(match permission {
            Some(permission) => self.lift(&stakes, permission, obstacle, level),
            None => {
                let loss = self.advise(moment, &stakes, owned.as_deref(), may_ask && obstacle.is_none());
                Ruling { level, loss, saving: None }
            }
        })
    }

    fn lift(&self, stakes: &Stakes, permission: Permission, obstacle: Option<String>, level: Level) -> Ruling {
        let mut loss = self.describe(stakes, None);
        if let Some(obstacle) = obstacle {
            loss.what = loss.what.map(|what| format!("{what} {}", sentences::not_saved(&obstacle)));
            return Ruling { level: level.without_saving(), loss, saving: None };
        }
        let saving = Saving {
            because: permission,
            count: stakes.found.len(),
            items: sentences::items(&stakes.found, self.view.places()),
            otherwise: level.without_saving(),
        };
        Ruling { level: Level::Save, loss, saving: Some(saving) }
    }

    fn advise(&self, moment: Moment, stakes: &Stakes, owned: Option<&[bool]>, offers_saving: bool) -> Loss {
        let mut advice = Vec::new();
        if !stakes.has_more
            && let Some(owned) = owned
            && let Some(command) = narrower::command(moment, &stakes.found, owned)
        {
            advice.push(format!("Discard only this conversation's own part: `{command}`."));
        }
        if offers_saving {
            advice.push(String::from(
                "If the person asked for this, send the same call again with `shellwarden save;` in front, so that all \
                 of it is saved first. If not, leave their work as it is.",
            ));
        }
        let instead = (!advice.is_empty()).then(|| advice.join(" "));
        Loss { instead, ..self.describe(stakes, owned) }
    }

    /// For each stake, whether it is the conversation's own. `None` outside a conversation.
    fn owned(&self, stakes: &Stakes) -> Option<Vec<bool>> {
        // Without saving, the store does not tell what calls have changed.
        if !self.policy.saving().enabled {
            return None;
        }
        let owner = self.owner.get_or_init(|| Owner::of(&self.view.trace.context)).as_ref()?;
        Some(owner.owns(&stakes.found, self.view))
    }

    /// Why a save would fail, as far as that can be told without trying. `is_whole` if all stakes were searched for.
    fn obstacle(&self, stakes: &Stakes, is_whole: bool) -> Option<String> {
        if let Some(Stake::Unseen(why)) = stakes.found.last() {
            return Some(why.to_string());
        }
        if is_whole && stakes.has_more {
            return Some(format!("there are more than {} files", store::MAX_FILES));
        }
        if !stakes.each_can_be_saved() {
            return Some("no copy can stand in for all of it".into());
        }
        store::could_save(&stakes.found, self.policy).err().map(|error| error.to_string())
    }

    fn describe(&self, stakes: &Stakes, owned: Option<&[bool]>) -> Loss {
        Loss::of(sentences::of(stakes, owned, self.view.places())).if_empty(stakes.if_empty.as_deref())
    }
}

fn is_all(owned: &Option<Vec<bool>>) -> bool {
    owned.as_ref().is_some_and(|owned| !owned.contains(&false))
}
