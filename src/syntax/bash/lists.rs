//! Joins commands by the precedence of the operators between them, into trees that stay flat.

use crate::syntax::{Link, Script};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    Pipe,
    And,
    Or,
    /// `;` or a newline.
    Then,
    Background,
}

#[derive(Default)]
pub struct List {
    statements: Vec<Script>,
    first: Option<Script>,
    rest: Vec<(Link, Script)>,
    link: Option<Link>,
    stages: Vec<Script>,
    is_negated: bool,
}

impl List {
    /// Negates the pipeline that the next command belongs to.
    pub fn negate(&mut self) {
        self.is_negated = !self.is_negated;
    }

    pub fn push(&mut self, command: Script, join: Join) {
        if join == Join::Pipe {
            return self.stages.push(command);
        }
        let pipeline = self.end_pipeline(command);
        match self.link {
            Some(link) => self.rest.push((link, pipeline)),
            None => self.first = Some(pipeline),
        }
        match join {
            Join::And => self.link = Some(Link::And),
            Join::Or => self.link = Some(Link::Or),
            _ => self.end_statement(join),
        }
    }

    fn end_pipeline(&mut self, mut last: Script) -> Script {
        if !self.stages.is_empty() {
            self.stages.push(last);
            last = Script::Pipeline(std::mem::take(&mut self.stages));
        }
        if std::mem::take(&mut self.is_negated) { Script::Not(Box::new(last)) } else { last }
    }

    fn end_statement(&mut self, join: Join) {
        self.link = None;
        let Some(mut statement) = self.first.take() else { return };
        if !self.rest.is_empty() {
            statement = Script::Chain { first: Box::new(statement), rest: std::mem::take(&mut self.rest) };
        }
        self.statements.push(if join == Join::Background {
            Script::Background(Box::new(statement))
        } else {
            statement
        });
    }

    /// An operator with nothing after it is dropped.
    pub fn finish(mut self) -> Script {
        match self.stages.pop() {
            Some(last) => self.push(last, Join::Then),
            None => self.end_statement(Join::Then),
        }
        match <[Script; 1]>::try_from(self.statements) {
            Ok([only]) => only,
            Err(statements) => Script::Sequence(statements),
        }
    }
}
