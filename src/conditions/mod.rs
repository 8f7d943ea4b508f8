//! Would this step lose something? A rule names a condition, which runs only after the rule's words matched.

mod control;
mod database;
mod effort;
mod filesystem;
mod general;
pub mod git;
mod infrastructure;
mod order;
mod protection;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::text::Arg;
use crate::trace::{Step, Trace};

pub type Condition = fn(&Question) -> Option<Loss>;

pub struct Question<'a> {
    pub step: &'a Step,
    pub trace: &'a Trace,
    /// The words that the rule's `on` picks.
    pub subjects: Vec<Arg>,
    pub memory: &'a Memory,
}

/// Why a condition holds.
#[derive(Debug, Clone, Default)]
pub struct Loss {
    /// A sentence that names what would be lost: "src/app.py has uncommitted edits."
    pub what: Option<String>,
    /// A safe way for this very command, in place of the rule's general one.
    pub instead: Option<String>,
}

/// What conditions have found out while one call is judged, so that no look is made twice.
#[derive(Default)]
pub struct Memory(RefCell<Vec<Rc<dyn Any>>>);

impl Memory {
    pub fn of<T: Default + 'static>(&self) -> Rc<T> {
        let mut kept = self.0.borrow_mut();
        kept.iter().find_map(|value| Rc::clone(value).downcast().ok()).unwrap_or_else(|| {
            let value = Rc::new(T::default());
            kept.push(Rc::clone(&value) as Rc<dyn Any>);
            value
        })
    }
}

pub fn all() -> impl Iterator<Item = &'static (&'static str, Condition)> {
    [
        control::CONDITIONS,
        database::CONDITIONS,
        filesystem::CONDITIONS,
        general::CONDITIONS,
        git::CONDITIONS,
        infrastructure::CONDITIONS,
        protection::CONDITIONS,
    ]
    .into_iter()
    .flatten()
}

pub fn named(name: &str) -> Option<Condition> {
    all().find(|(known, _)| *known == name).map(|&(_, condition)| condition)
}
