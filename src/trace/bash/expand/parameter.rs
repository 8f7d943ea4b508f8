//! `$x`, `${x[i]}` and the operations on them.

use std::mem;

use super::draft::Draft;
use super::edits::{WORD_BYTES, cost, replaced, sliced, trimmed};
use super::zsh::{counted, modified};
use super::{Expansion, Mode, push};
use crate::schema::Language;
use crate::syntax::{Fallback, Operation, Parameter, Word};
use crate::text::{Hole, Text, fill_holes, is_hole};
use crate::trace::bash::counts_from_one;
use crate::trace::choices::{Choice, Choices, MAX_CHOICES};
use crate::trace::scope::{ARGUMENTS, is_name};
use crate::trace::variables::{List, Value};
use crate::trace::walker::Walk;

type Change = Box<dyn Fn(Value) -> Value>;
/// `None` is a result that is not known.
type TextChange = Box<dyn Fn(&Text) -> Option<String>>;

/// Which part of a variable a parameter takes.
enum Selection {
    Scalar,
    Item(Text),
    /// `@`, or `*` which is `joined`.
    All {
        joined: bool,
    },
    Keys,
    Count,
    /// zsh's `$name`: a text, or all of an array.
    Whole,
    /// zsh's `[first]` or `[first,last]`. A number may be unknown.
    Counted(Option<i64>, Option<Option<i64>>),
}

impl Expansion<'_, '_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter, mode: Mode) -> Walk<()> {
        let (name, values, selection) = self.look_up(parameter)?;
        let is_list = matches!(selection, Selection::All { .. } | Selection::Keys);
        let joined = matches!(selection, Selection::All { joined: true } | Selection::Whole | Selection::Counted(..))
            && !matches!(parameter.operation, Operation::Split(_));
        let mode = self.mode_for(&parameter.operation, mode);
        let mut forks = self.fork(&name, &values);
        for (draft, value) in &mut forks {
            let affordable =
                draft.len() < WORD_BYTES && self.walker.trace.budget.can_copy(cost(&parameter.operation, value));
            *value = if affordable { select(value, &selection) } else { Value::unknown() };
            if value.scalar().is_some_and(Text::has_unset) {
                self.walker.bash.maybe_empty.push(name.clone());
                if self.state.options.refuse_unset && !matches!(parameter.operation, Operation::Fallback { .. }) {
                    *value = value.map(certainly_set);
                }
            }
        }
        if let Operation::Fallback { kind, or_empty, word } = &parameter.operation {
            return self.fallback(forks, &name, (*kind, *or_empty, word), mode, joined);
        }
        let change = self.operation(&parameter.operation, is_list && name == ARGUMENTS)?;
        for (draft, value) in forks {
            self.push_value(draft, &change(value), mode, joined);
        }
        Ok(())
    }

    /// zsh splits a value, or takes it for a pattern, only where it is asked to.
    fn mode_for(&self, operation: &Operation, mode: Mode) -> Mode {
        if self.frame.site.language != Language::Zsh || self.state.options.splits_values {
            return mode;
        }
        match (operation, mode) {
            (Operation::Split(None), _) if mode.makes_words() => Mode::Split,
            (_, Mode::Quoted { .. }) => mode,
            (Operation::Glob, _) => Mode::Unsplit,
            (_, Mode::Unsplit) => Mode::Quoted { splits: false },
            _ => Mode::Items,
        }
    }

    /// The variable behind a parameter, its values, and what is taken from each.
    fn look_up(&mut self, parameter: &Parameter) -> Walk<(Text, Choices<Value>, Selection)> {
        let all = parameter.index.as_ref().and_then(Word::bare).filter(|index| matches!(*index, "@" | "*"));
        let mut name = Text::from(parameter.name.as_str());
        if parameter.indirect && all.is_none() {
            let direct = Parameter { indirect: false, operation: Operation::None, ..parameter.clone() };
            let (_, values, selection) = self.look_up(&direct)?;
            name = values.only().and_then(|value| select(value, &selection).scalar().cloned()).unwrap_or_default();
            if !is_name(&name) && name.parse::<usize>().is_err() {
                return Ok((name, Choices::unknown(), Selection::Scalar));
            }
        }
        let counts_from_one = counts_from_one(self.frame, self.state);
        let positional = match (&*name, name.parse::<usize>()) {
            ("@" | "*", _) => Some(Selection::All { joined: name == "*" }),
            ("argv", _) if counts_from_one && parameter.index.is_none() => Some(Selection::All { joined: true }),
            ("#", _) => Some(Selection::Count),
            (_, Ok(number @ 1..)) => Some(Selection::Item((number - 1).to_string().into())),
            _ => None,
        };
        if let Some(selection) = positional {
            return Ok((ARGUMENTS.into(), self.walker.values(ARGUMENTS, self.state), selection));
        }
        let values = match (&*name, &self.frame.site.file) {
            ("BASH_SOURCE", Some(file)) => Choices::one(Value::Text(file.clone())),
            ("PPID", None) if self.frame.handovers == 0 => {
                Choices::one(Value::Text(Hole::AgentId.character().unwrap_or(Hole::UNKNOWN).into()))
            }
            _ => self.walker.values(&name, self.state),
        };
        let index = if parameter.indirect { None } else { parameter.index.as_ref() };
        let selection = match (all, index) {
            (Some(_), _) if parameter.indirect => Selection::Keys,
            (Some(all), _) => Selection::All { joined: all == "*" },
            (None, Some(index)) if counts_from_one && !values.iter().any(|value| matches!(value, Value::Table(_))) => {
                let index = self.walker.descend(|walker| walker.bash().expand_one(index, self.frame, self.state))?;
                let mut numbers = index.split(',').map(|number| self.walker.bash().evaluate(number, self.state));
                Selection::Counted(numbers.next().flatten(), numbers.next())
            }
            (None, None) if counts_from_one => Selection::Whole,
            (None, Some(index)) => Selection::Item(
                self.walker.descend(|walker| walker.bash().key(index, &values, self.frame, self.state))?,
            ),
            (None, None) => Selection::Scalar,
        };
        Ok((name, values, selection))
    }

    /// Takes the drafts, each with the variable's value. One that has not met the variable yet is copied for each.
    fn fork(&mut self, name: &Text, values: &Choices<Value>) -> Vec<(Draft, Value)> {
        let can_fork = self.can_fork(values.len());
        let mut forks = Vec::new();
        for draft in mem::take(&mut self.drafts) {
            let pinned = draft.way.pins.iter().find(|(pinned, _)| pinned == name).map(|(_, value)| value);
            match values.only().or(pinned).cloned() {
                Some(value) => forks.push((draft, value)),
                None if !can_fork => forks.push((draft, Value::unknown())),
                None => forks.extend(values.iter().map(|value| {
                    let mut draft = draft.clone();
                    draft.way.pins.push((name.clone(), value.clone()));
                    (draft, value.clone())
                })),
            }
        }
        forks
    }

    fn push_value(&mut self, mut draft: Draft, value: &Value, mode: Mode, joined: bool) {
        let separators = self.separators(mode);
        match value {
            Value::List(list)
                if separators.is_some()
                    || mode == Mode::Items
                    || mode == (Mode::Quoted { splits: true }) && !joined =>
            {
                for (index, item) in list.items.iter().enumerate() {
                    if index > 0 {
                        draft.end_word();
                    }
                    push(&mut draft, item, mode, &separators);
                    if list.open {
                        draft.mark_open();
                    }
                }
            }
            Value::List(list) => {
                let glue = if joined {
                    self.walker.bash().field_separators(self.state).chars().take(1).collect()
                } else {
                    " ".to_owned()
                };
                push(&mut draft, &list.items.iter().map(|item| &**item).collect::<Vec<_>>().join(&glue), mode, &None);
            }
            _ => push(&mut draft, value.scalar().map_or("", |text| text), mode, &separators),
        }
        self.drafts.push(draft);
    }

    /// `${x:-word}` and its kin. Where it is not known whether `x` is set, both ways are taken.
    fn fallback(
        &mut self,
        forks: Vec<(Draft, Value)>,
        name: &Text,
        (kind, or_empty, word): (Fallback, bool, &Word),
        mode: Mode,
        joined: bool,
    ) -> Walk<()> {
        let room = forks.len() < MAX_CHOICES / 2;
        let (mut with_word, mut stays_set, mut is_undecided) = (Vec::new(), false, false);
        for (draft, value) in forks {
            let is_set = is_set(&value, or_empty);
            let uses_word = match kind {
                Fallback::Abort => Some(false),
                Fallback::Alternative => is_set,
                Fallback::Default if word.0.is_empty() => Some(false),
                Fallback::Default | Fallback::Assign => is_set.map(|is_set| !is_set),
            };
            let own = match kind {
                Fallback::Alternative => Value::Unset,
                // The shell stops here, so whatever follows does not run with an empty value.
                Fallback::Abort if is_set == Some(false) => Value::unknown(),
                Fallback::Default if word.0.is_empty() => value,
                _ => value.map(certainly_set),
            };
            if uses_word == Some(true) {
                with_word.push(draft);
                continue;
            }
            // Without room for both ways, the result is unknown.
            let takes_both = uses_word.is_none() && room;
            if takes_both {
                with_word.push(draft.clone());
            }
            (stays_set, is_undecided) = (true, is_undecided || uses_word.is_none());
            self.push_value(
                draft,
                &if uses_word.is_none() && !takes_both { Value::unknown() } else { own },
                mode,
                joined,
            );
        }
        let done = mem::replace(&mut self.drafts, with_word);
        if matches!(kind, Fallback::Assign | Fallback::Abort) {
            let texts = if self.drafts.is_empty() && !is_undecided && kind == Fallback::Assign {
                Choices::unknown()
            } else {
                self.walker.descend(|walker| walker.bash().expand_texts(word, self.frame, self.state))?
            };
            let old = self.walker.values(name, self.state);
            let kept = old
                .iter()
                .filter(|value| stays_set && is_set(value, or_empty) != Some(false))
                .map(|value| value.map(certainly_set));
            let assigned = if self.drafts.is_empty() && !is_undecided { &[][..] } else { &texts };
            let assigned = assigned.iter().cloned().map(Value::Text);
            self.walker.assign(name, kept.chain(assigned).collect(), self.state);
            self.push_any(&texts, mode);
        } else if !self.drafts.is_empty() || is_undecided {
            if word.0.is_empty() {
                self.push("", mode);
            }
            let mode = if mode == Mode::Split { Mode::SplitBare } else { mode };
            let (frame, state, drafts) = (self.frame, &mut *self.state, mem::take(&mut self.drafts));
            self.drafts = self.walker.descend(|walker| {
                let mut inner = Expansion { walker, frame, state, drafts };
                inner.parts(&word.0, mode).map(|()| inner.drafts)
            })?;
        }
        self.drafts.extend(done);
        Ok(())
    }

    /// Expands an operation's own words, and returns what it does to a value.
    fn operation(&mut self, operation: &Operation, positional: bool) -> Walk<Change> {
        let mut one =
            |word: &Word| self.walker.descend(|walker| walker.bash().expand_one(word, self.frame, self.state));
        let each = |change: TextChange| -> Change {
            Box::new(move |value| value.map(|text| change(text).map_or_else(Text::unknown, Text::from)))
        };
        Ok(match *operation {
            Operation::None | Operation::Fallback { .. } | Operation::Split(None) | Operation::Glob => {
                Box::new(|value| value)
            }
            Operation::Modify(ref letters) => {
                let (letters, folder) = (letters.clone(), self.state.folder().clone());
                each(Box::new(move |text| modified(text, &letters, &folder)))
            }
            Operation::Split(Some(ref separator)) => {
                let separator = separator.clone();
                Box::new(move |value| {
                    let List { items, open } = value.list();
                    let pieces = items.iter().flat_map(|item| item.split(&separator)).filter(|piece| !piece.is_empty());
                    Value::List(List { items: pieces.map(Text::from).collect(), open })
                })
            }
            Operation::Length => Box::new(|value| match value.scalar().map(Text::known) {
                _ if matches!(value, Value::List(_)) => select(&value, &Selection::Count),
                Some(None) => Value::unknown(),
                known => Value::Text(known.flatten().map_or(0, |text| text.chars().count()).to_string().into()),
            }),
            Operation::Trim { suffix, longest, ref pattern } => {
                let pattern = one(pattern)?;
                each(Box::new(move |text| trimmed(text, &pattern, suffix, longest)))
            }
            Operation::Replace { which, ref pattern, ref with } => {
                let (pattern, with) = (one(pattern)?, one(with)?);
                each(Box::new(move |text| replaced(text.known()?, &pattern, &with, which)))
            }
            Operation::Case { upper, all } => each(Box::new(move |text| {
                let (head, tail) =
                    text.split_at(if all { text.len() } else { text.chars().next().map_or(0, char::len_utf8) });
                Some(if upper { head.to_uppercase() } else { head.to_lowercase() } + tail)
            })),
            Operation::Slice { ref offset, ref length } => {
                let mut number =
                    |word| self.walker.descend(|walker| walker.bash().arithmetic(word, self.frame, self.state));
                // `${@:1}` starts at the first argument, since `$0` has the place before it.
                let offset = number(offset)?.map(|offset| offset - i64::from(positional && offset > 0));
                let length = length.as_ref().map(number).transpose()?.unwrap_or(Some(i64::MAX));
                Box::new(move |value| {
                    offset.zip(length).and_then(|span| sliced(&value, span)).unwrap_or_else(Value::unknown)
                })
            }
            Operation::Other(ref word) => {
                one(word)?;
                Box::new(|_| Value::unknown())
            }
        })
    }
}

fn select(value: &Value, selection: &Selection) -> Value {
    let text = |text: Option<&Text>| text.cloned().map_or(Value::Unset, Value::Text);
    let numbers = |count: usize| (0..count).map(|index| index.to_string().into()).collect();
    match (selection, value) {
        (Selection::All { .. }, _) | (Selection::Whole, Value::List(_) | Value::Table(_)) => Value::List(value.list()),
        (Selection::Scalar | Selection::Whole, _) => text(value.scalar()),
        (Selection::Counted(first, last), _) => counted(value, *first, *last),
        (Selection::Item(key), Value::Table(entries)) => {
            match entries.iter().rfind(|(known, _)| known == key || !known.is_known()) {
                Some((known, _)) if !known.is_known() => Value::unknown(),
                None if !key.is_known() => Value::unknown(),
                entry => text(entry.map(|(_, item)| item)),
            }
        }
        (Selection::Keys, Value::Table(entries)) => {
            Value::List(List { items: entries.iter().map(|(key, _)| key.clone()).collect(), open: false })
        }
        (Selection::Item(key), _) => {
            let List { items, open } = value.list();
            let index = key
                .parse::<isize>()
                .map(|index| if index < 0 { items.len().wrapping_add_signed(index) } else { index.cast_unsigned() });
            match index {
                Ok(index) if !open || items.iter().take(index).all(Text::is_known) => text(items.get(index)),
                _ => Value::unknown(),
            }
        }
        (Selection::Keys, _) if value.list().open => Value::List(Value::unknown().list()),
        (Selection::Count, _) if value.list().open => Value::unknown(),
        (Selection::Keys, _) => Value::List(List { items: numbers(value.list().items.len()), open: false }),
        (Selection::Count, _) => Value::Text(value.list().items.len().to_string().into()),
    }
}

/// Whether the value is set, and with `or_empty` not empty either.
fn is_set(value: &Value, or_empty: bool) -> Option<bool> {
    let Some(text) = value.scalar() else { return Some(false) };
    if text.is_known() {
        return Some(!or_empty || !text.is_empty() || value.list().items.len() > 1);
    }
    if text.chars().all(is_hole) { None } else { Some(true) }
}

/// The text where a variable that nothing seems to set has turned out to be set.
fn certainly_set(text: &Text) -> Text {
    fill_holes(text, |hole| matches!(hole, Hole::Unset(_)).then(Text::unknown)).as_ref().into()
}
