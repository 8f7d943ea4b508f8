//! Works out the value of an expression, making the calls in it on the way.

use std::num::NonZeroU8;

use super::awk;
use super::databases::picked;
use super::machine::Machine;
use super::tokens::{Kind, OTHER, Token};
use super::values::{self, Value};
use crate::schema::Language;

/// The tokens that are still to be read.
pub type Code<'a> = &'a [Token];

/// No call in the library has a longer dotted name.
const NAME_BYTES: usize = 64;
/// How far after a name its body or value may start, with a type between.
pub const HEADER_TOKENS: usize = 12;

pub fn eat(code: &mut Code, text: &str) -> bool {
    code.first().is_some_and(|token| token.is(text)) && code.split_off_first().is_some()
}

/// Splits before the first token that `ends` the first part, or else at the end.
pub fn split_before(code: Code<'_>, ends: impl Fn(&Token) -> bool) -> (Code<'_>, Code<'_>) {
    code.split_at(code.iter().position(ends).unwrap_or(code.len()))
}

/// What lies between commas; never empty.
pub fn items(code: Code<'_>) -> impl Iterator<Item = Code<'_>> {
    code.split(|token| token.is(",")).filter(|item| !item.is_empty())
}

impl<'a> Machine<'a> {
    /// The value of all of `code`, which is unknown if that is more than one expression.
    pub fn value(&mut self, mut code: Code<'a>) -> Value {
        if self.language == Language::Python
            && let Some((body, header)) = code.iter().position(|token| token.is("for")).map(|at| code.split_at(at))
            && let Some(keyword) = header.iter().position(|token| token.is("in"))
        {
            self.repeat(&header[1..keyword], &header[keyword + 1..], body);
            return Value::Unknown;
        }
        let value = self.conditional(&mut code);
        self.read_from_command(&value, code);
        self.block(code);
        if code.is_empty() { value } else { Value::Unknown }
    }

    /// An expression, which may be Python's `a if test else b` or Node's `test ? a : b`.
    pub fn conditional(&mut self, code: &mut Code<'a>) -> Value {
        let mut value = self.expression(code);
        if self.language == Language::Python
            && code.first().is_some_and(|token| token.is("if"))
            && let Some(keyword) = code.iter().take(HEADER_TOKENS).position(|token| token.is("else"))
        {
            self.block(&code[1..keyword]);
            *code = &code[keyword + 1..];
            return Value::Either(vec![value, self.expression(code)]);
        }
        while self.language == Language::Node && [OTHER, "==", "=", "!=", "||"].iter().any(|sign| eat(code, sign)) {
            let operand = self.expression(code);
            value = if eat(code, ":") { Value::Either(vec![operand, self.expression(code)]) } else { Value::Unknown };
        }
        value
    }

    pub fn expression(&mut self, code: &mut Code<'a>) -> Value {
        let mut value = self.term(code);
        while if self.language == Language::Awk { awk::joins(code) } else { eat(code, "+") } {
            value = value.plus(self.term(code));
        }
        value
    }

    fn term(&mut self, code: &mut Code<'a>) -> Value {
        let mut value = self.operand(code);
        loop {
            value = if eat(code, "/") {
                match (value, self.operand(code)) {
                    (Value::Path(base), path) => Value::Path(values::resolve(base, path.into_word())),
                    _ => Value::Unknown,
                }
            } else if eat(code, "%") {
                values::percent_format(&value, self.operand(code).into_items().into_iter())
            } else {
                return value;
            };
        }
    }

    /// A value, with the members, calls and subscripts that follow it.
    fn operand(&mut self, code: &mut Code<'a>) -> Value {
        let mut value = self.nested(|machine| machine.primary(code));
        while let [next, rest @ ..] = *code {
            let mut after = rest;
            self.line = next.line;
            value = match (&next.kind, rest) {
                (Kind::Sign("."), [member, tail @ ..]) if let Some(name) = member.name() => {
                    after = tail;
                    self.mentioned.insert(name);
                    match tail.first().and_then(|token| token.group(b'(')) {
                        Some(arguments) if let Value::Mongo(path) = &value => {
                            after = &tail[1..];
                            self.call_mongo(path.clone(), name, arguments)
                        }
                        Some(arguments) if !matches!(value, Value::Name(_)) => {
                            after = &tail[1..];
                            let arguments = self.arguments(arguments);
                            self.method(value, name, arguments)
                        }
                        None if self.language == Language::Ruby => self.ruby_member(value, name, &mut after),
                        _ => self.member(value, name),
                    }
                }
                (Kind::Group(b'(', arguments), _) if self.only_shows(&value, arguments) => Value::Unknown,
                // To awk, brackets after a value are another piece of text.
                (Kind::Group(b'(', _), _) if self.language == Language::Awk && matches!(value, Value::Text(_)) => break,
                (Kind::Group(b'(', arguments), _) => {
                    let arguments = self.arguments(arguments);
                    self.call(&value, arguments)
                }
                // Node needs no `;` before a line that starts with an array.
                (Kind::Group(b'[', _), [dot, method, ..]) if dot.is(".") && method.is("forEach") => break,
                (Kind::Group(b'[', key), _) if matches!(&value, Value::Name(name) if name == "sys.argv") => {
                    argument(key)
                }
                (Kind::Group(b'[', key), _) => {
                    let key = self.value(key);
                    self.element(value, &key)
                }
                (Kind::Group(b'{', key), _) if matches!(&value, Value::Name(name) if name == "$ENV") => {
                    let bare = key.first().and_then(Token::name).map(Value::text);
                    values::variable(&bare.unwrap_or_else(|| self.value(key)), Value::text(""))
                }
                (Kind::Text(_) | Kind::Group(b'"', _), _) if self.is_tag(&value) => {
                    let template = self.value(&code[..1]);
                    self.call(&value, vec![template])
                }
                // Python joins strings that stand side by side.
                (Kind::Text(text), _) if matches!(value, Value::Text(_)) => value.plus(Value::text(text)),
                (Kind::Group(b'"', sum), _) if matches!(value, Value::Text(_)) => value.plus(self.value(sum)),
                _ => break,
            };
            *code = after;
        }
        value
    }

    fn primary(&mut self, code: &mut Code<'a>) -> Value {
        while eat(code, "await") || eat(code, "new") || eat(code, "async") {}
        if let Some(function) = self.function(code) {
            return function;
        }
        let Some(token) = code.first().filter(|token| !matches!(token.kind, Kind::Sign(_))) else {
            return Value::Unknown;
        };
        *code = &code[1..];
        match &token.kind {
            Kind::Text(text) => Value::text(text),
            Kind::Name(name) => self.named(name, token.line, code),
            Kind::Group(b'(', inside) if !inside.iter().any(|token| token.is(",")) => self.value(inside),
            Kind::Group(b'"', sum) => self.value(sum),
            Kind::Group(b'{', inside) => self.braces(inside),
            Kind::Group(_, inside) => Value::List(self.list(inside)),
            Kind::Sign(_) => Value::Unknown,
        }
    }

    fn function(&mut self, code: &mut Code<'a>) -> Option<Value> {
        let [first, second, rest @ ..] = *code else { return None };
        if second.is("=>") {
            let (body, after) = split_body(rest);
            let parameters = first.group(b'(').unwrap_or(&code[..1]);
            *code = after;
            return Some(self.define(None, parameters, body));
        }
        if self.language == Language::Python && first.is("lambda") {
            let colon = code.iter().take(HEADER_TOKENS).position(|token| token.is(":"))?;
            let (parameters, (body, after)) = (&code[1..colon], split_body(&code[colon + 1..]));
            *code = after;
            return Some(self.define(None, parameters, body));
        }
        let keyword = match self.language {
            Language::Python | Language::Ruby => "def",
            Language::Perl => "sub",
            _ => "function",
        };
        if !first.is(keyword) {
            return None;
        }
        let end = code.iter().take(HEADER_TOKENS).position(|token| token.group(b'{').is_some())?;
        let parameters = code[..end].iter().find_map(|token| token.group(b'(')).unwrap_or_default();
        let function = self.define(second.name(), parameters, code[end].group(b'{')?);
        if let Some(name) = second.name() {
            self.set(name, function.clone());
        }
        *code = &code[end + 1..];
        Some(function)
    }

    /// A dictionary, an object or a block.
    fn braces(&mut self, inside: Code<'a>) -> Value {
        let is_map = inside.get(1).is_some_and(|token| token.is(":") || token.is(",")) || inside.len() == 1;
        if !is_map || inside.iter().any(|token| token.is(";")) {
            self.block(inside);
            return Value::Unknown;
        }
        let entry = |item: Code<'a>| match item {
            [Token { kind: Kind::Name(key) | Kind::Text(key), .. }, colon, value @ ..] if colon.is(":") => {
                (key.clone(), self.value(value))
            }
            _ => (item[0].name().unwrap_or_default().into(), self.value(item)),
        };
        Value::Map(items(inside).map(entry).collect())
    }

    pub fn list(&mut self, code: Code<'a>) -> Vec<Value> {
        let mut list = Vec::new();
        for mut item in items(code) {
            let is_spread = eat(&mut item, "*") || eat(&mut item, "...") || self.language == Language::Perl;
            let value = self.value(item);
            if is_spread { list.extend(value.into_items()) } else { list.push(value) }
        }
        list
    }

    pub fn member(&self, value: Value, name: &str) -> Value {
        match value {
            Value::Name(path) if path == "process.env" => values::variable(&Value::text(name), Value::Unknown),
            Value::Name(path) if path.len() < NAME_BYTES => {
                Value::Name(self.library.module(&format!("{path}.{name}")).into())
            }
            Value::Path(path) if name == "parent" => Value::Path(values::parent(path)),
            Value::Mongo(path) => picked(path, Value::text(name)),
            connection @ Value::Connection(_) if self.is_query(name) => connection,
            other => other.get(name).cloned().unwrap_or_default(),
        }
    }

    fn element(&self, container: Value, key: &Value) -> Value {
        match (container, key) {
            (Value::Name(name), _) if matches!(&*name, "os.environ" | "process.env" | "ENV" | "ENVIRON") => {
                values::variable(key, Value::Unknown)
            }
            (Value::Mongo(path), _) => picked(path, key.clone()),
            (Value::List(items), Value::Name(index)) => {
                index.parse().ok().and_then(|index| items.into_iter().nth(index)).unwrap_or_default()
            }
            (container, _) => key.literal().map(|key| self.member(container, key)).unwrap_or_default(),
        }
    }
}

/// Splits off the body of a lambda, or of one of Node's loops or arrow functions, which needs no braces.
pub fn split_body(code: Code<'_>) -> (Code<'_>, Code<'_>) {
    if let Some(block) = code.first().and_then(|token| token.group(b'{')) {
        return (block, &code[1..]);
    }
    let ends = |token: &Token| {
        token.is(";")
            || token.is(",")
            || token.is("=>")
            || token.is("lambda")
            || token.line > code[0].line && token.name().is_some()
    };
    split_before(code, ends)
}

/// `sys.argv[1]` and `sys.argv[1:]`, which the trace holds as `$1` and `$@`.
fn argument(key: Code) -> Value {
    match key {
        [place] if let Some(place) = place.name().filter(|name| name.parse::<NonZeroU8>().is_ok()) => {
            values::variable(&Value::text(place), Value::Unknown)
        }
        [first, colon] if first.is("1") && colon.is(":") => {
            Value::List(vec![values::variable(&Value::text("@"), Value::Unknown)])
        }
        _ => Value::Unknown,
    }
}
