//! Where input comes from and output goes: redirects, pipes and substitutions.

use std::rc::Rc;

use super::choices::Choices;
use super::overlay::{self, Content, Presence};
use super::state::{Outcome, State};
use super::step::Input;
use super::walker::{Frame, Walk, Walker};
use super::wildcards;
use crate::effects::How;
use crate::schema::Language;
use crate::syntax::{Redirect, RedirectKind, Script};
use crate::text::{Arg, Text};

const STDIN: u32 = 0;
const STDOUT: u32 = 1;
const STDERR: u32 = 2;
const SINK: &str = "/dev/fd/sink-";
/// Copying so many bytes of a file that grows costs as much as walking one node.
const BYTES_PER_NODE: usize = 256;

/// `>(body)`, which is walked once it is known what its command writes to it.
pub struct Sink {
    path: Text,
    body: Rc<Script>,
    state: State,
}

impl Walker<'_> {
    pub(super) fn print(&mut self, output: Option<&Text>, text: Text, state: &mut State) {
        if let Some(key) = output {
            self.append(key, &[text], state);
        }
    }

    pub(super) fn append(&mut self, key: &Text, texts: &[Text], state: &mut State) {
        let bytes = state.overlay.append(key, texts);
        self.trace.budget.spend(bytes / BYTES_PER_NODE);
        if !self.trace.budget.can_copy(bytes) {
            state.overlay.set(key.clone(), Choices::unknown());
        }
    }

    /// Walks a subshell, and returns what it prints and whether it succeeds, if that is known.
    pub(super) fn capture(
        &mut self,
        frame: &Frame,
        state: &mut State,
        body: impl FnOnce(&mut Self, &Frame, State) -> Walk,
    ) -> Walk<(Choices<Text>, Option<bool>)> {
        let pipe = self.new_pipe();
        let frame = frame.printing_to(Some(pipe.clone()));
        let outcome = self.subshell(&frame, state.clone(), |walker, state| body(walker, &frame, state))?;
        let status = outcome.status();
        *state = self.merged_or(outcome, state);
        Ok((drain(&pipe, state), status))
    }

    /// A name in the overlay that no file has.
    pub(super) fn new_pipe(&mut self) -> Text {
        Text::formatted(format_args!("/dev/fd/{}", 63 + self.tick()))
    }

    /// Returns the path that stands for `>(body)`.
    pub(super) fn open_sink(&mut self, body: &Rc<Script>, state: &State) -> Text {
        let path = Text::from(format!("{SINK}{}", self.tick()));
        self.shell.sinks.push(Sink { path: path.clone(), body: Rc::clone(body), state: state.clone() });
        path
    }

    /// Passes what a program writes on to the sinks among its targets.
    pub(super) fn fill_sinks(&mut self, targets: &[Arg], written: &Input, outcome: &mut Outcome) {
        for sink in targets.iter().filter(|target| target.starts_with(SINK)) {
            for state in outcome.states() {
                let texts = self.trace.read_input(written, &state.overlay);
                self.append(sink, &texts, state);
            }
        }
    }

    /// Walks each sink but the `earlier` ones, after the command that opened it has ended in `outcome`.
    #[inline(never)]
    pub(super) fn run_sinks(&mut self, earlier: usize, frame: &Frame, outcome: &mut Outcome) -> Walk<()> {
        for Sink { path, body, mut state } in self.shell.sinks.split_off(earlier) {
            state.overlay = self.merged_or(outcome.clone(), &state).overlay;
            let written =
                if state.overlay.get(&path).is_some() { drain(&path, &mut state) } else { Choices::unknown() };
            let frame = &frame.reading(Input::texts(&written));
            self.capture(frame, &mut state, |walker, frame, state| walker.walk(&body, frame, state))?;
            outcome.states().for_each(|ending| ending.overlay = state.overlay.clone());
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        frame: &Frame,
        mut state: State,
        body: impl FnOnce(&mut Self, &Frame, State) -> Walk,
    ) -> Walk {
        if redirects.is_empty() {
            return body(self, frame, state);
        }
        let (mut inner, mut files, line) = (frame.clone(), Vec::new(), self.line);
        for redirect in redirects {
            let targets = match frame.site.language {
                Language::Powershell => self.powershell().path(&redirect.target, frame, &mut state)?,
                Language::Cmd => {
                    self.cmd().expand_percents(redirect.target.as_literal().unwrap_or_default(), frame, &state)
                }
                _ => self.bash().expand_texts(&redirect.target, frame, &mut state)?,
            };
            let to_stdout = redirect.descriptor == STDOUT;
            match redirect.kind {
                RedirectKind::Text if redirect.descriptor == STDIN => inner = inner.reading(Input::texts(&targets)),
                RedirectKind::Read if redirect.descriptor == STDIN => {
                    inner = inner.reading(file_input(&targets[0], frame, &state))
                }
                RedirectKind::Duplicate if redirect.descriptor == STDIN => {
                    inner = inner.reading(Input::text(Text::unknown()))
                }
                RedirectKind::Duplicate if to_stdout && targets[0] != "1" => inner.output = None,
                RedirectKind::Write | RedirectKind::Append if to_stdout && targets[0].starts_with(SINK) => {
                    inner.output = Some(targets[0].clone())
                }
                RedirectKind::Write | RedirectKind::Append if targets.iter().all(|target| is_stream(target, frame)) => {
                    let is_diverted = to_stdout && targets[0] != "/dev/stdout";
                    if is_diverted {
                        inner.output = None;
                    }
                }
                RedirectKind::Write | RedirectKind::Append => {
                    let pipe = to_stdout.then(|| inner.output.insert(self.new_pipe()).clone());
                    files.push((
                        if redirect.kind == RedirectKind::Write { How::Replace } else { How::Append },
                        targets,
                        pipe,
                    ));
                }
                _ => {}
            }
        }
        let output_hidden = inner.output.is_some() || redirects.iter().any(|redirect| redirect.descriptor == STDOUT);
        let hides = |redirect: &Redirect| redirect.kind != RedirectKind::Duplicate || output_hidden;
        inner.errors_hidden |= redirects.iter().any(|redirect| redirect.descriptor == STDERR && hides(redirect));
        self.line = line;
        if files.is_empty() {
            return body(self, &inner, state);
        }
        let first_step = self.trace.steps.len();
        let mut outcome = body(self, &inner, state.clone())?;
        let writer = (first_step < self.trace.steps.len()).then_some(first_step);
        for (how, targets, pipe) in files {
            let printed =
                pipe.iter().flat_map(|pipe| outcome.states().map(|state| drain(pipe, state)).collect::<Vec<_>>());
            let content = printed.reduce(|one, other| one.union(&other)).unwrap_or_else(Choices::unknown);
            let frame = frame.reading(Input::texts(&content));
            let targets: Vec<Arg> = targets.iter().cloned().map(Arg::from).collect();
            self.line = line;
            self.write(&how, &targets, writer, &frame, &state, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// Notes that a test has found a step's output empty.
    pub(in crate::trace) fn assume_silent(&self, text: &Text, state: &mut State) {
        if self.trace.producer(text).is_some() {
            state.overlay.set(text.clone(), Choices::one(Content::Absent));
        }
    }
}

/// Takes what has been printed into a pipe.
pub(super) fn drain(pipe: &str, state: &mut State) -> Choices<Text> {
    let text = |content: &Content| match content {
        Content::Text(text) | Content::Appended(text) => text.clone(),
        _ => Text::default(),
    };
    state.overlay.take(pipe).map_or_else(|| Choices::one(Text::default()), |contents| contents.map(text))
}

pub(super) fn file_input(word: &str, frame: &Frame, state: &State) -> Input {
    match word {
        "/dev/stdin" | "/dev/fd/0" => frame.input.input.clone(),
        "/dev/null" => Input::text(""),
        _ => {
            let path = resolved(word, frame, state);
            Input::File(frame.site.machine.clone(), wildcards::as_glob(&path).unwrap_or(path).into())
        }
    }
}

/// Where a word leads from the state's folder.
pub(super) fn resolved(word: &str, frame: &Frame, state: &State) -> String {
    frame.site.path(state.folder(), word)
}

/// Whether writing there changes no file.
pub(super) fn is_stream(target: &str, frame: &Frame) -> bool {
    matches!(target, "" | "/dev/null" | "/dev/stdout" | "/dev/stderr" | "/dev/tty")
        || target.starts_with("/dev/fd/")
        || frame.site.language.uses_backslashes() && target.eq_ignore_ascii_case("nul")
}

/// Notes that a test has found no file there.
pub(super) fn assume_absent(word: &str, frame: &Frame, state: &mut State) {
    for folder in state.folders.clone().iter() {
        let path = frame.site.path(folder, word);
        if state.overlay.presence(&frame.site.machine, &path) == Presence::AsOnDisk {
            state.overlay.set(overlay::key(&frame.site.machine, &path).as_ref().into(), Choices::one(Content::Absent));
        }
    }
}
