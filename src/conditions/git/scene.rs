//! A step in its repository, after the steps that come before it.

use super::pathspec::Pathspec;
use super::target::Target;
use crate::conditions::{Question, filesystem};
use crate::programs::Invocation;
use crate::text::Arg;
use crate::trace::Step;
use crate::world::git::{Repository, Seen};

pub struct Scene<'a> {
    pub question: &'a Question<'a>,
    pub target: Target,
}

impl<'a> Scene<'a> {
    /// The same moment in a submodule or another worktree.
    pub fn within(&self, repository: Repository) -> Self {
        Self { question: self.question, target: Target::at_root_of(repository.into()) }
    }

    pub fn call(&self) -> &'a Invocation {
        &self.question.step.call
    }

    pub fn repository(&self) -> Seen<&Repository> {
        self.target.repository.as_deref().map_err(Clone::clone)
    }

    pub fn pathspec(&self, words: &[Arg]) -> Pathspec {
        Pathspec::of(words, self.question.step, &self.target)
    }

    /// Whether there are working files, and they do not lie in a temporary folder.
    pub fn files_matter(&self) -> bool {
        match self.repository() {
            Ok(repository) => repository.root.as_ref().is_some_and(|root| !self.is_temporary(root)),
            Err(_) => !self.is_temporary(&self.target.address.folder),
        }
    }

    pub fn refs_matter(&self) -> bool {
        !self.is_temporary(self.repository().map_or(&self.target.address.folder, |repository| &repository.common_dir))
    }

    fn is_temporary(&self, path: &str) -> bool {
        filesystem::is_temporary(self.question, path)
    }

    /// Where a `git` step works, if it does anything and that is this repository or another of its worktrees.
    pub fn target_of(&self, step: &Step) -> Option<Target> {
        (step.call.program == "git")
            .then(|| Target::of(step, self.question))?
            .filter(|it| it.shares_refs_with(&self.target))
    }
}
