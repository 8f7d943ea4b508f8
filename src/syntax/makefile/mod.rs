//! The shell text that GNU make would run for some goals.
//!
//! Every target is taken to be out of date, and both branches of a condition that cannot be decided are read.

mod functions;
mod reader;
mod rules;
mod variables;

use std::collections::{HashMap, HashSet};

use self::rules::Rules;
pub(super) use self::rules::without_marks;
use self::variables::Variable;
use super::Recipe;
use crate::limits::{NESTING, Unjudged, with_stack};

/// Bytes that expanding variables may read and write. Past this, they are unknown and only literal text is left.
const EXPANDED_BYTES: usize = 8 << 20;

/// What `make` is asked to do.
pub struct Request<'a> {
    pub makefile: &'a str,
    /// Goals and `NAME=value` words, as on the command line.
    pub operands: &'a [&'a str],
    pub folder: &'a str,
    pub environment: &'a dyn Fn(&str) -> Option<String>,
    pub include: &'a dyn Fn(&str) -> Option<String>,
}

pub fn recipes(request: &Request) -> Result<Vec<Recipe>, Unjudged> {
    let mut make = Make::new(request);
    let (overrides, mut goals): (Vec<&str>, Vec<&str>) = request.operands.iter().partition(|word| word.contains('='));
    make.start(&overrides, &goals);
    make.read(request.makefile, None);
    let default_goal = make.variable(".DEFAULT_GOAL").map(|goal| make.expand(&goal.text)).unwrap_or_default();
    if goals.is_empty() {
        goals.extend(default_goal.split_whitespace());
    }
    for goal in goals {
        make.build(goal, true)?;
    }
    Ok(make.recipes)
}

struct Make<'a> {
    request: &'a Request<'a>,
    variables: HashMap<String, Variable>,
    exported: Vec<String>,
    exports_all: bool,
    rules: Rules,
    included: HashSet<String>,
    recipes: Vec<Recipe>,
    /// The target being built, and the line being read or run.
    target: String,
    line: u32,
    /// In a branch that may not be taken.
    is_uncertain: bool,
    /// `$(error ...)` was surely reached.
    has_stopped: bool,
    bytes_left: usize,
    depth: usize,
}

impl<'a> Make<'a> {
    fn new(request: &'a Request) -> Self {
        Self {
            request,
            variables: HashMap::new(),
            exported: Vec::new(),
            exports_all: false,
            rules: Rules::default(),
            included: HashSet::new(),
            recipes: Vec::new(),
            target: String::new(),
            line: 1,
            is_uncertain: false,
            has_stopped: false,
            bytes_left: EXPANDED_BYTES,
            depth: 0,
        }
    }

    fn run(&mut self, text: String, may_fail: bool) {
        if !self.has_stopped && !text.trim().is_empty() {
            self.recipes.push(Recipe { target: self.target.clone(), text, line: self.line, may_fail });
        }
    }

    /// Whether the budget allows so much more work.
    fn spend(&mut self, bytes: usize) -> bool {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.bytes_left > 0
    }

    /// `None` if that is too deep, as it is for a variable that refers to itself.
    fn nested<T>(&mut self, descend: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= NESTING {
            return None;
        }
        self.depth += 1;
        let result = with_stack(self.depth, || descend(self));
        self.depth -= 1;
        Some(result)
    }
}

/// Splits at the first of `signs` that lies outside every `$(...)`, and keeps the sign in the second half.
fn split_outside<'t>(text: &'t str, signs: &[u8]) -> Option<(&'t str, &'t str)> {
    let mut open = 0_usize;
    let place = text.bytes().position(|byte| {
        let is_found = open == 0 && signs.contains(&byte);
        match byte {
            b'(' | b'{' => open += 1,
            b')' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        is_found
    })?;
    Some(text.split_at(place))
}

/// The first word, and the rest without the space before it.
fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// The lines of `text`, each with its number and with those that it continues onto.
pub(super) fn logical_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let (mut rest, mut next_number) = (Some(text), 1);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let is_continued = |end: usize| text[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        let end = memchr::memchr_iter(b'\n', text.as_bytes()).find(|&end| !is_continued(end));
        rest = end.map(|end| &text[end + 1..]);
        let (number, line) = (next_number, &text[..end.unwrap_or(text.len())]);
        next_number += line.bytes().fold(1, |count, byte| count + u32::from(byte == b'\n'));
        Some((number, line))
    })
}
