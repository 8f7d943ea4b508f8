//! What a replay found, rule by rule: counts, and a few examples.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use serde::Serialize;

use super::judged::{Discard, Judged};
use super::own_work::{Made, When};
use crate::Level;
use crate::cli::saved::words::count;
use crate::cli::style::{BAD, CAUTION, FAINT, GOOD, STRONG};
use crate::host::transcript::{PastCall, Row};
use crate::judge::{Aim, Call};
use crate::redact::for_display;

const SHOWN_CHARS: usize = 300;
/// How many of the places that could not be read are named.
const NAMED_SKIPS: usize = 5;

pub struct Summary {
    report: Report,
    /// By rule, level and whether it depends on state.
    rules: BTreeMap<(String, Level, bool), Tally>,
    examples: usize,
    made: Made,
    undecided: Vec<Undecided>,
    subagent_calls: HashSet<(Arc<Path>, String)>,
}

/// A command that discards something. Whose that was is told when all of its conversation has been read.
struct Undecided {
    conversation: Arc<Path>,
    when: When,
    place: Example,
    discards: Vec<Discard>,
    at_stake: Vec<Aim>,
}

#[derive(Default, Serialize)]
pub struct Report {
    transcripts: usize,
    commands: usize,
    /// The commands that are blocked whoever's work was there.
    blocked: u64,
    /// The others whose discards are all saved first, and pass.
    saved: u64,
    /// The others that discard something of which the transcript does not tell whose it was.
    state_dependent: u64,
    /// Of those, the ones that are blocked with the machine as it is today.
    blocked_today: u64,
    rules: Vec<Tally>,
    /// Files, and rows that may hold a command.
    unreadable: usize,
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

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Example {
    time: Option<String>,
    transcript: String,
    line: u64,
    cwd: Option<String>,
    command: String,
    reason: String,
}

impl Example {
    fn at(row: &Row, call: &PastCall) -> Self {
        let shown = |path: &Path| for_display(&path.to_string_lossy(), SHOWN_CHARS);
        Self {
            time: call.time.as_deref().map(|time| for_display(time, SHOWN_CHARS)),
            transcript: shown(&row.file),
            line: row.line,
            cwd: call.cwd.as_deref().map(shown),
            command: String::new(),
            reason: String::new(),
        }
    }

    fn of(&self, command: &str, reason: &str) -> Self {
        Self { command: command.into(), reason: reason.into(), ..self.clone() }
    }
}

impl Summary {
    pub fn new(examples: usize) -> Self {
        let (report, rules, made, undecided, subagent_calls) = Default::default();
        Self { report, rules, examples, made, undecided, subagent_calls }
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

    pub fn add(&mut self, row: &Row, call: &PastCall, Judged { findings, discards, at_stake, made }: Judged) {
        let (conversation, when) = (Arc::clone(&row.conversation), (call.time.clone(), row.line));
        self.made.add(&conversation, &when, made);
        let is_repeated =
            call.subagent_call.clone().is_some_and(|id| !self.subagent_calls.insert((Arc::clone(&conversation), id)));
        if is_repeated || matches!(call.call, Call::Changes(_)) {
            return;
        }
        self.report.commands += 1;
        let first_of_each: BTreeMap<_, _> = findings.iter().rev().map(|it| ((it.name(), it.level), it)).collect();
        for ((rule, level), finding) in first_of_each {
            self.count(rule, level, false, Some(Example::at(row, call).of(&finding.command, &finding.reason)));
        }
        if findings.iter().any(|finding| finding.level >= Level::Ask) {
            self.report.blocked += 1;
        } else if !discards.is_empty() {
            self.undecided.push(Undecided { conversation, when, place: Example::at(row, call), discards, at_stake });
        }
    }

    fn decide(&mut self, Undecided { conversation, when, place, mut discards, at_stake }: Undecided) {
        let is_own = |aims: &[Aim]| self.made.has_all(&conversation, &when, aims);
        let is_saved = |discard: &Discard| {
            discard.is_permitted || is_own(&discard.aims) || discard.reason_today.is_some() && is_own(&at_stake)
        };
        let are_all_saved = discards.iter().all(is_saved);
        discards.retain(|discard| are_all_saved || !is_saved(discard));
        if are_all_saved {
            self.report.saved += 1;
        } else {
            self.report.state_dependent += 1;
            self.report.blocked_today += u64::from(discards.iter().any(|discard| discard.reason_today.is_some()));
        }
        discards.sort_by_key(|discard| (discard.rule.clone(), discard.reason_today.is_none()));
        discards.dedup_by(|one, other| one.rule == other.rule);
        for Discard { rule, level, command, reason_today, .. } in discards {
            if are_all_saved {
                self.count(rule, Level::Save, false, Some(place.of(&command, "")));
            } else {
                self.count(rule, level, true, reason_today.map(|reason| place.of(&command, &reason)));
            }
        }
    }

    /// `example` is given if the rule fires today.
    fn count(&mut self, rule: String, level: Level, depends_on_state: bool, example: Option<Example>) {
        let new = Tally { rule: rule.clone(), level, depends_on_state, count: 0, fires_today: 0, examples: [].into() };
        let tally = self.rules.entry((rule, level, depends_on_state)).or_insert(new);
        tally.count += 1;
        tally.fires_today += u64::from(example.is_some());
        tally.examples.extend(example);
        if tally.examples.len() > self.examples {
            tally.examples.pop_first();
        }
    }

    /// An error if no transcript could be opened.
    pub fn finish(mut self) -> Result<Report, String> {
        if self.report.transcripts == 0 {
            return Err(self.report.first_unreadable.pop_first().unwrap_or_default());
        }
        for undecided in std::mem::take(&mut self.undecided) {
            self.decide(undecided);
        }
        self.report.rules = self.rules.into_values().collect();
        self.report.rules.sort_by_key(|tally| (tally.depends_on_state, Reverse((tally.fires_today, tally.count))));
        Ok(self.report)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (commands, transcripts) = (count(self.commands, "command"), count(self.transcripts, "transcript"));
        writeln!(out, "{STRONG}Of {commands} in {transcripts}, {} would have been blocked.{STRONG:#}", self.blocked)?;
        let (unknown, known): (Vec<_>, Vec<_>) = self.rules.iter().partition(|tally| tally.depends_on_state);
        let (saved, found): (Vec<_>, Vec<_>) = known.into_iter().partition(|tally| tally.level == Level::Save);
        found.iter().try_for_each(|tally| tally.fmt(out))?;
        if self.saved > 0 {
            writeln!(
                out,
                "\n{STRONG}{} more would have passed, after a save of what they discard.{STRONG:#}",
                self.saved
            )?;
            writeln!(out, "The conversation had made that itself, or saving was asked for.")?;
            saved.iter().try_for_each(|tally| tally.fmt(out))?;
        }
        if self.state_dependent > 0 {
            let (count, today) = (self.state_dependent, self.blocked_today);
            writeln!(out, "\n{STRONG}For {count} more it cannot be known.{STRONG:#}")?;
            writeln!(
                out,
                "They are blocked only if somebody else's work was there, which a transcript does not show."
            )?;
            writeln!(out, "With the files as they are today, {today} of them would be.")?;
            unknown.iter().try_for_each(|tally| tally.fmt(out))?;
        }
        if self.unreadable > 0 {
            writeln!(out, "\n{CAUTION}{} could not be read:{CAUTION:#}", count(self.unreadable, "place"))?;
            self.first_unreadable.iter().try_for_each(|place| writeln!(out, "  {place}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, level) = match self.level {
            Level::Block => (BAD, String::new()),
            Level::Save => (GOOD, String::new()),
            level => (CAUTION, format!(" ({level})")),
        };
        if self.depends_on_state {
            let (passed, blocked) = (self.count - self.fires_today, self.fires_today);
            writeln!(
                out,
                "{:>6}  for {}{level}: today {passed} would pass and {blocked} be blocked",
                self.count, self.rule
            )?;
        } else {
            writeln!(out, "{:>6}  {style}{}{style:#}{level}", self.count, self.rule)?;
        }
        for Example { command, reason, transcript, line, .. } in self.examples.iter().rev() {
            let what = if command.is_empty() { reason } else { command };
            writeln!(out, "        {what}\n          {FAINT}{transcript}:{line}{FAINT:#}")?;
        }
        Ok(())
    }
}
