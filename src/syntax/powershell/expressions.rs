//! Expression mode: operators, members and literals.

use std::rc::Rc;

use super::scanner::{Reader, ends_word, is_blank, is_dash, is_name_character, is_newline};
use crate::syntax::Script;
use crate::syntax::expression::{Access, Block, Expression, Statement};

/// From the loosest to the tightest.
const BINARY_OPERATORS: [&[&str]; 8] = [
    &["-and", "-or", "-xor"],
    &["-band", "-bor", "-bxor"],
    &[
        "-eq",
        "-ne",
        "-gt",
        "-ge",
        "-lt",
        "-le",
        "-like",
        "-notlike",
        "-match",
        "-notmatch",
        "-replace",
        "-contains",
        "-notcontains",
        "-in",
        "-notin",
        "-split",
        "-join",
        "-is",
        "-isnot",
        "-as",
        "-shl",
        "-shr",
    ],
    &["??"],
    &["+", "-"],
    &["*", "/", "%"],
    &["-f", "-format"],
    &[".."],
];
const UNARY_OPERATORS: [&str; 11] =
    ["-not", "-bnot", "-split", "-csplit", "-isplit", "-join", "!", "-", "+", "--", "++"];
const NUMBER_SUFFIXES: [&str; 15] = ["ul", "us", "uy", "u", "l", "d", "n", "s", "y", "", "kb", "mb", "gb", "tb", "pb"];

/// Comparisons also come with a `c` or an `i` in front, which says whether letter case counts.
fn precedence(operator: &str) -> Option<usize> {
    let plain = operator.strip_prefix("-c").or_else(|| operator.strip_prefix("-i"));
    let fits = |known: &&str| *known == operator || (plain.is_some() && known.strip_prefix('-') == plain);
    BINARY_OPERATORS.iter().position(|level| level.iter().any(fits))
}

impl Reader<'_> {
    pub fn at_expression(&self) -> bool {
        match self.cursor.peek() {
            Some('$') => self.cursor.second().is_some_and(|next| is_name_character(next) || "({$?^:".contains(next)),
            Some('(' | '{' | '[' | ',' | '@') => true,
            _ => self.at_string() || self.number_length().is_some() || self.unary_operator().is_some(),
        }
    }

    /// An operand may stand on a later line. Anything else there is the next statement.
    fn seek_operand(&mut self) {
        self.on_later_line(|reader| reader.at_expression().then_some(()));
    }

    /// Where commas part arguments, they make no list.
    pub fn expression(&mut self, lists: bool) -> Expression {
        let condition = self.operations(0, lists);
        if self.skip_blanks() != Some('?') || self.cursor.second() == Some('?') {
            return condition;
        }
        self.cursor.take();
        let branch = |reader: &mut Self| {
            reader.skip_lines();
            Script::from(reader.nested(|reader| reader.expression(lists)))
        };
        let then = branch(self);
        let otherwise = self.expect(':').then(|| Box::new(branch(self)));
        let arms = vec![(Statement::Test(condition.into()).into(), then)];
        Expression::Output { body: Script::If { arms, otherwise }, as_list: false }
    }

    pub fn assignment_operator(&mut self) -> Option<String> {
        self.skip_blanks();
        let sign = ["=", "+=", "-=", "*=", "/=", "%=", "??="].into_iter().find(|sign| self.cursor.eat(sign))?;
        Some(sign.trim_end_matches('=').to_owned())
    }

    /// The operator that comes next, if any, and its length in the text.
    fn operator(&self) -> Option<(String, usize)> {
        let rest = self.cursor.rest();
        let (operator, after) =
            if let Some(sign) = ["??", "..", "++", "--"].iter().find(|sign| rest.starts_with(**sign)) {
                (sign.to_string(), &rest[2..])
            } else if let Some(name) = rest.strip_prefix(is_dash) {
                let after = name.trim_start_matches(|next: char| next.is_ascii_alphabetic());
                (format!("-{}", name[..name.len() - after.len()].to_ascii_lowercase()), after)
            } else {
                let after = rest.strip_prefix(['+', '*', '/', '%', '!'])?;
                (rest[..1].to_owned(), after)
            };
        (!(after.starts_with('=') || rest.starts_with("*>"))).then_some((operator, rest.len() - after.len()))
    }

    fn unary_operator(&self) -> Option<(String, usize)> {
        self.operator().filter(|(operator, _)| UNARY_OPERATORS.contains(&operator.as_str()))
    }

    fn operations(&mut self, loosest: usize, lists: bool) -> Expression {
        let mut left = self.list(lists);
        while let Some((.., level)) = self.binary_operator().filter(|(.., level)| *level >= loosest) {
            let mut rest = Vec::new();
            while let Some((operator, length, _)) = self.binary_operator().filter(|(.., next)| *next == level) {
                self.cursor.at += length;
                self.seek_operand();
                rest.push((operator, self.operations(level + 1, lists)));
            }
            left = Expression::Operations { first: Box::new(left), rest };
        }
        left
    }

    /// The operator, its length and its precedence.
    fn binary_operator(&mut self) -> Option<(String, usize, usize)> {
        self.skip_blanks();
        let (operator, length) = self.operator()?;
        precedence(&operator).map(|level| (operator, length, level))
    }

    fn list(&mut self, lists: bool) -> Expression {
        let mut items = vec![self.unary()];
        while lists && self.skip_blanks() == Some(',') {
            self.cursor.take();
            self.seek_operand();
            items.push(self.unary());
        }
        if items.len() == 1 { items.remove(0) } else { Expression::List(items) }
    }

    fn unary(&mut self) -> Expression {
        self.skip_blanks();
        let operand = |reader: &mut Self| {
            reader.seek_operand();
            reader.nested(Self::unary)
        };
        if self.cursor.eat(",") {
            return Expression::List(vec![operand(self)]);
        }
        if let Some((operator, length)) = self.unary_operator() {
            self.cursor.at += length;
            return Expression::Unary { operator, operand: Box::new(operand(self)) };
        }
        if self.cursor.peek() == Some('[') {
            return self.typed();
        }
        let value = self.primary();
        match ["++", "--"].into_iter().find(|sign| self.cursor.eat(sign)) {
            Some(sign) => Expression::Unary { operator: sign.to_owned(), operand: Box::new(value) },
            None => value,
        }
    }

    /// What starts with a type: the type itself, a static member or a cast.
    fn typed(&mut self) -> Expression {
        let name = self.type_name();
        let is_followed = self.cursor.rest().starts_with("::") || self.cursor.peek() == Some('.');
        let is_binary = self.binary_operator().is_some_and(|(operator, ..)| operator.len() > 2);
        if is_followed || is_binary || self.cursor.peek() == Some(',') || !self.at_expression() {
            return self.accesses(Expression::Type(name));
        }
        Expression::Cast { name, operand: Box::new(self.nested(Self::unary)) }
    }

    /// `[name]`, `[name[generic]]` or `[attribute(arguments)]`, in lower case and without the arguments.
    pub fn type_name(&mut self) -> String {
        self.cursor.take();
        let mut depth = 0_usize;
        let name = self.cursor.take_while(|next| {
            match next {
                '[' => depth += 1,
                ']' if depth > 0 => depth -= 1,
                _ => return is_name_character(next) || is_blank(next) || ".,+`=".contains(next),
            }
            true
        });
        if self.cursor.eat("(") {
            self.bracketed_list(Self::attribute_argument);
            self.skip_lines();
        }
        self.valid &= self.cursor.eat("]") && name.trim_start().starts_with(char::is_alphabetic);
        name.trim().to_ascii_lowercase()
    }

    fn attribute_argument(&mut self) {
        if self.at_expression() || (!self.cursor.take_while(is_name_character).is_empty() && self.accept('=')) {
            self.expression(false);
        }
    }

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
    fn number_length(&self) -> Option<usize> {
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
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest[end..].as_bytes() {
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
