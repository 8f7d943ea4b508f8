//! Finds `{a,b}` and `{1..3}` in a word.

use std::cell::Cell;

use super::scanner::{Scanned, within_limit};
use crate::syntax::{Part, Word, push, push_bare};
use crate::text::Hole;

/// A longer range stands for one unknown word.
const RANGE_ITEMS: u64 = 4096;
/// Zeros pad a number to no more than the digits that the shell's numbers have.
const WIDEST_NUMBER: usize = 20;

/// What has been read since a `{`.
#[derive(Default)]
struct Group {
    before: Vec<Part>,
    choices: Vec<Word>,
}

pub fn find(word: Word, depth: usize, items_left: &Cell<usize>) -> Scanned<Word> {
    if !word.0.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('}'))) {
        return Ok(word);
    }
    let mut open: Vec<Group> = Vec::new();
    let mut current = Vec::new();
    for part in word.0 {
        let Part::Bare(text) = part else {
            current.push(part);
            continue;
        };
        for piece in text.split_inclusive(['{', ',', '}']) {
            let (plain, sign) = piece.split_at(piece.strip_suffix(['{', ',', '}']).unwrap_or(piece).len());
            push_bare(&mut current, plain);
            if sign == "{" {
                open.push(Group { before: std::mem::take(&mut current), choices: Vec::new() });
                within_limit(depth + open.len())?;
            } else if let (",", Some(group)) = (sign, open.last_mut()) {
                group.choices.push(Word(std::mem::take(&mut current)));
            } else if sign == "}"
                && let Some(group) = open.pop()
            {
                current = group.close(Word(current), items_left);
            } else {
                push_bare(&mut current, sign);
            }
        }
    }
    Ok(Word(open.into_iter().rfold(current, |last, group| group.into_text(Word(last)))))
}

impl Group {
    fn close(mut self, last: Word, items_left: &Cell<usize>) -> Vec<Part> {
        if !self.choices.is_empty() {
            self.choices.push(last);
        } else if let Some(items) = last.bare().and_then(|text| range(text, items_left)) {
            self.choices = items;
        } else {
            let mut parts = self.into_text(last);
            push_bare(&mut parts, "}");
            return parts;
        }
        self.before.push(Part::Braces(self.choices));
        self.before
    }

    fn into_text(self, last: Word) -> Vec<Part> {
        let mut parts = self.before;
        for (index, choice) in self.choices.into_iter().chain([last]).enumerate() {
            push_bare(&mut parts, if index == 0 { "{" } else { "," });
            choice.0.into_iter().for_each(|part| push(&mut parts, part));
        }
        parts
    }
}

fn range(text: &str, items_left: &Cell<usize>) -> Option<Vec<Word>> {
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = step.parse::<i64>().ok()?.unsigned_abs().max(1);
    let letters = letter(from).zip(letter(to));
    let (first, last) = letters.or_else(|| from.parse().ok().zip(to.parse().ok()))?;
    let steps = first.abs_diff(last) / step;
    let left = usize::try_from(steps).ok().and_then(|steps| items_left.get().checked_sub(steps));
    match left {
        Some(left) if steps < RANGE_ITEMS => items_left.set(left),
        _ => return Some(vec![Word::quoted(Hole::UNKNOWN)]),
    }

    let is_padded = |end: &str| matches!(end.trim_start_matches('-').as_bytes(), [b'0', _, ..]);
    let width = if is_padded(from) || is_padded(to) { from.len().max(to.len()).min(WIDEST_NUMBER) } else { 0 };
    let stride = i128::from(step) * if first <= last { 1 } else { -1 };
    let item = |value: i128| match u8::try_from(value) {
        Ok(code) if letters.is_some() => char::from(code).to_string(),
        _ => format!("{value:0width$}"),
    };
    Some((0..=steps).map(|n| Word(vec![Part::Bare(item(i128::from(first) + stride * i128::from(n)))])).collect())
}

fn letter(text: &str) -> Option<i64> {
    match *text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(letter.into()),
        _ => None,
    }
}
