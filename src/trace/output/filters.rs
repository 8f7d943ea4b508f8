//! What `cut`, `sort`, `awk` and `grep` make of text, in their plainest uses. `None` is any other use.

use crate::programs::{Invocation, LineFilter};
use crate::text::{Text, is_known};
use crate::trace::budget::Allowance;
use crate::trace::regex::Search;

/// `cut -d: -f2` and `-f2-`.
pub fn cut(call: &Invocation, text: &str) -> Option<String> {
    let delimiter: char = call.value("-d").map_or(Some("\t"), |delimiter| delimiter.known())?.parse().ok()?;
    let fields = call.value("-f")?;
    let (first, count) = fields.strip_suffix('-').map_or((&***fields, 1), |first| (first, usize::MAX));
    let skipped = first.parse::<usize>().ok()?.checked_sub(1)?;
    let kept = |line: &str| {
        if !line.contains(delimiter) {
            return format!("{line}\n");
        }
        Vec::from_iter(line.split(delimiter).skip(skipped).take(count)).join(&delimiter.to_string()) + "\n"
    };
    Some(text.split_terminator('\n').map(kept).collect())
}

/// Each order that the lines may get: by their bytes, or as most locales have it, by their letters in any case.
pub fn sort(call: &Invocation, text: &str) -> Vec<Text> {
    let joined = |lines: &[&str]| Text::from(lines.iter().flat_map(|line| [line, "\n"]).collect::<String>());
    let mut lines = Vec::from_iter(text.split_terminator('\n'));
    lines.sort_unstable();
    if call.has("-u") {
        lines.dedup();
    }
    let mut orders = vec![joined(&lines)];
    lines.sort_by_cached_key(|line| line.to_lowercase().replace(|sign: char| !sign.is_alphanumeric(), ""));
    orders.push(joined(&lines));
    orders.dedup();
    orders
}

/// What `awk '{ print $2 }'` makes of each line of its input, with or without one sign for `-F`.
pub fn awk_field(call: &Invocation) -> Option<impl Fn(&str) -> String + use<>> {
    if !call.has_only("-F") || call.operands().len() != 1 {
        return None;
    }
    let program = call.operands().next()?;
    let field = ["{", "print", "$"].iter().try_fold(&*program.text, |rest, start| rest.trim().strip_prefix(start))?;
    let skipped = field.strip_suffix('}')?.trim().parse::<usize>().ok()?.checked_sub(1)?;
    let separator = match call.value("-F") {
        Some(sign) => Some(sign.parse().ok().filter(char::is_ascii_punctuation)?),
        None => None,
    };
    Some(move |line: &str| {
        let field = match separator {
            Some(sign) => line.split(sign).nth(skipped),
            None => line.split([' ', '\t']).filter(|field| !field.is_empty()).nth(skipped),
        };
        format!("{}\n", field.unwrap_or_default())
    })
}

/// A line that is only partly known may match or not, and so is kept.
pub fn grep(call: &Invocation, text: &str, work: &Allowance) -> Option<String> {
    if !call.words.iter().all(|word| work.affords_reading(word)) {
        return None;
    }
    let LineFilter { regex, keeps_matches } = LineFilter::of(call)?;
    let search = Search::with(regex, work);
    let mut kept = String::new();
    for line in text.split_terminator('\n') {
        if !is_known(line) || search.is_match(line)? == keeps_matches {
            kept.extend([line, "\n"]);
        }
    }
    Some(kept)
}
