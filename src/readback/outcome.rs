//! What a look-up found, and the line that tells it.

use super::Report;
use crate::redact::for_display;
use crate::world::git::Unseen;

const QUOTE_CHARS: usize = 70;
const CAUSE_CHARS: usize = 200;
const NAME_CHARS: usize = 120;

/// Ordered from the best news to the worst. Each holds a sentence, fit to be shown, without its full stop.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The remote holds what was meant.
    Held(String),
    Unverified(String),
    /// The write arrived, but what it left is not what was meant.
    Differs(String),
    /// Nothing shows that the write arrived. That is no fault if the call never reached it.
    Missing(String),
}

pub struct Checked {
    pub outcome: Outcome,
    /// The places that it writes, where they are known.
    pub targets: Vec<String>,
}

impl Outcome {
    pub fn report(&self, command: &str) -> Report {
        let is_mismatch = matches!(self, Self::Differs(_) | Self::Missing(_));
        let word = match self {
            Self::Held(_) => "ok",
            Self::Unverified(_) => "unverified",
            Self::Differs(_) | Self::Missing(_) => "MISMATCH",
        };
        Report { line: format!("readback {word}: `{command}`: {}.", self.sentence()), is_mismatch }
    }

    pub fn sentence(&self) -> &str {
        let (Self::Held(text) | Self::Unverified(text) | Self::Differs(text) | Self::Missing(text)) = self;
        text
    }

    /// The same kind of outcome, told in other words.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let (Self::Held(text) | Self::Unverified(text) | Self::Differs(text) | Self::Missing(text)) = &mut self;
        *text = reword(text);
        self
    }

    /// Whether the write's command ended with success, as far as this tells.
    pub fn succeeded(&self) -> Option<bool> {
        match self {
            Self::Held(_) | Self::Differs(_) => Some(true),
            Self::Missing(_) => Some(false),
            Self::Unverified(_) => None,
        }
    }
}

impl From<Unseen> for Outcome {
    fn from(Unseen(cause): Unseen) -> Self {
        // What follows `said:` may come from a server.
        Self::Unverified(match cause.split_once(" said: ") {
            Some((program, said)) => format!("{} said {}", name(program), quoted_up_to(said, CAUSE_CHARS)),
            None => for_display(&cause, CAUSE_CHARS),
        })
    }
}

impl From<Outcome> for Checked {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, targets: Vec::new() }
    }
}

impl Checked {
    /// Whether this write tries an earlier one again, as in `git push || (git pull --rebase && git push)`.
    pub fn supersedes(&self, earlier: &Self) -> bool {
        self.outcome.succeeded().is_some()
            && !earlier.targets.is_empty()
            && earlier.targets.iter().all(|target| self.targets.contains(target))
    }
}

/// Text as data: masked, cut short, and in quotes that it cannot close.
pub fn quoted(text: &str) -> String {
    quoted_up_to(text, QUOTE_CHARS)
}

fn quoted_up_to(text: &str, limit: usize) -> String {
    serde_json::Value::from(for_display(text, limit)).to_string()
}

/// The name of a ref, a remote or an object. One that could pass for prose is quoted.
pub fn name(text: &str) -> String {
    if text.contains(char::is_whitespace) { quoted(text) } else { for_display(text, NAME_CHARS) }
}
