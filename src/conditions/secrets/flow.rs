//! What of a file or the environment gets through a pipeline. Where the trace cannot work the text out, it is enough
//! to know which lines a program hands on.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use crate::conditions::Question;
use crate::effects::{Effect, How};
use crate::programs::LineFilter;
use crate::text::{Arg, Hole, Text, fill_holes};
use crate::trace::{Input, Step, Trace};
use crate::words::secrets::{BARE_ENVIRONMENT_LISTERS, CARRIERS, ENCODERS, ENVIRONMENT_LISTERS, PACKERS};

/// No real pipeline is this long.
const MOST_STAGES: usize = 16;
const MOST_FILES: usize = 50;

/// The text, with each step's output in it filled in as far as it is known.
pub fn filled<'t>(question: &Question, text: &'t str) -> Cow<'t, str> {
    Flow { question, stages: MOST_STAGES }.filled(text)
}

/// What the step is known to print, or to print in another form.
pub fn printed(question: &Question, step: &Step) -> String {
    Flow { question, stages: MOST_STAGES }.printed(step)
}

/// What the step reads from its files or its input.
pub fn read(question: &Question, step: &Step) -> String {
    Flow { question, stages: MOST_STAGES }.read(step)
}

/// The step, and the stages of its pipeline back to the first. It reads no file, as working their output out would.
pub fn stages<'a>(trace: &'a Trace, step: &'a Step) -> impl Iterator<Item = &'a Step> {
    let feeder = |stage: &&Step| match &stage.input {
        Input::Text(texts) => texts.iter().find_map(|text| trace.producer(text)),
        _ => None,
    };
    iter::successors(Some(step), feeder).take(MOST_STAGES)
}

/// The steps on this machine that write a file before this one, each with the file's path.
pub fn writes_before<'a>(question: &Question<'a>, step: &Step) -> Vec<(&'a Step, String)> {
    let mut by_file = BTreeMap::new();
    for &id in question.view.steps_matching(">|>>").iter().take_while(|&&id| id < step.id) {
        let writer = &question.trace.steps[id];
        if writer.site.machine.is_here()
            && let Some(write) = writer.write()
        {
            // A file's whole text is looked at once, and each edit of a file tool by itself.
            by_file.insert((writer.path(&write.to), is_substitution(writer).then_some(id)), writer);
        }
    }
    by_file.into_iter().map(|((file, _), writer)| (writer, file)).collect()
}

pub fn lists_environment(step: &Step) -> bool {
    let call = &step.call;
    ENVIRONMENT_LISTERS.has_command(call) || call.words.len() == 1 && BARE_ENVIRONMENT_LISTERS.contains(&call.program)
}

pub fn input_file(step: &Step) -> Option<Arg> {
    if let Input::File(_, path) = &step.input { Some(path.clone().into()) } else { None }
}

pub fn is_substitution(writer: &Step) -> bool {
    writer.write().is_some_and(|write| matches!(write.how, How::Substitute(_)))
}

/// The words that name the files whose content the step prints.
pub fn files_read(step: &Step) -> Vec<Arg> {
    let read =
        step.effects.iter().filter_map(|effect| if let Effect::Read(files) = effect { Some(files) } else { None });
    let files: Vec<Arg> = read.flatten().cloned().collect();
    if files.is_empty() && [CARRIERS, ENCODERS, PACKERS].iter().any(|list| list.has_command(&step.call)) {
        step.call.operands().cloned().collect()
    } else {
        files
    }
}

#[derive(Clone, Copy)]
struct Flow<'a> {
    question: &'a Question<'a>,
    stages: usize,
}

impl Flow<'_> {
    fn filled<'t>(self, text: &'t str) -> Cow<'t, str> {
        let mut stages = self.stages;
        let output = |hole: Hole| {
            let producer = self.question.trace.producer(hole.character()?.encode_utf8(&mut [0; 4]))?;
            // Halving them for each further output bounds the work where outputs are made of outputs.
            let next = Self { stages: stages.checked_sub(1)?, ..self };
            stages /= 2;
            Some(next.printed(producer))
        };
        fill_holes(text, output)
    }

    fn printed(self, step: &Step) -> String {
        let (trace, call) = (self.question.trace, &step.call);
        if lists_environment(step) {
            return self.environment(step);
        }
        let worked_out = trace.printed_by(step);
        if !worked_out.is_empty() && worked_out.iter().all(Text::is_known) {
            return worked_out.iter().map(Text::as_str).collect();
        }
        match LineFilter::with_options(call, "-n -H -r -A -B -C") {
            Some(filter) => {
                self.read(step).split_inclusive('\n').filter(|line| filter.keeps(line.trim_end())).collect()
            }
            None if worked_out.is_empty() && (CARRIERS.has_command(call) || step.write().is_some()) => self.read(step),
            None => worked_out.iter().map(|text| self.filled(text)).collect(),
        }
    }

    /// Its files, or else its input.
    fn read(self, step: &Step) -> String {
        let trace = self.question.trace;
        let paths = |word: Arg| step.glob_matches(&word).unwrap_or_else(|| vec![word.to_string()]);
        let files = files_read(step).into_iter().flat_map(paths).take(MOST_FILES);
        let texts: Vec<Text> = files.flat_map(|file| trace.file_text(step, &file)).collect();
        let texts = if texts.is_empty() { trace.input(step) } else { texts };
        texts.iter().map(|text| self.filled(text) + "\n").collect()
    }

    /// The variables, as `env` prints them.
    fn environment(self, step: &Step) -> String {
        let trace = self.question.trace;
        let asked: BTreeSet<String> =
            step.call.operands().filter(|word| !word.contains(':')).map(|it| it.to_string()).collect();
        let names = if asked.is_empty() { trace.variable_names(step) } else { asked };
        let mut lines = String::new();
        for name in &names {
            lines.extend(trace.variable(step, name).iter().map(|value| format!("{name}={value}\n")));
        }
        lines
    }
}
