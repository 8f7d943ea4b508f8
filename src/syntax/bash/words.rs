//! Words and their quotes.

use memchr::arch::all::memchr::{Three, Two};

use super::scanner::{Scanned, Scanner, ends_word, within_limit};
use super::tokens::Closer;
use super::{braces, tildes};
use crate::syntax::{Part, Word, push, push_bare, push_quoted};

/// Where unquoted text ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    WordEnd,
    /// The right side of `=~`, in which `|` and parentheses are ordinary.
    RegexEnd,
    /// The `)` of arithmetic, or the `;` of `for ((;;))`.
    ExpressionEnd,
    Bracket,
    /// The `}` of `${...}`, or this separator of its operands.
    BraceOr(u8),
    TextEnd,
}

/// Text in which only `$`, backquotes and backslashes are special.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    Double,
    Heredoc,
    /// The word of `"${x:-word}"`.
    Operand,
}

impl Until {
    pub const BRACE: Self = Self::BraceOr(b'}');

    /// Whether `byte` ends the text when `open` brackets are open.
    fn ends_at(self, byte: u8, open: usize) -> bool {
        match self {
            Self::WordEnd if open > 0 => byte == b'\n',
            Self::WordEnd => ends_word(byte),
            Self::RegexEnd => open == 0 && byte != b'|' && byte != b'(' && ends_word(byte),
            Self::ExpressionEnd => open == 0 && matches!(byte, b')' | b';'),
            Self::Bracket => byte == b'\n' || (open == 0 && byte == b']'),
            Self::BraceOr(separator) => byte == b'}' || byte == separator,
            Self::TextEnd => false,
        }
    }

    fn brackets(self) -> Option<(u8, u8)> {
        match self {
            Self::WordEnd | Self::RegexEnd | Self::ExpressionEnd => Some((b'(', b')')),
            Self::Bracket => Some((b'[', b']')),
            Self::BraceOr(_) | Self::TextEnd => None,
        }
    }
}

impl Scanner<'_> {
    pub fn at_word(&self) -> bool {
        matches!(self.ahead(), [b'<' | b'>', b'(', ..]) || self.peek().is_some_and(|byte| !ends_word(byte))
    }

    /// A word in which the shell expands a leading tilde, but no braces.
    pub fn word(&mut self) -> Scanned<Word> {
        self.unquoted(Until::WordEnd).map(tildes::leading)
    }

    pub fn argument(&mut self) -> Scanned<Word> {
        let start = self.at;
        let word = self.unquoted(Until::WordEnd)?;
        if !self.text.as_bytes()[start..self.at].iter().any(|byte| matches!(byte, b'{' | b'~')) {
            return Ok(word);
        }
        braces::find(word, self.depth, &self.shared.range_items_left).map(tildes::in_argument)
    }

    pub fn unquoted(&mut self, until: Until) -> Scanned<Word> {
        self.step()?;
        let start = self.at;
        let mut parts = Vec::with_capacity(1);
        let mut open = 0;
        loop {
            let plain =
                self.take_while(|byte| byte.is_ascii_alphanumeric() || !is_special(byte) && !until.ends_at(byte, open));
            push_bare(&mut parts, plain);
            let Some(byte) = self.peek() else { break };
            match self.ahead() {
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\\', _, ..] => {
                    self.at += 1;
                    push_quoted(&mut parts, self.take_character());
                }
                [b'|', b'\n', ..] if open > 0 => push_bare(&mut parts, self.take(2)),
                [b'\'', ..] => self.single_quoted(&mut parts),
                [b'"', ..] => self.double_quoted(&mut parts)?,
                [b'$', ..] => self.dollar(false, &mut parts)?,
                [b'`', ..] => parts.push(self.backquoted(None)?),
                [b'<' | b'>', b'(', ..] if until == Until::WordEnd => parts.push(self.process()?),
                // zsh's process substitution through a file.
                [b'=', b'(', ..] if until == Until::WordEnd && self.at == start => parts.push(self.process()?),
                [b'(', inside @ ..]
                    if until == Until::WordEnd
                        && self.at > start
                        && let Some(length) = zsh_qualifiers(inside) =>
                {
                    self.at += length + "()".len();
                }
                _ if until.ends_at(byte, open)
                    && !(byte == b'(' && self.at > start && opens_pattern(&parts, self.ahead())) =>
                {
                    break;
                }
                _ => {
                    match until.brackets() {
                        Some((opening, _)) if byte == opening => open = within_limit(open + 1)?,
                        Some((_, closing)) if byte == closing => open = open.saturating_sub(1),
                        _ => {}
                    }
                    push_bare(&mut parts, self.take(1));
                }
            }
        }
        if open > 0 {
            self.fault();
        }
        Ok(Word(parts))
    }

    fn process(&mut self) -> Scanned<Part> {
        let writes = self.take(2) == ">(";
        let body = self.nested(|scanner| scanner.script(Some(Closer::Parenthesis)))?;
        Ok(Part::Process { body: body.into(), writes })
    }

    /// A quote that is never closed is taken for an ordinary character, so that it hides nothing.
    fn single_quoted(&mut self, parts: &mut Vec<Part>) {
        self.at += 1;
        if let Some(length) = self.rest().find('\'') {
            push_quoted(parts, self.take(length));
            self.at += 1;
        } else {
            self.fault();
        }
    }

    pub fn double_quoted(&mut self, parts: &mut Vec<Part>) -> Scanned<()> {
        self.at += 1;
        let start = self.mark();
        let mut inside = Vec::with_capacity(1);
        self.quoted(Quotes::Double, &mut inside)?;
        if !self.eat("\"") {
            self.rewind(start)?;
            self.fault();
        } else if inside.is_empty() {
            push_quoted(parts, "");
        } else if parts.is_empty() {
            *parts = inside;
        } else {
            inside.into_iter().for_each(|part| push(parts, part));
        }
        Ok(())
    }

    /// Stops before what ends the quotes.
    pub fn quoted(&mut self, quotes: Quotes, parts: &mut Vec<Part>) -> Scanned<()> {
        let ends = |byte| match quotes {
            Quotes::Double => byte == b'"',
            Quotes::Heredoc => false,
            Quotes::Operand => byte == b'"' || byte == b'}',
        };
        let is_live = |byte| matches!(byte, b'$' | b'`' | b'\\') || ends(byte);
        loop {
            let plain = match quotes {
                Quotes::Heredoc => {
                    self.take(Three::new(b'$', b'`', b'\\').find(self.ahead()).unwrap_or(self.ahead().len()))
                }
                _ => self.take_while(|byte| !is_live(byte)),
            };
            if !plain.is_empty() {
                push_quoted(parts, plain);
            }
            match *self.ahead() {
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\\', next, ..] if is_live(next) => push_quoted(parts, &self.take(2)[1..]),
                [b'\\', ..] => push_quoted(parts, self.take(1)),
                [b'$', ..] => self.dollar(true, parts)?,
                [b'`', ..] => parts.push(self.backquoted(Some(quotes))?),
                [b'"', ..] if quotes == Quotes::Operand => self.double_quoted(parts)?,
                _ => return Ok(()),
            }
        }
    }
}

/// Whether a `(` after these belongs to the word, as in `@(a|b)`, `eval a=(b c)` and zsh's `app/(auth)`.
fn opens_pattern(parts: &[Part], ahead: &[u8]) -> bool {
    let Some(end) = Two::new(b')', b'\n').find(ahead) else { return false };
    if matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!', '='])) {
        return ahead[end] == b')' || ahead[..end].ends_with(b"|");
    }
    ahead[end] == b')' && end > 1 && !ahead[1..end].iter().any(|&byte| byte != b'|' && ends_word(byte))
}

/// The length of the `N.` in zsh's `*.log(N.)`, which only chooses among the files that the pattern matches.
fn zsh_qualifiers(inside: &[u8]) -> Option<usize> {
    let length = inside.iter().position(|byte| !b"ND./@".contains(byte))?;
    (length > 0 && inside[length] == b')' && inside.get(length + 1).is_none_or(|&next| ends_word(next)))
        .then_some(length)
}

fn is_special(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'(' | b')' | b'[' | b']' | b'<' | b'>' | b'=' | b'|')
}
