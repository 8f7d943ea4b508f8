//! `case` and `for`.

use super::Bash;
use crate::syntax::{ArmEnd, CaseArm, Script, Word};
use crate::text::{Arg, Text};
use crate::trace::globs::pattern_matches;
use crate::trace::state::{self, Outcome, Outcomes, State};
use crate::trace::walker::{Frame, Walk};

impl Bash<'_, '_> {
    #[inline(never)]
    pub fn case(&mut self, subject: &Word, arms: &[CaseArm], frame: &Frame, mut state: State) -> Walk {
        // Each value of the subject that no arm has certainly taken, with the state in which it has that value.
        let ways = self.expand_unsplit(std::slice::from_ref(subject), frame, &mut state)?;
        let mut undecided: Vec<(Text, State)> =
            ways.into_iter().map(|way| (way.words[0].text.clone(), way.narrow(state.clone()))).collect();
        let (mut ends, mut falling) = (Outcomes::default(), None);
        for arm in arms {
            let mut entering = Vec::from_iter(falling.take());
            let mut patterns = Vec::new();
            if !undecided.is_empty() {
                for pattern in &arm.patterns {
                    patterns.push(self.expand_one(pattern, frame, &mut state)?);
                }
            }
            // One certain match is a match; otherwise one that is open leaves it open.
            let verdict = |subject: &Text| {
                let results = patterns.iter().map(|pattern| pattern_matches(pattern, subject));
                results.max_by_key(|result| result.map_or(1, |matches| 2 * u8::from(matches))).unwrap_or(Some(false))
            };
            undecided.retain(|(subject, state)| {
                let matches = verdict(subject);
                if matches != Some(false) {
                    entering.push(state.clone());
                }
                arm.end == ArmEnd::TestNext || matches != Some(true)
            });
            let Some(entry) = state::join_all(entering, &self.walker.trace.steps) else { continue };
            let outcome = self.walker.optionally(true, |walker| walker.walk(&arm.body, frame, entry))?;
            match arm.end {
                ArmEnd::Stop => ends.add(outcome),
                ArmEnd::FallThrough => falling = outcome.merged(&self.walker.trace.steps),
                ArmEnd::TestNext => {
                    let Some(after) = outcome.merged(&self.walker.trace.steps) else {
                        undecided.retain(|(subject, _)| verdict(subject) != Some(true));
                        continue;
                    };
                    for (subject, state) in &mut undecided {
                        match verdict(subject) {
                            Some(true) => *state = after.clone(),
                            None => *state = after.clone().join(state, &self.walker.trace.steps),
                            Some(false) => {}
                        }
                    }
                }
            }
        }
        let unmatched = undecided.into_iter().map(|(_, state)| state).chain(falling).collect();
        Ok(ends.with(
            Outcome { ok: state::join_all(unmatched, &self.walker.trace.steps), failed: None },
            &self.walker.trace.steps,
        ))
    }

    #[inline(never)]
    pub fn for_loop(&mut self, name: &str, list: &[Word], body: &Script, frame: &Frame, mut state: State) -> Walk {
        let ways = self.expand_words(list, frame, &mut state)?;
        self.walker.each_way(ways, state, |walker, way, state| {
            let state = way.narrow(state);
            let items = walker.list_of(&with_unknown_pieces(way.words), frame, &state);
            walker.for_each(&items, state, |walker, item, mut state| {
                walker.assign_text(name, item.clone(), &mut state);
                walker.walk(body, frame, state)
            })
        })
    }
}

/// An unquoted `${x}a` may be split into items that lack its known part, so an unknown item follows it.
fn with_unknown_pieces(words: Vec<Arg>) -> Vec<Arg> {
    let mut items = Vec::with_capacity(words.len());
    for word in words {
        let has_pieces = word.may_split && word.glob.is_none() && word.chars().nth(1).is_some();
        items.push(word);
        if has_pieces {
            items.push(Arg { may_split: true, ..Text::unknown().into() });
        }
    }
    items
}
