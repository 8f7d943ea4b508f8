//! The commands on which a rule says that it must, and must not, fire.

use std::sync::Arc;

use super::{OWN_RULES, Policy, PolicyFile};
use crate::syntax::Shell;

/// An example is bash unless it starts with `PS> `.
pub fn example(text: &str) -> (&str, Shell) {
    text.strip_prefix("PS> ").map_or((text, Shell::Bash), |command| (command, Shell::Powershell))
}

impl Policy {
    /// A line for each example in the files that its rule gets wrong, whatever the levels and exceptions.
    /// `findings` judges a command, and returns the `GUARD/RULE` of each finding.
    pub fn wrong_examples(&self, findings: impl Fn(&str, Shell, &Self) -> Vec<String>) -> Vec<String> {
        let mut strict = Self::default();
        for file in &self.files {
            strict.add(Arc::new(PolicyFile { levels: Vec::new(), exceptions: Vec::new(), ..PolicyFile::clone(file) }));
        }
        let mut lines = Vec::new();
        for (file, rule) in self.files.iter().flat_map(|file| file.rules.iter().map(move |rule| (file, rule))) {
            let name = format!("{OWN_RULES}/{}", rule.id);
            for (examples, must_fire, does) in [(&rule.blocks, true, "does not block"), (&rule.passes, false, "blocks")]
            {
                for (command, shell) in examples.iter().map(|text| example(text)) {
                    if findings(command, shell, &strict).contains(&name) != must_fire {
                        lines.push(format!("{}: {name} {does} `{command}`", file.path.display()));
                    }
                }
            }
        }
        lines
    }
}
