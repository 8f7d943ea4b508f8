//! What a step makes of one file, as far as that can be worked out.

use std::rc::Rc;

use crate::conditions::Question;
use crate::effects::How;
use crate::text::Text;
use crate::trace::Step;
use crate::trace::git::address_of;
use crate::view::{Extent, Target};
use crate::world::{files, tree};

pub enum Change {
    /// The file then holds one of these texts. Unknown content is a text that cannot be read.
    Becomes(Vec<Text>),
    /// A program such as `sed` or `jq` edits it, with these words.
    Scripted(Vec<Text>),
}

/// The file on this machine that the step writes, if it is a write.
pub fn written_path(step: &Step) -> Option<String> {
    let write = step.write()?;
    step.site.machine.is_here().then(|| step.path(&write.to))
}

/// The text that a file tool's edit replaces.
fn substituted(step: &Step) -> Option<&Text> {
    if let How::Substitute(old) = &step.write()?.how { Some(old) } else { None }
}

/// Whether the step deletes a tree, or a file with one of these endings. Most deletions are ruled out by this.
pub fn may_remove(question: &Question, endings: &[&str]) -> bool {
    removed_targets(question).iter().any(|target| {
        !matches!(target.extent, Extent::File) || endings.iter().any(|ending| target.path.ends_with(ending))
    })
}

/// Those of the files that exist, and that the step deletes or moves away.
pub fn removed<'a>(question: &Question, files: &'a [String]) -> Vec<&'a String> {
    let targets = removed_targets(question);
    let is_taken = |file: &&String| targets.iter().any(|target| target.takes(file)) && tree::exists(file);
    // Git leaves alone what it does not track.
    let is_spared = |file: &String| {
        question.step.call.program == "git"
            && question
                .view
                .repository_containing(file)
                .is_none_or(|repository| matches!(repository.tracks(file), Ok(false)))
    };
    files.iter().filter(is_taken).filter(|file| !is_spared(file)).collect()
}

fn removed_targets(question: &Question) -> Rc<[Target]> {
    let step = question.step;
    if !step.call.matches("git rm") {
        return question.moment().removed();
    }
    let mut in_its_folder = step.clone();
    in_its_folder.folder = address_of(step, question.trace).folder.into();
    question.view.at(&in_its_folder).trees(&step.call.pick("$@")).into()
}

/// Whether two resolved paths lead to one file, as when settings are linked from a repository of dotfiles.
pub fn is_same_file(one: &str, other: &str) -> bool {
    one == other || tree::real(one) == tree::real(other)
}

/// The text that the file holds now; empty if there is none.
pub fn text_on_disk(path: &str) -> String {
    files::text_at(path).unwrap_or_default().replace("\r\n", "\n")
}

/// What a write does to the file at `path`.
pub fn of_write(question: &Question, path: &str) -> Change {
    let (step, trace) = (question.step, question.trace);
    if substituted(step).is_some() {
        return edited_by_tool(question, path);
    }
    let (written, replaces) = (trace.input(step), step.write().is_some_and(|write| write.how == How::Replace));
    if written.iter().any(is_opaque) {
        if let Some(code) = inline_code(question) {
            return Change::Scripted(code);
        }
        let (writer, scripts) = (trace.writer_of(step), scripts(question, path));
        // A redirect empties the file before its own command can read it.
        let is_edit = !replaces
            || scripts.iter().any(|reader| names(reader, path) && writer.is_none_or(|writer| writer.id != reader.id));
        if is_edit {
            let words = scripts.iter().flat_map(|step| step.call.words[1..].iter().map(move |word| (step, word)));
            let words = words.filter(|(step, word)| !tree::exists(&step.path(word)) && step.path(word) != path);
            return Change::Scripted(words.map(|(_, word)| word.text.clone()).collect());
        }
    }
    if replaces {
        return Change::Becomes(written);
    }
    let before = trace.file_text(step, path).pop().unwrap_or_default();
    Change::Becomes(written.iter().map(|addition| format!("{before}{addition}").into()).collect())
}

/// The lines of the Python, Node or Perl code that makes the write.
fn inline_code(question: &Question) -> Option<Vec<Text>> {
    let site = &question.step.site;
    if site.language.is_shell() {
        return None;
    }
    let interpreter = &question.trace.steps[site.opener?];
    let words = interpreter.call.words[1..].iter().map(|word| word.text.clone());
    let texts: Vec<Text> = words.chain(question.trace.input(interpreter)).collect();
    Some(texts.iter().flat_map(|text| text.split([';', '\n'])).map(Text::from).collect())
}

/// Whether nothing at all is known of the text.
fn is_opaque(text: &Text) -> bool {
    !text.is_known() && text.holes().count() == text.trim().chars().count()
}

/// The steps that may shape what is written.
fn scripts<'a>(question: &Question<'a>, path: &str) -> Vec<&'a Step> {
    let (step, trace) = (question.step, question.trace);
    let writers = trace.writer_of(step).into_iter().flat_map(|writer| trace.with_upstream(writer));
    let mut steps: Vec<&Step> = trace.with_upstream(step).skip(1).chain(writers).collect();
    steps.extend(question.moment().readers_before_rewrite(path));
    steps.retain(|step| written_path(step).is_none());
    steps
}

fn names(step: &Step, path: &str) -> bool {
    step.call.words[1..].iter().any(|word| step.path(word) == path)
}

/// The edits of one call are applied together, since the text between two of them need not be valid.
fn edited_by_tool(question: &Question, path: &str) -> Change {
    let writes_it = |step: &&Step| written_path(step).as_deref() == Some(path);
    if question.trace.before(question.step).iter().rev().filter(writes_it).any(|step| substituted(step).is_some()) {
        // They have been judged with the first.
        return Change::Becomes(Vec::new());
    }
    let mut text = text_on_disk(path);
    for step in question.trace.steps.iter().filter(writes_it) {
        let old = substituted(step).map(|old| old.replace("\r\n", "\n")).unwrap_or_default();
        let new = question.trace.input(step).pop().unwrap_or_default();
        let (old, new) = if text.contains(&old) { (&*old, &*new) } else { (old.trim(), new.trim()) };
        if old.is_empty() {
            text.push_str(new);
        } else if text.contains(old) {
            text = text.replace(old, new);
        } else {
            // Hosts also apply an edit that only nearly fits, so what is left to judge is the lines that differ.
            let only_in = |one: &str, other: &str| {
                one.lines().filter(|line| !other.contains(line.trim())).map(Text::from).collect::<Vec<_>>()
            };
            return Change::Scripted([only_in(old, new), only_in(new, old)].concat());
        }
    }
    Change::Becomes(vec![text.into()])
}
