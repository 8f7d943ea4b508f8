//! Redirects, with bash's shorthands spelled out.

use super::scanner::{Scanned, Scanner, name_length};
use super::tokens::Token;
use crate::syntax::{Part, Redirect, RedirectKind, Word, push_quoted};

/// For `{name}>file` bash picks a free descriptor from this one up.
const FIRST_NAMED_DESCRIPTOR: u32 = 10;

pub fn errors_to_output() -> Redirect {
    Redirect { descriptor: 2, kind: RedirectKind::Duplicate, target: Word(vec![Part::Bare("1".into())]) }
}

impl Scanner<'_> {
    /// Adds a redirect to `tokens`, if one stands here.
    pub fn redirect(&mut self, tokens: &mut Vec<Token>) -> Scanned<bool> {
        let (descriptor, before) = self.descriptor();
        let (length, mut kind) = match self.ahead()[before..] {
            [b'<' | b'>', b'(', ..] => return Ok(false),
            [b'<', b'<', b'<' | b'-', ..] => (3, RedirectKind::Text),
            [b'<', b'<', ..] => (2, RedirectKind::Text),
            [b'<' | b'>', b'&', ..] => (2, RedirectKind::Duplicate),
            [b'<', b'>', ..] => (2, RedirectKind::Read),
            [b'<', ..] => (1, RedirectKind::Read),
            [b'>', b'>', ..] => (2, RedirectKind::Append),
            [b'>', b'|', ..] | [b'>', b'!', b' ', ..] => (2, RedirectKind::Write),
            [b'>', ..] => (1, RedirectKind::Write),
            [b'&', b'>', b'>', ..] if before == 0 => (3, RedirectKind::Append),
            [b'&', b'>', ..] if before == 0 => (2, RedirectKind::Write),
            _ => return Ok(false),
        };
        self.at += before;
        let operator = self.take(length);
        self.skip_blanks();
        if !self.at_word() {
            self.fault();
            return Ok(true);
        }
        let target = match operator {
            "<<" | "<<-" => self.await_heredoc(tokens.len(), operator == "<<-"),
            "<<<" => {
                let mut text = self.word()?;
                push_quoted(&mut text.0, "\n");
                text
            }
            _ => self.word()?,
        };
        let mut takes_errors = operator.starts_with('&');
        if operator == ">&" && descriptor.is_none() && names_file(&target) {
            (kind, takes_errors) = (RedirectKind::Write, true);
        }
        let descriptor = descriptor.unwrap_or(u32::from(!operator.starts_with('<')));
        tokens.push(Token::Redirect(Redirect { descriptor, kind, target }));
        if takes_errors {
            tokens.push(Token::Redirect(errors_to_output()));
        }
        Ok(true)
    }

    /// The descriptor that would be meant if an operator followed, and its length.
    fn descriptor(&self) -> (Option<u32>, usize) {
        match self.ahead() {
            [b'0'..=b'9', ..] => {
                let digits = self.ahead().iter().take_while(|byte| byte.is_ascii_digit()).count();
                self.rest()[..digits].parse().map_or((None, 0), |number| (Some(number), digits))
            }
            [b'{', name @ ..] => match name_length(name) {
                length @ 1.. if name.get(length) == Some(&b'}') => (Some(FIRST_NAMED_DESCRIPTOR), length + 2),
                _ => (None, 0),
            },
            _ => (None, 0),
        }
    }
}

/// Whether the word after `>&` is surely no descriptor.
fn names_file(target: &Word) -> bool {
    target.0.iter().any(|part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.bytes().any(|byte| !byte.is_ascii_digit() && byte != b'-'),
        Part::Home(_) | Part::Process { .. } => true,
        _ => false,
    })
}
