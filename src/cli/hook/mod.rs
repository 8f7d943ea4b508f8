//! `hook`: one payload in, one answer out.

mod after;
mod before;
mod output;
mod saving;
mod terminal;
mod twin;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, Read};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::host::answer::{Answer, Event};
use crate::host::payload::Payload;
use crate::host::{json, watchdog};
use crate::judge::Call;
use crate::ownership::Watch;
use crate::redact::{for_display, lines_for_display};
use crate::secret::Secrets;
use crate::state::log::Subject;
use crate::{Context, Policy, Shell, Unjudged, readback};

/// A file tool's payload holds the whole file, so this is far above the limit on commands.
const PAYLOAD_BYTES: usize = 128 << 20;
/// Holds nearly every payload, and the fields that tell the host in any.
const FIRST_READ_BYTES: usize = 8 << 10;
/// How much of a command is stored, for `allow` and `log` to show.
const COMMAND_CHARS: usize = 4000;
const FIELD_CHARS: usize = 1000;

#[derive(clap::Args, Default)]
pub struct Args {
    /// The shell that commands are probably written for
    #[arg(long, value_enum, default_value_t)]
    shell: Shell,
    /// Apply only this guard or rule (also `policy` or `readback`); may be repeated
    #[arg(long = "guard", value_name = "NAME")]
    guards: Vec<String>,
}

impl Args {
    /// Reads a plain `hook` command line without clap, whose setting up costs more than judging a command.
    pub fn from_plain_words(mut words: impl Iterator<Item = OsString>) -> Option<Self> {
        words.next().filter(|command| command == "hook")?;
        let mut args = Self::default();
        while let Some(option) = words.next() {
            let value = words.next()?.into_string().ok().filter(|value| !value.starts_with('-'))?;
            match option.to_str()? {
                "--shell" => args.shell = Shell::from_str(&value, false).ok()?,
                "--guard" => args.guards.push(value),
                _ => return None,
            }
        }
        Some(args)
    }
}

/// One call of the hook.
struct Hook<'a> {
    args: &'a Args,
    payload: Payload<'a>,
    context: Context,
    /// Set once this process has had its turn among twins.
    repeats_block: OnceCell<bool>,
    saved: OnceCell<saving::Saved>,
}

/// What is kept from before a call until after it. One file serves all, so that any other call costs one look.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
    readback: Option<readback::Note>,
    /// The store's name for the call.
    saved: Option<String>,
    watch: Option<Watch>,
    /// The folders to which it may move a lasting terminal.
    terminal: Option<Vec<String>>,
}

impl Notes {
    fn is_empty(&self) -> bool {
        self.readback.is_none() && self.saved.is_none() && self.watch.is_none() && self.terminal.is_none()
    }
}

/// Never returns: the answer ends the process.
pub fn run(args: &Args) -> Outcome {
    let deadline = watchdog::arm();
    let bytes = read_payload().unwrap_or_else(|cause| watchdog::refuse(cause));
    let text = json::decode(&bytes);
    let payload = Payload::read(&text);
    watchdog::answer_in(payload.form);
    let mut hook = Hook {
        args,
        context: Context { deadline, ..payload.context() },
        payload,
        repeats_block: OnceCell::new(),
        saved: OnceCell::new(),
    };
    match hook.payload.form.event {
        Event::Other => watchdog::finish(Answer::Pass),
        event if event.is_before() => {
            hook.context.other_folders = hook.terminal_folders();
            hook.before()
        }
        _ => hook.after(),
    }
}

fn read_payload() -> Result<Vec<u8>, Unjudged> {
    let unreadable = |error| Unjudged::Payload(format!("the host's payload cannot be read: {error}"));
    let mut stdin = io::stdin().lock();
    let mut bytes = vec![0; FIRST_READ_BYTES];
    let count = stdin.read(&mut bytes).map_err(unreadable)?;
    bytes.truncate(count);
    // The rest may never come, and the deadline must then be answered in the right form.
    watchdog::answer_in(Payload::read(&json::decode(&bytes)).form);
    stdin.take(PAYLOAD_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > PAYLOAD_BYTES {
        return Err(Unjudged::TooLarge(format!("the host's payload is larger than {} MiB", PAYLOAD_BYTES >> 20)));
    }
    Ok(bytes)
}

impl Hook<'_> {
    fn policy(&self) -> Result<Policy, Unjudged> {
        Policy::load(&self.context)?.restricted_to(&self.args.guards)
    }

    /// What the events before and after a call have in common, for this copy of the hook.
    fn note_key(&self) -> String {
        [&*self.payload.session(), &self.payload.call_id(), &self.payload.copy()].join("\0")
    }

    fn subject(&self, call: Option<&Call>, rules: Vec<String>, reason: &str) -> Subject {
        Subject {
            host: self.payload.form.host.name.into(),
            session: self.payload.session().chars().take(FIELD_CHARS).collect(),
            folder: for_display(&self.context.cwd.to_string_lossy(), FIELD_CHARS),
            command: call
                .map(|call| lines_for_display(&Secrets::near(&self.context).hide(&call.show()), COMMAND_CHARS))
                .unwrap_or_default(),
            rules,
            reason: reason.into(),
        }
    }
}
