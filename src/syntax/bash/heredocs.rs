//! Heredocs, whose bodies come after the line that asks for them.

use std::borrow::Cow;

use super::scanner::{Scanned, Scanner, ends_word};
use super::tokens::Token;
use super::words::Quotes;
use crate::syntax::Word;

pub struct Heredoc {
    /// The redirect that awaits the body.
    token: usize,
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

impl<'a> Scanner<'a> {
    /// Reads the delimiter, and returns what stands for the body until that is read.
    pub fn await_heredoc(&mut self, token: usize, strips_tabs: bool) -> Word {
        let (mut delimiter, mut expands) = (String::new(), true);
        let mut open_quote = None;
        while let Some(byte) = self.peek().filter(|&byte| byte != b'\n' && (open_quote.is_some() || !ends_word(byte))) {
            let character = self.take_character();
            match byte {
                _ if open_quote == Some(byte) => open_quote = None,
                _ if open_quote.is_some() => delimiter.push_str(character),
                b'\'' | b'"' => (open_quote, expands) = (Some(byte), false),
                b'$' if matches!(self.peek(), Some(b'\'' | b'"')) => {}
                b'\\' if self.eat("\n") => {}
                b'\\' => {
                    delimiter.push_str(self.take_character());
                    expands = false;
                }
                _ => delimiter.push_str(character),
            }
        }
        if open_quote.is_some() {
            self.fault();
        } else {
            self.heredocs.push(Heredoc { token, delimiter, expands, strips_tabs });
        }
        Word::quoted("")
    }

    /// Passes a newline and the bodies that follow it.
    pub fn newline(&mut self, tokens: &mut [Token]) -> Scanned<()> {
        self.at = match self.read_ahead {
            Some((newline, end)) if newline == self.at => end,
            _ => self.at + 1,
        };
        for heredoc in std::mem::take(&mut self.heredocs) {
            let body = self.heredoc_body(&heredoc)?;
            if let Some(Token::Redirect(redirect)) = tokens.get_mut(heredoc.token) {
                redirect.target = body;
            }
        }
        Ok(())
    }

    /// In `$(cat <<E)`, the body lies outside the substitution, after the end of the line.
    pub fn read_heredocs_ahead(&mut self, tokens: &mut [Token]) -> Scanned<()> {
        if self.heredocs.is_empty() {
            return Ok(());
        }
        let start = self.at;
        self.shared.charge_reread(self.take_line().len())?;
        let newline = self.at;
        if self.peek().is_some() {
            self.newline(tokens)?;
            self.read_ahead = Some((newline, self.at));
        }
        self.at = start;
        Ok(())
    }

    pub fn heredoc_body(&mut self, heredoc: &Heredoc) -> Scanned<Word> {
        let start = self.at;
        let lines = self.lines_before_delimiter(heredoc);
        let mut body = Cow::from(lines);
        if heredoc.strips_tabs {
            body = lines.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect();
        }
        if !body.is_empty() && !body.ends_with('\n') {
            body.to_mut().push('\n');
        }
        if !heredoc.expands || body.is_empty() {
            return Ok(Word::quoted(body));
        }
        let end = std::mem::replace(&mut self.at, start);
        let mut parts = Vec::new();
        self.within(&body).quoted(Quotes::Heredoc, &mut parts)?;
        self.at = end;
        Ok(Word(parts))
    }

    /// Without its delimiter, a body runs to the end of the text.
    fn lines_before_delimiter(&mut self, heredoc: &Heredoc) -> &'a str {
        let start = self.at;
        let mut is_continued = false;
        while self.peek().is_some() {
            let body = &self.text[start..self.at];
            let line = self.take_line();
            let line = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { line };
            match line.strip_prefix(&heredoc.delimiter) {
                _ if is_continued => self.eat("\n"),
                Some("") => {
                    self.eat("\n");
                    return body;
                }
                Some(after) if self.in_substitution && after.trim_start().starts_with(')') => {
                    self.at -= after.len();
                    return body;
                }
                _ => self.eat("\n"),
            };
            is_continued = heredoc.expands && line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        }
        &self.text[start..]
    }
}
