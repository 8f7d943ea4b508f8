//! Cursor. Its `cwd` is empty unless the model named a folder, and it starts a user's hook in `~/.cursor`.

use super::Host;
use super::protocol::Sign::Has;
use super::protocol::{Answers, Arguments, Event, Fields, Key, Masks, Protocol, Quirk, Replies, Says, Tool};
use super::setup::{Entry, Files, Folder, Format, Json, Need, Setup, System, Trait};

pub static CURSOR: Host = Host {
    name: "cursor",
    title: "Cursor",
    protocol: Protocol {
        signs: &[&[Has("cursor_version")]],
        fields: Fields {
            // `beforeShellExecution` names no tool, and has the arguments in the payload itself.
            tool: &["tool_name", "hook_event_name"],
            input: &["tool_input", ""],
            result: &["tool_output", "error_message"],
            session: &["conversation_id", "session_id"],
            project: &["workspace_roots"],
            ..Fields::USUAL
        },
        events: &[
            ("preToolUse", Event::Before),
            ("postToolUse", Event::After),
            ("postToolUseFailure", Event::AfterFailure),
            ("beforeShellExecution", Event::BeforeUnfollowed),
            ("beforeMCPExecution", Event::BeforeUnfollowed),
        ],
        tools: &[
            ("Shell", Tool::Shell),
            ("beforeShellExecution", Tool::Shell),
            ("Write", Tool::File),
            ("Delete", Tool::Delete),
            ("Read", Tool::Reader),
            ("Grep", Tool::Reader),
        ],
        arguments: Arguments { folder: &["working_directory", "cwd"], ..Arguments::USUAL },
        mcp_mark: "MCP:",
        answers: Answers::Json(Replies {
            deny: &[
                Key::Top("permission", Says::Word("deny")),
                Key::Top("user_message", Says::ToModel),
                Key::Top("agent_message", Says::ToModel),
            ],
            tell: &[Key::Top("additional_context", Says::ToModel)],
            replace: &[Key::Top("updated_mcp_tool_output", Says::Result)],
            ..Replies::USUAL
        }),
        masks: Masks::McpResults,
        project_variable: Some("CURSOR_PROJECT_DIR"),
        quirks: &[Quirk::EncodedResult, Quirk::LastingTerminal, Quirk::RunsClaudesHooks],
        ..Protocol::USUAL
    },
    setup: Some(Setup {
        program: "cursor",
        folder: Folder { in_home: ".cursor", moved_by: &[] },
        user: Files::only("hooks.json"),
        project: Files::only(".cursor/hooks.json"),
        system: Some(System {
            linux: "/etc/cursor",
            macos: "/Library/Application Support/Cursor",
            windows: "C:/ProgramData/Cursor",
            files: Files { hook: "hooks.json", layers: &["hooks.json"], others: &[] },
            moved_by: None,
        }),
        probe: r#"{"cursor_version": "probe", "hook_event_name": "preToolUse",
            "tool_name": "Shell", "tool_input": {"command": "COMMAND"}}"#,
        // No `failClosed`, with which a silent pass would block.
        format: Format::Json(Json {
            entries: &[
                Entry {
                    event: "preToolUse",
                    matcher: None,
                    needs: &[("Shell", Need::Shell), ("Delete", Need::JudgingFileTools), ("MCP:a", Need::JudgingMcp)],
                },
                Entry {
                    event: "postToolUse",
                    matcher: None,
                    needs: &[("Shell", Need::Shell), ("Write", Need::SavingFiles)],
                },
                Entry { event: "postToolUseFailure", matcher: None, needs: &[("Shell", Need::FailedCalls)] },
            ],
            has_groups: false,
            leading_keys: &[],
            traits: &[Trait::Versioned, Trait::TypeIsOptional],
            ..Json::USUAL
        }),
        ..Setup::PLAIN
    }),
};
