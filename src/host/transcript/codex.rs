//! Codex writes what the model asked for and, in newer versions, also what was run. Each command counts once.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use jsonc_parser::cst::CstRootNode;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::PastCall;
use crate::agents::CODEX;
use crate::judge::Call;
use crate::syntax::Shell;
use crate::syntax::patch;
use crate::world::paths;

/// A row with a call, or with the folder of those that follow, holds one of these.
pub const MARKS: &[&str] =
    &[r#"_call""#, r#"CommandExecution""#, r#"exec_command_end""#, r#"session_meta""#, r#"turn_context""#, "<cwd>"];
const ROW_KINDS: [&str; 6] =
    ["session_meta", "turn_context", "response_item", "event_msg", "function_call", "local_shell_call"];
/// How many requests are remembered while their runs are awaited. Most runs are written two rows later.
const AWAITED: usize = 256;

/// A row, or anything inside one that is of interest: the formats differ mostly in how deep these lie.
#[derive(Deserialize)]
struct Item<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    timestamp: Option<String>,
    #[serde(borrow)]
    payload: Option<Box<Item<'a>>>,
    item: Option<Box<Item<'a>>>,
    items: Option<Vec<Item<'a>>>,
    name: Option<String>,
    cwd: Option<String>,
    arguments: Option<&'a RawValue>,
    action: Option<&'a RawValue>,
    input: Option<&'a RawValue>,
    command: Option<&'a RawValue>,
    source: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "cmd")]
    command: Words,
    #[serde(alias = "working_directory")]
    workdir: Option<String>,
    shell: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Words {
    Text(String),
    Argv(Vec<String>),
}

#[derive(Default)]
pub struct Conversation {
    cwd: Option<String>,
    /// Hashes of the commands that were asked for and have not been seen to run.
    awaited: VecDeque<u64>,
    hasher: RandomState,
}

pub fn has_written(row: &serde_json::Value) -> bool {
    let is_known = |kind| ROW_KINDS.contains(&kind);
    row["type"].as_str().is_some_and(is_known) || row["record_type"].is_string() || row.get("instructions").is_some()
}

impl Conversation {
    pub fn calls(&mut self, row: &str) -> serde_json::Result<Vec<PastCall>> {
        let mut row: Item = serde_json::from_str(row)?;
        let time = row.timestamp.take();
        let mut calls = Vec::new();
        for item in row.items.take().unwrap_or_else(|| vec![row]) {
            let found = self.commands(item)?.into_iter();
            calls.extend(found.map(|(call, cwd)| PastCall {
                host: &CODEX,
                call,
                cwd,
                time: time.clone(),
                subagent_call: None,
            }));
        }
        Ok(calls)
    }

    fn commands(&mut self, row: Item) -> serde_json::Result<Vec<(Call, Option<PathBuf>)>> {
        if matches!(row.kind.as_deref(), Some("session_meta" | "turn_context")) {
            self.cwd = row.payload.and_then(|payload| payload.cwd).or(self.cwd.take());
            return Ok(Vec::new());
        }
        let item = row.payload.as_deref().unwrap_or(&row);
        let item = item.item.as_deref().unwrap_or(item);
        let mut patches = Vec::new();
        let requests = match (item.kind.as_deref().unwrap_or_default(), item.name.as_deref().unwrap_or_default()) {
            ("function_call", "shell" | "container.exec" | "shell_command" | "exec_command") => {
                vec![serde_json::from_str(&parse::<String>(item.arguments)?)?]
            }
            ("local_shell_call", _) => vec![parse(item.action)?],
            ("custom_tool_call", "exec") => {
                let script = parse::<String>(item.input)?;
                patches.extend(literal_patches(&script));
                literal_requests(&script).collect()
            }
            ("custom_tool_call", "apply_patch") => {
                patches.push(parse(item.input)?);
                Vec::new()
            }
            ("CommandExecution" | "exec_command_end", _) => return Ok(self.unannounced(item)?.into_iter().collect()),
            ("message", _) => {
                self.cwd = self.cwd.take().or_else(|| folder_told(item));
                Vec::new()
            }
            _ => Vec::new(),
        };
        let mut commands: Vec<_> = requests.into_iter().filter_map(|request| self.resolve(request)).collect();
        self.awaited.extend(commands.iter().map(|(call, _)| self.hasher.hash_one(call.show())));
        self.awaited.drain(..self.awaited.len().saturating_sub(AWAITED));
        let cwd = self.cwd.as_deref().map(|cwd| PathBuf::from(plain_path(cwd)));
        commands.extend(patches.iter().map(|patch| (Call::Changes(patch::changes(patch)), cwd.clone())));
        Ok(commands)
    }

    /// A run that no request has shown: one that a script put together. The person's own `!command` passes no hook.
    fn unannounced(&mut self, run: &Item) -> serde_json::Result<Option<(Call, Option<PathBuf>)>> {
        if run.source.is_some_and(|source| source.get() == r#""user_shell""#) {
            return Ok(None);
        }
        let found = self.resolve(Arguments { command: parse(run.command)?, workdir: run.cwd.clone(), shell: None });
        Ok(found.filter(|(call, _)| {
            let identity = self.hasher.hash_one(call.show());
            let request = self.awaited.iter().position(|&awaited| awaited == identity);
            request.and_then(|place| self.awaited.remove(place)).is_none()
        }))
    }

    fn resolve(&self, Arguments { command, workdir, shell }: Arguments) -> Option<(Call, Option<PathBuf>)> {
        let folders = [self.cwd.as_deref(), workdir.as_deref()].into_iter().flatten().map(plain_path);
        let cwd = folders.reduce(|outer, inner| paths::resolve(&outer, &inner));
        let usual = if cwd.as_deref().is_some_and(paths::has_drive) { Shell::Powershell } else { Shell::Bash };
        let command = match command {
            Words::Text(text) => Call::Script(text, shell.as_deref().and_then(shell_named).unwrap_or(usual)),
            Words::Argv(mut words) => match &words[..] {
                [program, .., text] if patch::PROGRAMS.contains(&&**program) => Call::Changes(patch::changes(text)),
                [program, .., flag, _]
                    if let Some(shell) = shell_named(program)
                        && matches!(&**flag, "-c" | "-lc" | "-Command") =>
                {
                    Call::Script(words.pop()?, shell)
                }
                _ => Call::Argv(words),
            },
        };
        Some((command, cwd.map(PathBuf::from)))
    }
}

fn parse<'a, T: Deserialize<'a>>(json: Option<&'a RawValue>) -> serde_json::Result<T> {
    serde_json::from_str(json.map_or("null", RawValue::get))
}

fn shell_named(program: &str) -> Option<Shell> {
    match program.rsplit(['/', '\\']).next()?.to_ascii_lowercase().trim_end_matches(".exe") {
        "bash" | "zsh" | "sh" => Some(Shell::Bash),
        "pwsh" | "powershell" => Some(Shell::Powershell),
        _ => None,
    }
}

/// Newer versions write a folder as a `file:` URL.
fn plain_path(folder: &str) -> String {
    let path = if folder.starts_with("file:") {
        url::Url::parse(folder).ok().and_then(|url| url.to_file_path().ok())
    } else {
        None
    };
    let path = path.map_or_else(|| folder.into(), |path| paths::from_native(&path));
    path.strip_prefix('/').filter(|rest| paths::has_drive(rest)).unwrap_or(&path).into()
}

/// The oldest rows have no folder but the one that the model was told.
fn folder_told(message: &Item) -> Option<String> {
    let content: serde_json::Value = parse(message.content).ok()?;
    Some(content[0]["text"].as_str()?.split_once("<cwd>")?.1.split_once("</cwd>")?.0.into())
}

/// The calls in a code-mode script whose arguments are written out. A call that a hook denied is nowhere else.
fn literal_requests(script: &str) -> impl Iterator<Item = Arguments> {
    script.split("tools.exec_command(").skip(1).filter_map(|rest| {
        let mut scanner = Scanner::new(rest, &ScannerOptions::default());
        while scanner.scan().ok()?? != Token::CloseBrace {}
        let object = CstRootNode::parse(&rest[..scanner.token_end()], &ParseOptions::default()).ok()?;
        serde_json::from_value(object.to_serde_value()?).ok()
    })
}

fn literal_patches(script: &str) -> impl Iterator<Item = String> {
    script.split("tools.apply_patch(").skip(1).filter_map(|rest| {
        match Scanner::new(rest, &ScannerOptions::default()).scan().ok()?? {
            Token::String(text) => Some(text.into_owned()),
            _ => None,
        }
    })
}
