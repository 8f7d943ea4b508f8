//! Payloads in, answers out; settings and transcripts. Nothing outside this module knows a host.

pub mod answer;
pub mod payload;
pub mod settings;
pub mod transcript;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// Copilot CLI
    Copilot,
}
