//! All that is known at one point of a script, and how two ways to that point are joined.

use super::choices::Choices;
use super::overlay::Overlay;
use super::step::{Step, StepId};
use super::variables::Variables;
use crate::text::Text;

/// Cheap to copy: its parts are shared until they change.
#[derive(Debug, Clone)]
pub struct State {
    pub variables: Variables,
    /// Functions, and aliases as their text.
    pub functions: Variables,
    pub folders: Choices<Text>,
    pub options: Options,
    pub overlay: Overlay,
    pub after: Option<StepId>,
    pub after_failure: Option<StepId>,
    pub after_fallback: Option<StepId>,
    /// What has succeeded if PowerShell's `$?` is true, and if its `$LASTEXITCODE` is 0.
    pub last_command: Option<StepId>,
    pub last_program: Option<StepId>,
}

/// What `set`, `shopt` and `setopt` have switched on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub exit_on_failure: bool,
    pub refuse_unset: bool,
    pub export_all: bool,
    pub pipe_failure: bool,
    pub recursive_globs: bool,
    pub globs_match_hidden: bool,
    pub unmatched_globs_vanish: bool,
    pub last_stage_in_shell: bool,
    /// These two make zsh read variables as bash does.
    pub splits_values: bool,
    pub arrays_from_zero: bool,
}

impl Options {
    /// Where two ways differ, takes the setting with which more runs, or more files are reached.
    fn join(self, other: Self) -> Self {
        Self {
            exit_on_failure: self.exit_on_failure && other.exit_on_failure,
            refuse_unset: self.refuse_unset && other.refuse_unset,
            export_all: self.export_all && other.export_all,
            pipe_failure: self.pipe_failure && other.pipe_failure,
            unmatched_globs_vanish: self.unmatched_globs_vanish && other.unmatched_globs_vanish,
            arrays_from_zero: self.arrays_from_zero && other.arrays_from_zero,
            recursive_globs: self.recursive_globs || other.recursive_globs,
            globs_match_hidden: self.globs_match_hidden || other.globs_match_hidden,
            last_stage_in_shell: self.last_stage_in_shell || other.last_stage_in_shell,
            splits_values: self.splits_values || other.splits_values,
        }
    }
}

/// The states in which a script may end. Neither is there if it never returns.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub ok: Option<State>,
    pub failed: Option<State>,
}

impl State {
    pub fn new(folders: Choices<Text>) -> Self {
        Self {
            variables: Variables::default(),
            functions: Variables::default(),
            folders,
            options: Options::default(),
            overlay: Overlay::default(),
            after: None,
            after_failure: None,
            after_fallback: None,
            last_command: None,
            last_program: None,
        }
    }

    /// This shell's state after a child process that ended in `child`.
    pub fn after_child(&self, child: Self) -> Self {
        Self {
            variables: self.variables.clone(),
            functions: self.functions.clone(),
            folders: self.folders.clone(),
            options: self.options,
            ..child
        }
    }

    /// The folder, where only one matters.
    pub fn folder(&self) -> &Text {
        &self.folders[0]
    }

    pub fn join(mut self, other: &Self, steps: &[Step]) -> Self {
        self.variables.join(&other.variables);
        self.functions.join(&other.functions);
        self.overlay.join(&other.overlay);
        self.folders = self.folders.union(&other.folders);
        self.options = self.options.join(other.options);
        let (first, last) = (self.after.min(other.after), self.after.max(other.after));
        let fallback = last.filter(|&id| first.is_some() && steps[id].after_failure == first);
        self.after_fallback = fallback.or(self.after_fallback.filter(|&id| Some(id) == other.after_fallback));
        // The latest step that has succeeded on both ways.
        let mut theirs = other.after;
        while self.after != theirs {
            let later = if self.after > theirs { &mut self.after } else { &mut theirs };
            *later = later.and_then(|id| steps[id].after);
        }
        self.after_failure.take_if(|id| Some(*id) != other.after_failure);
        self.last_command.take_if(|id| Some(*id) != other.last_command);
        self.last_program.take_if(|id| Some(*id) != other.last_program);
        self
    }
}

pub fn join(one: Option<State>, other: Option<State>, steps: &[Step]) -> Option<State> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.join(&other, steps)),
        (one, other) => one.or(other),
    }
}

/// Joins neighbours first. Folding from one end would compare ever more different states, in quadratic time.
pub fn join_all(mut states: Vec<State>, steps: &[Step]) -> Option<State> {
    while states.len() > 1 {
        let mut pairs = states.into_iter();
        states = std::iter::from_fn(|| join(pairs.next(), pairs.next(), steps)).collect();
    }
    states.pop()
}

impl Outcome {
    pub fn ok(state: State) -> Self {
        Self { ok: Some(state), failed: None }
    }

    pub fn failed(state: State) -> Self {
        Self { ok: None, failed: Some(state) }
    }

    pub fn either(state: State) -> Self {
        Self { ok: Some(state.clone()), failed: Some(state) }
    }

    /// `None` is a status that is not known.
    pub fn with_status(state: State, succeeds: Option<bool>) -> Self {
        match succeeds {
            Some(true) => Self::ok(state),
            Some(false) => Self::failed(state),
            None => Self::either(state),
        }
    }

    pub fn status(&self) -> Option<bool> {
        (self.ok.is_some() != self.failed.is_some()).then_some(self.ok.is_some())
    }

    /// The outcome as that of this step, which later steps then know to have succeeded or failed.
    pub fn of_step(self, id: StepId) -> Self {
        Self {
            ok: self.ok.map(|state| State { after: Some(id), ..state }),
            failed: self.failed.map(|state| State { after_failure: Some(id), ..state }),
        }
    }

    pub fn negated(self) -> Self {
        Self { ok: self.failed, failed: self.ok }
    }

    pub fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.ok.iter_mut().chain(&mut self.failed)
    }

    pub fn map(self, mut change: impl FnMut(State) -> State) -> Self {
        Self { ok: self.ok.map(&mut change), failed: self.failed.map(&mut change) }
    }

    pub fn join(self, other: Self, steps: &[Step]) -> Self {
        Self { ok: join(self.ok, other.ok, steps), failed: join(self.failed, other.failed, steps) }
    }

    /// The state in which the next command starts.
    pub fn merged(self, steps: &[Step]) -> Option<State> {
        join(self.ok, self.failed, steps)
    }
}

/// Outcomes that meet at one point, such as each `return` of a function.
#[derive(Debug, Default)]
pub struct Outcomes {
    ok: Vec<State>,
    failed: Vec<State>,
}

impl Outcomes {
    pub fn add(&mut self, outcome: Outcome) {
        self.ok.extend(outcome.ok);
        self.failed.extend(outcome.failed);
    }

    /// Joins them, with the outcome of reaching the end.
    pub fn with(mut self, last: Outcome, steps: &[Step]) -> Outcome {
        if self.ok.is_empty() && self.failed.is_empty() {
            return last;
        }
        self.add(last);
        Outcome { ok: join_all(self.ok, steps), failed: join_all(self.failed, steps) }
    }
}
