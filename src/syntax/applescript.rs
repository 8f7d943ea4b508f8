//! As much of AppleScript as tells its code from its strings, and finds the text that it hands to a shell.

use super::{Command, Script, Word};

/// The commands of `do shell script "..."`, and of Terminal's `do script "..."`.
pub fn parse(program: &str) -> Script {
    let runs_next = |code: &str| ["do shell script", "do script"].iter().any(|verb| code.trim_end().ends_with(verb));
    let texts = pieces(program, &['"']).into_iter().filter(|(code, _)| runs_next(code));
    let command =
        |text: &str| Command { words: ["sh", "-c", text].map(Word::quoted).into(), line: 1, ..Command::default() };
    Script::Sequence(texts.map(|(_, text)| Script::Command(command(&text))).collect())
}

/// Each stretch of code without its comments, with the string that follows it.
pub fn pieces(program: &str, quotes: &[char]) -> Vec<(String, String)> {
    let (mut code, mut pieces) = (String::new(), Vec::new());
    let mut characters = program.chars();
    while let Some(character) = characters.next() {
        if quotes.contains(&character) {
            let mut string = String::new();
            while let Some(inner) = characters.next().filter(|&inner| inner != character) {
                string.extend(if inner == '\\' { characters.next() } else { Some(inner) });
            }
            pieces.push((std::mem::take(&mut code), string));
        } else if character == '#' || matches!(character, '-' | '/') && characters.as_str().starts_with(character) {
            code.extend(characters.find(|&next| next == '\n'));
        } else {
            code.push(character);
        }
    }
    pieces.push((code, String::new()));
    pieces
}
