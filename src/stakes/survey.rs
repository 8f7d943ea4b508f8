//! What, of all that lies at some paths, could not be brought back.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::disposable::{is_output, is_tool_file, is_tool_folder, telling_folders};
use super::loose::{Loose, LooseWalk};
use super::spares::Spares;
use super::{PathSet, Search, Stake, Stakes, Standing, contents, repositories};
use crate::trace::{Arrival, StepId};
use crate::view::git::{Content, Pieces};
use crate::view::{Found, LaterDeletions, Moment, Target, budget, names};
use crate::words::filesystem::TOOL_FOLDERS;
use crate::world::git::{Listing, Repository, Seen};
use crate::world::paths;
use crate::world::tree::{self, Kind};

/// What goes with these targets.
pub fn of_targets(moment: Moment, targets: &[&Target], stakes: &mut Stakes) -> Search {
    let deleted = PathSet::new(targets.iter().map(|target| &*target.path));
    let mut survey = Survey::new(moment, &deleted, stakes);
    for target in targets {
        let was_empty = survey.stakes.is_empty();
        survey.only = target.only_unsaved();
        let outcome = moment.reach(target, &mut |found| survey.found(found)).and_then(|()| survey.arrivals());
        if was_empty && !survey.stakes.is_empty() {
            survey.stakes.if_empty.clone_from(&target.unset);
        }
        outcome?;
    }
    Ok(())
}

/// What goes with one real path, when all of `deleted` goes.
pub fn of_file(moment: Moment, path: &str, deleted: &PathSet, stakes: &mut Stakes) -> Search {
    let Some(kind) = tree::kind(path)? else { return Ok(()) };
    Survey::new(moment, deleted, stakes).path(path, kind)
}

pub(super) struct Survey<'a> {
    moment: Moment<'a>,
    spares: Spares<'a>,
    stakes: &'a mut Stakes,
    /// The only kinds of unsaved file that are taken, where git does the listing.
    only: Option<&'a [Listing]>,
    /// For what is judged where it lay before it was moved: whether it is safe where it lies now.
    is_safe_later: &'a dyn Fn(&str) -> bool,
    /// What earlier steps have brought to the paths, by the step that took it from the disk.
    arrived: BTreeMap<StepId, Vec<(Found, Arrival)>>,
    is_paid: bool,
    /// Each repository's unsaved working files, by their absolute paths.
    unsaved: HashMap<String, Rc<Pieces>>,
    /// For each folder: whether all in it is a tool's work.
    is_disposable: HashMap<String, bool>,
}

impl<'a> Survey<'a> {
    pub fn new(moment: Moment<'a>, deleted: &'a PathSet<'a>, stakes: &'a mut Stakes) -> Self {
        Self {
            moment,
            spares: Spares::new(moment, deleted),
            stakes,
            only: None,
            is_safe_later: &|_| false,
            arrived: BTreeMap::new(),
            is_paid: false,
            unsaved: HashMap::new(),
            is_disposable: HashMap::new(),
        }
    }

    fn found(&mut self, found: Found) -> Search {
        let Some(arrival) = found.arrival.clone() else { return self.path(&found.on_disk, found.kind) };
        let has_original = arrival.is_copy && self.spares.has_original(&found.on_disk, &arrival);
        if !has_original && !self.is_taken_back(&arrival) {
            self.arrived.entry(arrival.taken_by).or_default().push((found, arrival));
        }
        Ok(())
    }

    /// A temporary folder is where things are put aside for a while. A step that uses them there has taken them back.
    fn is_taken_back(&self, arrival: &Arrival) -> bool {
        let Moment { view, trace, .. } = self.moment;
        let folder = tree::ancestors(&arrival.path).filter(|it| self.spares.deleted.covers(it)).last();
        view.places().is_temporary(&arrival.path)
            && !LaterDeletions::after(view.at(&trace.steps[arrival.brought_by]), folder.unwrap_or(&arrival.path))
                .take(&arrival.path)
    }

    /// What has been moved here is judged as it was when it was taken, unless it has been stored since.
    fn arrivals(&mut self) -> Search {
        let Moment { view, trace, .. } = self.moment;
        for (taken_by, arrived) in std::mem::take(&mut self.arrived) {
            let mut by_origin: HashMap<&str, Vec<&Arrival>> = HashMap::new();
            for (found, arrival) in &arrived {
                by_origin.entry(&found.on_disk).or_default().push(arrival);
            }
            let is_safe_later = |path: &str| {
                let Some((origin, places)) = tree::ancestors(path).find_map(|it| by_origin.get_key_value(it)) else {
                    return false;
                };
                places.iter().all(|arrival| self.spares.is_safe_after(arrival, origin, path))
            };
            let deleted = PathSet::new(by_origin.keys().copied().chain(self.spares.deleted.iter()));
            let then = Survey::new(view.at(&trace.steps[taken_by]), &deleted, self.stakes);
            let mut then = Survey { is_safe_later: &is_safe_later, ..then };
            arrived.iter().try_for_each(|(found, _)| then.path(&found.on_disk, found.kind))?;
        }
        Ok(())
    }

    fn path(&mut self, path: &str, kind: Kind) -> Search {
        let is_folder = kind == Kind::Folder;
        if kind == Kind::Other || self.moment.view.places().is_temporary(path) {
            return Ok(());
        }
        // A step pays once, however many paths it names.
        self.moment.spend(if std::mem::replace(&mut self.is_paid, true) { 0 } else { budget::SURVEY })?;
        if let Some((root, inside)) = names::split_at_git(path) {
            return if self.is_safe(path) {
                Ok(())
            } else {
                repositories::of_part(self.moment, root, inside, self.stakes)
            };
        }
        let is_tools = if is_folder { TOOL_FOLDERS.has_end_of(path) } else { is_tool_file(path) };
        if is_tools || self.is_safe(path) {
            return Ok(());
        }
        if is_folder && tree::is_work_tree(path) {
            return self.repository(path);
        }
        let folder = if is_folder { path } else { tree::parent(path).unwrap_or(path) };
        // A bare repository is just files that are nowhere else.
        let repository = self.moment.view.repository_containing(folder).filter(|it| it.root.is_some());
        if self.is_disposable(folder, repository.as_deref())? {
            return self.walk(LooseWalk::in_output(self.moment, path), path, Standing::Ignored);
        }
        match repository {
            Some(repository) => self.working_files(&repository, path, is_folder),
            None => self.loose(path, Standing::NoRepository),
        }
    }

    fn is_disposable(&mut self, folder: &str, repository: Option<&Repository>) -> Seen<bool> {
        if let Some(&known) = self.is_disposable.get(folder) {
            return Ok(known);
        }
        let places = self.moment.view.places();
        let above = telling_folders(folder, places);
        let mut is_disposable = above.iter().any(|folder| is_tool_folder(folder));
        if !is_disposable && let Some(output) = above.iter().find(|folder| is_output(folder, false, places)) {
            is_disposable = !repository.map_or(Ok(false), |repository| repository.tracks(output))?;
        }
        Ok(*self.is_disposable.entry(folder.to_owned()).or_insert(is_disposable))
    }

    fn working_files(&mut self, repository: &Arc<Repository>, path: &str, is_folder: bool) -> Search {
        let unsaved = self.unsaved_in(repository)?;
        let at_or_above = tree::ancestors(path).find_map(|above| unsaved.get(above)).map(|piece| (path, piece));
        let below = unsaved.range(tree::below(path)).map(|(path, piece)| (&**path, piece));
        for (path, piece) in at_or_above.into_iter().chain(below) {
            if self.only.is_some_and(|only| !only.contains(&piece.listing())) {
                continue;
            }
            match piece.content {
                Content::OnDisk(_, Listing::Untracked) => self.loose(path, Standing::Untracked)?,
                Content::OnDisk(_, Listing::Ignored) => self.loose(path, Standing::Ignored)?,
                _ if self.is_safe(path) => {}
                _ => self.stakes.add(contents::stake_of(piece, repository))?,
            }
        }
        if is_folder && at_or_above.is_none() {
            let scope = repository.relative(self.spares.deleted.scope).unwrap_or_default();
            let inside = repository.repositories_inside(&[&scope], &repository.relative(path).unwrap_or_default())?;
            inside.iter().try_for_each(|root| self.repository(root))?;
        }
        Ok(())
    }

    /// One look at the folder that holds all that is deleted serves each of its paths.
    fn unsaved_in(&mut self, repository: &Arc<Repository>) -> Seen<Rc<Pieces>> {
        if !self.unsaved.contains_key(&repository.git_dir) {
            let unsaved = contents::unsaved_files(&self.moment.checkout(Arc::clone(repository)), self.spares.deleted)?;
            self.unsaved.insert(repository.git_dir.clone(), unsaved);
        }
        Ok(Rc::clone(&self.unsaved[&repository.git_dir]))
    }

    fn loose(&mut self, root: &str, standing: Standing) -> Search {
        self.walk(LooseWalk::new(self.moment, root, standing), root, standing)
    }

    fn walk(&mut self, mut walk: LooseWalk, root: &str, standing: Standing) -> Search {
        // A folder whose first file has no twin is no copy of another.
        let mut twin = None;
        while let Some(loose) = walk.next(&|path| self.is_safe(path))? {
            match loose {
                Loose::Repository(root) => self.repository(&root)?,
                Loose::File(path) if self.spares.is_spare(&path) => {}
                Loose::File(path) => {
                    let folder = if path == root { tree::parent(root).unwrap_or(root) } else { root };
                    let twin = twin.get_or_insert_with(|| self.twin_above(folder, &path));
                    if !twin
                        .as_ref()
                        .is_some_and(|(it, twin)| self.spares.is_twin(&path, &paths::rebase(&path, it, twin)))
                    {
                        self.stakes.add(Stake::File { path, standing })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The deleted folder that holds `folder`, and its twin.
    fn twin_above(&self, folder: &str, file: &str) -> Option<(String, String)> {
        let deleted = tree::ancestors(folder).filter(|above| self.spares.deleted.covers(above)).last()?;
        Some((deleted.to_owned(), self.spares.twin_of(deleted, file)?))
    }

    /// A whole clone or worktree.
    pub fn repository(&mut self, root: &str) -> Search {
        if self.is_safe(root) {
            return Ok(());
        }
        let repository = repositories::at(self.moment, root)?;
        self.working_files(&repository, root, true)?;
        if self.is_safe(&tree::child(root, names::GIT)) {
            return Ok(());
        }
        repositories::of_whole(self.moment, &repository, self.spares.deleted, self.stakes)
    }

    fn is_safe(&self, path: &str) -> bool {
        self.spares.is_safe(path) || (self.is_safe_later)(path)
    }
}
