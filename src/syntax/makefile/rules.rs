//! Rules, and the order in which their recipes run.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::functions::stem;
use super::variables::{Assignment, Variable};
use super::{Make, logical_lines, split_outside};
use crate::limits::Unjudged;
use crate::world::paths;

const PLANNED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Rules {
    all: Vec<Rule>,
    /// For each target, the places of the rules that name it.
    by_target: HashMap<String, Vec<usize>>,
    /// The targets with a `%`, and the places of their rules.
    patterns: Vec<(String, usize)>,
    /// The last rule still takes recipe lines.
    is_open: bool,
    visited: HashSet<String>,
    /// The pattern rules on the way to the target being built; make uses none twice.
    chain: Vec<usize>,
    planned_bytes: usize,
}

#[derive(Clone, Default)]
struct Rule {
    /// The `%.o` of `a.o b.o: %.o: %.c`.
    pattern: Option<Rc<str>>,
    prerequisites: Rc<str>,
    recipe: Rc<Vec<(u32, String)>>,
    /// `target: NAME = value`
    assignment: Option<Rc<str>>,
    /// Its recipe runs beside earlier ones, not in their place.
    adds: bool,
}

impl Rules {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }
}

/// All that the rules say of one target.
#[derive(Default)]
struct Plan {
    stem: String,
    prerequisites: Vec<String>,
    recipe: Vec<(u32, String)>,
    assignments: Vec<Rc<str>>,
}

impl Make<'_> {
    /// `rest` starts at the colon.
    pub fn rule(&mut self, targets: &str, rest: &str, recipe: Option<&str>) {
        let mut rule = Rule { adds: rest.starts_with("::") || self.is_uncertain, ..Rule::default() };
        let rest = rest.trim_start_matches(':').trim_start();
        if Assignment::of(rest).is_some() {
            rule.assignment = Some(rest.into());
        } else {
            let words = self.expand(split_outside(rest, b";").map_or(rest, |(words, _)| words));
            let (pattern, prerequisites) = words.split_once(':').unzip();
            (rule.pattern, rule.prerequisites) =
                (pattern.map(|it| it.trim().into()), prerequisites.unwrap_or(&words).into());
        }
        for target in self.expand(targets).split_whitespace() {
            self.add_target(target, rule.assignment.is_none());
        }
        self.rules.is_open = rule.assignment.is_none();
        self.rules.all.push(rule);
        if self.rules.is_open
            && split_outside(rest, b";").is_some()
            && let Some(recipe) = recipe
        {
            self.add_recipe_line(recipe);
        }
    }

    fn add_target(&mut self, target: &str, may_be_default: bool) {
        let place = self.rules.all.len();
        if target.contains('%') {
            return self.rules.patterns.push((target.into(), place));
        }
        self.rules.by_target.entry(target.into()).or_default().push(place);
        self.exports_all |= target == ".EXPORT_ALL_VARIABLES";
        if may_be_default && (!target.starts_with('.') || target.contains('/')) {
            self.variables.entry(".DEFAULT_GOAL".into()).or_insert_with(|| Variable::expanded(target));
        }
    }

    pub fn add_recipe_line(&mut self, text: &str) {
        let text = text.replace(&format!("\\\n{}", self.recipe_prefix()), "\\\n");
        if let Some(rule) = self.rules.all.last_mut() {
            Rc::make_mut(&mut rule.recipe).push((self.line, text));
        }
    }

    pub fn build(&mut self, target: &str, is_goal: bool) -> Result<(), Unjudged> {
        if !self.rules.visited.insert(target.into()) {
            return Ok(());
        }
        let chain = self.rules.chain.len();
        let plan = self.plan(target, is_goal)?;
        let assignments: Vec<_> = plan.assignments.iter().filter_map(|text| Assignment::of(text)).collect();
        let built = self.restoring(assignments.iter().map(|assignment| assignment.name.into()).collect(), |make| {
            assignments.iter().for_each(|&assignment| make.assign(assignment));
            for prerequisite in plan.prerequisites.iter().filter(|word| *word != "|") {
                make.nested(|make| make.build(prerequisite, false)).ok_or_else(Unjudged::too_nested)??;
            }
            make.run_recipe(target, &plan);
            Ok(())
        });
        self.rules.chain.truncate(chain);
        built
    }

    fn plan(&mut self, target: &str, is_goal: bool) -> Result<Plan, Unjudged> {
        let mut plan = Plan::default();
        for place in self.rules.by_target.get(target).cloned().unwrap_or_default() {
            let rule = self.rules.all[place].clone();
            self.apply(&rule, rule.pattern.as_ref().and_then(|pattern| stem(pattern, target)), &mut plan)?;
        }
        if plan.recipe.is_empty() && self.spend(self.rules.patterns.len()) {
            let Rules { all, by_target, patterns, chain, .. } = &self.rules;
            // A rule for every name would be used for source files too, which need none.
            let is_unheard_of = is_goal && !by_target.contains_key(target);
            let usable = |(pattern, place): &&(String, usize)| {
                (is_unheard_of || pattern != "%") && !all[*place].recipe.is_empty() && !chain.contains(place)
            };
            let matches = patterns.iter().filter(usable).filter_map(|(it, place)| Some((stem(it, target)?, *place)));
            if let Some((stem, place)) = matches.min_by_key(|(stem, _)| stem.len()) {
                self.rules.chain.push(place);
                self.apply(&self.rules.all[place].clone(), Some(stem), &mut plan)?;
            }
        }
        Ok(plan)
    }

    fn apply(&mut self, rule: &Rule, stem: Option<&str>, plan: &mut Plan) -> Result<(), Unjudged> {
        let words = rule.prerequisites.split_whitespace();
        let words: Vec<_> = words.map(|word| stem.map_or(word.into(), |stem| word.replacen('%', stem, 1))).collect();
        let texts = words.iter().chain(rule.recipe.iter().map(|(_, text)| text)).map(|text| text.len() + 1);
        self.charge_plan(texts.sum::<usize>() + rule.assignment.as_ref().map_or(0, |text| text.len()))?;
        plan.assignments.extend(rule.assignment.clone());
        if rule.recipe.is_empty() {
            plan.prerequisites.extend(words);
            return Ok(());
        }
        if !rule.adds {
            plan.recipe.clear();
        }
        plan.recipe.extend_from_slice(&rule.recipe);
        plan.prerequisites.splice(..0, words);
        plan.stem = stem.unwrap_or_default().into();
        Ok(())
    }

    fn run_recipe(&mut self, target: &str, plan: &Plan) {
        let Some(&(first_line, _)) = plan.recipe.first() else { return };
        self.target = target.into();
        let normal = plan.prerequisites.split(|word| word == "|").next().unwrap_or_default();
        let (all, first) = (normal.join(" "), normal.first().map_or("", String::as_str));
        let folder = target.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let automatic = [("@", target), ("@D", folder), ("@F", paths::file_name(target)), ("*", &plan.stem)];
        let inputs = [("<", first), ("^", &all), ("+", &all), ("?", &all)];
        let (exports, mut lines) = self.with_values(&[automatic, inputs].concat(), |make| {
            let exports = if make.spend(make.exported.len()) { make.exports() } else { String::new() };
            let expand = |(line, text): &(u32, String)| {
                make.line = *line;
                (*line, make.expand(text))
            };
            (exports, plan.recipe.iter().map(expand).collect::<Vec<_>>())
        });
        let is_one_shell = self.rules.by_target.contains_key(".ONESHELL");
        if is_one_shell {
            lines = vec![(first_line, lines.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n"))];
        }
        for (line, text) in lines {
            self.line = line;
            let commands: Vec<_> = logical_lines(&text).map(|(_, line)| without_marks(line)).collect();
            for shell in commands.chunks(if is_one_shell { commands.len() } else { 1 }) {
                let text = shell.iter().map(|&(command, _)| command).collect::<Vec<_>>().join("\n");
                let exports = if !text.is_empty() && self.spend(exports.len()) { &exports } else { "" };
                self.run(format!("{exports}{text}"), shell[0].1);
            }
        }
    }

    /// Many targets can share one long rule. Dropping any of it could hide a command, so too much is refused.
    fn charge_plan(&mut self, bytes: usize) -> Result<(), Unjudged> {
        self.rules.planned_bytes += bytes;
        if self.rules.planned_bytes > PLANNED_BYTES {
            return Err(Unjudged::TooLarge(format!("make would run more than {} MiB of recipes", PLANNED_BYTES >> 20)));
        }
        Ok(())
    }
}

/// A recipe line without the `@`, `+` and `-` before it, and whether `-` was among them.
pub fn without_marks(line: &str) -> (&str, bool) {
    let command = line.trim_start_matches(['@', '+', '-', ' ', '\t']);
    (command, line[..line.len() - command.len()].contains('-'))
}
