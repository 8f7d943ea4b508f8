//! `check`: one command, or a batch of them as JSON Lines.

use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Outcome, Status};
use crate::judge::{self, Outlook};
use crate::redact::for_display;
use crate::trace::Action;
use crate::{Context, Finding, GitAnswers, Level, Policy, Shell, Unjudged, Verdict};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    setting: Setting,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// Read JSON Lines with "command" and optionally "id", "shell" and "cwd"; write one verdict a line
    #[arg(long, conflicts_with = "command")]
    batch: bool,
    /// The command, in quotes
    #[arg(required_unless_present = "batch")]
    command: Option<String>,
}

/// Where a command is taken to run.
#[derive(clap::Args)]
pub struct Setting {
    /// The shell that the command is written for
    #[arg(long, value_enum, default_value_t)]
    pub shell: Shell,
    /// The folder that the command starts in
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    /// Judge it as a call of this conversation, which may discard its own work; `log --json` has the ids
    #[arg(long, value_name = "ID")]
    pub conversation: Option<String>,
}

impl Setting {
    pub fn folder(&self) -> Result<PathBuf, String> {
        dunce::canonicalize(&self.cwd).map_err(|error| format!("cannot use the folder {}: {error}", self.cwd.display()))
    }
}

#[derive(Deserialize)]
struct Line {
    command: String,
    id: Option<serde_json::Value>,
    shell: Option<Shell>,
    cwd: Option<PathBuf>,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<serde_json::Value>,
    verdict: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    findings: &'a [Finding],
    #[serde(skip_serializing_if = "Outlook::is_empty")]
    outlook: Outlook,
}

/// Judges commands, reading the policy again only when the folder changes.
#[derive(Default)]
struct Checker {
    conversation: Option<String>,
    /// Whether to work out what the hook would save, which takes a look at each file that is named.
    has_outlook: bool,
    policy: Option<(PathBuf, Result<Policy, Unjudged>)>,
    git: GitAnswers,
}

impl Checker {
    fn check(&mut self, command: &str, shell: Shell, folder: &Path) -> (Verdict, Outlook) {
        let context =
            Context { git: self.git.recent(), conversation: self.conversation.clone(), ..Context::new(folder) };
        self.policy.take_if(|(known, _)| known.as_os_str() != folder);
        match &self.policy.get_or_insert_with(|| (folder.into(), Policy::load(&context))).1 {
            Ok(policy) => {
                let judgement = judge::examine(Action::Script(command, shell.into()), policy, &context);
                let outlook = if self.has_outlook { Outlook::of(&judgement, policy) } else { Outlook::default() };
                (judgement.verdict, outlook)
            }
            Err(cause) => (cause.clone().into(), Outlook::default()),
        }
    }
}

pub fn run(args: &Args) -> Outcome {
    let folder = args.setting.folder()?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut checker =
        Checker { conversation: args.setting.conversation.clone(), has_outlook: args.json, ..Checker::default() };
    let blocked = match &args.command {
        None => batch(checker, args.setting.shell, &folder, &mut out)?,
        Some(command) => {
            let (verdict, outlook) = checker.check(command, args.setting.shell, &folder);
            match verdict.message() {
                _ if args.json => write_json(&verdict, outlook, None, &mut out)?,
                Some(message) => writeln!(out, "{message}")?,
                None if verdict.needs_saving() => writeln!(out, "Passes, once the hook has saved what it discards.")?,
                // A script gets only the exit status, as from `test`.
                None if io::stdout().is_terminal() => writeln!(out, "Passes.")?,
                None => {}
            }
            verdict.blocks()
        }
    };
    out.flush()?;
    Ok(Status::found_if(blocked))
}

/// What to say of `check git reset --hard`, where the command is not one argument.
pub fn quoting_hint(words: &[String]) -> Option<String> {
    let [verb, rest @ ..] = words else { return None };
    let is_value =
        |place: usize| place > 0 && matches!(rest[place - 1].as_str(), "--shell" | "--cwd" | "--conversation");
    let start = (0..rest.len()).find(|&place| !rest[place].starts_with('-') && !is_value(place))?;
    if !matches!(verb.as_str(), "check" | "explain") || rest[start].contains(' ') || start + 1 == rest.len() {
        return None;
    }
    let command = shlex::try_join(rest[start..].iter().map(String::as_str)).ok()?;
    let line = shlex::try_join(words[..start + 1].iter().chain([&command]).map(String::as_str)).ok()?;
    let line = for_display(&line, usize::MAX);
    Some(format!("the command must be one argument, so put it in quotes:\n\n  shellwarden {line}\n"))
}

/// Whether any command was blocked. A line that cannot be read gets a block of its own, and the rest go on.
fn batch(mut checker: Checker, shell: Shell, folder: &Path, out: &mut impl Write) -> io::Result<bool> {
    let mut input = BufReader::with_capacity(64 << 10, io::stdin().lock());
    let (mut bytes, mut number, mut blocked) = (Vec::new(), 0, false);
    loop {
        // A caller that waits for each answer before it sends more must get it, and may then run the command.
        if input.buffer().is_empty() {
            out.flush()?;
            checker.git = GitAnswers::default();
        }
        bytes.clear();
        if input.read_until(b'\n', &mut bytes)? == 0 {
            return Ok(blocked);
        }
        number += 1;
        let text = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0;
        if text.trim_ascii().is_empty() {
            continue;
        }
        let ((verdict, outlook), id) = match serde_json::from_str::<Line>(&text) {
            Ok(line) => {
                let folder = line.cwd.map_or(folder.into(), |cwd| std::borrow::Cow::Owned(folder.join(cwd)));
                (checker.check(&line.command, line.shell.unwrap_or(shell), &folder), line.id)
            }
            Err(error) => {
                let cause = Unjudged::Payload(format!("input line {number} is no command: {error}"));
                ((cause.into(), Outlook::default()), None)
            }
        };
        blocked |= verdict.blocks();
        write_json(&verdict, outlook, id, out)?;
    }
}

fn write_json(
    verdict: &Verdict,
    outlook: Outlook,
    id: Option<serde_json::Value>,
    out: &mut impl Write,
) -> io::Result<()> {
    let name = match verdict.level() {
        Level::Off => "pass".into(),
        level => level.to_string(),
    };
    serde_json::to_writer(
        &mut *out,
        &Answer { id, verdict: name, message: verdict.message(), findings: &verdict.findings, outlook },
    )?;
    writeln!(out)
}
