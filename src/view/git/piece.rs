//! One file's uncommitted content, and what each effect of an earlier step makes of it.

use super::file_effects::{FileEffect, Part};
use super::pathspec::Cover;
use crate::trace::StepId;
use crate::world::git::{Listing, Repository, Seen};
use crate::world::{files, paths};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    pub status: Status,
    /// From the root.
    pub path: String,
    pub content: Content,
    pub put_away: Option<PutAway>,
    /// The last commit has no such file.
    pub is_new: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Conflicted,
    /// Only in the working file.
    Unstaged,
    /// In the working file and the index.
    Staged,
    IndexOnly,
    /// Edited under `--assume-unchanged`: git saves none of it, and overwrites it without a word.
    Assumed,
    /// Edited under `--skip-worktree`, which git leaves alone.
    Skipped,
    Untracked,
    Ignored,
}

impl Status {
    pub(super) const ALL: [Self; 8] = [
        Self::Conflicted,
        Self::Unstaged,
        Self::Staged,
        Self::IndexOnly,
        Self::Assumed,
        Self::Skipped,
        Self::Untracked,
        Self::Ignored,
    ];
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// What this file or folder holds now, and whether it is tracked, untracked or ignored now.
    OnDisk(String, Listing),
    /// What the index holds for this path now.
    Staged { path: String, blob: String },
    /// One file of a stash that exists now.
    Stashed { stash: String, blob: String },
    /// A whole stash that exists now.
    Stash(String),
    /// A deletion is a change, but holds nothing.
    Nothing,
}

/// Where an earlier step has put a piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PutAway {
    Stash { depth: usize, is_applied: bool },
    Commit(StepId),
}

impl Piece {
    pub fn new(status: Status, path: String, content: Content) -> Self {
        Self { status, path, content, put_away: None, is_new: matches!(status, Status::Untracked | Status::Ignored) }
    }

    /// Sorts before all other pieces of that status and path.
    pub(super) fn first(status: Status, path: &str) -> Self {
        Self { is_new: false, ..Self::new(status, path.into(), Content::OnDisk(String::new(), Listing::Tracked)) }
    }

    pub fn stash(depth: usize, id: String) -> Self {
        let put_away = Some(PutAway::Stash { depth, is_applied: false });
        Self { put_away, ..Self::new(Status::Unstaged, String::new(), Content::Stash(id)) }
    }

    /// Its blob, if that is known without reading a working file.
    pub fn blob(&self) -> Option<&String> {
        match &self.content {
            Content::Staged { blob, .. } | Content::Stashed { blob, .. } => Some(blob),
            _ => None,
        }
    }

    pub fn listing(&self) -> Listing {
        match self.status {
            Status::Untracked => Listing::Untracked,
            Status::Ignored => Listing::Ignored,
            _ => Listing::Tracked,
        }
    }

    fn is_in(&self, part: Part) -> bool {
        match part {
            Part::Staged => matches!(self.status, Status::Staged | Status::IndexOnly),
            Part::Unstaged => self.status == Status::Unstaged,
            Part::Untracked => self.status == Status::Untracked,
            Part::UpTo(listing) => {
                self.listing() <= listing && !matches!(self.status, Status::Assumed | Status::Skipped)
            }
            Part::Files => true,
        }
    }

    pub(super) fn taken_by(&self, effect: &FileEffect) -> Cover {
        let all_if = |is_taken| if is_taken { Cover::All } else { Cover::None };
        let (paths, part) = match (self.put_away, effect) {
            (Some(PutAway::Stash { depth, .. }), FileEffect::Apply(which) | FileEffect::Drop(which)) => {
                return which.map_or(Cover::Perhaps, |which| all_if(which == depth));
            }
            (Some(PutAway::Stash { depth, .. }), FileEffect::KeepStash(kept)) => return all_if(*kept == depth),
            (Some(PutAway::Stash { is_applied, .. }), FileEffect::Overwrite) => return all_if(is_applied),
            (None, FileEffect::Unignore) => return all_if(self.status == Status::Ignored),
            // A copy does not stand in for a deletion: git would still write that file, over whatever is in its way.
            (None, FileEffect::Copy { .. }) if self.content == Content::Nothing => return Cover::None,
            (None, FileEffect::Stage(paths, listing)) => (paths, Part::UpTo(*listing)),
            (None, FileEffect::Unstage(paths) | FileEffect::Commit(paths, _)) => (paths, Part::Staged),
            (None, FileEffect::Rename(paths, _)) => (paths, Part::Files),
            (None, FileEffect::Untrack(paths)) => (paths, Part::UpTo(Listing::Tracked)),
            (None, FileEffect::Stash { paths, part, .. } | FileEffect::Copy { paths, part, .. })
            | (None, FileEffect::Check { paths, part, .. }) => (paths, *part),
            _ => return Cover::None,
        };
        paths.covers(&self.path).min(all_if(self.is_in(part)))
    }

    /// What becomes of a piece that the effect takes.
    pub(super) fn moved_by(mut self, effect: &FileEffect, repository: Option<&Repository>) -> Seen<Vec<Self>> {
        match (effect, &mut self.put_away) {
            (FileEffect::Stage(..), _) => self.status = Status::Staged,
            (FileEffect::Unstage(_), _) if !self.is_new => self.status = Status::Unstaged,
            (FileEffect::Unstage(_) | FileEffect::Untrack(_) | FileEffect::Unignore, _) => {
                self.status = Status::Untracked
            }
            (FileEffect::Commit(_, step), put_away) => *put_away = Some(PutAway::Commit(*step)),
            (FileEffect::Stash { stays, .. }, put_away) => {
                *put_away = Some(PutAway::Stash { depth: 0, is_applied: *stays && self.status == Status::Staged });
            }
            (FileEffect::Apply(_), Some(PutAway::Stash { is_applied, .. })) => *is_applied = true,
            (FileEffect::Overwrite, Some(PutAway::Stash { is_applied, .. })) => *is_applied = false,
            (FileEffect::Drop(_), Some(PutAway::Stash { is_applied: true, .. })) => return self.popped(repository),
            (FileEffect::Copy { is_text_only: true, .. }, _)
                if repository.is_some_and(|it| files::is_binary(&paths::to_native(&it.absolute(&self.path)))) => {}
            (FileEffect::Copy { to: Some(place), .. }, _) => {
                (self.status, self.path) = (Status::Untracked, place.of(&self.path))
            }
            (FileEffect::Rename(_, place), _) => (self.is_new, self.path) = (true, place.of(&self.path)),
            _ => return Ok(Vec::new()),
        }
        Ok(vec![self])
    }

    /// A stash comes back unstaged, but for its new files.
    fn popped(self, repository: Option<&Repository>) -> Seen<Vec<Self>> {
        if let (Content::Stash(id), Some(repository)) = (&self.content, repository) {
            return stashed_files(id, repository);
        }
        let status = if self.is_in(Part::Staged) && !self.is_new { Status::Unstaged } else { self.status };
        Ok(vec![Self { status, put_away: None, ..self }])
    }
}

/// A stash is a commit of the working files, whose third parent holds the untracked ones.
pub fn stashed_files(id: &str, repository: &Repository) -> Seen<Vec<Piece>> {
    let tracked = repository.files_changed(Some(&format!("{id}^")), id)?;
    let untracked = repository.resolve(&format!("{id}^3"))?.map(|commit| repository.files_changed(None, &commit));
    let files = tracked.into_iter().map(|file| (Status::Unstaged, file));
    let files = files.chain(untracked.transpose()?.into_iter().flatten().map(|file| (Status::Untracked, file)));
    Ok(files
        .map(|(status, file)| Piece::new(status, file.path, Content::Stashed { stash: id.into(), blob: file.blob }))
        .collect())
}
