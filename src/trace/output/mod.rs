//! What steps print and files hold, worked out only when something asks.
//!
//! A step's output goes through pipes and files as a hole, so `cat big.log | grep x` never reads the log.

mod disk;
mod filters;
mod format;
mod known;
mod sed;
mod sources;
mod translate;

pub use disk::UNREAD_REST;
pub use format::printf;
pub use known::dirname;
pub use sources::Source;

use std::cell::{Cell, OnceCell};

use self::disk::Disk;
use super::choices::MAX_CHOICES;
use super::overlay::{self, Content, Overlay};
use super::record::Trace;
use super::step::{Input, Machine, Step, StepId};
use crate::limits::Unjudged;
use crate::text::{Hole, Text};

/// Output is followed back through so many steps.
const PIPE_DEPTH: usize = 64;

/// The holes of a trace, and what is known to fill them.
#[derive(Debug, Default)]
pub struct Outputs {
    /// The step behind each [`Hole::Output`], and each text that it may print.
    producers: Vec<(StepId, OnceCell<Vec<Text>>)>,
    pub disk: Disk,
    depth: Cell<usize>,
    /// The text is wanted as a script, which is worth more work than a value is.
    for_script: Cell<bool>,
}

impl Outputs {
    pub fn producer(&self, index: usize) -> Option<StepId> {
        self.producers.get(index).map(|&(id, _)| id)
    }

    /// Each output that has been worked out, with its step.
    pub fn printed_texts(&self) -> impl Iterator<Item = (StepId, &Text)> {
        self.producers.iter().flat_map(|(id, texts)| texts.get().into_iter().flatten().map(|text| (*id, text)))
    }
}

impl Trace {
    /// Each text that the step may read, worked out as far as it can be. Empty if it reads the terminal.
    pub fn input(&self, step: &Step) -> Vec<Text> {
        self.read_input(&step.input, &step.overlay)
    }

    /// Each text that a file may hold when the step runs. Empty if it cannot be read.
    pub fn file_text(&self, step: &Step, word: &str) -> Vec<Text> {
        match word {
            "/dev/stdin" | "/dev/fd/0" => self.input(step),
            "/dev/null" => vec![Text::default()],
            _ => self.read_file(&step.site.machine, &step.path(word), &step.overlay),
        }
    }

    /// The same for a program that takes `-` for its input.
    pub fn file_or_input(&self, step: &Step, word: &str) -> Vec<Text> {
        if word == "-" { self.input(step) } else { self.file_text(step, word) }
    }

    /// Each text that the step may print, with all the work that a script is worth. Empty if that is not known.
    pub fn printed_by(&self, step: &Step) -> Vec<Text> {
        self.as_script(|trace| known::output(trace, step, Hole::UNKNOWN).unwrap_or_default())
    }

    /// A hole for what the step prints.
    pub(super) fn output_hole(&mut self, id: StepId) -> Result<char, Unjudged> {
        let index = self.outputs.producers.len();
        self.outputs.producers.push((id, OnceCell::new()));
        Hole::Output(index)
            .character()
            .ok_or_else(|| Unjudged::TooLarge(format!("it holds more than {index} pipes and redirects")))
    }

    /// The hole as a line of its own, which is how a pipe or file holds it.
    pub(super) fn output_line(&mut self, id: StepId) -> Result<Text, Unjudged> {
        Ok(Text::formatted(format_args!("{}\n", self.output_hole(id)?)))
    }

    /// Reads text that a shell will run.
    pub(super) fn as_script(&self, read: impl FnOnce(&Self) -> Vec<Text>) -> Vec<Text> {
        self.outputs.for_script.set(true);
        let texts = read(self);
        self.outputs.for_script.set(false);
        texts
    }

    pub(super) fn read_input(&self, input: &Input, overlay: &Overlay) -> Vec<Text> {
        match input {
            Input::Terminal => Vec::new(),
            Input::Text(texts) => texts.iter().flat_map(|text| self.resolve(text)).take(MAX_CHOICES).collect(),
            Input::File(machine, path) => match self.read_file(machine, path, overlay) {
                unreadable if unreadable.is_empty() => vec![Text::unknown()],
                texts => texts,
            },
        }
    }

    pub(super) fn read_file(&self, machine: &Machine, path: &str, overlay: &Overlay) -> Vec<Text> {
        let on_disk = || if machine.is_here() { self.read_disk(path) } else { None };
        let texts = overlay.contents_of(&overlay::key(machine, path)).iter().flat_map(|content| match content {
            Content::OnDisk => Vec::from_iter(on_disk()),
            Content::Absent | Content::Folder => Vec::new(),
            Content::Text(text) => self.resolve(text),
            Content::Appended(text) => self.resolve(&[&*on_disk().unwrap_or_default(), text].concat().into()),
        });
        texts.take(MAX_CHOICES).collect()
    }

    fn read_disk(&self, path: &str) -> Option<Text> {
        let disk = &self.outputs.disk;
        if self.outputs.for_script.get() { disk.script(path) } else { disk.data(path) }
    }

    /// Each text that this may be once the output in it is filled in.
    pub(super) fn resolve(&self, text: &Text) -> Vec<Text> {
        if text.is_known() {
            return vec![text.clone()];
        }
        let mut resolved = vec![String::new()];
        for line in text.split_inclusive('\n') {
            let last = line.strip_suffix('\n').and_then(|line| line.char_indices().next_back());
            let printed = last.map_or(&[][..], |(_, last)| self.printed(last));
            let size = printed.iter().map(|text| text.len()).sum::<usize>() * resolved.len();
            match (last, printed) {
                (Some((at, _)), [only]) if self.budget.can_copy(size) => {
                    resolved.iter_mut().for_each(|text| text.extend([&line[..at], only]))
                }
                (Some((at, _)), [_, _, ..])
                    if resolved.len() * printed.len() <= MAX_CHOICES && self.budget.can_copy(size) =>
                {
                    resolved = resolved
                        .iter()
                        .flat_map(|start| printed.iter().map(move |end| [start, &line[..at], end].concat()))
                        .collect();
                }
                _ => resolved.iter_mut().for_each(|text| text.push_str(line)),
            }
        }
        resolved.into_iter().map(Text::from).collect()
    }

    /// Each text that a hole's step may print; none if that is not known.
    fn printed(&self, hole: char) -> &[Text] {
        let Some(Hole::Output(index)) = Hole::of(hole) else { return &[] };
        let Some((id, texts)) = self.outputs.producers.get(index) else { return &[] };
        if texts.get().is_none() && self.outputs.depth.get() < PIPE_DEPTH {
            self.outputs.depth.update(|depth| depth + 1);
            let _ = texts.set(known::output(self, &self.steps[*id], hole).unwrap_or_default());
            self.outputs.depth.update(|depth| depth - 1);
        }
        texts.get().map_or(&[], |texts| texts)
    }
}
