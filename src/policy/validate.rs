//! Refuses what would otherwise never match, without a word, and fills in what a file may leave out.

use std::iter;

use super::{Exception, OWN_RULES, built_in, names};
use crate::programs::program_name;
use crate::redact::is_invisible;
use crate::schema::{Lines, Program, Rule, Runs, Tool, split_programs};
use crate::world::{Context, paths};

/// The key that is wrong, and why.
pub type Complaint = (&'static str, String);

pub fn rule(rule: &mut Rule) -> Result<(), Complaint> {
    if rule.id.is_empty() || !rule.id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        return Err(("id", format!("the id `{}` must be made of letters, digits, `-`, `_` and `.`", rule.id)));
    }
    if rule.patterns.is_empty() {
        return Err(("match", "`match` holds no pattern".into()));
    }
    command_patterns(&mut rule.patterns).map_err(|what| ("match", what))?;
    rule.on.iter_mut().chain(&mut rule.when).for_each(as_it_looks);
    rule.unless.0.iter_mut().try_for_each(pattern).map_err(|what| ("unless", what))?;
    match &rule.when {
        Some(name) if !built_in::conditions().any(|known| known == name) => {
            Err(("when", names::unknown("condition", name, built_in::conditions())))
        }
        _ => Ok(()),
    }
}

pub fn exception(exception: &mut Exception, project: Option<&str>, context: &Context) -> Result<(), Complaint> {
    iter::once(&mut exception.guard).chain(&mut exception.on).for_each(as_it_looks);
    // A project's rule is not known while the user works elsewhere.
    if names::split(&exception.guard).0 != OWN_RULES {
        names::check(&exception.guard).map_err(|what| ("guard", what))?;
    }
    command_patterns(&mut exception.patterns).map_err(|what| ("match", what))?;
    let Exception { patterns, words, through, under, on, .. } = exception;
    if patterns.is_empty() && words.is_empty() && through.is_empty() && under.is_none() && on.is_none() {
        return Err((
            "",
            "an exception needs `match`, `words`, `through`, `under` or `on`; `[guards]` switches a rule off".into(),
        ));
    }
    if let Some(folder) = under {
        *folder = path(folder, project, context).map_err(|what| ("under", what))?;
    }
    Ok(())
}

/// The path as an absolute one. Only a project's file may name it from its own folder, `project`.
pub fn path(text: &str, project: Option<&str>, context: &Context) -> Result<String, String> {
    let written = if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() };
    match (written.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')), project) {
        // Without a home folder it stays as it is, and nothing lies under it.
        (Some(rest), _) => {
            Ok(context.home().map_or(written.clone(), |home| paths::resolve(&home, &format!(".{rest}"))))
        }
        _ if paths::is_absolute(&written) => Ok(paths::resolve("/", &written)),
        (None, Some(project)) if !written.is_empty() && !written.starts_with(['$', '%', '~']) => {
            Ok(paths::resolve(project, &written))
        }
        _ => Err(format!("the path `{text}` must be absolute, or start with `~/`")),
    }
}

/// Unless it says otherwise, a wrapper runs what follows its own options.
pub fn wrapper(wrapper: &mut Program) -> Result<(), Complaint> {
    if wrapper.name.is_empty() {
        return Err(("name", "the key `name` is missing".into()));
    }
    command_patterns(&mut wrapper.name).map_err(|what| ("name", what))?;
    for options in
        [&mut wrapper.values, &mut wrapper.pairs, &mut wrapper.attached, &mut wrapper.flags, &mut wrapper.rest]
    {
        as_it_looks(options);
    }
    wrapper.inert.0.iter_mut().for_each(as_it_looks);
    for Runs { pattern, needs, command, script, file, arguments, machine, folder, .. } in &mut wrapper.runs {
        [pattern, needs, command, script, file, arguments, machine, folder].into_iter().for_each(as_it_looks);
    }
    if wrapper.runs.is_empty() {
        let first = *wrapper.options_end.get_or_insert(1);
        wrapper.runs.push(Runs { command: format!("${}..", first.max(1)), assignments: true, ..Runs::default() });
    }
    Ok(())
}

pub fn tool(tool: &mut Tool) -> Result<(), Complaint> {
    let Tool { name, tests, sql, database, script, folder, like, input, publishes, destroys, file, .. } = tool;
    [&mut *name, tests, sql, database, script, folder, like, input, publishes, destroys, file]
        .into_iter()
        .for_each(as_it_looks);
    if name.is_empty() {
        return Err(("name", "the key `name` is missing".into()));
    }
    if tool.names().any(|name| name.is_empty() || name.contains(' ') || glob::Pattern::new(&name).is_err()) {
        return Err(("name", format!("`{}` must be ends of tools' names, with `|` between them", tool.name)));
    }
    if shlex::split(&tool.like).is_none() {
        return Err(("like", format!("`{}` has an open quote", tool.like)));
    }
    let runs = [&tool.sql, &tool.script, &tool.like, &tool.publishes, &tool.destroys].iter().any(|key| !key.is_empty());
    let changes = [&tool.content, &tool.old, &tool.new, &tool.moves_to].iter().any(|key| !key.is_empty());
    match (runs, !tool.file.is_empty(), changes) {
        (true, false, false) | (false, true, true) => Ok(()),
        (false, true, false) => Err(("file", "`file` needs `content`, `new` or `moves-to`".into())),
        (false, false, true) => Err(("", "the key `file` is missing".into())),
        (false, false, false) => {
            Err(("", "a tool needs `sql`, `script`, `like`, `publishes`, `destroys` or `file`".into()))
        }
        (true, ..) => Err(("file", "a tool that changes a file can do nothing else".into())),
    }
}

/// Patterns that start with a program. `./deploy.sh` and `npm.exe` become the names by which those are known.
fn command_patterns(patterns: &mut Lines) -> Result<(), String> {
    for text in &mut patterns.0 {
        pattern(text)?;
        if text.trim_start().starts_with(['-', '!']) {
            return Err(format!("the pattern `{text}` must start with a program"));
        }
        if text.trim_ascii_start().bytes().take_while(|&byte| byte != b' ').any(|byte| b"/\\.".contains(&byte)) {
            let (programs, rest) = split_programs(text);
            *text = format!("{} {rest}", programs.map(program_name).collect::<Vec<_>>().join("|")).trim_end().into();
        }
    }
    Ok(())
}

/// Text pasted from a page or a chat may hold no-break spaces and characters without width. It means what it looks like.
pub fn as_it_looks(text: &mut String) {
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        let visible = text.replace(|c: char| is_invisible(c) || c.is_control() && !c.is_whitespace(), "");
        *text = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    }
}

fn pattern(text: &mut String) -> Result<(), String> {
    as_it_looks(text);
    let fault = |why: &str| Err(format!("the pattern `{text}` {why}"));
    if text.trim_ascii().is_empty() {
        return Err("a pattern is empty".into());
    }
    for choice in text.split_ascii_whitespace().flat_map(|word| word.split('|')) {
        if matches!(choice, "" | "&&" | ";") {
            return fault("must be one command, with no space around the `|` between choices");
        }
        if choice.starts_with(['\'', '"', '‘', '“']) {
            return fault("cannot quote; `?` stands for a space");
        }
        if choice.trim_start_matches(['!', '-']).starts_with(['\u{2010}', '\u{2011}', '–', '—', '−']) {
            return fault("has a typographic dash; an option starts with `-` or `--`");
        }
        if choice.bytes().any(|byte| matches!(byte, b'[' | b'*'))
            && let Err(error) = glob::Pattern::new(choice)
        {
            return fault(&format!("has a bad wildcard: {}", error.msg));
        }
    }
    Ok(())
}
