//! The one tree that every language is lowered to.

use std::rc::Rc;

use super::expression::{Expression, Statement};

#[derive(Debug, Clone, PartialEq)]
pub enum Script {
    Command(Command),
    /// `export`, `local`, `declare`, `typeset` or `readonly`, whose assignments are not split into words.
    Declaration(Declaration),
    Sequence(Vec<Script>),
    /// `a && b || c`. Flat, so that a long list is not a deep tree.
    Chain {
        first: Box<Script>,
        rest: Vec<(Link, Script)>,
    },
    Pipeline(Vec<Script>),
    Not(Box<Script>),
    Subshell(Box<Script>),
    /// `a &` and `coproc a`.
    Background(Box<Script>),
    /// A compound command with redirects.
    Redirected {
        body: Box<Script>,
        redirects: Vec<Redirect>,
    },
    /// Each arm is a condition and its body.
    If {
        arms: Vec<(Script, Script)>,
        otherwise: Option<Box<Script>>,
    },
    /// Also `until`, with a negated condition, and `for ((;;))`.
    While {
        condition: Box<Script>,
        body: Box<Script>,
    },
    /// Also `select`. Without `in`, the list is `"$@"`.
    For {
        variable: String,
        list: Vec<Word>,
        body: Box<Script>,
    },
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function {
        name: String,
        body: Rc<Script>,
    },
    /// The words between `[[` and `]]`. Operators, `&&` and brackets included, are bare words of their own.
    Test(Vec<Word>),
    /// The text between `((` and `))`.
    Arithmetic(Word),
    /// A form that only PowerShell or cmd has.
    Statement(Box<Statement>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

/// A simple command. Without words it only assigns or redirects.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Command {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
    /// Counted from 1.
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Declaration {
    /// The program and every argument that is not an assignment.
    pub words: Vec<Word>,
    pub assignments: Vec<Assignment>,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    /// `+=`.
    pub appends: bool,
    pub value: Assigned,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Assigned {
    Word(Word),
    /// `(a b [key]=c)`: each item with its key, if it has one.
    Array(Vec<(Option<Word>, Word)>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: Script,
    pub end: ArmEnd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArmEnd {
    /// `;;`
    Stop,
    /// `;&`
    FallThrough,
    /// `;;&`
    TestNext,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Redirect {
    /// The descriptor, with the operator's default filled in. `&>` is lowered to `>` and `2>&1`.
    pub descriptor: u32,
    pub kind: RedirectKind,
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<` and `<>`.
    Read,
    /// `>` and `>|`.
    Write,
    Append,
    /// `>&` and `<&`: the target is a descriptor or `-`.
    Duplicate,
    /// A heredoc or here-string: the target is the input itself, with its last newline.
    Text,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word(pub Vec<Part>);

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    /// Unquoted text, in which `*`, `?` and `[` are live.
    Bare(String),
    /// Text with its quotes and escapes already removed.
    Quoted(String),
    /// `~` or `~name` where the shell expands it; the name is empty for `~`.
    Home(String),
    /// `{a,b}` or `{1..3}`: the word is repeated with each of these in this place.
    Braces(Vec<Word>),
    Parameter {
        parameter: Box<Parameter>,
        quoted: bool,
    },
    Substitution {
        body: Box<Script>,
        quoted: bool,
    },
    /// `<(body)`, or `>(body)` if the command `writes` to it.
    Process {
        body: Rc<Script>,
        writes: bool,
    },
    /// The text between `$((` and `))`.
    Arithmetic(Word),
    /// A PowerShell or cmd value.
    Expression(Box<Expression>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// A name, a number, or one of `@*#?$!-`.
    pub name: String,
    /// Between the brackets of `${a[...]}`.
    pub index: Option<Word>,
    /// `${!name}`, and `${!a[@]}` for the keys.
    pub indirect: bool,
    pub operation: Operation,
}

/// Words inside an operation keep their own quoting: in `"${x#*.}"` the `*` is [`Part::Bare`].
#[derive(Debug, Clone, PartialEq)]
pub enum Operation {
    None,
    /// `${#x}`
    Length,
    /// `${x:-word}` and its kin; `or_empty` is the colon.
    Fallback {
        kind: Fallback,
        or_empty: bool,
        word: Word,
    },
    /// `${x#pattern}`, `##`, `%` and `%%`.
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    Replace {
        which: Occurrence,
        pattern: Word,
        with: Word,
    },
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    /// `${x^}`, `^^`, `,` and `,,`.
    Case {
        upper: bool,
        all: bool,
    },
    /// zsh's `${f:h:t}`, as its letters.
    Modify(String),
    /// zsh's `${(s:,:)x}` and `${(f)x}` with their separator, and `${=x}`, which splits as bash does.
    Split(Option<String>),
    /// zsh's `${~x}`, whose value is a pattern.
    Glob,
    /// Any other. Its value is unknown, but substitutions in the word still run.
    Other(Word),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    /// `-`
    Default,
    /// `=`
    Assign,
    /// `?`
    Abort,
    /// `+`
    Alternative,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occurrence {
    First,
    All,
    Prefix,
    Suffix,
}

impl Script {
    pub const NOTHING: Self = Self::Sequence(Vec::new());
}

impl Word {
    pub fn quoted(text: impl Into<String>) -> Self {
        Self(vec![Part::Quoted(text.into())])
    }

    /// The text of a word that is one unquoted piece, as keywords and operators are.
    pub fn bare(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}

pub fn push_bare(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Bare(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => parts.push(Part::Bare(text.into())),
    }
}

pub fn push_quoted(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Quoted(last)) => last.push_str(text),
        _ => parts.push(Part::Quoted(text.into())),
    }
}

/// Text is joined to a last part of its own kind.
pub fn push(parts: &mut Vec<Part>, part: Part) {
    match part {
        Part::Bare(text) => push_bare(parts, &text),
        Part::Quoted(text) => push_quoted(parts, &text),
        other => parts.push(other),
    }
}
