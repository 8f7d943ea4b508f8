//! Cuts code into a tree of tokens, in which all the languages look alike.
//!
//! A block becomes a group in braces, and a newline that ends a statement `;`. A string with code in it becomes a sum.

use crate::limits::{NESTING, Unjudged, with_stack};
use crate::schema::Language;

pub type Lexed<T> = Result<T, Unjudged>;

pub enum Kind {
    /// Also a number, and in Perl a variable with its sigil.
    Name(String),
    Text(String),
    Sign(&'static str),
    /// The opening bracket, or `"` for a string's sum, and what lies inside.
    Group(u8, Vec<Token>),
}

pub struct Token {
    pub kind: Kind,
    pub line: u32,
}

impl Token {
    pub fn name(&self) -> Option<&str> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// Whether this is that name or sign.
    pub fn is(&self, text: &str) -> bool {
        self.name() == Some(text) || matches!(self.kind, Kind::Sign(sign) if sign == text)
    }

    pub fn group(&self, bracket: u8) -> Option<&[Token]> {
        match &self.kind {
            Kind::Group(opening, inside) if *opening == bracket => Some(inside),
            _ => None,
        }
    }
}

/// The signs that mean something to us, and those that must not be mistaken for them. Longer ones come first.
const SIGNS: [&str; 22] = [
    ",", "...", "..", ".=", ".", "=>", "==", "=~", "=", ";", "+=", "++", "+", "->", "?.", ":", "/", "%", "*", "!=",
    "||", "|",
];
pub const OTHER: &str = "?";
const PYTHON_BLOCKS: [&str; 12] =
    ["if", "elif", "else", "for", "while", "with", "def", "class", "try", "except", "finally", "async"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Bracket,
    /// Ruby's `end`.
    Keyword,
    /// A Python block ends at a line indented no more than this. The whole text has no such line.
    Indent(Option<usize>),
}

pub struct Lexer<'a> {
    pub rest: &'a str,
    pub language: Language,
    pub line: u32,
    depth: usize,
    /// That of the current line of Python.
    indent: usize,
    /// How much text is left after the bodies of the heredocs that the current line has opened.
    pub after_heredocs: Option<usize>,
}

pub fn read(text: &str, language: Language) -> Lexed<Vec<Token>> {
    Lexer { rest: text, language, line: 1, depth: 0, indent: 0, after_heredocs: None }.tokens(b'{', End::Indent(None))
}

impl<'a> Lexer<'a> {
    /// A lexer for text taken from this place.
    pub fn within<'b>(&self, text: &'b str) -> Lexer<'b> {
        Lexer { rest: text, after_heredocs: None, ..*self }
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        self.rest = rest;
        self.line += taken.bytes().fold(0, |count, byte| count + u32::from(byte == b'\n'));
        taken
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(|byte| !wanted(byte)).unwrap_or(self.rest.len()))
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        self.rest.starts_with(expected) && !self.take(expected.len()).is_empty()
    }

    pub fn token(&self, kind: Kind) -> Token {
        Token { kind, line: self.line }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Lexed<T>) -> Lexed<T> {
        if self.depth >= NESTING {
            return Err(Unjudged::too_nested());
        }
        self.depth += 1;
        let inside = with_stack(self.depth, || read(self));
        self.depth -= 1;
        inside
    }

    pub fn group(&mut self, bracket: u8, end: End) -> Lexed<Kind> {
        Ok(Kind::Group(bracket, self.nested(|lexer| lexer.tokens(bracket, end))?))
    }

    fn tokens(&mut self, bracket: u8, end: End) -> Lexed<Vec<Token>> {
        let has_indents = self.language == Language::Python && end != End::Bracket;
        let has_lines = has_indents || matches!(self.language, Language::Ruby | Language::Awk) && bracket == b'{';
        let mut tokens: Vec<Token> = Vec::new();
        let mut line_start = 0;
        loop {
            self.skip_space(has_lines);
            let line = self.line;
            let kind = match *self.rest.as_bytes() {
                [] => return Ok(tokens),
                [b'\n', ..] if !has_indents => {
                    self.skip_newline();
                    if tokens.last().is_some_and(|token| [",", "+", ".", "="].iter().any(|sign| token.is(sign))) {
                        continue;
                    }
                    Kind::Sign(";")
                }
                [b'\n', ..] => {
                    if !self.next_line(end) {
                        return Ok(tokens);
                    }
                    line_start = tokens.len() + 1;
                    Kind::Sign(";")
                }
                [b')' | b']' | b'}', ..] if end == End::Bracket => {
                    self.take(1);
                    return Ok(tokens);
                }
                [b'e', ..] if end == End::Keyword && self.next_word() == "end" => {
                    self.take("end".len());
                    return Ok(tokens);
                }
                _ if let Some(kind) = self.own_token(tokens.last())? => kind,
                [bracket @ (b'(' | b'[' | b'{'), ..] => {
                    self.take(1);
                    self.group(bracket, End::Bracket)?
                }
                [b':', ..] if has_indents && opens_block(tokens.get(line_start)) => {
                    self.take(1);
                    self.group(b'{', End::Indent(Some(self.indent)))?
                }
                _ => self.word_or_sign()?,
            };
            tokens.push(Token { kind, line });
        }
    }

    /// Moves to the next line of Python that has code, unless that lies outside the block.
    fn next_line(&mut self, end: End) -> bool {
        loop {
            let line = &self.rest[1..];
            let code = line.trim_start_matches([' ', '\t']);
            if code.starts_with(['\n', '#'])
                && let Some(length) = line.find('\n')
            {
                self.take(length + 1);
                continue;
            }
            self.indent = line.len() - code.len();
            return !matches!(end, End::Indent(Some(outer)) if self.indent <= outer) && self.eat("\n");
        }
    }

    fn skip_space(&mut self, has_lines: bool) {
        let has_slashes = matches!(self.language, Language::Node | Language::Php);
        loop {
            match self.rest.as_bytes() {
                [b'\n', ..] if !has_lines => self.skip_newline(),
                [b' ' | b'\t' | b'\r', ..] => self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')),
                [b'\\', b'\n', ..] => self.take(2),
                [b'#', ..] if self.language != Language::Node => self.take_while(|byte| byte != b'\n'),
                [b'/', b'/', ..] | [b'#', b'!', ..] if has_slashes => self.take_while(|byte| byte != b'\n'),
                [b'/', b'*', ..] if has_slashes => {
                    self.take(self.rest.find("*/").map_or(self.rest.len(), |end| end + 2))
                }
                _ => return,
            };
        }
    }

    /// Also skips the bodies of the heredocs that the line has opened.
    fn skip_newline(&mut self) -> &'a str {
        let skipped = self.after_heredocs.take().map_or(0, |left| self.rest.len().saturating_sub(left));
        self.take(skipped.max(1))
    }

    /// A token of a kind that not every language has.
    fn own_token(&mut self, previous: Option<&Token>) -> Lexed<Option<Kind>> {
        let after_rule = || self.language == Language::Awk && previous.is_some_and(|token| token.group(b'{').is_some());
        match self.language {
            Language::Perl => self.perl_token(previous),
            Language::Ruby => self.ruby_token(previous),
            Language::Php => self.quoted_as_in_perl(previous),
            Language::Node | Language::Awk
                if self.rest.starts_with('/') && (expects_value(previous) || after_rule()) =>
            {
                self.skip_pattern();
                Ok(Some(Kind::Sign(OTHER)))
            }
            _ => Ok(None),
        }
    }

    fn word_or_sign(&mut self) -> Lexed<Kind> {
        let name = self.take_while(is_in_name);
        let is_string_prefix = || name.len() <= 2 && name.bytes().all(|letter| b"rbfuRBFU".contains(&letter));
        if self.rest.starts_with(['"', '\'', '`']) && is_string_prefix() {
            return self.string(name);
        }
        if !name.is_empty() {
            return Ok(Kind::Name(name.into()));
        }
        let sign = SIGNS.into_iter().find(|sign| self.rest.starts_with(sign)).unwrap_or(OTHER);
        self.take(sign.len());
        Ok(Kind::Sign(match (sign, self.language) {
            (".", Language::Perl | Language::Php) => "+",
            (".=", Language::Perl | Language::Php) => "+=",
            ("+" | "+=", Language::Perl | Language::Php) => OTHER,
            ("=>", Language::Perl | Language::Php | Language::Ruby) => ",",
            ("->", Language::Perl | Language::Php) | ("?.", _) => ".",
            _ => sign,
        }))
    }
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn opens_block(first: Option<&Token>) -> bool {
    first.and_then(Token::name).is_some_and(|name| PYTHON_BLOCKS.contains(&name))
}

/// Whether a `/` after this token starts a pattern, rather than divides.
pub fn expects_value(previous: Option<&Token>) -> bool {
    match previous.map(|token| &token.kind) {
        None => true,
        Some(Kind::Sign(sign)) => *sign != "++",
        Some(Kind::Name(name)) => {
            matches!(&**name, "return" | "if" | "unless" | "while" | "and" | "or" | "not" | "split" | "grep" | "print")
        }
        Some(Kind::Text(_) | Kind::Group(..)) => false,
    }
}
