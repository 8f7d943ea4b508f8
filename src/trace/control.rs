//! Lists, pipelines and branches.

use super::choices::Choices;
use super::state::{self, Outcome, Outcomes, State};
use super::step::Input;
use super::walker::{Frame, Walk, Walker};
use crate::schema::Language;
use crate::syntax::{Link, Script};
use crate::text::Arg;

impl Walker<'_> {
    #[inline(never)]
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

    #[inline(never)]
    pub(super) fn chain(&mut self, first: &Script, rest: &[(Link, Script)], frame: &Frame, state: State) -> Walk {
        let tested = frame.tested();
        let (mut previous_link, mut is_optional) = (Some(self.trace.steps.len()), false);
        let outcome = self.walk(first, &tested, state)?;
        let (mut ok, mut failed) = (Vec::from_iter(outcome.ok), Vec::from_iter(outcome.failed));
        for (index, (link, script)) in rest.iter().enumerate() {
            let entering = std::mem::take(if *link == Link::And { &mut ok } else { &mut failed });
            let Some(state) = state::join_all(entering, &self.trace.steps) else { continue };
            // In `a && b`, `Step::after` records that `b` depends on `a`. Where the link before it was a test or
            // several ways were joined, nothing records that, so the step is marked as optional instead.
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

    #[inline(never)]
    pub(super) fn background(&mut self, script: &Script, frame: &Frame, mut state: State) -> Walk {
        let frame = frame.inside("", None, |site| site.detached = true);
        let outcome = self.subshell(&frame, state.clone(), |walker, state| walker.walk(script, &frame, state))?;
        state.overlay = self.merged_or(outcome, &state).overlay;
        Ok(Outcome::ok(state))
    }

    #[inline(never)]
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

    #[inline(never)]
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
        let outcome = if frame.site.language == Language::Zsh || state.options.last_stage_in_shell {
            self.walk(last, &frame, state.clone())?
        } else {
            self.subshell(&frame, state.clone(), |walker, state| walker.walk(last, &frame, state))?
        };
        if !state.options.pipe_failure || earlier_status == Some(true) {
            return Ok(outcome);
        }
        let ok = if earlier_status.is_none() { outcome.ok.clone() } else { None };
        Ok(Outcome { ok, failed: outcome.merged(&self.trace.steps) })
    }

    /// Walks one thing after another, whether or not each succeeds.
    pub(super) fn in_turn<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut state: State,
        mut walk: impl FnMut(&mut Self, T, State) -> Walk,
    ) -> Walk {
        for item in items {
            let outcome = walk(self, item, state.clone())?;
            state = self.merged_or(outcome, &state);
        }
        Ok(Outcome::either(state))
    }

    /// Runs the words once for each folder that the shell may be in.
    pub(super) fn in_each_folder(
        &mut self,
        words: Vec<Arg>,
        state: State,
        run: &mut dyn FnMut(&mut Self, Vec<Arg>, State) -> Walk,
    ) -> Walk {
        if state.folders.len() == 1 {
            return run(self, words, state);
        }
        // The steps for all the folders are chained through `after`. A later step runs in one of those folders, and so
        // finds the success of the step for its own among them.
        let (folders, mut after) = (state.folders.clone(), state.after);
        let mut outcome = self.each_way(folders.iter().rev(), state, |walker, folder, state| {
            let outcome = run(walker, words.clone(), State { folders: Choices::one(folder.clone()), after, ..state })?;
            after = outcome.ok.as_ref().map_or(after, |state| state.after);
            Ok(outcome)
        })?;
        outcome.ok.iter_mut().for_each(|state| state.after = after);
        Ok(outcome)
    }
}
