//! Copilot's Local agent in VS Code. It reads Copilot CLI's hook files, but has its own tools and answers.

use super::protocol::Sign::{Has, Is, Lacks};
use super::protocol::{Answers, Arguments, Key, Protocol, Quirk, Replies, Says, Tool};
use super::setup::{Files, Folder, Format, Json, Matchers, Setup, Trait, Trust};
use super::{Host, copilot};

pub static VSCODE: Host = Host {
    name: "vscode",
    title: "VS Code",
    protocol: Protocol {
        signs: &[
            &[Has("timestamp"), Has("tool_use_id"), Lacks("permission_mode")],
            &[Is("tool_name", "run_in_terminal")],
        ],
        tools: &[
            ("run_in_terminal", Tool::Shell),
            ("create_and_run_task", Tool::MaybeShell),
            ("create_file", Tool::File),
            ("replace_string_in_file", Tool::File),
            ("multi_replace_string_in_file", Tool::File),
            ("insert_edit_into_file", Tool::File),
            ("edit_notebook_file", Tool::File),
            ("apply_patch", Tool::Patch),
            ("read_file", Tool::Reader),
        ],
        arguments: Arguments {
            command: &["command", "task.command"],
            words: &["task.args"],
            folder: &["workspaceFolder"],
            path: &["filePath"],
            old: &["oldString"],
            new: &["newString", "code", "newCode"],
            edits: &["replacements"],
            ..Arguments::USUAL
        },
        mcp_mark: "mcp_",
        answers: Answers::Json(Replies {
            // The reason is shown to the person, and the context to the model.
            deny: &[
                Key::Nested("permissionDecision", Says::Word("deny")),
                Key::Nested("permissionDecisionReason", Says::ToModel),
                Key::Nested("additionalContext", Says::ToModel),
            ],
            ..Replies::USUAL
        }),
        quirks: &[Quirk::LastingTerminal, Quirk::RunsClaudesHooks],
        ..Protocol::USUAL
    },
    setup: Some(Setup {
        program: "code",
        folder: Folder { in_home: ".copilot", moved_by: &[] },
        signs_of_use: &[
            ".config/Code/User/globalStorage/github.copilot-chat",
            "Library/Application Support/Code/User/globalStorage/github.copilot-chat",
            "AppData/Roaming/Code/User/globalStorage/github.copilot-chat",
        ],
        user: Files::only(copilot::USER_FILE),
        project: Files { hook: copilot::PROJECT_FILE, layers: &[], others: &[".vscode/settings.json"] },
        other_settings: &[
            ".config/Code/User/settings.json",
            "Library/Application Support/Code/User/settings.json",
            "AppData/Roaming/Code/User/settings.json",
        ],
        probe: r#"{"hook_event_name": "PreToolUse",
            "tool_name": "run_in_terminal", "tool_input": {"command": "COMMAND"}}"#,
        format: Format::Json(Json {
            matchers: Matchers::Ignored,
            traits: &[Trait::ReadsComments, Trait::Versioned, Trait::TypeIsOptional],
            trust: Trust::Always,
            ..copilot::HOOKS_FILE
        }),
        off_switches: &[
            "chat.useHooks=false",
            "chat.hookFilesLocations.*.copilot/hooks=false",
            "chat.hookFilesLocations..github/hooks=false",
        ],
        after_install: Some("VS Code and Copilot CLI share this file, so both get the hook and lose it together."),
        ..Setup::PLAIN
    }),
};
