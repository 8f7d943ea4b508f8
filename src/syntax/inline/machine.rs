//! The state of following code: its variables, its functions and the commands found so far.

use std::collections::{HashMap, HashSet};

use super::tokens::{Kind, Token};
use super::values::Value;
use crate::limits::{NESTING, with_stack};
use crate::schema::{Language, Library};
use crate::syntax::Script;

/// Bytes of values that may be copied. Past this, variables are unknown.
const COPIED_BYTES: usize = 16 << 20;
/// Bytes of code that may be read again. Past this, loops and functions run once, with unknown values.
const REPEATED_BYTES: usize = 4 << 20;
/// The variable of a function's scope that holds what it returns.
const RETURNED: &str = "return";

pub struct Function<'a> {
    name: Option<&'a str>,
    parameters: &'a [Token],
    body: &'a [Token],
    was_called: bool,
    is_running: bool,
}

pub struct Machine<'a> {
    pub language: Language,
    pub library: &'static Library,
    pub commands: Vec<Script>,
    /// What awk prints.
    pub printed: String,
    /// That of the call being made.
    pub line: u32,
    /// The modules of `from module import *`.
    pub open_modules: Vec<String>,
    /// The names that running code has used.
    pub mentioned: HashSet<&'a str>,
    /// How many calls without parentheses are having their arguments read.
    pub open_clauses: usize,
    scopes: Vec<HashMap<&'a str, Value>>,
    functions: Vec<Function<'a>>,
    depth: usize,
    copied_bytes: usize,
    repeated_bytes: usize,
}

impl<'a> Machine<'a> {
    pub fn run(tokens: &'a [Token], language: Language, library: &'static Library) -> Self {
        let mut machine = Self {
            language,
            library,
            commands: Vec::new(),
            printed: String::new(),
            line: 1,
            open_modules: Vec::new(),
            mentioned: HashSet::new(),
            open_clauses: 0,
            scopes: vec![HashMap::new()],
            functions: Vec::new(),
            depth: 0,
            copied_bytes: 0,
            repeated_bytes: 0,
        };
        machine.block(tokens);
        machine.run_callbacks();
        machine
    }

    pub fn set(&mut self, name: &'a str, value: Value) {
        if let Some(scope) = self.scopes.last_mut() {
            // Branches are not told apart, so a flag that is set twice may have either value.
            let is_changed_flag = value.flag().is_some() && scope.contains_key(name);
            scope.insert(name, if is_changed_flag { Value::Unknown } else { value });
        }
    }

    pub fn forget_flag(&mut self, name: &str) {
        let values = self.scopes.iter_mut().filter_map(|scope| scope.get_mut(name));
        values.filter(|value| value.flag().is_some()).for_each(|value| *value = Value::Unknown);
    }

    pub fn get(&mut self, name: &str) -> Value {
        match self.scopes.iter().rev().find_map(|scope| scope.get(name)) {
            None => Value::Name(name.into()),
            // A module's name is no longer than the code, and stays known so that literal commands are still found.
            Some(value)
                if self.copied_bytes < COPIED_BYTES || matches!(value, Value::Name(name) if name.len() < 64) =>
            {
                self.copied_bytes += value.weight();
                value.clone()
            }
            Some(_) => Value::Unknown,
        }
    }

    pub fn copy(&mut self, value: Option<&Value>) -> Value {
        match value {
            Some(value) if self.copied_bytes < COPIED_BYTES => {
                self.copied_bytes += value.weight();
                value.clone()
            }
            _ => Value::Unknown,
        }
    }

    pub fn may_copy(&mut self, bytes: usize) -> bool {
        self.copied_bytes = self.copied_bytes.saturating_add(bytes);
        self.copied_bytes < COPIED_BYTES
    }

    pub fn may_repeat(&mut self, code: &[Token], times: usize) -> bool {
        if self.repeated_bytes < REPEATED_BYTES {
            let mut bytes = size_of::<Token>();
            visit(code, &mut |kind| {
                bytes +=
                    size_of::<Token>() + if let Kind::Text(text) | Kind::Name(text) = kind { text.len() } else { 0 };
            });
            self.repeated_bytes = self.repeated_bytes.saturating_add(bytes.saturating_mul(times));
        }
        self.repeated_bytes < REPEATED_BYTES
    }

    /// Code that is nested too deeply without brackets, as `a => b => c` is, has no known value.
    pub fn nested<T: Default>(&mut self, descend: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > 4 * NESTING {
            return T::default();
        }
        self.depth += 1;
        let result = with_stack(self.depth, || descend(self));
        self.depth -= 1;
        result
    }

    pub fn define(&mut self, name: Option<&'a str>, parameters: &'a [Token], body: &'a [Token]) -> Value {
        self.functions.push(Function { name, parameters, body, was_called: false, is_running: false });
        Value::Function(self.functions.len() - 1)
    }

    pub fn call_function(&mut self, place: usize, arguments: Vec<Value>) -> Value {
        let Function { body, was_called, is_running, .. } = self.functions[place];
        let may_enter = !is_running && self.depth < NESTING && (!was_called || self.may_repeat(body, 1));
        if may_enter { self.enter(place, arguments) } else { Value::Unknown }
    }

    /// The place of the code's own Python method of this name, whatever its class.
    pub fn method_named(&mut self, name: &str) -> Option<usize> {
        let Value::Function(place) = self.get(name) else { return None };
        self.functions[place].parameters.first()?.is("self").then_some(place)
    }

    /// What a function returns is known only if it returns in one place.
    pub fn note_return(&mut self, value: Value) {
        let is_first = self.scopes.last().is_some_and(|scope| !scope.contains_key(RETURNED));
        self.set(RETURNED, if is_first { value } else { Value::Unknown });
    }

    fn enter(&mut self, place: usize, arguments: Vec<Value>) -> Value {
        let function = &mut self.functions[place];
        (function.was_called, function.is_running) = (true, true);
        let (parameters, body) = (function.parameters, function.body);
        self.scopes.push(HashMap::new());
        if self.language == Language::Perl {
            self.set("@_", Value::List(arguments));
        } else {
            self.bind_each(parameters, arguments);
        }
        self.block(body);
        self.functions[place].is_running = false;
        self.scopes.pop().and_then(|mut scope| scope.remove(RETURNED)).unwrap_or_default()
    }

    /// Callbacks and methods are called in ways that are not followed. Only a function that no running code names is idle.
    fn run_callbacks(&mut self) {
        // Each callback may name an earlier function.
        for _ in 0..NESTING {
            let (mut place, mut has_run) = (0, false);
            while let Some(function) = self.functions.get(place) {
                let is_wanted = |name: &str| self.mentioned.contains(name) || name.starts_with("__");
                if !function.was_called && function.name.is_none_or(is_wanted) {
                    self.enter(place, Vec::new());
                    has_run = true;
                }
                place += 1;
            }
            if !has_run {
                return;
            }
        }
    }
}

fn visit<'a>(tokens: &'a [Token], see: &mut impl FnMut(&'a Kind)) {
    for token in tokens {
        see(&token.kind);
        if let Kind::Group(_, inside) = &token.kind {
            visit(inside, see);
        }
    }
}
