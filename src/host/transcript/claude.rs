//! Claude Code writes each message as a row, with the folder that it was sent in.

use std::iter;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::PastCall;
use crate::agents::CLAUDE;
use crate::host::payload::OtherTool;
use crate::host::{call, mcp};
use crate::syntax::Shell;
use crate::trace::Action;
use crate::world::Context;

/// A row with a call holds one of these. Inside a string their quotes would be escaped.
pub const MARKS: &[&str] = &[r#""tool_use""#];
/// A transcript may hold only these.
const OTHER_ROWS: [&str; 4] = ["summary", "file-history-snapshot", "queue-operation", "progress"];

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(borrow)]
    message: Option<Message<'a>>,
    /// In a `progress` row, where some releases keep a subagent's messages.
    data: Option<&'a RawValue>,
    cwd: Option<PathBuf>,
    timestamp: Option<String>,
    #[serde(default, rename = "isSidechain")]
    is_sidechain: bool,
}

#[derive(Deserialize)]
struct Progress<'a> {
    #[serde(borrow)]
    message: Option<Row<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    /// Text, or a list of blocks.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Block<'a> {
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

pub fn has_written(row: &Value) -> bool {
    match row["type"].as_str() {
        Some("assistant" | "user") => row["message"].get("content").is_some(),
        Some(kind) => OTHER_ROWS.contains(&kind),
        None => false,
    }
}

pub fn calls(row: &str) -> serde_json::Result<Vec<PastCall>> {
    let row: Row = serde_json::from_str(row)?;
    let nested = row.data.and_then(|data| serde_json::from_str::<Progress>(data.get()).ok()?.message?.message);
    let is_subagent = row.is_sidechain || nested.is_some();
    let content = nested.or(row.message).and_then(|message| message.content).map(RawValue::get);
    let blocks: Vec<Block> = serde_json::from_str(content.filter(|json| json.starts_with('[')).unwrap_or("[]"))?;
    let mut calls = Vec::new();
    for block in blocks {
        let call = match (block.name.as_deref(), block.input) {
            (Some(name), Some(input)) if CLAUDE.protocol.tool(name).is_some() => {
                call::read(&CLAUDE.protocol, name, input.get(), Shell::Bash).ok().flatten()
            }
            (Some(name), Some(input)) if name.starts_with(CLAUDE.protocol.mcp_mark) => {
                let called = OtherTool { name: name.into(), arguments: input.get().into() };
                // As with the host's own file tools, what the files held then is not known.
                let call = mcp::read(&called, iter::empty(), Shell::Bash, &Context::new(""));
                call.filter(|call| !matches!(call.action(), Action::Changes(_)))
            }
            _ => None,
        };
        calls.extend(call.map(|call| PastCall {
            host: &CLAUDE,
            call,
            cwd: row.cwd.clone(),
            time: row.timestamp.clone(),
            subagent_call: if is_subagent { block.id } else { None },
        }));
    }
    Ok(calls)
}
