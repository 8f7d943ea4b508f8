//! Launchers that build commands out of a list: xargs, parallel, find, run-parts, crontab, and typed keys.

use super::Runner;
use super::{Launch, joined};
use crate::programs::Invocation;
use crate::syntax::applescript::pieces as quoted_pieces;
use crate::syntax::escapes::unescaped;
use crate::text::{Arg, Text};
use crate::trace::globs::with_wildcards;
use crate::trace::state::{Outcome, State};
use crate::trace::step::Input;
use crate::trace::walker::{Walk, Walker};
use crate::world::paths;

/// Further combinations of parallel's lists are unknown.
const COMBINATIONS: usize = 5000;
const PLACEHOLDER: &str = "{}";

impl Runner<'_, '_> {
    /// `env -S 'a b' c`.
    pub fn split_command(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let Some(split) = shlex::split(&joined(&launch.call.pick(&launch.runs.script))) else { return Ok(None) };
        let words = [launch.call.words[0].clone()].into_iter().chain(split.into_iter().map(Arg::from));
        // The text may hold more of the program's own options.
        self.run_program(words.chain(launch.call.pick(&launch.runs.command)).collect(), launch.frame, state.clone())
            .map(Some)
    }

    pub fn xargs(&mut self, launch: &Launch, state: &State) -> Walk {
        let command = launch.call.pick(&launch.runs.command);
        let texts = self.list_input(launch);
        self.inside(launch, state, |walker, frame, state| {
            let frame = &frame.reading(Input::text(""));
            walker.each_way(texts, state, |walker, text, state| {
                let commands = xargs_commands(launch.call, &command, &text);
                let unknown = || xargs_commands(launch.call, &command, &Text::unknown());
                walker.runner().within_budget(commands, unknown, state, |walker, words, state| {
                    walker.runner().run_program(words, frame, state)
                })
            })
        })
    }

    pub fn parallel(&mut self, launch: &Launch, state: &State) -> Walk {
        let words = launch.call.pick(&launch.runs.script);
        let mut sections = words.split(|word| word.starts_with(":::"));
        let command = joined(sections.next().unwrap_or_default());
        let step = &self.walker.trace.steps[launch.id];
        let names = |word| step.matched_names(word);
        let mut lists: Vec<Vec<Text>> =
            sections.map(|words| words.iter().flat_map(names).map(|word| word.text).collect()).collect();
        if lists.is_empty() {
            lists.push(self.list_input(launch).iter().flat_map(|text| text.lines()).map(Text::from).collect());
        }
        let combinations = lists.iter().fold(vec![Vec::new()], |starts: Vec<Vec<Text>>, list| {
            let list = if starts.len() * list.len() <= COMBINATIONS { list } else { &vec![Text::unknown()] };
            starts
                .iter()
                .flat_map(|start| list.iter().map(move |item| [&start[..], std::slice::from_ref(item)].concat()))
                .collect()
        });
        let jobs = combinations.iter().map(|items| parallel_job(&command, items));
        let unknown = || [parallel_job(&command, &vec![Text::unknown(); lists.len()])];
        self.inside(launch, state, |walker, frame, state| {
            walker.runner().within_budget(jobs, unknown, state, |walker, job, state| {
                walker.runner().in_new_shell(&job, frame, state)
            })
        })
    }

    pub fn find(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let commands = exec_commands(&launch.call.words);
        if commands.is_empty() {
            return Ok(None);
        }
        let found = Text::from(self.walker.trace.output_hole(launch.id)?);
        let outcome = self.inside(launch, state, |walker, frame, state| {
            walker.in_turn(commands, state, |walker, command, state| {
                walker.runner().run_program(filled(command, PLACEHOLDER, &found), frame, state)
            })
        })?;
        self.opaque(launch.id, launch.frame, self.walker.merged_or(outcome, state)).map(Some)
    }

    /// `run-parts`, which leaves out hidden files and, as Debian has it, any other with a dot in its name.
    pub fn parts(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let Some(folder) = launch.call.pick(&launch.runs.file).pop() else { return Ok(None) };
        let step = &self.walker.trace.steps[launch.id];
        let all = with_wildcards(format!("{}/*", folder.trim_end_matches('/')).into());
        let mut parts = step.matched_names(&all);
        parts.retain(|part| launch.call.has("--regex") || !paths::file_name(part).contains('.'));
        let outcome = self.inside(launch, state, |walker, frame, state| {
            walker.runner().within_budget(
                parts,
                || None,
                state,
                |walker, part, state| walker.runner().run_program(vec![part], frame, state),
            )
        });
        outcome.map(Some)
    }

    pub fn schedule(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let step = &self.walker.trace.steps[launch.id];
        let file = launch.call.pick(&launch.runs.file).pop().unwrap_or_else(|| "-".into());
        let tables = self.walker.trace.file_or_input(step, &file);
        let jobs = |table: &Text| {
            table.lines().filter_map(scheduled_command).flat_map(|job| ["(", job, "\n)\n"]).collect::<String>().into()
        };
        self.scripts(launch, tables.iter().map(jobs).collect(), state)
    }

    pub fn lines(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let Some(file) = launch.call.pick(&launch.runs.file).pop() else { return Ok(None) };
        let texts = self.walker.trace.file_or_input(&self.walker.trace.steps[launch.id], &file);
        let start = launch.call.pick(&launch.runs.command);
        let command = |line: &str| [start.clone(), line_words(line).into_iter().map(Arg::from).collect()].concat();
        let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        let outcome = self.inside(launch, state, |walker, frame, state| {
            let frame = &frame.reading(Input::text(""));
            walker.in_turn(lines.map(command), state, |walker, words, state| {
                walker.runner().run_program(words, frame, state)
            })
        });
        outcome.map(Some)
    }

    pub fn strings(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let pieces = quoted_pieces(&joined(&launch.call.pick(&launch.runs.script)), &['"', '\'']);
        let script: String = pieces.iter().flat_map(|(_, string)| [string, "\n"]).collect();
        self.scripts(launch, vec![script.into()], state)
    }

    /// Only lines that are entered run.
    pub fn keys(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let mut typed = String::new();
        for key in launch.call.pick(&launch.runs.script) {
            match &*key.to_ascii_lowercase() {
                "enter" | "kpenter" | "c-m" | "c-j" => typed.push('\n'),
                "space" => typed.push(' '),
                "c-c" | "c-u" => typed.truncate(typed.rfind('\n').map_or(0, |end| end + 1)),
                _ => typed.push_str(&unescaped(&key).replace("^M", "\n").replace('\r', "\n")),
            }
        }
        self.scripts(launch, Vec::from_iter(typed.rsplit_once('\n').map(|(entered, _)| entered.into())), state)
    }

    /// Each text that the list may be read from.
    fn list_input(&self, launch: &Launch) -> Vec<Text> {
        let step = &self.walker.trace.steps[launch.id];
        let texts = launch
            .call
            .value("--arg-file")
            .map_or_else(|| self.walker.trace.input(step), |file| self.walker.trace.file_text(step, file));
        if texts.is_empty() { vec![Text::unknown(), Text::default()] } else { texts }
    }

    /// Runs each job in turn; where the budget ends, those in `unknown` stand for the rest.
    fn within_budget<T, Unknown: IntoIterator<Item = T>>(
        &mut self,
        jobs: impl IntoIterator<Item = T>,
        unknown: impl FnOnce() -> Unknown,
        mut state: State,
        mut run: impl FnMut(&mut Walker, T, State) -> Walk,
    ) -> Walk {
        for (index, job) in jobs.into_iter().enumerate() {
            if index > 0 && !self.walker.trace.budget.allows_item() {
                return self.walker.repeat(true, |walker| walker.in_turn(unknown(), state, run));
            }
            let outcome = self.walker.repeat(index > 0, |walker| run(walker, job, state.clone()))?;
            state = self.walker.merged_or(outcome, &state);
        }
        Ok(Outcome::either(state))
    }

    /// `concurrently`, whose `npm:name` is short for `npm run name`.
    pub fn concurrently(&mut self, launch: &Launch, state: &State) -> Walk<Option<Outcome>> {
        let job = |word: &Arg| match word.split_once(':') {
            Some((runner @ ("npm" | "pnpm" | "yarn" | "bun"), script)) => format!("({runner} run {script}\n)\n"),
            _ => format!("({}\n)\n", word.text),
        };
        self.scripts(
            launch,
            vec![launch.call.pick(&launch.runs.script).iter().map(job).collect::<String>().into()],
            state,
        )
    }
}

fn exec_commands(mut rest: &[Arg]) -> Vec<&[Arg]> {
    let starts_command = |word: &Arg| matches!(&*word.text, "-exec" | "-execdir" | "-ok" | "-okdir");
    let mut commands = Vec::new();
    while let Some(start) = rest.iter().position(starts_command) {
        rest = &rest[start + 1..];
        let ends =
            |at: &usize| rest[*at].text == ";" || *at > 0 && rest[*at].text == "+" && rest[at - 1].text == PLACEHOLDER;
        let command;
        (command, rest) = rest.split_at((0..rest.len()).find(ends).unwrap_or(rest.len()));
        if !command.is_empty() {
            commands.push(command);
        }
    }
    commands
}

fn xargs_commands<'a>(call: &Invocation, command: &'a [Arg], input: &str) -> Box<dyn Iterator<Item = Vec<Arg>> + 'a> {
    let placeholder = match call.value("-I") {
        Some(word) => Some(word.text.clone()),
        None if call.has("-i") => Some(call.value("-i").map_or_else(|| PLACEHOLDER.into(), |word| word.text.clone())),
        None => None,
    };
    let delimiter =
        if call.has("--null") { Some("\0".to_owned()) } else { call.value("--delimiter").map(|text| unescaped(text)) };
    let lines: Vec<Vec<String>> = match (&delimiter, &placeholder) {
        (Some(delimiter), _) => input.split_terminator(delimiter.as_str()).map(|item| vec![item.to_owned()]).collect(),
        (None, Some(_)) => {
            input.lines().map(|line| vec![line_words(line).join(" ")]).filter(|line| !line[0].is_empty()).collect()
        }
        (None, None) => input.lines().map(line_words).filter(|line| !line.is_empty()).collect(),
    };
    let item = |text: String| Arg { may_split: !crate::text::is_known(&text), ..text.trim_end_matches('\n').into() };
    if let Some(placeholder) = placeholder {
        return Box::new(lines.into_iter().flatten().map(move |text| filled(command, &placeholder, &item(text))));
    }
    let count = |option| call.value(option).and_then(|count| count.parse::<usize>().ok()).filter(|&count| count > 0);
    let mut batches: Vec<Vec<String>> = match count("-L") {
        Some(count) => lines.chunks(count).map(<[_]>::concat).collect(),
        None => lines.concat().chunks(count("-n").unwrap_or(usize::MAX)).map(<[_]>::to_vec).collect(),
    };
    if batches.is_empty() && !call.has("--no-run-if-empty") {
        batches.push(Vec::new());
    }
    Box::new(batches.into_iter().map(move |batch| command.iter().cloned().chain(batch.into_iter().map(item)).collect()))
}

fn line_words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
}

/// What follows the five fields of the time, or a word such as `@daily`.
fn scheduled_command(line: &str) -> Option<&str> {
    let fields = match line.trim_start().as_bytes().first()? {
        b'@' => 1,
        b'*' | b'0'..=b'9' => 5,
        _ => return None,
    };
    (0..fields).try_fold(line, |rest, _| Some(rest.trim_start().split_once([' ', '\t'])?.1))
}

fn filled(command: &[Arg], placeholder: &str, item: &str) -> Vec<Arg> {
    let fill = |word: &Arg| {
        if word.contains(placeholder) && !placeholder.is_empty() {
            word.replace(placeholder, item).into()
        } else {
            word.clone()
        }
    };
    command.iter().map(fill).collect()
}

/// Without a command, the items are the commands.
fn parallel_job(command: &str, items: &[Text]) -> Text {
    let quoted: Vec<_> = items.iter().map(|item| shlex::try_quote(item).unwrap_or_default()).collect();
    let numbered = quoted
        .iter()
        .zip(1..)
        .fold(command.to_owned(), |job, (item, number)| job.replace(&format!("{{{number}}}"), item));
    match numbered.replace(PLACEHOLDER, &quoted.join(" ")) {
        _ if command.is_empty() => items.join(" "),
        job if job == command => format!("{command} {}", quoted.join(" ")),
        job => job,
    }
    .into()
}
