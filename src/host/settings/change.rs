//! What `install` or `uninstall` does to one file: worked out first, so that it can be shown, and then applied.

use std::fs;
use std::path::{Path, PathBuf};

use super::document::{self, Document};
use super::{Error, Scope, entry, receipt};
use crate::host::Host;
use crate::state::write_atomically;

pub struct Change {
    pub file: PathBuf,
    /// The file's text; `None` where there is no file.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Folders between this one and the file go when they are left empty.
    base: PathBuf,
    /// The text for `uninstall` to put back, where removing our entries would not give it byte for byte.
    original: Option<String>,
}

impl Change {
    pub fn install(host: Host, scope: &Scope, binary: &Path) -> Result<Self, Error> {
        let undone = Self::uninstall(host, scope)?;
        let failed = |cause| Error::at(&undone.file, cause);
        binary.to_str().ok_or_else(|| Error::at(binary, "a path that is not UTF-8 cannot stand in JSON"))?;
        let mut document = Document::parse(host, undone.before.as_deref().unwrap_or_default()).map_err(failed)?;
        document.register(&entry::entries(host, binary)).map_err(failed)?;
        let after = document.to_string();
        let removed = without_hook(host, &undone.file, &after)?;
        Ok(Self { after: Some(after), original: undone.after.clone().filter(|_| undone.after != removed), ..undone })
    }

    pub fn uninstall(host: Host, scope: &Scope) -> Result<Self, Error> {
        let (base, way) = host.hook_file(scope)?;
        let file = base.join(way);
        let before = document::read(&file)?;
        let after = match &before {
            Some(text) => {
                receipt::original(&file, text).map_or_else(|| without_hook(host, &file, text), |text| Ok(Some(text)))?
            }
            None => None,
        };
        Ok(Self { file, before, after, base, original: None })
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    pub fn apply(&self) -> Result<(), Error> {
        let failed = |error| Error::at(&self.file, error);
        if fs::metadata(&self.file).is_ok_and(|data| data.permissions().readonly()) {
            return Err(Error::at(&self.file, "the file is read-only"));
        }
        match &self.after {
            Some(text) => write_atomically(&self.file, text.as_bytes()).map_err(failed)?,
            None => {
                fs::remove_file(&self.file).map_err(failed)?;
                let mut folders = self.file.ancestors().skip(1).take_while(|folder| *folder != self.base);
                let _ = folders.try_for_each(fs::remove_dir);
            }
        }
        // Without its receipt `uninstall` still removes the hook, so a failure here is not worth stopping for.
        let _ = match (&self.original, &self.after) {
            (Some(original), Some(written)) => receipt::keep(&self.file, original, written),
            _ => receipt::discard(&self.file),
        };
        Ok(())
    }
}

/// `None` if the file held nothing else, and can go.
fn without_hook(host: Host, file: &Path, text: &str) -> Result<Option<String>, Error> {
    let document = Document::parse(host, text).map_err(|cause| Error::at(file, cause))?;
    let registered = document.value();
    document.unregister();
    if document.value() == registered {
        return Ok(Some(text.into()));
    }
    Ok((!document.is_bare() || file.is_symlink()).then(|| document.to_string()))
}

impl Host {
    /// What the person must still do or know.
    pub fn note_on_install(self) -> Option<&'static str> {
        match self {
            Self::Codex => {
                Some("Codex skips the hook until you trust it: start `codex` and accept it, or type /hooks.")
            }
            Self::Gemini => Some("Gemini CLI runs hooks only in folders that you have trusted."),
            Self::Claude | Self::Copilot => None,
        }
    }

    /// What the person must know if other hooks remain.
    pub fn note_on_uninstall(self) -> Option<&'static str> {
        (self == Self::Codex)
            .then_some("Codex trusts hooks by their place: review any that came after this one with /hooks.")
    }
}
