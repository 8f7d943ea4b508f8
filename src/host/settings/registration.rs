//! Our handlers, as they stand in a settings file.

use regex_lite::Regex;
use serde_json::Value;

use super::entry::HookCommand;
use super::places::Source;
use crate::agents::setup::{Json, Matchers, Trait};
use crate::agents::switches::{self, Hook};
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
    pub fn all_in(form: &Json, source: &Source, settings: &Value) -> Vec<Self> {
        let ours = |Hook { event, place, matcher, handler }| {
            let command = HookCommand::of(form, handler).filter(HookCommand::is_ours)?;
            let matcher = matcher.as_str().map(str::to_owned);
            Some(Self {
                source: source.clone(),
                event: event.into(),
                place,
                matcher,
                handler: handler.clone(),
                command,
            })
        };
        switches::hooks(settings).filter_map(ours).collect()
    }

    /// Whether the host calls the handler for this tool at this event.
    pub fn covers(&self, form: &Json, event: &str, tool: &str) -> bool {
        self.event == event && self.matcher.as_deref().is_none_or(|matcher| matches(&form.matchers, matcher, tool))
    }

    /// Why the host would not wait for the handler's answer.
    pub fn flaw(&self, form: &Json) -> Option<&'static str> {
        let timeout = form.timeout_keys.iter().find_map(|key| self.handler.get(key));
        let seconds = timeout.map(|timeout| Some(timeout.as_f64()? / form.timeout_units_per_second as f64));
        let is_command = self.handler.get("type").map_or(form.has(Trait::TypeIsOptional), |kind| kind == "command");
        match seconds {
            _ if !is_command => Some("its type is not \"command\""),
            _ if self.handler["async"] == true => Some("it runs in the background, where it cannot block"),
            Some(None) => Some("its timeout is not a number"),
            Some(Some(seconds)) if seconds <= DEADLINE.as_secs_f64() => Some("its timeout is too short"),
            _ => None,
        }
    }
}

fn matches(matchers: &Matchers, matcher: &str, tool: &str) -> bool {
    let is_list_of =
        |signs: &str| matcher.chars().all(|character| character.is_ascii_alphanumeric() || signs.contains(character));
    let finds = |regex: &str| Regex::new(regex).is_ok_and(|regex| regex.is_match(tool));
    match matchers {
        _ if matches!(matcher, "" | "*") => true,
        Matchers::Ignored => true,
        Matchers::ListOrRegex(signs) if is_list_of(signs) => matcher.split(['|', ',']).any(|name| name.trim() == tool),
        Matchers::ListOrRegex(_) | Matchers::Regex => finds(matcher),
        Matchers::WholeRegex => finds(&format!("^(?:{matcher})$")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_reads_a_matcher_its_own_way() {
        for (host, matcher, expected) in [
            ("claude", "Edit, Bash", true),
            ("claude", "Bas", false),
            ("claude", "^Bas", true),
            ("codex", "Edit|Bash", true),
            ("codex", "Edit,Bash", false),
            ("gemini", "shell", true),
            ("copilot", "bas.", true),
            ("copilot", "^bas", false),
        ] {
            let (host, setup) = crate::agents::with_setup().find(|(other, _)| other.name == host).unwrap();
            assert_eq!(
                matches(&setup.json().unwrap().matchers, matcher, host.protocol.tools[0].0),
                expected,
                "{host:?} {matcher}"
            );
        }
    }
}
