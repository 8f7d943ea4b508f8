//! What a secret is: a token with a known prefix, a private key, or the exact value of a secret-named variable.
//!
//! The guard `secrets`, the masking of output, the log and the store all ask here. The lists are in
//! `guards/secrets.toml`.

mod files;
mod keys;
mod shapes;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use files::{is_secret_file, is_settings_file, settings};
use memchr::memmem;
pub use shapes::looks_random;
pub use values::{Secrets, names_secret};

use crate::words::secrets::MARKERS;

pub const STARS: &str = "***";
/// How a mask starts. A name and `]` follow.
pub const MASK_START: &str = "[shellwarden-masked:";
/// A marker counts within so many bytes of its secret, which keeps the work on one long line linear.
const MARKER_REACH: usize = 1000;

/// One secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub range: Range<usize>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// What it is called: `GitHub token`.
    Token(&'static str),
    PrivateKey,
    /// `file` is the one that sets the variable; `None` stands for the environment.
    Value {
        name: String,
        file: Option<String>,
    },
}

impl Kind {
    /// `a GitHub token`, `the value of API_TOKEN`.
    pub fn describe(&self) -> String {
        match self {
            Self::Token(name) if name.starts_with(['A', 'a', 'O', 'x']) || name.starts_with("npm") => {
                format!("an {name}")
            }
            Self::Token(name) => format!("a {name}"),
            Self::PrivateKey => "a private key".into(),
            Self::Value { name, .. } => format!("the value of {name}"),
        }
    }

    fn mask(&self) -> String {
        let name = match self {
            Self::Token(name) => name.to_ascii_lowercase().replace([' ', '.'], "-"),
            Self::PrivateKey => "private-key".into(),
            Self::Value { name, .. } => name.clone(),
        };
        format!("{MASK_START}{name}]")
    }
}

impl Secrets {
    /// In the order of the text, and none within another. What a marker on its line allows is left out.
    pub fn find(&self, text: &[u8]) -> Vec<Found> {
        let mut all = self.find_values(text);
        shapes::find(text, &mut all);
        keys::find(text, &mut all);
        // The sort is stable, so a variable's name wins over a token's kind.
        all.sort_by_key(|found| (found.range.start, usize::MAX - found.range.end));
        let mut kept: Vec<Found> = Vec::new();
        for found in all {
            match kept.last_mut() {
                Some(last) if found.range.start < last.range.end => {
                    last.range.end = last.range.end.max(found.range.end)
                }
                _ if is_marked(text, &found) => {}
                _ => kept.push(found),
            }
        }
        kept
    }

    /// The text with stars in place of each secret, as a reason or the log shows it.
    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replaced(text, &self.find(text.as_bytes()), |_| STARS.into())
    }
}

/// The text with a mask in place of each of these. Its lines keep their numbers.
pub fn masked<'a>(text: &'a str, secrets: &[Found]) -> Cow<'a, str> {
    replaced(text, secrets, |found| found.kind.mask() + &"\n".repeat(text[found.range.clone()].matches('\n').count()))
}

fn replaced<'a>(text: &'a str, secrets: &[Found], stand_in: impl Fn(&Found) -> String) -> Cow<'a, str> {
    if secrets.is_empty() {
        return text.into();
    }
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for found in secrets {
        masked.extend([&text[done..found.range.start], &stand_in(found)]);
        done = found.range.end;
    }
    (masked + &text[done..]).into()
}

/// Each mask in the text that no marker allows.
pub fn masks_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(MASK_START).filter_map(|(start, _)| {
        let rest = &text[start + MASK_START.len()..];
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'))?;
        let found = Found { range: start..start + MASK_START.len() + length + 1, kind: Kind::Token("") };
        let is_mask = length > 0 && rest[length..].starts_with(']') && !is_marked(text.as_bytes(), &found);
        is_mask.then(|| &text[found.range])
    })
}

/// A key's own lines have no room for a marker, so it may stand on the `BEGIN` line or the one before.
fn is_marked(text: &[u8], found: &Found) -> bool {
    let Range { start, end } = found.range;
    let (before, after) =
        (&text[start.saturating_sub(MARKER_REACH)..start], &text[end..text.len().min(end + MARKER_REACH)]);
    let begins_line = found.kind == Kind::PrivateKey && before.trim_ascii_end().len() < before.len();
    let lines_back = usize::from(found.kind == Kind::PrivateKey) + usize::from(begins_line);
    let before = memchr::memrchr_iter(b'\n', before).nth(lines_back).map_or(before, |at| &before[at..]);
    let after = memchr::memchr(b'\n', after).map_or(after, |at| &after[..at]);
    MARKERS.iter().any(|marker| [before, after].iter().any(|part| memmem::find(part, marker.as_bytes()).is_some()))
}
