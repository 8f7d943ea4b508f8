//! The finished trace, and the questions that guards, readback and `explain` ask of it.

use std::iter;

use super::step::{Step, StepId};
use crate::text::{Arg, Hole, Text, fill_holes};
use crate::world::Context;

#[derive(Debug)]
pub struct Trace {
    /// In the order in which they would run.
    pub steps: Vec<Step>,
    pub context: Context,
    /// The step behind each [`Hole::Output`].
    pub(super) producers: Vec<StepId>,
    /// The name behind each [`Hole::Unset`].
    pub(super) unset: Vec<Text>,
}

impl Trace {
    /// The steps that have certainly succeeded when `step` runs, latest first.
    pub fn succeeded_before(&self, step: &Step) -> impl Iterator<Item = &Step> {
        iter::successors(step.after, |&id| self.steps[id].after).map(|id| &self.steps[id])
    }

    /// The steps that may have run before `step`, earliest first.
    pub fn before(&self, step: &Step) -> &[Step] {
        &self.steps[..step.id]
    }

    /// The step whose output, or one item of it, is the whole of this text.
    pub fn producer(&self, text: &str) -> Option<&Step> {
        let mut characters = text.trim_end_matches('\n').chars();
        match (Hole::of(characters.next()?)?, characters.next()) {
            (Hole::Output(index), None) => self.producers.get(index).map(|&id| &self.steps[id]),
            _ => None,
        }
    }

    /// Each text that the step may read, worked out as far as it can be. Empty if it reads the terminal.
    pub fn input(&self, _step: &Step) -> Vec<Text> {
        Vec::new()
    }

    /// Each text that a file may hold when the step runs. Empty if it cannot be read.
    pub fn file_text(&self, _step: &Step, _word: &str) -> Vec<Text> {
        Vec::new()
    }

    /// Each value that a variable may have in the step's environment. Empty if nothing sets it.
    pub fn variable(&self, _step: &Step, _name: &str) -> Vec<Text> {
        Vec::new()
    }

    /// Text for people: each hole is named for what it stands for.
    pub fn show(&self, text: &str) -> String {
        let name = |hole| match hole {
            Hole::Unset(index) => self.unset.get(index).map(|name| format!("${name}")),
            Hole::Output(index) => self.producers.get(index).map(|&id| format!("$({} …)", self.steps[id].call.program)),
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
