//! Could all that lies at a path be brought back? Each look ends at the first thing that could not.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use super::listing::Listing;
use super::places::{Places, is_work_tree};
use super::{copies, names};
use crate::conditions::Question;
use crate::conditions::git::{self, Kind as Unsaved};
use crate::trace::Presence;
use crate::world::git::{Repository, Unseen};
use crate::world::tree::{self, Kind, Walk};
use crate::world::{files, paths};

/// How far down build output is searched for repositories. It can be huge, and people put them near its top.
const OUTPUT_DEPTH: usize = 2;

/// A sentence that names what would be lost.
pub struct Lost(pub String);

pub type Look<T = ()> = Result<T, Lost>;

impl From<Unseen> for Lost {
    fn from(cause: Unseen) -> Self {
        Self(format!("The repository could not be looked at ({cause}), so there may be work to lose."))
    }
}

impl From<io::Error> for Lost {
    fn from(cause: io::Error) -> Self {
        Self(format!("The files could not be looked at ({cause}), so there may be work to lose."))
    }
}

/// Why git has no copy of a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Untracked,
    Ignored,
    NoRepository,
}

pub struct Survey<'a> {
    question: &'a Question<'a>,
    places: Rc<Places>,
    /// A folder that holds all that will be asked about, so that one `git status` serves.
    scope: String,
    doomed: &'a [&'a str],
    saved: OnceCell<Vec<String>>,
    until: Instant,
    statuses: HashMap<String, Rc<BTreeMap<String, Unsaved>>>,
    /// For each folder: its repository, and whether all in it is a tool's work.
    folders: HashMap<String, (Option<Arc<Repository>>, bool)>,
}

impl<'a> Survey<'a> {
    /// `doomed` are the real paths at or below which the step deletes.
    pub fn new(question: &'a Question<'a>, doomed: &'a [&'a str]) -> Self {
        let mut shared = doomed.first().into_iter().flat_map(|first| tree::ancestors(first));
        let scope = shared.find(|folder| doomed.iter().all(|path| paths::is_within(path, folder)));
        Self {
            question,
            places: Places::of(question),
            scope: scope.unwrap_or("/").to_owned(),
            doomed,
            saved: OnceCell::new(),
            until: question.trace.context.probe_deadline(),
            statuses: HashMap::new(),
            folders: HashMap::new(),
        }
    }

    /// A real path; a folder only if `takes_trees`.
    pub fn path(&mut self, path: &str, takes_trees: bool) -> Look {
        if self.places.is_temporary(path) {
            return Ok(());
        }
        match tree::kind(path)? {
            Some(kind) if (kind == Kind::File || takes_trees) && !self.is_safe(path) => self.entry(path, kind),
            _ => Ok(()),
        }
    }

    /// What a listing takes from the tree at `root`, which it prints as `printed`.
    pub fn listed(&mut self, root: &str, listing: &Listing, printed: &str, takes_trees: bool) -> Look {
        let mut walk = Walk::new(root, *listing.depths.end());
        while let Some(entry) = walk.next() {
            self.check_time()?;
            // What cannot be read cannot be listed either.
            let Ok(entry) = entry else { continue };
            let choice = listing.choose(&entry, root, printed);
            let is_folder = entry.kind == Kind::Folder;
            let is_taken = choice.may_take && (takes_trees || !is_folder);
            let is_safe = (is_taken || is_folder) && self.is_safe(&entry.path);
            if is_taken && !is_safe {
                self.entry(&entry.path, entry.kind)?;
            }
            if is_folder && (is_taken || is_safe || choice.keeps_out || names::ends_in("tool-folders", &entry.path)) {
                walk.skip_folder();
            }
        }
        Ok(())
    }

    /// A file or folder of which git has no copy.
    pub fn loose(&mut self, root: &str, standing: Standing) -> Look {
        let is_ignored = standing == Standing::Ignored;
        let above = self.folders_from(tree::parent(root).unwrap_or(root));
        if is_ignored && !is_work_tree(root) && above.iter().any(|folder| is_output(folder, true)) {
            return self.repositories_in(root);
        }
        let since = self.conversation_start().filter(|&start| is_ignored && is_born_since(root, start));
        let mut walk = Walk::new(root, usize::MAX);
        while let Some(entry) = walk.next() {
            self.check_time()?;
            let entry = entry?;
            let path = &*entry.path;
            match entry.kind {
                Kind::File if !self.is_expendable(path, since) => return Err(self.lost(path, standing)),
                Kind::Folder if self.is_safe(path) || is_tool_folder(path) => {}
                Kind::Folder if is_work_tree(path) => self.repository(path)?,
                Kind::Folder if is_output(path, is_ignored) => self.repositories_in(path)?,
                _ => continue,
            }
            walk.skip_folder();
        }
        Ok(())
    }

    fn entry(&mut self, path: &str, kind: Kind) -> Look {
        let is_folder = kind == Kind::Folder;
        if let Some((root, inside)) = names::split_at_git(path) {
            return if names::is_history(inside) { self.history(root) } else { Ok(()) };
        }
        if kind == Kind::Other || names::ends_in(if is_folder { "tool-folders" } else { "tool-files" }, path) {
            return Ok(());
        }
        self.check_time()?;
        if is_folder && is_work_tree(path) {
            return self.repository(path);
        }
        match self.folder(if is_folder { path } else { tree::parent(path).unwrap_or(path) })? {
            (_, true) if is_folder => self.repositories_in(path),
            (_, true) => Ok(()),
            (Some(repository), _) => self.working_files(&repository, path),
            (None, _) => self.loose(path, Standing::NoRepository),
        }
    }

    fn folder(&mut self, folder: &str) -> Look<(Option<Arc<Repository>>, bool)> {
        if let Some(known) = self.folders.get(folder) {
            return Ok(known.clone());
        }
        let (repository, above) = (self.repository_containing(folder), self.folders_from(folder));
        let mut is_disposable = above.iter().any(|folder| is_tool_folder(folder));
        if let Some(output) = above.iter().find(|folder| !is_disposable && is_output(folder, false)) {
            is_disposable = !repository.as_ref().map_or(Ok(false), |repository| repository.tracks(output))?;
        }
        Ok(self.folders.entry(folder.to_owned()).or_insert((repository, is_disposable)).clone())
    }

    /// The folder and those above it whose names say something about what is in it.
    fn folders_from<'p>(&self, folder: &'p str) -> Vec<&'p str> {
        tree::ancestors(folder).take_while(|folder| !self.places.is_own(folder) && !is_work_tree(folder)).collect()
    }

    fn working_files(&mut self, repository: &Arc<Repository>, path: &str) -> Look {
        let status = self.status(repository)?;
        let at_or_above = tree::ancestors(path).find_map(|above| status.get(above)).map(|kind| (path, kind));
        // `0` is the character after `/`.
        let below = status.range(format!("{path}/")..format!("{path}0")).map(|(path, kind)| (&**path, kind));
        at_or_above.into_iter().chain(below).try_for_each(|(path, kind)| match kind {
            Unsaved::Edited if self.is_safe(path) => Ok(()),
            Unsaved::Edited => Err(Lost(format!("{} has uncommitted edits.", self.places.show(path)))),
            Unsaved::Untracked => self.loose(path, Standing::Untracked),
            Unsaved::Ignored => self.loose(path, Standing::Ignored),
        })
    }

    fn status(&mut self, repository: &Arc<Repository>) -> Look<Rc<BTreeMap<String, Unsaved>>> {
        let root = repository.root.as_deref().unwrap_or(&repository.git_dir);
        if !self.statuses.contains_key(root) {
            let scope = if paths::is_within(&self.scope, root) { &self.scope } else { root };
            let unsaved = git::unsaved_under(self.question, repository, &[scope])?.into_iter();
            let status = unsaved.map(|entry| (entry.path.trim_end_matches('/').to_owned(), entry.kind)).collect();
            self.statuses.insert(root.to_owned(), Rc::new(status));
        }
        Ok(Rc::clone(&self.statuses[root]))
    }

    /// A whole clone or worktree.
    fn repository(&mut self, root: &str) -> Look {
        let repository = self.repository_at(root)?;
        self.working_files(&repository, root)?;
        self.history(root)
    }

    fn history(&self, root: &str) -> Look {
        if self.places.project.as_deref() == Some(root) {
            return Err(Lost(format!(
                "{} holds the project's history.",
                self.places.show(&tree::child(root, names::GIT))
            )));
        }
        let unshared = git::unshared(self.question, &self.repository_at(root)?)?;
        unshared.map_or(Ok(()), |what| Err(Lost(format!("In {}: {what}", self.places.show(root)))))
    }

    fn repositories_in(&mut self, output: &str) -> Look {
        let mut walk = Walk::new(output, OUTPUT_DEPTH);
        while let Some(entry) = walk.next() {
            let Some(folder) = entry.ok().filter(|entry| entry.kind == Kind::Folder) else { continue };
            self.check_time()?;
            if names::ends_in("tool-folders", &folder.path) {
                walk.skip_folder();
            } else if is_work_tree(&folder.path) && !self.is_safe(&folder.path) {
                self.repository(&folder.path)?;
                walk.skip_folder();
            }
        }
        Ok(())
    }

    fn repository_containing(&self, path: &str) -> Option<Arc<Repository>> {
        git::repository_containing(path, &self.question.trace.context, self.question.memory)
    }

    fn repository_at(&self, root: &str) -> Look<Arc<Repository>> {
        let repository = self.repository_containing(root).filter(|found| found.root.as_deref() == Some(root));
        repository.ok_or_else(|| Lost(format!("{} is a repository that git cannot read.", self.places.show(root))))
    }

    /// Whether it is temporary, or an earlier step has taken it away or copied it.
    fn is_safe(&self, path: &str) -> bool {
        self.places.is_temporary(path)
            || self.question.step.presence(path) == Presence::Absent
            || self
                .saved
                .get_or_init(|| copies::saved(self.question, self.doomed))
                .iter()
                .any(|saved| paths::is_within(path, saved))
    }

    /// `since` is given where what the conversation itself has made may go.
    fn is_expendable(&self, file: &str, since: Option<SystemTime>) -> bool {
        // The person may have filled in a secret that the agent began, unless its whole folder is the agent's.
        let made = if names::is_secret(file) { tree::parent(file).unwrap_or(file) } else { file };
        names::ends_in("tool-files", file)
            || since.is_some_and(|start| is_born_since(made, start))
            || self.is_safe(file)
            || self.is_copied_from_project(file)
    }

    /// Settings such as `.env` are copied into each new worktree.
    fn is_copied_from_project(&self, file: &str) -> bool {
        let root = tree::ancestors(file).skip(1).find(|folder| is_work_tree(folder));
        let Some((root, project)) = root.zip(self.places.project.as_deref()).filter(|(root, project)| root != project)
        else {
            return false;
        };
        let read = |path: &str| files::read_text(path.as_ref()).ok();
        read(file)
            .is_some_and(|text| Some(text) == read(&tree::child(project, file[root.len()..].trim_start_matches('/'))))
    }

    fn conversation_start(&self) -> Option<SystemTime> {
        tree::birth(self.question.trace.context.transcript.as_ref()?)
    }

    fn lost(&self, file: &str, standing: Standing) -> Lost {
        let why = match standing {
            Standing::Untracked => "is untracked",
            Standing::Ignored => "is ignored by git, and no build makes it",
            Standing::NoRepository => "is in no repository",
        };
        Lost(format!("{} {why}.", self.places.show(file)))
    }

    fn check_time(&self) -> Look {
        if Instant::now() < self.until { Ok(()) } else { Err(io::Error::other("there are too many").into()) }
    }
}

fn is_tool_folder(folder: &str) -> bool {
    names::ends_in("tool-folders", folder)
        || tree::is_tagged_cache(folder)
        || names::list("tool-markers").any(|marker| tree::exists(&tree::child(folder, marker)))
}

fn is_output(folder: &str, is_ignored: bool) -> bool {
    names::ends_in("output-folders", folder) || is_ignored && names::ends_in("ignored-folders", folder)
}

fn is_born_since(path: &str, start: SystemTime) -> bool {
    tree::birth(path).is_some_and(|birth| birth >= start)
}
