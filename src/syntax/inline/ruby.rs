//! What only Ruby has: blocks, bodies that run to `end`, `%` literals, and methods without parentheses.
//!
//! A body becomes a group in braces, and a block the one argument of a further call: `a.each((x) => { ... })`.

use super::expressions::Code;
use super::machine::Machine;
use super::tokens::{End, Kind, Lexed, Lexer, Token, expects_value, is_in_name};
use super::values::Value;

/// Words whose statement runs to `end`, unless they follow what they apply to, as in `a if b`.
const OPENERS: [&str; 9] = ["if", "unless", "while", "until", "for", "case", "begin", "class", "module"];

impl Lexer<'_> {
    pub fn ruby_token(&mut self, previous: Option<&Token>) -> Lexed<Option<Kind>> {
        let is_member = previous.is_some_and(|token| token.is("."));
        let after_name = previous.is_some_and(|token| token.name().is_some());
        let operator = match *self.rest.as_bytes() {
            [b'%', b'x', opening, ..] if opening.is_ascii_punctuation() => "qx",
            [b'%', b'w' | b'W', opening, ..] if opening.is_ascii_punctuation() => "qw",
            [b'%', b'q', opening, ..] if opening.is_ascii_punctuation() => "q",
            [b'%', b'Q', opening, ..] if opening.is_ascii_punctuation() => "qq",
            [b'%', b'r', opening, ..] if opening.is_ascii_punctuation() => "m",
            [b':', b':', ..] => return Ok(self.eat("::").then_some(Kind::Sign("."))),
            [b':', letter, ..] if letter.is_ascii_alphabetic() && !after_name => {
                self.take(1);
                return Ok(Some(Kind::Text(self.take_while(is_in_name).into())));
            }
            [b'@', ..] => return Ok(Some(Kind::Name([self.take(1), self.take_while(is_in_name)].concat()))),
            [b'{', ..] if !expects_value(previous) => return self.block(1, End::Bracket).map(Some),
            [first, ..] if is_in_name(first) => return if is_member { Ok(None) } else { self.keyword(previous) },
            _ => return self.quoted_as_in_perl(previous),
        };
        self.take("%x".len());
        self.quote_like(operator).map(Some)
    }

    pub fn next_word(&self) -> &str {
        &self.rest[..self.rest.bytes().position(|byte| !is_in_name(byte)).unwrap_or(self.rest.len())]
    }

    fn keyword(&mut self, previous: Option<&Token>) -> Lexed<Option<Kind>> {
        let starts_statement = previous.is_none_or(|token| token.is(";") || token.is("="));
        Ok(Some(match self.next_word() {
            "do" => self.block("do".len(), End::Keyword)?,
            "def" => self.definition()?,
            word if starts_statement && OPENERS.contains(&word) => {
                self.take_while(is_in_name);
                self.group(b'{', End::Keyword)?
            }
            _ => return Ok(None),
        }))
    }

    /// `def name(parameters) body end`, whose parentheses are optional.
    fn definition(&mut self) -> Lexed<Kind> {
        self.take("def".len());
        let header = self.take_while(|byte| !matches!(byte, b'(' | b';' | b'\n')).trim_start();
        let (name, bare) = header.split_once(' ').unwrap_or((header, ""));
        let name = Kind::Name(name.trim_start_matches("self.").trim_end_matches(['!', '?']).into());
        let parameters = if self.eat("(") {
            self.group(b'(', End::Bracket)?
        } else {
            self.within(bare).group(b'(', End::Bracket)?
        };
        let parts = [Kind::Name("def".into()), name, parameters, self.group(b'{', End::Keyword)?];
        Ok(Kind::Group(b'{', parts.map(|kind| self.token(kind)).into()))
    }

    /// `{ |parameters| body }` or `do |parameters| body end`, whose opening has this length.
    fn block(&mut self, opening: usize, end: End) -> Lexed<Kind> {
        self.take(opening);
        self.take_while(|byte| byte == b' ');
        let names = if self.eat("|") { self.take_while(|byte| byte != b'|' && byte != b'\n') } else { "" };
        self.eat("|");
        let parts = [self.within(names).group(b'(', End::Bracket)?, Kind::Sign("=>"), self.group(b'{', end)?];
        Ok(Kind::Group(b'(', parts.map(|kind| self.token(kind)).into()))
    }
}

impl<'a> Machine<'a> {
    /// `value.name`, which is a call even without parentheses.
    pub fn ruby_member(&mut self, value: Value, name: &str, code: &mut Code<'a>) -> Value {
        if matches!(value, Value::Name(_)) {
            return self.bare_call(self.member(value, name), code);
        }
        let arguments = self.clause_arguments(code);
        self.method(value, name, arguments)
    }
}
