//! Simple commands and their assignments.

use super::scanner::{Scanned, Scanner, name_length};
use super::tildes;
use super::tokens::{Prefix, Token};
use super::words::Until;
use crate::syntax::{Assigned, Assignment, Command, Declaration, Script, Word};

impl Scanner<'_> {
    /// Adds the command and then its redirects to `tokens`; or `name()`, if it turns out to be that.
    pub fn simple_command(&mut self, tokens: &mut Vec<Token>) -> Scanned<()> {
        let place = tokens.len();
        tokens.push(Token::Command(Script::NOTHING));
        let line = self.line();
        let (mut assignments, mut words) = (Vec::new(), Vec::new());
        let mut declares = false;
        loop {
            self.skip_blanks();
            if self.redirect(tokens)? {
                continue;
            }
            if !self.at_word() {
                break;
            }
            if (words.is_empty() || declares)
                && let Some(assignment) = self.assignment(tokens)?
            {
                assignments.push(assignment);
                continue;
            }
            let word = self.argument()?;
            if words.is_empty()
                && let Some(name) = word.bare()
            {
                if assignments.is_empty() && tokens.len() == place + 1 && self.eat_empty_parentheses() {
                    tokens[place] = Token::Prefix(Prefix::Function(name.into()));
                    return Ok(());
                }
                declares = matches!(name, "export" | "local" | "declare" | "typeset" | "readonly");
            }
            words.push(word);
        }
        tokens[place] = Token::Command(if declares {
            Script::Declaration(Declaration { words, assignments, line })
        } else {
            Script::Command(Command { assignments, words, redirects: Vec::new(), line })
        });
        Ok(())
    }

    fn assignment(&mut self, tokens: &mut [Token]) -> Scanned<Option<Assignment>> {
        let length = name_length(self.ahead());
        if length == 0 || !matches!(self.ahead().get(length), Some(b'=' | b'+' | b'[')) {
            return Ok(None);
        }
        let start = self.mark();
        let name = self.take(length);
        let index = self.subscript()?;
        let appends = self.eat("+");
        if !self.eat("=") {
            self.rewind(start)?;
            return Ok(None);
        }
        let value = if self.eat("(") { self.array(tokens)? } else { Assigned::Word(self.assigned_word()?) };
        Ok(Some(Assignment { name: name.into(), index, appends, value }))
    }

    fn assigned_word(&mut self) -> Scanned<Word> {
        self.unquoted(Until::WordEnd).map(tildes::in_assigned)
    }

    /// Reads `[index]`, if it stands here whole.
    pub fn subscript(&mut self) -> Scanned<Option<Word>> {
        let start = self.mark();
        if !self.eat("[") {
            return Ok(None);
        }
        let index = self.unquoted(Until::Bracket)?;
        if self.eat("]") { Ok(Some(index)) } else { self.rewind(start).map(|()| None) }
    }

    fn array(&mut self, tokens: &mut [Token]) -> Scanned<Assigned> {
        let start = self.mark();
        let mut items = Vec::new();
        loop {
            self.skip_lines(tokens)?;
            if self.eat(")") {
                return Ok(Assigned::Array(items));
            }
            if !self.at_word() {
                // What looked like items may be commands.
                self.rewind(start)?;
                self.fault();
                self.at -= "(".len();
                return Ok(Assigned::Array(Vec::new()));
            }
            items.push(self.array_item()?);
        }
    }

    fn array_item(&mut self) -> Scanned<(Option<Word>, Word)> {
        let start = self.mark();
        let key = self.subscript()?;
        if key.is_some() && self.eat("=") {
            return Ok((key, self.assigned_word()?));
        }
        self.rewind(start)?;
        Ok((None, self.argument()?))
    }
}
