//! Loops: turn by turn while their course is known, and otherwise until another turn would show nothing new.

use super::shell::Jumps;
use super::state::{self, Outcome, State};
use super::variables::List;
use super::walker::{Frame, Walk, Walker};
use super::wildcards;
use crate::syntax::Script;
use crate::text::Text;

/// Known turns of a `while` loop whose condition does not change, as `true`, after which its counters become unknown.
const KNOWN_TURNS: usize = 64;
/// Items that stand for those of a loop that the budget has cut off.
const COVERING_ITEMS: usize = 16;
/// Turns that are added to carry unknown values from one variable on to the next.
const WIDENED_TURNS: usize = 4;

impl Walker<'_> {
    #[inline(never)]
    pub(super) fn while_loop(&mut self, condition: &Script, body: &Script, frame: &Frame, state: State) -> Walk {
        let tested = frame.tested();
        self.turns(
            state,
            |walker, state| walker.walk(condition, &tested, state),
            |walker, state| walker.walk(body, frame, state),
        )
    }

    /// Walks a loop's body for each item. In an open list, an unknown item stands for any number of them.
    pub(super) fn for_each(
        &mut self,
        list: &List,
        state: State,
        mut body: impl FnMut(&mut Self, &Text, State) -> Walk,
    ) -> Walk {
        let (mut next, mut ends) = (Some(state), Vec::new());
        let (mut rest, is_nested) = (&list.items[..], self.trace.budget.is_repeating());
        while let Some((item, later)) = rest.split_first() {
            let is_repeat = rest.len() < list.items.len();
            if (is_repeat || is_nested) && !self.trace.budget.allows_item() {
                break;
            }
            let Some(state) = next.take() else { break };
            next = self.repeat(is_repeat, |walker| {
                if list.open && !item.is_known() {
                    walker.any_turns(state, &mut ends, |walker, state| body(walker, item, state))
                } else {
                    walker.turn(state, &mut ends, |walker, state| body(walker, item, state))
                }
            })?;
            rest = later;
        }
        let cut_off = if rest.is_empty() { rest } else { &list.items };
        // Inside another repeat, several such turns would multiply.
        for item in wildcards::covering(cut_off, if is_nested { 1 } else { COVERING_ITEMS }) {
            let Some(state) = next.take() else { break };
            next = self.repeat(true, |walker| {
                walker.any_turns(state, &mut ends, |walker, state| body(walker, &item, state))
            })?;
        }
        ends.extend(next);
        Ok(self.after_loop(ends))
    }

    /// Like [`Self::turn`], for any number of turns.
    fn any_turns(
        &mut self,
        state: State,
        ends: &mut Vec<State>,
        body: impl FnMut(&mut Self, State) -> Walk,
    ) -> Walk<Option<State>> {
        let after = self.turns(state, |_, state| Ok(Outcome::either(state)), body)?.ok;
        // One of those turns may have left the loop.
        ends.extend(after.clone());
        Ok(after)
    }

    /// Walks `body` for as long as `condition` may succeed.
    pub(super) fn turns(
        &mut self,
        mut entry: State,
        mut condition: impl FnMut(&mut Self, State) -> Walk,
        mut body: impl FnMut(&mut Self, State) -> Walk,
    ) -> Walk {
        let outermost = self.reads.is_none();
        let (mut ends, mut widened) = (Vec::new(), 0);
        for count in 0.. {
            let (start, first_read) = (self.tick(), self.reads.get_or_insert_default().len());
            let decision = self.repeat(count > 0, |walker| condition(walker, entry.clone()))?;
            let (is_certain, ends_before) = (decision.failed.is_none(), ends.len());
            let first_read_in_body = self.reads.as_ref().map_or(0, Vec::len);
            ends.extend(decision.failed);
            let Some(state) = decision.ok else { break };
            let Some(next) = self.repeat(count > 0, |walker| {
                walker.optionally(!is_certain, |walker| walker.turn(state, &mut ends, &mut body))
            })?
            else {
                break;
            };

            // What this turn changed after reading it is what could make the next turn differ.
            let mut changed = next.variables.changed_since(&entry.variables);
            let reads = self.reads.iter().flat_map(|reads| &reads[first_read..]);
            let mut carried: Vec<&Text> = reads
                .filter(|(name, since)| *since < start && changed.binary_search(name).is_ok())
                .map(|(name, _)| name)
                .collect();
            carried.sort_unstable();
            carried.dedup();
            let mut tested = self.reads.iter().flat_map(|reads| &reads[first_read..first_read_in_body]);
            // As in `while read x` or `while ((i < n))`, each turn is for a new item.
            let has_items = is_certain && tested.any(|(name, _)| carried.binary_search(&name).is_ok());
            let budget = &mut self.trace.budget;
            let affordable = if has_items { budget.allows_item() } else { budget.allows_repeat() };
            if !carried.is_empty() && is_certain && affordable && (has_items || count < KNOWN_TURNS) && widened == 0 {
                entry = next;
                continue;
            }
            let mut any = next.join(&entry, &self.trace.steps);
            let news = carried.into_iter().filter(|name| any.variables.widen(name)).count();
            widened += 1;
            // One turn with unknown values is always walked, since it may reach commands that no other has.
            if news > 0 && (widened == 1 || affordable && widened < WIDENED_TURNS) && (affordable || outermost) {
                entry = any;
                continue;
            }
            if news > 0 {
                changed.drain(..).for_each(|name| _ = any.variables.widen(&name));
            }
            // A loop that seems endless is ended from outside, so what follows it counts too.
            if !is_certain || ends.len() == ends_before {
                ends.push(any);
            }
            break;
        }
        if outermost {
            self.reads = None;
        }
        Ok(self.after_loop(ends))
    }

    /// Returns the state in which the next turn starts, and adds those of each `break` to `ends`.
    fn turn(
        &mut self,
        state: State,
        ends: &mut Vec<State>,
        body: impl FnOnce(&mut Self, State) -> Walk,
    ) -> Walk<Option<State>> {
        self.shell.loops.push(Jumps::default());
        let outcome = body(self, state)?;
        let Jumps { breaks, mut continues } = self.shell.loops.pop().unwrap_or_default();
        ends.extend(breaks);
        continues.extend(outcome.ok.into_iter().chain(outcome.failed));
        Ok(state::join_all(continues, &self.trace.steps))
    }

    pub(super) fn after_loop(&self, ends: Vec<State>) -> Outcome {
        state::join_all(ends, &self.trace.steps).map(Outcome::either).unwrap_or_default()
    }
}
