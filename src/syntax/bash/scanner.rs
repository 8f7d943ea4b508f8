//! A place in the text, and the limits on reading it. The modules beside this one each scan one kind of thing.

use std::cell::Cell;

use memchr::arch::all::memchr::One;

use super::heredocs::Heredoc;
use crate::limits::{NESTING, Unjudged, with_stack};
use crate::schema::Language;
use crate::world::Context;

pub type Scanned<T> = Result<T, Unjudged>;

/// Some forms are known only by their end, and are read again if it is another. This keeps that linear.
const REREADS: usize = 4;
const SPARE_REREAD_BYTES: usize = 16 << 10;
/// How many items all the `{1..9}` of one text may spell out.
const RANGE_ITEMS: usize = 100_000;
const STEPS_BETWEEN_CLOCKS: usize = 1024;

/// What the scanner of a text shares with those of its heredocs and backquotes.
pub struct Shared<'a> {
    pub context: &'a Context,
    pub is_zsh: bool,
    /// Something was not valid, and was read as best it could be.
    pub is_faulty: Cell<bool>,
    pub range_items_left: Cell<usize>,
    reread_bytes_left: Cell<usize>,
    steps: Cell<usize>,
}

impl<'a> Shared<'a> {
    pub fn new(text: &str, language: Language, context: &'a Context) -> Self {
        Self {
            context,
            is_zsh: language == Language::Zsh,
            is_faulty: Cell::new(false),
            range_items_left: Cell::new(RANGE_ITEMS),
            reread_bytes_left: Cell::new(text.len() * REREADS + SPARE_REREAD_BYTES),
            steps: Cell::new(0),
        }
    }

    pub fn charge_reread(&self, bytes: usize) -> Scanned<()> {
        let left = self.reread_bytes_left.get().checked_sub(bytes);
        let tangled = || Unjudged::TooLarge("the command has too many quotes or brackets left open".into());
        self.reread_bytes_left.set(left.ok_or_else(tangled)?);
        Ok(())
    }
}

pub struct Scanner<'a> {
    pub text: &'a str,
    /// Only ever stops before an ASCII byte or after one, so it is never inside a character.
    pub at: usize,
    pub depth: usize,
    pub shared: &'a Shared<'a>,
    /// Those of the current list whose bodies start after the next newline.
    pub heredocs: Vec<Heredoc>,
    /// A newline after which heredoc bodies were read early, and where they end.
    pub read_ahead: Option<(usize, usize)>,
    pub in_substitution: bool,
    /// A place, and the number of its line.
    counted: (usize, u32),
}

/// A place to come back to.
#[derive(Clone, Copy)]
pub struct Mark {
    at: usize,
    was_faulty: bool,
    read_ahead: Option<(usize, usize)>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, shared: &'a Shared<'a>) -> Self {
        let heredocs = Vec::new();
        Self { text, at: 0, depth: 0, shared, heredocs, read_ahead: None, in_substitution: false, counted: (0, 1) }
    }

    /// A scanner for text taken from this place.
    pub fn within<'b>(&mut self, text: &'b str) -> Scanner<'b>
    where
        'a: 'b,
    {
        Scanner { depth: self.depth, counted: (0, self.line()), ..Scanner::new(text, self.shared) }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn ahead(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.ahead().starts_with(expected.as_bytes());
        self.at += if found { expected.len() } else { 0 };
        found
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        self.at += bytes;
        &self.text[self.at - bytes..self.at]
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let ahead = self.ahead();
        self.take(ahead.iter().position(|&byte| !wanted(byte)).unwrap_or(ahead.len()))
    }

    pub fn take_character(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    /// Stops before the newline.
    pub fn take_line(&mut self) -> &'a str {
        self.take(self.rest().find('\n').unwrap_or(self.ahead().len()))
    }

    /// Skips what may lie between the words of a line, and a comment at its end.
    pub fn skip_blanks(&mut self) {
        loop {
            match self.ahead() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'#', ..] => _ = self.take_line(),
                _ => return,
            }
        }
    }

    /// The next word, if it is short enough to be a reserved one.
    pub fn short_word(&self) -> &'a str {
        let ahead = self.ahead();
        let ends_at = |&place: &usize| match ahead[place..] {
            [] | [b'\\', b'\n'] => true,
            [b'\\', b'\n', next, ..] | [next, ..] => ends_word(next),
        };
        (0..=ahead.len().min("function".len())).find(ends_at).map_or("", |length| &self.rest()[..length])
    }

    pub fn eat_word(&mut self, expected: &str) -> bool {
        self.short_word() == expected && self.eat(expected)
    }

    pub fn line(&mut self) -> u32 {
        let (place, line) = self.counted;
        let between = &self.text.as_bytes()[place.min(self.at)..place.max(self.at)];
        let newlines = u32::try_from(One::new(b'\n').count(between)).unwrap_or(u32::MAX);
        self.counted = (self.at, if place < self.at { line.saturating_add(newlines) } else { line - newlines });
        self.counted.1
    }

    pub fn fault(&self) {
        self.shared.is_faulty.set(true);
    }

    pub fn mark(&self) -> Mark {
        Mark { at: self.at, was_faulty: self.shared.is_faulty.get(), read_ahead: self.read_ahead }
    }

    pub fn rewind(&mut self, mark: Mark) -> Scanned<()> {
        self.shared.charge_reread(self.at - mark.at)?;
        self.shared.is_faulty.set(mark.was_faulty);
        (self.at, self.read_ahead) = (mark.at, mark.read_ahead);
        Ok(())
    }

    /// Heeds the deadline, without asking the clock each time.
    pub fn step(&self) -> Scanned<()> {
        self.shared.steps.update(|steps| steps + 1);
        if self.shared.steps.get().is_multiple_of(STEPS_BETWEEN_CLOCKS) {
            self.shared.context.check_deadline()?;
        }
        Ok(())
    }

    pub fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        let outer = self.depth;
        self.depth = within_limit(outer + 1)?;
        let scanned = with_stack(self.depth, || scan(self));
        self.depth = outer;
        scanned
    }
}

pub fn within_limit(depth: usize) -> Scanned<usize> {
    if depth <= NESTING { Ok(depth) } else { Err(Unjudged::too_nested()) }
}

pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

/// The length of the variable's name that `text` starts with.
pub fn name_length(text: &[u8]) -> usize {
    if text.first().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    text.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(text.len())
}
