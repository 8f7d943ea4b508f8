//! String literals, and the code inside them.

use super::tokens::{End, Kind, Lexed, Lexer, Token};
use crate::schema::Language;
use crate::syntax::escapes;

/// How the inside of a string is read.
#[derive(Clone, Copy)]
pub struct Quoting<'a> {
    /// Empty if the string runs to the end of the text.
    pub end: &'a str,
    pub has_escapes: bool,
    pub has_code: bool,
}

impl Lexer<'_> {
    /// Reads the string that starts here. `prefix` holds Python's letters before it.
    pub fn string(&mut self, prefix: &str) -> Lexed<Kind> {
        let is_triple =
            self.language == Language::Python && ["'''", "\"\"\""].iter().any(|it| self.rest.starts_with(it));
        let end = self.take(if is_triple { 3 } else { 1 });
        let has_code = end == "`" || prefix.contains(['f', 'F']);
        self.quoted(Quoting { end, has_escapes: !prefix.contains(['r', 'R']), has_code })
    }

    pub fn quoted(&mut self, quoting: Quoting) -> Lexed<Kind> {
        let end = quoting.end.bytes().next();
        // A quote that we misjudged must hide no more than its line.
        let is_one_line = matches!(quoting.end, "'" | "\"");
        let mut sum: Vec<Token> = Vec::new();
        let mut text = String::new();
        loop {
            let is_plain =
                |byte| !matches!(byte, b'\\' | b'{' | b'}' | b'$' | b'@' | b'#' | b'\n') && Some(byte) != end;
            text.push_str(self.take_while(is_plain));
            if self.rest.is_empty() || self.eat(quoting.end) || (is_one_line && self.rest.starts_with('\n')) {
                break;
            }
            if self.eat("\\") {
                self.escape(quoting, &mut text);
            } else if quoting.has_code
                && let Some(code) = self.interpolated()?
            {
                let before = Kind::Text(std::mem::take(&mut text));
                sum.extend([before, Kind::Sign("+"), code, Kind::Sign("+")].map(|kind| self.token(kind)));
            } else {
                let character = self.take(1);
                text.push_str(character);
                if quoting.has_code && self.language == Language::Python && matches!(character, "{" | "}") {
                    self.eat(character);
                }
            }
        }
        if sum.is_empty() {
            return Ok(Kind::Text(text));
        }
        sum.push(self.token(Kind::Text(text)));
        Ok(Kind::Group(b'"', sum))
    }

    fn escape(&mut self, quoting: Quoting, text: &mut String) {
        if !quoting.has_escapes {
            let character = self.take(1);
            let is_dropped = self.language != Language::Python && matches!(character, "\\" | "'");
            text.extend([if is_dropped { "" } else { "\\" }, character]);
        } else if let Some((code, length)) = escapes::after_backslash(self.rest) {
            text.push(code.character());
            self.take(length);
        } else if !self.eat("\n") {
            text.extend([if self.language == Language::Python { "\\" } else { "" }, self.take(1)]);
        }
    }

    fn interpolated(&mut self) -> Lexed<Option<Kind>> {
        let opens = match self.language {
            Language::Php if self.rest.starts_with("{$") => self.eat("{"),
            Language::Perl | Language::Php => return self.perl_interpolated(),
            Language::Ruby => self.eat("#{"),
            Language::Python => !self.rest.starts_with("{{") && self.eat("{"),
            _ => self.eat("${"),
        };
        if opens { self.group(b'(', End::Bracket).map(Some) } else { Ok(None) }
    }

    /// Skips a regular expression of Node or awk, which ends on its line.
    pub fn skip_pattern(&mut self) {
        self.take(1);
        let mut in_class = false;
        loop {
            self.take_while(|byte| !matches!(byte, b'/' | b'\\' | b'[' | b']' | b'\n'));
            match self.take(1) {
                "\\" => _ = self.take(1),
                bracket @ ("[" | "]") => in_class = bracket == "[",
                "/" if in_class => {}
                _ => return,
            }
        }
    }
}
