//! The finished trace, and the questions that guards, readback and `explain` ask of it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use super::output::Outputs;
use super::step::{Step, StepId};
use super::variables::Value;
use super::work::Work;
use crate::text::{Arg, Hole, Text, fill_holes};
use crate::world::Context;

#[derive(Debug)]
pub struct Trace {
    /// In the order in which they would run.
    pub steps: Vec<Step>,
    pub context: Context,
    pub(super) outputs: Outputs,
    /// For filters and regular expressions.
    pub(super) text_work: Work,
    /// For reading the files of task runners.
    pub(super) task_work: Work,
    /// The items that globs have put into loops and arrays.
    pub(super) matched: RefCell<BTreeSet<Text>>,
    /// The number of each variable's [`Hole::Unset`].
    unset: BTreeMap<Text, usize>,
}

impl Trace {
    pub(super) fn new(context: Context) -> Self {
        Self {
            steps: Vec::with_capacity(8),
            context,
            outputs: Outputs::default(),
            text_work: Work::default(),
            task_work: Work::default(),
            matched: RefCell::default(),
            unset: BTreeMap::new(),
        }
    }

    /// The steps that have certainly succeeded when `step` runs, latest first.
    pub fn succeeded_before(&self, step: &Step) -> impl Iterator<Item = &Step> {
        iter::successors(step.after, |&id| self.steps[id].after).map(|id| &self.steps[id])
    }

    /// The steps whose output a test has certainly found empty when `step` runs.
    pub fn found_silent(&self, step: &Step) -> BTreeSet<StepId> {
        step.overlay.empty_outputs().filter_map(|hole| Some(self.producer(hole)?.id)).collect()
    }

    /// The steps that may have run before `step`, earliest first.
    pub fn before(&self, step: &Step) -> &[Step] {
        &self.steps[..step.id]
    }

    /// The step whose output, or one item of it, is the whole of this text.
    pub fn producer(&self, text: &str) -> Option<&Step> {
        let mut characters = text.trim_end_matches('\n').chars();
        match (Hole::of(characters.next()?)?, characters.next()) {
            (Hole::Output(index), None) => self.outputs.producer(index).map(|id| &self.steps[id]),
            _ => None,
        }
    }

    /// Whether the word is a name that a glob has matched for a loop or an array.
    pub fn is_matched(&self, word: &str) -> bool {
        self.matched.borrow().contains(word)
    }

    /// Each value that a variable may have in the step's shell. Empty if nothing sets it.
    pub fn variable(&self, step: &Step, name: &str) -> Vec<Text> {
        let values = step.variables.get(name).map_or(&[Value::Inherited][..], |variable| &variable.values);
        let text = |value: &Value| match value {
            Value::Inherited => step.variables.inherited(name, &self.context),
            _ => value.scalar().cloned(),
        };
        values.iter().filter_map(text).collect()
    }

    /// The hole for a variable that nothing sets.
    pub(super) fn unset_hole(&mut self, name: &str) -> Text {
        let index = self.unset.get(name).copied().unwrap_or(self.unset.len());
        let Some(hole) = Hole::Unset(index).character() else { return Text::unknown() };
        self.unset.entry(name.into()).or_insert(index);
        hole.into()
    }

    /// Text for people: each hole is named for what it stands for.
    pub fn show(&self, text: &str) -> String {
        let name = |hole| match hole {
            Hole::Unset(index) => {
                self.unset.iter().find(|(_, known)| **known == index).map(|(name, _)| format!("${name}"))
            }
            Hole::Output(index) => {
                self.outputs.producer(index).map(|id| format!("$({} …)", self.steps[id].call.program))
            }
            Hole::AgentId => Some("$PPID".into()),
            Hole::Unknown => None,
        };
        fill_holes(text, |hole| Some(name(hole).unwrap_or_else(|| "…".into()))).into_owned()
    }

    /// The step as a command line for people. A write is shown with the command that makes it.
    pub fn show_step(&self, step: &Step) -> String {
        let Some(writer) = step.writer.map(|id| &self.steps[id]) else { return self.show_words(&step.call.words) };
        let command = self.show_words(&writer.call.words);
        if writer.call.words.contains(&step.call.words[1]) {
            command
        } else {
            format!("{command} {}", self.show_words(&step.call.words))
        }
    }

    /// Words as a command line for people.
    pub fn show_words(&self, words: &[Arg]) -> String {
        let is_plain =
            |word: &Arg| !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || "'\"`$&|;()".contains(c));
        let quoted = |word: &Arg| match self.show(word) {
            shown if is_plain(word) => shown,
            shown => format!("'{}'", shown.replace('\'', r"'\''")),
        };
        words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}
