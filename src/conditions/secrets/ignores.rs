//! What git ignores once the call has changed an ignore file.

use super::flow;
use crate::conditions::Question;
use crate::trace::{Presence, Step};
use crate::world::git::Repository;
use crate::world::{files, paths, tree};

const IGNORE_FILE: &str = ".gitignore";
const OWN_IGNORE_FILE: &str = ".git/info/exclude";

pub fn have_changed(question: &Question, repository: &Repository, step: &Step) -> bool {
    let is_list = |file: &str| paths::file_name(file) == IGNORE_FILE || file.ends_with(OWN_IGNORE_FILE);
    step.presence(&repository.absolute(IGNORE_FILE)) == Presence::Absent
        || flow::writes_before(question, step).iter().any(|(_, file)| is_list(file))
}

pub fn is_ignored(question: &Question, repository: &Repository, step: &Step, file: &str) -> bool {
    let is_ignored_now = repository.ignores(file).unwrap_or(false);
    if !have_changed(question, repository, step) {
        return is_ignored_now;
    }
    let root = repository.absolute("");
    let folders = tree::ancestors(file).skip(1).take_while(|folder| folder.len() + 1 >= root.len());
    let (mut was_listed, mut is_listed) = (false, false);
    for (folder, name) in folders.map(|folder| (folder, IGNORE_FILE)).chain([(root.as_str(), OWN_IGNORE_FILE)]) {
        let (list, path) =
            (tree::child(folder, name), file.get(folder.len()..).unwrap_or_default().trim_start_matches('/'));
        was_listed |= files::text_at(&list).is_some_and(|text| lists(&text, path));
        // A list that a generator writes is taken to do its job.
        is_listed |= question.trace.file_text(step, &list).iter().any(|text| !text.is_known() || lists(text, path));
    }
    // What git ignores without any of these is in the person's own list.
    is_listed || is_ignored_now && !was_listed
}

/// Whether the last line of an ignore file that matches the path, or a folder above it, ignores it.
fn lists(ignore_file: &str, path: &str) -> bool {
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let matches = |line: &&str| {
        let pattern = line.trim_start_matches('!').trim_end_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let pattern = glob::Pattern::new(&format!("{anywhere}{}", pattern.trim_start_matches('/')));
        let mut parts = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        pattern.is_ok_and(|pattern| parts.any(|part| pattern.matches_with(part, options)))
    };
    ignore_file
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .rfind(matches)
        .is_some_and(|it| !it.starts_with('!'))
}
