//! A settings file's text, edited so that all that is not ours keeps its order, layout and comments.

use std::collections::HashSet;
use std::path::Path;
use std::{fmt, fs, io};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::entry::{self, Entries};
use super::{Error, codex};
use crate::host::Host;
use crate::limits::FILE_BYTES;

const BOM: char = '\u{feff}';

/// The file's exact text; `None` if there is no such file.
pub fn read(file: &Path) -> Result<Option<String>, Error> {
    match fs::metadata(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(data) if !data.is_file() => Err(Error::at(file, "not a regular file")),
        Ok(data) if data.len() > FILE_BYTES => Err(Error::at(file, format!("larger than {} MiB", FILE_BYTES >> 20))),
        _ => {
            let bytes = fs::read(file).map_err(|error| Error::at(file, error))?;
            String::from_utf8(bytes).map(Some).map_err(|_| Error::at(file, "not saved as UTF-8"))
        }
    }
}

pub struct Document {
    host: Host,
    root: CstRootNode,
    top: CstObject,
    has_bom: bool,
}

impl Document {
    /// Refuses what the host would refuse, since a hook in such a file never runs. Empty text is an empty object.
    pub fn parse(host: Host, text: &str) -> Result<Self, String> {
        let json = text.trim_start_matches(BOM);
        let root = CstRootNode::parse(json, &syntax(host)).map_err(|error| format!("not valid JSON: {error}"))?;
        let top = root.object_value_or_create().ok_or("not a JSON object")?;
        let document = Self { host, root, top, has_bom: json.len() < text.len() };
        document.check_shape()?;
        Ok(document)
    }

    fn check_shape(&self) -> Result<(), String> {
        if self.top.properties().iter().filter(|key| key.decoded_name().as_deref() == Some("hooks")).count() > 1 {
            return Err("\"hooks\" is there twice".into());
        }
        let Some(hooks) = self.top.get("hooks") else { return Ok(()) };
        let mut seen = HashSet::new();
        for event in hooks.object_value().ok_or("\"hooks\" is not an object")?.properties() {
            let name = event.decoded_name().unwrap_or_default();
            if !seen.insert(name.clone()) {
                return Err(format!("\"hooks\" has {name:?} twice"));
            }
        }
        Ok(())
    }

    /// Why the host would drop the file although it is JSON.
    pub fn flaw(&self) -> Option<String> {
        if self.has_bom && !self.reads_bom() {
            return Some(format!("{} cannot read a file that starts with a byte order mark", self.host.title()));
        }
        (self.host == Host::Codex).then(|| codex::check_hooks_file(&self.value()).err()).flatten()
    }

    fn reads_bom(&self) -> bool {
        self.host == Host::Claude
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    /// Leaves exactly these entries of ours. One that is there already keeps its place, on which Codex's trust rests.
    pub fn register(&mut self, entries: &Entries) -> Result<(), String> {
        self.has_bom &= self.reads_bom();
        self.flaw().map_or(Ok(()), Err)?;
        if self.host == Host::Copilot && self.top.get("version").is_none() {
            self.top.append("version", 1.into());
        }
        let hooks = self.top.object_value_or_set("hooks");
        for (event, wanted) in entries {
            let list =
                hooks.array_value_or_create(event).ok_or_else(|| format!("\"hooks\".{event:?} is not a list"))?;
            let place = list.elements().iter().position(|item| self.is_wholly_ours(item));
            self.remove_from(&list, place);
            match place.and_then(|place| list.elements().get(place)?.as_object()) {
                Some(item) if item.to_serde_value().as_ref() == Some(wanted) => {}
                Some(item) => drop(item.replace_with(input(wanted))),
                None => drop(list.append(input(wanted))),
            }
        }
        self.remove_from_events(&hooks, |event| !entries.contains_key(event));
        Ok(())
    }

    /// Removes our handlers, and each list or object that this leaves empty.
    pub fn unregister(&self) {
        let Some(hooks) = self.top.object_value("hooks") else { return };
        if self.remove_from_events(&hooks, |_| true) && hooks.properties().is_empty() {
            hooks.parent().inspect(|property| property.clone().remove());
        }
    }

    /// Whether nothing is left that a person wrote.
    pub fn is_bare(&self) -> bool {
        let text: String = self.root.to_string().split_whitespace().collect();
        text == "{}" || (self.host == Host::Copilot && text == r#"{"version":1}"#)
    }

    /// Whether anything was removed.
    fn remove_from_events(&self, hooks: &CstObject, is_chosen: impl Fn(&str) -> bool) -> bool {
        let mut removed = false;
        for event in hooks.properties() {
            let Some(list) = event.array_value() else { continue };
            if event.decoded_name().is_some_and(|name| is_chosen(&name)) && self.remove_from(&list, None) {
                removed = true;
                if list.elements().is_empty() {
                    event.remove();
                }
            }
        }
        removed
    }

    /// Removes our handlers from an event's list, but for the item at `kept`. Whether there were any.
    fn remove_from(&self, list: &CstArray, kept: Option<usize>) -> bool {
        let others = list.elements().into_iter().enumerate().filter(|(place, _)| Some(*place) != kept);
        let ours = others.flat_map(|(_, item)| {
            if self.is_wholly_ours(&item) {
                return vec![item];
            }
            let shared = item.as_object().and_then(|group| group.array_value("hooks"));
            shared.iter().flat_map(CstArray::elements).filter(|handler| self.is_wholly_ours(handler)).collect()
        });
        ours.map(CstNode::remove).count() > 0
    }

    fn is_wholly_ours(&self, item: &CstNode) -> bool {
        let item = item.to_serde_value().unwrap_or_default();
        let handlers = entry::handlers(&item);
        !handlers.is_empty() && handlers.iter().all(|handler| entry::is_ours(self.host, handler))
    }
}

impl fmt::Display for Document {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_bom {
            write!(out, "{BOM}")?;
        }
        self.root.fmt(out)
    }
}

fn syntax(host: Host) -> ParseOptions {
    ParseOptions {
        allow_comments: matches!(host, Host::Gemini | Host::Copilot),
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(keys) => {
            CstInputValue::Object(keys.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
