use super::Script;
use crate::limits::Unjudged;

pub fn parse(_text: &str) -> Result<Script, Unjudged> {
    Ok(Script::Sequence(Vec::new()))
}
