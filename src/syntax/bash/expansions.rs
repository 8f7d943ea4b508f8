//! What starts with `$` or a backquote.

use super::scanner::{Scanned, Scanner, name_length};
use super::tildes;
use super::tokens::Closer;
use super::words::{Quotes, Until};
use crate::syntax::{Fallback, Occurrence, Operation, Parameter, Part, Word, escapes, push, push_bare, push_quoted};

impl<'a> Scanner<'a> {
    pub fn dollar(&mut self, quoted: bool, parts: &mut Vec<Part>) -> Scanned<()> {
        self.step()?;
        self.at += 1;
        if self.shared.is_zsh
            && let Some(parameter) = self.nested(Self::zsh_parameter)?
        {
            parts.push(Part::Parameter { parameter: Box::new(parameter), quoted });
            return Ok(());
        }
        let start = self.mark();
        let part = match self.peek() {
            Some(b'"') if !quoted => return self.double_quoted(parts),
            Some(b'\'') if !quoted => self.escaped_string(),
            Some(b'(') => Some(self.nested(|scanner| scanner.parenthesized(quoted))?),
            Some(b'{') => self.nested(|scanner| scanner.braced(quoted))?,
            Some(b'[') => self.nested(Self::subscript)?.map(Part::Arithmetic),
            next => {
                let name = if next.is_some_and(|byte| byte.is_ascii_digit()) { self.take(1) } else { self.name() };
                if !name.is_empty() {
                    parts.push(variable(name, quoted));
                    return Ok(());
                }
                (if quoted { push_quoted } else { push_bare })(parts, "$");
                return Ok(());
            }
        };
        if let Some(part) = part {
            push(parts, part);
        } else {
            self.rewind(start)?;
            self.fault();
            push_quoted(parts, "$");
        }
        Ok(())
    }

    /// `$'...'`
    fn escaped_string(&mut self) -> Option<Part> {
        self.at += 1;
        let start = self.at;
        loop {
            self.take_while(|byte| !matches!(byte, b'\'' | b'\\'));
            match self.take_character() {
                "'" => return Some(Part::Quoted(escapes::decode(&self.text[start..self.at - 1]))),
                "" => return None,
                _ => self.take_character(),
            };
        }
    }

    fn parenthesized(&mut self, quoted: bool) -> Scanned<Part> {
        if let Some(expression) = self.arithmetic()? {
            return Ok(Part::Arithmetic(expression));
        }
        self.at += 1;
        Ok(Part::Substitution { body: Box::new(self.script(Some(Closer::Parenthesis))?), quoted })
    }

    /// Reads `((...))`, unless the parentheses turn out to close apart, as those of subshells do.
    pub fn arithmetic(&mut self) -> Scanned<Option<Word>> {
        let start = self.mark();
        if !self.eat("((") {
            return Ok(None);
        }
        let expression = self.unquoted(Until::ExpressionEnd)?;
        if self.eat("))") { Ok(Some(expression)) } else { self.rewind(start).map(|()| None) }
    }

    /// A backquote that is never closed runs to the end of the text.
    pub fn backquoted(&mut self, quotes: Option<Quotes>) -> Scanned<Part> {
        let start = self.at;
        self.at += 1;
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|byte| !matches!(byte, b'`' | b'\\')));
            match self.ahead() {
                [b'\\', b'$' | b'`' | b'\\', ..] => text.push_str(&self.take(2)[1..]),
                [b'\\', b'"', ..] if quotes == Some(Quotes::Double) => text.push_str(&self.take(2)[1..]),
                [b'\\', ..] => text.push_str(self.take(1)),
                _ => break,
            }
        }
        if !self.eat("`") {
            self.fault();
        }
        let end = std::mem::replace(&mut self.at, start);
        let body = self.within(&text).nested(|scanner| scanner.script(None))?;
        self.at = end;
        Ok(Part::Substitution { body: Box::new(body), quoted: quotes.is_some() })
    }

    fn name(&mut self) -> &'a str {
        match self.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => self.take(1),
            Some(b'0'..=b'9') => self.take_while(|byte| byte.is_ascii_digit()),
            _ => self.take(name_length(self.ahead())),
        }
    }

    fn braced(&mut self, quoted: bool) -> Scanned<Option<Part>> {
        self.at += 1;
        // Bash 5.3 runs `${ command; }` and `${| command; }` without a subshell.
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'|')) {
            self.at += 1;
            return Ok(Some(Part::Substitution { body: Box::new(self.script(Some(Closer::Brace))?), quoted }));
        }
        let prefix = match *self.ahead() {
            [b'#' | b'!', next, ..] if next.is_ascii_alphanumeric() || next == b'_' => self.take(1),
            [b'#' | b'!', b'@' | b'*' | b'#' | b'?', b'}', ..] => self.take(1),
            // zsh's requests to split, glob or distribute the value.
            [b'=' | b'~' | b'^', ..] => self.take(1),
            _ => "",
        };
        let name = if matches!(self.ahead(), [b'$', b'{' | b'(', ..]) { "" } else { self.name() };
        let index = self.subscript()?;
        let operation = match self.peek() {
            _ if name.is_empty() => Operation::Other(self.unquoted(Until::BRACE)?),
            Some(b'}') if prefix == "#" => Operation::Length,
            Some(b'}') => Operation::None,
            _ if self.shared.is_zsh
                && let Some(modifiers) = self.zsh_modifiers(true) =>
            {
                modifiers
            }
            // `${f:h2}` or `${f:s/a/b/}`: zsh takes no name as a slice's offset.
            _ if self.shared.is_zsh && matches!(self.ahead(), [b':', b'a'..=b'z' | b'A'..=b'Z', ..]) => {
                Operation::Other(self.unquoted(Until::BRACE)?)
            }
            _ => self.operation(quoted)?,
        };
        let parameter = Box::new(Parameter { name: name.into(), index, indirect: prefix == "!", operation });
        Ok(self.eat("}").then_some(Part::Parameter { parameter, quoted }))
    }

    fn operation(&mut self, quoted: bool) -> Scanned<Operation> {
        let or_empty = self.eat(":");
        if let Some(kind) = self.peek().and_then(fallback) {
            self.at += 1;
            return Ok(Operation::Fallback { kind, or_empty, word: self.fallback_word(quoted)? });
        }
        Ok(match *self.ahead() {
            _ if or_empty => {
                let offset = self.unquoted(Until::BraceOr(b':'))?;
                let length = if self.eat(":") { Some(self.unquoted(Until::BRACE)?) } else { None };
                Operation::Slice { offset, length }
            }
            [sign @ (b'#' | b'%'), ..] => {
                let operator = self.take(1);
                let longest = self.eat(operator);
                Operation::Trim { suffix: sign == b'%', longest, pattern: self.operand(Until::BRACE)? }
            }
            [b'/', ..] => self.replacement()?,
            [b'^' | b',', b'}', ..] => Operation::Case { upper: self.take(1) == "^", all: false },
            [b'^', b'^', b'}', ..] | [b',', b',', b'}', ..] => {
                Operation::Case { upper: self.take(2) == "^^", all: true }
            }
            _ => Operation::Other(self.unquoted(Until::BRACE)?),
        })
    }

    fn operand(&mut self, until: Until) -> Scanned<Word> {
        self.unquoted(until).map(tildes::leading)
    }

    fn fallback_word(&mut self, quoted: bool) -> Scanned<Word> {
        if !quoted {
            return self.operand(Until::BRACE);
        }
        let mut parts = Vec::new();
        self.quoted(Quotes::Operand, &mut parts)?;
        Ok(Word(parts))
    }

    fn replacement(&mut self) -> Scanned<Operation> {
        let (length, which) = match self.ahead() {
            [_, b'/', ..] => (2, Occurrence::All),
            [_, b'#', ..] => (2, Occurrence::Prefix),
            [_, b'%', ..] => (2, Occurrence::Suffix),
            _ => (1, Occurrence::First),
        };
        self.at += length;
        // In `${x///}` the third slash is the pattern.
        let starts_with_slash = which == Occurrence::All && self.eat("/");
        let mut pattern = self.operand(Until::BraceOr(b'/'))?;
        if starts_with_slash {
            pattern.0.insert(0, Part::Quoted("/".into()));
        }
        let with = if self.eat("/") { self.operand(Until::BRACE)? } else { Word::default() };
        Ok(Operation::Replace { which, pattern, with })
    }
}

fn fallback(sign: u8) -> Option<Fallback> {
    match sign {
        b'-' => Some(Fallback::Default),
        b'=' => Some(Fallback::Assign),
        b'?' => Some(Fallback::Abort),
        b'+' => Some(Fallback::Alternative),
        _ => None,
    }
}

/// `$name`
pub fn variable(name: &str, quoted: bool) -> Part {
    let parameter = Parameter { name: name.into(), index: None, indirect: false, operation: Operation::None };
    Part::Parameter { parameter: Box::new(parameter), quoted }
}
