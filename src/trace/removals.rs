//! What earlier steps may have deleted or moved away, although the disk still shows it.

use super::choices::{Choices, SharedMap, join_maps};
use crate::text::{Text, is_known};
use crate::world::{globs, paths, tree};

/// Resolved paths and globs, each under the path that holds all that it takes.
#[derive(Debug, Clone, Default)]
pub struct Removals(SharedMap<Choices<Text>>);

impl Removals {
    pub fn add(&mut self, glob: &Text) {
        let (base, added) = (globs::base(glob), Choices::one(glob.clone()));
        let all = self.0.get(base).map_or_else(|| added.clone(), |earlier| earlier.union(&added));
        self.0.insert(base.into(), all);
    }

    /// Whether the path may have gone, by itself or with a folder above it.
    pub fn may_take(&self, path: &str) -> bool {
        let takes = |glob: &Text| {
            !is_known(glob)
                || paths::is_within(path, glob)
                || tree::ancestors(path).any(|above| globs::would_match(glob, above))
        };
        tree::ancestors(path).filter_map(|base| self.0.get(base)).any(|globs| globs.iter().any(takes))
    }

    pub fn join(&mut self, other: &Self) {
        join_maps(&mut self.0, &other.0, |one, other| match (one, other) {
            (Some(one), Some(other)) => one.union(other),
            _ => one.or(other).cloned().expect("one of the maps has the key"),
        });
    }
}
