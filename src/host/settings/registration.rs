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

    /// Whether the host calls the handler for its shell tool at this event.
    pub fn covers_shell(&self, host: Host, event: &str) -> bool {
        self.event == event && self.matcher.as_deref().is_none_or(|matcher| matches(host, matcher, host.names().shell))
    }

    /// Why the host would not wait for the handler's answer.
    pub fn flaw(&self, host: Host) -> Option<&'static str> {
        let (key, unit) = match host {
            Host::Gemini => ("timeout", 0.001),
            Host::Copilot if self.handler.get("timeoutSec").is_some() => ("timeoutSec", 1.0),
            Host::Claude | Host::Codex | Host::Copilot => ("timeout", 1.0),
        };
        let seconds = self.handler.get(key).map(|timeout| timeout.as_f64().map(|number| number * unit));
        let is_command = self.handler.get("type").map_or(host == Host::Copilot, |kind| kind == "command");
        match seconds {
            _ if !is_command => Some("its type is not \"command\""),
            _ if self.handler["async"] == true => Some("it runs in the background, where it cannot block"),
            Some(None) => Some("its timeout is not a number"),
            Some(Some(seconds)) if seconds <= DEADLINE.as_secs_f64() => Some("its timeout is too short"),
            _ => None,
        }
    }
}

fn matches(host: Host, matcher: &str, tool: &str) -> bool {
    let is_list_of =
        |signs: &str| matcher.chars().all(|character| character.is_ascii_alphanumeric() || signs.contains(character));
    let finds = |regex: &str| Regex::new(regex).is_ok_and(|regex| regex.is_match(tool));
    match host {
        _ if matches!(matcher, "" | "*") => true,
        Host::Claude if is_list_of("_|, ") => matcher.split(['|', ',']).any(|name| name.trim() == tool),
        Host::Codex if is_list_of("_|") => matcher.split('|').any(|name| name == tool),
        Host::Copilot => finds(&format!("^(?:{matcher})$")),
        _ => finds(matcher),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_reads_a_matcher_its_own_way() {
        for (host, matcher, expected) in [
            (Host::Claude, "Edit, Bash", true),
            (Host::Claude, "Bas", false),
            (Host::Claude, "^Bas", true),
            (Host::Codex, "Edit|Bash", true),
            (Host::Codex, "Edit,Bash", false),
            (Host::Gemini, "shell", true),
            (Host::Copilot, "bas.", true),
            (Host::Copilot, "^bas", false),
        ] {
            assert_eq!(matches(host, matcher, host.names().shell), expected, "{host:?} {matcher}");
        }
    }
}
