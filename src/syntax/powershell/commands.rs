//! Pipelines, and commands with their arguments and redirects.

use super::scanner::{Reader, ends_word, is_blank, is_dash, is_double_quote, is_name_character};
use super::scanner::{is_newline, is_quote};
use crate::syntax::expression::{Expression, Statement};
use crate::syntax::{Command, Link, Part, Redirect, RedirectKind, Script, Word};

/// Keywords and built-ins of bash that name no command in PowerShell.
const BASH_WORDS: [&str; 12] =
    ["then", "fi", "done", "esac", "time", "export", "declare", "local", "eval", "exec", "source", "command"];

fn starts_bash_command(name: &Word) -> bool {
    matches!(name.0.first(), Some(Part::Bare(start)) if start.contains('=') || BASH_WORDS.contains(&start.as_str()))
}

impl Reader<'_> {
    /// Pipelines joined by `&&` and `||`, or an assignment.
    pub fn chain(&mut self) -> Script {
        let first = self.pipeline();
        let mut rest = Vec::new();
        while let Some(link) = self.link() {
            self.skip_lines();
            rest.push((link, self.pipeline()));
        }
        let chain = if rest.is_empty() { first } else { Script::Chain { first: Box::new(first), rest } };
        if self.cursor.eat("&") { Script::Background(Box::new(chain)) } else { chain }
    }

    fn link(&mut self) -> Option<Link> {
        self.skip_blanks();
        [("&&", Link::And), ("||", Link::Or)].into_iter().find_map(|(sign, link)| self.cursor.eat(sign).then_some(link))
    }

    fn pipeline(&mut self) -> Script {
        self.skip_blanks();
        let first = if self.at_expression() {
            let value = self.expression(true);
            if let Some(operator) = self.assignment_operator() {
                return self.assignment(value, operator);
            }
            self.value_stage(value)
        } else {
            self.command()
        };
        let mut stages = vec![first];
        while self.pipe().or_else(|| self.on_later_line(Self::pipe)).is_some() {
            self.skip_lines();
            stages.push(if self.at_expression() {
                self.valid = false;
                let value = self.expression(true);
                self.value_stage(value)
            } else {
                self.command()
            });
        }
        if stages.len() == 1 { stages.remove(0) } else { Script::Pipeline(stages) }
    }

    fn pipe(&mut self) -> Option<()> {
        (!self.cursor.rest().starts_with("||") && self.cursor.eat("|")).then_some(())
    }

    fn assignment(&mut self, target: Expression, operator: String) -> Script {
        use Expression::{Access, Cast, List, Output, Variable};
        self.valid &= matches!(target, Variable(_) | Access { .. } | Cast { .. } | List(_) | Output { .. });
        self.skip_lines();
        Statement::Assign { target, operator, value: self.nested(Self::statement) }.into()
    }

    /// An expression at the start of a pipeline. Words after it are an error, but commands inside them count.
    fn value_stage(&mut self, value: Expression) -> Script {
        let mut after = Command::default();
        self.arguments(&mut after);
        self.valid &= after.words.is_empty();
        self.looks_like_bash |= matches!(value, Expression::Block(_)) && !after.redirects.is_empty();
        let body = if after.words.is_empty() {
            value.into()
        } else {
            Expression::List([value].into_iter().chain(after.words.into_iter().map(Expression::Text)).collect()).into()
        };
        if after.redirects.is_empty() {
            return body;
        }
        Script::Redirected { body: Box::new(body), redirects: after.redirects }
    }

    fn command(&mut self) -> Script {
        let mut command = Command { line: self.cursor.line(), ..Command::default() };
        let dotted = self.cursor.peek() == Some('.')
            && self.cursor.second().is_some_and(|next| ends_word(next) || is_quote(next) || next == '$');
        let has_operator = dotted || (self.cursor.peek() == Some('&') && self.cursor.second() != Some('&'));
        if has_operator {
            self.cursor.take();
        }
        if self.at_command_end() {
            self.valid = false;
            return Script::NOTHING;
        }
        if dotted {
            command.words.push(Word(vec![Part::Bare(".".into())]));
        }
        if has_operator {
            command.words.push(self.argument().into());
        } else if matches!(self.cursor.peek(), Some('<' | '>')) {
            self.looks_like_bash = true;
        } else {
            let name = self.bare_word();
            self.looks_like_bash |= starts_bash_command(&name);
            command.words.push(name);
        }
        self.arguments(&mut command);
        Script::Command(command)
    }

    fn arguments(&mut self, command: &mut Command) {
        while !self.at_command_end() {
            if self.redirect(&mut command.redirects) {
                continue;
            }
            let word = self.verbatim().or_else(|| self.parameter()).unwrap_or_else(|| self.argument_list());
            command.words.push(word.into());
        }
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let descriptor = match self.cursor.rest().as_bytes() {
            [b'<', ..] => return self.bash_input(),
            [b'>', ..] | [b'*', b'>', ..] => 1,
            [digit @ b'1'..=b'6', b'>', ..] => u32::from(digit - b'0'),
            _ => return false,
        };
        let names_stream = self.cursor.take_while(|next| next != '>').len() == 1;
        self.cursor.take();
        if self.cursor.eat("&") {
            let target = self.cursor.take_while(|next| next.is_ascii_digit() || next == '-');
            self.valid &= names_stream && target == "1";
            redirects.push(Redirect { descriptor, kind: RedirectKind::Duplicate, target: Word::quoted(target) });
            return true;
        }
        let kind = if self.cursor.eat(">") { RedirectKind::Append } else { RedirectKind::Write };
        if self.at_command_end() {
            self.valid = false;
        } else {
            redirects.push(Redirect { descriptor, kind, target: self.argument().into() });
        }
        true
    }

    /// PowerShell has no `<`.
    fn bash_input(&mut self) -> bool {
        self.valid = false;
        self.looks_like_bash |= self.cursor.take_while(|next| next == '<').len() > 1;
        true
    }

    fn verbatim(&mut self) -> Option<Expression> {
        self.cursor.rest().strip_prefix("--%").filter(|after| after.chars().next().is_none_or(ends_word))?;
        self.cursor.eat("--%");
        self.cursor.take_while(is_blank);
        let (start, mut quoted) = (self.cursor.at, false);
        while (quoted || !(self.cursor.rest().starts_with('|') || self.cursor.rest().starts_with("&&")))
            && let Some(next) = self.cursor.take_if(|next| !is_newline(next))
        {
            quoted ^= is_double_quote(next);
        }
        Some(Expression::Verbatim(self.cursor.since(start).to_owned()))
    }

    fn parameter(&mut self) -> Option<Expression> {
        let after_dash = self.cursor.rest().strip_prefix(is_dash)?;
        let end = after_dash.find(|next| ends_word(next) || is_quote(next) || matches!(next, '.' | '[' | ':'));
        let (name, after) = after_dash.split_at(end.unwrap_or(after_dash.len()));
        if !name.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '?'))
            || after.starts_with(is_quote)
        {
            return None;
        }
        self.cursor.at = self.cursor.text.len() - after.len();
        let has_colon = self.cursor.eat(":");
        let value = (has_colon && !self.at_command_end()).then(|| Box::new(self.argument_list()));
        self.valid &= value.is_some() == has_colon;
        Some(Expression::Parameter { name: name.to_owned(), value })
    }

    fn argument_list(&mut self) -> Expression {
        let mut items = vec![self.argument()];
        while self.skip_blanks() == Some(',') {
            self.cursor.take();
            self.skip_lines();
            if self.at_command_end() {
                self.valid = false;
                break;
            }
            items.push(self.argument());
        }
        if items.len() == 1 { items.remove(0) } else { Expression::List(items) }
    }

    /// One value in argument mode, where text is a string unless it starts like an expression.
    pub fn argument(&mut self) -> Expression {
        let start = self.cursor.at;
        if self.at_string() || ["(", "{", "$(", "@(", "@{"].iter().any(|open| self.cursor.rest().starts_with(open)) {
            return self.primary();
        }
        let variable =
            self.variable('$').map(Expression::Variable).or_else(|| self.variable('@').map(Expression::Splat));
        let stands_alone = self.cursor.peek().is_none_or(|next| ends_word(next) || matches!(next, '.' | '['))
            || self.cursor.rest().starts_with("::");
        match variable {
            Some(variable) if stands_alone => {
                self.valid &= matches!(variable, Expression::Variable(_)) || self.cursor.peek().is_none_or(ends_word);
                return self.accesses(variable);
            }
            _ => self.cursor.at = start,
        }
        let is_lone_at = self.cursor.peek() == Some('@') && !self.cursor.second().is_some_and(is_name_character);
        let word = self.bare_word();
        self.valid &= self.cursor.at > start && !is_lone_at;
        Expression::Text(word)
    }
}
