//! Rules out most of a program's patterns at a glance, by their first word after the program.

/// Some words, of which it can only tell that another is certainly not among them.
#[derive(Debug, Clone, Copy)]
pub struct Sieve(u64);

impl Sieve {
    /// The mark of a pattern that no sieve rules out.
    pub const ANY: u32 = u64::BITS - 1;

    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self(words.into_iter().fold(1 << Self::ANY, |bits, word| bits | 1 << Self::mark(word)))
    }

    /// The same in any letter case, and without reading all of a long word.
    pub fn mark(word: &str) -> u32 {
        let letters = word.bytes().take(8).map(|byte| u32::from(byte.to_ascii_lowercase()));
        letters.fold(0_u32, |sum, letter| sum.wrapping_mul(31).wrapping_add(letter)) % Self::ANY
    }

    pub fn may_hold(self, mark: u32) -> bool {
        self.0 & 1 << mark != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_each_word_in_any_case_however_often_it_is_given() {
        let sieve = Sieve::of(["push", "PUSH", "origin"]);
        assert!([Sieve::mark("Push"), Sieve::mark("origin"), Sieve::ANY].into_iter().all(|mark| sieve.may_hold(mark)));
        assert!(!sieve.may_hold(Sieve::mark("reset")));
    }
}
