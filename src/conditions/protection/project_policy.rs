//! Changes to a project's policy. Adding to it is harmless, since it can only tighten until the person trusts the new
//! content. Dropping what it sets is not.

use toml::{Table, Value};

use super::change::{self, Change};
use super::guarded::Guarded;
use crate::conditions::{Loss, Question};
use crate::policy::places::PROJECT_FILE;
use crate::policy::{Level, OWN_RULES, PROTECT, built_in, names};

/// What a rule says to people, which may change freely.
const PROSE: [&str; 4] = ["reason", "instead", "blocks", "passes"];

pub fn loosens_project_policy(question: &Question) -> Option<Loss> {
    let written = change::written_path(question.step);
    let may_change_it = match &written {
        Some(path) => path.ends_with(PROJECT_FILE),
        None => change::may_remove(question, &[PROJECT_FILE]),
    };
    if !may_change_it {
        return None;
    }
    let in_force = &Guarded::of(question).project_policies;
    let (file, change) = match written {
        Some(path) => {
            (in_force.iter().find(|file| change::is_same_file(file, &path))?, change::of_write(question, &path))
        }
        None => (change::removed(question, in_force).into_iter().next()?, Change::Becomes(vec!["".into()])),
    };
    // A file that does not load sets nothing, and may be repaired.
    let old: Table = change::text_on_disk(file).parse().ok()?;
    let dropped = match change {
        Change::Becomes(texts) => texts.iter().find_map(|text| dropped(&old, &text.parse().unwrap_or_default())),
        Change::Scripted(_) => dropped(&old, &Table::new()),
    };
    dropped.map(|what| Loss::of(format!("{PROJECT_FILE} may lose {what}.")))
}

/// The first thing that the old file sets and the new one sets less strictly.
fn dropped(old: &Table, new: &Table) -> Option<String> {
    let lowered = levels(old).find(|&(name, level)| level > level_in(new, name).unwrap_or(unset_level(name)));
    // A level for one rule outranks its guard's, and a project's own rules start at `block`.
    let undercut = || {
        levels(new).find(|&(name, level)| {
            let had_rules = tables(old, "rule").any(|rule| {
                [OWN_RULES, names::ALL].contains(&name)
                    || name.split_once('/').map(|(_, id)| id) == rule.get("id").and_then(Value::as_str)
            });
            let had_protection = old.contains_key(PROTECT) && [PROTECT, names::ALL].contains(&names::split(name).0);
            level < level_in(old, name).unwrap_or(if had_rules || had_protection { Level::Block } else { Level::Off })
        })
    };
    if let Some((name, _)) = lowered.or_else(undercut) {
        return Some(format!("its level for `{name}`"));
    }
    let protected =
        |file: &Table, key| file.get("protect").and_then(Value::as_table).map(|it| items(it, key)).unwrap_or_default();
    let freed = |key| protected(old, key).into_iter().find(|item| !protected(new, key).contains(item));
    if let Some(item) = freed("paths").or_else(|| freed("branches")) {
        return Some(format!("its protection of {item}"));
    }
    ["rule", "wrapper"].into_iter().find_map(|kind| {
        let gone = tables(old, kind).find(|one| !tables(new, kind).any(|other| covers(other, one)))?;
        let name = gone.get("id").or_else(|| gone.get("name")).map(Value::to_string).unwrap_or_default();
        Some(format!("its {kind} {name}"))
    })
}

fn levels(file: &Table) -> impl Iterator<Item = (&str, Level)> {
    let settings = file.get("guards").and_then(Value::as_table).into_iter().flatten();
    settings.filter_map(|(name, level)| Some((name.as_str(), level.clone().try_into().ok()?)))
}

fn level_in(file: &Table, name: &str) -> Option<Level> {
    let of = |wanted: &str| levels(file).find(|(name, _)| *name == wanted).map(|(_, level)| level);
    let guard = names::split(name).0;
    of(name).or_else(|| of(guard)).or_else(|| if built_in::is_opt_in(guard) { None } else { of(names::ALL) })
}

/// What a project's file holds a guard or rule to when it does not name it.
fn unset_level(name: &str) -> Level {
    if [OWN_RULES, PROTECT].contains(&names::split(name).0) { Level::Block } else { Level::Off }
}

fn tables<'a>(file: &'a Table, key: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    file.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_table)
}

/// A key's one value, or its list.
fn items(table: &Table, key: &str) -> Vec<Value> {
    match table.get(key) {
        Some(Value::Array(items)) => items.clone(),
        other => other.into_iter().cloned().collect(),
    }
}

/// Whether the new table matches at least what the old one does.
fn covers(new: &Table, old: &Table) -> bool {
    let holds_all =
        |wide: &Table, narrow: &Table, key| items(narrow, key).iter().all(|it| items(wide, key).contains(it));
    old.keys().chain(new.keys()).all(|key| match key.as_str() {
        "match" => holds_all(new, old, key),
        "unless" => holds_all(old, new, key),
        _ => PROSE.contains(&key.as_str()) || old.get(key) == new.get(key),
    })
}
