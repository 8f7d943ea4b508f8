//! PowerShell's values.

use std::rc::Rc;
use std::slice;

use crate::syntax::expression::Block;
use crate::text::{Hole, Text, is_hole};
use crate::trace::choices::{Choice, Choices};

/// A list or table with more values than this in it, at any depth, is unknown.
pub const MAX_ITEMS: usize = 1000;
/// What a place in a list or table adds to its size, so that copying many small items is not free.
pub const ITEM_BYTES: usize = 16;

pub type Objects = Choices<Object>;

#[derive(Debug, Clone, PartialEq)]
pub enum Object {
    Null,
    Bool(bool),
    Number(i64),
    /// A lone hole stands for a value of any type, even for several.
    Text(Text),
    Bytes(Rc<[u8]>),
    List(Rc<[Object]>),
    Table(Rc<[(Text, Object)]>),
    Block(Block),
    /// A .NET type, by its full name in lower case.
    Type(Text),
    /// Among arguments: `-name` or `-name:value`.
    Parameter(Text, Option<Rc<Object>>),
}

impl Choice for Object {
    fn unknown() -> Self {
        Self::Text(Text::unknown())
    }
}

impl From<Option<bool>> for Object {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or_else(Self::unknown, Self::Bool)
    }
}

impl Object {
    pub fn string(text: impl Into<Text>) -> Self {
        Self::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let mut weight = 0;
        let light = |item: Self| {
            weight += item.weight();
            (weight <= MAX_ITEMS).then_some(item)
        };
        items.into_iter().map(light).collect::<Option<_>>().map_or_else(Self::unknown, Self::List)
    }

    pub fn table(entries: Vec<(Text, Self)>) -> Self {
        Some(Self::Table(entries.into())).filter(|table| table.weight() <= MAX_ITEMS).unwrap_or_else(Self::unknown)
    }

    /// What a pipeline's output becomes: nothing, the one item, or a list.
    pub fn unwrapped(&self) -> Self {
        match self.items() {
            [] => Self::Null,
            [only] => only.clone(),
            _ => self.clone(),
        }
    }

    fn weight(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Table(entries) => entries.iter().map(|(_, value)| value.weight()).sum(),
            Self::Parameter(_, Some(value)) => value.weight(),
            _ => 0,
        }
    }

    /// About how many bytes a copy takes.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(items) => items.iter().map(|item| item.size() + ITEM_BYTES).sum(),
            Self::Table(entries) => entries.iter().map(|(_, value)| value.size() + ITEM_BYTES).sum(),
            Self::Block(block) => block.text().len(),
            _ => 0,
        }
    }

    /// What goes down a pipe, or what a loop runs over.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Null => &[],
            Self::List(items) => items,
            single => slice::from_ref(single),
        }
    }

    pub fn is_lone_hole(&self) -> bool {
        matches!(self, Self::Text(text) if Hole::lone(text).is_some())
    }

    /// Whether it cannot be told how many items there are.
    pub fn is_open(&self) -> bool {
        self.items().iter().any(Self::is_lone_hole)
    }

    pub fn text(&self) -> Text {
        match self {
            Self::Null => Text::default(),
            Self::Bool(truth) => if *truth { "True" } else { "False" }.into(),
            Self::Number(number) => number.to_string().into(),
            Self::Text(text) => text.clone(),
            Self::List(_) => self.joined(" "),
            Self::Block(block) => block.text().into(),
            Self::Parameter(name, None) => format!("-{name}").into(),
            Self::Parameter(name, Some(value)) => format!("-{name}:{}", value.text()).into(),
            Self::Bytes(_) | Self::Table(_) | Self::Type(_) => Text::unknown(),
        }
    }

    pub fn known_text(&self) -> Option<Text> {
        Some(self.text()).filter(Text::is_known)
    }

    pub fn joined(&self, separator: &str) -> Text {
        let texts: Vec<Text> = self.items().iter().map(Self::text).collect();
        texts.join(separator).into()
    }

    /// One item a line, as a program or file gets them.
    pub fn lines(&self) -> Text {
        self.items().iter().map(|item| format!("{}\n", item.text())).collect::<String>().into()
    }

    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Null => Some(0),
            Self::Bool(truth) => Some(i64::from(*truth)),
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Null => Some(false),
            Self::Bool(truth) => Some(*truth),
            Self::Number(number) => Some(*number != 0),
            Self::Text(text) if text.is_empty() => Some(false),
            Self::Text(text) => (!text.chars().all(is_hole)).then_some(true),
            Self::List(items) if items.len() < 2 => self.unwrapped().truth(),
            _ => (!self.is_open()).then_some(true),
        }
    }

    /// A table's value for a key, in any letter case.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Self::Table(entries) = self else { return None };
        entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    /// The value with a change made to what these keys lead to, if they lead anywhere.
    pub fn changed_at(&self, keys: &[&str], change: &dyn Fn(&Self) -> Self) -> Self {
        let Some((key, rest)) = keys.split_first() else { return change(self) };
        self.entry(key)
            .map_or_else(|| self.clone(), |old| self.with_entry(&(*key).into(), old.changed_at(rest, change)))
    }

    /// The table with one key set. Anything else stays as it is.
    pub fn with_entry(&self, key: &Text, value: Self) -> Self {
        let Self::Table(entries) = self else { return self.clone() };
        let others = entries.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(key)).cloned();
        if key.is_known() { Self::table(others.chain([(key.clone(), value)]).collect()) } else { Self::unknown() }
    }
}
