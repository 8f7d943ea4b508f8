//! Payloads in, answers out; settings and transcripts. What differs between hosts is described in `agents/`.

pub mod answer;
mod call;
pub mod json;
pub mod mcp;
pub mod payload;
pub mod result;
pub mod settings;
pub mod transcript;
pub mod watchdog;

use crate::agents;

/// The conversations in which this process was started, as by the person's `!command`. None in a terminal.
pub fn enclosing_sessions() -> Vec<String> {
    let variables = agents::ALL.iter().filter_map(|host| host.protocol.session_variable);
    variables.flat_map(std::env::var).filter(|session| !session.is_empty()).collect()
}
