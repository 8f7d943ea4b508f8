//! The one option reader.

use std::sync::Arc;

use memchr::arch::all::memchr::Two;

use super::Source;
use super::invocation::{Invocation, Position, Switch, same_option};
use super::pattern::{any_matches, choices};
use crate::schema::Style;
use crate::text::{Arg, Text};

/// The subcommands that an entry of the program's data is for, and the entry.
type Candidate<'a> = (&'a str, Source<'a>);

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Attached,
    One,
    Two,
    Rest,
}

/// All of an option's names, and what follows it.
type Declared = (Text, Takes);

struct Reader<'a> {
    call: Invocation,
    /// Entries for subcommands that may still follow, each with the words that it waits for.
    waiting: Vec<Candidate<'a>>,
    next: usize,
    after_unknown_option: bool,
}

pub fn read(program: Text, words: Vec<Arg>, candidates: Vec<Candidate>) -> Invocation {
    let call = Invocation {
        program,
        positions: Vec::with_capacity(words.len() - 1),
        words,
        switches: Vec::new(),
        subcommand_count: 0,
        is_group: false,
        before_dashes: None,
        style: Style::default(),
        entries: Vec::new(),
    };
    let mut reader = Reader { call, waiting: candidates, next: 1, after_unknown_option: false };
    reader.enter();
    let mut options_ended = false;
    while let Some(word) = reader.call.words.get(reader.next).map(|word| word.text.clone()) {
        let at = reader.next;
        reader.next += 1;
        if options_ended {
            reader.positional(at);
        } else if word == "--" && reader.call.style != Style::Plain {
            reader.call.before_dashes = Some(reader.call.positions.len());
            reader.after_unknown_option = false;
            options_ended = true;
        } else if reader.is_option(&word) {
            reader.option(&word, at);
        } else {
            reader.positional(at);
            options_ended = reader.options_end_here();
        }
    }
    reader.call
}

impl<'a> Reader<'a> {
    /// Applies the entries that wait for no further subcommand.
    fn enter(&mut self) {
        for (_, source) in self.waiting.extract_if(.., |(subcommands, _)| subcommands.is_empty()) {
            let entry = source.entry();
            self.call.style = entry.style.unwrap_or(self.call.style);
            self.call.entries.push(Arc::clone(entry));
        }
        self.call.is_group = !self.waiting.is_empty();
    }

    fn positional(&mut self, at: usize) {
        let may_be_value = std::mem::take(&mut self.after_unknown_option);
        let (word, ignore_case) = (&self.call.words[at], self.call.ignores_case());
        let rest_after = |subcommands: &'a str| {
            let (first, rest) = subcommands.split_once(' ').unwrap_or((subcommands, ""));
            any_matches(first, word, ignore_case).then_some(rest)
        };
        let fits = self.waiting.iter().position(|(subcommands, _)| rest_after(subcommands).is_some());
        let Some(first_fitting) = fits else {
            if !may_be_value {
                self.waiting.clear();
            }
            self.call.positions.push(Position { word: at, may_be_value });
            return;
        };
        self.waiting.drain(..first_fitting);
        self.waiting.retain_mut(|(subcommands, _)| rest_after(subcommands).map(|rest| *subcommands = rest).is_some());
        // Whatever stood between two subcommands was the value of an unknown option.
        self.call.positions.truncate(self.call.subcommand_count);
        self.call.positions.push(Position { word: at, may_be_value: false });
        self.call.subcommand_count += 1;
        self.enter();
    }

    fn options_end_here(&self) -> bool {
        let end = self.call.entries().rev().find_map(|entry| entry.options_end);
        end.is_some_and(|end| self.call.operands().len() >= end.into())
    }

    fn is_option(&self, word: &str) -> bool {
        match (self.call.style, word.as_bytes()) {
            (Style::Plain, _) => false,
            (Style::Powershell, [b'-', second, ..]) => second.is_ascii_alphabetic() || matches!(second, b'?' | b'-'),
            (_, [b'-', _, ..]) => true,
            (_, [b'-']) => self.find(word).is_some(),
            (Style::Gnu, [b'+', _, ..]) => self.declared().any(|(names, _)| names.starts_with('+')),
            // `/c/Users` is a path in Git Bash.
            (Style::Windows, [b'/', _, ..]) => {
                !word.trim_start_matches('/').split(':').next().unwrap_or_default().contains(['/', '\\'])
            }
            _ => false,
        }
    }

    fn option(&mut self, word: &str, at: usize) {
        let separator = match self.call.style {
            Style::Gnu if !word.starts_with("--") && (word.len() == 2 || self.find(word).is_none()) => {
                return self.cluster(word, at);
            }
            Style::Gnu | Style::Words | Style::Plain => '=',
            Style::Windows | Style::Powershell => ':',
        };
        let (name, attached) = word.split_once([separator]).map_or((word, None), |(name, value)| (name, Some(value)));
        self.switch(name, self.find(name).or_else(|| self.find_shortened(name)), attached, at);
    }

    fn cluster(&mut self, word: &str, at: usize) {
        let (sign, letters) = word.split_at(1);
        for (offset, letter) in letters.char_indices() {
            let name = Text::from_iter([sign, &letters[offset..][..letter.len_utf8()]]);
            let (declared, rest) = (self.find(&name), &letters[offset + letter.len_utf8()..]);
            if rest.starts_with('=') || declared.as_ref().is_some_and(|(_, takes)| *takes != Takes::Nothing) {
                // A lone `=` is itself the value, as in `cut -d=`.
                let value = rest.strip_prefix('=').filter(|value| !value.is_empty()).unwrap_or(rest);
                let attached = (!rest.is_empty()).then_some(value);
                return self.switch(&name, declared, attached, at);
            }
            self.switch(&name, declared, None, at);
        }
    }

    fn switch(&mut self, name: &str, declared: Option<Declared>, attached: Option<&str>, at: usize) {
        self.after_unknown_option = declared.is_none() && attached.is_none();
        let (names, takes) = declared.unwrap_or_else(|| (name.into(), Takes::Nothing));
        let value = match (attached, takes) {
            (Some(value), _) => Some(value.into()),
            (None, Takes::One | Takes::Two | Takes::Rest) => self.take_word(),
            (None, Takes::Nothing | Takes::Attached) => None,
        };
        self.call.switches.push(Switch { names: names.clone(), value, word: at });
        let further = match takes {
            Takes::Two => 1,
            Takes::Rest => self.call.words.len().saturating_sub(self.next),
            _ => 0,
        };
        for _ in 0..further {
            let value = self.take_word();
            self.call.switches.push(Switch { names: names.clone(), value, word: at });
        }
    }

    fn take_word(&mut self) -> Option<Arg> {
        self.next += 1;
        self.call.words.get(self.next - 1).cloned()
    }

    /// Each list of options. A subcommand's come first, since they may give a letter another meaning.
    fn lists(&self) -> impl Iterator<Item = (&str, Takes)> {
        self.call.entries().rev().flat_map(|entry| {
            [
                (entry.values.as_str(), Takes::One),
                (&entry.flags, Takes::Nothing),
                (&entry.attached, Takes::Attached),
                (&entry.pairs, Takes::Two),
                (&entry.rest, Takes::Rest),
            ]
        })
    }

    fn declared(&self) -> impl Iterator<Item = (&str, Takes)> {
        self.lists().flat_map(|(list, takes)| list.split_ascii_whitespace().map(move |names| (names, takes)))
    }

    fn find(&self, name: &str) -> Option<Declared> {
        self.lists().find_map(|(list, takes)| Some((all_names(name, list, self.call.style)?.into(), takes)))
    }

    /// An ambiguous start is an error to the program, so taking the first that fits loses nothing.
    fn find_shortened(&self, start: &str) -> Option<Declared> {
        if self.call.style != Style::Powershell && !self.call.entries().any(|entry| entry.abbreviates) {
            return None;
        }
        let fits = |known: &str| known.get(..start.len()).is_some_and(|head| same_option(self.call.style, head, start));
        self.declared().find(|(names, _)| choices(names).any(fits)).map(|(names, takes)| (names.into(), takes))
    }
}

/// The names of the option in the list that has this one. Lists are long, so only names that end alike are compared.
fn all_names<'a>(name: &str, list: &'a str, style: Style) -> Option<&'a str> {
    if list.is_empty() {
        return None;
    }
    let (bytes, last) = (list.as_bytes(), *name.as_bytes().last()?);
    let ends_name = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'|';
    let start_of =
        |end: usize, is_border: &dyn Fn(&u8) -> bool| bytes[..end].iter().rposition(is_border).map_or(0, |at| at + 1);
    let in_any_case = Two::new(last.to_ascii_lowercase(), last.to_ascii_uppercase());
    let ends = in_any_case.iter(bytes).map(|at| at + 1);
    let mut ends = ends.filter(|&end| bytes.get(end).is_none_or(ends_name));
    let end = ends.find(|&end| same_option(style, &list[start_of(end, &ends_name)..end], name))?;
    list[start_of(end, &u8::is_ascii_whitespace)..].split_ascii_whitespace().next()
}
