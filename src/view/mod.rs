//! The disk and the repositories as a step finds them: what is there today, under the effects of the earlier steps.
//!
//! A [`View`] belongs to one call, and remembers each look. A [`Moment`] is that view just before one step.

mod backups;
pub mod budget;
mod changes;
pub mod git;
mod later;
mod listing;
mod mounts;
pub mod names;
mod order;
mod places;
mod reach;
mod skipped;
mod targets;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub use backups::Backups;
pub use changes::Harm;
pub use later::LaterDeletions;
pub use places::Places;
pub use reach::{Found, check_time};
pub use targets::{Extent, Target};

use crate::trace::{Step, StepId, Trace};

pub struct View<'a> {
    pub trace: &'a Trace,
    places: OnceCell<Places>,
    order: OnceCell<order::Order>,
    /// Of the [`budget`].
    spent: Cell<usize>,
    /// What the step that is being judged removes, which several rules ask for.
    removed: RefCell<Option<(StepId, Rc<[Target]>)>>,
    /// Where each folder that has been named really is.
    real_folders: RefCell<HashMap<String, String>>,
    backups: RefCell<HashMap<StepId, Rc<[backups::Backup]>>>,
    /// What any step deletes, moves away or replaces, as paths or globs.
    destroyed: OnceCell<Vec<(StepId, String)>>,
    handlings: OnceCell<Vec<OnceCell<later::Handling>>>,
    /// The steps that match each pattern that has been asked for.
    matches: RefCell<HashMap<&'static str, Rc<[StepId]>>>,
    git: OnceCell<git::Known>,
}

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub view: &'a View<'a>,
    pub trace: &'a Trace,
    pub step: &'a Step,
}

impl<'a> View<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Self {
            trace,
            places: OnceCell::new(),
            order: OnceCell::new(),
            spent: Cell::new(0),
            removed: RefCell::default(),
            real_folders: RefCell::default(),
            backups: RefCell::default(),
            destroyed: OnceCell::new(),
            handlings: OnceCell::new(),
            matches: RefCell::default(),
            git: OnceCell::new(),
        }
    }

    pub fn at(&'a self, step: &'a Step) -> Moment<'a> {
        Moment { view: self, trace: self.trace, step }
    }

    pub fn places(&self) -> &Places {
        self.places.get_or_init(|| Places::find(&self.trace.context))
    }

    /// Whether `earlier` has certainly succeeded when `later` runs.
    pub fn assures(&self, earlier: StepId, later: StepId) -> bool {
        self.order.get_or_init(|| order::Order::find(&self.trace.steps)).assures(earlier, later)
    }

    /// The steps of the whole call that match a pattern.
    pub fn steps_matching(&self, pattern: &'static str) -> Rc<[StepId]> {
        let find = || self.trace.steps.iter().filter(|step| step.call.matches(pattern)).map(|step| step.id).collect();
        Rc::clone(self.matches.borrow_mut().entry(pattern).or_insert_with(find))
    }
}

impl Moment<'_> {
    /// Whether a step that matches may have run before this one.
    pub fn may_have_run(self, pattern: &'static str) -> bool {
        self.view.steps_matching(pattern).first().is_some_and(|&id| id < self.step.id)
    }
}
