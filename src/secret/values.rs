//! The values of secret-named variables, in the environment and in the project's `.env` files.

use std::cell::OnceCell;
use std::fs;

use memchr::memmem;

use super::files::{is_settings_file, settings};
use super::shapes::{looks_random, password_in_address};
use super::{Found, Kind};
use crate::words::secrets::{
    DESCRIBING_WORDS, LOCAL_HOSTS, PLACEHOLDER_MARKS, PLACEHOLDER_WORDS, PUBLIC_PREFIXES, PUBLIC_WORDS, SECRET_ENDINGS,
    SECRET_WORDS, UNSEARCHED_FOLDERS,
};
use crate::world::git::Repository;
use crate::world::{Context, files, paths, tree};

/// A shorter value would be found by chance, and so would a plain word that is shorter than the second.
const LEAST_BYTES: usize = 8;
const LEAST_WORD_BYTES: usize = 13;
/// More than a large monorepo has near its root, and read in about a millisecond.
const MOST_FOLDERS: usize = 200;
const MOST_FILES: usize = 200;
const PATH_CHARS: usize = 256;
const MOST_ENTRIES: usize = 2000;

/// Finds secrets by their shape, and by the values that it has been told of.
#[derive(Default)]
pub struct Secrets {
    known: Vec<Known>,
    files: Vec<String>,
    folders: Vec<String>,
    root: String,
    context: Option<Context>,
}

struct Known {
    name: String,
    value: String,
    file: Option<String>,
    /// Asked only once the value has been found somewhere, since it may take git.
    counts: OnceCell<bool>,
}

/// Whether a variable of this name holds a secret itself, and not something about one.
pub fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_secret = |word: &str| SECRET_WORDS.contains(word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end));
    name != "PWD"
        && name.split('_').any(is_secret)
        && !name.split('_').any(|word| PUBLIC_WORDS.contains(word))
        && !name.rsplit('_').next().is_some_and(|last| DESCRIBING_WORDS.contains(last))
}

pub fn has_placeholder_mark(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let is_variable =
        value.strip_prefix('$').is_some_and(|name| !name.contains(|c: char| c.is_lowercase() || c == '$'));
    is_variable
        || value.starts_with('<') && value.ends_with('>')
        || PLACEHOLDER_MARKS.iter().any(|it| lowered.contains(it))
}

pub fn is_local_host(host: &str) -> bool {
    host == "[::1]" || LOCAL_HOSTS.has_match(&host.to_ascii_lowercase())
}

fn is_secret_value(value: &str) -> bool {
    let lowered = value.to_ascii_lowercase();
    let mut words = lowered.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !looks_random(value);
    value.len() >= if value.bytes().all(|byte| byte.is_ascii_lowercase()) { LEAST_WORD_BYTES } else { LEAST_BYTES }
        && !is_path
        && !has_placeholder_mark(value)
        && !PUBLIC_PREFIXES.iter().any(|start| value.starts_with(start))
        // Digits alone are a number of something, unless there are very many.
        && (words.any(|word| !PLACEHOLDER_WORDS.contains(word)) || value.bytes().filter(u8::is_ascii_digit).count() >= 20)
}

impl Secrets {
    /// With the values of the environment, and of the settings files from the working folder up to the project's root.
    pub fn near(context: &Context) -> Self {
        let mut values = Self { context: Some(context.clone()), ..Self::default() };
        values.root = values.look_around(&paths::from_native(&context.cwd)).into();
        context.variables().iter().for_each(|(name, value)| values.learn(name, value, None));
        values
    }

    /// Adds the settings files from this folder up to the root of its project. Returns that root, or the folder itself
    /// if it lies in no repository.
    pub fn look_around<'a>(&mut self, folder: &'a str) -> &'a str {
        if files::on_disk(folder).is_none() || self.folders.iter().any(|known| known == folder) {
            return folder;
        }
        self.folders.push(folder.into());
        let root = tree::work_tree_of(folder).unwrap_or(folder);
        tree::ancestors(folder).take_while(|it| it.len() >= root.len()).for_each(|it| self.look_in(it, None));
        root
    }

    /// Adds the settings files in the folders below the project's root, down to this depth.
    pub fn look_below_root(&mut self, depth: usize) {
        let (mut level, mut count) = (vec![self.root.clone()], 0);
        for _ in 0..=depth {
            let mut below = Vec::new();
            for folder in level.iter().take(MOST_FOLDERS.saturating_sub(count)) {
                self.look_in(folder, Some(&mut below));
            }
            count += level.len();
            level = below;
        }
    }

    fn look_in(&mut self, folder: &str, mut below: Option<&mut Vec<String>>) {
        for entry in fs::read_dir(paths::to_native(folder)).into_iter().flatten().flatten().take(MOST_ENTRIES) {
            let name = entry.file_name();
            let Some(name) = name.to_str() else { continue };
            if name.contains(".env") || name.starts_with(".dev") {
                self.learn_file(&tree::child(folder, name));
            } else if let Some(below) = &mut below
                && !name.starts_with('.')
                && !UNSEARCHED_FOLDERS.contains(name)
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
            {
                below.push(tree::child(folder, name));
            }
        }
    }

    /// Adds the settings files that a command or its output names from this folder. Returns whether it names any.
    pub fn learn_files_named_in(&mut self, text: &str, folder: &str) -> bool {
        let is_in_path = |c: &char| c.is_alphanumeric() || "/\\._-~".contains(*c);
        let mut is_named = false;
        for at in memmem::find_iter(text.as_bytes(), ".env") {
            let before: usize =
                text[..at].chars().rev().take(PATH_CHARS).take_while(is_in_path).map(char::len_utf8).sum();
            let after: usize = text[at..].chars().take(PATH_CHARS).take_while(is_in_path).map(char::len_utf8).sum();
            let path = text[at - before..at + after].replace('\\', "/");
            if self.files.len() >= MOST_FILES || ["process.env", "meta.env"].iter().any(|code| path.contains(code)) {
                continue;
            }
            is_named |= is_settings_file(&path);
            let home = self.context.as_ref().and_then(Context::home);
            match path.strip_prefix("~/").zip(home) {
                Some((below, home)) => self.learn_file(&paths::resolve(&home, below)),
                None => self.learn_file(&paths::resolve(folder, &path)),
            }
        }
        is_named
    }

    fn learn_file(&mut self, path: &str) {
        if !is_settings_file(path) || self.files.iter().any(|known| known == path) {
            return;
        }
        self.files.push(path.into());
        self.learn_settings(&files::text_at(path).unwrap_or_default(), Some(path));
    }

    /// Adds the values in the text of a settings file. One that is no longer on the disk has no path.
    pub fn learn_settings(&mut self, text: &str, path: Option<&str>) {
        settings(text).for_each(|(name, value)| self.learn(name, value, path));
    }

    fn learn(&mut self, name: &str, value: &str, file: Option<&str>) {
        if value.len() < LEAST_BYTES {
            return;
        }
        // Of an address only the password is secret, whatever the variable is called.
        let (name, value) = match value.find("://") {
            Some(at) if let Some(range) = password_in_address(value.as_bytes(), at + "://".len()) => {
                (format!("{name}-password"), &value[range])
            }
            None if names_secret(name) => (name.to_owned(), value),
            _ => return,
        };
        // `GIT_CONFIG_KEY_0=credential.helper` and `SORT_KEY=created_at` name something.
        let is_name = || !value.contains(|c: char| c.is_ascii_digit()) && !looks_random(value);
        let is_any_key = name.split('_').any(|word| word == "KEY") && !name.contains("API") && !name.contains("SECRET");
        if is_secret_value(value) && !(is_any_key && is_name()) {
            self.known.push(Known { name, value: value.into(), file: file.map(Into::into), counts: OnceCell::new() });
        }
    }

    pub(super) fn find_values(&self, text: &[u8]) -> Vec<Found> {
        let mut found = Vec::new();
        for known in &self.known {
            for start in memmem::find_iter(text, &known.value) {
                if !*known.counts.get_or_init(|| self.counts(known)) {
                    break;
                }
                let kind = Kind::Value { name: known.name.clone(), file: known.file.clone() };
                found.push(Found { range: start..start + known.value.len(), kind });
            }
        }
        found
    }

    /// A readable value may be a default: one that is committed already, as in `.env.example` or a Compose file, or
    /// one in a file that is meant for git, as `.env.test` often is.
    fn counts(&self, known: &Known) -> bool {
        let (Some(file), Some(context)) = (&known.file, &self.context) else { return true };
        if looks_random(&known.value) {
            return true;
        }
        let Some(repository) = Repository::containing(file, context) else { return true };
        let is_private = paths::file_name(file) == ".env" || repository.ignores(file).unwrap_or(true);
        is_private && repository.texts_held_by(&["HEAD"], &[&known.value]).unwrap_or_default().is_empty()
    }
}
