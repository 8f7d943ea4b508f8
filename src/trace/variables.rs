//! A shell's variables, or its functions.

use std::rc::Rc;

use super::choices::{Choice, Choices, SharedMap, differences, join_maps};
use super::powershell::Object;
use super::step::Site;
use crate::syntax::Script;
use crate::text::{Hole, Text};
use crate::world::Context;

/// Counts assignments, so that "before" and "after" can be told.
pub type Moment = u32;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// Not touched by the command: as the environment has it.
    Inherited,
    /// Known to be unset.
    Unset,
    Text(Text),
    List(List),
    Table(Rc<[(Text, Text)]>),
    /// `declare -n`: another name for this variable.
    Reference(Text),
    Function(Function),
    Object(Object),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct List {
    pub items: Rc<[Text]>,
    /// The number of items is not known.
    pub open: bool,
}

#[derive(Debug, Clone)]
pub struct Function {
    pub body: Rc<Script>,
    /// Where it was defined.
    pub site: Rc<Site>,
    pub handovers: u8,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

impl Choice for Value {
    fn unknown() -> Self {
        Self::Text(Text::unknown())
    }
}

impl Value {
    /// What `$name` gives: an array's first item.
    pub fn scalar(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            Self::List(list) => list.items.first(),
            _ => None,
        }
    }

    /// What `${name[@]}` gives.
    pub fn list(&self) -> List {
        match self {
            Self::List(list) => list.clone(),
            Self::Text(text) => List { items: [text.clone()].into(), open: !text.is_known() },
            Self::Table(entries) => List { items: entries.iter().map(|(_, item)| item.clone()).collect(), open: false },
            _ => List::default(),
        }
    }

    /// The same shape, with each text changed.
    pub fn map(&self, mut change: impl FnMut(&Text) -> Text) -> Self {
        match self {
            Self::Text(text) => Self::Text(change(text)),
            Self::List(list) => Self::List(List { items: list.items.iter().map(change).collect(), open: list.open }),
            other => other.clone(),
        }
    }

    /// About how many bytes a copy takes.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(list) => list.items.iter().map(|item| item.len() + size_of::<Text>()).sum(),
            Self::Table(entries) => entries.iter().map(|(_, item)| item.len() + 2 * size_of::<Text>()).sum(),
            _ => 0,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub values: Choices<Value>,
    pub exported: bool,
    /// The earliest assignment that it may stem from.
    pub set_at: Moment,
}

impl Variable {
    fn is_seen_by_shell(&self, born: Moment) -> bool {
        self.exported || self.set_at >= born
    }

    /// The variable that this is another name for.
    pub fn referent(&self) -> Option<&Text> {
        if let [Value::Reference(name)] = &*self.values { Some(name) } else { None }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Variables {
    map: SharedMap<Variable>,
    /// When this shell began. Of what was set before, it sees only the exported.
    born: Moment,
    /// The shell runs on another machine, whose environment is not ours.
    elsewhere: bool,
}

/// The home folder on another machine.
pub fn remote_home() -> Text {
    format!("/home/{}", Hole::UNKNOWN).into()
}

impl Variables {
    pub fn elsewhere() -> Self {
        Self { elsewhere: true, ..Self::default() }
    }

    pub fn start_child(&mut self, now: Moment) {
        self.born = now;
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.map.get(name).filter(|variable| variable.is_seen_by_shell(self.born))
    }

    pub fn put(&mut self, name: Text, variable: Option<Variable>) {
        match variable {
            Some(variable) => self.map.insert(name, variable),
            None => self.map.remove(&name),
        };
    }

    /// The value of a variable that the command has not touched, if anything is known to set it.
    pub fn inherited(&self, name: &str, context: &Context) -> Option<Text> {
        if self.elsewhere {
            return match name {
                "HOME" | "USERPROFILE" => Some(remote_home()),
                "USER" | "LOGNAME" | "PATH" => Some(Text::unknown()),
                _ => None,
            };
        }
        if name == "HOME" { context.home() } else { context.variable(name) }.map(Text::from)
    }

    /// The variables that are new or changed since `earlier`.
    pub fn assigned_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (&'a Text, &'a Variable)> {
        differences(&earlier.map, &self.map).filter_map(|(name, _, new)| Some((name, new?)))
    }

    /// The names whose values differ from those in `earlier`.
    pub fn changed_since(&self, earlier: &Self) -> Vec<Text> {
        differences(&earlier.map, &self.map)
            .filter(|(_, old, new)| old.map(|old| &old.values) != new.map(|new| &new.values))
            .map(|(name, ..)| name.clone())
            .collect()
    }

    /// Lets the variable have any value besides those it has. Returns whether that is news.
    pub fn widen(&mut self, name: &Text) -> bool {
        let Some(variable) = self.map.get_mut(name) else { return false };
        let narrow = !variable.values.contains(&Value::unknown());
        variable.values = variable.values.union(&Choices::unknown());
        narrow
    }

    pub fn join(&mut self, other: &Self) {
        let born = self.born;
        join_maps(&mut self.map, &other.map, |one, other| {
            let untouched = || Variable { values: Choices::one(Value::Inherited), exported: false, set_at: born };
            let [one, other] =
                [one, other].map(|it| it.filter(|it| it.is_seen_by_shell(born)).cloned().unwrap_or_else(untouched));
            Variable {
                values: one.values.union(&other.values),
                exported: one.exported || other.exported,
                set_at: one.set_at.min(other.set_at),
            }
        });
    }
}
