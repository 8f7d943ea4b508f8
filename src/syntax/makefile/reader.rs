//! Reads a makefile's lines: conditions, directives, assignments and rules.

use super::variables::{Assignment, is_known};
use super::{Make, first_word, logical_lines, split_outside};
use crate::syntax::as_saved_on_unix;

/// One `if ... else ... endif`.
#[derive(Clone, Copy)]
struct Condition {
    is_read: bool,
    /// No later branch can be taken.
    is_settled: bool,
    /// A test so far, here or further out, could not be decided.
    is_uncertain: bool,
}

impl Make<'_> {
    /// `place` is the line to which all of `text` is ascribed, if it is not the makefile itself.
    pub fn read(&mut self, text: &str, place: Option<u32>) {
        let text = as_saved_on_unix(text);
        let outermost = Condition { is_read: true, is_settled: true, is_uncertain: self.is_uncertain };
        let mut conditions = Vec::new();
        let mut lines = logical_lines(&text).map(|(number, line)| (place.unwrap_or(number), line));
        while let Some((number, line)) = lines.next() {
            let Condition { is_read, is_uncertain, .. } = *conditions.last().unwrap_or(&outermost);
            (self.line, self.is_uncertain) = (number, is_uncertain);
            if self.rules.is_open()
                && let Some(recipe) = line.strip_prefix(self.recipe_prefix())
            {
                if is_read {
                    self.add_recipe_line(recipe);
                }
                continue;
            }
            let statement = without_comment(line);
            if statement.is_empty() || self.condition(&statement, &mut conditions, outermost) {
                continue;
            }
            if let Some(header) = Assignment::defined(&statement) {
                let body = definition(lines.by_ref().map(|(_, line)| line));
                if is_read {
                    self.assign(Assignment { text: &body, ..header });
                }
            } else if is_read {
                self.rules.close();
                self.statement(&statement, line);
            }
        }
        self.rules.close();
        self.is_uncertain = outermost.is_uncertain;
    }

    /// What starts a line of a recipe.
    pub fn recipe_prefix(&self) -> char {
        self.variables.get(".RECIPEPREFIX").and_then(|prefix| prefix.text.chars().next()).unwrap_or('\t')
    }

    /// Whether the statement is part of a condition.
    fn condition(&mut self, statement: &str, conditions: &mut Vec<Condition>, outermost: Condition) -> bool {
        let (before, test) = match first_word(statement) {
            ("endif", _) => {
                conditions.pop();
                return true;
            }
            ("else", test) => (conditions.pop().unwrap_or(outermost), test),
            (word, _) if matches!(word.split('(').next(), Some("ifeq" | "ifneq" | "ifdef" | "ifndef")) => {
                let outer = *conditions.last().unwrap_or(&outermost);
                (Condition { is_settled: !outer.is_read, ..outer }, statement)
            }
            _ => return false,
        };
        let holds = if before.is_settled { Some(false) } else { self.holds(test) };
        conditions.push(Condition {
            is_read: holds != Some(false),
            is_settled: before.is_settled || holds == Some(true),
            is_uncertain: before.is_uncertain || holds.is_none(),
        });
        true
    }

    fn holds(&mut self, test: &str) -> Option<bool> {
        let (keyword, operands) = test.split_at(test.find([' ', '\t', '(']).unwrap_or(test.len()));
        let operands = operands.trim();
        let is_met = match keyword {
            "" => true,
            "ifdef" | "ifndef" => {
                let name = self.expand(operands);
                let text = self.variable(&name).map(|variable| variable.text).unwrap_or_default();
                if !is_known(&name) || !crate::text::is_known(&text) {
                    return None;
                }
                !text.is_empty()
            }
            _ => {
                let (left, right) = compared(operands)?;
                let (left, right) = (self.expand(left), self.expand(right));
                if !is_known(&left) || !is_known(&right) {
                    return None;
                }
                left == right
            }
        };
        Some(is_met != keyword.starts_with("ifn"))
    }

    /// `line` is the statement as written, since a recipe after `;` keeps its `#`.
    fn statement(&mut self, statement: &str, line: &str) {
        if let Some(assignment) = Assignment::of(statement) {
            return self.assign(assignment);
        }
        match first_word(statement) {
            ("include" | "-include" | "sinclude", names) => {
                self.expand(names).split_whitespace().for_each(|name| self.include(name));
            }
            ("export", "") => self.exports_all = true,
            ("export", names) => {
                let names = self.expand(names);
                self.exported.extend(names.split_whitespace().map(String::from));
            }
            ("undefine", name) => _ = self.variables.remove(name),
            ("unexport" | "vpath", _) => {}
            _ => match split_outside(statement, b":") {
                Some((targets, rest)) => {
                    self.rule(targets, rest, split_outside(line, b";").map(|(_, recipe)| &recipe[1..]))
                }
                None => _ = self.expand(statement),
            },
        }
    }

    fn include(&mut self, name: &str) {
        if is_known(name)
            && self.included.insert(name.into())
            && let Some(text) = (self.request.include)(name)
        {
            self.nested(|make| make.read(&text, Some(make.line)));
        }
    }
}

fn without_comment(line: &str) -> String {
    let joined = line.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ");
    let mut statement = String::new();
    let mut rest = &*joined;
    while let Some((code, comment)) = split_outside(rest, b"#") {
        let Some(code) = code.strip_suffix('\\') else {
            rest = code;
            break;
        };
        statement.extend([code, "#"]);
        rest = &comment[1..];
    }
    statement.push_str(rest.trim_end());
    statement
}

/// The lines up to the `endef` that matches.
fn definition<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut open = 1;
    let inside = lines.take_while(|line| {
        match first_word(line.trim_start()).0 {
            "define" => open += 1,
            "endef" => open -= 1,
            _ => {}
        }
        open > 0
    });
    inside.collect::<Vec<_>>().join("\n")
}

/// The two sides of `(a,b)` or `"a" "b"`.
fn compared(operands: &str) -> Option<(&str, &str)> {
    if let Some(inside) = operands.strip_prefix('(') {
        let (left, right) = split_outside(inside.strip_suffix(')')?, b",")?;
        return Some((left.trim(), right[1..].trim()));
    }
    let quoted = |text: &'_ str| text.chars().next().filter(|quote| matches!(quote, '"' | '\''));
    let (left, rest) = operands.get(1..)?.split_once(quoted(operands)?)?;
    let rest = rest.trim_start();
    Some((left, rest.get(1..)?.strip_suffix(quoted(rest)?)?))
}
