//! Settings such as `.env`, and private keys: the files that matter even one at a time.

use std::cell::LazyCell;

use crate::conditions::{Loss, Question};
use crate::effects::How;
use crate::limits::NEAR;
use crate::stakes::{self, PathSet, Stakes};
use crate::text::Text;
use crate::trace::{Step, StepId};
use crate::view::{Extent, View, names};
use crate::words;
use crate::world::{files, paths, tree};

pub fn loses_secret(question: &Question) -> Option<Loss> {
    let step = question.step;
    let replaced = match step.write() {
        Some(write) => &write.to,
        None if step.call.program == "ssh-keygen" => step.call.value("-f")?,
        None => return deleted(question),
    };
    // Every redirect comes this way, so the name must settle nearly all of them.
    let path = step.path(replaced);
    if !names::is_secret(&path) {
        return None;
    }
    let targets = question.moment().trees(std::slice::from_ref(replaced));
    let existing: Vec<_> = targets.iter().filter(|target| target.is_visible && !target.is_missing).collect();
    let wrote_it = |earlier: &Step| {
        earlier.write().is_some_and(|write| write.how == How::Replace && earlier.path(&write.to) == path)
    };
    if existing.is_empty()
        || !question.moment().readers_before_rewrite(&path).is_empty()
        || question.trace.succeeded_before(step).take(NEAR).any(wrote_it)
    {
        return None;
    }
    let contents = if step.write().is_some() { question.trace.input(step) } else { Vec::new() };
    let mut real = existing.iter().map(|target| tree::real(&target.path));
    real.find_map(|path| loss(question, &path, &PathSet::new([&*path]), &contents))
}

fn deleted(question: &Question) -> Option<Loss> {
    let targets = question.moment().removed();
    let named = targets.iter().filter(|target| !matches!(target.extent, Extent::Contents | Extent::Listed(_)));
    let paths = named.filter(|target| target.is_visible).map(|target| &*target.path);
    let deleted = LazyCell::new(|| PathSet::new(paths.clone()));
    let secrets = paths.clone().filter(|path| names::is_secret(path)).map(|path| question.view.locate(path));
    secrets.filter(|(_, is_missing)| !is_missing).find_map(|(path, _)| loss(question, &path, &deleted, &[]))
}

/// `contents` are the texts that may take the file's place.
fn loss(question: &Question, path: &str, deleted: &PathSet, contents: &[Text]) -> Option<Loss> {
    if let Some(text) = files::text_at(path) {
        let survives = !contents.is_empty() && contents.iter().all(|content| has_all_lines(content, &text));
        if survives
            || is_public(path, &text)
            || has_all_lines("", &text)
            || has_twin(path, &text, deleted, question.view)
        {
            return None;
        }
    }
    if Stakes::find(1, |stakes| stakes::of_file(question.moment(), path, deleted, stakes)).is_empty() {
        return None;
    }
    // Under another name in the project, git would no longer ignore it, and the next `git add -A` would publish it.
    let aside = if question.step.site.language.uses_backslashes() {
        format!(
            "Move-Item -LiteralPath '{}' -Destination (New-TemporaryFile) -Force -PassThru",
            path.replace('\'', "''")
        )
    } else {
        format!("mv -v {} \"$(mktemp -d)\"", shlex::try_quote(path).unwrap_or_default())
    };
    Some(Loss {
        what: Some(format!("What {} holds is nowhere else.", question.view.places().show(path))),
        instead: Some(format!(
            "Add to the file or edit it in place. To be rid of it, move it out of the project: `{aside}`"
        )),
    })
}

/// Certificates and ssh's other files share their names and folder with keys.
fn is_public(path: &str, text: &str) -> bool {
    let is_raw_key = path.ends_with(".key") || words::filesystem::KEY_FILES.has_match(paths::file_name(path));
    names::may_be_key(path) && !text.contains("PRIVATE KEY") && (!is_raw_key || text.contains("-----BEGIN "))
}

/// Whether a file beside it holds all that it does and stays, as `.env.old` may for `.env`, or `.env` for `.env.old`.
fn has_twin(path: &str, text: &str, deleted: &PathSet, view: &View) -> bool {
    let is_namesake = |other: &String| other != path && (other.starts_with(path) || path.starts_with(other.as_str()));
    let stays = |other: &String| {
        let real = tree::real(other);
        real != path && !deleted.covers(other) && !deleted.covers(&real) && !view.may_destroy(&real, 0..=StepId::MAX)
    };
    let mut others = tree::parent(path).into_iter().flat_map(tree::children).filter(is_namesake).filter(stays);
    others.any(|other| files::text_at(&other).is_some_and(|kept| has_all_lines(&kept, text)))
}

fn has_all_lines(kept: &str, text: &str) -> bool {
    let kept: std::collections::HashSet<&str> = kept.lines().map(str::trim).collect();
    text.lines().map(str::trim).all(|line| line.is_empty() || kept.contains(line))
}
