use super::Script;
use crate::limits::Unjudged;
use crate::world::Context;

pub fn parse(_text: &str, _context: &Context) -> Result<Script, Unjudged> {
    Ok(Script::Sequence(Vec::new()))
}
