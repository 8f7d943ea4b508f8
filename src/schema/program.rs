use serde::{Deserialize, Serialize};

use super::{Database, Lines};

/// What is known of a program or of one of its subcommands. Every entry that fits a command applies to it.
///
/// Lists of options are separated by spaces, with `|` between the names of one option: `-u|--user -g|--group`.
/// Patterns and templates are described in `docs/rules.md`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Program {
    /// The program and any subcommands: `docker|podman compose exec`.
    pub name: Lines,
    /// For `powershell:NAME` and `cmd:NAME`: the command that this is another name for.
    pub stands_for: String,
    pub style: Option<Style>,
    /// Options that take a value.
    pub values: String,
    /// Options that take two values.
    pub pairs: String,
    /// Options whose values are all the remaining words.
    pub rest: String,
    /// Options whose value is optional, and so must be attached.
    pub attached: String,
    /// Options that take none. They need listing only for their other names, or to be told from a value.
    pub flags: String,
    /// Whether a long option may be shortened.
    pub abbreviates: bool,
    /// Whether operands match patterns in any letter case.
    pub ignores_case: bool,
    /// Options end at this operand, counted from 1 after the subcommands.
    pub options_end: Option<u8>,
    /// Patterns with which the program does nothing, such as a dry run. `--help` goes without saying.
    pub inert: Lines,
    /// What the program runs. The first entry that fits applies.
    pub runs: Vec<Runs>,
    /// A word that separates several commands to the program, as `;` does for tmux.
    pub separator: String,
    pub prints: Option<Prints>,
    /// A pattern without which `prints` does not apply.
    pub prints_if: String,
    /// The only options with which `prints` applies, if not with all.
    pub prints_with: Option<String>,
    /// Whether its entries say all that it does to files on this machine. Otherwise it may change any.
    pub complete: bool,
    /// Patterns with which they do.
    pub complete_if: Lines,
    /// Template: the folder from which it reads the paths below, as `git -C` gives it.
    pub works_in: String,
    /// Template: files that it prints, whole or in part.
    pub reads: String,
    /// Template: files that it sends to another machine for others to see.
    pub sends: String,
    /// Template: files that it replaces.
    pub writes: String,
    /// Template: files that it adds to or edits in place.
    pub edits: String,
    /// A pattern with which `writes` only appends.
    pub appends_if: String,
    /// Template: the files whose content goes to `writes`, which may then be a folder.
    pub copies: String,
    /// Whether what it `copies` is gone afterwards.
    pub moves: bool,
    pub placing: Option<Placing>,
    /// Patterns with which `placing` is exact.
    pub exact_if: Lines,
    /// Patterns with which it packs files into an archive.
    pub archives_if: Lines,
    /// Template: the archive, and what goes into it.
    pub archives: String,
    /// Template: the patterns of what a copy or an archive leaves out.
    pub leaves_out: String,
    /// Patterns with which it copies only some of a folder, in a way that is not worked out.
    pub partial_if: Lines,
    /// Patterns with which it skips a source whose place at the destination is taken.
    pub skips_existing_if: Lines,
    /// Patterns with which it skips a source that is no newer than the file at its place.
    pub skips_older_if: Lines,
    /// Whether `writes` may name `host:path`.
    pub reaches_hosts: bool,
    /// Template: the text that goes to `writes`; `$stdin` is its input.
    pub content: String,
    /// Template: paths that are gone afterwards.
    pub removes: String,
    /// Patterns with which it deletes what it searches for or reads from its input.
    pub deletes_if: Lines,
    /// Patterns with which it deletes a folder with all that is in it.
    pub recursive_if: Lines,
    /// How it finds the database that it acts on.
    pub database: Option<Box<Database>>,
    /// Template: folders that exist afterwards.
    pub makes: String,
    /// Patterns with which it changes a repository's index, refs or stashes.
    pub changes_repository_if: Lines,
}

/// Where a copy or a move puts its source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placing {
    /// Inside the destination if that is a folder, as `cp` does.
    #[default]
    Inside,
    /// At the destination itself, as `cp -T` does.
    Exact,
    /// As `rsync` does: a folder goes inside the destination, but only its content if it ends in a slash.
    BySlash,
    /// Beside itself, under the destination's name.
    Beside,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// `-abc`, `-ovalue`, `--long=value`.
    #[default]
    Gnu,
    /// `-long`, `--long` and `-long=value`, with no clusters.
    Words,
    /// `/x`, `//x` (Git Bash), `-x` and `/x:value`, in any case.
    Windows,
    /// `-Name value` and `-Name:value`, shortened and in any case.
    Powershell,
    /// Nothing is an option.
    Plain,
}

/// One way in which a program runs something else. It fits when `if` matches and its template yields words.
/// An entry without a template says that nothing is run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runs {
    /// A pattern whose words may stand anywhere.
    #[serde(rename = "if")]
    pub pattern: String,
    /// A template that must yield something.
    pub needs: String,
    /// Whether it runs besides what the next entry that fits says.
    pub besides: bool,
    /// Template: a program and its arguments.
    pub command: String,
    /// Template: words that are joined with spaces and read as a script; `$stdin` is the input.
    pub script: String,
    /// Whether those of several such words that hold a space are quoted, as in a Windows command line.
    pub quotes: bool,
    /// Template: a script file.
    pub file: String,
    /// Template: the script's `$0`.
    pub script_name: String,
    /// Template: the script's arguments.
    pub arguments: String,
    pub language: Language,
    /// A mechanism for what templates cannot say.
    pub launcher: Option<Launcher>,
    pub place: Place,
    /// Template: the machine or container.
    pub machine: String,
    /// Template: folders of this machine that a container sees, as `source:target`.
    pub mounts: String,
    /// A pattern with which a container can reach the whole of this machine.
    pub privileged_if: String,
    /// Template: the folder that it starts in.
    pub folder: String,
    /// Template: `NAME=value` words for its environment.
    pub sets: String,
    /// Whether `NAME=value` words may stand before the command.
    pub assignments: bool,
    /// Whether it goes on after the program has returned.
    pub detached: bool,
    /// Whether it runs in the calling shell, whose variables and folder it may change.
    pub same_shell: bool,
    /// Whether the program's options are those of `set`.
    pub shell_options: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    #[default]
    Bash,
    Zsh,
    Powershell,
    Cmd,
    Python,
    Node,
    Perl,
    Ruby,
    Php,
    Awk,
    Applescript,
}

impl Language {
    pub fn is_shell(self) -> bool {
        matches!(self, Self::Bash | Self::Zsh | Self::Powershell | Self::Cmd)
    }

    pub fn is_like_bash(self) -> bool {
        matches!(self, Self::Bash | Self::Zsh)
    }

    /// Whether `\` separates folders in its paths.
    pub fn uses_backslashes(self) -> bool {
        matches!(self, Self::Powershell | Self::Cmd)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    #[default]
    Here,
    Remote,
    Container,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Launcher {
    /// Splits `script` into words, then runs them with `command` (`env -S`).
    Split,
    /// Runs `command` with the words of its input.
    Xargs,
    /// Runs `command` with the words of each line of the file `file`, which may be `-`.
    Lines,
    /// Runs `script` for each of its `:::` arguments or input lines.
    Parallel,
    /// Runs the command on each line of the schedule in the file `file`, or in the input.
    Schedule,
    /// Runs each `-exec` with what it has found.
    Find,
    /// Does what a `find` with the same tests would.
    Fd,
    /// Runs the lines that the keys in `script` type and enter.
    Keys,
    /// Runs the script that `command` names in `package.json`, or in the manifest `file`, with its pre and post steps.
    /// `--workspace` and `--workspaces` choose the packages of a workspace.
    PackageScript,
    /// Runs each word of `script`, where `npm:name` is a package's script.
    Concurrently,
    /// Runs each program in the folder `file`.
    Parts,
    /// Runs the recipes of the goals in `command`.
    Make,
    /// Runs the recipes that `command` names in a justfile.
    Just,
    /// Runs each quoted string in `script`, as in a JSON list.
    Strings,
    /// Runs the alias that stands in place of a subcommand.
    GitAlias,
    /// Runs `script` in each submodule.
    GitSubmodules,
    /// Reads its own command line as `powershell` and `pwsh` do.
    Powershell,
    /// Reads its own command line as `cmd` does.
    Cmd,
    /// Runs `command` with the Windows command line that `arguments` make when they are joined with spaces.
    CommandLine,
    /// Runs the PowerShell script blocks among its arguments.
    Block,
}

/// Programs whose output can be worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prints {
    Nothing,
    Echo,
    Printf,
    /// Its files, or else its input.
    Files,
    /// The same, packed or unpacked, which only a reader of streams follows.
    Packed,
    Input,
    Base64,
    FromHex,
    Translated,
    Reversed,
    Folder,
    TemporaryPath,
    Dirname,
    Basename,
    AbsolutePath,
    ProgramPath,
    RepositoryRoot,
    Sequence,
    Head,
    Tail,
    /// `cut`
    Fields,
    Sorted,
    /// Unless it prints one field, this and the rest are worked out only where a shell reads them.
    Awk,
    Grep,
    /// Also what becomes of the files in `edits`.
    Sed,
    /// Its input, with variables filled in, as the shell will do in its turn.
    Template,
}
