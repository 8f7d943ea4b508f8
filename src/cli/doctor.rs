//! `doctor`: is the guard really in force?

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::saved::words;
use super::style::{BAD, CAUTION, GOOD, STRONG};
use super::{Outcome, Status};
use crate::agents::protocol::Quirk;
use crate::host::settings::{self, Health, Installable};
use crate::redact::for_display;
use crate::store::{self, Store};
use crate::view::Places;
use crate::{Context, Finding, Policy, check};

/// The programs that are used if they are there, and what is lost without each.
const OPTIONAL_PROGRAMS: [(&str, &str); 3] = [
    ("git", "any repository is taken to have edits to lose, and pushes are not read back"),
    ("gh", "pull requests, issues and releases are not read back"),
    ("shfmt", "unusual bash gets no second opinion"),
];
const LINE_CHARS: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// The hosts [default: those that are present]
    #[arg(value_enum, value_name = "HOST", ignore_case = true)]
    hosts: Vec<Installable>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Outcome {
    let here = std::env::current_dir()?;
    let mut report = Report::default();
    check_hosts(&args.hosts, settings::project_root(&here), &mut report)?;
    check_policy(&here, &mut report);
    check_store(&here, &mut report);
    report.heading("Optional programs");
    for (program, loss) in OPTIONAL_PROGRAMS {
        match which::which(program) {
            Ok(path) => report.ok(&format!("{program} is {}", path.display())),
            Err(_) => report.note(&format!("{program} is not on PATH, so {loss}")),
        }
    }
    let text = if args.json { report.to_json()? } else { report.to_text() };
    anstream::stdout().write_all(text.as_bytes())?;
    Ok(Status::found_if(report.faults > 0))
}

fn check_hosts(named: &[Installable], project: &Path, report: &mut Report) -> Result<(), settings::Error> {
    let mut is_registered = false;
    for &host in if named.is_empty() { Installable::all() } else { named } {
        let Health { files, version, faults, notes } = Health::of(host, project)?;
        let is_wanted = !named.is_empty() || host.has_been_used();
        // Two hosts may share a file, which then says nothing about which of them is here.
        let is_news = files.iter().any(|file| report.hosts.iter().all(|other| !other.files.contains(file)));
        if (files.is_empty() || !is_news && faults.is_empty()) && !is_wanted && !host.is_present() {
            continue;
        }
        is_registered |= !files.is_empty();
        report.heading(host.title());
        files.iter().for_each(|file| report.ok(&format!("registered in {}", file.display())));
        faults.iter().for_each(|fault| report.fault(&fault.problem, &fault.fix));
        let install = format!("shellwarden install {}", host.name());
        match files.len() {
            0 if is_wanted => report.fault("the hook is not in force", &install),
            0 => report.note(&format!("on PATH but never used; before you use it, run `{install}`")),
            _ if faults.is_empty() => report.ok("enabled; its command denies a probe and passes a harmless call"),
            _ => {}
        }
        notes.iter().for_each(|note| report.note(note));
        if files.len() > 1 && faults.is_empty() && !host.host.protocol.has(Quirk::RunsClaudesHooks) {
            report.note("registered more than once, so messages and log entries may come twice");
        }
        let in_force = !files.is_empty() && faults.is_empty();
        report.hosts.push(HostSummary { name: host.name(), version, in_force, files });
    }
    if !is_registered && report.faults == 0 {
        report.heading("Hosts");
        let fix = format!("shellwarden install HOST, with one of {}", Installable::names());
        report.fault("the hook is registered with no host", &fix);
    }
    if let Some(copy) = settings::outdated_copy() {
        report.heading("Program");
        report.fault(&format!("{} is a copy of another release", copy.display()), "shellwarden install");
    }
    Ok(())
}

fn check_policy(folder: &Path, report: &mut Report) {
    report.heading("Policy");
    let policy = match Policy::load(&Context::new(folder)) {
        Ok(policy) => policy,
        Err(cause) => return report.fault(&cause.to_string(), "correct the file; until then every call is blocked"),
    };
    if policy.files().is_empty() {
        report.ok("no policy file; the built-in guards are in force");
    }
    policy.files().iter().for_each(|file| report.ok(&format!("{} loads", file.path.display())));
    policy.skipped().for_each(|notice| report.note(notice));
    policy.ignored().iter().for_each(|setting| report.note(setting));
    let fired = |command: &str, shell, policy: &Policy| {
        check(command, shell, policy, &Context::new(folder)).findings.iter().map(Finding::name).collect()
    };
    for wrong in policy.wrong_examples(fired) {
        report.fault(&wrong, "correct the rule or the example; `shellwarden explain` shows how a command is read");
    }
}

fn check_store(folder: &Path, report: &mut Report) {
    report.heading("Saved copies");
    let context = Context::new(folder);
    let store = match Store::for_command(&context, Policy::load(&context).unwrap_or_default().saving()) {
        Ok(store) => store,
        Err(error) => return report.fault(&format!("nothing can be saved: {error}"), "set HOME"),
    };
    let (settings, path) = (store.settings(), store.path().display());
    if !settings.enabled {
        report.note("the policy switches saving off, so nothing new can be undone");
    }
    match store.usage().and_then(|usage| Ok((usage, store.damaged()?))) {
        Ok((usage, damaged)) => {
            let (records, days) = (words::count(usage.records, "record"), words::count(settings.days as usize, "day"));
            let [size, most] = [usage.bytes, settings.size].map(words::size);
            report.ok(&format!("{path} holds {records} in {size}, of at most {most} for {days}"));
            damaged.iter().for_each(|it| report.note(&format!("record {} cannot be read: {}", it.id, it.error)));
        }
        Err(error) => report.fault(&format!("{path} cannot be read: {error}"), "make it a folder of your own"),
    }
    report.ok("checkpoints leave out dependencies, caches, ignored build output and what git holds");
    settings.leave_out_texts().iter().for_each(|pattern| report.note(&format!("the policy leaves out {pattern}")));
    let gaps = store.gaps_of(&store::projects_of(&context, None)[0]).unwrap_or_default();
    for (names, why) in words::gaps(&gaps, &Places::find(&context)) {
        report.note(&format!("here they also leave out {names}: {why}"));
    }
}

#[derive(Default)]
struct Report {
    topic: String,
    hosts: Vec<HostSummary>,
    checks: Vec<Check>,
    faults: usize,
}

#[derive(Serialize)]
struct HostSummary {
    name: &'static str,
    version: Option<String>,
    in_force: bool,
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Check {
    topic: String,
    status: Grade,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    Ok,
    Note,
    Fault,
}

impl Report {
    fn heading(&mut self, title: &str) {
        self.topic = title.into();
    }

    fn ok(&mut self, text: &str) {
        self.add(Grade::Ok, text, None);
    }

    fn note(&mut self, text: &str) {
        self.add(Grade::Note, text, None);
    }

    fn fault(&mut self, problem: &str, fix: &str) {
        self.faults += 1;
        self.add(Grade::Fault, problem, Some(fix));
    }

    fn add(&mut self, status: Grade, text: &str, fix: Option<&str>) {
        let shown = |text| for_display(text, LINE_CHARS);
        self.checks.push(Check { topic: self.topic.clone(), status, text: shown(text), fix: fix.map(shown) });
    }

    fn to_json(&self) -> serde_json::Result<String> {
        let report = serde_json::json!({
            "release": env!("CARGO_PKG_VERSION"),
            "faults": self.faults,
            "hosts": serde_json::to_value(&self.hosts)?,
            "checks": self.checks,
        });
        Ok(format!("{report}\n"))
    }

    fn to_text(&self) -> String {
        let mut text = String::new();
        for checks in self.checks.chunk_by(|one, next| one.topic == next.topic) {
            text += &format!("{STRONG}{}{STRONG:#}\n", checks[0].topic);
            for check in checks {
                let (style, label) = match check.status {
                    Grade::Ok => (GOOD, "ok"),
                    Grade::Note => (CAUTION, "note"),
                    Grade::Fault => (BAD, "FAULT"),
                };
                text += &format!("  {style}{label:<5}{style:#}  {}\n", check.text);
                text.extend(check.fix.iter().map(|fix| format!("         fix: {fix}\n")));
            }
            text.push('\n');
        }
        let faults = if self.faults == 0 { "No faults".into() } else { words::count(self.faults, "fault") };
        format!("{text}{STRONG}{faults}.{STRONG:#}\n")
    }
}
