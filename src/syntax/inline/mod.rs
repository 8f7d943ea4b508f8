use super::Script;
use crate::limits::Unjudged;
use crate::schema::Language;

pub fn parse(_text: &str, _language: Language) -> Result<Script, Unjudged> {
    Ok(Script::Sequence(Vec::new()))
}
