//! The entries that register the hook: those of `hooks.json`, in each host's own form.

use std::path::{Component, Path, PathBuf};
use std::{env, io};

use serde_json::{Map, Value, json};

use crate::host::Host;

const SOURCE: &str = include_str!("../../../hooks.json");
const PROGRAM: &str = env!("CARGO_PKG_NAME");

/// For each event, the one item to stand in its list.
pub type Entries = Map<String, Value>;

/// A host's names for the events around a call, and for its shell tool.
pub struct Names {
    pub before: &'static str,
    pub after: &'static str,
    pub shell: &'static str,
}

impl Host {
    pub(super) fn names(self) -> Names {
        let (before, after, shell) = match self {
            Self::Claude | Self::Codex => ("PreToolUse", "PostToolUse", "Bash"),
            Self::Gemini => ("BeforeTool", "AfterTool", "run_shell_command"),
            Self::Copilot => ("preToolUse", "postToolUse", "bash"),
        };
        Names { before, after, shell }
    }
}

/// This program's absolute path. A link to it is preferred, since package managers keep the link across upgrades.
pub fn own_path() -> io::Result<PathBuf> {
    let real = dunce::canonicalize(env::current_exe()?)?;
    let on_path = which::which_all(PROGRAM).into_iter().flatten();
    let as_called = env::args_os().next().and_then(|name| which::which(name).ok());
    let mut names = on_path.chain(as_called).filter_map(|name| std::path::absolute(name).ok());
    let stable = names.find(|name| {
        !name.components().any(|part| part == Component::ParentDir)
            && dunce::canonicalize(name).is_ok_and(|target| target == real)
    });
    Ok(stable.unwrap_or(real))
}

pub fn entries(host: Host, binary: &Path) -> Entries {
    let source = source();
    let seconds = source["PreToolUse"]["hooks"][0]["timeout"].as_u64().expect("hooks.json sets a timeout");
    let binary = binary.to_string_lossy();
    let command = if cfg!(windows) { for_powershell(&binary) } else { for_sh(&binary) };
    let Names { before, after, shell } = host.names();
    match host {
        Host::Claude | Host::Codex => source
            .into_iter()
            .map(|(event, mut group)| {
                let handler = group["hooks"][0].as_object_mut().expect("hooks.json holds handlers");
                handler.shift_remove("commandWindows");
                handler["command"] = json!(command);
                // On Windows Claude Code's shell is Git Bash or PowerShell, and no quoting suits both.
                if cfg!(windows) && host == Host::Claude {
                    handler["command"] = json!(binary);
                    handler.insert("args".into(), json!(["hook"]));
                }
                (event, group)
            })
            .collect(),
        Host::Gemini => {
            let handler = json!({ "name": PROGRAM, "type": "command", "command": command, "timeout": seconds * 1000 });
            let group = |tools: &str| json!({ "matcher": format!("^({tools})$"), "hooks": [handler] });
            Map::from_iter([
                (before.into(), group(&format!("{shell}|write_file|replace"))),
                (after.into(), group(shell)),
            ])
        }
        Host::Copilot => {
            let handler = |tools: &str| json!({ "type": "command", "matcher": tools, COPILOT_COMMAND: command, "timeoutSec": seconds });
            let shells = format!("{shell}|powershell");
            let guarded = handler(&format!("{shells}|create|edit|str_replace_editor|apply_patch"));
            Map::from_iter([(before.into(), guarded), (after.into(), handler(&shells))])
        }
    }
}

/// Copilot CLI keys a handler's command by the shell that runs it.
const COPILOT_COMMAND: &str = if cfg!(windows) { "powershell" } else { "bash" };

fn source() -> Entries {
    let source: Value = serde_json::from_str(SOURCE).expect("hooks.json is JSON");
    let events = source["hooks"].as_object().into_iter().flatten();
    events.map(|(event, groups)| (event.clone(), groups[0].clone())).collect()
}

fn for_sh(binary: &str) -> String {
    format!("{} hook", shlex::try_quote(binary).expect("a path holds no NUL"))
}

fn for_powershell(binary: &str) -> String {
    // PowerShell takes typographic apostrophes for quotes too.
    let quoted =
        ['\'', '‘', '’'].iter().fold(binary.to_owned(), |text, &mark| text.replace(mark, &format!("{mark}{mark}")));
    format!("& '{quoted}' hook --shell powershell")
}

/// What a handler runs on this system.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookCommand {
    /// Shell text; or a program, if there are `args`.
    pub text: String,
    pub args: Option<Vec<String>>,
}

impl HookCommand {
    pub fn of(host: Host, handler: &Value) -> Option<Self> {
        let (preferred, takes_args) = match host {
            Host::Codex if cfg!(windows) => ("commandWindows", false),
            Host::Copilot if handler["exec"].is_string() => ("exec", true),
            Host::Copilot => (COPILOT_COMMAND, false),
            _ => ("command", host == Host::Claude),
        };
        let text = handler[preferred].as_str().or(handler["command"].as_str())?.to_owned();
        let args = serde_json::from_value(handler["args"].clone()).ok().filter(|_| takes_args);
        Some(Self { text, args })
    }

    /// Whether it starts with `shellwarden hook`, wherever the binary lies and whatever follows.
    pub fn is_ours(&self) -> bool {
        let words = match &self.args {
            Some(args) => [std::slice::from_ref(&self.text), args].concat(),
            None => {
                shlex::Shlex::new(&self.text).skip_while(|word| matches!(&**word, "&" | "try" | "{")).take(2).collect()
            }
        };
        matches!(&words[..], [program, first, ..] if first == "hook" && is_our_program(program))
    }

    /// Whether `install` or `hooks.json` has this very command.
    pub fn is_standard(&self, host: Host) -> bool {
        let installed = own_path().map(|binary| entries(host, &binary)).unwrap_or_default();
        let items = installed.into_iter().chain(source()).map(|(_, item)| item);
        items
            .into_iter()
            .any(|item| handlers(&item).iter().any(|handler| Self::of(host, handler).as_ref() == Some(self)))
    }
}

fn is_our_program(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_renamed = || own_path().is_ok_and(|own| own.file_name().is_some_and(|own| own == name));
    name.to_ascii_lowercase().trim_end_matches(".exe") == PROGRAM || is_renamed()
}

/// The handlers of one item of an event's list: a group of them, or in Copilot CLI a single one.
pub fn handlers(item: &Value) -> &[Value] {
    item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice)
}

pub fn is_ours(host: Host, handler: &Value) -> bool {
    HookCommand::of(host, handler).is_some_and(|command| command.is_ours())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ours(text: &str) -> bool {
        HookCommand { text: text.into(), args: None }.is_ours()
    }

    #[test]
    fn knows_its_own_commands_from_others() {
        assert!(is_ours(&for_sh("/home/o'neil/my $tools/shellwarden")));
        assert!(is_ours(&for_powershell(r"C:\Users\O'Neil\My Tools\ShellWarden.EXE")));
        assert!(is_ours("shellwarden hook --guard reboot"));
        for other in
            ["echo shellwarden hook", "shellwarden log", "/opt/shellwarden/notify hook", "shellwarden-audit hook", "'"]
        {
            assert!(!is_ours(other), "{other}");
        }
    }

    #[test]
    fn quotes_a_path_for_powershell() {
        assert_eq!(for_powershell(r"C:\O'Neil’s $x\s.exe"), r"& 'C:\O''Neil’’s $x\s.exe' hook --shell powershell");
    }
}
