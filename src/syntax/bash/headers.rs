//! Reserved words, each with the words that belong to it: `for x in a b`, `case x in`, `[[ a ]]`.

use super::expansions;
use super::scanner::{Scanned, Scanner, name_length};
use super::tokens::{Closer, Divider, Opener, Prefix, Token};
use super::words::Until;
use crate::syntax::{Part, Script, Word};

impl Scanner<'_> {
    /// Reads a reserved word, if one stands here.
    pub fn reserved(&mut self, tokens: &mut [Token]) -> Scanned<Option<Token>> {
        let start = self.mark();
        let word = self.short_word();
        let header = match word {
            "for" | "select" => Self::for_header,
            "case" => Self::case_header,
            "function" => Self::function_header,
            "coproc" => Self::coprocess_header,
            "[[" => Self::test,
            _ => return Ok(lone_keyword(word).inspect(|_| self.at += word.len())),
        };
        self.at += word.len();
        self.skip_blanks();
        let token = header(self, tokens)?;
        if token.is_none() {
            self.rewind(start)?;
            self.fault();
        }
        Ok(token)
    }

    /// Skips the reserved word `time`. With any option but `-p` it is the program of that name.
    pub fn skip_timing(&mut self) {
        loop {
            let start = self.at;
            if !self.eat_word("time") {
                return;
            }
            for option in ["-p", "--"] {
                self.skip_blanks();
                self.eat_word(option);
            }
            self.skip_blanks();
            if matches!(self.ahead(), [] | [b'-' | b'\n' | b';' | b'&' | b'|' | b')', ..] | [b'(', b')', ..]) {
                self.at = start;
                return;
            }
        }
    }

    fn for_header(&mut self, tokens: &mut [Token]) -> Scanned<Option<Token>> {
        if self.eat("((") {
            return Ok(self.counting_header()?.map(Token::Open));
        }
        let variable = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if variable.is_empty() {
            return Ok(None);
        }
        self.skip_lines(tokens)?;
        let list = if self.eat_word("in") {
            self.arguments()?
        } else if self.eat("(") {
            // zsh: `for x (a b)`.
            let list = self.arguments()?;
            if !self.eat(")") {
                return Ok(None);
            }
            list
        } else {
            vec![Word(vec![expansions::variable("@", true)])]
        };
        Ok(Some(Token::Open(Opener::For(variable.into(), list))))
    }

    fn arguments(&mut self) -> Scanned<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if !self.at_word() {
                return Ok(words);
            }
            words.push(self.argument()?);
        }
    }

    fn counting_header(&mut self) -> Scanned<Option<Opener>> {
        let mut expressions = <[Word; 3]>::default();
        for (expression, end) in expressions.iter_mut().zip([";", ";", "))"]) {
            self.skip_blanks();
            *expression = self.unquoted(Until::ExpressionEnd)?;
            if !self.eat(end) {
                return Ok(None);
            }
        }
        Ok(Some(Opener::Count(expressions)))
    }

    fn case_header(&mut self, tokens: &mut [Token]) -> Scanned<Option<Token>> {
        let subject = self.word()?;
        self.skip_lines(tokens)?;
        Ok(self.eat_word("in").then_some(Token::Open(Opener::Case(subject))))
    }

    /// Reads the `a | b)` that starts an arm of a `case`, unless the `case` ends here.
    pub fn patterns(&mut self, tokens: &mut Vec<Token>) -> Scanned<()> {
        self.skip_lines(tokens)?;
        if self.short_word() == "esac" {
            return Ok(());
        }
        let start = self.mark();
        self.eat("(");
        let mut patterns = Vec::new();
        loop {
            self.skip_blanks();
            patterns.push(self.word()?);
            self.skip_blanks();
            if self.eat(")") {
                tokens.push(Token::Divide(Divider::Patterns(patterns)));
                return Ok(());
            }
            if !self.eat("|") {
                return self.rewind(start);
            }
        }
    }

    fn function_header(&mut self, _: &mut [Token]) -> Scanned<Option<Token>> {
        let name = self.word()?;
        self.eat_empty_parentheses();
        Ok(name.bare().map(|name| Token::Prefix(Prefix::Function(name.into()))))
    }

    pub fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let start = self.at;
        let found = self.eat("(") && {
            self.skip_blanks();
            self.eat(")")
        };
        if !found {
            self.at = start;
        }
        found
    }

    /// The first word is the coprocess's name only if a compound command follows it.
    fn coprocess_header(&mut self, _: &mut [Token]) -> Scanned<Option<Token>> {
        let start = self.at;
        if !self.at_compound() {
            self.at += name_length(self.ahead());
            self.skip_blanks();
            if !self.at_compound() {
                self.at = start;
            }
        }
        Ok(Some(Token::Prefix(Prefix::Coprocess)))
    }

    fn at_compound(&self) -> bool {
        self.peek() == Some(b'(') || matches!(self.short_word(), "{" | "if" | "while" | "until" | "for" | "case" | "[[")
    }

    fn test(&mut self, tokens: &mut [Token]) -> Scanned<Option<Token>> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines(tokens)?;
            if self.eat_word("]]") {
                return Ok(Some(Token::Command(Script::Test(words))));
            }
            let word = match self.ahead() {
                _ if words.last().and_then(Word::bare) == Some("=~") => self.unquoted(Until::RegexEnd)?,
                [b'&', b'&', ..] | [b'|', b'|', ..] => Word(vec![Part::Bare(self.take(2).into())]),
                [b'!', b'(', ..] if !words.last().and_then(Word::bare).is_some_and(|last| last.ends_with('=')) => {
                    Word(vec![Part::Bare(self.take(1).into())])
                }
                _ if self.at_word() => self.word()?,
                [b'(' | b')' | b'<' | b'>' | b'|', ..] => Word(vec![Part::Bare(self.take(1).into())]),
                _ => return Ok(None),
            };
            words.push(word);
        }
    }
}

fn lone_keyword(word: &str) -> Option<Token> {
    Some(match word {
        "!" => Token::Prefix(Prefix::Not),
        "{" => Token::Open(Opener::Brace),
        "if" => Token::Open(Opener::If),
        "while" => Token::Open(Opener::While),
        "until" => Token::Open(Opener::Until),
        "then" => Token::Divide(Divider::Then),
        "elif" => Token::Divide(Divider::Elif),
        "else" => Token::Divide(Divider::Else),
        "do" => Token::Divide(Divider::Do),
        "}" => Token::Close(Closer::Brace),
        "fi" => Token::Close(Closer::Fi),
        "done" => Token::Close(Closer::Done),
        "esac" => Token::Close(Closer::Esac),
        _ => return None,
    })
}
