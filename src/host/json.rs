//! One level of a JSON object, whose values stay undecoded until they are asked for.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Object<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'a> Object<'a> {
    /// Also returns the fields before a fault, since they tell which host must be answered.
    pub fn read(json: &'a str) -> (Self, serde_json::Result<()>) {
        let mut object = Self::default();
        let mut reader = serde_json::Deserializer::from_str(json);
        let outcome = reader.deserialize_map(&mut object).and_then(|()| reader.end());
        (object, outcome)
    }

    /// The JSON of the first of these fields that is there and not null.
    pub fn json(&self, names: &[&str]) -> Option<&'a str> {
        let field = |name: &&str| self.0.iter().rfind(|(key, _)| key.0 == *name).map(|(_, value)| value.get());
        names.iter().filter_map(field).find(|&json| json != "null")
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

    /// Empty if the field is no object.
    pub fn object(&self, names: &[&str]) -> Self {
        self.json(names).map(|json| Self::read(json).0).unwrap_or_default()
    }
}

pub fn text(json: &str) -> Option<Cow<'_, str>> {
    json.starts_with('"').then(|| serde_json::from_str::<Text>(json).ok()).flatten().map(|text| text.0)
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
        while let Some(field) = fields.next_entry()? {
            self.0.push(field);
        }
        Ok(())
    }
}

/// A string read as bytes, because JavaScript hosts send lone surrogates, which a `String` would refuse.
struct Text<'a>(Cow<'a, str>);

impl<'a> Deserialize<'a> for Text<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Lossy).map(Self)
    }
}

struct Lossy;

impl<'a> Visitor<'a> for Lossy {
    type Value = Cow<'a, str>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'a [u8]) -> Result<Self::Value, E> {
        Ok(String::from_utf8_lossy(bytes))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned().into())
    }
}
