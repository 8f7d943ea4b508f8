//! Calls a registered command as its host would, once with a call that must be denied and once with one that must pass.

use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};

use super::places::Owner;
use super::registration::Registration;
use crate::host::Host;
use crate::limits::{DEADLINE, SHELL_DEPTH};
use crate::world::process;

const ANSWER_BYTES: usize = 64 << 10;

/// An error completes a sentence that starts with the command.
pub fn run(host: Host, registration: &Registration) -> Result<(), String> {
    if let Some(reason) = denial(host, registration, "true")? {
        return Err(format!("blocks a harmless command: {reason}"));
    }
    // Any guard can be switched off by the policy, but the limit on depth cannot.
    let too_deep = "eval ".repeat(usize::from(SHELL_DEPTH) + 2) + "true";
    denial(host, registration, &too_deep)?.map(drop).ok_or_else(|| "does not deny the probe".into())
}

/// The reason, if the answer is a denial in the form that this host obeys.
fn denial(host: Host, registration: &Registration, text: &str) -> Result<Option<String>, String> {
    let payload = payload(host, text).to_string();
    let finished =
        process::run(&mut command(registration), payload.as_bytes(), Instant::now() + DEADLINE * 2, ANSWER_BYTES)
            .map_err(|failure| format!("cannot be run: {failure}"))?;
    if !finished.status.success() {
        return Err(format!("fails with {}: {}", finished.status, String::from_utf8_lossy(&finished.stderr).trim()));
    }
    let answer: Value = serde_json::from_slice(&finished.stdout).unwrap_or_default();
    let (decision, reason) = match host {
        Host::Claude | Host::Codex => {
            ("/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/permissionDecisionReason")
        }
        Host::Gemini => ("/decision", "/reason"),
        Host::Copilot => ("/permissionDecision", "/permissionDecisionReason"),
    };
    let reason = answer.pointer(reason).and_then(Value::as_str).map(str::to_owned);
    Ok(reason.filter(|_| answer.pointer(decision).is_some_and(|decision| decision == "deny")))
}

fn command(registration: &Registration) -> Command {
    let text = &*registration.command.text;
    let (program, args) = match &registration.command.args {
        Some(args) => (text, args.iter().map(String::as_str).collect()),
        None if cfg!(windows) => ("powershell", vec!["-NoProfile", "-Command", text]),
        None => ("/bin/sh", vec!["-c", text]),
    };
    let mut command = Command::new(program);
    command.args(args);
    if registration.source.owner == Owner::Plugin {
        command.envs(registration.source.file.ancestors().nth(2).map(|root| ("CLAUDE_PLUGIN_ROOT", root)));
    }
    command
}

fn payload(host: Host, command: &str) -> Value {
    let (names, input) = (host.names(), json!({ "command": command }));
    let mut payload = match host {
        Host::Copilot => json!({ "toolName": names.shell, "toolArgs": input }),
        _ => json!({ "hook_event_name": names.before, "tool_name": names.shell, "tool_input": input }),
    };
    if host == Host::Codex {
        payload["turn_id"] = json!("probe");
    }
    // The hook answers such a call as any other, but keeps no record of it.
    payload["review_only"] = json!(true);
    payload
}
