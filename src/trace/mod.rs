//! Works out what a script would run, without running anything.

mod overlay;
mod record;
mod step;
mod variables;

pub use overlay::Presence;
pub use record::Trace;
pub use step::{EDIT, Input, Machine, OVERWRITE, Site, Step, StepId};

use crate::limits::Unjudged;
use crate::programs::Programs;
use crate::schema::Language;
use crate::world::Context;

/// What a tool call would do.
#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// Text for a shell.
    Script(&'a str, Language),
    /// A program and its arguments.
    Argv(&'a [String]),
    /// What a file tool or a patch does.
    Changes(&'a [FileChange]),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileChange {
    /// Traced as an [`OVERWRITE`] step whose input is the content.
    Write { path: String, content: String },
    /// Traced as an [`EDIT`] step whose words are the path and the old text, and whose input is the new text.
    Edit { path: String, old: String, new: String },
    /// Traced as `rm -- PATH`.
    Delete { path: String },
}

pub fn trace(_action: Action, _programs: &Programs, context: &Context) -> Result<Trace, Unjudged> {
    Ok(Trace { steps: Vec::new(), context: context.clone(), producers: Vec::new(), unset: Vec::new() })
}
