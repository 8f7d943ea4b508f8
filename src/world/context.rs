use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use super::git::GitAnswers;
use super::paths;
use crate::limits::{DEADLINE, PROBE_TIME, Unjudged};

/// Where and how a command would run.
#[derive(Debug, Clone)]
pub struct Context {
    /// The folder that the command starts in.
    pub cwd: PathBuf,
    /// Where it may start instead, if an earlier `cd` may have lasted. It is judged in each.
    pub other_folders: Vec<PathBuf>,
    /// The shell's variables; `None` stands for this process's.
    pub environment: Option<HashMap<String, String>>,
    /// The host's id of the agent's conversation. Without one, no work counts as the agent's own.
    pub conversation: Option<String>,
    /// Whether the agent can type into a running program without passing a hook, as it can in Codex.
    pub unhooked_input: bool,
    /// Whether a bash command is run by the shell that `SHELL` names, as in Claude Code and Codex, and so may be zsh's.
    pub uses_login_shell: bool,
    /// When secrets in the call's output can be masked before the model sees them.
    pub masking: Masking,
    /// When judging gives up.
    pub deadline: Instant,
    /// What git has said so far. Commands between which nothing runs may share it, through [`GitAnswers::recent`].
    pub git: GitAnswers,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Masking {
    Always,
    /// Only if the call succeeds.
    OnSuccess,
    Never,
}

impl Context {
    /// A context for one command, whose deadline starts now.
    pub fn new(cwd: impl Into<PathBuf>) -> Self {
        let (deadline, git) = (Instant::now() + DEADLINE, GitAnswers::default());
        Self {
            cwd: cwd.into(),
            other_folders: Vec::new(),
            environment: None,
            conversation: None,
            unhooked_input: false,
            masking: Masking::Always,
            uses_login_shell: true,
            deadline,
            git,
        }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        match &self.environment {
            Some(variables) => variables.get(name).cloned(),
            None => std::env::var(name).ok(),
        }
    }

    pub(crate) fn variables(&self) -> Vec<(String, String)> {
        let as_text = |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
        match &self.environment {
            Some(variables) => variables.clone().into_iter().collect(),
            None => std::env::vars_os().filter_map(as_text).collect(),
        }
    }

    /// The home folder, in the form of [`paths`].
    pub(crate) fn home(&self) -> Option<String> {
        let home = self.variable("HOME").or_else(|| self.variable("USERPROFILE"))?;
        (!home.is_empty()).then(|| paths::from_native(home.as_ref()))
    }

    /// When a look that starts now must have ended, leaving time to answer.
    pub(crate) fn probe_deadline(&self) -> Instant {
        (Instant::now() + PROBE_TIME).min(self.deadline - (DEADLINE - PROBE_TIME) / 2)
    }

    pub(crate) fn check_deadline(&self) -> Result<(), Unjudged> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(Unjudged::Deadline) }
    }
}
