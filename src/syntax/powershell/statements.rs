//! Lists of statements, and control flow.

use super::scanner::{Reader, is_dash, is_name_character, is_newline};
use crate::syntax::Script;
use crate::syntax::expression::{Expression, Leave, Statement};

const KEYWORDS: [&str; 18] = [
    "if", "while", "do", "for", "foreach", "switch", "try", "trap", "function", "filter", "class", "enum", "using",
    "break", "continue", "return", "throw", "exit",
];

impl Reader<'_> {
    /// Statements up to the closing bracket, or to the end of the text.
    pub fn statements(&mut self, closer: Option<char>) -> Script {
        Script::Sequence(self.statements_of(closer, Self::statement))
    }

    pub fn statements_of(&mut self, closer: Option<char>, mut read: impl FnMut(&mut Self) -> Script) -> Vec<Script> {
        self.nested(|reader| {
            let mut statements = Vec::new();
            while reader.skip_separators().is_some_and(|next| Some(next) != closer) {
                let start = reader.cursor.at;
                statements.push(read(reader));
                if reader.cursor.at == start {
                    reader.valid = false;
                    reader.cursor.take();
                }
            }
            reader.valid &= reader.cursor.take() == closer;
            statements
        })
    }

    /// What stands after `(`, where only one pipeline may.
    pub fn round_brackets(&mut self) -> Script {
        let mut statements = self.statements_of(Some(')'), Self::statement);
        self.valid &= statements.len() == 1;
        if statements.len() == 1 { statements.remove(0) } else { Script::Sequence(statements) }
    }

    pub fn statement(&mut self) -> Script {
        if self.cursor.peek() == Some(':') && self.cursor.second().is_some_and(char::is_alphabetic) {
            self.cursor.take();
            self.cursor.take_while(is_name_character);
            self.skip_lines();
        }
        match self.keyword(&KEYWORDS) {
            None => self.chain(),
            Some("if") => self.conditional(),
            Some("while") => Script::While { condition: Box::new(self.condition()), body: Box::new(self.block()) },
            Some("do") => self.do_loop(),
            Some("for") => self.for_loop(),
            Some("foreach") => self.foreach_loop(),
            Some("switch") => self.switch(),
            Some("try") => self.try_catch(),
            Some("trap") => {
                Statement::Try { body: Script::NOTHING, handlers: vec![self.handler()], finally: None }.into()
            }
            Some("function") => self.function(false),
            Some("filter") => self.function(true),
            Some("class") => self.class(),
            Some("enum") => self.skip_through(|next| next == '}'),
            Some("using") => self.skip_through(|next| is_newline(next) || next == ';'),
            Some("break") => self.leave(Leave::Break),
            Some("continue") => self.leave(Leave::Continue),
            Some("return") => self.leave(Leave::Return),
            Some("throw") => self.leave(Leave::Throw),
            Some(_) => self.leave(Leave::Exit),
        }
    }

    pub fn block(&mut self) -> Script {
        if self.expect('{') { self.statements(Some('}')) } else { Script::NOTHING }
    }

    fn bracketed(&mut self) -> Script {
        if self.expect('(') { self.round_brackets() } else { Script::NOTHING }
    }

    fn condition(&mut self) -> Script {
        Statement::Test(self.bracketed()).into()
    }

    fn next_clause(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        self.on_later_line(|reader| reader.keyword(keywords))
    }

    fn conditional(&mut self) -> Script {
        let mut arms = vec![(self.condition(), self.block())];
        while self.next_clause(&["elseif"]).is_some() {
            arms.push((self.condition(), self.block()));
        }
        Script::If { arms, otherwise: self.next_clause(&["else"]).map(|_| Box::new(self.block())) }
    }

    fn do_loop(&mut self) -> Script {
        let body = self.block();
        let test = match self.next_clause(&["while", "until"]) {
            Some("while") => self.condition(),
            Some(_) => Script::Not(Box::new(self.condition())),
            None => {
                self.valid = false;
                return body;
            }
        };
        Script::While { condition: Box::new(Script::Sequence(vec![body, test])), body: Box::new(Script::NOTHING) }
    }

    fn for_loop(&mut self) -> Script {
        if !self.expect('(') {
            return Script::NOTHING;
        }
        let [start, test, step] = [(); 3].map(|()| {
            let clause = (!matches!(self.skip_lines(), Some(';' | ')'))).then(|| self.nested(Self::chain));
            self.accept(';');
            clause
        });
        self.expect(')');
        let test = test.unwrap_or_else(|| Expression::Variable("true".into()).into());
        let body = Script::Sequence([self.block()].into_iter().chain(step).collect());
        let turns = Script::While { condition: Box::new(Statement::Test(test).into()), body: Box::new(body) };
        Script::Sequence(start.into_iter().chain([turns]).collect())
    }

    fn foreach_loop(&mut self) -> Script {
        if !self.expect('(') {
            return Script::NOTHING;
        }
        self.skip_lines();
        let variable = self.variable('$').unwrap_or_default();
        self.skip_lines();
        self.valid &= self.cursor.eat("in") && !variable.is_empty();
        Statement::Each { variable, items: self.round_brackets(), body: self.block() }.into()
    }

    fn switch(&mut self) -> Script {
        let (mut comparison, mut file) = ("-eq", None);
        while self.skip_lines().is_some_and(is_dash) {
            self.cursor.take();
            match self.cursor.take_while(is_name_character).to_ascii_lowercase().get(..1) {
                Some("r") => comparison = "-match",
                Some("w") => comparison = "-like",
                Some("f") if self.skip_lines().is_some() => file = Some(self.argument()),
                _ => {}
            }
        }
        // The lines of a file are not worked out, which an operator that yields nothing known stands for.
        let lines = file.map(|file| Expression::Unary { operator: "-file".into(), operand: Box::new(file) }.into());
        let subject = lines.unwrap_or_else(|| self.bracketed());
        let mut arms = Vec::new();
        if self.expect('{') {
            self.statements_of(Some('}'), |reader| {
                let label = reader.keyword(&["default"]).is_none().then(|| reader.argument());
                arms.push((label, reader.block()));
                Script::NOTHING
            });
        }
        Statement::Switch { subject, comparison, arms }.into()
    }

    fn try_catch(&mut self) -> Script {
        let (body, mut handlers) = (self.block(), Vec::new());
        while self.next_clause(&["catch"]).is_some() {
            handlers.push(self.handler());
        }
        let finally = self.next_clause(&["finally"]).map(|_| self.block());
        self.valid &= finally.is_some() || !handlers.is_empty();
        Statement::Try { body, handlers, finally }.into()
    }

    fn handler(&mut self) -> Script {
        while self.skip_lines() == Some('[') {
            self.type_name();
            self.accept(',');
        }
        self.block()
    }

    fn leave(&mut self, how: Leave) -> Script {
        let has_value = !self.at_command_end() || self.cursor.peek() == Some('&');
        let value = has_value.then(|| match how {
            Leave::Break | Leave::Continue => self.argument().into(),
            Leave::Return | Leave::Throw | Leave::Exit => self.nested(Self::chain),
        });
        Statement::Leave { how, value }.into()
    }

    /// For declarations that run nothing.
    fn skip_through(&mut self, is_last: impl Fn(char) -> bool) -> Script {
        self.cursor.take_while(|next| !is_last(next));
        self.cursor.take();
        Script::NOTHING
    }
}
