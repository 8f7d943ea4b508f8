//! `install` and `uninstall`.

use std::io::{self, Write};

use clap::ValueEnum;
use similar::TextDiff;

use super::style::{BAD, FAINT, GOOD, STRONG};
use super::{Outcome, Status};
use crate::host::Host;
use crate::host::settings::{self, Change, Fault, Health, Scope};

#[derive(clap::Args)]
pub struct Args {
    /// The hosts [default: those that are present; `uninstall` tries all]
    #[arg(value_enum, value_name = "HOST", ignore_case = true)]
    hosts: Vec<Host>,
    /// Change this project's settings instead of the user's
    #[arg(long)]
    project: bool,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    fn scope(&self) -> io::Result<Scope> {
        Ok(if self.project {
            Scope::Project(settings::project_root(&std::env::current_dir()?).into())
        } else {
            Scope::User
        })
    }

    fn hosts(&self, by_default: impl Fn(Host) -> bool) -> Vec<Host> {
        let is_chosen = |host: &Host| if self.hosts.is_empty() { by_default(*host) } else { self.hosts.contains(host) };
        Host::value_variants().iter().copied().filter(is_chosen).collect()
    }
}

pub fn install(args: &Args) -> Outcome {
    let (scope, binary, hosts) = (args.scope()?, settings::own_path()?, args.hosts(Host::is_present));
    if hosts.is_empty() {
        return Err("found none of Claude Code, Codex, Gemini CLI and Copilot CLI; name one, as in `shellwarden install claude`".into());
    }
    let (mut run, here) = (Run::new(args), std::env::current_dir().unwrap_or_default());
    for host in hosts {
        let change = Change::install(host, &scope, &binary);
        if run.carry_out(host, change, ["installed in", "already installed in"]) {
            run.note(host.note_on_install());
        }
        if let Some(Fault { problem, fix }) = Health::duplicate(host, settings::project_root(&here)) {
            run.say(&format!("  {BAD}FAULT{BAD:#} {problem}; {fix}."));
        }
    }
    if run.has_written {
        if args.project {
            run.say(
                "The entries name this machine's binary. To share the hook, commit shellwarden's hooks.json instead.",
            );
        }
        run.say("Restart any running agent, then check with `shellwarden doctor`.");
    }
    run.finish()
}

pub fn uninstall(args: &Args) -> Outcome {
    let (scope, mut run) = (args.scope()?, Run::new(args));
    for host in args.hosts(|_| true) {
        let change = Change::uninstall(host, &scope);
        let has_remainder = change.as_ref().is_ok_and(|change| change.after.is_some());
        if run.carry_out(host, change, ["removed from", "not installed in"]) && has_remainder {
            run.note(host.note_on_uninstall());
        }
    }
    run.finish()
}

/// One host's failure does not stop the others, and nor does a closed output: the report is printed at the end.
struct Run {
    is_dry: bool,
    report: String,
    has_written: bool,
    has_failed: bool,
}

impl Run {
    fn new(args: &Args) -> Self {
        Self { is_dry: args.dry_run, report: String::new(), has_written: false, has_failed: false }
    }

    /// Whether the file was written.
    fn carry_out(&mut self, host: Host, change: Result<Change, settings::Error>, [done, needless]: [&str; 2]) -> bool {
        let applied = change.and_then(|change| {
            let writes = change.is_needed() && !self.is_dry;
            if writes { change.apply().map(|()| (change, true)) } else { Ok((change, false)) }
        });
        let Ok((change, was_written)) = applied.inspect_err(|error| {
            anstream::eprintln!("{BAD}error:{BAD:#} {error}; {}'s settings were left as they are", host.title());
        }) else {
            self.has_failed = true;
            return false;
        };
        let state = match (change.is_needed(), was_written) {
            (false, _) => needless.into(),
            (true, false) => format!("would be {done}"),
            (true, true) => done.into(),
        };
        self.say(&format!("{STRONG}{}:{STRONG:#} {state} {}", host.title(), change.file.display()));
        if self.is_dry {
            self.show_diff(&change);
        }
        self.has_written |= was_written;
        was_written
    }

    fn show_diff(&mut self, change: &Change) {
        let file = change.file.to_string_lossy();
        let [(before, old_name), (after, new_name)] =
            [&change.before, &change.after].map(|text| text.as_deref().map_or(("", "/dev/null"), |text| (text, &file)));
        for line in TextDiff::from_lines(before, after).unified_diff().header(old_name, new_name).to_string().lines() {
            let style = match line.bytes().next() {
                Some(b'+') => GOOD,
                Some(b'-') => BAD,
                _ => FAINT,
            };
            self.say(&format!("{style}{line}{style:#}"));
        }
    }

    fn note(&mut self, note: Option<&str>) {
        if let Some(note) = note {
            self.say(&format!("  {note}"));
        }
    }

    fn say(&mut self, line: &str) {
        self.report.extend([line, "\n"]);
    }

    fn finish(self) -> Outcome {
        anstream::stdout().write_all(self.report.as_bytes())?;
        Ok(Status::found_if(self.has_failed))
    }
}
