//! Expressions to the values that they may have.

use std::slice;

use super::object::{Object, Objects};
use super::{members, operators};
use crate::syntax::expression::{Access, Expression};
use crate::syntax::{Part, Word};
use crate::text::{Arg, Text};
use crate::trace::choices::{Choice, Choices, combinations};
use crate::trace::state::State;
use crate::trace::walker::{Frame, Walk, Walker};

impl Walker<'_> {
    pub(super) fn objects(&mut self, expression: &Expression, frame: &Frame, state: &mut State) -> Walk<Objects> {
        self.descend(|walker| walker.objects_here(expression, frame, state))
    }

    pub(super) fn objects_of_each<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expression>,
        frame: &Frame,
        state: &mut State,
    ) -> Walk<Vec<Vec<Object>>> {
        let each = expressions.into_iter().map(|expression| self.objects(expression, frame, state));
        Ok(combinations(&each.collect::<Walk<Vec<_>>>()?))
    }

    fn objects_here(&mut self, expression: &Expression, frame: &Frame, state: &mut State) -> Walk<Objects> {
        let one = |object| Choices::one(object);
        Ok(match expression {
            Expression::Text(word) => self.word_objects(word, frame, state)?,
            Expression::Verbatim(text) => one(Object::string(&**text)),
            // A number such as `007` or `1.10` reaches a program as it is written.
            Expression::Number(written) => one(match written.parse::<i64>() {
                Ok(number) if number.to_string() == *written => Object::Number(number),
                _ => Object::unknown(),
            }),
            Expression::Variable(name) | Expression::Splat(name) => self.powershell_variable(name, frame, state),
            Expression::List(items) => {
                self.objects_of_each(items, frame, state)?.into_iter().map(Object::list).collect()
            }
            Expression::Table(entries) => {
                let mut cells = Vec::new();
                for (key, value) in entries {
                    cells.extend([self.objects(key, frame, state)?, self.value_of(value, frame, state)?]);
                }
                let table = |cells: Vec<Object>| {
                    Object::table(cells.chunks(2).map(|pair| (pair[0].text(), pair[1].clone())).collect())
                };
                combinations(&cells).into_iter().map(table).collect()
            }
            Expression::Block(block) => one(Object::Block(block.clone())),
            Expression::Output { body, as_list: false } => self.value_of(body, frame, state)?,
            Expression::Output { body, as_list: true } => {
                self.value_of(body, frame, state)?.map(|output| Object::list(output.items().iter().cloned()))
            }
            Expression::Type(name) => one(Object::Type(members::full_type_name(name))),
            Expression::Cast { name, operand } if name == "ref" => {
                self.store(operand, "", Objects::unknown(), frame, state)?;
                Objects::unknown()
            }
            Expression::Cast { name, operand } => {
                self.objects(operand, frame, state)?.map(|value| members::cast(name, value))
            }
            Expression::Unary { operator, operand } if matches!(&**operator, "++" | "--") => {
                self.store(operand, &operator[1..], one(Object::Number(1)), frame, state)?;
                Objects::unknown()
            }
            Expression::Unary { operator, operand } => {
                self.objects(operand, frame, state)?.map(|value| operators::unary(operator, value))
            }
            Expression::Operations { first, rest } => {
                let mut left = self.objects(first, frame, state)?;
                for (operator, right) in rest {
                    let right = self.objects(right, frame, state)?;
                    left = self.operate(&left, operator, &right);
                }
                left
            }
            Expression::Access { target, path } => {
                let mut values = self.objects(target, frame, state)?;
                for (at, access) in path.iter().enumerate() {
                    values = self.access(&values, access, (at == 0).then_some(target), frame, state)?;
                }
                values
            }
            Expression::Parameter { name, value: None } => one(Object::Parameter(name.as_str().into(), None)),
            Expression::Parameter { name, value: Some(value) } => self
                .objects(value, frame, state)?
                .map(|value| Object::Parameter(name.as_str().into(), Some(value.clone().into()))),
        })
    }

    pub(super) fn operate(&self, left: &Objects, operator: &str, right: &Objects) -> Objects {
        let pairs = combinations(&[left.clone(), right.clone()]);
        pairs.iter().map(|pair| self.built(pair, || operators::binary(&pair[0], operator, &pair[1]))).collect()
    }

    /// Builds a value from others, unless the trace has copied too much already.
    fn built(&self, parts: &[Object], build: impl FnOnce() -> Object) -> Object {
        if self.trace.can_copy(parts.iter().map(Object::size).sum()) { build() } else { Object::unknown() }
    }

    pub(super) fn word_objects(&mut self, word: &Word, frame: &Frame, state: &mut State) -> Walk<Objects> {
        let mut parts = Vec::new();
        for part in &word.0 {
            parts.push(match part {
                Part::Bare(text) | Part::Quoted(text) => Choices::one(Object::string(&**text)),
                Part::Expression(expression) => self.objects(expression, frame, state)?,
                _ => Choices::unknown(),
            });
        }
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let joined =
            |parts: &[Object]| Object::string(parts.iter().fold(String::new(), |text, part| text + &part.text()));
        Ok(combinations(&parts).iter().map(|parts| self.built(parts, || joined(parts))).collect())
    }

    /// `holder` is the expression that the targets come from, which a method may change.
    fn access(
        &mut self,
        targets: &Objects,
        access: &Access,
        holder: Option<&Expression>,
        frame: &Frame,
        state: &mut State,
    ) -> Walk<Objects> {
        let (name, arguments) = match access {
            Access::Index(name) | Access::Property(name) => (name, &[][..]),
            Access::Method { name, arguments, .. } => (name, &arguments[..]),
        };
        let mut cells = vec![targets.clone()];
        for expression in [name].into_iter().chain(arguments) {
            cells.push(self.objects(expression, frame, state)?);
        }
        let mut results = Vec::new();
        for (index, way) in combinations(&cells).iter().enumerate() {
            let (target, name, arguments) = (&way[0], way[1].text().to_lowercase(), &way[2..]);
            match access {
                Access::Index(_) => results.push(members::index(target, &way[1])),
                Access::Property(_) => results.push(members::property(target, &name)),
                Access::Method { .. } if index > 0 && !self.budget.allows_repeat() => results.push(Object::unknown()),
                Access::Method { line, .. } => {
                    self.line = *line;
                    if let Some(Expression::Variable(variable)) = holder {
                        self.change_collection(variable, &name, arguments, frame, state);
                    }
                    let values =
                        self.repeat(index > 0, |walker| walker.call_method(target, &name, arguments, frame, state))?;
                    results.extend(values.iter().cloned());
                }
            }
        }
        Ok(results.into_iter().collect())
    }

    fn change_collection(
        &mut self,
        variable: &str,
        method: &str,
        arguments: &[Object],
        frame: &Frame,
        state: &mut State,
    ) {
        if !["add", "insert", "remove", "clear"].iter().any(|verb| method.starts_with(verb)) {
            return;
        }
        let changed = self.powershell_variable(variable, frame, state).map(|old| match (old, method, arguments) {
            (Object::Table(_), "add", [key, value]) => old.with_entry(&key.text(), value.clone()),
            (Object::Table(_) | Object::List(_) | Object::Text(_), "add" | "addrange", [more]) => {
                Object::list(old.items().iter().chain(more.items()).cloned())
            }
            (Object::Table(_) | Object::List(_), ..) => Object::unknown(),
            _ => old.clone(),
        });
        self.set_powershell_variable(variable, changed, state);
    }

    fn call_method(
        &mut self,
        target: &Object,
        name: &str,
        arguments: &[Object],
        frame: &Frame,
        state: &mut State,
    ) -> Walk<Objects> {
        let first = arguments.first().map(Object::text).unwrap_or_default();
        if !self.trace.can_copy(target.size()) {
            return Ok(Objects::unknown());
        }
        if let Some(result) = members::method(target, name, arguments) {
            return Ok(Choices::one(result));
        }
        if let Object::Type(kind) = target {
            if let Some((variable, rest)) = members::variable_behind(kind, name, &first) {
                return Ok(self
                    .environment_value(&variable, state)
                    .map(|value| Object::string(format!("{value}{rest}"))));
            }
            if kind.ends_with(".scriptblock") && name == "create" {
                return Ok(Choices::one(Object::Block(self.block_of(&first, frame)?)));
            }
        }
        let output = self.output_of(frame, state, |walker, frame, state| match (target, name, arguments) {
            (Object::Block(block), "invoke" | "invokereturnasis", _) => {
                walker.call_block(&block.body, arguments, true, frame, state)
            }
            (_, "foreach", [Object::Block(block), ..]) => walker.run_for_each(target, &block.body, frame, state),
            (_, "where", [Object::Block(block), ..]) => walker.filter(target, &block.body, frame, state),
            _ => walker.method_step(target, name, arguments, frame, state),
        })?;
        Ok(match target {
            Object::Block(_) if name == "getnewclosure" => Choices::one(target.clone()),
            _ if name == "shouldprocess" => {
                self.powershell_variable("WhatIfPreference", frame, state).map(|dry| operators::unary("-not", dry))
            }
            _ => output.map(|output| self.filled(output).unwrapped()),
        })
    }

    /// `[kind]::name(arguments)` runs as the program `kind::name`, and `$target.name(arguments)` as `.name`.
    pub(super) fn method_step(
        &mut self,
        target: &Object,
        name: &str,
        arguments: &[Object],
        frame: &Frame,
        state: State,
    ) -> Walk {
        let own = format!(".{name}");
        let (program, frame) = match target {
            _ if state.functions.get(&own).is_some() => {
                return self.call_by_name(&own.into(), arguments, false, frame, state);
            }
            Object::Type(kind) => (format!("{kind}::{name}"), frame.clone()),
            // A file or folder is held as its path.
            Object::Text(_) if name == "delete" => {
                let arguments = [slice::from_ref(target), arguments].concat();
                return self.method_step(&Object::Type("system.io.directory".into()), name, &arguments, frame, state);
            }
            _ => (own, frame.reading_objects(Choices::one(target.clone()))),
        };
        let texts = arguments
            .iter()
            .map(|argument| if let Object::List(_) = argument { argument.joined("\n") } else { argument.text() });
        self.run_program([Text::from(program)].into_iter().chain(texts).map(Arg::from).collect(), &frame, state)
    }
}
