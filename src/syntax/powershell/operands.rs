//! What operators work on: literals, brackets, and the members and indexes after them.

use std::rc::Rc;

use super::scanner::{Reader, ends_word, is_name_character, is_newline};
use crate::syntax::expression::{Access, Block, Expression};

const NUMBER_SUFFIXES: [&str; 15] = ["ul", "us", "uy", "u", "l", "d", "n", "s", "y", "", "kb", "mb", "gb", "tb", "pb"];

impl Reader<'_> {
    pub fn primary(&mut self) -> Expression {
        let value = if self.at_string() {
            self.string()
        } else if let Some(value) = self.expansion() {
            value
        } else if self.cursor.eat("@(") {
            Expression::Output { body: self.statements(Some(')')), as_list: true }
        } else if self.cursor.eat("(") {
            Expression::Output { body: self.round_brackets(), as_list: false }
        } else if self.cursor.eat("@{") {
            self.nested(Self::table)
        } else if self.cursor.eat("{") {
            Expression::Block(self.script_block())
        } else if let Some(length) = self.number_length() {
            self.cursor.at += length;
            Expression::Number(self.cursor.since(self.cursor.at - length).to_owned())
        } else {
            self.valid = false;
            return Expression::List(Vec::new());
        };
        self.accesses(value)
    }

    fn script_block(&mut self) -> Block {
        let start = self.cursor.at;
        let body = Rc::new(self.body(Some('}')));
        let inside = self.cursor.since(start);
        let span = start..start + inside.strip_suffix('}').unwrap_or(inside).len();
        Block { body, span, source: Rc::clone(self.source.get_or_insert_with(|| self.cursor.text.into())) }
    }

    fn table(&mut self) -> Expression {
        let mut entries = Vec::new();
        while self.skip_separators().is_some_and(|next| next != '}') {
            let key = if self.at_expression() { self.unary() } else { self.member_name() };
            if !self.expect('=') {
                return Expression::Table(entries);
            }
            self.skip_lines();
            entries.push((key, self.statement()));
        }
        self.expect('}');
        Expression::Table(entries)
    }

    /// The length of the number that comes next. `7z` and `1password` are none.
    pub fn number_length(&self) -> Option<usize> {
        let rest = self.cursor.rest();
        let digits =
            |from: usize, radix| rest[from..].find(|next: char| !next.is_digit(radix)).map_or(rest.len(), |n| from + n);
        let mut end = match rest.as_bytes() {
            [b'0', b'x' | b'X' | b'b' | b'B', digit, ..] if digit.is_ascii_hexdigit() => digits(2, 16),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => digits(0, 10),
            _ => return None,
        };
        if rest[end..].starts_with('.') && !rest[end..].starts_with("..") {
            end = digits(end + 1, 10);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest.as_bytes()[end..] {
            end = digits(end + 2, 10);
        }
        NUMBER_SUFFIXES.iter().find_map(|suffix| {
            let (written, after) = rest[end..].split_at_checked(suffix.len())?;
            let ends = after.chars().next().is_none_or(|next| ends_word(next) || "!#%*+-./<=>]?:".contains(next));
            (ends && written.eq_ignore_ascii_case(suffix)).then_some(end + suffix.len())
        })
    }

    /// The members and indexes that follow a value with no space before them.
    pub fn accesses(&mut self, target: Expression) -> Expression {
        let mut path = Vec::new();
        loop {
            if self.cursor.eat("[") || self.cursor.eat("?[") {
                self.skip_lines();
                path.push(Access::Index(self.nested(|reader| reader.expression(true))));
                self.expect(']');
            } else if self.member_operator() {
                path.push(self.member());
            } else if path.is_empty() {
                return target;
            } else {
                return Expression::Access { target: Box::new(target), path };
            }
        }
    }

    fn member_operator(&mut self) -> bool {
        let rest = self.cursor.rest();
        let Some(after) = ["::", "?.", "."].iter().find_map(|sign| rest.strip_prefix(sign)) else { return false };
        // A chain of calls may go on in the next line, but `git add $x. y` has no member.
        let name = if after.starts_with(is_newline) { after.trim_start() } else { after };
        let found = name.starts_with(|first| is_name_character(first) || "$('\"".contains(first));
        self.cursor.at += if found { rest.len() - name.len() } else { 0 };
        found
    }

    fn member(&mut self) -> Access {
        let (line, name) = (self.cursor.line(), self.member_name());
        let arguments = if self.cursor.eat("(") {
            self.bracketed_list(|reader| reader.expression(false))
        } else if self.cursor.eat("{") {
            vec![Expression::Block(self.script_block())]
        } else {
            return Access::Property(name);
        };
        Access::Method { name, arguments, line }
    }

    fn member_name(&mut self) -> Expression {
        if self.at_string() {
            self.string()
        } else if self.cursor.eat("(") {
            Expression::Output { body: self.round_brackets(), as_list: false }
        } else {
            self.expansion().unwrap_or_else(|| Expression::literal(self.cursor.take_while(is_name_character)))
        }
    }
}
