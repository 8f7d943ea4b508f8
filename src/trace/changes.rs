//! Lays a step's effects over the disk, for the steps that follow.

use std::rc::Rc;

use super::choices::Choices;
use super::overlay::{self, Content};
use super::state::{Outcome, State};
use super::step::{EDIT, Input, Machine, OVERWRITE, StepId};
use super::streams::{file_input, is_stream};
use super::walker::{Frame, Walk, Walker};
use crate::bytes;
use crate::effects::{self, Effect, How, Transfer, Write};
use crate::schema::{Place, Prints};
use crate::syntax::{FileChange, patch};
use crate::text::{Arg, Text};
use crate::world::{files, paths, tree};

impl Walker<'_> {
    /// `before` is the state in which the step starts.
    #[inline(never)]
    pub(super) fn change_files(
        &mut self,
        id: StepId,
        frame: &Frame,
        before: &State,
        outcome: &mut Outcome,
    ) -> Walk<()> {
        let step = &mut self.trace.steps[id];
        if patch::PROGRAMS.contains(&&*step.call.program) {
            *outcome = self.apply_patch(id, frame, before)?;
            return Ok(());
        }
        if step.is_own_script {
            step.effects = vec![Effect::Opaque];
        }
        let writes: Vec<Effect> = step.effects.extract_if(.., |effect| matches!(effect, Effect::Write(_))).collect();
        let others: Vec<Effect> = step.effects.iter().filter(|effect| effect.may_change_files()).cloned().collect();
        for effect in writes.iter().chain(&others) {
            match effect {
                Effect::Write(write) => {
                    let frame = match &write.content {
                        effects::Content::Text(text) => &frame.reading(Input::text(text.clone())),
                        effects::Content::Input => frame,
                        effects::Content::Unknown => &frame.reading(Input::text(Text::unknown())),
                    };
                    self.write(&write.how, std::slice::from_ref(&write.to), Some(id), frame, before, outcome)?;
                }
                Effect::Copy(transfer) => self.transfer(id, transfer, true, frame, before, outcome)?,
                Effect::Move(transfer) => {
                    self.transfer(id, transfer, false, frame, before, outcome)?;
                    self.remove(id, &transfer.from, transfer.skips.is_none(), outcome)?;
                }
                Effect::Delete(deletion) => self.delete(id, &deletion.paths, outcome)?,
                Effect::MakeFolders(folders) => folders.iter().for_each(|it| self.make_folder(id, it, outcome)),
                _ => {}
            }
        }
        Ok(())
    }

    fn apply_patch(&mut self, id: StepId, frame: &Frame, state: &State) -> Walk {
        let step = &self.trace.steps[id];
        let patches = step.call.words.get(1).map_or_else(|| self.trace.input(step), |word| vec![word.text.clone()]);
        let changes: Vec<_> = patches.iter().flat_map(|text| patch::changes(text)).collect();
        let inside = frame.inside(step.call.program.clone(), Some(id), |_| ());
        if changes.is_empty() {
            self.trace.steps[id].effects.push(Effect::Opaque);
        }
        self.in_turn(&changes, state.clone(), |walker, change, state| {
            walker.apply_change(change, |text| text.into(), &inside, state)
        })
    }

    /// Traces what a file tool does. Its texts are all known, whatever characters they hold.
    pub(super) fn apply_tool(&mut self, changes: &[FileChange], state: State) -> Walk {
        let known = |text: &str| Text::from(&*bytes::to_text(text.as_bytes()));
        self.in_turn(changes, state, |walker, change, state| {
            walker.apply_change(change, known, &Frame::default(), state)
        })
    }

    /// Traces a change as the write, `rm` or `mv` that would do the same.
    fn apply_change(&mut self, change: &FileChange, text: fn(&str) -> Text, frame: &Frame, state: State) -> Walk {
        let words = |words: &[&str]| words.iter().map(|word| text(word).into()).collect();
        let (path, how, content) = match change {
            FileChange::Write { path, content } => (path, How::Replace, content),
            FileChange::Edit { path, old, new } => (path, How::Substitute(text(old)), new),
            FileChange::Delete { path } => return self.runner().run_program(words(&["rm", "--", path]), frame, state),
            FileChange::Move { from, to } => {
                return self.runner().run_program(words(&["mv", "--", from, to]), frame, state);
            }
        };
        let (frame, mut outcome) = (frame.reading(Input::text(text(content))), Outcome::either(state.clone()));
        self.write(&how, &[text(path).into()], None, &frame, &state, &mut outcome)?;
        Ok(outcome)
    }

    /// A copy or a move writes each destination, and what it carries arrives there.
    fn transfer(
        &mut self,
        id: StepId,
        transfer: &Transfer,
        is_copy: bool,
        frame: &Frame,
        before: &State,
        outcome: &mut Outcome,
    ) -> Walk<()> {
        let how = if transfer.replaces { How::Replace } else { How::Append };
        for source in &transfer.from {
            let destination = self.trace.steps[id].destination(transfer, source);
            let frame = frame.reading(file_input(source, frame, before));
            self.write(&how, &[destination.into()], Some(id), &frame, before, outcome)?;
        }
        let step = &self.trace.steps[id];
        for (from, to) in step.placements(transfer) {
            let carried = step.overlay.carried(&from, &to, id, is_copy);
            self.trace.budget.count_cleared(carried.len())?;
            for state in outcome.states() {
                carried.iter().for_each(|arrival| state.overlay.arrivals.add(arrival.clone()));
            }
            if !is_copy
                && transfer.skips.is_none()
                && let Some(state) = &mut outcome.ok
            {
                state.overlay.arrivals.remove(&from);
            }
        }
        Ok(())
    }

    fn make_folder(&self, id: StepId, word: &Arg, outcome: &mut Outcome) {
        let (step, key) = (&self.trace.steps[id], self.overlay_key(id, word));
        outcome.states().for_each(|state| state.overlay.set(key.clone(), Choices::one(Content::Folder)));
        // Once it has succeeded, the folders above it are there too.
        if step.site.machine.is_here()
            && let Some(state) = &mut outcome.ok
        {
            let is_new = |folder: &&str| files::on_disk(folder).is_some() && step.overlay.may_be_missing(folder);
            for folder in tree::ancestors(&key).skip(1).take_while(is_new) {
                state.overlay.set(folder.into(), Choices::one(Content::Folder));
            }
        }
    }

    /// What has arrived there is at stake at this step, so no later one need look at it again.
    fn delete(&mut self, id: StepId, words: &[Arg], outcome: &mut Outcome) -> Walk<()> {
        let takes_trees = self.trace.steps[id].deletion().is_some_and(|deletion| deletion.takes_trees);
        for word in words.iter().filter(|word| takes_trees && word.glob.is_none() && !word.is_empty()) {
            let path = self.overlay_key(id, word);
            outcome.states().for_each(|state| state.overlay.arrivals.remove(&path));
        }
        self.remove(id, words, true, outcome)
    }

    /// `takes_all` unless the step can succeed and still leave one of them.
    fn remove(&mut self, id: StepId, words: &[Arg], takes_all: bool, outcome: &mut Outcome) -> Walk<()> {
        let globs = words.iter().filter(|word| word.glob.is_some()).count();
        self.trace.budget.count_deletions(usize::from(!words.is_empty()) + globs)?;
        for word in words.iter().filter(|word| !word.is_empty()) {
            let key = self.overlay_key(id, word);
            outcome.states().for_each(|state| state.overlay.removals.add(&key));
            // Only what is named exactly is certainly gone.
            if takes_all && word.glob.is_none() {
                self.trace.budget.count_cleared(outcome.ok.as_mut().map_or(0, |state| state.overlay.remove(&key)))?;
            }
        }
        Ok(())
    }

    fn overlay_key(&self, id: StepId, word: &str) -> Text {
        let step = &self.trace.steps[id];
        Text::from(&*overlay::key(&step.site.machine, &step.path(word)))
    }

    /// Records that the frame's input is written to one of the targets, and lays it over that file.
    pub(super) fn write(
        &mut self,
        how: &How,
        targets: &[Arg],
        writer: Option<StepId>,
        frame: &Frame,
        before: &State,
        outcome: &mut Outcome,
    ) -> Walk<()> {
        self.fill_sinks(targets, &frame.input.input, outcome);
        let rewrites = *how == How::Edit && writer.is_some_and(|id| self.trace.steps[id].prints() == Some(Prints::Sed));
        let program = if *how == How::Replace { OVERWRITE } else { EDIT };
        let mut before = before.clone();
        for (index, folder) in before.folders.clone().iter().enumerate() {
            before.folders = Choices::one(folder.clone());
            let is_new = |target: &Arg| index == 0 || paths::is_relative(&frame.site.slashed(target));
            for target in targets.iter().filter(|target| is_new(target) && !is_stream(target, frame)) {
                self.repeat(index > 0, |walker| walker.trace.budget.spend(1));
                let (frame, target) = on_its_machine(target, writer.is_some_and(|id| self.reaches_hosts(id)), frame);
                let step = self.record(self.programs.read(vec![program.into(), target.clone()]), &frame, &before)?;
                (step.writer, step.is_rewrite) = (writer, rewrites);
                let write = Write { to: target.clone(), how: how.clone(), content: effects::Content::Input };
                step.effects = vec![Effect::Write(write.into())];
                let id = step.id;
                let texts = match (how, &frame.input.input) {
                    (How::Substitute(_), _) => continue,
                    (_, Input::Text(texts)) if !rewrites => Rc::clone(texts),
                    _ => [self.trace.output_line(id)?].into(),
                };
                let key = self.overlay_key(id, &target);
                for state in outcome.states() {
                    if *how == How::Replace || rewrites {
                        state.overlay.set(key.clone(), texts.iter().cloned().map(Content::Text).collect());
                    } else {
                        self.append(&key, &texts, state);
                    }
                }
            }
        }
        Ok(())
    }

    fn reaches_hosts(&self, id: StepId) -> bool {
        self.trace.steps[id].call.entries().any(|entry| entry.reaches_hosts)
    }
}

/// To `scp` and its kin, `host:path` is a path on that host.
fn on_its_machine(target: &Arg, reaches_hosts: bool, frame: &Frame) -> (Frame, Arg) {
    match target.split_once(':').filter(|(host, _)| reaches_hosts && host.len() > 1 && !host.contains('/')) {
        Some((host, path)) => {
            let machine = Rc::new(Machine { place: Place::Remote, name: host.into(), ..Machine::default() });
            let home = super::variables::remote_home();
            let path = paths::join(&home, path.strip_prefix("~/").unwrap_or(path));
            (frame.inside(host, None, |site| site.machine = machine), path.into())
        }
        None => (frame.clone(), target.clone()),
    }
}
