//! Our handlers, as they stand in a settings file.

use regex_lite::Regex;
use serde_json::Value;

use super::entry::{self, HookCommand};
use super::places::Source;
use crate::host::Host;
use crate::limits::DEADLINE;

pub struct Registration {
    pub source: Source,
    pub event: String,
    /// The group's place in the event's list, and the handler's in the group.
    pub place: (usize, usize),
    pub matcher: Option<String>,
    pub handler: Value,
    pub command: HookCommand,
}

impl Registration {
    pub fn all_in(host: Host, source: &Source, settings: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        for (event, list) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, item) in list.as_array().into_iter().flatten().enumerate() {
                for (index, handler) in entry::handlers(item).iter().enumerate() {
                    found.extend(HookCommand::of(host, handler).filter(HookCommand::is_ours).map(|command| Self {
                        source: source.clone(),
                        event: event.clone(),
                        place: (group, index),
                        matcher: item["matcher"].as_str().map(str::to_owned),
                        handler: handler.clone(),
                        command,
                    }));
                }
            }
        }
        found
    }

    pub fn covers(&self, event: &str, tool: &str) -> bool {
        self.event == event
            && match self.matcher.as_deref() {
                None | Some("" | "*") => true,
                Some(names) => {
                    Regex::new(&format!("^(?:{})$", names.replace(',', "|"))).is_ok_and(|it| it.is_match(tool))
                }
            }
    }

    /// Why the host would not wait for the handler's answer.
    pub fn flaw(&self, host: Host) -> Option<&'static str> {
        let (key, unit) = match host {
            Host::Claude | Host::Codex => ("timeout", 1.0),
            Host::Gemini => ("timeout", 0.001),
            Host::Copilot => ("timeoutSec", 1.0),
        };
        let seconds = self.handler.get(key).map(|timeout| timeout.as_f64().map(|number| number * unit));
        match seconds {
            _ if self.handler["type"] != "command" => Some("its type is not \"command\""),
            _ if self.handler["async"] == true => Some("it runs in the background, where it cannot block"),
            Some(None) => Some("its timeout is not a number"),
            Some(Some(seconds)) if seconds <= DEADLINE.as_secs_f64() => Some("its timeout is too short"),
            _ => None,
        }
    }
}
