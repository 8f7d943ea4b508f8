//! What `echo` and `printf` print.

use crate::text::{Arg, Hole};

/// A wider field is not worth following.
const MAX_WIDTH: usize = 1000;

pub fn echo(words: &[Arg]) -> String {
    let is_option = |word: &&Arg| {
        word.len() > 1 && word.strip_prefix('-').is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
    };
    let (options, operands) = words.split_at(words.iter().take_while(is_option).count());
    let letters = || options.iter().flat_map(|option| option.chars());
    let mut text = operands.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
    if letters().rfind(|letter| "eE".contains(*letter)) == Some('e') {
        text = unescaped(&text);
    }
    if !letters().any(|letter| letter == 'n') {
        text.push('\n');
    }
    text
}

/// `words` starts with the format.
pub fn printf(words: &[Arg]) -> Option<String> {
    let (format, mut arguments) = words.split_first().map(|(format, rest)| (format, rest.iter()))?;
    let mut text = String::new();
    loop {
        let (unused, mut rest) = (arguments.len(), &*format.text);
        while let Some((plain, directive)) = rest.split_once('%') {
            text.push_str(&unescaped(plain));
            let (width, tail) = directive.split_at(directive.find(|c: char| c != '-' && !c.is_ascii_digit())?);
            let conversion;
            (conversion, rest) = tail.split_at_checked(1)?;
            let mut next = || arguments.next().map_or("", |word| word);
            let field = match conversion {
                "%" => "%".to_owned(),
                "s" => next().to_owned(),
                "b" => unescaped(next()),
                "q" => shlex::try_quote(next()).ok()?.into_owned(),
                "d" | "i" => {
                    next().parse::<i64>().map_or_else(|_| Hole::UNKNOWN.to_string(), |number| number.to_string())
                }
                _ => return None,
            };
            let size = width.trim_start_matches('-').parse().unwrap_or(0).min(MAX_WIDTH);
            text.push_str(&match width.as_bytes() {
                [b'-', ..] => format!("{field:<size$}"),
                [b'0', ..] if conversion == "d" => format!("{field:0>size$}"),
                _ => format!("{field:>size$}"),
            });
        }
        text.push_str(&unescaped(rest));
        // The format is used again for as long as that uses arguments up.
        if arguments.len() == 0 || arguments.len() == unused {
            return Some(text);
        }
        if text.len() > crate::limits::COMMAND_BYTES {
            return None;
        }
    }
}

pub fn unescaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        plain.push_str(before);
        let number = |skip: usize, radix: u32, most: usize| {
            let digits = escape[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            let character = u32::from_str_radix(&escape[skip..skip + digits], radix).ok().and_then(char::from_u32);
            character.map_or(('\\', 0), |character| (character, skip + digits))
        };
        let (character, length) = match escape.as_bytes().first() {
            Some(b'n') => ('\n', 1),
            Some(b't') => ('\t', 1),
            Some(b'r') => ('\r', 1),
            Some(b'e') => ('\x1b', 1),
            Some(b'\\') => ('\\', 1),
            Some(b'x') => number(1, 16, 2),
            Some(b'u') => number(1, 16, 4),
            Some(b'0') => number(0, 8, 4),
            Some(b'1'..=b'7') => number(0, 8, 3),
            _ => ('\\', 0),
        };
        plain.push(character);
        rest = &escape[length..];
    }
    plain + rest
}
