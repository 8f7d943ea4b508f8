//! A place in a text, for the PowerShell, cmd and sed readers.

use memchr::arch::all::memchr::One;

use crate::limits::NESTING;

pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    pub too_nested: bool,
    /// The last place whose line was asked for, and that line.
    counted: (usize, u32),
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0, too_nested: false, counted: (0, 1) }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn second(&self) -> Option<char> {
        self.rest().chars().nth(1)
    }

    pub fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    pub fn take_if(&mut self, wanted: impl FnOnce(char) -> bool) -> Option<char> {
        self.peek().filter(|&next| wanted(next)).inspect(|next| self.at += next.len_utf8())
    }

    pub fn take_while(&mut self, wanted: impl FnMut(char) -> bool) -> &'a str {
        let start = self.at;
        self.at = self.text.len() - self.rest().trim_start_matches(wanted).len();
        self.since(start)
    }

    /// Steps over `expected` if it comes next, in any letter case.
    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().get(..expected.len()).is_some_and(|head| head.eq_ignore_ascii_case(expected));
        self.at += if found { expected.len() } else { 0 };
        found
    }

    pub fn line(&mut self) -> u32 {
        let (from, line) = self.counted;
        if let Some(passed) = self.text.as_bytes().get(from..self.at) {
            self.counted = (self.at, line + One::new(b'\n').count(passed) as u32);
        }
        self.counted.1
    }

    /// Goes one level deeper and returns the depth. Past the limit the text ends here, so every level returns.
    pub fn descend(&mut self) -> usize {
        self.depth += 1;
        if self.depth > NESTING {
            self.too_nested = true;
            self.at = self.text.len();
        }
        self.depth
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
