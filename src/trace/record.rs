//! The finished trace, and the questions that guards, readback and `explain` ask of it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::rc::Rc;

use super::budget::Budget;
use super::origins::Origins;
use super::output::Outputs;
use super::step::{Step, StepId};
use super::variables::{Value, Variables};
use crate::secret::{MASK_START, is_secret_file, names_secret};
use crate::text::{Arg, Hole, Text, fill_holes};
use crate::world::Context;

#[derive(Debug)]
pub struct Trace {
    /// In the order in which they would run.
    pub steps: Vec<Step>,
    pub context: Context,
    /// The folders in which the shell may be left.
    pub last_folders: Vec<Text>,
    pub(super) outputs: Outputs,
    pub(super) budget: Budget,
    /// The items that globs have put into loops and arrays.
    pub(super) matched: RefCell<BTreeSet<Text>>,
    /// The number of each variable's [`Hole::Unset`].
    unset: BTreeMap<Text, usize>,
    /// All the text of the call itself, which the model has therefore seen.
    pub(super) spelling: String,
    /// The variables that have been read from the hook's environment.
    environment: RefCell<BTreeMap<Text, Text>>,
    /// Worked out when something is first shown, and kept with the number of files and variables read by then.
    origins: RefCell<Option<(usize, Rc<Origins>)>>,
}

impl Trace {
    pub(super) fn new(context: Context) -> Self {
        Self {
            steps: Vec::with_capacity(8),
            context,
            last_folders: Vec::new(),
            outputs: Outputs::default(),
            budget: Budget::new(),
            matched: RefCell::default(),
            unset: BTreeMap::new(),
            spelling: String::new(),
            environment: RefCell::default(),
            origins: RefCell::default(),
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

    /// The commands that lead to the step, innermost first.
    pub fn openers<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Step> {
        step.site.outward().filter_map(|site| Some(&self.steps[site.opener?]))
    }

    /// The command that makes a write.
    pub fn writer_of(&self, write: &Step) -> Option<&Step> {
        Some(&self.steps[write.writer?])
    }

    /// The step whose output, or one item of it, is the whole of this text.
    pub fn producer(&self, text: &str) -> Option<&Step> {
        let Hole::Output(index) = Hole::lone(text.trim_end_matches('\n'))? else { return None };
        self.outputs.producer(index).map(|id| &self.steps[id])
    }

    /// The step, then the commands of the pipeline that feeds it, nearest first.
    pub fn with_upstream<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Step> {
        iter::successors(Some(step), |step| {
            self.input(step).iter().find_map(|text| self.producer(text)).filter(|producer| producer.id < step.id)
        })
    }

    /// Whether the word is a name that a glob has matched for a loop or an array.
    pub fn is_matched(&self, word: &str) -> bool {
        self.matched.borrow().contains(word)
    }

    /// Each value that a variable may have in the step's shell. Empty if nothing sets it.
    pub fn variable(&self, step: &Step, name: &str) -> Vec<Text> {
        let values = step.variables.get(name).map_or(&[Value::Inherited][..], |variable| &variable.values);
        let text = |value: &Value| match value {
            Value::Inherited => self.inherited(&step.variables, name),
            _ => value.scalar().cloned(),
        };
        values.iter().filter_map(text).collect()
    }

    /// A variable of the environment, which from now on is shown by its name.
    pub(super) fn inherited(&self, variables: &Variables, name: &str) -> Option<Text> {
        let value = variables.inherited(name, &self.context)?;
        self.environment.borrow_mut().insert(name.into(), value.clone());
        Some(value)
    }

    pub(super) fn environment_read(&self) -> BTreeMap<Text, Text> {
        self.environment.borrow().clone()
    }

    /// Whether the call has read a variable or a file whose name says that it is secret.
    pub fn may_know_secrets(&self) -> bool {
        self.environment.borrow().keys().any(|name| names_secret(name))
            || self.outputs.disk.count() > 0 && self.files_read().iter().any(|(path, _)| is_secret_file(path))
    }

    /// The path and the text of each file that the call has been seen to read.
    pub fn files_read(&self) -> Vec<(String, Text)> {
        self.outputs.disk.texts()
    }

    /// The names of the variables that a program started by the step's shell would see.
    pub fn variable_names(&self, step: &Step) -> BTreeSet<String> {
        let none = Variables::default();
        let own = step.variables.assigned_since(&none).filter(|(_, variable)| variable.exported);
        own.map(|(name, _)| name.to_string())
            .chain(self.context.variables().into_iter().map(|(name, _)| name))
            .collect()
    }

    /// Whether the command's own text holds one of the masks that stand for secrets in output.
    pub fn spells_mask(&self) -> bool {
        self.spelling.contains(MASK_START)
    }

    /// The hole for a variable that nothing sets.
    pub(super) fn unset_hole(&mut self, name: &str) -> Text {
        let index = self.unset.get(name).copied().unwrap_or(self.unset.len());
        let Some(hole) = Hole::Unset(index).character() else { return Text::unknown() };
        self.unset.entry(name.into()).or_insert(index);
        hole.into()
    }

    fn origins(&self) -> Rc<Origins> {
        let read = self.environment.borrow().len() + self.outputs.disk.count();
        let mut kept = self.origins.borrow_mut();
        kept.take_if(|(known, _)| *known != read);
        Rc::clone(&kept.get_or_insert_with(|| (read, Origins::of(self).into())).1)
    }

    /// A sentence for people: holes, and values from files and the environment, are named for what they stand for.
    pub fn show(&self, text: &str) -> String {
        self.name_holes(&self.origins().about(None).prose(text, &[]).labelled(text))
    }

    /// Like [`Self::show`], but the paths and refs that the step works on are spelled out.
    pub fn show_about(&self, step: &Step, text: &str) -> String {
        let commands: Vec<&Step> = self.openers(step).chain(self.writer_of(step)).chain([step]).collect();
        self.name_holes(&self.origins().about(Some(step)).prose(text, &commands).labelled(text))
    }

    /// Like [`Self::show_about`] for text that is made of a command's words, as the way to a step is.
    pub fn show_label(&self, step: &Step, label: &str) -> String {
        self.name_holes(&self.origins().about(Some(step)).word(label).labelled(label))
    }

    /// The text with an unknown hole for each value from a file or the environment.
    pub fn withhold(&self, text: &str) -> String {
        self.origins().about(None).message(text).replace(text, |_, _| Hole::UNKNOWN.into())
    }

    /// Whether a word of the step holds a value that is not shown.
    pub fn hides_words_of(&self, step: &Step) -> bool {
        let origins = self.origins();
        let concealer = origins.about(Some(step));
        step.call.words.iter().any(|word| !concealer.word(word).is_empty())
    }

    pub(super) fn name_holes(&self, text: &str) -> String {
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
        let own = || self.show_words(step, &step.call.words);
        let Some(writer) = self.writer_of(step) else { return own() };
        let command = self.show_words(writer, &writer.call.words);
        if writer.call.words.contains(&step.call.words[1]) { command } else { format!("{command} {}", own()) }
    }

    /// Some of a step's words, as a command line for people.
    pub fn show_words(&self, step: &Step, words: &[Arg]) -> String {
        let origins = self.origins();
        let concealer = origins.about(Some(step));
        let quoted = |word: &Arg| {
            let hidden = concealer.word(word);
            let shown = self.name_holes(&hidden.labelled(word));
            let needs_quotes = |c: char| c.is_whitespace() || "'\"`$&|;()".contains(c);
            if word.is_empty() || hidden.replace(word, |_, _| String::new()).contains(needs_quotes) {
                format!("'{}'", shown.replace('\'', r"'\''"))
            } else {
                shown
            }
        };
        words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}
