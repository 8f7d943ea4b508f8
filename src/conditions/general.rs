//! Conditions that belong to no one subject. The rule's `on` says what they look for.

use std::iter;

use super::{Condition, Loss, Question};
use crate::programs::wildcard_matches;
use crate::trace::{Step, Trace};

pub const CONDITIONS: &[(&str, Condition)] =
    &[("input-is", input_is), ("input-mentions", input_mentions), ("is-absent", is_absent), ("is-run-by", is_run_by)];

impl Question<'_> {
    /// Whether one of the subjects, as a wildcard pattern in any letter case, matches the text.
    pub(super) fn lists(&self, text: &str) -> bool {
        self.subjects.iter().any(|pattern| wildcard_matches(pattern, text, true))
    }

    /// The steps that lead to this one, innermost first.
    pub(super) fn wrappers(&self) -> impl Iterator<Item = &Step> {
        let sites = iter::successors(Some(&*self.step.site), |site| site.parent.as_deref());
        sites.filter_map(|site| site.opener).map(|opener| &self.trace.steps[opener])
    }

    fn input_has_listed_line(&self, step: &Step) -> bool {
        self.trace.input(step).iter().flat_map(|text| text.lines()).any(|line| self.lists(line.trim()))
    }
}

/// The step, then the commands of the pipeline that feeds it, nearest first.
pub(super) fn with_upstream<'a>(trace: &'a Trace, step: &'a Step) -> impl Iterator<Item = &'a Step> {
    iter::successors(Some(step), |step| {
        trace.input(step).iter().find_map(|text| trace.producer(text)).filter(|producer| producer.id < step.id)
    })
}

/// A line of the step's input is one of the subjects.
fn input_is(question: &Question) -> Option<Loss> {
    question.input_has_listed_line(question.step).then(Loss::default)
}

/// One of the subjects is piped to the step, or is a word of a command that feeds it.
fn input_mentions(question: &Question) -> Option<Loss> {
    let has_listed_word = |step: &Step| step.call.words[1..].iter().any(|word| question.lists(word));
    let pipeline = || with_upstream(question.trace, question.step);
    (pipeline().any(|step| question.input_has_listed_line(step)) || pipeline().skip(1).any(has_listed_word))
        .then(Loss::default)
}

/// The template picks nothing.
fn is_absent(question: &Question) -> Option<Loss> {
    question.subjects.is_empty().then(Loss::default)
}

/// One of the wrappers that lead to the step is a subject.
fn is_run_by(question: &Question) -> Option<Loss> {
    question.wrappers().any(|wrapper| question.lists(&wrapper.call.program)).then(Loss::default)
}
