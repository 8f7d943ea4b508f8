//! Builds the script from its tokens and the extent of each compound command.
//!
//! Where there is no extent this is the reading of last resort: reserved words only separate commands, and all run.

use std::iter::{Enumerate, Peekable};
use std::rc::Rc;
use std::vec::IntoIter;

use super::lists::{Join, List};
use super::tokens::{Divider, Opener, Prefix, Token};
use crate::limits::with_stack;
use crate::syntax::{ArmEnd, CaseArm, Part, Redirect, Script, Word};

/// The end of the outermost list, which no reserved word stops.
const NO_END: usize = usize::MAX;

pub fn build(tokens: Vec<Token>, compound_ends: Vec<Option<usize>>, depth: usize) -> Script {
    Builder { tokens: tokens.into_iter().enumerate().peekable(), ends: compound_ends.into_iter() }.list(NO_END, depth)
}

struct Builder {
    tokens: Peekable<Enumerate<IntoIter<Token>>>,
    ends: IntoIter<Option<usize>>,
}

impl Builder {
    fn next_if(&mut self, wanted: impl FnOnce(usize, &Token) -> bool) -> Option<Token> {
        self.tokens.next_if(|(place, token)| wanted(*place, token)).map(|(_, token)| token)
    }

    /// Stops before the reserved word that ends the list, or after the token at `end`.
    fn list(&mut self, end: usize, depth: usize) -> Script {
        let mut list = List::default();
        let mut prefix = None;
        let mut is_adrift = false;
        let ends_list = |token: &Token| end != NO_END && matches!(token, Token::Divide(_) | Token::Close(_));
        while let Some(token) = self.next_if(|place, token| place <= end && !ends_list(token)) {
            let command = match token {
                Token::Prefix(Prefix::Not) => {
                    list.negate();
                    continue;
                }
                Token::Prefix(other) => {
                    prefix = Some(other);
                    continue;
                }
                Token::Command(command) if is_adrift && leaves_shell(&command) => Script::Subshell(Box::new(command)),
                Token::Command(command) => command,
                Token::Open(opener) if let Some(end) = self.ends.next().flatten() => {
                    with_stack(depth, || self.compound(opener, end, depth + 1))
                }
                stray => {
                    (prefix, is_adrift) = (None, true);
                    let Some(words) = words_of(stray) else { continue };
                    words
                }
            };
            let command = prefixed(prefix.take(), redirected(command, self.redirects(end)));
            match self.next_if(|place, token| place <= end && matches!(token, Token::Join(_))) {
                Some(Token::Join(join)) => list.push(command, join),
                _ => list.push(command, Join::Then),
            }
        }
        list.finish()
    }

    fn redirects(&mut self, end: usize) -> Vec<Redirect> {
        let mut redirects = Vec::new();
        while let Some(Token::Redirect(redirect)) =
            self.next_if(|place, token| place <= end && matches!(token, Token::Redirect(_)))
        {
            redirects.push(redirect);
        }
        redirects
    }

    fn compound(&mut self, opener: Opener, end: usize, depth: usize) -> Script {
        let first = self.list(end, depth);
        let mut sections = Vec::new();
        while let Some(token) = self.next_if(|place, _| place <= end) {
            if let Token::Divide(divider) = token {
                sections.push((divider, self.list(end, depth)));
            }
        }
        compound(opener, first, sections)
    }
}

/// `first` follows the opener, and each of the `sections` a divider.
fn compound(opener: Opener, first: Script, mut sections: Vec<(Divider, Script)>) -> Script {
    let mut last = || sections.pop().map(|(_, body)| Box::new(body));
    match opener {
        Opener::Brace if matches!(first, Script::Sequence(_)) => first,
        Opener::Brace => Script::Sequence(vec![first]),
        Opener::Parenthesis => Script::Subshell(Box::new(first)),
        Opener::While | Opener::Until => {
            let condition = if matches!(opener, Opener::Until) { Script::Not(Box::new(first)) } else { first };
            Script::While { condition: Box::new(condition), body: last().unwrap_or_else(|| Box::new(Script::NOTHING)) }
        }
        Opener::For(variable, list) => Script::For { variable, list, body: last().unwrap_or_else(|| Box::new(first)) },
        Opener::Count(expressions) => counting(expressions, last().map_or(first, |body| *body)),
        Opener::If => conditional(first, sections),
        Opener::Case(subject) => case(subject, sections),
    }
}

fn counting([start, mut test, step]: [Word; 3], body: Script) -> Script {
    if test.0.is_empty() {
        test.0.push(Part::Bare("1".into()));
    }
    let body = Box::new(Script::Sequence(vec![body, Script::Arithmetic(step)]));
    Script::Sequence(vec![
        Script::Arithmetic(start),
        Script::While { condition: Box::new(Script::Arithmetic(test)), body },
    ])
}

fn conditional(first: Script, sections: Vec<(Divider, Script)>) -> Script {
    let (mut arms, mut otherwise) = (Vec::new(), None);
    let mut condition = Some(first);
    for (divider, script) in sections {
        match divider {
            Divider::Elif => condition = Some(script),
            Divider::Then => arms.push((condition.take().unwrap_or(Script::NOTHING), script)),
            _ => otherwise = Some(Box::new(script)),
        }
    }
    Script::If { arms, otherwise }
}

fn case(subject: Word, sections: Vec<(Divider, Script)>) -> Script {
    let mut arms: Vec<CaseArm> = Vec::new();
    for (divider, body) in sections {
        match (divider, arms.last_mut()) {
            (Divider::Patterns(patterns), _) => arms.push(CaseArm { patterns, body, end: ArmEnd::Stop }),
            (Divider::ArmEnd(end), Some(arm)) => arm.end = end,
            _ => {}
        }
    }
    Script::Case { subject, arms }
}

fn redirected(command: Script, redirects: Vec<Redirect>) -> Script {
    match command {
        _ if redirects.is_empty() => command,
        Script::Command(mut simple) => {
            simple.redirects = redirects;
            Script::Command(simple)
        }
        compound => Script::Redirected { body: Box::new(compound), redirects },
    }
}

fn prefixed(prefix: Option<Prefix>, command: Script) -> Script {
    match prefix {
        Some(Prefix::Function(name)) => Script::Function { name, body: Rc::new(command) },
        Some(Prefix::Coprocess) => Script::Background(Box::new(command)),
        Some(Prefix::Not) | None => command,
    }
}

/// What is left of a reserved word in the reading of last resort: the substitutions in its words.
fn words_of(token: Token) -> Option<Script> {
    Some(match token {
        Token::Open(Opener::For(variable, list)) => Script::For { variable, list, body: Box::new(Script::NOTHING) },
        Token::Open(Opener::Count(words)) => Script::Sequence(words.map(Script::Arithmetic).into()),
        Token::Open(Opener::Case(subject)) => Script::Test(vec![subject]),
        Token::Divide(Divider::Patterns(words)) => Script::Test(words),
        Token::Redirect(redirect) => Script::Redirected { body: Box::new(Script::NOTHING), redirects: vec![redirect] },
        _ => return None,
    })
}

/// Cut loose from its condition or function, such a command would hide all that follows it.
fn leaves_shell(command: &Script) -> bool {
    let Script::Command(command) = command else { return false };
    matches!(command.words.first().and_then(Word::bare), Some("exit" | "return" | "exec" | "logout"))
}
