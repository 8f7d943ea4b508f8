//! A command's words, told apart into subcommands, options and operands.

use std::sync::Arc;

use super::pattern::choices;
use crate::schema::{Program, Style};
use crate::text::{Arg, Text};

#[derive(Debug, Clone)]
pub struct Invocation {
    /// The name by which data and rules know the program.
    pub program: Text,
    /// Every word as it was given, the program first.
    pub words: Vec<Arg>,
    pub switches: Vec<Switch>,
    /// The subcommands, then the operands.
    pub(super) positions: Vec<Position>,
    pub(super) subcommand_count: usize,
    /// Whether the data knows subcommands below the last one that was recognised.
    pub(super) is_group: bool,
    /// How many of `positions` stand before `--`.
    pub(super) before_dashes: Option<usize>,
    pub(super) style: Style,
    pub(super) entries: Vec<Arc<Program>>,
}

/// One use of an option.
#[derive(Debug, Clone)]
pub struct Switch {
    /// All of the option's names, with `|` between them.
    pub names: Text,
    pub value: Option<Arg>,
    /// Its place in `words`.
    pub word: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub word: usize,
    /// It follows an option that the data does not know.
    pub may_be_value: bool,
}

impl Invocation {
    /// The subcommands that the data knows, as they were written.
    pub fn subcommands(&self) -> impl Iterator<Item = &Text> {
        self.positions[..self.subcommand_count].iter().map(|position| &self.words[position.word].text)
    }

    /// What is neither an option, an option's value nor a known subcommand.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Arg> + ExactSizeIterator + Clone {
        self.positions[self.subcommand_count..].iter().map(|position| &self.words[position.word])
    }

    /// How many operands stand before `--`, if there is one.
    pub fn operands_before_dashes(&self) -> Option<usize> {
        self.before_dashes.map(|count| count.saturating_sub(self.subcommand_count))
    }

    /// Whether the option is given under any of its names, and not switched off as in `--force=false`.
    pub fn has(&self, option: &str) -> bool {
        self.uses(option).next_back().is_some_and(|switch| {
            !switch
                .value
                .as_ref()
                .is_some_and(|value| ["false", "$false"].iter().any(|no| value.eq_ignore_ascii_case(no)))
        })
    }

    /// Whether no option is given but those in this list.
    pub fn has_only(&self, options: &str) -> bool {
        options.split_whitespace().flat_map(|option| self.uses(option)).count() == self.switches.len()
    }

    /// The option's last value.
    pub fn value(&self, option: &str) -> Option<&Arg> {
        self.uses(option).rev().find_map(|switch| switch.value.as_ref())
    }

    pub fn values(&self, option: &str) -> impl Iterator<Item = &Arg> {
        self.uses(option).filter_map(|switch| switch.value.as_ref())
    }

    /// The data that applies, the program's before its subcommands'.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Program> {
        self.entries.iter().map(Arc::as_ref)
    }

    /// Whether the program only prints help or what it would do.
    pub fn is_inert(&self) -> bool {
        let always: &[&str] = match self.style {
            Style::Gnu | Style::Words => &["--help"],
            Style::Plain => &[],
            Style::Windows => &["/?", "/help"],
            Style::Powershell => &["-?", "-WhatIf", "--help"],
        };
        always.iter().any(|option| self.has(option))
            || self.entries().flat_map(|entry| entry.inert.iter()).any(|pattern| self.holds(pattern))
    }

    pub fn is_cmdlet(&self) -> bool {
        self.style == Style::Powershell
    }

    /// Whether this is an option's name, or the start of only one option's.
    pub fn has_one_option_for(&self, start: &str) -> bool {
        let options = self.entries().flat_map(|entry| entry.values.split(' ').chain(entry.flags.split(' ')));
        let starts = |name: &&str| name.get(..start.len()).is_some_and(|head| same_option(self.style, head, start));
        let names: Vec<&str> = options.flat_map(|names| names.split('|')).filter(starts).collect();
        names.iter().any(|name| name.len() == start.len())
            || !names.is_empty() && names.iter().all(|name| *name == names[0])
    }

    fn uses(&self, option: &str) -> impl DoubleEndedIterator<Item = &Switch> {
        self.switches
            .iter()
            .filter(move |switch| choices(&switch.names).any(|name| same_option(self.style, name, option)))
    }
}

pub(super) fn same_option(style: Style, one: &str, other: &str) -> bool {
    match style {
        Style::Gnu | Style::Plain => one == other,
        Style::Words => one.trim_start_matches('-') == other.trim_start_matches('-'),
        Style::Windows | Style::Powershell => {
            one.trim_start_matches(['-', '/']).eq_ignore_ascii_case(other.trim_start_matches(['-', '/']))
        }
    }
}
