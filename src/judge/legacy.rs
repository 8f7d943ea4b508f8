//! The first judge: shlex on the first simple command, against the rules that need no condition.
//!
//! Nothing can lift its block, so it abstains unless that command is plain words. Golden cases pin its verdicts.

use crate::policy::Policy;
use crate::policy::built_in::has_unconditional_rule;
use crate::programs::{Invocation, program_name};
use crate::schema::Rule;
use crate::text::Arg;

const GUARDS: [&str; 3] = ["reboot", "control-loss", "gh-body-file"];
/// Expansions, escapes, brackets, comments and redirects: shlex does not read them as the shell does.
const NOT_PLAIN: &[u8] = b"$`\\()[]{}<>*?~#!";

pub fn first_command(text: &str, policy: &Policy) -> Option<Invocation> {
    let text = text.trim_start();
    let end = text.bytes().position(|byte| b";&|\n".contains(&byte) || NOT_PLAIN.contains(&byte));
    let (command, rest) = text.split_at(end.unwrap_or(text.len()));
    if rest.starts_with("&>") || rest.bytes().next().is_some_and(|byte| NOT_PLAIN.contains(&byte)) {
        return None;
    }
    let program = shlex::Shlex::new(command).next().filter(|word| has_unconditional_rule(&program_name(word)))?;
    // A separator inside quotes leaves an open quote here, which shlex refuses.
    let words = shlex::split(command)?;
    // A relative path is probably a script of the project's, whatever its name, and `=` makes an assignment.
    let is_program = !program.contains('=') && (!program.contains('/') || is_system_path(&program));
    is_program.then(|| policy.programs.read(words.into_iter().map(Arg::from).collect()))
}

pub fn fired<'a>(call: &'a Invocation, policy: &'a Policy) -> impl Iterator<Item = (&'a str, &'a Rule)> {
    policy.matching(call).filter(|(guard, rule)| GUARDS.contains(guard) && rule.when.is_none())
}

fn is_system_path(program: &str) -> bool {
    ["/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"].iter().any(|folder| program.starts_with(folder))
}
