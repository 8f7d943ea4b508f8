//! Cuts a list of commands into tokens. A whole simple command is one token.

use super::lists::Join;
use super::redirects::errors_to_output;
use super::scanner::{Scanned, Scanner, within_limit};
use super::{skeleton, structure};
use crate::syntax::{ArmEnd, Redirect, Script, Word};

pub enum Token {
    /// A command with no other inside it, but for those in its words.
    Command(Script),
    /// Follows the command that it belongs to.
    Redirect(Redirect),
    Join(Join),
    Prefix(Prefix),
    Open(Opener),
    Divide(Divider),
    Close(Closer),
}

pub enum Prefix {
    Not,
    Coprocess,
    Function(String),
}

pub enum Opener {
    Brace,
    Parenthesis,
    If,
    While,
    Until,
    For(String, Vec<Word>),
    /// The three expressions of `for ((;;))`.
    Count([Word; 3]),
    Case(Word),
}

pub enum Divider {
    Then,
    Elif,
    Else,
    Do,
    Patterns(Vec<Word>),
    ArmEnd(ArmEnd),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Closer {
    Brace,
    Parenthesis,
    Fi,
    Done,
    Esac,
}

impl Token {
    pub fn ends_command(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Redirect(_) | Self::Close(_))
    }

    /// `for x in a; { b; }` has no `done`.
    pub fn opens_for_in_braces(&self, next: Option<&Self>) -> bool {
        matches!((self, next), (Self::Open(Opener::For(..) | Opener::Count(_)), Some(Self::Open(Opener::Brace))))
    }
}

impl Opener {
    pub fn closer(&self) -> Closer {
        match self {
            Self::Brace => Closer::Brace,
            Self::Parenthesis => Closer::Parenthesis,
            Self::If => Closer::Fi,
            Self::Case(_) => Closer::Esac,
            Self::While | Self::Until | Self::For(..) | Self::Count(_) => Closer::Done,
        }
    }
}

/// Whether an operator or a redirect may come next.
fn follows_command(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(Token::ends_command)
}

impl Scanner<'_> {
    /// Reads commands up to and including the `end` of a substitution, or to the end of the text.
    pub fn script(&mut self, end: Option<Closer>) -> Scanned<Script> {
        let outer_heredocs = std::mem::take(&mut self.heredocs);
        let was_in_substitution = std::mem::replace(&mut self.in_substitution, end.is_some());
        let depth = self.depth;
        let mut tokens = self.tokens(end)?;
        self.read_heredocs_ahead(&mut tokens)?;
        (self.heredocs, self.in_substitution, self.depth) = (outer_heredocs, was_in_substitution, depth);

        let compound_ends = skeleton::compound_ends(&tokens, self.shared)?;
        Ok(structure::build(tokens, compound_ends, depth))
    }

    fn tokens(&mut self, end: Option<Closer>) -> Scanned<Vec<Token>> {
        let mut tokens = Vec::with_capacity(8);
        let mut awaited = Vec::new();
        let depth = self.depth;
        loop {
            self.step()?;
            self.skip_blanks();
            if self.peek().is_none() {
                if end.is_some() {
                    self.fault();
                }
                return Ok(tokens);
            }
            let Some(token) = self.token(&mut tokens)? else { continue };
            match &token {
                Token::Close(closer) if end == Some(*closer) && !awaited.contains(closer) => return Ok(tokens),
                Token::Close(closer) => {
                    awaited.truncate(awaited.iter().rposition(|open| open == closer).unwrap_or(awaited.len()));
                }
                _ if tokens.last().is_some_and(|last| last.opens_for_in_braces(Some(&token))) => {
                    awaited.pop();
                    awaited.push(Closer::Brace);
                }
                Token::Open(opener) => awaited.push(opener.closer()),
                _ => {}
            }
            self.depth = within_limit(depth + awaited.len())?;
            if matches!(token, Token::Command(_) | Token::Prefix(_) | Token::Open(_)) {
                self.separate(&mut tokens);
            }
            let awaits_patterns = matches!(token, Token::Open(Opener::Case(_)) | Token::Divide(Divider::ArmEnd(_)));
            tokens.push(token);
            if awaits_patterns {
                self.patterns(&mut tokens)?;
            }
        }
    }

    /// Returns the next token, unless it is one of those that are added to `tokens` at once.
    pub fn token(&mut self, tokens: &mut Vec<Token>) -> Scanned<Option<Token>> {
        let (length, token) = match self.ahead() {
            [b'\n', ..] => {
                self.newline(tokens)?;
                (0, Token::Join(Join::Then))
            }
            [b';', b';', b'&', ..] => (3, Token::Divide(Divider::ArmEnd(ArmEnd::TestNext))),
            [b';', b'|', ..] => (2, Token::Divide(Divider::ArmEnd(ArmEnd::TestNext))),
            [b';', b';', ..] => (2, Token::Divide(Divider::ArmEnd(ArmEnd::Stop))),
            [b';', b'&', ..] => (2, Token::Divide(Divider::ArmEnd(ArmEnd::FallThrough))),
            [b';', ..] => (1, Token::Join(Join::Then)),
            [b'&', b'&', ..] => (2, Token::Join(Join::And)),
            [b'|', b'|', ..] => (2, Token::Join(Join::Or)),
            [b'|', b'&', ..] => {
                if follows_command(tokens) {
                    tokens.push(Token::Redirect(errors_to_output()));
                }
                (2, Token::Join(Join::Pipe))
            }
            [b'|', ..] => (1, Token::Join(Join::Pipe)),
            [b'&', b'>', ..] => return self.command(tokens),
            // zsh's ways to disown a job.
            [b'&', b'|', ..] | [b'&', b'!', b'\n' | b';', ..] | [b'&', b'!'] => (2, Token::Join(Join::Background)),
            [b'&', ..] => (1, Token::Join(Join::Background)),
            [b')', ..] => (1, Token::Close(Closer::Parenthesis)),
            [b'(', ..] => match self.arithmetic()? {
                Some(expression) => (0, Token::Command(Script::Arithmetic(expression))),
                None => (1, Token::Open(Opener::Parenthesis)),
            },
            _ => return self.command(tokens),
        };
        self.at += length;
        match token {
            Token::Join(join) if !follows_command(tokens) => {
                if join != Join::Then {
                    self.fault();
                }
                Ok(None)
            }
            token => Ok(Some(token)),
        }
    }

    fn command(&mut self, tokens: &mut Vec<Token>) -> Scanned<Option<Token>> {
        if follows_command(tokens) && self.redirect(tokens)? {
            return Ok(None);
        }
        self.skip_timing();
        let reserved = self.reserved(tokens)?;
        if reserved.is_none() && self.peek() != Some(b'(') {
            self.separate(tokens);
            self.simple_command(tokens)?;
        }
        Ok(reserved)
    }

    /// Two commands with nothing between them are taken one after the other.
    fn separate(&self, tokens: &mut Vec<Token>) {
        if follows_command(tokens) {
            self.fault();
            tokens.push(Token::Join(Join::Then));
        }
    }

    pub fn skip_lines(&mut self, tokens: &mut [Token]) -> Scanned<()> {
        self.skip_blanks();
        while self.peek() == Some(b'\n') {
            self.newline(tokens)?;
            self.skip_blanks();
        }
        Ok(())
    }
}
