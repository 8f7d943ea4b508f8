//! Strings, here-strings, bare words and the variables in them.

use super::scanner::{Reader, ends_word, is_blank, is_double_quote, is_name_character, is_newline};
use super::scanner::{is_quote, is_single_quote};
use crate::syntax::expression::Expression;
use crate::syntax::{Part, Word, push_quoted};

impl Reader<'_> {
    pub fn at_string(&self) -> bool {
        let mut next = self.cursor.rest().chars().skip(usize::from(self.cursor.peek() == Some('@')));
        self.reads_quotes && next.next().is_some_and(is_quote)
    }

    /// A string or here-string of either kind.
    pub fn string(&mut self) -> Expression {
        // The empty start keeps `"$x"` a string, whatever `$x` is.
        let mut word = Word::quoted("");
        if self.cursor.eat("@") {
            self.here_string(&mut word);
        } else {
            self.quoted(&mut word);
        }
        Expression::Text(word)
    }

    fn quoted(&mut self, word: &mut Word) {
        let expands = self.cursor.take().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        let start = self.cursor.at;
        while let Some(next) = self.cursor.peek() {
            if self.cursor.take_if(closes).is_some() && !self.cursor.peek().is_some_and(closes) {
                return;
            }
            self.string_piece(word, expands && !closes(next));
        }
        self.note_unclosed(start);
    }

    fn here_string(&mut self, word: &mut Word) {
        let opening = self.cursor.at;
        let expands = self.cursor.take().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        self.cursor.take_while(is_blank);
        if !self.cursor.peek().is_some_and(is_newline) {
            self.valid = false;
            self.cursor.at = opening;
            return self.quoted(word);
        }
        let start = self.cursor.at;
        while self.cursor.peek().is_some() {
            let before = self.cursor.at;
            if !self.cursor.eat("\r\n") && self.cursor.take_if(is_newline).is_none() {
                self.string_piece(word, expands);
            } else if self.cursor.peek().is_some_and(closes) && self.cursor.second() == Some('@') {
                self.cursor.take();
                self.cursor.take();
                return;
            } else if before > start {
                push_quoted(&mut word.0, self.cursor.since(before));
            }
        }
        self.note_unclosed(start);
    }

    fn note_unclosed(&mut self, start: usize) {
        self.valid = false;
        self.unclosed_string = Some(start);
    }

    /// One character, escape, variable or subexpression.
    fn string_piece(&mut self, word: &mut Word, expands: bool) {
        if expands && let Some(expression) = self.expansion() {
            return word.0.push(Part::Expression(Box::new(expression)));
        }
        let Some(next) = self.cursor.take() else { return };
        let character = if next == '`' && expands { self.escaped() } else { next };
        push_quoted(&mut word.0, character.encode_utf8(&mut [0; 4]));
    }

    fn escaped(&mut self) -> char {
        match self.cursor.take().unwrap_or('`') {
            '0' => '\0',
            'a' => '\x07',
            'b' => '\x08',
            'e' => '\x1b',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            'u' => {
                self.valid &= self.cursor.eat("{");
                let code = u32::from_str_radix(self.cursor.take_while(|next| next.is_ascii_hexdigit()), 16);
                self.valid &= self.cursor.eat("}");
                code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            other => other,
        }
    }

    /// `$name` or `$(...)`.
    pub fn expansion(&mut self) -> Option<Expression> {
        if self.cursor.eat("$(") {
            return Some(Expression::Output { body: self.statements(Some(')')), as_list: false });
        }
        self.variable('$').map(Expression::Variable)
    }

    pub fn variable(&mut self, sigil: char) -> Option<String> {
        let first = self.cursor.rest().strip_prefix(sigil)?.chars().next()?;
        if !(is_name_character(first) || matches!(first, '{' | '$' | '?' | '^' | ':')) {
            return None;
        }
        self.cursor.take();
        if self.cursor.eat("{") {
            let name = self.cursor.take_while(|next| !matches!(next, '{' | '}'));
            self.valid &= self.cursor.eat("}") && !name.is_empty();
            return Some(name.replace('`', ""));
        }
        let start = self.cursor.at;
        self.cursor.take();
        while !matches!(first, '$' | '?' | '^')
            && !self.cursor.rest().starts_with("::")
            && self.cursor.take_if(|next| is_name_character(next) || matches!(next, '?' | ':')).is_some()
        {}
        self.valid &= !self.cursor.since(start).ends_with(':');
        Some(self.cursor.since(start).to_owned())
    }

    /// A word that starts without a quote. Quotes and variables may stand inside it.
    pub fn bare_word(&mut self) -> Word {
        let mut word = Word::default();
        loop {
            let plain =
                self.cursor.take_while(|next| !(ends_word(next) || is_quote(next) || matches!(next, '$' | '`')));
            if !plain.is_empty() || word.0.is_empty() {
                word.0.push(Part::Bare(plain.to_owned()));
            }
            match self.cursor.peek().filter(|&next| !ends_word(next)) {
                None => return word,
                Some(next) if is_quote(next) && self.reads_quotes => {
                    word.0.push(Part::Quoted(String::new()));
                    self.quoted(&mut word);
                }
                Some(next) if is_quote(next) => _ = self.cursor.take(),
                Some(_) => self.string_piece(&mut word, true),
            }
        }
    }
}
