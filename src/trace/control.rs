//! Lists, pipelines and branches.

use super::expand::pattern_matches;
use super::state::{self, Outcome, Outcomes, State};
use super::step::Input;
use super::walker::{Frame, Walk, Walker};
use crate::syntax::{ArmEnd, CaseArm, Link, Script, Word};
use crate::text::Text;

impl Walker<'_> {
    pub(super) fn sequence(&mut self, scripts: &[Script], frame: &Frame, state: State) -> Walk {
        let (mut outcome, mut reopened) = (Outcome::ok(state), None);
        for script in scripts {
            let Some(state) = outcome.merged(&self.trace.steps) else { return Ok(Outcome::default()) };
            outcome = self.walk(script, reopened.as_ref().unwrap_or(frame), state)?;
            if let Some(input) = self.shell.new_input.take() {
                reopened = Some(Frame { input, ..frame.clone() });
            }
        }
        Ok(outcome)
    }

    pub(super) fn chain(&mut self, first: &Script, rest: &[(Link, Script)], frame: &Frame, state: State) -> Walk {
        let tested = frame.tested();
        let (mut previous_link, mut is_optional) = (Some(self.trace.steps.len()), false);
        let outcome = self.walk(first, &tested, state)?;
        let (mut ok, mut failed) = (Vec::from_iter(outcome.ok), Vec::from_iter(outcome.failed));
        for (index, (link, script)) in rest.iter().enumerate() {
            let entering = std::mem::take(if *link == Link::And { &mut ok } else { &mut failed });
            let Some(state) = state::join_all(entering, &self.trace.steps) else { continue };
            // After `a &&`, `Step::after` tells on what the step depends. After a test or a join, nothing does.
            let is_told = state.after.max(state.after_failure) >= previous_link;
            is_optional |= !is_told && ok.len() + failed.len() > 0;
            previous_link = Some(self.trace.steps.len());
            let frame = if index + 1 == rest.len() { frame } else { &tested };
            let outcome = self.optionally(is_optional, |walker| walker.walk(script, frame, state))?;
            ok.extend(outcome.ok);
            failed.extend(outcome.failed);
        }
        Ok(Outcome { ok: state::join_all(ok, &self.trace.steps), failed: state::join_all(failed, &self.trace.steps) })
    }

    pub(super) fn pipeline(&mut self, stages: &[Script], frame: &Frame, mut state: State) -> Walk {
        let Some((last, earlier)) = stages.split_last() else { return Ok(Outcome::ok(state)) };
        let (mut frame, mut earlier_status) = (frame.clone(), Some(true));
        for stage in earlier {
            let (printed, status) =
                self.capture(&frame, &mut state, |walker, frame, state| walker.walk(stage, frame, state))?;
            frame = frame.reading(Input::texts(&printed));
            earlier_status =
                if earlier_status == Some(false) || status == Some(true) { earlier_status } else { status };
        }
        let outcome = self.subshell(&frame, state.clone(), |walker, state| walker.walk(last, &frame, state))?;
        if !state.options.pipe_failure || earlier_status == Some(true) {
            return Ok(outcome);
        }
        let ok = outcome.ok.clone().filter(|_| earlier_status.is_none());
        Ok(Outcome { ok, failed: outcome.merged(&self.trace.steps) })
    }

    pub(super) fn background(&mut self, script: &Script, frame: &Frame, mut state: State) -> Walk {
        let frame = frame.inside("", None, |site| site.detached = true);
        let outcome = self.subshell(&frame, state.clone(), |walker, state| walker.walk(script, &frame, state))?;
        state.overlay = self.merged_or(outcome, &state).overlay;
        Ok(Outcome::ok(state))
    }

    pub(super) fn branch(
        &mut self,
        arms: &[(Script, Script)],
        otherwise: Option<&Script>,
        frame: &Frame,
        state: State,
    ) -> Walk {
        let (mut ends, mut undecided, mut is_open) = (Outcomes::default(), Some(state), false);
        for (condition, body) in arms {
            let Some(state) = undecided else { break };
            let decision = self.optionally(is_open, |walker| walker.walk(condition, &frame.tested(), state))?;
            is_open |= decision.status().is_none();
            undecided = decision.failed;
            if let Some(state) = decision.ok {
                ends.add(self.optionally(is_open, |walker| walker.walk(body, frame, state))?);
            }
        }
        let last = match (undecided, otherwise) {
            (Some(state), Some(body)) => self.optionally(is_open, |walker| walker.walk(body, frame, state))?,
            (state, _) => Outcome { ok: state, failed: None },
        };
        Ok(ends.with(last, &self.trace.steps))
    }

    pub(super) fn case(&mut self, subject: &Word, arms: &[CaseArm], frame: &Frame, mut state: State) -> Walk {
        // Each value of the subject that no arm has certainly taken, with the state in which it has that value.
        let ways = self.expand_unsplit(std::slice::from_ref(subject), frame, &mut state)?;
        let mut undecided: Vec<(Text, State)> =
            ways.into_iter().map(|way| (way.words[0].text.clone(), way.narrow(state.clone()))).collect();
        let (mut ends, mut falling) = (Outcomes::default(), None);
        for arm in arms {
            let mut entering = Vec::from_iter(falling.take());
            let mut patterns = Vec::new();
            for pattern in arm.patterns.iter().filter(|_| !undecided.is_empty()) {
                patterns.push(self.expand_one(pattern, frame, &mut state)?);
            }
            // One certain match is a match; otherwise one that is open leaves it open.
            let verdict = |subject: &Text| {
                let results = patterns.iter().map(|pattern| pattern_matches(pattern, subject));
                results.max_by_key(|result| result.map_or(1, |matches| 2 * u8::from(matches))).unwrap_or(Some(false))
            };
            undecided.retain(|(subject, state)| {
                let matches = verdict(subject);
                entering.extend((matches != Some(false)).then(|| state.clone()));
                arm.end == ArmEnd::TestNext || matches != Some(true)
            });
            let Some(entry) = state::join_all(entering, &self.trace.steps) else { continue };
            let outcome = self.optionally(true, |walker| walker.walk(&arm.body, frame, entry))?;
            match arm.end {
                ArmEnd::Stop => ends.add(outcome),
                ArmEnd::FallThrough => falling = outcome.merged(&self.trace.steps),
                ArmEnd::TestNext => {
                    let Some(after) = outcome.merged(&self.trace.steps) else {
                        undecided.retain(|(subject, _)| verdict(subject) != Some(true));
                        continue;
                    };
                    for (subject, state) in &mut undecided {
                        match verdict(subject) {
                            Some(true) => *state = after.clone(),
                            None => *state = after.clone().join(state, &self.trace.steps),
                            Some(false) => {}
                        }
                    }
                }
            }
        }
        let unmatched = undecided.into_iter().map(|(_, state)| state).chain(falling).collect();
        Ok(ends.with(Outcome { ok: state::join_all(unmatched, &self.trace.steps), failed: None }, &self.trace.steps))
    }
}
