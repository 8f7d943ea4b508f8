//! Where a step's input comes from, for a reader that takes files as streams, however large or many they are.

use std::collections::BTreeSet;

use super::{PIPE_DEPTH, UNREAD_REST};
use crate::schema::Prints;
use crate::text::{Arg, Text, is_hole};
use crate::trace::overlay::{self, Content};
use crate::trace::record::Trace;
use crate::trace::step::{Input, Machine, Step, StepId};
use crate::world::{files, paths, tree, unpack};

/// One part of a stream.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Text(Text),
    /// A file on this machine's disk, which may be packed.
    File(String),
    /// The files that a step's path stands for, where its name is an item of another step's output.
    Listed(StepId, Text),
    /// What follows is another thing that the same place may hold.
    Or,
}

impl Trace {
    pub fn input_sources(&self, step: &Step) -> Vec<Source> {
        Search::run(self, |search| search.input(step))
    }

    pub fn file_sources(&self, step: &Step, word: &Arg) -> Vec<Source> {
        Search::run(self, |search| search.word(step, word))
    }

    /// A word that holds statements, as `"BEGIN; $(zcat dump.sql.gz)"` does.
    pub fn statement_sources(&self, word: &Arg) -> Vec<Source> {
        Search::run(self, |search| search.statements(word))
    }
}

struct Search<'a> {
    trace: &'a Trace,
    found: Vec<Source>,
    depth: usize,
    /// The steps whose output has been followed. Taking it once keeps `cat a a >b; cat b b >c ...` linear.
    followed: BTreeSet<usize>,
}

impl<'a> Search<'a> {
    fn run(trace: &'a Trace, start: impl FnOnce(&mut Self)) -> Vec<Source> {
        let mut search = Self { trace, found: Vec::new(), depth: 0, followed: BTreeSet::new() };
        start(&mut search);
        search.found
    }

    fn each<T>(&mut self, choices: impl IntoIterator<Item = T>, mut add: impl FnMut(&mut Self, T)) {
        for (index, choice) in choices.into_iter().enumerate() {
            if index > 0 {
                self.found.push(Source::Or);
            }
            add(self, choice);
        }
    }

    fn input(&mut self, step: &Step) {
        match &step.input {
            Input::Terminal => {}
            Input::Text(texts) => self.each(texts.iter(), Self::text),
            // A loop that was cut off stands for the rest of its files by their pattern.
            Input::File(machine, path) if machine.is_here() && path.contains('*') && !tree::exists(path) => {
                step.matching(path).iter().for_each(|path| self.file(step, machine, path));
            }
            Input::File(machine, path) => self.file(step, machine, path),
        }
    }

    fn word(&mut self, step: &Step, word: &Arg) {
        if matches!(word.as_str(), "-" | "/dev/stdin" | "/dev/fd/0") {
            return self.input(step);
        }
        // The names include files that earlier steps have made, but are only the first so many.
        let names = step.matched_names(word);
        let mut paths: BTreeSet<String> = names.iter().map(|name| step.path(name)).collect();
        paths.extend(step.glob_matches(word).into_iter().flatten());
        paths.iter().for_each(|path| self.file(step, &step.site.machine, path));
    }

    fn file(&mut self, step: &Step, machine: &Machine, path: &str) {
        self.each(step.overlay.contents_of(&overlay::key(machine, path)), |search, content| {
            if matches!(content, Content::OnDisk | Content::Appended(_)) && machine.is_here() {
                search.on_disk(step, path);
            }
            if let Content::Text(text) | Content::Appended(text) = content {
                search.text(text);
            }
        });
    }

    fn on_disk(&mut self, step: &Step, path: &str) {
        if files::on_disk(path).is_none() {
            if self.trace.producer(paths::file_name(path)).is_some() {
                self.found.push(Source::Listed(step.id, path.into()));
            }
            return;
        }
        if tree::exists(path) {
            return self.found.push(Source::File(path.into()));
        }
        if let Some(arrival) = step.arrivals(path).pop() {
            return self.found.push(Source::File(arrival.on_disk));
        }
        // `gunzip dump.sql.gz && psql -f dump.sql`
        let unpacks = |other: &Step| other.prints() == Some(Prints::Packed);
        if let Some(packed) = unpack::ENDINGS.iter().map(|ending| [path, ending].concat()).find(|it| tree::exists(it))
            && self.trace.steps[..=step.id].iter().any(unpacks)
        {
            self.found.push(Source::File(packed));
        }
    }

    /// A step's output is a hole at the end of a line.
    fn text(&mut self, text: &Text) {
        if text.is_known() {
            return self.found.push(Source::Text(text.clone()));
        }
        for line in text.split_inclusive('\n') {
            let last = line.strip_suffix('\n').and_then(|line| line.char_indices().next_back());
            match last.and_then(|(at, _)| Some((at, self.trace.producer(&line[at..])?))) {
                Some((at, producer)) => {
                    self.found.push(Source::Text(line[..at].into()));
                    self.output(producer, &line[at..].into());
                }
                None => self.found.push(Source::Text(line.into())),
            }
        }
    }

    /// Output in the middle of a statement is a name or a value, and stays unknown.
    fn statements(&mut self, text: &str) {
        for statement in text.split_inclusive(';') {
            let words = statement.trim_start();
            let (first, rest) = words.split_at(words.ceil_char_boundary(1));
            if let Some(producer) = self.trace.producer(first) {
                self.output(producer, &first.into());
                self.found.push(Source::Text(rest.into()));
            } else {
                self.found.push(Source::Text(statement.into()));
            }
        }
    }

    /// `line` is the hole that stands for the step's output.
    fn output(&mut self, step: &Step, line: &Text) {
        let (files, is_filter) = match step.prints() {
            Some(Prints::Files) => ("$@", false),
            Some(Prints::Packed) => ("$--file|$@", false),
            Some(Prints::Input) if step.is_rewrite => ("$1", true),
            Some(Prints::Input) => ("", false),
            Some(Prints::Sed | Prints::Grep) => ("-e?$@|$2..", true),
            Some(Prints::Tail) => ("$@", true),
            Some(Prints::Translated | Prints::Template) => ("", true),
            _ => return self.printed(self.trace.resolve(line)),
        };
        // Where a filter's result cannot be worked out, its input counts, since most filters leave most lines alone.
        if is_filter {
            let printed = self.trace.as_script(|trace| trace.resolve(line));
            if !printed.iter().any(|text| is_unread(text)) {
                return self.printed(printed);
            }
        }
        if self.depth == PIPE_DEPTH || !self.followed.insert(step.id) {
            return;
        }
        self.depth += 1;
        let files = step.call.pick(files);
        if files.is_empty() {
            self.input(step);
        }
        files.iter().for_each(|file| self.word(step, file));
        self.depth -= 1;
    }

    fn printed(&mut self, texts: Vec<Text>) {
        self.each(texts, |search, text| search.found.push(Source::Text(text)));
    }
}

fn is_unread(text: &str) -> bool {
    let is_all_holes = |line: &str| !line.is_empty() && line.chars().all(is_hole);
    text.contains(UNREAD_REST.trim()) || text.lines().any(is_all_holes)
}
