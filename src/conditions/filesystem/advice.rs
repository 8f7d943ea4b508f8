//! The way past a block.

use super::Places;
use super::targets::{Extent, Target};
use crate::conditions::{Loss, Question};

pub fn loss_at(target: &Target, what: String, instead: Option<String>) -> Loss {
    let Some(variable) = &target.unset else { return Loss { what: Some(what), instead } };
    Loss {
        what: Some(format!("Nothing sets {variable}, so it may be empty. {what}")),
        instead: Some(format!(
            "Set {variable} in this same command. In bash, `${{{}:?}}` stops the command if it is empty.",
            variable.trim_start_matches('$')
        )),
    }
}

pub fn safe_way(question: &Question, target: &Target) -> String {
    if matches!(target.extent, Extent::Listed { .. }) {
        return "Narrow the command so that it leaves that out, or first move that to a temporary folder.".into();
    }
    let path = quoted(&Places::of(question).show(&target.path));
    let command = if question.step.site.language.uses_backslashes() {
        format!("Move-Item {path} $env:TEMP")
    } else {
        format!("mv {path} \"$(mktemp -d)\"")
    };
    format!("Move it aside, so that it can be brought back: `{command}`.")
}

/// A shown path as one word that bash and PowerShell both read as that path.
pub fn quoted(path: &str) -> String {
    let (start, rest) = match path.strip_prefix("~/") {
        Some(rest) => ("~/", rest),
        None => (if path.starts_with('-') { "./" } else { "" }, path),
    };
    format!("{start}{}", shlex::try_quote(rest).unwrap_or_default())
}
