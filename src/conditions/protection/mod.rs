//! The conditions of the `self-protection` guard.

mod change;
mod commands;
mod own_files;
mod project_policy;
mod settings;

use super::{Condition, Loss, Question};
use crate::policy::built_in::words;
use crate::programs::wildcard_matches;
use crate::world::{paths, tree};

const NAME: &str = "shellwarden";

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("acts-on-this-installation", commands::acts_on_this_installation),
    ("opens-unhooked-shell", commands::opens_unhooked_shell),
    ("changes-own-files", own_files::changes_own_files),
    ("loosens-project-policy", project_policy::loosens_project_policy),
    ("disables-hook", settings::disables_hook),
];

fn list(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    words("self-protection", name).iter().map(String::as_str)
}

fn is_listed(name: &str, text: &str) -> bool {
    list(name).any(|pattern| wildcard_matches(pattern, text, false))
}

/// The paths of a list, in the home folder and wherever a variable moves them.
fn in_home(question: &Question, name: &str) -> Vec<String> {
    let context = &question.trace.context;
    let moved = list("moved-by").filter_map(|entry| {
        let (variable, start) = entry.split_once('=')?;
        Some((paths::from_native(context.variable(variable)?.as_ref()), start))
    });
    let folders = context.home().map(|home| (home, "")).into_iter().chain(moved);
    let inside = |(folder, start): (String, &'static str)| {
        list(name).filter_map(move |path| Some(tree::child(&folder, path.strip_prefix(start)?)))
    };
    folders.flat_map(inside).collect()
}

fn loss(what: String) -> Loss {
    Loss { what: Some(what), instead: None }
}
