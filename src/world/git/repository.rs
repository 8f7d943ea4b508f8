//! Finds a repository as git does, without starting it.

use std::path::Path;
use std::sync::OnceLock;

use super::index::Hidden;
use super::{Config, Ref, Seen};
use crate::world::tree::followed;
use crate::world::{Context, files, paths};

/// One work tree of a repository.
#[derive(Debug)]
pub struct Repository {
    /// The real path of the work tree; `None` in a bare repository and inside `.git`.
    pub root: Option<String>,
    pub git_dir: String,
    /// What the worktrees share: refs, objects and settings.
    pub common_dir: String,
    pub(super) context: Context,
    pub(super) config: OnceLock<Seen<Config>>,
    pub(super) refs: OnceLock<Seen<Vec<Ref>>>,
    pub(super) hidden: OnceLock<Seen<Hidden>>,
}

impl Repository {
    /// The repository that a path lies in, whether or not the path exists.
    pub fn containing(path: &str, context: &Context) -> Option<Self> {
        let existing = files::on_disk(path)?.ancestors().find_map(|folder| dunce::canonicalize(folder).ok())?;
        existing.ancestors().find_map(|folder| {
            let folder = paths::from_native(folder);
            Self::at(&paths::join(&folder, ".git"), Some(&folder), context).or_else(|| Self::at(&folder, None, context))
        })
    }

    /// The repository at `git_dir`, which may be the `.git` file of a worktree or a submodule.
    pub fn at(git_dir: &str, root: Option<&str>, context: &Context) -> Option<Self> {
        let git_dir = pointed_to(git_dir, "gitdir:").or_else(|| followed(git_dir))?;
        let common_dir = pointed_to(&paths::join(&git_dir, "commondir"), "").unwrap_or_else(|| git_dir.clone());
        let holds = |folder: &str, name| paths::to_native(folder).join(name).exists();
        (holds(&git_dir, "HEAD") && holds(&common_dir, "objects") && holds(&common_dir, "refs")).then(|| Self {
            root: root.and_then(followed),
            git_dir,
            common_dir,
            context: context.clone(),
            config: OnceLock::new(),
            refs: OnceLock::new(),
            hidden: OnceLock::new(),
        })
    }

    /// The work tree that the setting `core.worktree` names.
    pub(super) fn configured_root(&self) -> Option<String> {
        // Few repositories have the word in their settings, and only those are worth asking git.
        let text = files::read_text(&paths::to_native(&self.git_dir).join("config")).ok()?;
        if !text.to_ascii_lowercase().contains("worktree") {
            return None;
        }
        Some(paths::join(&self.git_dir, self.config().ok()?.get("core.worktree")?))
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// Whether git keeps this file or folder for the work tree, as it keeps `MERGE_HEAD` during a merge.
    pub fn has_state(&self, name: &str) -> bool {
        let has = |name| paths::to_native(&self.git_dir).join(name).exists();
        has(name) || name.ends_with("_HEAD") && has("reftable") && self.resolve(name).is_ok_and(|id| id.is_some())
    }

    /// A path from the root as an absolute one.
    pub fn absolute(&self, path: &str) -> String {
        format!("{}/{path}", self.root.as_deref().unwrap_or(&self.git_dir).trim_end_matches('/'))
    }

    /// An absolute path as seen from the root, which is itself the empty path; `None` if it lies outside.
    pub fn relative(&self, path: &str) -> Option<String> {
        let root = self.root.as_deref()?;
        let inside = |path: &str| paths::part_within(path, root).map(str::to_owned);
        inside(path).or_else(|| {
            // The way to the root may lead through a link.
            let folders: Vec<_> = Path::new(path).ancestors().filter_map(Path::to_str).collect();
            folders.iter().rev().find_map(|folder| inside(&format!("{}{}", followed(folder)?, &path[folder.len()..])))
        })
    }
}

/// The folder that a one-line file names.
fn pointed_to(file: &str, prefix: &str) -> Option<String> {
    let text = files::text_at(file)?;
    followed(&paths::join(file.rsplit_once('/')?.0, text.strip_prefix(prefix)?.trim()))
}

/// A path in a linked worktree as the same path in the main one; any other path as it is.
pub fn in_main_worktree(path: &str, context: &Context) -> String {
    let moved = |repository: Repository| {
        let main = repository.common_dir.strip_suffix("/.git").unwrap_or(&repository.common_dir);
        Some(paths::resolve(main, &format!("./{}", repository.relative(path)?)))
    };
    let linked = Repository::containing(path, context).filter(Repository::is_linked_worktree);
    linked.and_then(moved).unwrap_or_else(|| path.to_owned())
}
