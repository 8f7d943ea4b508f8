//! What the index and the working files hold that the last commit does not.

use super::{Repository, Seen};
use crate::bytes;
use crate::world::tree;

pub(super) const SUBMODULE_MODE: &str = "160000";
/// Windows allows a command line 32,767 characters.
const PATH_ARGUMENT_BYTES: usize = 24 << 10;

/// A larger file takes long to read, and is unlikely to be in any commit.
const HASHED_BYTES: u64 = 32 << 20;

/// After so many looks at parts of a work tree, one at all of it serves the rest.
const PARTIAL_LOOKS: usize = 8;

/// How much a status lists. Each includes the ones before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listing {
    Tracked,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone)]
pub struct Change {
    /// From the root. A folder that is untracked or ignored as a whole ends in `/`.
    pub path: String,
    pub state: State,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Tracked {
        /// The file's blob in the last commit.
        committed: Option<String>,
        /// Its blob in the index.
        indexed: Option<String>,
        /// Whether the working file differs from the index, or is missing.
        differs: bool,
    },
    /// Edited under `--assume-unchanged`.
    Assumed,
    /// Edited under `--skip-worktree`.
    Skipped,
    Conflicted,
    Untracked,
    Ignored,
}

impl Repository {
    /// The changes under these paths from the root, and perhaps all the others. Submodules are left out.
    pub fn status(&self, paths: &[&str], listing: Listing) -> Seen<Vec<Change>> {
        // Git would look into a submodule under that submodule's own settings, filters and all.
        let mut words = vec!["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all"];
        words.extend(match listing {
            Listing::Tracked => ["--untracked-files=no", "--ignored=no"],
            Listing::Untracked => ["--untracked-files=normal", "--ignored=no"],
            Listing::Ignored => ["--untracked-files=normal", "--ignored=matching"],
        });
        let paths = self.narrowed(paths);
        let shown = self.records(&words, paths)?;
        let mut changes: Vec<Change> = shown.iter().filter_map(|record| Change::parse(record)).collect();
        if listing > Listing::Tracked {
            changes.extend(self.in_place_of_files(&changes)?);
        }
        changes.extend(self.hidden_edits(paths)?);
        Ok(changes)
    }

    /// The untracked files of each folder that has taken a tracked file's place. A status shows only that file as deleted.
    fn in_place_of_files(&self, changes: &[Change]) -> Seen<Vec<Change>> {
        let mut found = Vec::new();
        for Change { path, state } in changes {
            if matches!(state, State::Tracked { indexed: Some(_), differs: true, .. })
                && tree::metadata(&self.absolute(path)).is_ok_and(|it| it.is_dir())
            {
                let files = self.new_files(&[&format!("{path}/")], false)?;
                found.extend(files.into_iter().map(|path| Change { path, state: State::Untracked }));
            }
        }
        Ok(found)
    }

    /// The paths to look at; none stands for the whole work tree.
    pub(super) fn narrowed<'a>(&self, paths: &'a [&'a str]) -> &'a [&'a str] {
        if paths.contains(&"") || self.is_often_asked() { &[] } else { paths }
    }

    /// Whether one look at the whole work tree, which all share, is by now cheaper than more looks at its parts.
    pub fn is_often_asked(&self) -> bool {
        let is_look = |words: &[String]| matches!(&*words[0], "status" | "ls-files");
        self.context.git.count(|asked| asked.root == self.root && is_look(&asked.words)) >= PARTIAL_LOOKS
    }

    /// Whether the index holds this absolute path, or anything under it.
    pub fn tracks(&self, path: &str) -> Seen<bool> {
        let Some(path) = self.relative(path) else { return Ok(false) };
        Ok(!self.records(&["ls-files", "-z"], &[&path])?.is_empty())
    }

    /// The blob that each of these working files would be stored as; `None` for a huge or irregular one.
    pub fn blobs_of(&self, paths: &[&str]) -> Seen<Vec<Option<String>>> {
        let is_file = |path: &str| {
            tree::metadata(&self.absolute(path)).is_ok_and(|found| found.is_file() && found.len() <= HASHED_BYTES)
        };
        let wanted: Vec<bool> = paths.iter().map(|path| is_file(path)).collect();
        let quoted =
            |path: &str| format!("\"{}\"", path.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
        let input: Vec<_> =
            paths.iter().zip(&wanted).filter(|(_, wanted)| **wanted).map(|(path, _)| quoted(path)).collect();
        let blobs = if input.is_empty() { Vec::new() } else { self.lines(&["hash-object", "--stdin-paths"], input)? };
        let mut blobs = blobs.into_iter();
        Ok(wanted.into_iter().map(|wanted| if wanted { blobs.next() } else { None }).collect())
    }

    /// What a command prints between NULs. With too many paths it is not limited to them.
    pub(super) fn records(&self, words: &[&str], paths: &[&str]) -> Seen<Vec<String>> {
        let output = self.output_for(words, paths)?;
        Ok(bytes::to_text(&output).split_terminator('\0').map(str::to_owned).collect())
    }
}

pub(super) fn with_paths<'a>(words: &[&'a str], paths: &[&'a str]) -> Vec<&'a str> {
    let fit = paths.iter().map(|path| path.len() + 3).sum::<usize>() <= PATH_ARGUMENT_BYTES;
    [words, &["--"], if fit && !paths.contains(&"") { paths } else { &[] }].concat()
}

/// The blob of an entry, unless the entry is missing or a submodule.
pub(super) fn blob(mode: &str, id: &str) -> Option<String> {
    (mode != SUBMODULE_MODE && id.bytes().any(|digit| digit != b'0')).then(|| id.to_owned())
}

impl Change {
    fn parse(record: &str) -> Option<Self> {
        let (kind, rest) = record.split_once(' ')?;
        let (state, path) = match kind {
            "?" => (State::Untracked, rest),
            "!" => (State::Ignored, rest),
            "u" => (State::Conflicted, rest.splitn(10, ' ').last()?),
            "1" => {
                let fields: Vec<_> = rest.splitn(8, ' ').collect();
                let [codes, _, head_mode, index_mode, _, head, index, path] = fields[..] else { return None };
                let (committed, indexed) = (blob(head_mode, head), blob(index_mode, index));
                (State::Tracked { committed, indexed, differs: !codes.ends_with('.') }, path)
            }
            _ => return None,
        };
        Some(Self { path: path.to_owned(), state })
    }
}
