//! The rules in force: the built-in guards, and what the policy files add and change.

pub mod built_in;

use crate::limits::Unjudged;
use crate::programs::{Invocation, Programs};
use crate::schema::Rule;
use crate::world::Context;

/// What a finding leads to. Combining levels is taking the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Ask,
    Block,
}

/// The default is the built-in guards alone.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub(crate) programs: Programs,
}

impl Policy {
    /// Reads the organisation's, the user's and the project's files.
    pub fn load(_context: &Context) -> Result<Self, Unjudged> {
        Ok(Self::default())
    }

    /// The rules whose words the command matches, each with the name of its guard.
    pub(crate) fn matching<'a>(&'a self, call: &'a Invocation) -> impl Iterator<Item = (&'a str, &'a Rule)> {
        let rules = built_in::rules_for(&call.program).iter().map(|(guard, rule)| (guard.as_str(), rule));
        rules.filter(|(_, rule)| fires(rule, call))
    }

    /// What a finding of this rule leads to, for this command in this folder, after any exception.
    pub(crate) fn level(&self, _guard: &str, _rule: &str, _call: &Invocation, _folder: &str) -> Level {
        Level::Block
    }
}

fn fires(rule: &Rule, call: &Invocation) -> bool {
    rule.patterns.iter().any(|pattern| call.matches(pattern))
        && !rule.unless.iter().any(|pattern| call.holds(pattern))
        && !call.is_inert()
}
