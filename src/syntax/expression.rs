//! The parts of the tree that only PowerShell and cmd have.
//!
//! A PowerShell [`super::Command`] is always a call, so `&` is dropped; `.` stays as its first word. A cmd command
//! has one word, its whole line, since every Windows program splits its own.

use std::ops::Range;
use std::rc::Rc;

use super::{Part, Script, Word};

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    /// A string: the text of each part, joined.
    Text(Word),
    /// As it is written.
    Number(String),
    /// The name, with any scope or drive: `x`, `script:x`, `env:PATH`.
    Variable(String),
    /// `a, b`
    List(Vec<Expression>),
    /// `@{ key = value }`
    Table(Vec<(Expression, Script)>),
    Block(Block),
    /// `(a)`, `$(a; b)`, or `@(a; b)`, which is always a list.
    Output {
        body: Script,
        as_list: bool,
    },
    /// `[name]`
    Type(String),
    /// `[name]operand`
    Cast {
        name: String,
        operand: Box<Expression>,
    },
    /// Operators are in lower case, with a plain dash.
    Unary {
        operator: String,
        operand: Box<Expression>,
    },
    /// Operators of one precedence, from left to right. Flat, so that a long sum is not a deep tree.
    Operations {
        first: Box<Expression>,
        rest: Vec<(String, Expression)>,
    },
    /// `a.b[c]::d()`
    Access {
        target: Box<Expression>,
        path: Vec<Access>,
    },
    /// Among a command's words: `-name` or `-name:value`.
    Parameter {
        name: String,
        value: Option<Box<Expression>>,
    },
    /// Among a command's words: `@name`.
    Splat(String),
    /// Among a command's words: the text after `--%`.
    Verbatim(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Access {
    Index(Expression),
    Property(Expression),
    Method { name: Expression, arguments: Vec<Expression>, line: u32 },
}

/// `{ body }`
#[derive(Debug, Clone)]
pub struct Block {
    pub body: Rc<Script>,
    pub(super) source: Rc<str>,
    pub(super) span: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Statement {
    /// An expression whose value is output.
    Value(Expression),
    /// `operator` is what stands before the `=`.
    Assign {
        target: Expression,
        operator: String,
        value: Script,
    },
    /// Succeeds if what the script outputs is true.
    Test(Script),
    /// `foreach ($variable in items) { body }`
    Each {
        variable: String,
        items: Script,
        body: Script,
    },
    /// `comparison` is the operator that tries an arm. The default arm has no label.
    Switch {
        subject: Script,
        comparison: &'static str,
        arms: Vec<(Option<Expression>, Script)>,
    },
    /// Also `trap`, with an empty body.
    Try {
        body: Script,
        handlers: Vec<Script>,
        finally: Option<Script>,
    },
    Leave {
        how: Leave,
        value: Option<Script>,
    },
    /// The first statement of a function, block or file that declares parameters.
    Parameters(Vec<Declared>),
    /// `process { body }`, which runs for each item of the input.
    Process(Script),
    /// A batch file or cmd line. cmd fills in `%NAME%` once for each line, before it runs any of it.
    Lines(Vec<Line>),
    /// cmd's `for OPTIONS %variable in (set) do body`.
    Loop {
        options: String,
        variable: char,
        set: String,
        body: Script,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Break,
    Continue,
    Return,
    Throw,
    Exit,
}

/// One parameter in `param(...)`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Declared {
    pub name: String,
    pub is_switch: bool,
    pub is_mandatory: bool,
    /// `ValueFromPipeline`
    pub takes_input: bool,
    pub default: Option<Expression>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Line {
    /// In lower case, without the colon.
    Label(String),
    Run(Script),
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

impl Block {
    pub fn new(body: Rc<Script>, text: &str) -> Self {
        Self { body, source: text.into(), span: 0..text.len() }
    }
    /// What stands between the braces.
    pub fn text(&self) -> &str {
        &self.source[self.span.clone()]
    }
}

impl Expression {
    pub(super) fn literal(text: impl Into<String>) -> Self {
        Self::Text(Word::quoted(text))
    }

    pub fn as_literal(&self) -> Option<&str> {
        if let Self::Text(word) = self { word.as_literal() } else { None }
    }
}

impl From<Statement> for Script {
    fn from(statement: Statement) -> Self {
        Self::Statement(Box::new(statement))
    }
}

impl From<Expression> for Script {
    fn from(expression: Expression) -> Self {
        Statement::Value(expression).into()
    }
}

impl From<Expression> for Word {
    fn from(expression: Expression) -> Self {
        match expression {
            Expression::Text(word) => word,
            other => Self(vec![Part::Expression(Box::new(other))]),
        }
    }
}

impl Script {
    /// The expression that is the whole of this script.
    pub fn expression(&self) -> Option<&Expression> {
        match self {
            Self::Sequence(scripts) if scripts.len() == 1 => scripts[0].expression(),
            Self::Statement(statement) if let Statement::Value(value) = &**statement => Some(value),
            _ => None,
        }
    }
}

impl Word {
    /// The text of a word that is one quoted piece.
    pub fn as_literal(&self) -> Option<&str> {
        if let [Part::Quoted(text)] = self.0.as_slice() { Some(text) } else { None }
    }
    /// The expression that is the whole of this word.
    pub fn expression(&self) -> Option<&Expression> {
        match self.0.as_slice() {
            [Part::Expression(expression)] => Some(expression),
            _ => None,
        }
    }
}
