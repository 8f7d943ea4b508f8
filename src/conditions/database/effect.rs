/// What a statement does, as far as it bears on losing data.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Connect(String),
    /// Another database can now be reached by a name of its own.
    Attach,
    Begin,
    Commit,
    Rollback,
    /// The whole database is copied.
    Backup,
    /// A table, schema or column that did not exist before.
    Create(Name),
    CreateDatabase(Name),
    /// Another table takes this name.
    RenameTo(Name),
    Destroy(Harm, Name),
    /// These columns of every row get new values.
    Overwrite {
        table: Name,
        columns: Vec<String>,
    },
    Include(String),
    /// Code in a string, which runs at once.
    Run(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    DropDatabase,
    DropSchema,
    DropTable,
    DropPart,
    Truncate,
    DeleteAll,
    UpdateAll,
    /// A dump, a backup or a new table takes the place of what is there.
    Replace,
}

/// The parts of `schema.table`, or none where the statement names nothing.
pub type Name = Vec<String>;

impl Harm {
    pub fn describe(self, name: &Name) -> String {
        let action = match self {
            Self::DropDatabase => "drops the database",
            Self::DropSchema => "drops everything in",
            Self::DropTable => "drops",
            Self::DropPart => "drops a column or partition of",
            Self::Truncate | Self::DeleteAll => "empties",
            Self::UpdateAll => "overwrites every row of",
            Self::Replace if name.is_empty() => "replaces the tables that are there",
            Self::Replace => "replaces",
        };
        format!("It {action} {}", name.join(".")).trim_end().to_owned() + "."
    }
}
