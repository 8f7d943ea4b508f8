//! Turns a call of an MCP tool into the commands or file changes that would do the same, as `guards/tools/` says.

mod arguments;

use arguments::Arguments;

use super::payload::OtherTool;
use crate::catalog::{Decoded, Table};
use crate::judge::Call;
use crate::programs::wildcard_matches;
use crate::schema::{Tool, plain_tool_name};
use crate::syntax::{FileChange, Shell};
use crate::world::Context;

type Entry = Tool;

/// By the last word of each name, so that an unknown tool decodes nothing.
static BUILT_IN: Table<Entry> = include!(concat!(env!("OUT_DIR"), "/tools.rs"));

/// `None` for a tool that is not described, or does nothing that is guarded.
/// A built-in description comes first, so that a project's file cannot hide what a tool does.
pub fn read<'a>(
    called: &OtherTool,
    declared: impl Iterator<Item = &'a Tool>,
    shell: Shell,
    context: &Context,
) -> Option<Call> {
    let name = plain_tool_name(&called.name);
    let built_in = name.rsplit('_').flat_map(|word| BUILT_IN.get(word).bare()).map(|row| -> &'a Tool { row.entry() });
    let named = |tool: &'a Tool| Some((tool, tool.names().find_map(|end| split_name(&name, &end))?));
    let mut candidates = built_in.chain(declared).filter_map(named).peekable();
    candidates.peek()?;
    let arguments = Arguments::new(&called.arguments);
    let (tool, (server, own_name)) = candidates.find(|(tool, _)| arguments.pass(&tool.tests))?;
    let reading = Reading { tool, server, own_name, arguments };
    let does = if tool.file.is_empty() { reading.commands(shell) } else { reading.changes(context) }?;
    let is_private = !tool.publishes.is_empty();
    Some(Call::Tool {
        name: called.name.to_string(),
        arguments: canonical(&called.arguments),
        does: does.into(),
        is_private,
    })
}

/// The server's name and the tool's own, if that is `end`.
fn split_name<'a>(name: &'a str, end: &str) -> Option<(String, &'a str)> {
    let mut starts = [0].into_iter().chain(name.match_indices('_').map(|(at, _)| at + 1));
    let (server, own) = name.split_at(starts.find(|&start| wildcard_matches(end, &name[start..], false))?);
    let server = server.strip_prefix("mcp_").unwrap_or(server).trim_matches('_').replace('_', "-");
    Some((if server.is_empty() { "mcp".into() } else { server }, own))
}

/// The same for the same arguments in any order.
fn canonical(arguments: &str) -> String {
    let sorted = serde_json::from_str(arguments).map(|mut value: serde_json::Value| {
        value.sort_all_objects();
        value.to_string()
    });
    sorted.unwrap_or_else(|_| arguments.into())
}

struct Reading<'a> {
    tool: &'a Tool,
    server: String,
    own_name: &'a str,
    arguments: Arguments<'a>,
}

impl Reading<'_> {
    fn commands(&self, shell: Shell) -> Option<Call> {
        let Self { tool, arguments, server, own_name } = self;
        let mut lines = Vec::new();
        let statements = arguments.list(&tool.sql);
        if !statements.is_empty() {
            // With no name at all, PGDATABASE would seem to choose the database.
            let database = arguments.text(&tool.database).unwrap_or_else(|| "default".into());
            let start = ["psql".into(), format!("--host={server}"), format!("--dbname={database}")];
            lines.push(line(start.into_iter().chain(statements.into_iter().flat_map(|text| ["-c".into(), text]))));
        }
        if !tool.like.is_empty() {
            let words = shlex::split(&tool.like)?.into_iter().flat_map(|word| self.fill(&word));
            lines.push(with_input(line(words), &arguments.texts(&tool.input)));
        }
        let own_words = |program: &str| [program, server, own_name].map(String::from);
        if !tool.publishes.is_empty() {
            lines.push(with_input(line(own_words("mcp-publish")), &arguments.all(&tool.publishes)));
        }
        if !tool.destroys.is_empty() {
            lines.push(line(own_words("mcp-destroy").into_iter().chain(arguments.all(&tool.destroys))));
        }
        let (mut scripts, folder) = (arguments.list(&tool.script), arguments.text(&tool.folder));
        let shell = if tool.is_powershell { Shell::Powershell } else { shell };
        if lines.is_empty() && scripts.len() == 1 && folder.is_none() {
            return Some(Call::Script(scripts.remove(0), shell));
        }
        // Each runs in a shell of its own.
        let program = if tool.is_powershell { "pwsh" } else { "bash" };
        let start = folder.iter().flat_map(|folder| ["env", "-C", folder]).chain([program, "-c"]).map(String::from);
        lines.extend(scripts.into_iter().map(|script| line(start.clone().chain([script]))));
        (!lines.is_empty()).then(|| Call::Script(lines.join("\n"), Shell::Bash))
    }

    /// A word of `like`: once for each text of its arguments, and so not at all if one is missing.
    fn fill(&self, word: &str) -> Vec<String> {
        let field = word.match_indices('{').find_map(|(open, _)| {
            let (key, after) = word[open + 1..].split_once('}')?;
            key.starts_with(|first: char| first.is_alphabetic() || first == '@').then_some((&word[..open], key, after))
        });
        let Some((before, key, after)) = field else { return vec![word.into()] };
        let texts = if key == "@server" { vec![self.server.clone()] } else { self.arguments.texts(key) };
        let Some(end) = self.fill(after).into_iter().next() else { return Vec::new() };
        texts.iter().map(|text| [before, text, &end].concat()).collect()
    }

    fn changes(&self, context: &Context) -> Option<Call> {
        let Self { tool, arguments, .. } = self;
        let path_in = |argument| {
            let path = arguments.text(argument)?;
            match (path.strip_prefix("~/"), context.home()) {
                (Some(rest), Some(home)) => Some(format!("{home}/{rest}")),
                _ => Some(path),
            }
        };
        let path = path_in(&tool.file)?;
        let changes = if let Some(to) = path_in(&tool.moves_to) {
            vec![FileChange::Move { from: path, to }]
        } else if let Some(content) = arguments.text(&tool.content) {
            vec![FileChange::Write { path, content }]
        } else {
            let (mut olds, mut news) = (arguments.texts(&tool.old).into_iter(), arguments.texts(&tool.new));
            if news.is_empty() {
                news.push(String::new());
            }
            let edit = |new| FileChange::Edit { path: path.clone(), old: olds.next().unwrap_or_default(), new };
            news.into_iter().map(edit).collect()
        };
        Some(Call::Changes(changes))
    }
}

fn line(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().map(|word| quoted(&word)).collect::<Vec<_>>().join(" ")
}

fn with_input(command: String, texts: &[String]) -> String {
    if texts.is_empty() { command } else { format!("{command} <<< {}", quoted(&texts.join("\n"))) }
}

/// No word can hold a NUL.
fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', " ")).unwrap_or_default().into_owned()
}
