//! Finds the tildes that the shell expands.

use super::expansions::variable;
use super::scanner::name_length;
use crate::syntax::{Part, Word, push_bare};

/// A word that looks like an assignment, such as dd's `of=~/disk`, has the tildes of one.
pub fn in_argument(word: Word) -> Word {
    if let Some(Part::Bare(text)) = word.0.first()
        && let length @ 1.. = name_length(text.as_bytes())
        && text[length..].starts_with('=')
    {
        return in_value(word, length + 1);
    }
    leading(word)
}

pub fn in_assigned(word: Word) -> Word {
    in_value(word, 0)
}

pub fn leading(mut word: Word) -> Word {
    let is_whole = word.0.len() == 1;
    match word.0.first_mut() {
        Some(Part::Bare(text)) => {
            if let Some((home, rest)) = split_home(text, is_whole) {
                let mut parts = vec![home];
                push_bare(&mut parts, rest);
                word.0.splice(..1, parts);
            }
        }
        Some(Part::Braces(choices)) => *choices = std::mem::take(choices).into_iter().map(leading).collect(),
        _ => {}
    }
    word
}

/// Expands a tilde at `start`, where the value starts, and after each colon.
fn in_value(word: Word, start: usize) -> Word {
    if !word.0.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('~'))) {
        return word;
    }
    let last = word.0.len() - 1;
    let mut parts = Vec::new();
    for (index, part) in word.0.into_iter().enumerate() {
        let Part::Bare(text) = part else {
            parts.push(part);
            continue;
        };
        let (name, value) = text.split_at(if index == 0 { start } else { 0 });
        push_bare(&mut parts, name);
        let mut fields = value.split(':').enumerate().peekable();
        while let Some((place, field)) = fields.next() {
            push_bare(&mut parts, if place > 0 { ":" } else { "" });
            let starts_field = index == 0 || place > 0;
            if starts_field && let Some((home, rest)) = split_home(field, index == last || fields.peek().is_some()) {
                parts.push(home);
                push_bare(&mut parts, rest);
            } else {
                push_bare(&mut parts, field);
            }
        }
    }
    Word(parts)
}

/// Splits `~name/rest` or `~name:rest`. With neither mark, the name counts only if nothing quoted or expanded follows it.
fn split_home(text: &str, is_whole: bool) -> Option<(Part, &str)> {
    let text = text.strip_prefix('~')?;
    let (name, rest) = match text.find(['/', ':']) {
        Some(end) => text.split_at(end),
        None if is_whole => (text, ""),
        None => return None,
    };
    let is_login = |first: char| first.is_alphabetic() || first == '_';
    let home = match name {
        "+" => variable("PWD", true),
        "-" => variable("OLDPWD", true),
        "" => Part::Home(String::new()),
        _ if name.starts_with(is_login) && !name.contains(['*', '?', '[']) => Part::Home(name.into()),
        _ => return None,
    };
    Some((home, rest))
}
