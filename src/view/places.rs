//! The places that are judged by where they are: the system's, the person's, the project and temporary folders.

use crate::words;
use crate::world::{Context, paths, tree};

/// This machine's own places, as real paths.
pub struct Places {
    pub home: Option<String>,
    /// The work tree that the command starts in, or else its folder.
    pub project: Option<String>,
    cwd: String,
    temporary: Vec<String>,
}

impl Places {
    pub fn find(context: &Context) -> Self {
        let variables = ["TMPDIR", "TEMP", "TMP"].iter().filter_map(|name| context.variable(name));
        let folders = variables.map(|folder| paths::from_native(folder.as_ref()));
        let temporary = folders.filter(|folder| paths::is_absolute(folder)).map(|folder| tree::real(&folder));
        let mut places = Self {
            home: context.home().map(|home| tree::real(&home)),
            project: None,
            cwd: tree::real(&paths::from_native(&context.cwd)),
            temporary: temporary.filter(|folder| tree::parent(folder).is_some()).collect(),
        };
        let project = tree::work_tree_of(&places.cwd).unwrap_or(&places.cwd);
        places.project = (!places.is_temporary_root(project)).then(|| project.to_owned());
        places
    }

    /// Whether the path lies in a temporary folder. The home folder and the project outrank one that they lie in.
    pub fn is_temporary(&self, path: &str) -> bool {
        let nearest = tree::ancestors(path).find(|folder| self.is_own(folder) || self.is_temporary_root(folder));
        nearest.is_some_and(|folder| !self.is_own(folder)) && !self.own().any(|own| paths::is_within(own, path))
    }

    pub fn is_temporary_root(&self, path: &str) -> bool {
        self.temporary.iter().any(|folder| folder == path)
            || words::filesystem::TEMPORARY_FOLDERS.has_place(&with_drive(path))
    }

    /// Whether the path is the home folder or the project.
    pub fn is_own(&self, path: &str) -> bool {
        self.own().any(|own| own == path)
    }

    fn own(&self) -> impl Iterator<Item = &str> {
        self.home.iter().chain(&self.project).map(String::as_str)
    }

    /// What kind of named place the path is, as the end of a sentence.
    pub fn named(&self, path: &str) -> Option<&'static str> {
        let windows = with_drive(path);
        let on_drive = paths::has_drive(&windows).then(|| &windows[2..]);
        let rest = on_drive.unwrap_or(path);
        let is_home =
            |folder: &str| self.home.as_deref() == Some(folder) || words::filesystem::HOME_FOLDERS.has_place(folder);
        let is_standard = |path: &str| {
            tree::ancestors(path).skip(1).any(|folder| {
                words::filesystem::STANDARD_FOLDERS.has_place(path[folder.len()..].trim_start_matches('/'))
                    && is_home(folder)
            })
        };
        if matches!(rest, "" | "/") {
            Some(if on_drive.is_some() { "a whole drive" } else { "the root of the file system" })
        } else if is_home(path) || on_drive.is_some_and(is_home) {
            Some("a home folder")
        } else if is_standard(path) || on_drive.is_some_and(is_standard) {
            Some("a standard folder of a home")
        } else if words::filesystem::DRIVE_FOLDERS.has_place(rest) || words::filesystem::SYSTEM_FOLDERS.has_place(path)
        {
            Some("a system folder")
        } else {
            self.home
                .as_ref()
                .filter(|home| paths::is_within(home, path))
                .map(|_| "a folder that holds the home folder")
        }
    }

    /// The path as a person in the command's folder would name it.
    pub fn show(&self, path: &str) -> String {
        let below = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
        let in_home = || self.home.as_deref().and_then(below).map(|rest| format!("~/{rest}"));
        below(&self.cwd).map(str::to_owned).or_else(in_home).unwrap_or_else(|| path.to_owned())
    }
}

/// Git Bash, Cygwin and WSL each have their own name for `C:`.
fn with_drive(path: &str) -> String {
    let short = ["/mnt", "/cygdrive"].iter().find_map(|mount| path.strip_prefix(mount)).unwrap_or(path);
    match short.as_bytes() {
        [b'/', letter] | [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() => {
            format!("{}:{}", &short[1..2], &short[2..])
        }
        _ => path.to_owned(),
    }
}
