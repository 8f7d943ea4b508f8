//! One file's uncommitted content, and what each effect of an earlier step makes of it.

use super::file_effects::{FileEffect, Part};
use super::pathspec::Cover;
use crate::trace::StepId;
use crate::world::files;
use crate::world::git::{Listing, Repository, Seen};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    pub spot: Spot,
    /// From the root.
    pub path: String,
    pub content: Content,
    pub shelf: Option<Shelf>,
    /// The last commit has no such file.
    pub is_new: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Conflicted,
    /// Only in the working file.
    Unstaged,
    /// In the working file and the index.
    Staged,
    IndexOnly,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// What this file or folder holds now, and whether it is tracked, untracked or ignored now.
    OnDisk(String, Listing),
    Blob(String),
    /// A whole stash that exists now.
    Stash(String),
    /// A deletion is a change, but holds nothing.
    Nothing,
}

/// Where an earlier step has put a piece away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    Stash { depth: usize, is_applied: bool },
    Commit(StepId),
}

impl Piece {
    pub fn new(spot: Spot, path: String, content: Content) -> Self {
        Self { spot, path, content, shelf: None, is_new: matches!(spot, Spot::Untracked | Spot::Ignored) }
    }

    pub fn stash(depth: usize, id: String) -> Self {
        let shelf = Some(Shelf::Stash { depth, is_applied: false });
        Self { shelf, ..Self::new(Spot::Unstaged, String::new(), Content::Stash(id)) }
    }

    pub fn listing(&self) -> Listing {
        match self.spot {
            Spot::Untracked => Listing::Untracked,
            Spot::Ignored => Listing::Ignored,
            _ => Listing::Tracked,
        }
    }

    fn is_in(&self, part: Part) -> bool {
        match part {
            Part::Staged => matches!(self.spot, Spot::Staged | Spot::IndexOnly),
            Part::Unstaged => self.spot == Spot::Unstaged,
            Part::Untracked => self.spot == Spot::Untracked,
            Part::UpTo(listing) => self.listing() <= listing,
        }
    }

    pub fn taken_by(&self, effect: &FileEffect) -> Cover {
        let all_if = |is_taken| if is_taken { Cover::All } else { Cover::None };
        let (paths, part) = match (self.shelf, effect) {
            (Some(Shelf::Stash { depth, .. }), FileEffect::Apply(which) | FileEffect::Drop(which)) => {
                return which.map_or(Cover::Perhaps, |which| all_if(which == depth));
            }
            (Some(Shelf::Stash { depth, .. }), FileEffect::KeepStash(kept)) => return all_if(*kept == depth),
            (Some(Shelf::Stash { is_applied, .. }), FileEffect::Overwrite) => return all_if(is_applied),
            (None, FileEffect::Unignore) => return all_if(self.spot == Spot::Ignored),
            (None, FileEffect::Stage(paths, listing)) => (paths, Part::UpTo(*listing)),
            (None, FileEffect::Unstage(paths) | FileEffect::Commit(paths, _)) => (paths, Part::Staged),
            (None, FileEffect::Untrack(paths)) => (paths, Part::UpTo(Listing::Tracked)),
            (None, FileEffect::Stash { paths, part, .. } | FileEffect::Copy { paths, part, .. })
            | (None, FileEffect::Check { paths, part, .. }) => (paths, *part),
            _ => return Cover::None,
        };
        paths.covers(&self.path).min(all_if(self.is_in(part)))
    }

    /// What becomes of a piece that the effect takes.
    pub fn moved_by(mut self, effect: &FileEffect, repository: Option<&Repository>) -> Seen<Vec<Self>> {
        match (effect, &mut self.shelf) {
            (FileEffect::Stage(..), _) => self.spot = Spot::Staged,
            (FileEffect::Unstage(_), _) if !self.is_new => self.spot = Spot::Unstaged,
            (FileEffect::Unstage(_) | FileEffect::Untrack(_) | FileEffect::Unignore, _) => self.spot = Spot::Untracked,
            (FileEffect::Commit(_, step), shelf) => *shelf = Some(Shelf::Commit(*step)),
            (FileEffect::Stash { stays, .. }, shelf) => {
                *shelf = Some(Shelf::Stash { depth: 0, is_applied: *stays && self.spot == Spot::Staged });
            }
            (FileEffect::Apply(_), Some(Shelf::Stash { is_applied, .. })) => *is_applied = true,
            (FileEffect::Overwrite, Some(Shelf::Stash { is_applied, .. })) => *is_applied = false,
            (FileEffect::Drop(_), Some(Shelf::Stash { is_applied: true, .. })) => return self.popped(repository),
            (FileEffect::Copy { is_text_only: true, .. }, _)
                if repository.is_some_and(|it| files::is_binary(it.absolute(&self.path).as_ref())) => {}
            (FileEffect::Copy { to: Some(path), .. }, _) => (self.spot, self.path) = (Spot::Untracked, path.clone()),
            _ => return Ok(Vec::new()),
        }
        Ok(vec![self])
    }

    /// A stash comes back unstaged, but for its new files.
    fn popped(self, repository: Option<&Repository>) -> Seen<Vec<Self>> {
        if let (Content::Stash(id), Some(repository)) = (&self.content, repository) {
            return stashed_files(id, repository);
        }
        let spot = if self.is_in(Part::Staged) && !self.is_new { Spot::Unstaged } else { self.spot };
        Ok(vec![Self { spot, shelf: None, ..self }])
    }
}

/// A stash is a commit of the working files, whose third parent holds the untracked ones.
pub fn stashed_files(id: &str, repository: &Repository) -> Seen<Vec<Piece>> {
    let tracked = repository.files_changed(Some(&format!("{id}^")), id)?;
    let untracked = repository.resolve(&format!("{id}^3"))?.map(|commit| repository.files_changed(None, &commit));
    let files = tracked.into_iter().map(|file| (Spot::Unstaged, file));
    let files = files.chain(untracked.transpose()?.into_iter().flatten().map(|file| (Spot::Untracked, file)));
    Ok(files.map(|(spot, file)| Piece::new(spot, file.path, Content::Blob(file.blob))).collect())
}
