//! Assignments as they are written: `a=b`, `a+=(b)`, `a[k]=b`, `local a=b`.

use super::{Bash, counts_from_one};
use crate::syntax::{Assigned, Assignment, Declaration, Word};
use crate::text::Text;
use crate::trace::choices::{Choice, Choices};
use crate::trace::scope::is_name;
use crate::trace::state::{Outcome, State};
use crate::trace::variables::{List, Value, Variable};
use crate::trace::walker::{Frame, Walk};

impl Bash<'_, '_> {
    pub fn assignment(&mut self, assignment: &Assignment, frame: &Frame, state: &mut State) -> Walk<()> {
        let values = self.assigned_values(assignment, frame, state)?;
        self.walker.assign(&assignment.name, values, state);
        Ok(())
    }

    fn assigned_values(&mut self, assignment: &Assignment, frame: &Frame, state: &mut State) -> Walk<Choices<Value>> {
        let name = &assignment.name;
        let new = match &assignment.value {
            Assigned::Word(word) => self.expand_texts(word, frame, state)?.map(|text| Value::Text(text.clone())),
            Assigned::Array(items) => self.array(items, frame, state)?,
        };
        if !assignment.appends && assignment.index.is_none() {
            return Ok(new);
        }
        let old = match state.variables.get(name) {
            // The environment holds no arrays.
            None if assignment.index.is_some() || matches!(assignment.value, Assigned::Array(_)) => {
                Choices::one(Value::Unset)
            }
            _ => self.walker.values(name, state),
        };
        if !self.walker.trace.budget.can_copy(old.iter().map(Value::size).sum()) {
            return Ok(Choices::unknown());
        }
        let key = assignment.index.as_ref().map(|index| self.key(index, &old, frame, state)).transpose()?;
        let pairs = old.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
        Ok(pairs
            .map(|(old, new)| {
                key.as_ref().map_or_else(|| appended(old, new), |key| with_item(old, key, new, assignment.appends))
            })
            .collect())
    }

    /// A subscript: text for a table, and a number for a list.
    pub fn key(&mut self, index: &Word, array: &[Value], frame: &Frame, state: &mut State) -> Walk<Text> {
        let key = self.expand_one(index, frame, state)?.text;
        if array.iter().any(|value| matches!(value, Value::Table(_))) {
            return Ok(key);
        }
        Ok(self.number_text(&if counts_from_one(frame, state) { format!("({key})-1").into() } else { key }, state))
    }

    fn array(&mut self, items: &[(Option<Word>, Word)], frame: &Frame, state: &mut State) -> Walk<Choices<Value>> {
        if items.iter().all(|(key, _)| key.is_none()) {
            let ways = self.expand_words(items.iter().map(|(_, word)| word), frame, state)?;
            return Ok(ways.iter().map(|way| Value::List(self.walker.list_of(&way.words, frame, state))).collect());
        }
        let mut entries = Vec::new();
        for (key, word) in items {
            let key = key.as_ref().map(|key| self.expand_one(key, frame, state)).transpose()?;
            entries.push((key.map_or_else(Text::unknown, |key| key.text), self.expand_one(word, frame, state)?.text));
        }
        Ok(Choices::one(Value::Table(entries.into())))
    }

    #[inline(never)]
    pub fn declaration(&mut self, declaration: &Declaration, frame: &Frame, mut state: State) -> Walk {
        self.walker.line = declaration.line;
        let words = self.expand_words(&declaration.words, frame, &mut state)?.swap_remove(0).words;
        let Some((program, rest)) = words.split_first() else { return Ok(Outcome::ok(state)) };
        let has = |letter| rest.iter().any(|word| word.starts_with('-') && word.contains(letter));
        let operands = rest.iter().filter(|word| !word.starts_with(['-', '+']));
        if has('f') {
            for name in operands {
                if program.text == "export" || has('x') {
                    let exported =
                        state.functions.get(name).map(|function| Variable { exported: true, ..function.clone() });
                    state.functions.put(name.text.clone(), exported);
                } else {
                    self.ship(name, frame, &mut state);
                }
            }
            return Ok(Outcome::either(state));
        }

        if has('F') || has('p') {
            return Ok(Outcome::either(state));
        }

        // Every value is worked out before any is assigned.
        let mut declared: Vec<(&str, Option<Choices<Value>>)> = Vec::new();
        for assignment in &declaration.assignments {
            declared.push((&assignment.name, Some(self.assigned_values(assignment, frame, &mut state)?)));
        }
        declared.extend(operands.map(|word| match word.split_once('=') {
            Some((name, value)) => (name, Some(Choices::one(Value::Text(value.into())))),
            None => (&*word.text, None),
        }));
        let exports = (program.text == "export" && !has('n')) || has('x');
        let is_local = matches!(&*program.text, "local" | "declare" | "typeset") && !has('g');
        for (name, mut values) in declared.into_iter().filter(|(name, _)| is_name(name)) {
            let is_new_local = is_local && self.walker.hide(name, &state);
            let is_reference = has('n') && program.text != "export";
            if is_reference || is_new_local && state.variables.get(name).is_some_and(|old| old.referent().is_some()) {
                state.variables.put(name.into(), None);
            }
            if is_new_local {
                values.get_or_insert_with(|| Choices::one(Value::Unset));
            }
            if has('A') && values.as_ref().is_none_or(|values| !matches!(values[0], Value::Table(_))) {
                values = Some(Choices::one(Value::Table([].into())));
            } else if is_reference {
                values = Some(Choices::one(reference(name, values.as_ref(), &state).unwrap_or_else(Value::unknown)));
            } else if program.text != "export" && ['i', 'l', 'u'].into_iter().any(has) {
                let number = |value: &Value| value.map(|text| self.number_text(text, &mut state.clone()));
                values = Some(match values {
                    Some(values) if has('i') => values.map(number),
                    _ => Choices::unknown(),
                });
            }
            if let Some(values) = values {
                self.walker.assign(name, values, &mut state);
            }
            if exports {
                self.walker.export(name, &mut state);
            }
        }
        Ok(Outcome::ok(state))
    }
}

/// The value of `declare -n name=target`. It leads straight to the variable, so that no chain or cycle forms.
fn reference(name: &str, target: Option<&Choices<Value>>, state: &State) -> Option<Value> {
    let target = target?.only()?.scalar().filter(|target| is_name(target))?;
    let target = state.variables.get(target).and_then(Variable::referent).unwrap_or(target);
    (*target != name).then(|| Value::Reference(target.clone()))
}

fn appended(old: &Value, new: &Value) -> Value {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) => Value::Table(old.iter().chain(new.iter()).cloned().collect()),
        (_, Value::List(new)) => {
            let old = old.list();
            Value::List(List {
                items: old.items.iter().chain(new.items.iter()).cloned().collect(),
                open: old.open || new.open,
            })
        }
        (Value::List(_), _) => with_item(old, &"0".into(), new, true),
        (_, Value::Text(new)) => Value::Text([old.scalar().map_or("", |old| old), new].concat().into()),
        _ => new.clone(),
    }
}

fn with_item(array: &Value, key: &Text, new: &Value, appends: bool) -> Value {
    let new = new.scalar().cloned().unwrap_or_default();
    let item = |old: Option<&Text>| match old {
        Some(old) if appends => Text::from_iter([&**old, &new]),
        _ => new.clone(),
    };
    if let Value::Table(entries) = array {
        let old = entries.iter().find(|(known, _)| known == key).map(|(_, old)| old);
        let others = entries.iter().filter(|(known, _)| known != key || !key.is_known()).cloned();
        return Value::Table(others.chain([(key.clone(), item(old))]).collect());
    }
    let List { items, open } = array.list();
    let mut items = items.to_vec();
    match key.parse::<usize>() {
        // An unknown item of an open list may be any number of items.
        Ok(index) if open && items.iter().take(index.saturating_add(1)).any(|item| !item.is_known()) => {
            return Value::unknown();
        }
        Ok(index) if index < items.len() => items[index] = item(Some(&items[index])),
        Ok(index) if index == items.len() => items.push(new),
        // With gaps, or with an item at an unknown place, only keys can say where the items are.
        _ if !open => {
            let numbered = items.into_iter().enumerate().map(|(index, item)| (index.to_string().into(), item));
            return Value::Table(numbered.chain([(key.clone(), new)]).collect());
        }
        _ => return Value::unknown(),
    }
    Value::List(List { items: items.into(), open })
}
