//! The hook in each host's settings: putting it there, taking it out, and finding out whether it works.

mod change;
mod codex;
mod document;
mod entry;
mod gemini;
mod health;
mod layers;
mod places;
mod probe;
mod receipt;
mod registration;

use std::path::{Path, PathBuf};

pub use change::Change;
pub use entry::own_path;
pub use health::{Fault, Health};
pub use places::{Scope, project_root};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find the home folder")]
    NoHome,
    #[error("{}: {cause}", file.display())]
    File { file: PathBuf, cause: String },
}

impl Error {
    fn at(file: &Path, cause: impl ToString) -> Self {
        Self::File { file: file.into(), cause: cause.to_string() }
    }
}
