//! Make's variables: assigning, expanding and exporting them.

use std::rc::Rc;

use super::{Make, first_word, split_outside};
use crate::text::{self, Hole};

/// What the budget is charged for a reference, beside its text.
const REFERENCE_BYTES: usize = 16;
/// Make's own values for what neither the makefile nor the environment sets.
const DEFAULTS: [(&str, &str); 5] = [("RM", "rm -f"), ("CC", "cc"), ("CXX", "g++"), ("AR", "ar"), ("CPP", "cc -E")];

#[derive(Clone)]
pub struct Variable {
    pub text: Rc<str>,
    is_expanded: bool,
    /// Set on the command line or with `override`.
    is_fixed: bool,
}

impl Variable {
    pub fn expanded(text: &str) -> Self {
        Self { text: text.into(), is_expanded: true, is_fixed: false }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Assignment<'a> {
    pub name: &'a str,
    /// What stands before the `=`.
    pub operator: &'a str,
    pub text: &'a str,
    pub exports: bool,
    pub overrides: bool,
}

impl<'a> Assignment<'a> {
    pub fn of(statement: &'a str) -> Option<Self> {
        let (modifiers, statement) = Self::modifiers(statement);
        let (left, right) = split_outside(statement, b"=")?;
        let name = left.trim_end_matches([':', '+', '?', '!']);
        let assignment =
            Self { name: name.trim(), operator: &left[name.len()..], text: right[1..].trim_start(), ..modifiers };
        split_outside(name, b":;").is_none().then_some(assignment)
    }

    /// The first line of a `define`.
    pub fn defined(statement: &'a str) -> Option<Self> {
        let (modifiers, statement) = Self::modifiers(statement);
        let ("define", header) = first_word(statement) else { return None };
        let Self { name, operator, .. } = Self::of(header).unwrap_or(Self { name: header, ..modifiers });
        (!name.is_empty()).then_some(Self { name, operator, ..modifiers })
    }

    fn modifiers(mut statement: &'a str) -> (Self, &'a str) {
        let mut modifiers = Self::default();
        while let (word @ ("export" | "override" | "private"), rest) = first_word(statement) {
            modifiers.exports |= word == "export";
            modifiers.overrides |= word == "override";
            statement = rest;
        }
        (modifiers, statement)
    }
}

/// Whether make's own functions and conditions can work on this. What `$(shell ...)` prints is left to the shell.
pub fn is_known(text: &str) -> bool {
    text::is_known(text) && !text.contains("$(")
}

pub fn unknown() -> String {
    Hole::UNKNOWN.into()
}

impl Make<'_> {
    pub fn start(&mut self, overrides: &[&str], goals: &[&str]) {
        // A make started by a recipe inherits the overrides.
        let make = shlex::try_join(["make"].into_iter().chain(overrides.iter().copied())).unwrap_or_default();
        for (name, text) in [
            ("MAKE", &*make),
            ("CURDIR", self.request.folder),
            ("MAKECMDGOALS", &goals.join(" ")),
            ("SHELL", "/bin/sh"),
            ("MAKEFILE_LIST", &unknown()),
            ("MAKE_VERSION", &unknown()),
        ] {
            self.variables.insert(name.into(), Variable::expanded(text));
        }
        for assignment in overrides.iter().filter_map(|word| Assignment::of(word)) {
            self.assign(Assignment { exports: true, overrides: true, ..assignment });
        }
    }

    pub fn variable(&self, name: &str) -> Option<Variable> {
        let default = || DEFAULTS.iter().find(|(known, _)| *known == name).map(|(_, text)| Variable::expanded(text));
        let inherited = || (self.request.environment)(name).map(|text| Variable::expanded(&text));
        self.variables.get(name).cloned().or_else(inherited).or_else(default)
    }

    pub fn assign(&mut self, Assignment { name, operator, text, exports, overrides }: Assignment) {
        let name = self.expand(name);
        if exports {
            self.exported.push(name.clone());
        }
        let (text, is_expanded) = match (operator, self.variable(&name)) {
            (_, Some(old)) if operator == "?" || (old.is_fixed && !overrides) => return,
            ("+", Some(old)) if !old.text.is_empty() => {
                let more = if old.is_expanded { self.expand(text) } else { text.into() };
                (
                    if self.spend(old.text.len() / 16) { format!("{} {more}", old.text) } else { unknown() },
                    old.is_expanded,
                )
            }
            ("" | "?" | "+", _) => (text.into(), false),
            ("!", _) => (self.shell(text), true),
            _ => (self.expand(text), true),
        };
        self.variables.insert(name, Variable { text: text.into(), is_expanded, is_fixed: overrides });
    }

    /// Runs `work`, and then gives these variables their old values back.
    pub fn restoring<T>(&mut self, names: Vec<String>, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved: Vec<_> = names.into_iter().map(|name| (self.variables.get(&name).cloned(), name)).collect();
        let result = work(self);
        for (old, name) in saved {
            match old {
                Some(old) => self.variables.insert(name, old),
                None => self.variables.remove(&name),
            };
        }
        result
    }

    pub fn with_values<T>(&mut self, values: &[(&str, &str)], work: impl FnOnce(&mut Self) -> T) -> T {
        self.restoring(values.iter().map(|&(name, _)| name.into()).collect(), |make| {
            make.variables.extend(values.iter().map(|&(name, text)| (name.into(), Variable::expanded(text))));
            work(make)
        })
    }

    pub fn expand(&mut self, text: &str) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((plain, after)) = rest.split_once('$') {
            expanded.push_str(plain);
            let (reference, length) = reference(after);
            rest = &after[length..];
            if after.starts_with('$') {
                expanded.push('$');
                continue;
            }
            let is_affordable = self.spend(length + REFERENCE_BYTES);
            let value = if is_affordable { self.nested(|make| make.reference(reference)) } else { None };
            expanded.push_str(&value.filter(|value| self.spend(value.len())).unwrap_or_else(unknown));
        }
        expanded + rest
    }

    pub fn value(&mut self, name: &str) -> String {
        match self.variable(name) {
            _ if !is_known(name) => unknown(),
            Some(variable) if !self.spend(variable.text.len()) => unknown(),
            Some(variable) if variable.is_expanded => variable.text.to_string(),
            Some(variable) => self.expand(&variable.text),
            None => String::new(),
        }
    }

    /// The shell statement that gives a recipe its environment.
    pub fn exports(&mut self) -> String {
        let mut names = self.exported.clone();
        if self.exports_all {
            names.extend(self.variables.keys().cloned());
        }
        names.retain(|name| name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_'));
        names.retain(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
        names.sort_unstable();
        names.dedup();
        let mut statement = String::new();
        for name in names {
            let value = Some(self.expand(&format!("$({name})"))).filter(|value| !value.contains("$("));
            let value = value.unwrap_or_else(unknown).replace('\'', r"'\''");
            statement.extend([if statement.is_empty() { "export " } else { " " }, &name, "='", &value, "'"]);
        }
        if statement.is_empty() { statement } else { statement + "; " }
    }
}

/// What the text after a `$` refers to, and how much of it does.
fn reference(text: &str) -> (&str, usize) {
    let (opening, closing) = match text.chars().next() {
        Some('(') => (b'(', b')'),
        Some('{') => (b'{', b'}'),
        first => {
            let length = first.map_or(0, char::len_utf8);
            return (&text[..length], length);
        }
    };
    let mut open = 0;
    let end = text.bytes().position(|byte| {
        open += i32::from(byte == opening) - i32::from(byte == closing);
        open == 0
    });
    end.map_or((&text[1..], text.len()), |end| (&text[1..end], end + 1))
}
