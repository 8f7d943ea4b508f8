//! `$((...))`: enough to count loops and compare numbers. `None` is a number that is not known.

use super::Bash;
use crate::limits::NESTING;
use crate::syntax::Word;
use crate::text::{Hole, Text};
use crate::trace::scope::is_name;
use crate::trace::state::{Outcome, State};
use crate::trace::walker::{Frame, Walk, Walker};

type Number = Option<i64>;

/// Longest first, so that `<<=` is not read as `<`.
const OPERATORS: [&str; 38] = [
    "<<=", ">>=", "**", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "+", "-", "*", "/", "%", "<", ">", "=", "!", "~", "&", "|", "^", "?", ":", "(", ")",
];
/// Binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 11] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];

impl Bash<'_, '_> {
    #[inline(never)]
    pub fn arithmetic_command(&mut self, word: &Word, frame: &Frame, mut state: State) -> Walk {
        let number = self.arithmetic(word, frame, &mut state)?;
        Ok(Outcome::with_status(state, number.map(|number| number != 0)))
    }

    pub fn arithmetic(&mut self, word: &Word, frame: &Frame, state: &mut State) -> Walk<Number> {
        let text = self.expand_one(word, frame, state)?;
        Ok(self.evaluate(&text, state))
    }

    pub fn number_text(&mut self, expression: &str, state: &mut State) -> Text {
        text_of(self.evaluate(expression, state))
    }

    pub fn evaluate(&mut self, expression: &str, state: &mut State) -> Number {
        let mut calculation = Calculation { walker: self.walker, state, rest: expression, depth: 0, runs: Some(true) };
        let number = calculation.list();
        if calculation.rest.trim().is_empty() { number } else { None }
    }
}

struct Calculation<'c, 'a> {
    walker: &'c mut Walker<'a>,
    state: &'c mut State,
    rest: &'c str,
    depth: usize,
    /// Whether what is being read is evaluated, which `&&`, `||` and `?:` decide.
    runs: Option<bool>,
}

impl<'c> Calculation<'c, '_> {
    fn list(&mut self) -> Number {
        let mut number = if self.rest.trim().is_empty() { Some(0) } else { self.assignment() };
        while self.eat(",") {
            number = self.assignment();
        }
        number
    }

    fn assignment(&mut self) -> Number {
        self.nested(|calculation| {
            let start = calculation.rest;
            let (name, operator) = (calculation.operand(), calculation.peek());
            let assigns = operator.ends_with('=') && !["==", "!=", "<=", ">="].contains(&operator);
            if !(assigns && is_name(name) && calculation.eat(operator)) {
                calculation.rest = start;
                return calculation.choice();
            }
            let right = calculation.assignment();
            let number = match &operator[..operator.len() - 1] {
                "" => right,
                binary => apply(binary, calculation.variable(name), right),
            };
            calculation.store(name, number)
        })
    }

    fn choice(&mut self) -> Number {
        let condition = self.binary(0);
        if !self.eat("?") {
            return condition;
        }
        let yes = self.only_if(condition.map(|number| number != 0), Self::assignment);
        self.eat(":");
        let no = self.only_if(condition.map(|number| number == 0), Self::assignment);
        if condition? != 0 { yes } else { no }
    }

    fn binary(&mut self, loosest: usize) -> Number {
        let mut left = self.unary();
        loop {
            let operator = self.peek();
            let Some(level) =
                PRECEDENCE.iter().position(|level| level.contains(&operator)).filter(|&level| level >= loosest)
            else {
                return left;
            };
            self.eat(operator);
            let needed = match operator {
                "&&" | "||" => left.map(|left| (left != 0) == (operator == "&&")),
                _ => Some(true),
            };
            let right = self.only_if(needed, |calculation| calculation.binary(level + 1));
            left = if needed == Some(false) { Some((operator == "||").into()) } else { apply(operator, left, right) };
        }
    }

    fn unary(&mut self) -> Number {
        match self.peek() {
            "(" => {
                self.eat("(");
                let number = self.list();
                if number.is_some() && self.eat(")") { number } else { None }
            }
            operator @ ("++" | "--") => {
                self.eat(operator);
                let name = self.operand();
                let number = apply(&operator[1..], self.variable(name), Some(1));
                self.store(name, number)
            }
            operator @ ("-" | "+" | "!" | "~") => {
                self.eat(operator);
                self.nested(Self::unary).map(|number| match operator {
                    "-" => number.wrapping_neg(),
                    "!" => (number == 0).into(),
                    "~" => !number,
                    _ => number,
                })
            }
            _ => {
                let operand = self.operand();
                if !is_name(operand) {
                    return literal(operand);
                }
                let number = self.variable(operand);
                if let operator @ ("++" | "--") = self.peek() {
                    self.eat(operator);
                    self.store(operand, apply(&operator[1..], number, Some(1)));
                }
                number
            }
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Number) -> Number {
        if self.depth == NESTING {
            self.rest = "";
            return None;
        }
        self.depth += 1;
        let number = read(self);
        self.depth -= 1;
        number
    }

    fn only_if(&mut self, needed: Option<bool>, read: impl FnOnce(&mut Self) -> Number) -> Number {
        let outer = self.runs;
        self.runs = if outer == Some(false) || needed == Some(true) { outer } else { needed };
        let number = read(self);
        self.runs = outer;
        number
    }

    fn variable(&mut self, name: &str) -> Number {
        let text = self.walker.text_of(name, self.state);
        if text.is_empty() { Some(0) } else { literal(&text) }
    }

    fn store(&mut self, name: &str, number: Number) -> Number {
        if self.runs != Some(false) && is_name(name) {
            let text = if self.runs.is_some() { text_of(number) } else { Text::unknown() };
            self.walker.assign_text(name, text, self.state);
        }
        number
    }

    /// A name, a number, or text with holes; an array's item is among the last.
    fn operand(&mut self) -> &'c str {
        let rest = self.rest.trim_start();
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_#[]".contains(c) || Hole::of(c).is_some();
        let (operand, rest) = rest.split_at(rest.find(|character| !is_part(character)).unwrap_or(rest.len()));
        self.rest = rest;
        operand
    }

    fn peek(&self) -> &'static str {
        let rest = self.rest.trim_start();
        OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or_default()
    }

    fn eat(&mut self, operator: &str) -> bool {
        self.rest.trim_start().strip_prefix(operator).map(|rest| self.rest = rest).is_some()
    }
}

fn text_of(number: Number) -> Text {
    number.map_or_else(Text::unknown, |number| number.to_string().into())
}

fn literal(text: &str) -> Number {
    match (text.strip_prefix("0x"), text.split_once('#')) {
        (Some(digits), _) => i64::from_str_radix(digits, 16).ok(),
        (_, Some((base, digits))) => {
            i64::from_str_radix(digits, base.parse().ok().filter(|base| (2..=36).contains(base))?).ok()
        }
        _ => i64::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn apply(operator: &str, left: Number, right: Number) -> Number {
    let (left, right) = (left?, right?);
    Some(match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "**" => left.wrapping_pow(right.try_into().ok()?),
        "<<" => left.checked_shl(right.try_into().ok()?)?,
        ">>" => left.checked_shr(right.try_into().ok()?)?,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "&&" => (left != 0 && right != 0).into(),
        "||" => (left != 0 || right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        _ => return None,
    })
}
