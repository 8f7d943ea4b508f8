//! `doctor`: is the guard really in force?

use std::io::Write;
use std::path::Path;

use clap::ValueEnum;

use super::style::{BAD, CAUTION, GOOD, STRONG};
use super::{Outcome, Status};
use crate::host::Host;
use crate::host::settings::{self, Health};
use crate::redact::for_display;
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
    hosts: Vec<Host>,
}

pub fn run(args: &Args) -> Outcome {
    let here = std::env::current_dir()?;
    let mut report = Report::default();
    check_hosts(&args.hosts, settings::project_root(&here), &mut report)?;
    check_policy(&here, &mut report);
    report.heading("Optional programs");
    for (program, loss) in OPTIONAL_PROGRAMS {
        match which::which(program) {
            Ok(path) => report.ok(&format!("{program} is {}", path.display())),
            Err(_) => report.note(&format!("{program} is not on PATH, so {loss}")),
        }
    }
    report.heading(&match report.faults {
        0 => "No faults.".into(),
        1 => "1 fault.".into(),
        count => format!("{count} faults."),
    });
    anstream::stdout().write_all(report.text.trim_start().as_bytes())?;
    Ok(Status::found_if(report.faults > 0))
}

fn check_hosts(named: &[Host], project: &Path, report: &mut Report) -> Result<(), settings::Error> {
    let mut is_registered = false;
    for &host in if named.is_empty() { Host::value_variants() } else { named } {
        let Health { files, faults } = Health::of(host, project)?;
        let is_wanted = !named.is_empty() || host.has_been_used();
        if files.is_empty() && !is_wanted && !host.is_present() {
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
        if files.len() > 1 && faults.is_empty() {
            report.note("registered more than once, so messages and log entries may come twice");
        }
    }
    if !is_registered && report.faults == 0 {
        report.heading("Hosts");
        report.fault("the hook is registered with no host", "shellwarden install claude (or codex, gemini, copilot)");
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
    policy.ignored().iter().for_each(|setting| report.note(setting));
    let fired = |command: &str, shell, policy: &Policy| {
        check(command, shell, policy, &Context::new(folder)).findings.iter().map(Finding::name).collect()
    };
    for wrong in policy.wrong_examples(fired) {
        report.fault(&wrong, "correct the rule or the example; `shellwarden explain` shows how a command is read");
    }
}

#[derive(Default)]
struct Report {
    text: String,
    faults: usize,
}

impl Report {
    fn heading(&mut self, title: &str) {
        self.text += &format!("\n{STRONG}{title}{STRONG:#}\n");
    }

    fn ok(&mut self, text: &str) {
        self.line(GOOD, "ok", text);
    }

    fn note(&mut self, text: &str) {
        self.line(CAUTION, "note", text);
    }

    fn fault(&mut self, problem: &str, fix: &str) {
        self.faults += 1;
        self.line(BAD, "FAULT", problem);
        self.line(BAD, "", &format!("fix: {fix}"));
    }

    fn line(&mut self, style: anstyle::Style, label: &str, text: &str) {
        self.text += &format!("  {style}{label:<5}{style:#}  {}\n", for_display(text, LINE_CHARS));
    }
}
