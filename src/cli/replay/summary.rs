//! What a replay found, rule by rule. It keeps counts and a few examples, so its size does not grow with the input.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::{fmt, io};

use serde::Serialize;

use crate::cli::style::{BAD, CAUTION, FAINT, STRONG};
use crate::host::transcript::{PastCall, Row};
use crate::policy::built_in;
use crate::redact::for_display;
use crate::{Level, Verdict};

/// The guards whose conditions look at files and repositories.
const STATEFUL_GUARDS: [&str; 2] = ["filesystem", "git"];
const SHOWN_CHARS: usize = 300;
/// How many of the places that could not be read are named.
const NAMED_SKIPS: usize = 5;

pub struct Summary {
    report: Report,
    rules: BTreeMap<(String, Level), Tally>,
    /// The rules whose answer depends on files or repositories.
    stateful: HashSet<String>,
    examples: usize,
}

#[derive(Default, Serialize)]
pub struct Report {
    transcripts: u64,
    commands: u64,
    /// The commands that their text alone blocks.
    blocked: u64,
    /// The others that are blocked with the machine as it is today.
    state_dependent: u64,
    rules: Vec<Tally>,
    /// Files, and rows that may hold a command.
    unreadable: u64,
    first_unreadable: BTreeSet<String>,
}

#[derive(Serialize)]
struct Tally {
    rule: String,
    level: Level,
    depends_on_state: bool,
    count: u64,
    /// The latest, oldest first.
    examples: BTreeSet<Example>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Example {
    time: Option<String>,
    transcript: String,
    line: u64,
    cwd: Option<String>,
    command: String,
    reason: String,
}

impl Summary {
    pub fn new(examples: usize) -> Self {
        let stateful =
            built_in::guards().into_iter().filter(|guard| STATEFUL_GUARDS.contains(&&*guard.name)).flat_map(|guard| {
                let rules = guard.rules.into_iter().filter(|rule| rule.when.is_some());
                rules.map(move |rule| format!("{}/{}", guard.name, rule.id))
            });
        Self { report: Report::default(), rules: BTreeMap::new(), stateful: stateful.collect(), examples }
    }

    pub fn open<T>(&mut self, file: &Path, opened: io::Result<T>) -> Option<T> {
        opened.inspect(|_| self.report.transcripts += 1).inspect_err(|cause| self.skip(file, None, cause)).ok()
    }

    pub fn skip(&mut self, file: &Path, line: Option<u64>, cause: &io::Error) {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        self.report.unreadable += 1;
        self.report.first_unreadable.insert(for_display(&format!("{}{line}: {cause}", file.display()), SHOWN_CHARS));
        if self.report.first_unreadable.len() > NAMED_SKIPS {
            self.report.first_unreadable.pop_last();
        }
    }

    pub fn add(&mut self, row: &Row, call: &PastCall, verdict: Verdict) {
        self.report.commands += 1;
        if verdict.blocks() {
            let mut blocking = verdict.findings.iter().filter(|finding| finding.level >= Level::Ask);
            let is_stateful = blocking.all(|finding| self.stateful.contains(&finding.name()));
            *(if is_stateful { &mut self.report.state_dependent } else { &mut self.report.blocked }) += 1;
        }
        let first_of_each: BTreeMap<_, _> =
            verdict.findings.into_iter().rev().map(|it| ((it.name(), it.level), it)).collect();
        let shown = |path: &Path| for_display(&path.to_string_lossy(), SHOWN_CHARS);
        for (key, finding) in first_of_each {
            let tally = self.rules.entry(key).or_insert_with_key(|(rule, level)| Tally {
                rule: rule.clone(),
                level: *level,
                depends_on_state: self.stateful.contains(rule),
                count: 0,
                examples: BTreeSet::new(),
            });
            tally.count += 1;
            tally.examples.insert(Example {
                time: call.time.as_deref().map(|time| for_display(time, SHOWN_CHARS)),
                transcript: shown(&row.file),
                line: row.line,
                cwd: call.cwd.as_deref().map(shown),
                command: finding.command,
                reason: finding.reason,
            });
            if tally.examples.len() > self.examples {
                tally.examples.pop_first();
            }
        }
    }

    /// An error if no transcript could be opened.
    pub fn finish(mut self) -> Result<Report, String> {
        if self.report.transcripts == 0 {
            return Err(self.report.first_unreadable.pop_first().unwrap_or_default());
        }
        self.report.rules = self.rules.into_values().collect();
        self.report.rules.sort_by_key(|tally| (tally.depends_on_state, Reverse(tally.count)));
        Ok(self.report)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (commands, transcripts) = (counted(self.commands, "command"), counted(self.transcripts, "transcript"));
        writeln!(out, "{STRONG}Of {commands} in {transcripts}, {} would have been blocked.{STRONG:#}", self.blocked)?;
        let (stateful, certain): (Vec<_>, Vec<_>) = self.rules.iter().partition(|tally| tally.depends_on_state);
        certain.iter().try_for_each(|tally| tally.fmt(out))?;
        if !stateful.is_empty() {
            writeln!(out, "\n{STRONG}{} more may have been, depending on past state.{STRONG:#}", self.state_dependent)?;
            writeln!(out, "These rules look at files and repositories, and see them as they are today.")?;
            stateful.iter().try_for_each(|tally| tally.fmt(out))?;
        }
        if self.unreadable > 0 {
            writeln!(out, "\n{CAUTION}{} could not be read:{CAUTION:#}", counted(self.unreadable, "place"))?;
            self.first_unreadable.iter().try_for_each(|place| writeln!(out, "  {place}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, level) = match self.level {
            Level::Block => (BAD, String::new()),
            level => (CAUTION, format!(" ({level})")),
        };
        writeln!(out, "\n{:>6}  {style}{}{style:#}{level}", self.count, self.rule)?;
        for Example { command, reason, transcript, line, .. } in self.examples.iter().rev() {
            let what = if command.is_empty() { reason } else { command };
            writeln!(out, "        {what}\n          {FAINT}{transcript}:{line}{FAINT:#}")?;
        }
        Ok(())
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
