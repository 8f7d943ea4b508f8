//! Python, Node and Perl code, lowered to the shell commands that would do what it does to the machine.
//!
//! This is no parser of those languages. It follows literal values through variables, loops and the code's own
//! functions into the calls listed in [`library`], and takes everything else for unknown.

mod effects;
mod expressions;
mod library;
mod machine;
mod perl;
mod statements;
mod strings;
mod tokens;
mod values;

use super::Script;
use crate::limits::Unjudged;
use crate::schema::Language;

pub fn parse(text: &str, language: Language) -> Result<Script, Unjudged> {
    if !library::may_have_effects(text, language) {
        return Ok(Script::Sequence(Vec::new()));
    }
    let tokens = tokens::read(&super::as_saved_on_unix(text), language)?;
    Ok(Script::Sequence(machine::run(&tokens, language)))
}
