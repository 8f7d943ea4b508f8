//! What the store reports, in words that are safe to print.

use std::collections::BTreeMap;

use crate::judge::some_of;
use crate::redact::for_display;
use crate::store::{self, Change, Error, Gap, Loss, Origin, Record, RepositoryChange, Time};
use crate::view::Places;
use crate::world::{paths, tree};

const PATH_CHARS: usize = 200;

pub fn path(path: &str, places: &Places) -> String {
    for_display(&String::from_utf8_lossy(&crate::bytes::from_text(&places.show(path))), PATH_CHARS)
}

/// The one line after a call, if it has earned one.
pub fn told(record: &Record, losses: &[Loss], places: &Places) -> Option<String> {
    let (saved, unsaved): (Vec<_>, Vec<_>) = losses.iter().partition(|loss| loss.is_saved);
    let mut sentences = Vec::new();
    let way_back = format!("If that was not meant, run `shellwarden undo {}`.", record.call.id);
    if record.call.is_lifted {
        sentences.push(format!("What this call discarded was saved first: {}. {way_back}", summary(record, places)));
    } else if !saved.is_empty() {
        sentences.push(format!("This call {}, of which git has no copy. {way_back}", deeds(&saved, places)));
    }
    if !unsaved.is_empty() {
        sentences.push(format!("This call {}, which had not been saved.", deeds(&unsaved, places)));
    }
    (!sentences.is_empty()).then(|| format!("shellwarden: {}", sentences.join(" ")))
}

/// `deleted a and b, and emptied c`.
fn deeds(losses: &[&Loss], places: &Places) -> String {
    let mut by_verb: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for loss in losses {
        by_verb.entry(loss.verb).or_default().push(path(&loss.path, places));
    }
    by_verb.iter().map(|(verb, paths)| format!("{verb} {}", some_of(paths))).collect::<Vec<_>>().join(", and ")
}

/// `2 files deleted`, `results/ deleted (14 files)`, `src/app.py changed, stash 1a2b3c4`.
pub fn summary(record: &Record, places: &Places) -> String {
    let (folders, files): (Vec<&Change>, Vec<_>) = record.taken().partition(|change| change.was_folder());
    if record.call.origin == Origin::Checkpoint {
        return format!("checkpoint of {}", count(files.len(), "file"));
    }
    let (mut deleted, changed): (Vec<&Change>, Vec<_>) = files.into_iter().partition(|change| change.after.is_none());
    let mut parts = Vec::new();
    if let Some(top) = folders.iter().find(|folder| folder.after.is_none())
        && deleted.iter().all(|file| paths::is_within(&file.path, &top.path))
    {
        parts.push(format!("{}/ deleted ({})", path(&top.path, places), count(deleted.len(), "file")));
        deleted.clear();
    }
    for (changes, verb) in [(deleted, "deleted"), (changed, "changed")] {
        match changes[..] {
            [] => {}
            [only] => parts.push(format!("{} {verb}", path(&only.path, places))),
            _ => parts.push(format!("{} {verb}", count(changes.len(), "file"))),
        }
    }
    let in_git: Vec<String> = record.repositories.iter().flat_map(RepositoryChange::names).collect();
    if !in_git.is_empty() {
        parts.push(for_display(&some_of(&in_git), PATH_CHARS));
    }
    if parts.is_empty() { format!("{} changed", count(folders.len(), "folder")) } else { parts.join(", ") }
}

/// `a and b were not saved: the store is full.`
pub fn unsaved(errors: &[Error], places: &Places) -> String {
    let mut by_cause: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for error in errors {
        let name = error.path.as_deref().map_or_else(|| "what this call changes".into(), |it| path(it, places));
        by_cause.entry(for_display(&error.why.to_string(), PATH_CHARS)).or_default().push(name);
    }
    let sentences = by_cause.iter().map(|(why, names)| format!("No copy was made of {}: {why}.", some_of(names)));
    sentences.collect::<Vec<_>>().join(" ")
}

/// What checkpoints leave out: each kind once, with its paths.
pub fn gaps(gaps: &[Gap], places: &Places) -> Vec<(String, String)> {
    let mut by_kind: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for gap in gaps {
        let folder = |folder: &str| tree::child(&path(folder, places), "");
        let (kind, name) = match gap {
            Gap::NamedPlace(root, what) => (format!("it is {what}"), folder(root)),
            Gap::LargeFile(file) => (format!("over {} MiB", store::CHECKPOINT_FILE_BYTES >> 20), path(file, places)),
            Gap::File(file) => {
                (format!("unreadable, or past {} MiB in all", store::MAX_BYTES >> 20), path(file, places))
            }
            Gap::LargeFolder(large) => (format!("past {} untracked files in all", store::MAX_FILES), folder(large)),
            Gap::UnreadFolder(unread) => ("it could not be listed".into(), folder(unread)),
            Gap::Failure(why) => (for_display(&why.to_string(), PATH_CHARS), "all of the project".into()),
        };
        by_kind.entry(kind).or_default().push(name);
    }
    by_kind.into_iter().map(|(kind, names)| (some_of(&names), kind)).collect()
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn ago(time: Time) -> String {
    match store::now().saturating_sub(time) / 60_000 {
        0 => "just now".into(),
        minutes @ ..60 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} ago", count(minutes as usize / 60, "hour")),
        minutes => format!("{} ago", count(minutes as usize / 1440, "day")),
    }
}

pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string()
}
