//! Functions, classes, parameters and the bodies that have them.

use std::rc::Rc;

use super::scanner::{Reader, ends_word, is_name_character};
use crate::syntax::Script;
use crate::syntax::expression::{Declared, Expression, Statement};

const NAMED_BLOCKS: [&str; 5] = ["begin", "process", "end", "clean", "dynamicparam"];

impl Reader<'_> {
    /// A whole script, or the inside of a function or script block.
    pub fn body(&mut self, closer: Option<char>) -> Script {
        Script::Sequence(self.statements_of(closer, |reader| {
            let start = reader.cursor.at;
            reader.skip_attributes();
            let has_what_if = reader.cursor.since(start).to_lowercase().contains("supportsshouldprocess");
            match reader.keyword(&["param"]).or_else(|| reader.keyword(&NAMED_BLOCKS)) {
                Some("param") if reader.accept('(') => reader.parameters(has_what_if),
                Some("process") if reader.skip_lines() == Some('{') => Statement::Process(reader.block()).into(),
                Some(_) if reader.skip_lines() == Some('{') => reader.block(),
                Some(_) => {
                    reader.cursor.at = start;
                    reader.statement()
                }
                None => reader.statement(),
            }
        }))
    }

    /// `[CmdletBinding()]` and its like, which differ from a type by their round bracket.
    fn skip_attributes(&mut self) {
        let is_name = |next| is_name_character(next) || next == '.';
        while self.cursor.rest().strip_prefix('[').is_some_and(|name| name.trim_start_matches(is_name).starts_with('('))
        {
            self.type_name();
            self.skip_lines();
        }
    }

    fn parameters(&mut self, has_what_if: bool) -> Script {
        let mut declared = self.bracketed_list(Self::declared);
        if has_what_if {
            // `-WhatIf` is this name shortened, so it sets the preference that the cmdlets inside obey.
            let name = "WhatIfPreference".to_owned();
            let default = Some(Expression::Variable(name.clone()));
            declared.push(Declared { name, is_switch: true, default, ..Declared::default() });
        }
        Statement::Parameters(declared).into()
    }

    fn declared(&mut self) -> Declared {
        let (start, mut is_switch) = (self.cursor.at, false);
        while self.skip_lines() == Some('[') {
            let name = self.type_name();
            is_switch |= name == "switch" || name.ends_with("switchparameter");
        }
        let attributes = self.cursor.since(start).to_lowercase().replace(' ', "");
        let is_on = |key: &str| attributes.contains(key) && !attributes.contains(&format!("{key}=$false"));
        let name = self.variable('$').unwrap_or_default();
        self.valid &= !name.is_empty();
        let default = (self.accept('=') && self.skip_lines().is_some()).then(|| self.expression(false));
        Declared { name, is_switch, is_mandatory: is_on("mandatory"), takes_input: is_on("valuefrompipeline"), default }
    }

    /// A filter is a function whose whole body runs for each item of its input.
    pub fn function(&mut self, is_filter: bool) -> Script {
        self.skip_lines();
        let name = self.cursor.take_while(|next| !ends_word(next));
        self.definition(name.rsplit(':').next().unwrap_or(name).to_lowercase(), is_filter)
    }

    fn definition(&mut self, name: String, is_filter: bool) -> Script {
        let parameters = self.accept('(').then(|| self.parameters(false));
        // A constructor may call its base class's.
        if self.accept(':') && self.skip_lines().is_some() && self.cursor.eat("base") && self.expect('(') {
            self.bracketed_list(|reader| reader.expression(false));
        }
        if !self.expect('{') {
            return Script::NOTHING;
        }
        let mut body = self.body(Some('}'));
        if is_filter {
            body = Statement::Process(body).into();
        }
        if let Some(parameters) = parameters {
            body = Script::Sequence(vec![parameters, body]);
        }
        Script::Function { name, body: Rc::new(body) }
    }

    /// Each method becomes a function whose name starts with a dot.
    pub fn class(&mut self) -> Script {
        self.cursor.take_while(|next| !matches!(next, '{' | ';'));
        Script::Sequence(if self.expect('{') { self.statements_of(Some('}'), Self::class_member) } else { Vec::new() })
    }

    fn class_member(&mut self) -> Script {
        loop {
            if self.skip_lines() == Some('[') {
                self.type_name();
            } else if self.keyword(&["static", "hidden"]).is_none() {
                break;
            }
        }
        match self.cursor.take_while(is_name_character) {
            "" => self.chain(),
            name => self.definition(format!(".{}", name.to_lowercase()), false),
        }
    }
}
