//! What a replay found, rule by rule. It keeps counts and a few examples, so its size does not grow with the input.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fmt, io};

use serde::Serialize;

use super::judged::Judged;
use crate::cli::style::{BAD, CAUTION, FAINT, STRONG};
use crate::host::transcript::{PastCall, Row};
use crate::redact::for_display;
use crate::{Finding, Level};

const SHOWN_CHARS: usize = 300;
/// How many of the places that could not be read are named.
const NAMED_SKIPS: usize = 5;

pub struct Summary {
    report: Report,
    rules: BTreeMap<(String, Level), Tally>,
    examples: usize,
}

#[derive(Default, Serialize)]
pub struct Report {
    transcripts: u64,
    commands: u64,
    /// The commands that their text alone blocks.
    blocked: u64,
    /// The others for which a rule looks at files or repositories.
    state_dependent: u64,
    /// Of those, the ones that are blocked with the machine as it is today.
    blocked_today: u64,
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
    /// The commands that the rule applies to.
    count: u64,
    /// Of those, the ones on which it fires today: all, unless it depends on state.
    fires_today: u64,
    /// The latest on which it fires, oldest first.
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

impl Example {
    fn new(row: &Row, call: &PastCall, finding: &Finding) -> Self {
        let shown = |path: &Path| for_display(&path.to_string_lossy(), SHOWN_CHARS);
        Self {
            time: call.time.as_deref().map(|time| for_display(time, SHOWN_CHARS)),
            transcript: shown(&row.file),
            line: row.line,
            cwd: call.cwd.as_deref().map(shown),
            command: finding.command.clone(),
            reason: finding.reason.clone(),
        }
    }
}

impl Summary {
    pub fn new(examples: usize) -> Self {
        Self { report: Report::default(), rules: BTreeMap::new(), examples }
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

    pub fn add(&mut self, row: &Row, call: &PastCall, Judged { verdict, stateful }: Judged) {
        let first_of_each: BTreeMap<_, _> =
            verdict.findings.iter().rev().map(|it| ((it.name(), it.level), it)).collect();
        self.report.commands += 1;
        if first_of_each.keys().any(|key| key.1 >= Level::Ask && !stateful.contains(key)) {
            self.report.blocked += 1;
        } else if stateful.iter().any(|(_, level)| *level >= Level::Ask) {
            self.report.state_dependent += 1;
            self.report.blocked_today += u64::from(verdict.blocks());
        }
        for key in first_of_each.keys().chain(&stateful).collect::<BTreeSet<_>>() {
            let tally = self.rules.entry(key.clone()).or_insert_with(|| Tally {
                rule: key.0.clone(),
                level: key.1,
                depends_on_state: false,
                count: 0,
                fires_today: 0,
                examples: BTreeSet::new(),
            });
            tally.depends_on_state |= stateful.contains(key);
            tally.count += 1;
            if let Some(finding) = first_of_each.get(key) {
                tally.fires_today += 1;
                tally.examples.insert(Example::new(row, call, finding));
                if tally.examples.len() > self.examples {
                    tally.examples.pop_first();
                }
            }
        }
    }

    /// An error if no transcript could be opened.
    pub fn finish(mut self) -> Result<Report, String> {
        if self.report.transcripts == 0 {
            return Err(self.report.first_unreadable.pop_first().unwrap_or_default());
        }
        self.report.rules = self.rules.into_values().collect();
        self.report.rules.sort_by_key(|tally| (tally.depends_on_state, Reverse((tally.fires_today, tally.count))));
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
            let (unsure, today) = (self.state_dependent, self.blocked_today);
            writeln!(
                out,
                "\n{STRONG}For {unsure} more it depends on past state; {today} would be blocked today.{STRONG:#}"
            )?;
            writeln!(
                out,
                "These rules block only if files or commits would be lost, which a transcript does not show."
            )?;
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
        let today = if self.depends_on_state { format!(", {} today", self.fires_today) } else { String::new() };
        writeln!(out, "{:>6}  {style}{}{style:#}{level}{today}", self.count, self.rule)?;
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
