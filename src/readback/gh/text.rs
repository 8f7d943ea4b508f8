//! A title or a body as it was meant, which may be only partly known, against the one that was published.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::readback::outcome::quoted;
use crate::readback::reach::can_fail;
use crate::redact::for_display;
use crate::state::digest;
use crate::text::{Hole, Text, is_hole, is_known};
use crate::trace::{Presence, Step, Trace};

/// GitHub refuses a body of more than 65,536 characters, and release notes of more than 125,000.
const TEXT_BYTES: usize = 512 << 10;
/// Each costs a pass over the text when the one that left nothing is looked for.
const NAMED_EXPANSIONS: usize = 50;
/// How much of a line is shown before the place where it differs.
const LEAD_CHARS: usize = 25;
/// Starts the digest that a note holds in place of a line. No text that is sent holds a NUL.
const SEAL: char = '\0';

/// The texts of which any may be the one that was sent.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    texts: Vec<String>,
    /// The holes that the shell fills with a command's output or a variable, and their names.
    expansions: Vec<(char, String)>,
    /// A value from a file or the environment has become a hole, so the published text is not quoted.
    has_withheld: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// What was known beforehand agrees.
    Possible,
    /// How, as the rest of a sentence.
    Different(String),
}

impl Wording {
    pub fn unknown() -> Self {
        Self { texts: vec![Hole::UNKNOWN.into()], ..Self::default() }
    }

    pub fn of(text: &str, trace: &Trace) -> Self {
        if text.len() > TEXT_BYTES {
            return Self::unknown();
        }
        let mut holes: Vec<_> = text.chars().filter(|&it| is_hole(it) && it != Hole::UNKNOWN).collect();
        holes.sort_unstable();
        holes.dedup();
        let named = |hole: char| (hole, for_display(&trace.show(&hole.to_string()), LEAD_CHARS));
        let expansions = holes.into_iter().take(NAMED_EXPANSIONS).map(named).collect();
        let (mut kept, mut has_withheld) = (Vec::new(), false);
        for line in text.lines() {
            let withheld = trace.withhold(line);
            has_withheld |= withheld != line && !is_known(line);
            kept.push(if withheld != line && is_known(line) { sealed(line) } else { withheld });
        }
        Self { texts: vec![kept.join("\n")], expansions, has_withheld }
    }

    pub fn of_file(path: &str, step: &Step, trace: &Trace) -> Self {
        let texts = file_texts(path, step, trace);
        texts.iter().map(|text| Self::of(text, trace)).reduce(Self::or).unwrap_or_else(Self::unknown)
    }

    pub fn or(mut self, other: Self) -> Self {
        self.texts.extend(other.texts);
        self.expansions.extend(other.expansions);
        self.has_withheld |= other.has_withheld;
        self
    }

    /// The text, and then more that is not known.
    pub fn continued(mut self) -> Self {
        self.texts.iter_mut().for_each(|text| text.push(Hole::UNKNOWN));
        if self.texts.is_empty() { Self::unknown() } else { self }
    }

    /// Whether any text at all would agree with it.
    pub fn is_unknown(&self) -> bool {
        self.texts.iter().any(|text| !is_known(text) && text.split(is_hole).all(|piece| piece.trim().is_empty()))
    }

    /// Why a published text can be no more than [`Likeness::Possible`], as the rest of a sentence.
    pub fn doubt(&self) -> String {
        match self.expansions.first() {
            Some((_, name)) => format!("was not known beforehand where the shell expanded {name}"),
            None => "was not known beforehand".into(),
        }
    }

    pub fn likeness(&self, published: &str) -> Likeness {
        let published = normal(&self.with_seals(published));
        let likenesses = self.texts.iter().map(|text| self.likeness_of(&normal(text), &published));
        likenesses.min().unwrap_or(Likeness::Possible)
    }

    /// A published text's size and first line.
    pub fn describe(&self, published: &str) -> String {
        let (size, text) = (published.len(), self.with_seals(published));
        let first = text.trim().lines().next().unwrap_or_default();
        if self.has_withheld || first.starts_with(SEAL) {
            return format!("{size} bytes");
        }
        let has_escapes =
            first.len() == text.trim().len() && [r"\n\n", r"\n- "].iter().any(|escape| first.contains(escape));
        let remark = if has_escapes { r", all on one line with \n as plain text" } else { "" };
        format!("{size} bytes, starting {}{remark}", quoted(first))
    }

    /// The published text, with the same lines sealed as in the one that was meant.
    fn with_seals(&self, published: &str) -> String {
        let seals: HashSet<_> = self
            .texts
            .iter()
            .flat_map(|text| text.split(['\n', Hole::UNKNOWN]))
            .filter(|it| it.starts_with(SEAL))
            .collect();
        let as_noted =
            |line: &str| Some(sealed(line)).filter(|seal| seals.contains(&**seal)).unwrap_or_else(|| line.into());
        published.lines().map(as_noted).collect::<Vec<_>>().join("\n")
    }

    fn likeness_of(&self, meant: &str, published: &str) -> Likeness {
        if meant == published {
            return Likeness::Same;
        }
        if is_known(meant) || !fits(meant, published, |_| false) {
            let how = if self.has_withheld { "is another".into() } else { first_difference(meant, published) };
            return Likeness::Different(how);
        }
        if fits(meant, published, |hole| hole != Hole::UNKNOWN) {
            return Likeness::Possible;
        }
        let is_emptied = |(hole, _): &&(char, String)| !fits(meant, published, |other| other == *hole);
        let emptied = self.expansions.iter().find(is_emptied).map_or("an expansion", |(_, name)| name);
        Likeness::Different(format!(
            "has nothing where the shell expanded {emptied}; in double quotes, backticks and $ need a backslash"
        ))
    }
}

/// Without what GitHub or an editor may change: line ends, trailing space and a byte order mark.
fn normal(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

/// Whether `published` is `meant` with its holes filled, those that `need_text` with more than space.
fn fits(meant: &str, published: &str, need_text: impl Fn(char) -> bool) -> bool {
    let mut pieces = meant.split(is_hole).map(str::trim);
    let Some(mut rest) = pieces.next().and_then(|first| published.strip_prefix(first)) else { return false };
    let mut holes = meant.chars().filter(|&it| is_hole(it)).zip(pieces).peekable();
    while let Some((hole, piece)) = holes.next() {
        if need_text(hole) {
            let Some(filled) = rest.trim_start().strip_prefix(|_| true) else { return false };
            rest = filled;
        }
        if holes.peek().is_none() {
            return rest.ends_with(piece);
        }
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.is_empty()
}

fn first_difference(meant: &str, published: &str) -> String {
    // Masking comes first, since a secret is not recognised once its start is cut off.
    let shown = |line: &str| for_display(&line.replace(is_hole, "…"), usize::MAX);
    let (mut ours, mut theirs) = (meant.lines(), published.lines());
    for number in 1.. {
        match (ours.next(), theirs.next()) {
            (Some(one), Some(other)) if fits(one, other, |_| false) || one == other => {}
            (one, other) if one.into_iter().chain(other).any(|line| line.starts_with(SEAL)) => {
                return format!("differs at line {number}");
            }
            (Some(one), Some(other)) => {
                let (one, other) = (shown(one), shown(other));
                let same = one.chars().zip(other.chars()).take_while(|(left, right)| left == right).count();
                let from = |line: &str| match same.checked_sub(LEAD_CHARS + 1) {
                    Some(cut) => quoted(&format!("…{}", line.chars().skip(cut + 1).collect::<String>())),
                    None => quoted(line),
                };
                return format!("differs at line {number}: sent {}, found {}", from(&one), from(&other));
            }
            (Some(one), None) if !one.is_empty() => return format!("lacks line {number}: {}", quoted(&shown(one))),
            (None, Some(other)) if !other.is_empty() => {
                return format!("has an extra line {number}: {}", quoted(other));
            }
            (None, None) => break,
            _ => {}
        }
    }
    "differs in its spacing".into()
}

/// Whether a body is what is left when its text never reached gh: nothing, `-` or `@path`.
pub fn is_placeholder(body: &str) -> bool {
    let body = body.trim();
    matches!(body, "" | "-") || body.starts_with('@') && !body.contains(char::is_whitespace)
}

/// Each text that the step may read from a file, or from its input if the path is `-`.
pub fn file_texts(path: &str, step: &Step, trace: &Trace) -> Vec<Text> {
    let mut texts = trace.file_or_input(step, path);
    // What is on the disk now may be replaced by a program whose writes the trace does not know.
    let is_opaque = |it: &Step| can_fail(it) && !matches!(it.call.program.as_str(), "git" | "gh");
    let is_from_disk = path != "-" && step.presence(&step.path(path)) != Presence::Made;
    if is_from_disk && trace.before(step).iter().any(is_opaque) {
        texts.push(Text::unknown());
    }
    texts
}

/// What stands for a line that holds a value from a file or the environment.
fn sealed(line: &str) -> String {
    format!("{SEAL}{}", digest(&[line.trim_start_matches('\u{feff}').trim()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `§` stands for the output of a command, and `¿` for text that is simply not known.
    fn likeness(meant: &str, published: &str) -> Likeness {
        let output = Hole::Output(0).character().unwrap();
        let text = meant.replace('§', &output.to_string()).replace('¿', &Hole::UNKNOWN.to_string());
        Wording { texts: vec![text], expansions: vec![(output, "$(x …)".into())], has_withheld: false }
            .likeness(published)
    }

    #[test]
    fn line_ends_and_trailing_space_do_not_count() {
        assert_eq!(likeness("a  \r\n\r\nb\r\n", "a\n\nb"), Likeness::Same);
        assert_eq!(likeness("a\nb", "\u{feff}a \r\nb\n\n"), Likeness::Same);
        assert_ne!(likeness("a\n  b", "a\nb"), Likeness::Same);
    }

    #[test]
    fn partly_known_text_is_never_the_same() {
        for (meant, published) in
            [("at § now", "at 1f2e now"), ("§", "any"), ("a §\nb", "a 1\n2\nb"), ("a ¿ b", "a b"), ("§ é §", "é é é")]
        {
            assert_eq!(likeness(meant, published), Likeness::Possible, "{meant}");
        }
    }

    #[test]
    fn tells_the_first_difference() {
        let long = "The quick brown fox jumps over the lazy ";
        for (meant, published, told) in [
            ("a\nb\nc", "a\nx\nc", r#"differs at line 2: sent "b", found "x""#),
            ("a\n\nb", "a", r#"lacks line 3: "b""#),
            ("a", "a\n\n\"b\"", r#"has an extra line 3: "\"b\"""#),
            ("at § now\nb", "at 1 now\nc", r#"differs at line 2: sent "b", found "c""#),
            (
                &format!("{long}dog"),
                &format!("{long}cät"),
                r#"differs at line 1: sent "… fox jumps over the lazy dog", found "… fox jumps over the lazy cät""#,
            ),
        ] {
            assert_eq!(likeness(meant, published), Likeness::Different(told.into()));
        }
    }

    #[test]
    fn notices_an_expansion_that_left_nothing() {
        for (meant, published) in [("use § here", "use  here"), ("see §\nb", "see \nb"), ("§ is new", " is new")] {
            let Likeness::Different(how) = likeness(meant, published) else { panic!("{meant} passed") };
            assert!(how.starts_with("has nothing where the shell expanded $(x …)"), "{how}");
        }
    }
}
