//! The forms that a call may have, and its arguments.

use super::expressions::{Code, items};
use super::machine::Machine;
use super::tokens::{Kind, Token};
use super::values::Value;
use crate::schema::{Call, Language};

/// How many calls without parentheses may lie inside each other. Each goes through the rest of its statement.
const OPEN_CLAUSES: usize = 16;

impl<'a> Machine<'a> {
    /// Whether the call only shows what its arguments name. Brackets in them may hold calls of their own.
    pub fn only_shows(&self, callee: &Value, arguments: Code) -> bool {
        matches!(callee, Value::Name(name) if matches!(self.library.find(name), Some(Call::Shows)))
            && !arguments.iter().any(|token| matches!(token.kind, Kind::Group(..)))
    }

    /// Whether a string right after this value is a tagged template.
    pub fn is_tag(&self, value: &Value) -> bool {
        let is_shell = matches!(value, Value::Name(name) if name.ends_with('$'));
        self.language == Language::Node && (is_shell || matches!(value, Value::Connection(_)))
    }

    pub fn named(&mut self, name: &'a str, line: u32, code: &mut Code<'a>) -> Value {
        self.mentioned.insert(name);
        if self.language == Language::Perl && name == "shift" {
            let mut arguments = self.get("@_").into_items().into_iter();
            let first = arguments.next().unwrap_or_default();
            self.set("@_", Value::List(arguments.collect()));
            return first;
        }
        let value = self.get(name);
        if !matches!(self.language, Language::Perl | Language::Ruby) {
            return value;
        }
        self.line = line;
        self.bare_call(value, code)
    }

    /// Calls the value if it can be called and no parentheses follow, which Perl and Ruby do not need.
    pub fn bare_call(&mut self, value: Value, code: &mut Code<'a>) -> Value {
        let is_call = match &value {
            Value::Name(name) => self.library.find(name).is_some(),
            other => matches!(other, Value::Function(_)),
        };
        if !is_call || code.first().is_some_and(|token| token.group(b'(').is_some()) {
            return value;
        }
        let arguments = self.clause_arguments(code);
        self.call(&value, arguments)
    }

    /// Takes the arguments of a call without parentheses.
    pub fn clause_arguments(&mut self, code: &mut Code<'a>) -> Vec<Value> {
        let has_none = code.first().is_some_and(|token| matches!(token.kind, Kind::Sign(sign) if sign != "*"));
        if has_none || self.open_clauses == OPEN_CLAUSES {
            return Vec::new();
        }
        let ends = |token: &Token| [";", "or", "and", "if", "unless", "for", "?"].iter().any(|end| token.is(end));
        let clause = code.split_off(..code.iter().position(ends).unwrap_or(code.len())).unwrap_or_default();
        self.open_clauses += 1;
        let arguments = self.arguments(clause);
        self.open_clauses -= 1;
        arguments
    }

    /// Named arguments come last, as a map, like Node's options.
    pub fn arguments(&mut self, code: Code<'a>) -> Vec<Value> {
        let line = self.line;
        let (mut arguments, mut named) = (Vec::new(), Vec::new());
        for item in items(code) {
            match item {
                [name, sign, value @ ..] if sign.is("=") || sign.is(":") => {
                    named.push((name.name().unwrap_or_default().to_owned(), self.value(value)));
                }
                [first, second, options @ ..] if first.is("*") && second.is("*") => {
                    if let Value::Map(entries) = self.value(options) {
                        named.extend(entries);
                    }
                }
                _ => arguments.extend(self.list(item)),
            }
        }
        if !named.is_empty() {
            arguments.push(Value::Map(named));
        }
        self.line = line;
        arguments
    }
}
