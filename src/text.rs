//! Text that may be only partly known.
//!
//! An unknown stretch is one character of Unicode's last private-use plane, a *hole*. Partly known text is
//! therefore an ordinary string: it can be joined, split and read again as a script, and its holes stay holes.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use smol_str::{SmolStr, ToSmolStr};

const UNKNOWN: u32 = 0x10_0000;
const AGENT_ID: u32 = UNKNOWN + 1;
const ANY_NAME: u32 = UNKNOWN + 2;
const FIRST_UNSET: u32 = UNKNOWN + 3;
const FIRST_OUTPUT: u32 = 0x10_1000;
/// Every hole, and no other character, starts with this byte in UTF-8.
const HOLE_LEAD_BYTE: u8 = 0xF4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    Unknown,
    /// The agent's process id, which is `$PPID` to its shell.
    AgentId,
    /// A variable that nothing sets, and which may therefore be empty. The trace holds its name.
    Unset(usize),
    /// What a step prints. The trace holds the step.
    Output(usize),
}

impl Hole {
    pub const UNKNOWN: char = '\u{100000}';
    /// Unknown too, but known to be whatever makes the text the name of an existing file.
    pub const ANY_NAME: char = '\u{100002}';

    pub fn of(character: char) -> Option<Self> {
        match u32::from(character) {
            ..UNKNOWN => None,
            UNKNOWN | ANY_NAME => Some(Self::Unknown),
            AGENT_ID => Some(Self::AgentId),
            code @ FIRST_UNSET..FIRST_OUTPUT => Some(Self::Unset((code - FIRST_UNSET) as usize)),
            code => Some(Self::Output((code - FIRST_OUTPUT) as usize)),
        }
    }

    /// The hole that is all of the text.
    pub fn lone(text: &str) -> Option<Self> {
        Self::of(text.parse().ok()?)
    }

    /// `None` when the index is beyond the characters that there are.
    pub fn character(self) -> Option<char> {
        let code = match self {
            Self::Unknown => UNKNOWN as usize,
            Self::AgentId => AGENT_ID as usize,
            Self::Unset(index) => Some(FIRST_UNSET as usize + index).filter(|&code| code < FIRST_OUTPUT as usize)?,
            Self::Output(index) => FIRST_OUTPUT as usize + index,
        };
        char::from_u32(u32::try_from(code).ok()?)
    }
}

pub fn is_hole(character: char) -> bool {
    Hole::of(character).is_some()
}

pub fn is_known(text: &str) -> bool {
    !text.as_bytes().contains(&HOLE_LEAD_BYTE)
}

/// Replaces the holes for which `fill` has something.
pub fn fill_holes<'a, S: AsRef<str>>(text: &'a str, mut fill: impl FnMut(Hole) -> Option<S>) -> Cow<'a, str> {
    if is_known(text) {
        return text.into();
    }
    let mut filled = String::with_capacity(text.len());
    for character in text.chars() {
        match Hole::of(character).and_then(&mut fill) {
            Some(replacement) => filled.push_str(replacement.as_ref()),
            None => filled.push(character),
        }
    }
    filled.into()
}

/// Known, partly known or unknown text; cheap to clone. Most words are short enough to need no allocation.
#[derive(Clone, Default, Eq, PartialOrd, Ord)]
pub struct Text(SmolStr);

impl Text {
    pub fn unknown() -> Self {
        Hole::UNKNOWN.into()
    }

    /// Like `format!`, with no allocation for short text.
    pub fn formatted(pieces: fmt::Arguments) -> Self {
        Self(pieces.to_smolstr())
    }

    pub fn as_str(&self) -> &str {
        self
    }

    pub fn is_known(&self) -> bool {
        is_known(self)
    }

    pub fn known(&self) -> Option<&str> {
        self.is_known().then_some(self)
    }

    pub fn holes(&self) -> impl Iterator<Item = Hole> {
        self.chars().filter_map(Hole::of)
    }

    /// Whether it holds a variable that nothing sets.
    pub fn has_unset(&self) -> bool {
        !self.is_known() && self.holes().any(|hole| matches!(hole, Hole::Unset(_)))
    }

    /// The text as it is if every variable that nothing sets is empty; `None` if it holds no such variable.
    pub fn with_unset_empty(&self) -> Option<Self> {
        self.has_unset().then(|| fill_holes(self, |hole| matches!(hole, Hole::Unset(_)).then_some("")).as_ref().into())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<char> for Text {
    fn from(character: char) -> Self {
        Self::from(&*character.encode_utf8(&mut [0; 4]))
    }
}

impl<'a> FromIterator<&'a str> for Text {
    fn from_iter<I: IntoIterator<Item = &'a str>>(pieces: I) -> Self {
        Self(pieces.into_iter().collect())
    }
}

/// Copies of a long text share it, and are not compared byte by byte.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.as_str(), other.as_str()) || self.0 == other.0
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        &**self == other
    }
}

impl PartialEq<&str> for Text {
    fn eq(&self, other: &&str) -> bool {
        &**self == *other
    }
}

/// Writes the holes as they are. `Trace::show` is what people read.
impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*fill_holes(self, |hole| Some(format!("<{hole:?}>"))), out)
    }
}

/// One word of a command after expansion. Globs are left for whoever needs their matches.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arg {
    pub text: Text,
    /// Set when the shell will match the word against file names: the word as a `glob::Pattern`.
    pub glob: Option<Text>,
    /// It holds an unquoted hole, and so may turn out to be several words, or none.
    pub may_split: bool,
}

impl Deref for Arg {
    type Target = Text;

    fn deref(&self) -> &Text {
        &self.text
    }
}

impl<T: Into<Text>> From<T> for Arg {
    fn from(text: T) -> Self {
        Self { text: text.into(), glob: None, may_split: false }
    }
}
