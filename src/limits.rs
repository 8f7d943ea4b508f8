//! The limits of what is judged, and the ways in which judging can fail.

use std::time::Duration;

/// Hosts give a hook 10 seconds and then run the command, so the answer must come well before.
pub const DEADLINE: Duration = Duration::from_secs(6);
/// One look at a repository or a remote. Shorter than the whole, so that a slow look still ends in a verdict.
pub const PROBE_TIME: Duration = Duration::from_secs(4);
/// The longest command seen in real transcripts is 19 KB.
pub const COMMAND_BYTES: usize = 1 << 20;
/// How often text may be handed from one shell to another.
pub const SHELL_DEPTH: u8 = 6;
/// Brackets, blocks and substitutions inside one another. Generated `configure` scripts reach about 20.
pub const NESTING: usize = 100;
/// A larger file of data is not read.
pub const FILE_BYTES: u64 = 2 << 20;
/// A script must have ended within this. Large `configure` scripts are about half of it.
pub const SCRIPT_BYTES: usize = 4 << 20;
/// How many scripts one call may run, and their size together. As many files of data are read for it.
pub const FILE_COUNT: usize = 2000;
pub const ALL_FILES_BYTES: usize = 8 << 20;
/// Commands and words in one trace: enough for 1 MiB of real commands, and still under 500 MB of memory.
pub const STEPS: usize = 300_000;
pub const WORDS: usize = 3_000_000;
/// Commands that delete, and their globs. Each has the disk looked at, and this many take about a second.
pub const DELETIONS: usize = 15_000;
/// Each deletion of a folder goes over all that the command may have written there. This many take about 100 MB.
pub const CLEARED_FILES: usize = 1_000_000;
/// Over how many steps to either side a file or a ref is followed, which keeps the work on a long script linear.
pub const NEAR: usize = 200;
/// Blocks, functions, wrappers and files inside one another.
pub const CALL_DEPTH: usize = 1000;

/// Why a call could not be judged. Each is a block, reported as `unjudged/RULE`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unjudged {
    #[error("the text is handed from shell to shell more than {SHELL_DEPTH} times")]
    TooDeep,
    #[error("no verdict was reached within {} seconds", DEADLINE.as_secs())]
    Deadline,
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Payload(String),
    #[error("{0}")]
    Policy(String),
    #[error("shellwarden failed: {0}")]
    Panic(String),
}

impl Unjudged {
    pub fn too_nested() -> Self {
        Self::TooLarge(format!("the command is nested more than {NESTING} levels deep"))
    }

    pub fn rule(&self) -> &'static str {
        match self {
            Self::TooDeep => "too-deep",
            Self::Deadline => "deadline",
            Self::TooLarge(_) => "too-large",
            Self::Payload(_) => "payload",
            Self::Policy(_) => "policy",
            Self::Panic(_) => "panic",
        }
    }

    pub fn instead(&self) -> &'static str {
        match self {
            Self::TooDeep => "Run the innermost command with fewer shells around it.",
            Self::Deadline => "Try again, or split the command into smaller ones.",
            Self::TooLarge(_) => "Split the command, and write large files with the file tool.",
            Self::Payload(_) | Self::Policy(_) => "Ask the person to run `shellwarden doctor`.",
            Self::Panic(_) => "Write the command another way, and tell the person about this failure.",
        }
    }
}

/// Runs one level of a recursion, on a new stack segment if the current one is nearly used up.
pub fn with_stack<T>(depth: usize, descend: impl FnOnce() -> T) -> T {
    // Finding the stack's bounds reads a file on Linux, which shallow commands should not pay for.
    const SHALLOW: usize = 12;
    if depth < SHALLOW { descend() } else { stacker::maybe_grow(256 << 10, 4 << 20, descend) }
}
