//! Uncommitted work, followed through the earlier steps to where it may be when a step runs.
//!
//! A step that may have failed leaves a piece of work in both its old place and its new one. Whatever destroys either
//! may lose it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::Checkout;
use super::earlier::Earlier;
use super::file_effects::{FileEffect, IGNORE_FILE, Part};
use super::pathspec::{Cover, Pathspec, is_folder};
use super::piece::{Content, Piece, PutAway, Status};
use crate::trace::{Presence, StepId};
use crate::words::git as lists;
use crate::world::git::{Change, Listing, Repository, Seen, State};
use crate::world::paths;
use crate::world::tree::{self, Kind};

/// By their absolute paths.
pub type Pieces = BTreeMap<String, Piece>;

#[derive(Default)]
pub struct Work {
    pub pieces: BTreeSet<Piece>,
    /// Blobs of the last commit whose files have changed. A renamed file holds one.
    pub committed: HashSet<String>,
    pub has_conflicts: bool,
    /// Whether an earlier step may have dropped a stash.
    pub stashes_change: bool,
    /// The stashes that this step drops.
    pub dropped: Vec<String>,
    /// Whether an earlier step may have replaced working files.
    pub files_change: bool,
}

impl Checkout<'_> {
    /// The work under these paths, and perhaps more.
    pub fn work(&self, paths: &Pathspec, listing: Listing) -> Seen<Work> {
        let effects = self.file_effects()?;
        let any = |wanted: fn(&FileEffect) -> bool| effects.iter().any(|earlier| wanted(&earlier.effect));
        let mut work = Work {
            stashes_change: any(|effect| matches!(effect, FileEffect::Drop(_))),
            files_change: any(|effect| matches!(effect, FileEffect::Overwrite)),
            ..Work::default()
        };
        let Ok(repository) = self.repository() else {
            work.pieces = assumed();
            self.replay(&effects, &mut work)?;
            return Ok(work);
        };
        let (bases, listing) = self.status_wanted(paths, listing, &effects);
        if !bases.is_empty() && repository.root.is_some() {
            let changes = repository.status(&bases, listing)?;
            self.spend(changes.len())?;
            let is_unhidden = self.may_have_run("git update-index --no-skip-worktree|--no-assume-unchanged");
            for change in changes {
                work.add(change, is_unhidden, repository);
            }
        }
        if any(|effect| matches!(effect, FileEffect::Apply(_))) || lists::STASH_DROPPERS.has_command(self.call()) {
            work.pieces
                .extend(repository.stashes()?.into_iter().enumerate().map(|(depth, id)| Piece::stash(depth, id)));
        }
        self.replay(&effects, &mut work)?;
        let is_gone = |piece: &Piece| {
            let is_only_a_file =
                piece.put_away.is_none() && !matches!(piece.status, Status::Staged | Status::IndexOnly);
            is_only_a_file
                && self.step.presence(repository.absolute(&piece.path).trim_end_matches('/')) == Presence::Absent
        };
        work.pieces.retain(|piece| !is_gone(piece));
        Ok(work)
    }

    /// Makes something of the whole work tree, once for all the steps that find it as it is today. `None` while a look at
    /// a part is still cheaper, and after a step that has changed what git knows.
    pub fn shared(&self, make: impl FnOnce(&Checkout) -> Seen<Pieces>) -> Seen<Option<Rc<Pieces>>> {
        let repository = self.repository()?;
        if !repository.is_often_asked() || !self.file_effects()?.is_empty() {
            return Ok(None);
        }
        let shared = &self.view.known_of_git().shared;
        if !shared.borrow().contains_key(&repository.git_dir) {
            let at_start = self.view.at(&self.trace.steps[0]).checkout(Arc::clone(repository));
            let made = make(&at_start)?;
            shared.borrow_mut().insert(repository.git_dir.clone(), made.into());
        }
        Ok(shared.borrow().get(&repository.git_dir).cloned())
    }

    /// Whether a file that has been at this path since that step has certainly been committed or stashed by now.
    pub fn has_stored(&self, path: &str, since: StepId) -> Seen<bool> {
        let is_tracked = self.trace.steps[since].call.program == "git";
        let status = if is_tracked { Status::Unstaged } else { Status::Untracked };
        let mut work = Work::default();
        work.pieces.insert(Piece::new(status, path.into(), Content::OnDisk(path.into(), Listing::Untracked)));
        let effects = self.file_effects()?;
        self.replay(&effects[effects.partition_point(|earlier| earlier.step.id <= since)..], &mut work)?;
        Ok(work.pieces.iter().all(|piece| piece.put_away.is_some() || piece.status == Status::Staged))
    }

    fn replay(&self, effects: &[Earlier<FileEffect>], work: &mut Work) -> Seen<()> {
        // In `git diff --quiet || git stash && …`, work that fails the check shows that the fallback has succeeded.
        let fallback = self.step.after_fallback.map(|id| &self.trace.steps[id]);
        let mut succeeded = None;
        for Earlier { step, effect, is_certain } in effects {
            self.spend(work.pieces.len())?;
            if let Some(fallback) = fallback.filter(|it| it.after_failure == Some(step.id) && work.fails(effect)) {
                succeeded = Some(fallback.id);
            }
            let is_in_fallback = succeeded.is_some_and(|last| last == step.id || self.view.assures(step.id, last));
            work.apply(effect, *is_certain || is_in_fallback, self.repository().ok().map(|it| &**it))?;
        }
        Ok(())
    }

    /// The paths and the listing to ask git for. Steps that ask for the same share one answer.
    fn status_wanted<'p>(
        &self,
        paths: &'p Pathspec,
        listing: Listing,
        effects: &[Earlier<FileEffect>],
    ) -> (Vec<&'p str>, Listing) {
        if self.view.steps_matching("git").len() > 1 && !self.view.steps_matching("git clean").is_empty() {
            return (vec![""], Listing::Ignored);
        }
        let effects = effects.iter().map(|earlier| &*earlier.effect);
        let moves_work = |effect: &FileEffect| {
            matches!(effect, FileEffect::Stash { .. } | FileEffect::Copy { to: Some(_), .. } | FileEffect::Rename(..))
        };
        let is_whole = effects.clone().any(moves_work);
        (if is_whole { vec![""] } else { paths.bases() }, effects.map(listing_for).fold(listing, Listing::max))
    }
}

/// How much of the status an effect can move.
fn listing_for(effect: &FileEffect) -> Listing {
    match effect {
        FileEffect::Unignore => Listing::Ignored,
        FileEffect::Stage(_, listing) | FileEffect::Stash { part: Part::UpTo(listing), .. } => *listing,
        _ => Listing::Tracked,
    }
}

/// Work of every kind, in a repository that cannot be seen.
fn assumed() -> BTreeSet<Piece> {
    let piece = |status| Piece::new(status, String::new(), Content::Stash(String::new()));
    [Status::Unstaged, Status::Staged, Status::Untracked, Status::Ignored].map(piece).into()
}

impl Work {
    /// The pieces in the work tree or the index that a pathspec may name.
    pub fn at(&self, paths: &Pathspec, statuses: &[Status]) -> Vec<Piece> {
        let is_hit =
            |piece: &&Piece| piece.put_away.is_none() && statuses.contains(&piece.status) && paths.touches(&piece.path);
        self.pieces.iter().filter(is_hit).cloned().collect()
    }

    /// Files of the last commit or the index that are deleted or untracked. Something else may be in their place.
    pub fn missing(&self) -> Vec<String> {
        let is_missing =
            |piece: &&Piece| piece.content == Content::Nothing && !matches!(piece.put_away, Some(PutAway::Commit(_)));
        self.pieces.iter().filter(is_missing).map(|piece| piece.path.clone()).collect()
    }

    fn add(&mut self, Change { path, state }: Change, is_unhidden: bool, repository: &Repository) {
        let on_disk = |status, listing| {
            let is_there = is_folder(&path) || matches!(tree::kind(&repository.absolute(&path)), Ok(Some(Kind::File)));
            Piece::new(
                status,
                path.clone(),
                if is_there { Content::OnDisk(path.clone(), listing) } else { Content::Nothing },
            )
        };
        self.has_conflicts |= state == State::Conflicted;
        let pieces = match state {
            State::Conflicted => vec![on_disk(Status::Conflicted, Listing::Tracked)],
            State::Assumed | State::Skipped if is_unhidden => vec![on_disk(Status::Unstaged, Listing::Tracked)],
            State::Assumed => vec![on_disk(Status::Assumed, Listing::Tracked)],
            State::Skipped => vec![on_disk(Status::Skipped, Listing::Tracked)],
            State::Untracked => vec![on_disk(Status::Untracked, Listing::Untracked)],
            State::Ignored => vec![on_disk(Status::Ignored, Listing::Ignored)],
            State::Tracked { committed, indexed, differs } => {
                let staged = (indexed != committed).then(|| {
                    let status = if differs { Status::IndexOnly } else { Status::Staged };
                    Piece::new(
                        status,
                        path.clone(),
                        indexed.map_or(Content::Nothing, |blob| Content::Staged { path: path.clone(), blob }),
                    )
                });
                let unstaged = differs.then(|| on_disk(Status::Unstaged, Listing::Tracked));
                let is_new = committed.is_none();
                self.committed.extend(committed);
                staged.into_iter().chain(unstaged).map(|piece| Piece { is_new, ..piece }).collect()
            }
        };
        self.pieces.extend(pieces);
    }

    fn fails(&self, check: &FileEffect) -> bool {
        matches!(check, FileEffect::Check { by_status: true, .. })
            && self.pieces.iter().any(|piece| piece.taken_by(check) == Cover::All)
    }

    fn apply(&mut self, effect: &FileEffect, is_certain: bool, repository: Option<&Repository>) -> Seen<()> {
        let takes = |piece: &Piece| piece.taken_by(effect) > Cover::None;
        let is_stash = matches!(effect, FileEffect::Stash { .. });
        let pushes = is_stash && self.pieces.iter().any(takes);
        let unignores = is_stash && self.pieces.iter().any(|it| takes(it) && paths::file_name(&it.path) == IGNORE_FILE);
        let mut after = Vec::new();
        for mut piece in self.take_near(effect) {
            let cover = piece.taken_by(effect);
            if cover == Cover::Perhaps || !is_certain {
                after.push(piece.clone());
            }
            if cover > Cover::None {
                after.extend(piece.moved_by(effect, repository)?);
                continue;
            }
            match (&mut piece.put_away, effect) {
                (Some(PutAway::Stash { depth, .. }), _) if pushes => *depth += 1,
                (Some(PutAway::Stash { depth, .. }), FileEffect::Drop(Some(dropped))) if *depth > *dropped => {
                    *depth -= 1
                }
                (None, _) if unignores && piece.status == Status::Ignored => piece.status = Status::Untracked,
                _ => {}
            }
            after.push(piece);
        }
        self.pieces.extend(after);
        Ok(())
    }

    /// Takes out the pieces that an effect may change. `mv *` has an effect for each file, so those must not take all.
    fn take_near(&mut self, effect: &FileEffect) -> BTreeSet<Piece> {
        let (FileEffect::Copy { paths, .. } | FileEffect::Rename(paths, _)) = effect else {
            return std::mem::take(&mut self.pieces);
        };
        let mut near = BTreeSet::new();
        for base in paths.bases() {
            for status in Status::ALL {
                let from = |path| self.pieces.range(Piece::first(status, path)..);
                near.extend(from(base).take_while(|piece| piece.path.starts_with(base)).cloned());
                for folder in base.match_indices('/').map(|(end, _)| &base[..=end]).chain([""]) {
                    near.extend(from(folder).take_while(|piece| piece.path == folder).cloned());
                }
            }
        }
        near.iter().for_each(|piece| _ = self.pieces.remove(piece));
        near
    }
}
