//! Regular expressions that a command holds.

use regex_lite::{Regex, RegexBuilder};

use super::work::Work;
use crate::text::is_known;

/// A pattern that compiles to more than this is not worked out.
const REGEX_BYTES: usize = 16 << 10;
/// About how many states fit in that.
const MAX_STATES: usize = 512;
/// Compiling a pattern, or starting a search, takes as long as searching so many bytes.
const SET_UP_BYTES: usize = 16;
/// Each state carries the places of all groups, and so many of them double its cost.
const GROUPS_PER_STEP: usize = 8;

/// A compiled pattern, each use of which is paid for: a step for each of its states at each byte.
pub struct Search<'w> {
    regex: Regex,
    steps_per_byte: usize,
    work: &'w Work,
}

impl<'w> Search<'w> {
    pub fn new(pattern: &str, ignores_case: bool, work: &'w Work) -> Option<Self> {
        let has_counts = pattern.split('{').skip(1).any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
        let states = if has_counts { MAX_STATES } else { pattern.len() + 1 };
        let mut builder =
            (work.affords(states * SET_UP_BYTES) && is_known(pattern)).then(|| RegexBuilder::new(pattern))?;
        let regex = builder.case_insensitive(ignores_case).size_limit(REGEX_BYTES).build().ok()?;
        Some(Self { steps_per_byte: states * (1 + regex.captures_len() / GROUPS_PER_STEP), regex, work })
    }

    /// A pattern as `grep`, `sed` and `=~` read it.
    pub fn posix(pattern: &str, is_extended: bool, ignores_case: bool, work: &'w Work) -> Option<Self> {
        Self::new(&from_posix(pattern, is_extended)?, ignores_case, work)
    }

    /// The regex, for finding the first match in this text.
    pub fn once(&self, text: &str) -> Option<&Regex> {
        self.work.affords((text.len() + SET_UP_BYTES).saturating_mul(self.steps_per_byte)).then_some(&self.regex)
    }

    /// The regex, for finding every match. The search for each may run to the end of the text.
    pub fn throughout(&self, text: &str) -> Option<&Regex> {
        let is_paid = self.once(text)?.find_iter(text).all(|found| self.once(&text[found.end()..]).is_some());
        is_paid.then_some(&self.regex)
    }

    pub fn is_match(&self, text: &str) -> Option<bool> {
        Some(self.once(text)?.is_match(text))
    }
}

/// The pattern as the regex library writes it. `None` if the library would take it to mean something else.
fn from_posix(pattern: &str, is_extended: bool) -> Option<String> {
    // In a basic pattern, a backslash gives these signs their meaning instead of taking it away.
    let is_reversed = |sign: char| !is_extended && "(){}|+?".contains(sign);
    let (mut written, mut rest) = (String::new(), pattern);
    while let Some(first) = rest.chars().next() {
        let before = &pattern[..pattern.len() - rest.len()];
        let length = match first {
            '[' => set_length(rest)?,
            '\\' => {
                1 + rest[1..]
                    .chars()
                    .next()
                    .filter(|&next| !next.is_alphanumeric() || "bBnrsStwW".contains(next))?
                    .len_utf8()
            }
            _ => first.len_utf8(),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        let is_edge = |outside: &str, signs: [&str; 2], has: fn(&str, &str) -> bool| {
            is_extended || outside.is_empty() || signs.iter().any(|sign| has(outside, sign))
        };
        let is_plain = match first {
            '\n' => return None,
            '?' if is_extended && before.ends_with(['(', '*', '+', '?', '}']) => return None,
            '^' => !is_edge(before, [r"\(", r"\|"], |text, sign| text.ends_with(sign)),
            '$' => !is_edge(rest, [r"\)", r"\|"], |text, sign| text.starts_with(sign)),
            _ => is_reversed(first),
        };
        written.extend(is_plain.then_some('\\'));
        written.push_str(piece.strip_prefix('\\').filter(|sign| sign.starts_with(is_reversed)).unwrap_or(piece));
    }
    Some(written)
}

/// That of the `[set]` which starts here. Programs differ on what a backslash in it means.
fn set_length(text: &str) -> Option<usize> {
    let first_member = if text.starts_with("[^") { 2 } else { 1 };
    let mut ends = text.match_indices(']').map(|(at, _)| at);
    let end = ends.find(|&at| at > first_member && !ends_class(&text[..at]))?;
    (!text[..end].contains('\\')).then_some(end + 1)
}

/// Whether the text ends as `[:space:` does.
fn ends_class(text: &str) -> bool {
    text.strip_suffix(':').is_some_and(|name| name.trim_end_matches(char::is_lowercase).ends_with("[:"))
}
