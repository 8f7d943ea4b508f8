use crate::schema::Language;

/// The shell that a command is written for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    #[default]
    Bash,
    /// Text that is not valid PowerShell is read as bash too.
    Powershell,
}

impl From<Shell> for Language {
    fn from(shell: Shell) -> Self {
        match shell {
            Shell::Bash => Self::Bash,
            Shell::Powershell => Self::Powershell,
        }
    }
}
