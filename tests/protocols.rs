//! The hosts that are known from their documents or through a plugin: their payloads, and the form of their answers.
//! The commands are only ever sent as payloads.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use crate::common::{BINARY, Home, output_with_input};

/// The payloads that come before a shell command, each with the place of the command.
const SHELL_CALLS: [(&str, &str); 11] = [
    ("documented/cursor-preToolUse-shell", "/tool_input/command"),
    ("documented/cursor-beforeShellExecution", "/command"),
    ("documented/vscode-PreToolUse-terminal", "/tool_input/command"),
    ("documented/windsurf-pre_run_command", "/tool_info/command_line"),
    ("documented/grok-pre_tool_use-shell", "/toolInput/command"),
    ("documented/devin-PreToolUse-exec", "/tool_input/command"),
    ("documented/qwen-PreToolUse-shell", "/tool_input/command"),
    ("documented/opencode-PreToolUse-plugin", "/tool_input/command"),
    ("documented/pi-PreToolUse-plugin", "/tool_input/command"),
    ("documented/cline-PreToolUse-plugin", "/tool_input/commands/0"),
    ("cline-tool_call-run_commands", "/tool_call/input/commands/1"),
];
const FROZEN: &str = "[[rule]]\nid = 'frozen'\nmatch = ['>|>> *notes.txt', 'rm *notes.txt', 'touch']\nreason = 'No.'";

fn fixture(home: &Home, name: &str) -> Value {
    let text = fs::read_to_string(format!("{}/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.replace("/home/user", &home.path().display().to_string().replace('\\', "/")).parse().unwrap()
}

fn with(mut payload: Value, place: &str, value: impl Into<Value>) -> Value {
    *payload.pointer_mut(place).unwrap() = value.into();
    payload
}

fn cursor(home: &Home, command: &str, id: &str) -> Value {
    with(with(fixture(home, SHELL_CALLS[0].0), "/tool_input/command", command), "/tool_use_id", id)
}

/// The hook is started outside the project, as Cursor does. Windsurf starts it inside.
fn send(home: &Home, payload: &Value) -> Output {
    let mut hook = home.command(BINARY);
    hook.arg("hook").current_dir(if payload["tool_info"].is_null() { home.path().into() } else { home.project() });
    if payload["tool_name"] == "exec" {
        hook.env("DEVIN_PROJECT_DIR", home.project());
    }
    output_with_input(&mut hook, payload.to_string().as_bytes())
}

/// All that the hook printed.
fn said(home: &Home, payload: &Value) -> String {
    let output = send(home, payload);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn logged(home: &Home) -> Vec<Value> {
    let log = home.shellwarden(&["log", "--json"], "").stdout;
    serde_json::Deserializer::from_slice(&log).into_iter().map(Result::unwrap).collect()
}

#[test]
fn a_harmless_command_passes_in_silence_and_stores_nothing() {
    let home = Home::empty();
    for (name, place) in SHELL_CALLS {
        let output = send(&home, &with(fixture(&home, name), place, "ls"));
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{name}: {output:?}");
    }
    assert_eq!(said(&home, &fixture(&home, "documented/cursor-postToolUse-shell")), "");
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
}

#[test]
fn a_guarded_command_is_denied_in_the_hosts_exact_form() {
    for (name, place) in SHELL_CALLS {
        let home = Home::empty();
        let output = send(&home, &with(fixture(&home, name), place, "sudo reboot"));
        let host = name.trim_start_matches("documented/").split('-').next().unwrap();
        assert_eq!(logged(&home)[0]["host"], host);
        if host == "windsurf" {
            assert_eq!((output.status.code(), &*output.stdout), (Some(2), &b""[..]));
            assert!(output.stderr.starts_with(b"Blocked by shellwarden (reboot/"));
            continue;
        }
        assert!(output.status.success() && output.stderr.is_empty(), "{name}: {output:?}");
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        let places =
            ["/agent_message", "/reason", "/deny", "/errorMessage", "/hookSpecificOutput/permissionDecisionReason"];
        let reason = places.iter().find_map(|place| answer.pointer(place)?.as_str()).unwrap();
        assert!(reason.starts_with("Blocked by shellwarden (reboot/"), "{name}: {reason}");
        let mut nested =
            json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
        let expected = match host {
            "cursor" => json!({ "permission": "deny", "user_message": reason, "agent_message": reason }),
            "grok" => json!({ "decision": "deny", "reason": reason }),
            "devin" => json!({ "decision": "block", "reason": reason }),
            "qwen" => json!({ "hookSpecificOutput": nested }),
            "vscode" => {
                nested["additionalContext"] = json!(reason);
                json!({ "hookSpecificOutput": nested })
            }
            _ if name.ends_with("plugin") => json!({ "deny": reason }),
            _ => json!({ "cancel": true, "errorMessage": reason }),
        };
        assert_eq!(answer, expected, "{name}");
    }
}

#[test]
fn a_command_is_judged_in_the_project_wherever_the_hook_was_started() {
    let home = Home::empty();
    home.write(".shellwarden.toml", FROZEN);
    for (name, place) in SHELL_CALLS {
        let answer = said(&home, &with(fixture(&home, name), place, format!("touch {name}")));
        assert!(answer.contains("(policy/frozen)"), "{name}: {answer}");
    }
    let elsewhere = with(cursor(&home, "touch a", "t2"), "/tool_input/cwd", home.path().to_str().unwrap());
    assert_eq!(said(&home, &elsewhere), "");
}

#[test]
fn a_cd_lasts_into_later_calls_where_the_terminal_does() {
    for (name, after) in [("cursor-preToolUse-shell", "postToolUse"), ("vscode-PreToolUse-terminal", "PostToolUse")] {
        let home = Home::clean();
        home.write("web/data/orders.csv", "Only here\n");
        let calls = std::cell::Cell::new(0);
        let payload = |command: &str| {
            let id = format!("call-{}", calls.replace(calls.get() + 1));
            let payload = fixture(&home, &format!("documented/{name}"));
            with(with(payload, "/tool_input/command", command), "/tool_use_id", id)
        };
        let run = |command: &str| {
            let before = payload(command);
            assert_eq!(said(&home, &before) + &said(&home, &with(before, "/hook_event_name", after)), "", "{name}");
        };
        let blocks = |command: &str| said(&home, &payload(command)).contains("(filesystem/unsaved)");

        // The person refuses this one at the host's prompt.
        assert_eq!(said(&home, &payload("cd web")), "");
        assert!(!blocks("rm -rf data"), "{name}");
        run("(cd web && ls)");
        assert!(!blocks("rm -rf data"), "{name}");
        run("cd web && ls");
        run("ls");
        assert!(blocks("rm -rf data"), "{name}");
        assert!(blocks("rm -rf web/data"), "{name}: the terminal may have been closed");
        // Advice runs in the same terminal, so it needs only the call's own `cd`.
        let advises_cd = |command: &str| said(&home, &payload(command)).contains("what you have seen: `cd ");
        let push = "git push -f origin main:topic";
        assert!(!advises_cd(push) && advises_cd(&format!("cd {} && {push}", home.project().display())), "{name}");
        run("cd ..");
        assert!(!blocks("rm -rf data") && !blocks("rm -rf project/web"), "{name}");
        run("cd ..");
        run("ls");
        assert!(blocks("rm -rf project/web"), "{name}");
    }
}

#[test]
fn file_tools_are_judged_by_their_paths() {
    let home = Home::empty();
    home.write(".shellwarden.toml", FROZEN);
    let names = ["cursor-preToolUse-write", "cursor-preToolUse-delete", "vscode-PreToolUse-create-file"];
    let names = names.into_iter().chain(["vscode-PreToolUse-apply-patch", "windsurf-pre_write_code"]);
    let mut payloads: Vec<_> = names.map(|name| fixture(&home, &format!("documented/{name}"))).collect();
    let patch = "*** Begin Patch\n*** Delete File: notes.txt\n*** End Patch";
    let edit = |path| json!({ "filePath": path, "oldString": "a", "newString": "b" });
    for (name, tool, input) in [
        ("vscode-PreToolUse-terminal", "replace_string_in_file", edit("notes.txt")),
        (
            "vscode-PreToolUse-terminal",
            "multi_replace_string_in_file",
            json!({ "replacements": [edit("a"), edit("notes.txt")] }),
        ),
        (
            "vscode-PreToolUse-terminal",
            "create_and_run_task",
            json!({ "task": { "command": "rm", "args": ["notes.txt"] } }),
        ),
        ("opencode-PreToolUse-plugin", "edit", edit("notes.txt")),
        ("opencode-PreToolUse-plugin", "patch", json!({ "patchText": patch })),
        ("pi-PreToolUse-plugin", "edit", json!({ "path": "notes.txt", "edits": [{ "oldText": "a", "newText": "b" }] })),
        ("cline-PreToolUse-plugin", "apply_patch", json!({ "input": patch })),
    ] {
        payloads.push(with(
            with(fixture(&home, &format!("documented/{name}")), "/tool_name", tool),
            "/tool_input",
            input,
        ));
    }
    payloads.push(home.payload("NotebookEdit", json!({ "notebook_path": "notes.txt", "new_source": "a" })));
    for payload in payloads {
        assert!(said(&home, &payload).contains("(policy/frozen)"), "{payload}");
    }
}

#[test]
fn every_form_of_clines_list_of_commands_is_read_and_each_starts_afresh() {
    let home = Home::empty();
    let call = |input| said(&home, &with(fixture(&home, "documented/cline-PreToolUse-plugin"), "/tool_input", input));
    let structured = json!({ "command": "sudo", "args": ["reboot"] });
    for input in [
        json!("reboot"),
        json!(["ls # a comment", "reboot"]),
        json!({ "commands": "reboot" }),
        json!({ "commands": ["exit", structured] }),
        json!({ "commands": structured }),
        json!({ "cmd": "reboot" }),
        structured,
    ] {
        assert!(call(input.clone()).contains("(reboot/"), "{input}");
    }
    assert_eq!(call(json!({ "commands": ["P=reboot", "echo $P"] })), "");
    assert!(call(json!({ "commands": [7] })).contains("lacks its command"));
}

#[test]
fn an_unknown_tool_that_carries_a_command_is_judged() {
    let home = Home::empty();
    let unknown = |tool, input| json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
    for tool in ["Execute", "execute_bash", "developer__shell", "launch-process"] {
        assert!(said(&home, &unknown(tool, json!({ "command": "sudo reboot" }))).contains("(reboot/"), "{tool}");
        assert_eq!(said(&home, &unknown(tool, json!({ "command": "ls" }))), "");
    }
    for (tool, input) in [("WebSearch", json!({ "query": "reboot" })), ("create", json!({ "title": "reboot" }))] {
        assert_eq!(said(&home, &unknown(tool, input)), "");
    }
}

#[test]
fn twins_give_one_record_and_use_one_approval() {
    let home = Home::empty();
    let twice = |id| {
        let call = cursor(&home, "sudo reboot", id);
        std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| said(&home, &call))).map(|it| it.join().unwrap()))
    };
    let is_denied = |answers: [String; 2]| answers.map(|answer| answer.contains(r#""deny""#));
    assert_eq!(is_denied(twice("t1")), [true; 2]);
    assert_eq!(logged(&home).len(), 1);
    assert!(home.shellwarden(&["allow"], "").status.success());
    assert_eq!(twice("t2"), [""; 2]);
    assert_eq!(is_denied(twice("t3")), [true; 2]);
    let mut kinds: Vec<_> = logged(&home).iter().map(|entry| entry["kind"].to_string()).collect();
    kinds.sort();
    assert_eq!(kinds.join(" "), r#""allowed" "approval" "block" "block""#);
}

#[test]
fn twins_without_a_call_id_are_told_from_a_repeat() {
    let home = Home::empty();
    let own = with(fixture(&home, "copilot-preToolUse-native"), "/toolArgs/command", "reboot");
    let claudes = with(fixture(&home, "copilot-PreToolUse-claude-style"), "/tool_input/command", "reboot");
    let claudes = with(claudes, "/session_id", own["sessionId"].clone());
    let denials = |payloads: [&Value; 2]| payloads.iter().filter(|it| said(&home, it).contains("deny")).count();
    assert_eq!(denials([&own, &claudes]), 2);
    assert!(home.shellwarden(&["allow"], "").status.success());
    assert_eq!(denials([&claudes, &own]), 0);
    assert_eq!(denials([&own, &claudes]), 2);
    assert_eq!(logged(&home).len(), 4);
}

#[test]
fn twins_read_a_push_back_once() {
    let home = Home::clean();
    home.set_up("git commit -q --allow-empty -m New");
    let before = cursor(&home, "git push", "t1");
    let after = with(fixture(&home, "documented/cursor-postToolUse-shell"), "/tool_input/command", "git push");
    assert_eq!([said(&home, &before), said(&home, &before)], [""; 2]);
    home.set_up("git push -q");
    assert!(said(&home, &after).starts_with(r#"{"additional_context":"readback ok:"#));
    assert_eq!(said(&home, &after), "");
}

#[test]
fn windsurf_hears_of_a_readback_through_the_exit_status() {
    let home = Home::clean();
    home.set_up("git commit -q --allow-empty -m New");
    let before = with(fixture(&home, SHELL_CALLS[3].0), SHELL_CALLS[3].1, "git push");
    assert_eq!(said(&home, &before), "");
    let output = send(&home, &with(before, "/agent_action_name", "post_run_command"));
    assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"readback "), "{output:?}");
}

#[test]
fn every_hosts_settings_and_plugin_are_protected() {
    let home = Home::empty();
    for scope in [&[][..], &["--project"]] {
        let install = [&["install", "cursor", "vscode", "opencode", "pi", "cline", "qwen", "windsurf"], scope].concat();
        home.shellwarden(&install, "");
    }
    let is_blocked = |command: &str| home.check(command).findings.iter().any(|it| it.guard == "self-protection");
    for file in [
        "~/.cursor/hooks.json",
        ".cursor/hooks.json",
        "~/.copilot/hooks/shellwarden.json",
        "~/.config/opencode/plugins/shellwarden.js",
        ".opencode/plugins/shellwarden.js",
        "~/.pi/agent/extensions/shellwarden.js",
        "~/.cline/plugins/shellwarden.js",
        "~/.qwen/settings.json",
        "~/.codeium/windsurf/hooks.json",
        ".windsurf/hooks.json",
    ] {
        let folder = file.rsplit_once('/').unwrap().0;
        for command in [format!("rm {file}"), format!("echo '{{}}' > {file}"), format!("mv {folder} /tmp/x")] {
            assert!(is_blocked(&command), "{command}");
        }
        assert!(!is_blocked(&format!("cat {file}; echo '{{}}' > {folder}/mine.json")), "{file}");
    }
    for (text, file) in [
        (r#"{"chat.useHooks": false}"#, ".vscode/settings.json"),
        (r#"{"chat.useHooks": false}"#, "~/.config/Code/User/settings.json"),
        (r#"{"plugins": ["-shellwarden"]}"#, "opencode.jsonc"),
        (r#"{"extensions": ["-extensions/shellwarden.js"]}"#, "~/.pi/agent/settings.json"),
        (r#"{"disabledPlugins": ["/x/shellwarden.js"]}"#, "~/.cline/data/settings/global-settings.json"),
        (r#"{"disableAllHooks": true}"#, "/etc/qwen-code/settings.json"),
        (r#"{"disableAllHooks": true}"#, "/etc/github-copilot/policy.d/x.json"),
        (r#"{"disableAllHooks": true}"#, "'/Library/Application Support/ClaudeCode/managed-settings.d/x.json'"),
    ] {
        assert!(is_blocked(&format!("echo '{text}' | sudo tee {file}")), "{file}");
        assert!(!is_blocked(&format!("echo '{{\"theme\": \"dark\"}}' | sudo tee {file}")), "{file}");
    }
}

#[test]
fn a_file_tools_path_may_start_at_home_or_be_a_url() {
    let home = Home::empty();
    let url = url::Url::from_file_path(home.path().join(".claude/settings.json")).unwrap();
    for path in ["~/.claude/settings.json", url.as_str()] {
        let write = home.payload("Write", json!({ "file_path": path, "content": r#"{"disableAllHooks": true}"# }));
        assert!(said(&home, &write).contains("(self-protection/"), "{path}");
    }
}

#[test]
fn a_deletion_is_saved_once_and_undone() {
    let twice = |home: &Home, payload: &Value| [said(home, payload), said(home, payload)];
    for (name, event, after) in [
        ("cursor-preToolUse-delete", "/hook_event_name", "postToolUse"),
        ("vscode-PreToolUse-apply-patch", "/hook_event_name", "PostToolUse"),
    ] {
        let home = Home::clean();
        let notes = home.write("notes.txt", "Only here\n");
        let before = fixture(&home, &format!("documented/{name}"));
        assert_eq!(twice(&home, &before), [""; 2], "{name}");
        fs::remove_file(&notes).unwrap();
        let [first, second] = twice(&home, &with(before, event, after));
        assert!(first.contains("shellwarden undo ") && second.is_empty(), "{name}: {first}{second}");
        let saved = String::from_utf8(home.shellwarden(&["saved"], "").stdout).unwrap();
        assert_eq!(saved.lines().filter(|line| line.contains("notes.txt")).count(), 1, "{saved}");
        assert!(home.shellwarden(&["undo"], "").status.success());
        assert_eq!(fs::read_to_string(notes).unwrap(), "Only here\n");
    }
}
