//! Makes a rule's advice act where the blocked step would have: agents run a suggested command as it is written.

use std::borrow::Cow;
use std::iter;
use std::rc::Rc;

use crate::programs::STDIN;
use crate::schema::{Language, Place, Runs};
use crate::text::{Arg, Hole, is_known};
use crate::trace::{Site, Step, Trace};
use crate::world::paths;

/// Each command between backticks is led to the step's folder and machine. Where it cannot be, a sentence says where.
pub fn placed(advice: &str, step: &Step, trace: &Trace) -> String {
    let mut is_stranded = false;
    let mut place = |(index, piece): (usize, &str)| {
        if index % 2 == 0 || !is_command(piece) {
            return piece.to_owned();
        }
        let command = aimed(piece, step);
        carried(command.clone(), step, trace).unwrap_or_else(|| {
            is_stranded = true;
            command
        })
    };
    let mut placed = advice.split('`').enumerate().map(&mut place).collect::<Vec<_>>().join("`");
    if is_stranded {
        let end = if placed.ends_with('.') { "" } else { "." };
        placed += &format!("{end} Run it where the blocked command would have run: {}.", whereabouts(step));
    }
    placed
}

/// Advice also quotes options, settings, and what goes in front of the same call.
fn is_command(text: &str) -> bool {
    let Some((program, _)) = text.split_once(' ') else { return false };
    program.starts_with(|first: char| first.is_alphabetic() || first == '(')
        && program != env!("CARGO_PKG_NAME")
        && !text.ends_with(['&', ';'])
}

/// The command with the options that aim the step's own program, such as `git -C ../other`.
fn aimed(command: &str, step: &Step) -> String {
    let aims = step.call.aims().into_iter().map(|words| line(words, step.site.language));
    let lacking: Vec<String> = aims.filter(|aim| !command.contains(aim)).collect();
    let with_aims = |word| {
        let own = if step.call.program == word { &lacking[..] } else { &[] };
        iter::once(word).chain(own.iter().map(String::as_str))
    };
    command.split(' ').flat_map(with_aims).collect::<Vec<_>>().join(" ")
}

/// The command as a call of its own. `None` if the way to the step cannot be written down again.
fn carried(command: String, step: &Step, trace: &Trace) -> Option<String> {
    let Some(entrance) = entrance(&step.site) else {
        return if is_at_start(step, trace) {
            Some(command)
        } else {
            in_folder(&command, &step.folder, outer_language(step))
        };
    };
    let opener = &trace.steps[entrance.opener?];
    if !entrance.language.is_like_bash() && entrance.language != opener.site.language {
        return None;
    }
    // A machine's first folder is not known, so a folder below it is named from there.
    let start = if entrance.machine.place == Place::Remote { "/home/" } else { "" };
    let command = match step.folder.strip_prefix(start).and_then(|rest| rest.strip_prefix(Hole::UNKNOWN)) {
        Some("") => command,
        Some(below) => in_folder(&command, below.strip_prefix('/')?, Language::Bash)?,
        None => in_folder(&command, &step.folder, Language::Bash)?,
    };
    carried(handed_to(opener, &command)?, opener, trace)
}

/// Where the terminal may be in several folders, only a step with no `cd` before it runs where the next call will.
fn is_at_start(step: &Step, trace: &Trace) -> bool {
    let context = &trace.context;
    let mut starts = context.other_folders.iter().chain([&context.cwd]);
    starts.any(|folder| step.folder == paths::from_native(folder).as_str())
        && (context.other_folders.is_empty() || !step.follows_cd())
}

/// The language of the call itself, in which the agent will send its next one.
pub fn outer_language(step: &Step) -> Language {
    step.site.outward().last().unwrap_or(&step.site).language
}

/// The site at which the step's machine is entered; `None` on this machine.
fn entrance(site: &Site) -> Option<&Site> {
    let outermost = site.outward().take_while(|outer| Rc::ptr_eq(&outer.machine, &site.machine)).last()?;
    (!site.machine.is_here()).then_some(outermost)
}

fn in_folder(command: &str, folder: &str, language: Language) -> Option<String> {
    if !is_known(folder) {
        return None;
    }
    let folder = quoted(folder, language);
    Some(match language {
        Language::Powershell => format!("Set-Location -LiteralPath {folder} -ErrorAction Stop; {command}"),
        _ => format!("cd {folder} && {command}"),
    })
}

/// The opener's words, with the command in place of what it ran. That must have been its last words, or its input.
fn handed_to(opener: &Step, command: &str) -> Option<String> {
    let (call, language) = (&opener.call, opener.site.language);
    let inner = |runs: &Runs| call.pick(if runs.script.is_empty() { &runs.command } else { &runs.script });
    let mut entries = call.entries().rev().flat_map(|entry| &entry.runs);
    let runs = entries.find(|runs| {
        runs.place != Place::Here && call.holds(&runs.pattern) && (runs.script == STDIN || !inner(runs).is_empty())
    })?;
    let own = call.words.strip_suffix(&inner(runs)[..])?;
    if runs.launcher.is_some() || !own.iter().all(|word| word.is_known()) {
        return None;
    }
    let own = line(own, language);
    Some(if !runs.script.is_empty() {
        format!("{own} {}", quoted(command, language))
    } else if command.contains(|character| "&|;<>$(*".contains(character)) {
        format!("{own} sh -c {}", quoted(command, language))
    } else {
        format!("{own} {command}")
    })
}

fn whereabouts(step: &Step) -> String {
    let machine = &step.site.machine;
    let folder = step.folder.known().map_or("in the same folder".into(), |folder| format!("in {folder}"));
    match machine.place {
        Place::Here => folder,
        Place::Remote => format!("on {}, {folder}", machine.name),
        Place::Container => format!("in the container {}, {folder}", machine.name),
    }
}

fn line(words: &[Arg], language: Language) -> String {
    words.iter().map(|word| quoted(word, language)).collect::<Vec<_>>().join(" ")
}

pub fn quoted(word: &str, language: Language) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|character| character.is_alphanumeric() || "-_./:=@+".contains(character)) {
        word.into()
    } else if language == Language::Powershell {
        format!("'{}'", word.replace('\'', "''")).into()
    } else {
        shlex::try_quote(word).unwrap_or_default()
    }
}
