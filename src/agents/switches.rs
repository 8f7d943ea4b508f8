//! What a settings file holds: its hooks, and the list of `key.key=value` that a host's switches are patterns for.

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use crate::programs::wildcard_matches;

/// One handler under the key `hooks`.
pub struct Hook<'a> {
    pub event: &'a str,
    /// The group's place in the event's list, and the handler's in the group.
    pub place: (usize, usize),
    pub matcher: &'a Value,
    pub handler: &'a Value,
}

pub fn hooks(root: &Value) -> impl Iterator<Item = Hook<'_>> {
    let mut hooks = Vec::new();
    for (event, list) in root["hooks"].as_object().into_iter().flatten() {
        for (group, item) in list.as_array().into_iter().flatten().enumerate() {
            for (index, handler) in handlers(item).iter().enumerate() {
                hooks.push(Hook { event, place: (group, index), matcher: &item["matcher"], handler });
            }
        }
    }
    hooks.into_iter()
}

/// The handlers of one item of an event's list: a group of them, or in some hosts a single one.
pub fn handlers(item: &Value) -> &[Value] {
    item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice)
}

/// What a file of this name holds. One that cannot be read says nothing.
pub fn parse(name: &str, text: &str) -> Value {
    let text = text.trim_start_matches('\u{feff}');
    let root = if name.ends_with(".toml") {
        toml::from_str(text).ok()
    } else {
        CstRootNode::parse(text, &Default::default()).ok().and_then(|root| root.to_serde_value())
    };
    root.unwrap_or(Value::Null)
}

pub fn values(root: &Value) -> Vec<String> {
    let mut values = Vec::new();
    add_values("", root, &mut values);
    values
}

pub fn is_listed(patterns: &[&str], value: &str) -> bool {
    patterns.iter().any(|pattern| wildcard_matches(pattern, value, false))
}

fn add_values(keys: &str, value: &Value, values: &mut Vec<String>) {
    let dot = if keys.is_empty() { "" } else { "." };
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, value)| add_values(&format!("{keys}{dot}{key}"), value, values))
        }
        Value::Array(items) => items.iter().for_each(|item| add_values(keys, item, values)),
        _ => values.push(format!("{keys}={value}")),
    }
}
