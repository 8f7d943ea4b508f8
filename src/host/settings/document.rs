//! A settings file's text, edited so that all that is not ours keeps its order, layout and comments.

use std::collections::HashSet;
use std::path::Path;
use std::{fmt, io};

use encoding_rs::{UTF_8, UTF_16LE};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::entry::{self, Entries};
use super::{Error, codex};
use crate::agents::setup::{Json, Trait, Trust};
use crate::agents::switches;
use crate::world::files;

const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// Little-endian and with a byte order mark, as Windows PowerShell's `>` writes.
    Utf16,
}

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf16 if text.starts_with(BOM) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into(),
        }
    }
}

/// The exact text of a file in UTF-8; `None` if there is no such file.
pub fn read(file: &Path) -> Result<Option<String>, Error> {
    Ok(read_settings(file, None)?.map(|(text, _)| text))
}

/// The same, in any encoding that the host reads.
pub fn read_settings(file: &Path, form: Option<&Json>) -> Result<Option<(String, Encoding)>, Error> {
    let bytes = match files::read_bytes(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| Error::at(file, error))?,
    };
    let is_utf16 = bytes.starts_with(b"\xff\xfe") && form.is_some_and(|form| form.has(Trait::ReadsByteOrderMark));
    let (decoder, encoding) = if is_utf16 { (UTF_16LE, Encoding::Utf16) } else { (UTF_8, Encoding::Utf8) };
    let text = decoder.decode_without_bom_handling_and_without_replacement(&bytes);
    let text = text.ok_or_else(|| Error::at(file, format!("not saved as {}", decoder.name())))?;
    Ok(Some((text.into_owned(), encoding)))
}

pub struct Document {
    form: &'static Json,
    root: CstRootNode,
    top: CstObject,
    has_bom: bool,
}

impl Document {
    /// Refuses what the host would refuse, since a hook in such a file never runs. Empty text is an empty object.
    pub fn parse(form: &'static Json, text: &str) -> Result<Self, String> {
        let json = text.trim_start_matches(BOM);
        let root = CstRootNode::parse(json, &syntax(form)).map_err(|error| format!("not valid JSON: {error}"))?;
        let top = root.object_value_or_create().ok_or("not a JSON object")?;
        let document = Self { form, root, top, has_bom: json.len() < text.len() };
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
            return Some("the host cannot read a file that starts with a byte order mark".into());
        }
        if self.form.trust == Trust::ByHash { codex::check_hooks_file(&self.value()).err() } else { None }
    }

    fn reads_bom(&self) -> bool {
        self.form.has(Trait::ReadsByteOrderMark)
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    /// Leaves exactly these entries of ours. One that is there already keeps its place, on which Codex's trust rests.
    pub fn register(&mut self, entries: &Entries) -> Result<(), String> {
        self.has_bom &= self.reads_bom();
        self.flaw().map_or(Ok(()), Err)?;
        if self.form.has(Trait::Versioned) && self.top.get("version").is_none() {
            self.top.append("version", 1.into());
        }
        let hooks = self.top.object_value_or_set("hooks");
        for (event, wanted) in entries {
            let list =
                hooks.array_value_or_create(event).ok_or_else(|| format!("\"hooks\".{event:?} is not a list"))?;
            let elements = list.elements();
            let places: Vec<_> =
                (0..elements.len()).filter(|&place| self.is_wholly_ours(&elements[place])).take(wanted.len()).collect();
            self.remove_from(&list, &places);
            for (index, wanted) in wanted.iter().enumerate() {
                match places.get(index).and_then(|&place| elements[place].as_object()) {
                    Some(item) if item.to_serde_value().as_ref() == Some(wanted) => {}
                    Some(item) => drop(item.replace_with(input(wanted))),
                    None => drop(list.append(input(wanted))),
                }
            }
        }
        self.remove_from_events(&hooks, |event| entries.iter().all(|(ours, _)| *ours != event));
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
        text == "{}" || (self.form.has(Trait::Versioned) && text == r#"{"version":1}"#)
    }

    /// Whether anything was removed.
    fn remove_from_events(&self, hooks: &CstObject, is_chosen: impl Fn(&str) -> bool) -> bool {
        let mut removed = false;
        for event in hooks.properties() {
            let Some(list) = event.array_value() else { continue };
            if event.decoded_name().is_some_and(|name| is_chosen(&name)) && self.remove_from(&list, &[]) {
                removed = true;
                if list.elements().is_empty() {
                    event.remove();
                }
            }
        }
        removed
    }

    /// Removes our handlers from an event's list, but for the items at `kept`. Whether there were any.
    fn remove_from(&self, list: &CstArray, kept: &[usize]) -> bool {
        let others = list.elements().into_iter().enumerate().filter(|(place, _)| !kept.contains(place));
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
        let handlers = switches::handlers(&item);
        !handlers.is_empty() && handlers.iter().all(|handler| entry::is_ours(self.form, handler))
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

fn syntax(form: &Json) -> ParseOptions {
    ParseOptions {
        allow_comments: form.has(Trait::ReadsComments),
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
