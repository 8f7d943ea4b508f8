//! The effects of the steps before this one. Each step is read once, however many later ones ask.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::scene::Scene;
use crate::conditions::Question;
use crate::conditions::order::Order;
use crate::trace::{Step, StepId};
use crate::world::git::Seen;

pub struct Earlier<'a, T> {
    pub step: &'a Step,
    pub effect: Rc<T>,
    /// Otherwise the step may have failed, or never have run.
    pub is_certain: bool,
}

/// For each machine and work tree, the effects of the steps that have been read so far.
struct Timelines<T>(RefCell<HashMap<(String, String), Timeline<T>>>);

struct Timeline<T> {
    unread: StepId,
    effects: Vec<(StepId, Rc<T>)>,
}

#[derive(Default)]
struct Matches(RefCell<HashMap<&'static str, Rc<[StepId]>>>);

impl<T> Default for Timelines<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<'a> Scene<'a> {
    /// Earliest first. An effect that `repeats` the one before it adds nothing, and is left out.
    pub fn earlier<T: 'static>(
        &self,
        read: impl Fn(&Step) -> Vec<T>,
        repeats: fn(&T, &T) -> bool,
    ) -> Seen<Vec<Earlier<'a, T>>> {
        let (step, trace) = (self.question.step, self.question.trace);
        let place = self.repository().map_or(&self.target.address.folder, |repository| &repository.git_dir);
        let timelines = self.question.memory.of::<Timelines<T>>();
        let mut timelines = timelines.0.borrow_mut();
        let key = (step.site.machine.name.to_string(), place.clone());
        let timeline = timelines.entry(key).or_insert(Timeline { unread: 0, effects: Vec::new() });
        let unread = trace.before(step).get(timeline.unread..).unwrap_or_default();
        self.question.spend(unread.len() + timeline.effects.len())?;
        timeline.unread += unread.len();
        for earlier in unread.iter().filter(|earlier| earlier.site.machine == step.site.machine) {
            for effect in read(earlier) {
                if !timeline.effects.last().is_some_and(|(_, last)| repeats(&effect, last)) {
                    timeline.effects.push((earlier.id, effect.into()));
                }
            }
        }

        let effects = &timeline.effects[..timeline.effects.partition_point(|(id, _)| *id < step.id)];
        let order = Order::of(self.question);
        let has_succeeded = |id| order.assures(id, step.id);
        let earlier = |(id, effect): &(StepId, Rc<T>)| {
            let step = &trace.steps[*id];
            let is_certain = step.writer.is_some_and(has_succeeded) || has_succeeded(*id);
            Earlier { step, effect: Rc::clone(effect), is_certain }
        };
        Ok(effects.iter().map(earlier).collect())
    }

    /// Whether a step that matches may have run before this one.
    pub fn may_have_run(&self, pattern: &'static str) -> bool {
        steps_matching(pattern, self.question).first().is_some_and(|&id| id < self.question.step.id)
    }
}

/// The steps of the whole call that match a pattern.
pub fn steps_matching(pattern: &'static str, question: &Question) -> Rc<[StepId]> {
    let find = || question.trace.steps.iter().filter(|step| step.call.matches(pattern)).map(|step| step.id).collect();
    Rc::clone(question.memory.of::<Matches>().0.borrow_mut().entry(pattern).or_insert_with(find))
}
