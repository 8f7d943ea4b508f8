//! `saved`: the records, or one file's versions.

use std::io::Write;

use serde_json::{Value, json};

use super::{Args, Caller, words};
use crate::cli::style::{FAINT, STRONG};
use crate::cli::{Outcome, Status};
use crate::redact::for_display;
use crate::store::{Change, Record, RepositoryChange, Wanted};

const COMMAND_CHARS: usize = 50;

pub fn run(caller: &Caller, args: &Args) -> Outcome {
    let records = caller.records()?;
    let paths: Vec<String> = args.path.iter().map(|word| caller.path(word)).collect();
    let here = caller.wanted(&paths);
    let wanted = Wanted { project: if args.all { None } else { here.project }, ..here };
    let shown: Vec<&Record> = records.whole.iter().filter(|record| wanted.fits(record)).collect();
    if let (Some(path), []) = (paths.first(), &shown[..]) {
        return Err(format!("{} was never saved, or its copies are past their days", caller.show(path)).into());
    }
    let mut out = anstream::stdout().lock();
    if args.json {
        shown.iter().try_for_each(|record| writeln!(out, "{}", as_json(record, &wanted)))?;
        return Ok(Status::Fine);
    }
    let rows: Vec<_> =
        shown.iter().map(|it| (words::ago(it.call.started), for_display(&it.call.command, COMMAND_CHARS))).collect();
    let age_width = rows.iter().map(|(age, _)| age.len()).max().unwrap_or(0);
    let width = rows.iter().map(|(_, command)| command.chars().count()).max().unwrap_or(0);
    for (record, (age, command)) in shown.iter().zip(rows) {
        let what = match paths.first().and_then(|path| record.change_at(path)).filter(|it| !it.was_folder()) {
            Some(change) => version(change),
            None => words::summary(record, &caller.places),
        };
        let marks = [(record.is_undone, "undone"), (record.is_kept, "kept"), (record.ended.is_none(), "no end seen")];
        let mut notes: Vec<_> =
            marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| (*mark).to_owned()).collect();
        if let Some(project) = record.call.projects.first().filter(|it| **it != caller.project) {
            notes.push(format!("in {}", caller.show(project)));
        }
        let notes = if notes.is_empty() { String::new() } else { format!("  {FAINT}({}){FAINT:#}", notes.join(", ")) };
        writeln!(out, "{STRONG}{}{STRONG:#}   {age:age_width$}   {command:width$}   {what}{notes}", record.call.id)?;
    }
    if shown.is_empty() {
        anstream::eprintln!("Nothing has been saved{}.", if args.all { "" } else { " in this project" });
    }
    Ok(Status::Fine)
}

fn version(change: &Change) -> String {
    let copy = if change.before.is_some_and(|before| before.can_come_back()) { "" } else { ", not saved" };
    format!("{} before it was {}{copy}", words::size(change.before.map_or(0, |before| before.size)), deed(change))
}

fn deed(change: &Change) -> &'static str {
    match change.after {
        None => "deleted",
        Some(_) if change.leaves_nothing() => "emptied",
        Some(_) => "changed",
    }
}

fn as_json(record: &Record, wanted: &Wanted) -> Value {
    let file = |change: &Change| {
        let before = change.before?;
        let (path, saved) = (&change.path, before.can_come_back());
        Some(json!({"path": path, "kind": before.kind, "change": deed(change), "size": before.size, "saved": saved}))
    };
    let time = jiff::Timestamp::from_millisecond(record.call.started as i64).map(|time| time.to_string());
    json!({
        "id": record.call.id,
        "time": time.ok(),
        "command": record.call.command,
        "project": record.call.projects.first(),
        "conversation": record.call.conversation,
        "lifted": record.call.is_lifted,
        "ended": record.ended.is_some(),
        "undone": record.is_undone,
        "kept": record.is_kept,
        "files": record.taken().filter(|change| wanted.covers(&change.path)).filter_map(file).collect::<Vec<_>>(),
        "git": record.repositories.iter().flat_map(RepositoryChange::names).collect::<Vec<_>>(),
    })
}
