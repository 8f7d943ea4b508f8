//! Which of a call's changes are worth a word: unique content that it deleted or emptied, or replaced.

use std::collections::HashSet;

use super::version::{SMALL_BYTES, small_content};
use super::{Cause, Change, Hash, Kind, Record, Source, Store, Time, Version, disk};
use crate::world::git::Repository;
use crate::world::tree;

/// Beyond so many, the count in the line says enough, and no more are read.
const COMPARED_FILES: usize = 200;

#[derive(Debug, Clone)]
pub struct Loss {
    pub path: String,
    /// `deleted`, `emptied` or `replaced`.
    pub verb: &'static str,
    pub is_saved: bool,
}

impl Store {
    pub(super) fn losses(&self, record: &Record, is_own: &dyn Fn(&str, Hash) -> bool) -> Vec<Loss> {
        if matches!(record.call.origin, super::Origin::Undo(_)) {
            return Vec::new();
        }
        let moved: HashSet<Hash> = record.changes.iter().filter_map(|change| change.after?.hash).collect();
        let mut compared = 0;
        let mut lost = Vec::new();
        for change in record.taken().filter(|change| !change.is_spare && change.cause != Cause::Move) {
            let Some(before) = change.before.filter(is_unique) else { continue };
            let verb = match change.after {
                _ if before.hash.is_some_and(|hash| moved.contains(&hash)) => continue,
                None => "deleted",
                Some(_) if change.leaves_nothing() => "emptied",
                Some(_) if change.cause == Cause::Edit || compared == COMPARED_FILES => continue,
                Some(_) if before.hash.is_some_and(|hash| is_own(&change.path, hash)) => continue,
                Some(after) => {
                    compared += 1;
                    if self.is_mostly_kept(change, &before, &after) { continue } else { "replaced" }
                }
            };
            lost.push((Loss { path: change.path.clone(), verb, is_saved: before.can_come_back() }, before));
        }
        if lost.iter().any(|(loss, _)| record.change_at(&loss.path).is_some_and(|it| it.cause == Cause::Unseen)) {
            self.drop_what_git_took(&mut lost, record.call.started);
        }
        lost.into_iter().map(|(loss, _)| loss).collect()
    }

    /// Tells an edit from a replacement. A program that formats a file keeps nearly all of its words.
    fn is_mostly_kept(&self, change: &Change, before: &Version, after: &Version) -> bool {
        let is_named = change.cause != Cause::Unseen;
        let texts = || {
            let stat = disk::stat(&change.path).ok()??;
            if before.size.max(stat.size) > SMALL_BYTES || stat.kind != Kind::File {
                return None;
            }
            let (old, new) = (self.unpacked(before).ok()?, small_content(&change.path, &stat).ok()?);
            (!old.contains(&0)).then_some((old, new))
        };
        let Some((old, new)) = texts() else {
            return !is_named && after.kind == before.kind && after.size > before.size / 2;
        };
        let (old, new) = (words(&old), words(&new));
        let kept = old.intersection(&new).count();
        if is_named { kept == old.len() } else { kept * 2 > old.len() }
    }

    /// What a stash or a commit in the same call has taken is not lost.
    fn drop_what_git_took(&self, lost: &mut Vec<(Loss, Version)>, started: Time) {
        let root_of = |path: &str| tree::work_tree_of(path).map(str::to_owned);
        let Some(work_tree) = lost.first().and_then(|(loss, _)| self.work_tree(&root_of(&loss.path)?)) else { return };
        let Repository { git_dir, common_dir, .. } = &work_tree.repository;
        let logs = [(git_dir, "logs/HEAD"), (common_dir, "logs/refs/stash"), (common_dir, "reftable/tables.list")];
        let mut times = logs.iter().filter_map(|(folder, name)| disk::stat(&tree::child(folder, name)).ok()?);
        if !times.any(|log| log.may_be_newer_than(started)) {
            return;
        }
        let ids = |version: &Version| {
            let bytes = if version.size <= SMALL_BYTES && lost.len() <= COMPARED_FILES {
                self.unpacked(version).ok()
            } else {
                None
            };
            let converted = bytes.and_then(|bytes| Hash::without_carriage_returns(&bytes));
            [version.hash, converted].map(|hash| hash.map(|hash| hash.to_string()).unwrap_or_default())
        };
        let names: Vec<String> = lost.iter().flat_map(|(_, version)| ids(version)).collect();
        let found = work_tree.repository.objects(&names).unwrap_or_default();
        let mut is_held = found.chunks(2).map(|pair| pair.iter().any(Option::is_some));
        lost.retain(|_| !is_held.next().unwrap_or(false));
    }
}

fn is_unique(version: &Version) -> bool {
    version.kind == Kind::File && version.size > 0 && version.source != Source::Git
}

fn words(text: &[u8]) -> HashSet<&[u8]> {
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
