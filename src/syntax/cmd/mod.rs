//! Reads cmd lines and batch files.
//!
//! cmd only finds where each command ends. Quotes stay in the command's line, for its program to make sense of.

mod command_line;

pub use command_line::{arguments, first_word, plain_words, quote};

use super::cursor::Cursor;
use super::expression::{Line, Statement};
use super::{Command, Link, Redirect, RedirectKind, Script, Word};
use crate::limits::{Unjudged, with_stack};

const COMPARISONS: [&str; 7] = ["==", "equ", "neq", "lss", "leq", "gtr", "geq"];

struct Reader<'a> {
    cursor: Cursor<'a>,
    /// Outside brackets, `)` is an ordinary character.
    open_brackets: usize,
}

pub fn parse(text: &str) -> Result<Script, Unjudged> {
    let text = text.trim_start_matches('\u{feff}').replace('\r', "");
    let mut reader = Reader { cursor: Cursor::new(&text), open_brackets: 0 };
    let mut lines = Vec::new();
    while reader.skip_lines().is_some() {
        lines.push(reader.label().map_or_else(|| Line::Run(reader.sequence()), Line::Label));
    }
    if reader.cursor.too_nested { Err(Unjudged::too_nested()) } else { Ok(Statement::Lines(lines).into()) }
}

fn is_separator(character: char) -> bool {
    matches!(character, ' ' | '\t' | ',' | ';')
}

fn command(text: String, redirects: Vec<Redirect>, line: u32) -> Script {
    Script::Command(Command { words: vec![Word::quoted(text)], redirects, line, assignments: Vec::new() })
}

impl<'a> Reader<'a> {
    fn skip_blanks(&mut self) -> Option<char> {
        self.cursor.take_while(is_separator);
        self.cursor.peek()
    }

    fn skip_lines(&mut self) -> Option<char> {
        self.cursor.take_while(|next| is_separator(next) || next == '\n');
        self.cursor.peek()
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.cursor.take_while(|next| next != '\n')
    }

    /// Also `:: comment`, which is a label that nothing jumps to.
    fn label(&mut self) -> Option<String> {
        self.cursor.eat(":").then(|| self.rest_of_line().split_whitespace().next().unwrap_or_default().to_lowercase())
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        let start = self.cursor.at;
        let found = self.cursor.eat(keyword) && self.cursor.peek().is_none_or(|next| " \t\n(".contains(next));
        if !found {
            self.cursor.at = start;
        }
        found
    }

    /// Commands joined by `&`, to the end of the line.
    fn sequence(&mut self) -> Script {
        let script = with_stack(self.cursor.descend(), || {
            let mut chains = vec![self.chain()];
            while self.cursor.eat("&") {
                chains.push(self.chain());
            }
            Script::Sequence(chains)
        });
        self.cursor.ascend();
        script
    }

    fn chain(&mut self) -> Script {
        let (first, mut rest) = (self.pipeline(), Vec::new());
        while let Some((_, link)) = [("&&", Link::And), ("||", Link::Or)].iter().find(|(sign, _)| self.cursor.eat(sign))
        {
            rest.push((*link, self.pipeline()));
        }
        if rest.is_empty() { first } else { Script::Chain { first: Box::new(first), rest } }
    }

    fn pipeline(&mut self) -> Script {
        let mut stages = vec![self.stage()];
        while !self.cursor.rest().starts_with("||") && self.cursor.eat("|") {
            stages.push(self.stage());
        }
        if stages.len() == 1 { stages.remove(0) } else { Script::Pipeline(stages) }
    }

    fn stage(&mut self) -> Script {
        self.cursor.take_while(|next| is_separator(next) || next == '@');
        if self.cursor.eat("(") {
            self.group()
        } else if self.keyword("if") {
            self.conditional()
        } else if self.keyword("for") {
            self.for_loop()
        } else if self.keyword("rem") || self.cursor.eat(":") {
            self.rest_of_line();
            Script::NOTHING
        } else {
            let (line, mut text, mut redirects) = (self.cursor.line(), String::new(), Vec::new());
            while self.redirect(&mut redirects) || self.token(&mut text) {
                text.push_str(self.cursor.take_while(is_separator));
            }
            command(text, redirects, line)
        }
    }

    fn group(&mut self) -> Script {
        let mut lines = Vec::new();
        self.open_brackets += 1;
        while self.skip_lines().is_some() && !self.cursor.eat(")") {
            lines.push(self.sequence());
        }
        self.open_brackets -= 1;
        let (body, mut redirects) = (Script::Sequence(lines), Vec::new());
        while self.skip_blanks().is_some() && self.redirect(&mut redirects) {}
        if redirects.is_empty() { body } else { Script::Redirected { body: Box::new(body), redirects } }
    }

    /// Adds text up to a separator or operator, with its quotes and without its carets. False if there is none.
    fn token(&mut self, text: &mut String) -> bool {
        let (start, mut quoted) = (self.cursor.at, false);
        let closes = self.open_brackets > 0;
        let ends = |next| is_separator(next) || "&|<>".contains(next) || (closes && next == ')');
        while let Some(next) = self.cursor.take_if(|next| next != '\n' && (quoted || !ends(next))) {
            quoted ^= next == '"';
            if next == '^' && !quoted {
                self.cursor.eat("\n");
                text.extend(self.cursor.take());
            } else {
                text.push(next);
            }
        }
        self.cursor.at > start
    }

    fn word(&mut self) -> String {
        let mut text = String::new();
        self.skip_blanks();
        self.token(&mut text);
        text
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let descriptor = match self.cursor.rest().as_bytes() {
            [b'<', ..] => 0,
            [b'>', ..] => 1,
            [digit @ b'0'..=b'9', b'<' | b'>', ..] => u32::from(digit - b'0'),
            _ => return false,
        };
        self.cursor.take_if(|next| next.is_ascii_digit());
        let kind = match self.cursor.take() {
            _ if self.cursor.eat("&") => RedirectKind::Duplicate,
            Some('<') => RedirectKind::Read,
            _ if self.cursor.eat(">") => RedirectKind::Append,
            _ => RedirectKind::Write,
        };
        redirects.push(Redirect { descriptor, kind, target: Word::quoted(self.word().replace('"', "")) });
        true
    }

    /// The condition becomes a command: `if exist PATH`, `if /i LEFT == RIGHT`.
    fn conditional(&mut self) -> Script {
        let line = self.cursor.line();
        let (option, negated) = (if self.keyword("/i") { "/i " } else { "" }, self.keyword("not"));
        let first = self.word();
        self.skip_blanks();
        let test = match first.split_once("==") {
            Some((left, "")) => format!("{left} == {}", self.word()),
            Some((left, right)) => format!("{left} == {right}"),
            None if ["exist", "defined", "errorlevel"].contains(&&*first.to_lowercase()) => {
                format!("{first} {}", self.word())
            }
            None => {
                let comparison = COMPARISONS.into_iter().find(|comparison| self.cursor.eat(comparison));
                format!("{first} {} {}", comparison.unwrap_or_default(), self.word())
            }
        };
        let test = command(format!("if {option}{test}"), Vec::new(), line);
        let arms = vec![(if negated { Script::Not(Box::new(test)) } else { test }, self.sequence())];
        Script::If { arms, otherwise: self.keyword("else").then(|| Box::new(self.sequence())) }
    }

    fn for_loop(&mut self) -> Script {
        let mut words = Vec::new();
        while !self.keyword("in") {
            match self.word() {
                word if word.is_empty() => return Script::NOTHING,
                word => words.push(word),
            }
        }
        let variable = words.pop().and_then(|mut word| word.pop()).unwrap_or('%');
        self.skip_blanks();
        self.cursor.eat("(");
        let mut set = String::new();
        self.open_brackets += 1;
        while self.token(&mut set) || self.cursor.take_if(|next| next != ')').inspect(|&next| set.push(next)).is_some()
        {
        }
        self.open_brackets -= 1;
        self.cursor.eat(")");
        self.keyword("do");
        Statement::Loop { options: words.join(" "), variable, set, body: self.sequence() }.into()
    }
}
