//! What `cut`, `sort`, `awk`, `grep` and `sed` make of text, in their plainest uses. `None` is any other use.

use regex_lite::Regex;

use crate::programs::Invocation;
use crate::text::is_known;
use crate::trace::regex::compiled;

/// In a longer line, finding every match may take quadratic time, so `sed` is taken to change only the first.
const GLOBAL_LINE_BYTES: usize = 256;

/// `cut -d: -f2` and `-f2-`.
pub fn cut(call: &Invocation, text: &str) -> Option<String> {
    let (delimiter, fields) = (call.value("-d").map_or("\t", |delimiter| delimiter), call.value("-f")?);
    let (first, count) = fields.strip_suffix('-').map_or((&***fields, 1), |first| (first, usize::MAX));
    let skipped = first.parse::<usize>().ok()?.checked_sub(1)?;
    let kept = |line: &str| match line.contains(delimiter) {
        true => Vec::from_iter(line.split(delimiter).skip(skipped).take(count)).join(delimiter) + "\n",
        false => format!("{line}\n"),
    };
    is_known(delimiter).then(|| text.lines().map(kept).collect())
}

pub fn sort(call: &Invocation, text: &str) -> Option<String> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    if call.has("-u") {
        lines.dedup();
    }
    (call.switches.len() == usize::from(call.has("-u"))).then(|| lines.iter().flat_map(|line| [line, "\n"]).collect())
}

/// What `awk '{ print $2 }'` makes of each line of its input.
pub fn awk_field(call: &Invocation) -> Option<impl Fn(&str) -> String + use<>> {
    let program = call.operands().next().filter(|_| call.words.len() == 2)?.replace(' ', "");
    let skipped = program.strip_prefix("{print$")?.strip_suffix('}')?.parse::<usize>().ok()?.checked_sub(1)?;
    Some(move |line: &str| format!("{}\n", line.split_whitespace().nth(skipped).unwrap_or_default()))
}

/// A line that is only partly known may match or not, and so is kept.
pub fn grep(call: &Invocation, pattern: &str, text: &str) -> Option<String> {
    let regex = posix_regex(call, pattern)?;
    Some(
        text.split_inclusive('\n')
            .filter(|line| !is_known(line) || regex.is_match(line.trim_end_matches('\n')) != call.has("-v"))
            .collect(),
    )
}

/// One `s` command. `can_copy` says whether so much text may still be built.
pub fn sed(call: &Invocation, program: &str, text: &str, can_copy: &dyn Fn(usize) -> bool) -> Option<String> {
    let rest = program.strip_prefix('s')?;
    let ["", pattern, with, flags @ ("" | "g")] = Vec::from_iter(rest.split(rest.chars().next()?))[..] else {
        return None;
    };
    let (regex, with) = (posix_regex(call, pattern)?, replacement(with));
    let changed = |line: &str| {
        let count = if flags == "g" && line.len() <= GLOBAL_LINE_BYTES { regex.find_iter(line).count() } else { 1 };
        can_copy(with.len() * (count + line.len())).then(|| format!("{}\n", regex.replacen(line, count, &with)))
    };
    text.lines().map(changed).collect()
}

/// Without `-E`, a backslash gives these signs their meaning instead of taking it away.
fn posix_regex(call: &Invocation, pattern: &str) -> Option<Regex> {
    let is_reversed = |sign: char| !call.has("-E") && "(){}|+?".contains(sign);
    let extended = rewritten(
        pattern,
        |sign, is_escaped| {
            if is_escaped != is_reversed(sign) { format!("\\{sign}") } else { sign.into() }
        },
    );
    compiled(&extended, call.has("-i"))
}

/// sed's `&` and `\1`, as the regex library writes them.
fn replacement(with: &str) -> String {
    rewritten(with, |sign, is_escaped| match (sign, is_escaped) {
        ('&', false) => "${0}".into(),
        ('0'..='9', true) => format!("${{{sign}}}"),
        ('n', true) => "\n".into(),
        ('$', _) => "$$".into(),
        _ => sign.into(),
    })
}

/// `write` is given each character, and whether a backslash stood before it.
fn rewritten(text: &str, write: impl Fn(char, bool) -> String) -> String {
    let mut characters = text.chars();
    let next = || match characters.next()? {
        '\\' => Some(write(characters.next()?, true)),
        plain => Some(write(plain, false)),
    };
    std::iter::from_fn(next).collect()
}
