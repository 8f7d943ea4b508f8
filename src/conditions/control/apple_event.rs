//! What an `osascript` program tells macOS to do.

use crate::conditions::{Loss, Question};

/// The applications that take power and session events.
const SYSTEM: [&str; 3] = ["System Events", "Finder", "loginwindow"];

/// The program addresses the system and, outside its strings and comments, has one of the subjects as a verb.
pub fn tells_system(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let lines: Vec<&str> = step.call.values("-e").map(|line| &*line.text).collect();
    let programs = match step.call.operands().next() {
        _ if !lines.is_empty() => vec![lines.join("\n").into()],
        Some(file) if file.text != "-" => trace.file_text(step, file),
        _ => trace.input(step),
    };
    let quotes: &[char] = if step.call.holds("-l=JavaScript") { &['"', '\''] } else { &['"'] };
    let tells = |program: &str| {
        let (code, strings) = split_strings(program, quotes);
        strings.iter().any(|name| SYSTEM.iter().any(|system| name.eq_ignore_ascii_case(system)))
            && code.split(|c: char| !c.is_alphanumeric()).any(|word| question.lists(word))
    };
    programs.iter().any(|program| tells(program)).then(Loss::default)
}

/// The code without its strings and comments, and the strings.
fn split_strings(program: &str, quotes: &[char]) -> (String, Vec<String>) {
    let (mut code, mut strings) = (String::new(), Vec::new());
    let mut characters = program.chars();
    while let Some(character) = characters.next() {
        if quotes.contains(&character) {
            let mut string = String::new();
            while let Some(inner) = characters.next().filter(|&inner| inner != character) {
                string.extend(if inner == '\\' { characters.next() } else { Some(inner) });
            }
            strings.push(string);
            code.push(' ');
        } else if character == '#' || matches!(character, '-' | '/') && characters.as_str().starts_with(character) {
            code.extend(characters.find(|&next| next == '\n'));
        } else {
            code.push(character);
        }
    }
    (code, strings)
}
