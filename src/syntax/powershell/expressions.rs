//! Expression mode: operators and casts.

use super::scanner::{Reader, is_blank, is_dash, is_name_character};
use crate::syntax::Script;
use crate::syntax::expression::{Expression, Statement};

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

    pub fn unary(&mut self) -> Expression {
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
}
