use super::Script;
use crate::limits::Unjudged;

pub struct Reading {
    pub script: Script,
    /// Whether PowerShell itself would accept the text.
    pub valid: bool,
}

pub fn parse(_text: &str) -> Result<Reading, Unjudged> {
    Ok(Reading { script: Script::Sequence(Vec::new()), valid: false })
}
