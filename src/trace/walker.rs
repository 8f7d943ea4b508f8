//! The core of the abstract interpreter, which all languages share, and its walk over one node.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::bash;
use super::choices::Choices;
use super::launch::GitSettings;
use super::powershell::{self, Objects};
use super::record::Trace;
use super::shell::Shell;
use super::state::{Outcome, State};
use super::step::{Input, Site, Step, StepId};
use super::variables::Moment;
use crate::effects;
use crate::limits::{self, CALL_DEPTH, Unjudged};
use crate::programs::{Invocation, Programs};
use crate::schema::Language;
use crate::syntax::Script;
use crate::text::Text;
use crate::world::Context;

pub type Walk<T = Outcome> = Result<T, Unjudged>;

/// Asking the time at every node would cost more than most nodes do.
const NODES_PER_LOOK_AT_CLOCK: usize = 128;

pub struct Walker<'a> {
    pub(super) trace: Trace,
    pub(super) programs: &'a Programs,
    /// The innermost shell process.
    pub(super) shell: Shell,
    /// The line of the command that is being walked.
    pub(super) line: u32,
    /// Inside loops: each variable that is read, and since when it may have had its value.
    pub(super) reads: Option<Vec<(Text, Moment)>>,
    /// Texts that have been read. Keeping them also keeps each function at one address.
    pub(super) parsed: HashMap<(Text, Language), Rc<Script>>,
    pub(super) bash: bash::Memory,
    pub(super) powershell: powershell::Memory,
    pub(super) git_settings: GitSettings,
    /// How many branches the walk is inside.
    optional: usize,
    /// An `exit` or `return` in such a branch has been walked.
    may_have_left: bool,
    now: Moment,
    depth: usize,
}

/// What a node takes from the nodes around it.
#[derive(Clone, Default)]
pub struct Frame {
    pub site: Rc<Site>,
    pub input: Rc<Source>,
    /// The overlay's key for where output goes, if anything reads it.
    pub output: Option<Text>,
    pub errors_hidden: bool,
    /// The status is tested, so `set -e` does not apply.
    pub tested: bool,
    /// How often the text has been handed from shell to shell.
    pub handovers: u8,
}

/// An open input.
#[derive(Default)]
pub struct Source {
    pub input: Input,
    /// For `read`: the name of the hidden variable that holds its place, and the text if there is only one.
    pub lines: OnceCell<(Text, Option<Text>)>,
    /// The input as PowerShell has it, if it comes from there.
    pub objects: Option<Objects>,
}

impl Frame {
    pub fn reading(&self, input: Input) -> Self {
        Self { input: Rc::new(Source { input, ..Source::default() }), ..self.clone() }
    }

    /// With `None`, nothing reads the output.
    pub fn printing_to(&self, output: Option<Text>) -> Self {
        Self { output, ..self.clone() }
    }

    pub fn tested(&self) -> Self {
        Self { tested: true, ..self.clone() }
    }

    /// The frame inside a wrapper, function or file.
    pub fn inside(&self, label: impl Into<Text>, opener: Option<StepId>, change: impl FnOnce(&mut Site)) -> Self {
        let mut site = Site { parent: Some(self.site.clone()), label: label.into(), opener, ..(*self.site).clone() };
        change(&mut site);
        Self { site: Rc::new(site), ..self.clone() }
    }
}

impl<'a> Walker<'a> {
    pub(super) fn new(programs: &'a Programs, context: &Context) -> Self {
        Self {
            trace: Trace::new(context.clone()),
            programs,
            shell: Shell::default(),
            line: 1,
            reads: None,
            parsed: HashMap::new(),
            bash: bash::Memory::default(),
            powershell: powershell::Memory::default(),
            git_settings: GitSettings::default(),
            optional: 0,
            may_have_left: false,
            now: 0,
            depth: 0,
        }
    }

    pub(super) fn walk(&mut self, script: &Script, frame: &Frame, state: State) -> Walk {
        let earlier_sinks = self.shell.sinks.len();
        let mut outcome = self.descend(|walker| walker.node(script, frame, state))?;
        if self.shell.sinks.len() > earlier_sinks {
            self.run_sinks(earlier_sinks, frame, &mut outcome)?;
        }
        let has_own_status = matches!(
            script,
            Script::Command(_) | Script::Pipeline(_) | Script::Subshell(_) | Script::Test(_) | Script::Arithmetic(_)
        );
        if has_own_status
            && let Some(failed) = outcome.failed.take_if(|state| state.options.exit_on_failure && !frame.tested)
        {
            self.exit(Outcome::failed(failed));
        }
        Ok(outcome)
    }

    /// This and what it calls are not inlined, or each level of the walk would fault in stack for all kinds of node.
    #[inline(never)]
    fn node(&mut self, script: &Script, frame: &Frame, state: State) -> Walk {
        match script {
            Script::Command(command) => match frame.site.language {
                Language::Powershell => self.powershell().command(command, frame, state),
                Language::Cmd => self.cmd().command(command, frame, state),
                _ => self.bash().command(command, frame, state),
            },
            Script::Declaration(declaration) => self.bash().declaration(declaration, frame, state),
            Script::Sequence(scripts) => self.sequence(scripts, frame, state),
            Script::Chain { first, rest } => self.chain(first, rest, frame, state),
            Script::Pipeline(stages) if frame.site.language == Language::Powershell => {
                self.powershell().pipeline(stages, frame, state)
            }
            Script::Pipeline(stages) => self.pipeline(stages, frame, state),
            Script::Not(script) => self.walk(script, &frame.tested(), state).map(Outcome::negated),
            Script::Subshell(script) => self.subshell(frame, state, |walker, state| walker.walk(script, frame, state)),
            Script::Background(script) => self.background(script, frame, state),
            Script::Redirected { body, redirects } => {
                self.redirected(redirects, frame, state, |walker, frame, state| walker.walk(body, frame, state))
            }
            Script::If { arms, otherwise } => self.branch(arms, otherwise.as_deref(), frame, state),
            Script::While { condition, body } => self.while_loop(condition, body, frame, state),
            Script::For { variable, list, body } => self.bash().for_loop(variable, list, body, frame, state),
            Script::Case { subject, arms } => self.bash().case(subject, arms, frame, state),
            Script::Function { name, body } => Ok(self.define(name, body, frame, state)),
            Script::Test(words) => self.bash().double_bracket_test(words, frame, state),
            Script::Arithmetic(word) => self.bash().arithmetic_command(word, frame, state),
            Script::Statement(statement) => self.powershell().statement(statement, frame, state),
        }
    }

    /// One level of any recursion in the walk.
    pub(super) fn descend<T>(&mut self, walk: impl FnOnce(&mut Self) -> Walk<T>) -> Walk<T> {
        if self.trace.budget.walk_node().is_multiple_of(NODES_PER_LOOK_AT_CLOCK) {
            self.trace.context.check_deadline()?;
        }
        if self.depth == CALL_DEPTH {
            return Err(Unjudged::TooLarge(format!("functions and wrappers are nested more than {CALL_DEPTH} deep")));
        }
        self.depth += 1;
        let result = limits::with_stack(self.depth, || walk(self));
        self.depth -= 1;
        result
    }

    /// Walks something that may or may not run.
    pub(super) fn optionally<T>(&mut self, is_optional: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.optional += usize::from(is_optional);
        let result = walk(self);
        self.optional -= usize::from(is_optional);
        result
    }

    pub(super) fn note_departure(&mut self) {
        self.may_have_left |= self.optional > 0;
    }

    /// A moment later than every one before.
    pub(super) fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    /// Adds a step to the trace.
    pub(super) fn record(&mut self, call: Invocation, frame: &Frame, state: &State) -> Walk<&mut Step> {
        let id = self.trace.steps.len();
        self.trace.budget.count_step(call.words.len())?;
        self.trace.steps.push(Step {
            id,
            effects: effects::of(&call),
            call: Rc::new(call),
            input: frame.input.input.clone(),
            folder: state.folder().clone(),
            site: frame.site.clone(),
            line: frame.site.text_line.unwrap_or(self.line),
            after: state.after,
            after_failure: state.after_failure,
            after_fallback: state.after_fallback,
            is_optional: self.optional > 0 || self.may_have_left,
            is_captured: frame.output.is_some(),
            errors_hidden: frame.errors_hidden,
            globs_match_hidden: state.options.globs_match_hidden,
            writer: None,
            is_rewrite: false,
            is_own_script: false,
            variables: state.variables.clone(),
            overlay: state.overlay.clone(),
        });
        Ok(&mut self.trace.steps[id])
    }

    /// Joins an outcome's states; `fallback` stands in if it has none.
    pub(super) fn merged_or(&self, outcome: Outcome, fallback: &State) -> State {
        outcome.merged(&self.trace.steps).unwrap_or_else(|| fallback.clone())
    }
}

impl Input {
    pub(super) fn texts(texts: &Choices<Text>) -> Self {
        Self::Text(texts.iter().cloned().collect())
    }

    pub(super) fn text(text: impl Into<Text>) -> Self {
        Self::Text([text.into()].into())
    }
}
