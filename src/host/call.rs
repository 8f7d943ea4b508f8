//! What a tool call would do, whichever host's tool it is.

use std::borrow::Cow;

use super::json::{self, Object};
use super::patch;
use crate::judge::{self, Judgement};
use crate::limits::Unjudged;
use crate::policy::Policy;
use crate::syntax::Shell;
use crate::trace::{Action, FileChange};
use crate::world::Context;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Call {
    Script(String, Shell),
    Argv(Vec<String>),
    Changes(Vec<FileChange>),
}

impl Call {
    /// Reads a tool's arguments from their JSON. `None` for a tool that is not ours.
    pub fn read(tool: &str, input: &str, shell: Shell) -> Result<Option<Self>, Unjudged> {
        let fields = Object::read(input).0;
        let (call, needed) = match tool {
            "Monitor" if fields.has(&["ws"]) && !fields.has(&["command"]) => return Ok(None),
            "Bash" | "bash" | "Monitor" | "shell" | "shell_command" | "exec_command" | "run_shell_command" => {
                (command(&fields, shell), "command")
            }
            "PowerShell" | "powershell" => (command(&fields, Shell::Powershell), "command"),
            "Edit" | "str_replace_editor" if fields.text(&["command"]).is_some_and(|verb| verb == "view") => {
                return Ok(None);
            }
            "Write" | "Edit" | "MultiEdit" | "write_file" | "replace" | "create" | "edit" | "str_replace_editor" => {
                // Under Claude's names for its tools, Copilot sends a patch as an `Edit`.
                (file_changes(&fields).or_else(|| patch_changes(input, &fields)).map(Self::Changes), "file")
            }
            "apply_patch" => (patch_changes(input, &fields).map(Self::Changes), "patch"),
            _ => return Ok(None),
        };
        call.map(Some).ok_or_else(|| Unjudged::Payload(format!("the host's payload for `{tool}` lacks its {needed}")))
    }

    /// Judges the call, and then what any patch that it applies would change.
    pub fn examine(&self, policy: &Policy, context: &Context) -> Judgement {
        let action = match self {
            Self::Script(text, shell) => Action::Script(text, (*shell).into()),
            Self::Argv(words) => Action::Argv(words),
            Self::Changes(changes) => Action::Changes(changes),
        };
        let mut judgement = judge::examine(action, policy, context);
        let patched = judgement.trace.as_ref().map(patch::applied_in).unwrap_or_default();
        if !patched.is_empty() {
            judgement.add(judge::examine(Action::Changes(&patched), policy, context).verdict);
        }
        judgement
    }

    /// The call for people, not yet masked. Files are named without their content.
    pub fn show(&self) -> Cow<'_, str> {
        let show_change = |change: &FileChange| match change {
            FileChange::Write { path, .. } => format!("write {path}"),
            FileChange::Edit { path, .. } => format!("edit {path}"),
            FileChange::Delete { path } => format!("delete {path}"),
        };
        match self {
            Self::Script(text, _) => text.into(),
            Self::Argv(words) => {
                shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" ")).into()
            }
            Self::Changes(changes) => {
                let mut lines: Vec<_> = changes.iter().map(show_change).collect();
                lines.dedup();
                lines.join("\n").into()
            }
        }
    }
}

fn command(fields: &Object, shell: Shell) -> Option<Call> {
    let command = fields.json(&["command", "cmd"])?;
    if let Some(text) = json::text(command) {
        return Some(Call::Script(text.into_owned(), shell));
    }
    let words = json::items(command)?.map(|word| Some(json::text(word)?.into_owned())).collect::<Option<Vec<_>>>()?;
    match words.as_slice() {
        [] => None,
        [program, text] if patch::PROGRAMS.contains(&program.as_str()) => Some(Call::Changes(patch::changes(text))),
        _ => Some(Call::Argv(words)),
    }
}

fn file_changes(fields: &Object) -> Option<Vec<FileChange>> {
    let path = fields.text(&["file_path", "path"])?.into_owned();
    if let Some(content) = fields.text(&["content", "file_text"]) {
        return Some(vec![FileChange::Write { path, content: content.into_owned() }]);
    }
    let edit = |fields: &Object| FileChange::Edit {
        path: path.clone(),
        old: fields.text(&["old_string", "old_str"]).unwrap_or_default().into_owned(),
        new: fields.text(&["new_string", "new_str"]).unwrap_or_default().into_owned(),
    };
    Some(match fields.json(&["edits"]).and_then(json::items) {
        Some(edits) => edits.map(|json| edit(&Object::read(json).0)).collect(),
        None => vec![edit(fields)],
    })
}

fn patch_changes(input: &str, fields: &Object) -> Option<Vec<FileChange>> {
    let value = fields.json(&["command", "cmd", "input", "patch"]).unwrap_or(input);
    let text = json::text(value).or_else(|| json::text(json::items(value)?.last()?))?;
    Some(patch::changes(&text))
}
