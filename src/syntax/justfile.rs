//! The shell text that `just` would run. A value that is more than one string or name is unknown.

use std::collections::{HashMap, HashSet};

use super::Recipe;
use super::makefile::{logical_lines, without_marks};
use crate::limits::{NESTING, Unjudged};
use crate::text::Hole;

/// Bytes of values that may be filled in. Past this, they are unknown and only literal text is left.
const FILLED_BYTES: usize = 4 << 20;
/// What each line and parameter counts as besides, in a rule that runs again.
const REPEATED_LINE_BYTES: usize = 128;

/// `name parameters: dependencies`, and the indented lines below it.
#[derive(Clone, Default)]
struct Rule<'a> {
    parameters: Vec<&'a str>,
    dependencies: &'a str,
    lines: Vec<(u32, &'a str)>,
    has_run: bool,
}

impl Rule<'_> {
    fn size(&self) -> usize {
        let pieces = self.lines.iter().map(|(_, text)| text).chain(&self.parameters).chain([&self.dependencies]);
        pieces.map(|piece| piece.len() + REPEATED_LINE_BYTES).sum()
    }
}

#[derive(Default)]
struct Just<'a> {
    rules: HashMap<&'a str, Rule<'a>>,
    first: Option<&'a str>,
    aliases: HashMap<&'a str, &'a str>,
    variables: HashMap<String, String>,
    exported: Vec<&'a str>,
    /// Each rule that has run, with its arguments.
    visited: HashSet<(String, Vec<String>)>,
    filled_bytes: usize,
    recipes: Vec<Recipe>,
}

/// The files that `import 'path'` and `import? 'path'` name.
pub fn imports(justfile: &str) -> impl Iterator<Item = &str> {
    let paths = justfile.lines().filter_map(|line| line.strip_prefix("import"));
    paths.filter_map(|path| path.trim_start_matches(['?', ' ']).strip_prefix(['\'', '"'])?.split(['\'', '"']).next())
}

/// `operands` are `name=value` words, then each recipe with its arguments.
pub fn recipes(justfile: &str, operands: &[&str]) -> Result<Vec<Recipe>, Unjudged> {
    let text = super::as_saved_on_unix(justfile);
    let mut just = Just::default();
    let overrides: Vec<_> = operands.iter().map_while(|word| word.split_once('=')).collect();
    let mut words: Vec<String> = operands[overrides.len()..].iter().map(|word| word.to_string()).collect();
    just.variables.extend(overrides.into_iter().map(|(name, value)| (name.into(), value.into())));
    just.read(&text);
    if words.is_empty() {
        words.extend(just.first.map(String::from));
    }
    let mut words = words.into_iter();
    while let Some(name) = words.next() {
        just.run(&name, &mut words, 0)?;
    }
    Ok(just.recipes)
}

impl<'a> Just<'a> {
    fn read(&mut self, text: &'a str) {
        let mut open = None;
        for (number, line) in logical_lines(text) {
            if line.starts_with([' ', '\t']) {
                if let Some(rule) = open.and_then(|name| self.rules.get_mut(name)) {
                    rule.lines.push((number, line.trim_start()));
                }
            } else if !line.is_empty() {
                open = self.statement(line);
            }
        }
    }

    /// Returns the name of the rule that the line starts, if it starts one.
    fn statement(&mut self, line: &'a str) -> Option<&'a str> {
        if line.starts_with(['#', '[']) {
            return None;
        }
        let (header, rest) = line.split_once(outside_quotes(':'))?;
        if let Some(expression) = rest.strip_prefix('=') {
            let name = header.split_whitespace().next_back()?;
            if header.starts_with("alias ") {
                self.aliases.insert(name, expression.trim());
            } else {
                let value = self.value(expression, &HashMap::new());
                // The command line's value wins.
                self.variables.entry(name.into()).or_insert(value);
                if header.starts_with("export ") {
                    self.exported.push(name);
                }
            }
            return None;
        }
        let mut words = header.trim_start_matches('@').split(outside_quotes(' ')).filter(|word| !word.is_empty());
        let name = words.next()?;
        self.first.get_or_insert(name);
        // Rules of one name are for different systems, and each of them counts.
        let rule = self.rules.entry(name).or_default();
        (rule.parameters, rule.dependencies) = (words.collect(), rest);
        Some(name)
    }

    fn run(&mut self, name: &str, arguments: &mut dyn Iterator<Item = String>, depth: usize) -> Result<(), Unjudged> {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        let Some(rule) = self.rules.get_mut(name).filter(|rule| !rule.has_run || self.filled_bytes < FILLED_BYTES)
        else {
            return Ok(());
        };
        self.filled_bytes += if std::mem::replace(&mut rule.has_run, true) { rule.size() } else { 0 };
        let rule = rule.clone();
        let bound: Vec<_> = rule.parameters.iter().map(|parameter| self.bound(parameter, arguments)).collect();
        if !self.visited.insert((name.into(), bound.iter().map(|(_, value)| value.clone()).collect())) {
            return Ok(());
        }
        if depth == NESTING {
            return Err(Unjudged::too_nested());
        }
        let given = bound.into_iter().collect();
        for mut dependency in dependencies(rule.dependencies) {
            let name = dependency.remove(0);
            let passed: Vec<_> = dependency.iter().map(|expression| self.value(expression, &given)).collect();
            self.run(name, &mut passed.into_iter(), depth + 1)?;
        }
        let lines: Vec<_> = rule.lines.iter().map(|&(line, text)| (line, self.filled(text, &given))).collect();
        let exports = self.exports(&rule, &given);
        let recipe = |line, text: &str, may_fail| Recipe {
            target: name.into(),
            text: format!("{exports}{text}"),
            line,
            may_fail,
        };
        match lines.first().filter(|(_, first)| first.starts_with("#!")) {
            Some((line, interpreter)) if interpreter.split(' ').any(|word| word.ends_with("sh")) => {
                let script: Vec<_> = lines.iter().map(|(_, text)| text.as_str()).collect();
                self.recipes.push(recipe(*line, &script.join("\n"), false));
            }
            Some(_) => {}
            None => self.recipes.extend(lines.iter().map(|(line, text)| {
                let (command, may_fail) = without_marks(text);
                recipe(*line, command, may_fail)
            })),
        }
        Ok(())
    }

    /// The name and value of `name`, `name=default`, or `*name` and `+name`, which take all arguments that are left.
    fn bound(&mut self, parameter: &'a str, arguments: &mut dyn Iterator<Item = String>) -> (&'a str, String) {
        let (name, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
        let taken: Vec<_> = arguments.take(if name.starts_with(['*', '+']) { usize::MAX } else { 1 }).collect();
        let value = if taken.is_empty() { self.value(default, &HashMap::new()) } else { taken.join(" ") };
        (name.trim_start_matches(['*', '+', '$']), value)
    }

    /// Shell text that sets what `export name := value` and `$parameter` put in the environment of each line.
    fn exports(&mut self, rule: &Rule, given: &HashMap<&str, String>) -> String {
        let parameters = rule.parameters.iter().filter_map(|parameter| parameter.split('=').next()?.split_once('$'));
        let mut exports = String::new();
        for name in self.exported.iter().copied().chain(parameters.map(|(_, name)| name)) {
            let value = given.get(name).or_else(|| self.variables.get(name)).map_or("", String::as_str);
            self.filled_bytes += (name.len() + value.len() + REPEATED_LINE_BYTES) * (rule.lines.len() + 1);
            if self.filled_bytes >= FILLED_BYTES {
                break;
            }
            exports += &format!("export {name}={}; ", shlex::try_quote(value).unwrap_or_default());
        }
        exports
    }

    /// The line with each `{{ expression }}` worked out.
    fn filled(&mut self, mut line: &str, given: &HashMap<&str, String>) -> String {
        let mut filled = String::new();
        while let Some((before, after)) = line.split_once("{{")
            && let Some((expression, rest)) = after.split_once("}}")
        {
            filled.extend([before, &self.value(expression, given)]);
            line = rest;
        }
        filled + line
    }

    fn value(&mut self, expression: &str, given: &HashMap<&str, String>) -> String {
        let expression = expression.trim();
        let string = |quote| expression.strip_prefix(quote)?.strip_suffix(quote).filter(|text| !text.contains(quote));
        let named = given.get(expression).or_else(|| self.variables.get(expression)).map(String::as_str);
        let value = named.or_else(|| string('"')).or_else(|| string('\''));
        self.filled_bytes += value.map_or(0, str::len);
        match value {
            Some(value) if self.filled_bytes < FILLED_BYTES => value.into(),
            _ => Hole::UNKNOWN.into(),
        }
    }
}

/// Each `name` or `(name arguments)`, as its words.
fn dependencies(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let stretches = text.split('#').next().unwrap_or_default().split(['(', ')']).enumerate();
    let calls = stretches.flat_map(|(place, stretch)| match stretch.split_whitespace() {
        words if place % 2 == 1 => vec![words.collect()],
        names => names.map(|name| vec![name]).collect(),
    });
    calls.filter(|words: &Vec<&str>| !words.is_empty())
}

/// A pattern for a sign that stands outside quotes.
fn outside_quotes(sign: char) -> impl FnMut(char) -> bool {
    let mut quoted = false;
    move |character| {
        quoted ^= matches!(character, '"' | '\'');
        character == sign && !quoted
    }
}
