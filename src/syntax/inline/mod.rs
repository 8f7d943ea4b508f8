//! Code in Python, Node, Perl, Ruby, PHP and awk, lowered to the shell commands that would do what it does to the machine.
//!
//! This is no parser of those languages. It follows literal values through variables, loops and the code's own
//! functions into the calls listed in `guards/libraries/`, and takes everything else for unknown.

mod awk;
mod calls;
mod databases;
mod effects;
mod expressions;
mod library;
mod machine;
mod perl;
mod ruby;
mod statements;
mod strings;
mod tokens;
mod values;

use machine::Machine;

use super::Script;
use crate::limits::Unjudged;
use crate::schema::{Language, Library};

pub fn parse(text: &str, language: Language) -> Result<Script, Unjudged> {
    let Some(library) = Library::of(language).filter(|library| library.may_have_effects(text)) else {
        return Ok(Script::NOTHING);
    };
    let tokens = tokens::read(&super::as_saved_on_unix(text), language)?;
    Ok(Script::Sequence(Machine::run(&tokens, language, library).commands))
}

/// What an awk program prints, with each of its statements taken once.
pub fn printed_by_awk(program: &str) -> Option<String> {
    let tokens = tokens::read(program, Language::Awk).ok()?;
    Some(Machine::run(&tokens, Language::Awk, Library::of(Language::Awk)?).printed)
}
