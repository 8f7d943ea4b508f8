//! `test`, `[` and `[[`. Files and other facts of the machine may be either way, but each branch knows which.

use crate::programs::Dialect;
use crate::syntax::{Part, Word};
use crate::text::{Arg, Hole, Text};
use crate::text::{fill_holes, is_hole};
use crate::trace::bash::Bash;
use crate::trace::globs::pattern_matches;
use crate::trace::regex::Search;
use crate::trace::state::{Outcome, Outcomes, State};
use crate::trace::streams::assume_absent;
use crate::trace::walker::{Frame, Walk, Walker};

#[derive(Clone, Copy, PartialEq)]
pub enum Brackets {
    Single,
    /// `quotes_regex` says that some of a pattern after `=~` is quoted, and so stands for itself.
    Double {
        quotes_regex: bool,
    },
}

impl Bash<'_, '_> {
    #[inline(never)]
    pub fn double_bracket_test(&mut self, words: &[Word], frame: &Frame, mut state: State) -> Walk {
        self.walker.bash.maybe_empty.clear();
        let is_quoted = |part: &Part| {
            matches!(
                part,
                Part::Quoted(_) | Part::Parameter { quoted: true, .. } | Part::Substitution { quoted: true, .. }
            )
        };
        let quotes_regex = words.windows(2).any(|pair| pair[0].bare() == Some("=~") && pair[1].0.iter().any(is_quoted));
        let ways = self.expand_unsplit(words, frame, &mut state)?;
        self.walker.each_way(ways, state, |walker, way, state| {
            walker.bash().test(&way.words, Brackets::Double { quotes_regex }, frame, way.narrow(state))
        })
    }

    pub fn test(&mut self, words: &[Arg], brackets: Brackets, frame: &Frame, state: State) -> Walk {
        let [or, and] = if brackets == Brackets::Single { ["-o", "-a"] } else { ["||", "&&"] };
        let test = |walker: &mut Walker, words: &[Arg], state| {
            walker.descend(|walker| walker.bash().test(words, brackets, frame, state))
        };
        for connective in [or, and] {
            let parts = split_at(words, connective);
            if parts.len() == 1 {
                continue;
            }
            // `a || b` is `!(!a && !b)`.
            let flip = |outcome: Outcome| if connective == or { outcome.negated() } else { outcome };
            let (mut decided, mut undecided) = (Outcomes::default(), Some(state));
            for part in parts {
                let Some(state) = undecided else { break };
                let Outcome { ok, failed } = flip(test(self.walker, part, state)?);
                decided.add(Outcome { ok: None, failed });
                undecided = ok;
            }
            return Ok(flip(decided.with(Outcome { ok: undecided, failed: None }, &self.walker.trace.steps)));
        }
        Ok(match words {
            [] => Outcome::failed(state),
            [text] => self.not_empty(text, state),
            [left, operator, right] if is_comparison(operator) => self.compare(left, operator, right, brackets, state),
            [not, rest @ ..] if not.text == "!" => test(self.walker, rest, state)?.negated(),
            [open, inner @ .., close] if open.text == "(" && close.text == ")" => test(self.walker, inner, state)?,
            [operator, text] if operator.text == "-n" => self.not_empty(text, state),
            [operator, text] if operator.text == "-z" => self.not_empty(text, state).negated(),
            [operator, path] => self.file_test(operator, path, frame, state),
            _ => Outcome::either(state),
        })
    }

    fn not_empty(&mut self, text: &Arg, state: State) -> Outcome {
        let has_known_part = !text.chars().all(is_hole);
        let mut outcome = Outcome::with_status(state, (has_known_part || text.is_empty()).then_some(has_known_part));
        outcome.ok.iter_mut().for_each(|state| self.assume_not_empty(text, state));
        outcome.failed.iter_mut().for_each(|state| self.walker.assume_silent(text, state));
        outcome
    }

    fn compare(&mut self, left: &Arg, operator: &str, right: &Arg, brackets: Brackets, mut state: State) -> Outcome {
        if matches!(operator, "=" | "==" | "!=") {
            let pattern = if brackets == Brackets::Single { &Arg::from(right.text.clone()) } else { right };
            let equal = if right.is_empty() {
                self.not_empty(left, state).negated()
            } else {
                Outcome::with_status(state, pattern_matches(pattern, left))
            };
            return if operator == "!=" { equal.negated() } else { equal };
        }
        if operator == "=~" {
            return Outcome::with_status(state, self.matches_regex(left, right, brackets));
        }
        let mut number = |text: &Arg| match brackets {
            Brackets::Double { .. } => self.evaluate(text, &mut state),
            Brackets::Single => text.trim().parse::<i64>().ok(),
        };
        let order =
            if operator.starts_with('-') { number(left).zip(number(right)).map(|(a, b)| a.cmp(&b)) } else { None };
        let holds = order.and_then(|order| match operator {
            "-eq" => Some(order.is_eq()),
            "-ne" => Some(order.is_ne()),
            "-lt" => Some(order.is_lt()),
            "-le" => Some(order.is_le()),
            "-gt" => Some(order.is_gt()),
            "-ge" => Some(order.is_ge()),
            _ => None,
        });
        Outcome::with_status(state, holds)
    }

    /// Expansion has lost which signs were quoted, so with quotes only a pattern without signs is worked out.
    fn matches_regex(&self, text: &Arg, pattern: &str, brackets: Brackets) -> Option<bool> {
        if brackets != (Brackets::Double { quotes_regex: false }) && regex_lite::escape(pattern) != pattern {
            return None;
        }
        Search::new(pattern, Dialect::Extended, false, &self.walker.trace.budget.filters)?.is_match(text.known()?)
    }

    fn file_test(&mut self, operator: &str, path: &Arg, frame: &Frame, state: State) -> Outcome {
        let mut outcome = Outcome::either(state);
        outcome.ok.iter_mut().for_each(|state| self.assume_not_empty(path, state));
        if matches!(operator, "-e" | "-f" | "-s") {
            outcome.failed.iter_mut().for_each(|state| assume_absent(path, frame, state));
        }
        outcome
    }

    /// Notes that a test has found this text not to be empty, where it is a variable that nothing sets.
    pub fn assume_not_empty(&mut self, text: &str, state: &mut State) {
        let Some(tested @ Hole::Unset(_)) = Hole::lone(text) else { return };
        for name in self.walker.bash.maybe_empty.clone() {
            let filled = |text: &Text| fill_holes(text, |hole| (hole == tested).then(Text::unknown)).as_ref().into();
            let values = self.walker.values(&name, state).map(|value| value.map(filled));
            self.walker.assign(&name, values, state);
        }
    }
}

fn is_comparison(word: &str) -> bool {
    matches!(
        word,
        "=" | "==" | "!=" | "=~" | "<" | ">" | "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" | "-nt" | "-ot" | "-ef"
    )
}

/// The tests between which the connective stands, outside brackets.
fn split_at<'a>(words: &'a [Arg], connective: &str) -> Vec<&'a [Arg]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for at in 0..words.len().saturating_sub(1) {
        let is_operand = at > 0 && is_comparison(&words[at - 1]) || is_comparison(&words[at + 1]);
        match &*words[at].text {
            _ if is_operand => {}
            "(" => depth += 1,
            ")" => depth -= 1,
            word if word == connective && depth == 0 && at > start => {
                parts.push(&words[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&words[start..]);
    parts
}
