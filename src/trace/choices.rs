//! The values that something may have after a branch.

use std::ops::Deref;
use std::rc::Rc;

use crate::text::Text;

/// Further choices become one unknown.
pub const MAX_CHOICES: usize = 16;

pub trait Choice: Clone + PartialEq {
    fn unknown() -> Self;
}

impl Choice for Text {
    fn unknown() -> Self {
        Self::unknown()
    }
}

/// A small set that is never empty.
#[derive(Debug, Clone)]
pub struct Choices<T>(Rc<[T]>);

impl<T: Choice> Choices<T> {
    pub fn one(choice: T) -> Self {
        Self(Rc::new([choice]))
    }

    pub fn unknown() -> Self {
        Self::one(T::unknown())
    }

    pub fn only(&self) -> Option<&T> {
        if let [only] = &*self.0 { Some(only) } else { None }
    }

    pub fn union(&self, other: &Self) -> Self {
        if self == other || other.iter().all(|choice| self.contains(choice)) {
            self.clone()
        } else {
            self.iter().chain(other.iter()).cloned().collect()
        }
    }

    pub fn map<U: Choice>(&self, mut change: impl FnMut(&T) -> U) -> Choices<U> {
        match self.only() {
            Some(only) => Choices::one(change(only)),
            None => self.iter().map(change).collect(),
        }
    }
}

impl<T: Choice> FromIterator<T> for Choices<T> {
    fn from_iter<I: IntoIterator<Item = T>>(choices: I) -> Self {
        let mut choices = choices.into_iter();
        let Some(first) = choices.next() else { return Self::unknown() };
        let Some(second) = choices.find(|choice| *choice != first) else { return Self::one(first) };
        let mut kept = vec![first, second];
        for choice in choices {
            if kept.contains(&choice) {
                continue;
            }
            if kept.len() == MAX_CHOICES {
                if !kept.contains(&T::unknown()) {
                    kept[MAX_CHOICES - 1] = T::unknown();
                }
                break;
            }
            kept.push(choice);
        }
        Self(kept.into())
    }
}

impl<T> Deref for Choices<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: PartialEq> PartialEq for Choices<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// A map whose copies share their unchanged parts, so that a branch costs only what it changes.
pub type SharedMap<V> = imbl::GenericOrdMap<Text, V, imbl::shared_ptr::RcK>;

pub fn starting_with<V>(map: &SharedMap<V>, prefix: String) -> impl Iterator<Item = (&Text, &V)> {
    map.range::<_, Text>(Text::from(prefix.as_str())..).take_while(move |(key, _)| key.starts_with(&prefix))
}

/// Each key under which two maps differ, with its value in each.
pub fn differences<'a, V: PartialEq>(
    one: &'a SharedMap<V>,
    other: &'a SharedMap<V>,
) -> impl Iterator<Item = (&'a Text, Option<&'a V>, Option<&'a V>)> {
    use imbl::ordmap::DiffItem;
    one.diff(other).map(|difference| match difference {
        DiffItem::Add(key, value) => (key, None, Some(value)),
        DiffItem::Remove(key, value) => (key, Some(value), None),
        DiffItem::Update { old: (key, old), new: (_, new) } => (key, Some(old), Some(new)),
    })
}

/// Makes `map` hold what either holds, with `merge` deciding where they differ.
pub fn join_maps<V: Clone + PartialEq>(
    map: &mut SharedMap<V>,
    other: &SharedMap<V>,
    merge: impl Fn(Option<&V>, Option<&V>) -> V,
) {
    if !map.ptr_eq(other) {
        let merged: Vec<_> =
            differences(map, other).map(|(key, one, other)| (key.clone(), merge(one, other))).collect();
        map.extend(merged);
    }
}

/// The ways of taking one choice from each set. Where there would be too many, each choice is in at least one.
pub fn combinations<T: Choice>(sets: &[Choices<T>]) -> Vec<Vec<T>> {
    let all = sets.iter().try_fold(1, |count, set| Some(count * set.len()).filter(|&count| count <= MAX_CHOICES));
    let way = |mut number: usize| {
        let take = |set: &Choices<T>| {
            let choice = set[number % set.len()].clone();
            number /= if all.is_some() { set.len() } else { 1 };
            choice
        };
        sets.iter().map(take).collect()
    };
    (0..all.or_else(|| sets.iter().map(|set| set.len()).max()).unwrap_or(1)).map(way).collect()
}
