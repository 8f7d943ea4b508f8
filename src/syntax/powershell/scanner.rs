//! The reader's state, and what lies between tokens.

use std::rc::Rc;

use crate::limits::with_stack;
use crate::syntax::cursor::Cursor;

pub struct Reader<'a> {
    pub cursor: Cursor<'a>,
    pub valid: bool,
    pub looks_like_bash: bool,
    /// Where the content of the first string that never ends begins.
    pub unclosed_string: Option<usize>,
    /// False while the text that such a string swallowed is read again.
    pub reads_quotes: bool,
    /// The text, once a script block has needed it.
    pub source: Option<Rc<str>>,
}

// PowerShell takes the typographic forms that word processors put in for the plain ones.
pub fn is_dash(character: char) -> bool {
    matches!(character, '-' | '\u{2013}'..='\u{2015}')
}

pub fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '\u{2018}'..='\u{201b}')
}

pub fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '\u{201c}'..='\u{201e}')
}

pub fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

pub fn is_newline(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

pub fn is_blank(character: char) -> bool {
    character.is_whitespace() && !is_newline(character)
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || matches!(character, '&' | '(' | ')' | ',' | ';' | '{' | '|' | '}')
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        let cursor = Cursor::new(text);
        Self { cursor, valid: true, unclosed_string: None, reads_quotes: true, looks_like_bash: false, source: None }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let result = with_stack(self.cursor.descend(), || read(self));
        self.cursor.ascend();
        result
    }

    /// Steps over blanks, comments and continued lines, and returns what follows.
    pub fn skip_blanks(&mut self) -> Option<char> {
        loop {
            self.cursor.take_while(is_blank);
            match (self.cursor.peek()?, self.cursor.second()) {
                ('#', _) => _ = self.cursor.take_while(|next| !is_newline(next)),
                ('<', Some('#')) => {
                    let end = self.cursor.rest()[2..].find("#>");
                    self.valid &= end.is_some();
                    self.cursor.at += end.map_or(self.cursor.rest().len(), |end| end + "<##>".len());
                }
                ('`', Some(escaped)) if escaped.is_whitespace() => {
                    self.cursor.take();
                    if !self.cursor.eat("\r\n") {
                        self.cursor.take();
                    }
                }
                (next, _) => return Some(next),
            }
        }
    }

    /// Steps over line ends too.
    pub fn skip_lines(&mut self) -> Option<char> {
        while is_newline(self.skip_blanks()?) {
            self.cursor.take();
        }
        self.cursor.peek()
    }

    /// Steps over semicolons too.
    pub fn skip_separators(&mut self) -> Option<char> {
        while self.skip_lines()? == ';' {
            self.cursor.take();
        }
        self.cursor.peek()
    }

    /// Steps over the bracket if it is the next token, on this line or a later one.
    pub fn accept(&mut self, bracket: char) -> bool {
        self.skip_lines();
        self.cursor.take_if(|next| next == bracket).is_some()
    }

    pub fn expect(&mut self, bracket: char) -> bool {
        let found = self.accept(bracket);
        self.valid &= found;
        found
    }

    /// Steps over the next word if it is one of these, and returns which.
    pub fn keyword(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        let rest = self.cursor.rest();
        let after = rest.trim_start_matches(|next: char| next.is_ascii_alphabetic());
        let word = &rest[..rest.len() - after.len()];
        let found = keywords.iter().find(|keyword| keyword.eq_ignore_ascii_case(word))?;
        if after.starts_with(|next| !ends_word(next)) {
            return None;
        }
        self.cursor.at += word.len();
        Some(found)
    }

    /// Reads what may go on after a line break, and stays before the break if nothing does.
    pub fn on_later_line<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.cursor.at;
        self.skip_lines();
        let found = read(self);
        if found.is_none() && !self.cursor.too_nested {
            self.cursor.at = start;
        }
        found
    }

    pub fn at_command_end(&mut self) -> bool {
        self.skip_blanks().is_none_or(|next| is_newline(next) || matches!(next, ';' | '|' | '&' | ')' | '}'))
    }

    /// Items with commas between them, after an opening round bracket and through the closing one.
    pub fn bracketed_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        if self.accept(')') {
            return items;
        }
        loop {
            self.skip_lines();
            items.push(self.nested(&mut item));
            if !self.accept(',') {
                self.expect(')');
                return items;
            }
        }
    }
}
