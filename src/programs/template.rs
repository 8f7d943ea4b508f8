//! Picks words out of a command by a template such as `$-C|$1 $2..` (see `docs/rules.md`).

use super::invocation::Invocation;
use crate::text::Arg;

/// The template that stands for the program's input. Only the trace can fill it.
pub const STDIN: &str = "$stdin";

impl Invocation {
    /// Each word of the template adds what the first of its choices that yields anything yields.
    pub fn pick(&self, template: &str) -> Vec<Arg> {
        let first_found =
            |word: &str| word.split('|').map(|choice| self.pick_one(choice)).find(|found| !found.is_empty());
        template.split_ascii_whitespace().filter_map(first_found).flatten().collect()
    }

    fn pick_one(&self, choice: &str) -> Vec<Arg> {
        if choice.starts_with(['-', '/'])
            && let Some((option, rest)) = choice.split_once('?')
        {
            return if self.has(option) { self.pick_one(rest) } else { Vec::new() };
        }
        let Some(selector) = choice.strip_prefix('$') else { return vec![choice.into()] };
        let operands = self.operands().cloned();
        match selector {
            "0" => vec![self.words[0].rsplit(['/', '\\']).next().unwrap_or_default().into()],
            "@" => operands.collect(),
            "*" => self.words[1..].to_vec(),
            "last" => operands.rev().take(1).collect(),
            "init" => operands.take(self.operands().len().saturating_sub(1)).collect(),
            "--" => operands.skip(self.operands_before_dashes().unwrap_or(usize::MAX)).collect(),
            setting if let Some((option, key)) = setting.split_once(':') => {
                self.values(option).filter_map(|setting| value_of(key, setting)).map(Arg::from).collect()
            }
            option if option.starts_with(['-', '/']) => self.values(option).cloned().collect(),
            key if key.ends_with('=') => {
                self.operands().filter_map(|word| word.strip_prefix(key)).map(Arg::from).collect()
            }
            place => {
                let (number, count) = place.strip_suffix("..").map_or((place, 1), |number| (number, usize::MAX));
                let Ok(number @ 1..) = number.parse::<usize>() else { return Vec::new() };
                operands.skip(number - 1).take(count).collect()
            }
        }
    }
}

/// The value in `key=value` or `key value`, with the key in any letter case.
fn value_of<'a>(key: &str, setting: &'a str) -> Option<&'a str> {
    let (written, value) = setting.split_once(['=', ' '])?;
    written.eq_ignore_ascii_case(key).then_some(value)
}
