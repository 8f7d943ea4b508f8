//! Looks at remotes, with the person's own settings and credentials, and with no prompt.

pub mod gh;
mod git;

use std::process::Command;

pub use git::Remote;

use super::git::{Seen, Unseen};
use super::{Context, process};

/// Room for the list of some 300,000 refs, or for a thread of 250 comments of the largest size.
const OUTPUT_BYTES: usize = 32 << 20;

/// Whatever would ask the person for something fails instead.
const NO_PROMPTS: [(&str, &str); 7] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    // Empty, it also overrides `core.askPass`.
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
    ("GH_PROMPT_DISABLED", "1"),
    ("LC_ALL", "C"),
];

/// What a program prints if it succeeds, or else its own first word on why it did not.
fn ask(command: &mut Command, context: &Context) -> Seen<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let finished = process::run(command.envs(NO_PROMPTS), &[], context.probe_deadline(), OUTPUT_BYTES)
        .map_err(|failure| Unseen(format!("{name} could not be asked: {failure}")))?;
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    let said = String::from_utf8_lossy(&finished.stderr);
    let is_cause = |line: &&str| !line.is_empty() && !line.to_ascii_lowercase().starts_with("warning:");
    Err(Unseen(match said.lines().map(str::trim).find(is_cause) {
        Some(cause) => format!("{name} said: {cause}"),
        None => format!("{name} ended with {}", finished.status),
    }))
}
