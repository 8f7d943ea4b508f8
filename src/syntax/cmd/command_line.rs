//! A Windows program gets its arguments as one line of text. These are the ways of making and splitting it.

use std::borrow::Cow;
use std::iter;

/// Splits a line as the C runtime does, and so as nearly every program does: `\"` is a quote.
pub fn arguments(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut characters = line.trim_start().chars().peekable();
    while characters.peek().is_some() {
        let (mut word, mut quoted) = (String::new(), false);
        loop {
            let backslashes = iter::from_fn(|| characters.next_if_eq(&'\\')).count();
            let next = characters.next();
            word.extend(iter::repeat_n('\\', if next == Some('"') { backslashes / 2 } else { backslashes }));
            match next {
                Some('"') if backslashes % 2 == 1 || (quoted && characters.next_if_eq(&'"').is_some()) => {
                    word.push('"')
                }
                Some('"') => quoted = !quoted,
                Some(character) if quoted || !matches!(character, ' ' | '\t') => word.push(character),
                _ => break,
            }
        }
        words.push(word);
        while characters.next_if(|next| matches!(next, ' ' | '\t')).is_some() {}
    }
    words
}

/// Splits a line as cmd's own commands do: a quote only groups, and a backslash escapes nothing.
pub fn plain_words(line: &str) -> Vec<String> {
    let mut quoted = false;
    let parts = line.split(|character: char| {
        quoted ^= character == '"';
        !quoted && (character.is_whitespace() || matches!(character, ',' | ';'))
    });
    parts.filter(|part| !part.is_empty()).map(|part| part.replace('"', "")).collect()
}

/// The first word without its quotes, and the rest of the line.
pub fn first_word(line: &str) -> (String, &str) {
    let (line, mut quoted) = (line.trim_start(), false);
    let end = line.find(|character: char| {
        quoted ^= character == '"';
        !quoted && character.is_whitespace()
    });
    let (word, rest) = line.split_at(end.unwrap_or(line.len()));
    (word.replace('"', ""), rest)
}

/// An argument as PowerShell puts it in a line for cmd: in quotes if it has a space outside its own, which stay as
/// they are.
pub fn quote(argument: &str) -> Cow<'_, str> {
    let has_bare_space = argument.split('"').step_by(2).any(|outside| outside.contains(char::is_whitespace));
    if has_bare_space { format!("\"{argument}\"").into() } else { argument.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_and_built_ins_split_differently() {
        for (line, by_program, by_cmd) in [
            (r#"a  "b c" d"#, &["a", "b c", "d"][..], &["a", "b c", "d"][..]),
            (r#"\"C:\my app\""#, &[r#""C:\my"#, r#"app""#], &[r"\C:\my app\"]),
            (r#""C:\x\" y"#, &[r#"C:\x" y"#], &[r"C:\x\", "y"]),
            (r#""a\\" "" "b""c" d,e"#, &[r"a\", "", r#"b"c"#, "d,e"], &[r"a\\", "", "bc", "d", "e"]),
        ] {
            assert_eq!(arguments(line), by_program, "{line}");
            assert_eq!(plain_words(line), by_cmd, "{line}");
        }
    }
}
