//! Turns `guards/` into tables sorted by program, so that a command decodes only its own entries.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::schema::{Guard, Lines, Program, ProgramFile, Rule, split_programs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn write(out: &Path) -> Result<()> {
    let guards = toml_files("guards")?.iter().map(|path| read_guard(path)).collect::<Result<Vec<_>>>()?;
    fs::write(out.join("guards.bin"), postcard::to_allocvec(&guards)?)?;

    let rules = || guards.iter().flat_map(|guard| guard.rules.iter().map(move |rule| (guard, rule)));
    let names = guards
        .iter()
        .map(|guard| guard.name.clone())
        .chain(rules().map(|(guard, rule)| format!("{}/{}", guard.name, rule.id)));
    fs::write(out.join("names.txt"), names.collect::<Vec<_>>().join("\n"))?;
    let conditions: BTreeSet<_> = rules().filter_map(|(_, rule)| rule.when.as_deref()).collect();
    fs::write(out.join("conditions.txt"), Vec::from_iter(conditions).join("\n"))?;

    let mut rules: BTreeMap<String, Vec<(String, Rule)>> = BTreeMap::new();
    for guard in &guards {
        for rule in &guard.rules {
            for (program, patterns) in by_program(&rule.patterns) {
                let rule = Rule { patterns, blocks: Lines::default(), passes: Lines::default(), ..rule.clone() };
                rules.entry(program).or_default().push((guard.name.clone(), rule));
            }
        }
    }
    write_table(out, "rules", &rules)?;

    let words = guards.iter().flat_map(|guard| {
        guard.words.iter().map(|(name, lines)| {
            let words: Vec<&str> = lines.iter().flat_map(|line| choices(line)).collect();
            (format!("{}/{name}", guard.name), words)
        })
    });
    write_table(out, "words", &words.collect())?;

    let mut programs: BTreeMap<String, Vec<Program>> = BTreeMap::new();
    for path in toml_files("guards/programs")? {
        for mut entry in read::<ProgramFile>(&path)?.programs {
            for options in [&mut entry.values, &mut entry.pairs, &mut entry.rest, &mut entry.attached, &mut entry.flags]
            {
                *options = options.split_whitespace().collect::<Vec<_>>().join(" ");
            }
            for (program, name) in by_program(&entry.name) {
                programs.entry(program).or_default().push(Program { name, ..entry.clone() });
            }
        }
    }
    write_table(out, "programs", &programs)
}

/// A line with a space is one whole pattern.
fn choices(line: &str) -> impl Iterator<Item = &str> {
    line.split(move |character| character == '|' && !line.contains(' '))
}

/// For each program that the patterns name, the patterns that name it, with it alone as their first word.
fn by_program(patterns: &Lines) -> BTreeMap<String, Lines> {
    let mut found: BTreeMap<String, Lines> = BTreeMap::new();
    for pattern in patterns.iter() {
        let (programs, rest) = split_programs(pattern);
        for program in programs.map(str::to_lowercase) {
            found.entry(program.clone()).or_default().0.push(format!("{program} {rest}").trim_end().to_owned());
        }
    }
    found
}

fn read_guard(path: &Path) -> Result<Guard> {
    let mut guard: Guard = read(path)?;
    guard.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut ids = BTreeSet::new();
    for rule in &mut guard.rules {
        let fault = |what: &str| format!("{}: rule `{}` {what}", path.display(), rule.id);
        if !ids.insert(rule.id.clone()) {
            return Err(fault("is defined twice").into());
        }
        if rule.instead.is_empty() {
            return Err(fault("gives no safe way (`instead`)").into());
        }
        if let Some(template) = &mut rule.on {
            for (name, words) in &guard.words {
                *template = template.replace(&format!("{{{name}}}"), &words.join(" "));
            }
        }
        for pattern in rule.patterns.0.iter_mut().chain(&mut rule.unless.0) {
            for (name, words) in &guard.words {
                *pattern = pattern.replace(&format!("{{{name}}}"), &words.join("|"));
            }
            if pattern.contains('{') {
                return Err(fault(&format!("names unknown words in `{pattern}`")).into());
            }
        }
    }
    Ok(guard)
}

/// Writes `NAME.bin`, and `NAME.rs` with the expression of a `catalog::Table` over it.
fn write_table<T: Serialize>(out: &Path, name: &str, table: &BTreeMap<String, T>) -> Result<()> {
    let (mut keys, mut bytes, mut index) = (String::new(), Vec::new(), Vec::new());
    for (key, entries) in table {
        index.push((keys.len(), keys.len() + key.len(), bytes.len()));
        keys.push_str(key);
        bytes.extend(postcard::to_allocvec(entries)?);
    }
    fs::write(out.join(format!("{name}.bin")), bytes)?;
    let count = index.len();
    let source = format!(
        "{{ static DECODED: [Decoded<Entry>; {count}] = [const {{ Decoded::new() }}; {count}]; \
         Table {{ keys: {keys:?}, index: &{index:?}, bytes: include_bytes!(\"{name}.bin\"), decoded: &DECODED }} }}"
    );
    Ok(fs::write(out.join(format!("{name}.rs")), source)?)
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&fs::read_to_string(path)?).map_err(|error| format!("{}: {error}", path.display()).into())
}

fn toml_files(folder: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    Ok(paths)
}
