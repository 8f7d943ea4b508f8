//! Matches a command against a pattern that reads like it (see `docs/rules.md`).

use super::invocation::{Invocation, Position};
use crate::schema::{Style, split_programs};

/// In a pattern: the next word need not come first.
const ANYWHERE: &str = "...";

/// Whether the pattern's first word names this program.
pub fn names_program(pattern: &str, program: &str) -> bool {
    split_programs(pattern).0.any(|name| wildcard_matches(name, program, true))
}

/// The pieces of `a|b|c`. They are so short that `str::split`, which searches for each bar, takes thrice as long.
pub(super) fn choices(word: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    word.as_bytes().split(|&byte| byte == b'|').map(move |piece| {
        let choice = &word[start..start + piece.len()];
        start += piece.len() + 1;
        choice
    })
}

pub(super) fn any_matches(word: &str, text: &str, ignore_case: bool) -> bool {
    choices(word).any(|choice| wildcard_matches(choice, text, ignore_case))
}

/// `*` stands for any text, `?` for one character and `[...]` for one of several.
#[inline]
pub fn wildcard_matches(pattern: &str, text: &str, ignore_case: bool) -> bool {
    // Nearly every comparison ends at the first letter.
    let differs = |(one, other): (u8, u8)| one.is_ascii_alphabetic() && !one.eq_ignore_ascii_case(&other);
    !pattern.bytes().zip(text.bytes()).next().is_some_and(differs) && matches_whole(pattern, text, ignore_case)
}

fn matches_whole(pattern: &str, text: &str, ignore_case: bool) -> bool {
    let is_plain = |part: &str| !part.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['));
    let same = |one: &str, other: &str| if ignore_case { one.eq_ignore_ascii_case(other) } else { one == other };
    if is_plain(pattern) {
        return same(pattern, text);
    }
    // Most patterns have one `*`, and need not be compiled.
    if let Some((start, end)) = pattern.split_once('*').filter(|(start, end)| is_plain(start) && is_plain(end)) {
        return text.len() >= start.len() + end.len()
            && text.get(..start.len()).is_some_and(|head| same(start, head))
            && text.get(text.len() - end.len()..).is_some_and(|tail| same(end, tail));
    }
    let options = glob::MatchOptions { case_sensitive: !ignore_case, ..glob::MatchOptions::new() };
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_with(text, options))
}

impl Invocation {
    /// Matches a pattern that starts with a program. Operands must come in order, and the subcommands first.
    pub fn matches(&self, pattern: &str) -> bool {
        names_program(pattern, &self.program) && self.matches_words(split_programs(pattern).1)
    }

    /// Matches what a pattern has after the program.
    pub fn matches_words(&self, words: &str) -> bool {
        let (mut remaining, ignore_case) = (self.positions.as_slice(), self.ignores_case());
        let mut leading = (self.subcommand_count + usize::from(self.is_group)).max(1);
        words.split_ascii_whitespace().all(|word| {
            if word == ANYWHERE {
                leading = 0;
                return true;
            }
            if word.starts_with('!') || choices(word).any(|choice| self.is_option(choice)) {
                return self.holds(word);
            }
            let reach = match leading {
                0 => remaining.len(),
                _ => remaining.len().min(remaining.iter().take_while(|position| position.may_be_value).count() + 1),
            };
            let fits = |position: &Position| any_matches(word, &self.words[position.word], ignore_case);
            let Some(found) = remaining[..reach].iter().position(fits) else { return false };
            remaining = &remaining[found + 1..];
            leading = leading.saturating_sub(1);
            true
        })
    }

    /// Matches a pattern without a program, whose words may stand anywhere. The empty pattern always holds.
    pub fn holds(&self, pattern: &str) -> bool {
        pattern.split_ascii_whitespace().all(|word| match word.strip_prefix('!') {
            Some(absent) => !self.has_any(absent),
            None => self.has_any(word),
        })
    }

    pub(super) fn ignores_case(&self) -> bool {
        matches!(self.style, Style::Windows | Style::Powershell) || self.entries().any(|entry| entry.ignores_case)
    }

    fn has_any(&self, word: &str) -> bool {
        // In `--policy=DROP|REJECT` the second choice is another value of the same option.
        let mut valued = None;
        choices(word).any(|mut choice| {
            if self.is_option(choice) {
                valued = None;
                let Some((option, value)) = choice.split_once('=') else { return self.has_written(choice) };
                (valued, choice) = (Some(option), value);
            }
            match valued {
                Some(option) => self.has_value(option, choice),
                None => self.positions.iter().any(|position| self.operand_is(position, choice)),
            }
        })
    }

    fn has_value(&self, option: &str, wanted: &str) -> bool {
        // The value of an option that the data does not know was read as an operand.
        let undeclared = (self.positions.iter())
            .filter(|position| position.may_be_value && self.words[position.word - 1].text == option)
            .map(|position| &self.words[position.word]);
        self.values(option).chain(undeclared).any(|value| wildcard_matches(wanted, value, self.ignores_case()))
    }

    /// `-rf` in a pattern is `-r` and `-f`, however they are given.
    fn has_written(&self, option: &str) -> bool {
        let is_cluster = self.style == Style::Gnu && option.len() > 2 && !option.starts_with("--");
        self.has(option) || is_cluster && option.chars().skip(1).all(|letter| self.has(&format!("-{letter}")))
    }

    fn is_option(&self, choice: &str) -> bool {
        choice.len() > 1 && (choice.starts_with('-') || self.style == Style::Windows && choice.starts_with('/'))
    }

    fn operand_is(&self, position: &Position, choice: &str) -> bool {
        wildcard_matches(choice, &self.words[position.word], self.ignores_case())
    }
}
