//! What only awk has: text that is joined by standing side by side, and pipes to and from a command.

use super::expressions::{Code, eat, split_before};
use super::machine::Machine;
use super::tokens::{Kind, Token};
use super::values::{self, Value};
use crate::schema::Arguments;
use crate::syntax::Part;
use crate::text::Hole;

/// Words that start a statement, as they may right after the condition of an `if`.
const STATEMENTS: [&str; 8] = ["print", "printf", "if", "else", "for", "while", "getline", "return"];

/// Whether another piece of the same text follows.
pub fn joins(code: Code) -> bool {
    match code {
        [_, sign, ..] if sign.is("=") => false,
        [Token { kind: Kind::Name(name), .. }, ..] => !STATEMENTS.contains(&name.as_str()),
        [next, ..] => matches!(next.kind, Kind::Text(_) | Kind::Group(b'(', _)),
        [] => false,
    }
}

impl<'a> Machine<'a> {
    /// `print a, b` or `printf format, a`, with any `| command`. Returns the code after it.
    pub fn print(&mut self, keyword: &Token, code: Code<'a>) -> Code<'a> {
        let (arguments, mut code) = split_before(code, |token| token.is(";") || token.is("|"));
        let mut items = self.list(arguments).into_iter().flat_map(Value::into_items);
        let text = if keyword.is("printf") {
            values::percent_format(&items.next().unwrap_or_default(), items)
        } else {
            Value::Text(values::join(items.map(Value::into_word), " ")).plus(Value::text("\n"))
        };
        if eat(&mut code, "|") {
            let command = self.expression(&mut code);
            self.start(Arguments::ShellText, vec![command], &Value::Map(vec![("input".into(), text)]));
        } else {
            for part in text.into_word().0 {
                self.printed += &if let Part::Quoted(text) = part { text } else { Hole::UNKNOWN.into() };
            }
        }
        code
    }

    /// `command | getline`, if that is what follows the value.
    pub fn read_from_command(&mut self, command: &Value, code: Code) {
        if matches!(code, [pipe, getline, ..] if pipe.is("|") && getline.is("getline")) {
            self.start(Arguments::ShellText, vec![command.clone()], &Value::Unknown);
        }
    }
}
