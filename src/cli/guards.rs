//! `guards`: the rules, and what the policy in force makes of each.

use std::io::{self, Write};

use super::saved::words;
use super::style::{BAD, CAUTION, FAINT, GOOD, STRONG};
use super::{Outcome, Status};
use crate::judge::UNJUDGED;
use crate::policy::{Exception, OWN_RULES, PROTECT, READBACK, built_in, names};
use crate::redact::for_display;
use crate::schema::{Guard, Rule};
use crate::{Context, Level, Policy};

/// Keeps a rule on one line of a list.
const EXAMPLE_CHARS: usize = 70;
/// Longer than any built-in text, so that only a policy file's is ever cut.
const TEXT_CHARS: usize = 2000;

#[derive(clap::Args)]
pub struct Args {
    /// A guard, or one rule as GUARD/RULE, to describe in full
    name: Option<String>,
    /// List every rule of every guard
    #[arg(long, conflicts_with = "name")]
    all: bool,
}

pub fn run(args: &Args) -> Outcome {
    let policy = Policy::load(&Context::new(std::env::current_dir()?))?;
    if args.name.as_deref() == Some(READBACK) {
        writeln!(anstream::stdout(), "{READBACK}: {}", if policy.reads_back() { "on" } else { "off" })?;
        return Ok(Status::Fine);
    }
    if args.name.as_deref().is_some_and(|name| names::split(name).0 == UNJUDGED) {
        writeln!(
            anstream::stdout(),
            "{UNJUDGED}: A call that cannot be judged. It always blocks, and the block says why."
        )?;
        return Ok(Status::Fine);
    }
    let mut guards = built_in::guards();
    guards.extend(own_guard(&policy));
    if let Some(name) = &args.name {
        names::check_among(name, policy.files(), &[])?;
        guards.iter_mut().for_each(|guard| guard.rules.retain(|rule| names::covers(name, &guard.name, &rule.id)));
        guards.retain(|guard| !guard.rules.is_empty());
        if guards.is_empty() {
            return Err("no policy file defines a rule".into());
        }
    }
    let mut out = anstream::stdout().lock();
    if args.name.is_none() && !args.all {
        summarise(&mut out, &guards, &policy)?;
        return Ok(Status::Fine);
    }
    for guard in &guards {
        writeln!(out, "{STRONG}{}{STRONG:#}: {}", guard.name, guard.summary)?;
        match args.name {
            Some(_) => guard.rules.iter().try_for_each(|rule| describe(&mut out, guard, rule, &policy))?,
            None => list(&mut out, guard, &policy)?,
        }
    }
    if args.name.is_none() {
        writeln!(out, "{FAINT}`shellwarden guards GUARD` or `GUARD/RULE` tells more.{FAINT:#}")?;
    }
    Ok(Status::Fine)
}

/// A line for each guard, and one for each rule that the policy treats otherwise than the rest of its guard.
fn summarise(out: &mut impl Write, guards: &[Guard], policy: &Policy) -> io::Result<()> {
    let width = guards.iter().map(|guard| guard.name.len()).max().unwrap_or_default();
    for guard in guards {
        let levels: Vec<Level> = guard.rules.iter().map(|rule| policy.level_of(&guard.name, &rule.id)).collect();
        let count = |level: &Level| (levels.iter().filter(|other| *other == level).count(), *level);
        let usual = levels.iter().copied().max_by_key(count).unwrap_or_else(|| policy.level_of(&guard.name, ""));
        // What follows a colon is detail.
        let summary = for_display(guard.summary.split(": ").next().unwrap_or_default(), TEXT_CHARS);
        writeln!(out, "{} {STRONG}{:width$}{STRONG:#}  {summary}", styled(usual), guard.name)?;
        for (rule, &level) in guard.rules.iter().zip(&levels) {
            let excepted = exception_count(policy, guard, rule);
            if level != usual || exceptions(policy, guard, rule).any(|exception| exception.guard != guard.name) {
                writeln!(out, "{}   {}/{}{excepted}", styled(level), guard.name, rule.id)?;
            }
        }
    }
    let rules: usize = guards.iter().map(|guard| guard.rules.len()).sum();
    writeln!(
        out,
        "\n{FAINT}`shellwarden guards GUARD` or `GUARD/RULE` tells more, and `--all` lists the {rules} rules.{FAINT:#}"
    )
}

/// The rules of the policy files, if there are any.
fn own_guard(policy: &Policy) -> Option<Guard> {
    let rules: Vec<Rule> = policy.files().iter().flat_map(|file| file.rules.clone()).collect();
    let summary = "The rules of the policy files".into();
    (!rules.is_empty()).then(|| Guard { name: OWN_RULES.into(), summary, rules, ..Guard::default() })
}

fn list(out: &mut impl Write, guard: &Guard, policy: &Policy) -> io::Result<()> {
    let width = guard.rules.iter().map(|rule| rule.id.chars().count()).max().unwrap_or_default();
    for rule in &guard.rules {
        let example = rule.blocks.iter().chain(rule.patterns.iter()).next().map_or("", String::as_str);
        let exceptions = exception_count(policy, guard, rule);
        let (level, example) = (level(policy, guard, rule), for_display(example, EXAMPLE_CHARS));
        writeln!(out, "  {level} {:width$}  {FAINT}{example}{FAINT:#}{exceptions}", rule.id)?;
    }
    writeln!(out)
}

fn describe(out: &mut impl Write, guard: &Guard, rule: &Rule, policy: &Policy) -> io::Result<()> {
    writeln!(out, "\n{} {STRONG}{}/{}{STRONG:#}", level(policy, guard, rule), guard.name, rule.id)?;
    let mut field = |label: &str, texts: &[String]| {
        texts.iter().filter(|text| !text.is_empty()).enumerate().try_for_each(|(index, text)| {
            let label = if index == 0 { label } else { "" };
            writeln!(out, "  {FAINT}{label:8}{FAINT:#}{}", for_display(text, TEXT_CHARS))
        })
    };
    field("Why", std::slice::from_ref(&rule.reason))?;
    field("Instead", std::slice::from_ref(&rule.instead))?;
    // Examples say more than the built-in patterns, which are long.
    if guard.name == OWN_RULES {
        field("Match", &rule.patterns)?;
        field("Unless", &rule.unless)?;
    }
    if guard.name == PROTECT {
        let entries = policy.protected(&rule.id).map(|(name, layer)| format!("{name} ({layer})"));
        field("Covers", &entries.collect::<Vec<_>>())?;
    }
    field("Blocks", &rule.blocks)?;
    field("Passes", &rule.passes)?;
    field("Except", &exceptions(policy, guard, rule).map(Exception::scope).collect::<Vec<_>>())
}

fn level(policy: &Policy, guard: &Guard, rule: &Rule) -> String {
    styled(policy.level_of(&guard.name, &rule.id))
}

fn exception_count(policy: &Policy, guard: &Guard, rule: &Rule) -> String {
    match exceptions(policy, guard, rule).count() {
        0 => String::new(),
        count => format!(" ({})", words::count(count, "exception")),
    }
}

fn styled(level: Level) -> String {
    let style = match level {
        Level::Block => GOOD,
        Level::Ask | Level::Save | Level::Warn => CAUTION,
        Level::Off => BAD,
    };
    format!("{style}{:5}{style:#}", level.to_string())
}

/// Those of a project that is not trusted have no effect.
fn exceptions<'a>(policy: &'a Policy, guard: &'a Guard, rule: &'a Rule) -> impl Iterator<Item = &'a Exception> {
    let all = policy.files().iter().filter(|file| file.may_loosen()).flat_map(|file| &file.exceptions);
    all.filter(|exception| names::covers(&exception.guard, &guard.name, &rule.id))
}
