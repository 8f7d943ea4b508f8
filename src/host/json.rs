//! One level of a JSON object, whose values stay undecoded until they are asked for.

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub struct Object<'a> {
    whole: &'a str,
    fields: Vec<(Cow<'a, str>, &'a RawValue)>,
}

impl<'a> Object<'a> {
    /// Also returns the fields before a fault, since they tell which host must be answered.
    pub fn read(json: &'a str) -> (Self, serde_json::Result<()>) {
        let mut object = Self { whole: json, fields: Vec::new() };
        let mut reader = serde_json::Deserializer::from_str(json);
        let outcome = reader.deserialize_map(&mut object).and_then(|()| reader.end());
        (object, outcome)
    }

    /// The JSON of the first of these fields that is there and not null. `a.b` is a field of the object `a`, and the
    /// empty name is all that was read.
    pub fn json(&self, names: &[&str]) -> Option<&'a str> {
        names.iter().filter_map(|name| self.field(name)).find(|&json| json != "null")
    }

    fn field(&self, name: &str) -> Option<&'a str> {
        match name.split_once('.') {
            Some((outer, inner)) => Self::read(self.field(outer)?).0.field(inner),
            None if name.is_empty() => Some(self.whole),
            None => self.fields.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.get()),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().map(|(_, value)| value.get())
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.fields.iter().map(|(key, value)| (&**key, value.get()))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.json(names).is_some()
    }

    pub fn is_true(&self, names: &[&str]) -> bool {
        self.json(names) == Some("true")
    }

    pub fn text(&self, names: &[&str]) -> Option<Cow<'a, str>> {
        text(self.json(names)?)
    }
}

/// JSON as a host sends it: UTF-8, with a byte order mark if PowerShell has piped it. `encoding_rs` would first ask
/// the processor for its features, which is slow in a virtual machine.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).to_str_lossy()
}

/// The object that a string holds as JSON, or else the value itself.
pub fn unwrapped(json: &str) -> Cow<'_, str> {
    let is_object = |inner: &Cow<str>| inner.trim_start().starts_with('{') && Object::read(inner).1.is_ok();
    text(json).filter(is_object).map_or(json.into(), |inner| inner.trim().to_owned().into())
}

/// What a JSON string holds.
pub fn text(json: &str) -> Option<Cow<'_, str>> {
    let inside = json.strip_prefix('"')?.strip_suffix('"')?;
    if !inside.contains(['\\', '"']) {
        return Some(inside.into());
    }
    // Reading bytes makes `memchr` ask the processor for its features, so that is left for what a `String` refuses.
    let with_surrogates = || serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy).ok();
    serde_json::from_str::<String>(json).ok().map(Cow::Owned).or_else(with_surrogates)
}

/// The JSON of each item of an array.
pub fn items(json: &str) -> Option<impl Iterator<Item = &str>> {
    Some(serde_json::from_str::<Vec<&RawValue>>(json).ok()?.into_iter().map(RawValue::get))
}

impl<'a> Visitor<'a> for &mut Object<'a> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some((key, value)) = fields.next_entry::<&RawValue, _>()? {
            self.fields.push((text(key.get()).unwrap_or_default(), value));
        }
        Ok(())
    }
}

/// Reads a string as bytes, because JavaScript hosts send lone surrogates, which a `String` refuses.
struct Lossy;

impl<'a> Visitor<'a> for Lossy {
    type Value = Cow<'a, str>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'a [u8]) -> Result<Self::Value, E> {
        Ok(bytes.to_str_lossy())
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(bytes.to_str_lossy().into_owned().into())
    }
}
