//! Each host's exact answer. Codex runs the command if a deny has one field too many.

use std::io::{self, Write};

use serde::Serialize;

use super::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Event {
    PreToolUse,
    PreSkillShellCommand,
    BeforeTool,
    PostToolUse,
    PostToolUseFailure,
    AfterTool,
    /// One that is not ours.
    Other,
}

impl Event {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "PreToolUse" | "preToolUse" => Self::PreToolUse,
            "PreSkillShellCommand" => Self::PreSkillShellCommand,
            "BeforeTool" => Self::BeforeTool,
            "PostToolUse" | "postToolUse" => Self::PostToolUse,
            "PostToolUseFailure" | "postToolUseFailure" => Self::PostToolUseFailure,
            "AfterTool" => Self::AfterTool,
            _ => Self::Other,
        }
    }

    /// Whether the call can still be stopped.
    pub fn is_before(self) -> bool {
        matches!(self, Self::PreToolUse | Self::PreSkillShellCommand | Self::BeforeTool)
    }
}

/// Who is answered, and about what.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub host: Host,
    pub event: Event,
}

/// There is no `allow`, which would skip the host's own prompt.
#[derive(Debug, Clone, Copy)]
pub enum Answer<'a> {
    Pass,
    Deny(&'a str),
    /// Only where [`super::payload::Payload::can_ask`].
    Ask(&'a str),
    /// Stops nothing.
    Tell {
        model: &'a str,
        person: Option<&'a str>,
    },
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_event_name: Option<Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<&'a Reply<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<&'a str>,
}

impl Answer<'_> {
    /// Allocates nothing, so that a signal handler can use it.
    pub fn write(self, form: Form, out: &mut impl Write) -> io::Result<()> {
        let decide = |decision, reason| Reply {
            permission_decision: Some(decision),
            permission_decision_reason: Some(reason),
            ..Reply::default()
        };
        let (flat, system_message) = match self {
            Self::Pass => return Ok(()),
            Self::Deny(reason) => (decide("deny", reason), None),
            Self::Ask(reason) => (decide("ask", reason), None),
            Self::Tell { model, person } => (Reply { additional_context: Some(model), ..Reply::default() }, person),
        };
        let inner = Reply { hook_event_name: Some(form.event), ..flat };
        let reply = match (form.host, flat.permission_decision_reason) {
            (Host::Copilot, _) => flat,
            (Host::Gemini, Some(reason)) => Reply { decision: Some("deny"), reason: Some(reason), ..Reply::default() },
            _ => Reply { hook_specific_output: Some(&inner), system_message, ..Reply::default() },
        };
        serde_json::to_writer(&mut *out, &reply)?;
        out.write_all(b"\n")
    }
}
