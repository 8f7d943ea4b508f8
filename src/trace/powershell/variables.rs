//! PowerShell's variables, which lie among the shell's as `$name` in lower case.

use super::PowerShell;
use super::access::property_names;
use super::object::{Object, Objects};
use super::{members, path_text};
use crate::syntax::expression::{Access, Block, Expression};
use crate::text::Text;
use crate::trace::choices::{Choice, Choices, combinations};
use crate::trace::scope::ARGUMENTS;
use crate::trace::state::State;
use crate::trace::variables::{Value, Variable};
use crate::trace::walker::{Frame, Walk};

/// Assigning one of these is an error, after which the script goes on with the old value.
const READ_ONLY: [&str; 7] = ["home", "null", "true", "false", "pid", "pshome", "host"];
/// What PowerShell sets itself, so that it is never empty.
const AUTOMATIC: [&str; 17] = [
    "?",
    "_",
    "error",
    "executioncontext",
    "host",
    "islinux",
    "ismacos",
    "iswindows",
    "lastexitcode",
    "matches",
    "myinvocation",
    "pid",
    "profile",
    "psboundparameters",
    "pscmdlet",
    "pshome",
    "psversiontable",
];

/// The scope or drive, which may be empty, and the name.
fn split_name(written: &str) -> (String, String) {
    let (scope, name) = written.split_once(':').unwrap_or(("", written));
    let name = if name.eq_ignore_ascii_case("psitem") { "_" } else { name };
    (scope.to_lowercase(), name.to_lowercase())
}

/// An argument that came as text, from another shell.
fn argument_from(text: &str) -> Object {
    let (name, value) = text.split_once(':').map_or((text, None), |(name, value)| (name, Some(value)));
    let Some(name) = name.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) else {
        return Object::string(text);
    };
    let object = |value: &str| match &*value.trim_start_matches('$').to_lowercase() {
        truth @ ("true" | "false") => Object::Bool(truth == "true"),
        _ => Object::string(value),
    };
    Object::Parameter(name.into(), value.map(|value| object(value).into()))
}

impl PowerShell<'_, '_> {
    pub fn variable(&mut self, written: &str, frame: &Frame, state: &State) -> Objects {
        let (scope, name) = split_name(written);
        if scope == "env" {
            return self
                .walker
                .cmd()
                .environment_value(&written["env:".len()..], state)
                .map(|text| Object::Text(text.clone()));
        }
        let key = format!("${name}");
        let held =
            |variable: Option<&Variable>| variable.map_or_else(Choices::unknown, |variable| variable.values.clone());
        let values = match (&*scope, self.walker.powershell.using.last()) {
            ("using", Some(outer)) => held(outer.get(&key)),
            ("function", _) => held(state.functions.get(&name)),
            _ => self.own_values(&key, state),
        };
        let each = values.iter().flat_map(|value| match value {
            Value::Object(object) => vec![object.clone()],
            Value::Function(function) => vec![Object::Block(Block::new(function.body.clone(), &Text::unknown()))],
            Value::Inherited => self.automatic(written, &name, frame, state).to_vec(),
            _ => vec![Object::unknown()],
        });
        each.collect()
    }

    fn own_values(&mut self, key: &str, state: &State) -> Choices<Value> {
        self.walker
            .read_variable(key, state)
            .map_or_else(|| Choices::one(Value::Inherited), |variable| variable.values.clone())
    }

    /// The value of a variable that the command has not assigned.
    fn automatic(&mut self, written: &str, name: &str, frame: &Frame, state: &State) -> Objects {
        Choices::one(match name {
            "null" => Object::Null,
            "true" => Object::Bool(true),
            "false" | "whatifpreference" => Object::Bool(false),
            "psdefaultparametervalues" => Object::table(Vec::new()),
            "erroractionpreference" => Object::string("Continue"),
            "home" => {
                state.variables.inherited("HOME", &self.walker.trace.context).map_or_else(Object::unknown, Object::Text)
            }
            "pwd" => return state.folders.map(|folder| Object::Text(folder.clone())),
            "input" => return self.piped(frame, state).unwrap_or_else(Choices::unknown),
            "args" => return self.given_arguments(state),
            "pscommandpath" => Object::Text(self.walker.cmd().script_path(frame).unwrap_or_default()),
            "psscriptroot" => {
                Object::Text(path_text::parent(&self.walker.cmd().script_path(frame).unwrap_or_default()))
            }
            _ if AUTOMATIC.contains(&name) || written.contains(':') => Object::unknown(),
            _ => Object::Text(self.walker.trace.unset_hole(written)),
        })
    }

    pub fn given_arguments(&mut self, state: &State) -> Objects {
        self.own_values(ARGUMENTS, state).map(|arguments| match arguments {
            Value::Object(arguments) => arguments.clone(),
            other => Object::list(other.list().items.iter().map(|text| argument_from(text))),
        })
    }

    /// Sets a variable in the innermost function, unless its name says otherwise.
    pub fn set_variable(&mut self, written: &str, values: Objects, state: &mut State) {
        let (scope, name) = split_name(written);
        if scope == "env" {
            return self.walker.cmd().set_environment_value(&name, &values.map(Object::text), state);
        }
        if READ_ONLY.contains(&&*name) {
            return;
        }
        let key = format!("${name}");
        if !matches!(&*scope, "script" | "global") {
            self.walker.hide(&key, state);
        }
        let values = values.map(|value| Value::Object(self.copied(value)));
        self.walker.assign(&key, values, state);
    }

    /// `target = values`, or with an operator, `target += values`.
    pub fn store(
        &mut self,
        target: &Expression,
        operator: &str,
        mut values: Objects,
        frame: &Frame,
        state: &mut State,
    ) -> Walk<()> {
        match target {
            Expression::Variable(name) => {
                if !operator.is_empty() {
                    let old = self.variable(name, frame, state);
                    values = self.operate(&old, operator, &values);
                }
                self.set_variable(name, values, state);
            }
            Expression::Cast { name, operand } => {
                self.store(operand, operator, values.map(|value| members::cast(name, value)), frame, state)?
            }
            Expression::List(targets) => {
                for (at, target) in targets.iter().enumerate() {
                    let is_last = at + 1 == targets.len();
                    let share = values.map(|value| match value.items().get(at..).unwrap_or_default() {
                        _ if value.is_open() => Object::unknown(),
                        rest => {
                            Object::list(rest.iter().take(if is_last { rest.len() } else { 1 }).cloned()).unwrapped()
                        }
                    });
                    self.store(target, "", share, frame, state)?;
                }
            }
            Expression::Access { target: holder, path } if let Expression::Variable(name) = &**holder => {
                let (outer, keys) = match path.split_last() {
                    Some((Access::Index(key) | Access::Property(key), outer))
                        if let Some(outer) = property_names(outer) =>
                    {
                        (outer, self.objects(key, frame, state)?)
                    }
                    _ => (Vec::new(), self.objects(target, frame, state).map(|_| Choices::unknown())?),
                };
                self.store_member((name, &outer), operator, keys, values, frame, state);
            }
            _ => _ = self.objects(target, frame, state)?,
        }
        Ok(())
    }

    /// `$name.outer.key = values`. A list's item is not replaced, but the list may then hold the new value too.
    fn store_member(
        &mut self,
        (name, outer): (&str, &[&str]),
        operator: &str,
        keys: Objects,
        values: Objects,
        frame: &Frame,
        state: &mut State,
    ) {
        let holders = self.variable(name, frame, state);
        let old = |way: &Vec<Object>| {
            members::index(&outer.iter().fold(way[0].clone(), |holder, name| members::property(&holder, name)), &way[1])
        };
        let old = combinations(&[holders.clone(), keys.clone()]).iter().map(old).collect();
        let values = if operator.is_empty() { values } else { self.operate(&old, operator, &values) };
        let changed = |way: &Vec<Object>| {
            way[0].changed_at(outer, &|holder| match holder {
                Object::List(items) => Object::list(items.iter().cloned().chain([way[2].clone(), Object::unknown()])),
                other => other.with_entry(&way[1].text(), way[2].clone()),
            })
        };
        self.set_variable(name, combinations(&[holders, keys, values]).iter().map(changed).collect(), state);
    }

    /// Notes that a test has found a variable not to be empty.
    pub fn assume_set(&mut self, tested: &Expression, frame: &Frame, state: &mut State) {
        let Expression::Variable(name) = tested else { return };
        let old = self.variable(name, frame, state);
        let is_unset = |value: &Object| value.is_lone_hole() && value.text().has_unset();
        let possible = old.iter().filter(|value| !value.text().is_empty());
        let new: Objects =
            possible.map(|value| if is_unset(value) { Object::unknown() } else { value.clone() }).collect();
        if new != old {
            self.set_variable(name, new, state);
        }
    }
}
