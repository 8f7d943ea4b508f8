//! Perl's tokens: sigils, quote-like operators, patterns and heredocs. Ruby and PHP have its quotes too.

use super::strings::Quoting;
use super::tokens::{End, Kind, Lexed, Lexer, OTHER, Token, expects_value};
use crate::schema::Language;

impl<'a> Lexer<'a> {
    pub fn perl_token(&mut self, previous: Option<&Token>) -> Lexed<Option<Kind>> {
        match *self.rest.as_bytes() {
            [b'$' | b'@', ..] => Ok(Some(Kind::Name(self.perl_variable().into()))),
            [first, ..] if first.is_ascii_alphabetic() || first == b'_' => {
                let name = self.perl_name();
                if matches!(name, "__END__" | "__DATA__") {
                    self.rest = "";
                }
                if self.is_quote_operator(name, previous) {
                    return self.quote_like(name).map(Some);
                }
                Ok(Some(Kind::Name(name.replace("::", "."))))
            }
            _ => self.quoted_as_in_perl(previous),
        }
    }

    /// A string, command, heredoc or pattern.
    pub fn quoted_as_in_perl(&mut self, previous: Option<&Token>) -> Lexed<Option<Kind>> {
        let operator = match *self.rest.as_bytes() {
            [b'<', b'<', b'"' | b'\'' | b'~' | b'-' | b'A'..=b'Z', ..] => return self.heredoc(),
            [b'\'', ..] => "q",
            [b'"', ..] => "qq",
            [b'`', ..] => "qx",
            [b'/', b'/', ..] if !expects_value(previous) => {
                self.take(2);
                return Ok(Some(Kind::Sign(OTHER)));
            }
            [b'/', ..] if expects_value(previous) => "m",
            _ => return Ok(None),
        };
        self.quote_like(operator).map(Some)
    }

    fn perl_name(&mut self) -> &'a str {
        let start = self.rest;
        while !self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_').is_empty() && self.eat("::") {}
        &start[..start.len() - self.rest.len()]
    }

    /// A sign after `$` is a variable's name, even a quote or `#`.
    fn perl_variable(&mut self) -> &'a str {
        let start = self.rest;
        if self.take(1) == "$" && self.rest.starts_with(['#', '\'', '"', '`', '/', ';', ',', '.']) {
            self.take(1);
        }
        self.perl_name();
        &start[..start.len() - self.rest.len()]
    }

    fn is_quote_operator(&self, name: &str, previous: Option<&Token>) -> bool {
        let is_delimiter = |next: char| next.is_ascii_punctuation() && !matches!(next, '=' | ';' | ')' | '}' | '$');
        matches!(name, "q" | "qq" | "qw" | "qx" | "qr" | "m" | "s" | "tr" | "y")
            && !previous.is_some_and(|token| token.is(".") || token.is("sub"))
            && self.rest.trim_start().starts_with(is_delimiter)
    }

    pub fn quote_like(&mut self, operator: &str) -> Lexed<Kind> {
        let (opening, inside) = self.delimited();
        let expands = operator == "qq" || (operator == "qx" && opening != "'");
        let text = || self.within(inside).quoted(Quoting { end: "", has_escapes: expands, has_code: expands });
        Ok(match operator {
            "q" | "qq" => text()?,
            "qx" => {
                let call = [Kind::Name("system".into()), Kind::Group(b'(', vec![self.token(text()?)])];
                Kind::Group(b'(', call.map(|kind| self.token(kind)).into())
            }
            "qw" => {
                let items = inside.split_whitespace().flat_map(|word| [Kind::Text(word.into()), Kind::Sign(",")]);
                Kind::Group(
                    if self.language == Language::Perl { b'(' } else { b'[' },
                    items.map(|kind| self.token(kind)).collect(),
                )
            }
            _ => {
                if matches!(operator, "s" | "tr" | "y") {
                    if closing(opening) == opening {
                        self.up_to_closing(opening)
                    } else {
                        self.delimited().1
                    };
                }
                self.take_while(|flag| flag.is_ascii_lowercase());
                Kind::Name("undef".into())
            }
        })
    }

    fn delimited(&mut self) -> (&'a str, &'a str) {
        self.take_while(|byte| byte.is_ascii_whitespace());
        let opening = self.take(1);
        (opening, self.up_to_closing(opening))
    }

    fn up_to_closing(&mut self, opening: &str) -> &'a str {
        let (start, closing) = (self.rest, closing(opening));
        let mut open = 0_usize;
        loop {
            self.take_while(|byte| !byte.is_ascii_punctuation());
            let inside = &start[..start.len() - self.rest.len()];
            match self.take(1) {
                "" => return inside,
                sign if sign == closing && open == 0 => return inside,
                sign if sign == closing => open -= 1,
                sign if sign == opening => open += 1,
                "\\" => _ = self.take(1),
                _ => {}
            }
        }
    }

    /// The body is read now, and skipped when the line ends.
    fn heredoc(&mut self) -> Lexed<Option<Kind>> {
        self.take("<<".len());
        let is_indented = self.eat("~") || self.eat("-");
        let (quote, name) = if self.rest.starts_with(['"', '\'']) { self.delimited() } else { ("", self.perl_name()) };
        let after = match self.after_heredocs {
            Some(left) => &self.rest[self.rest.len().saturating_sub(left)..],
            None => self.rest.split_once('\n').map_or("", |(_, after)| after),
        };
        let is_end = |line: &str| name == if is_indented { line.trim() } else { line.trim_end_matches('\n') };
        let length: usize = after.split_inclusive('\n').take_while(|line| !is_end(line)).map(str::len).sum();
        self.after_heredocs = Some(after[length..].split_once('\n').map_or(0, |(_, left)| left.len()));
        if quote == "'" {
            return Ok(Some(Kind::Text(after[..length].into())));
        }
        self.within(&after[..length]).quoted(Quoting { end: "", has_escapes: true, has_code: true }).map(Some)
    }

    /// Reads `$name`, `@name` or `${name}` in a string, with any subscript.
    pub fn perl_interpolated(&mut self) -> Lexed<Option<Kind>> {
        let name = match *self.rest.as_bytes() {
            [b'$', b'{', ..] => {
                self.take(1);
                format!("${}", self.delimited().1)
            }
            [b'@', ..] if self.language == Language::Php => return Ok(None),
            [b'$' | b'@', first, ..] if first.is_ascii_alphanumeric() || first == b'_' => self.perl_variable().into(),
            _ => return Ok(None),
        };
        let mut tokens = vec![self.token(Kind::Name(name))];
        if let Some(bracket @ (b'{' | b'[')) = self.rest.bytes().next() {
            self.take(1);
            let subscript = self.group(bracket, End::Bracket)?;
            tokens.push(self.token(subscript));
        }
        Ok(Some(Kind::Group(b'(', tokens)))
    }
}

fn closing(opening: &str) -> &str {
    match opening {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        "<" => ">",
        same => same,
    }
}
