//! What an `osascript` program tells macOS to do.

use crate::conditions::{Loss, Question};
use crate::syntax::applescript;
use crate::words::control_loss;

/// The program tells the system to do one of the subjects.
pub fn tells_system(question: &Question) -> Option<Loss> {
    let is_system =
        |name: &str| control_loss::SYSTEM_APPLICATIONS.iter().any(|system| name.eq_ignore_ascii_case(system));
    tells(question, is_system, |verb| question.lists(verb))
}

/// The program quits one of the subjects.
pub fn quits_application(question: &Question) -> Option<Loss> {
    tells(question, |name| question.lists(name), |verb| verb.eq_ignore_ascii_case("quit"))
}

/// The program names such an application and, outside its strings and comments, has such a verb.
fn tells(question: &Question, is_application: impl Fn(&str) -> bool, is_verb: impl Fn(&str) -> bool) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let lines: Vec<&str> = step.call.values("-e").map(|line| &*line.text).collect();
    let programs = match step.call.operands().next() {
        _ if !lines.is_empty() => vec![lines.join("\n").into()],
        Some(file) if file.text != "-" => trace.file_text(step, file),
        _ => trace.input(step),
    };
    let quotes: &[char] = if step.call.holds("-l=JavaScript") { &['"', '\''] } else { &['"'] };
    let fits = |program: &str| {
        let pieces = applescript::pieces(program, quotes);
        pieces.iter().any(|(_, name)| is_application(name))
            && pieces.iter().flat_map(|(code, _)| code.split(|c: char| !c.is_alphanumeric())).any(&is_verb)
    };
    programs.iter().any(|program| fits(program)).then(Loss::default)
}
