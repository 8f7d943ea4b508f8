use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// One file `guards/libraries/LANGUAGE.toml`: what that language's own calls do.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Library {
    /// Code is read only if it holds one of these, which every call that starts, deletes or writes something needs.
    pub signs: Vec<String>,
    /// Other names of modules.
    #[serde(default)]
    pub modules: BTreeMap<String, String>,
    /// An ending that gives each call a twin, such as `Sync`.
    #[serde(default)]
    pub twin_ending: String,
    /// By `module: name name ...`. The first argument of a method is the object itself.
    pub calls: BTreeMap<String, Call>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Call {
    Starts(Arguments),
    /// Does what this command does. `$1` and `$2` are its arguments, and `$@` is all of them.
    Like(String),
    /// Node's `rm`, which deletes a tree if its options say `recursive`.
    Removes,
    /// Opens a path, in the mode that follows it or else in this one.
    Opens(String),
    /// Perl's `open`, whose mode may also be a pipe.
    OpensHandle,
    /// Writes text to a path in this mode.
    Writes(String),
    /// Connects to a database as this client does. `$1|dsn` is the first argument, or else the one named `dsn`.
    /// `connection.database` is a key of the named argument `connection`.
    Connects(String),
    /// Sends its argument to the connection's database.
    Queries,
    /// Marks its argument as SQL, which counts even if it is sent to a connection that is not known.
    MarksSql,
    /// Sends this statement.
    Sends(String),
    /// The same, if its first argument is `{}` or missing.
    SendsUnfiltered(String),
    /// Yields a MongoDB client for the address in its argument.
    ConnectsToMongo,
    /// Yields the MongoDB database or collection that its argument names.
    Picks,
    /// Yields the module of this name.
    Is(String),
    /// Only looks at its arguments, and so calls no function that is among them.
    Shows,
    Yields(Pure),
}

/// How a call names the process that it starts.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arguments {
    ShellText,
    /// Words, singly or in lists; or shell text, if the option `shell` says so.
    Words,
    /// The same, after so many arguments that are not words of the command.
    WordsAfter(usize),
    /// Shell text if there is one argument, and otherwise words.
    TextOrWords,
    /// The same, of the first argument alone.
    FirstTextOrWords,
}

/// A call that only makes a value.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pure {
    Module,
    /// Its first argument, as far as a command can tell.
    Same,
    /// Each item of a list, after its number.
    Numbered,
    Home,
    Folder,
    /// A path in the temporary folder.
    Temporary,
    Variable,
    /// The text of the file at a path.
    Content,
    ExpandHome,
    Parent,
    /// Joins paths, starting again at an absolute one.
    Resolve,
    Join,
    /// The paths that a glob matches, in the folder before it if there is one.
    Matches,
    /// `sprintf`
    Format,
    ShellSplit,
    ShellJoin,
    ShellQuote,
}
