//! Commands that act on the installation, and shells whose input no hook sees.

use super::NAME;
use crate::agents;
use crate::conditions::{Loss, Question};
use crate::schema::Place;
use crate::text::Text;
use crate::trace::Input;
use crate::world::{files, paths, tree};

/// Whether the command reaches the installation that guards this agent, and not a throwaway one.
pub fn acts_on_this_installation(question: &Question) -> Option<Loss> {
    let (step, call) = (question.step, &question.step.call);
    if step.site.machine.place == Place::Container || call.matches("cargo run") && !is_own_checkout(&step.folder) {
        return None;
    }
    let is_throwaway = if call.has("--project") {
        question.view.places().is_temporary(&tree::real(&step.folder))
    } else if call.holds("--system") {
        false
    } else if call.matches("cargo ... uninstall !run") {
        call.has("--root") || is_moved(question, "CARGO_HOME")
    } else {
        is_moved(question, "HOME") || !call.holds("allow|trust") && are_hosts_moved(question)
    };
    (!is_throwaway).then(Loss::default)
}

/// Whether the command names hosts, and gives each of them another folder.
fn are_hosts_moved(question: &Question) -> bool {
    let call = &question.step.call;
    let mut named =
        agents::with_setup().filter(|(host, _)| call.program == host.name || call.holds(host.name)).peekable();
    named.peek().is_some()
        && named.all(|(_, setup)| setup.folder.moved_by.iter().any(|(name, _)| is_moved(question, name)))
}

/// The rule's subjects are the words that would make it a command instead of a shell to type into.
pub fn opens_unhooked_shell(question: &Question) -> Option<Loss> {
    let (step, trace) = (question.step, question.trace);
    if !trace.context.unhooked_input || step.input != Input::Terminal || step.site.detached {
        return None;
    }
    // A container is given no input unless it asks.
    let is_cut_off =
        step.site.outward().filter_map(|site| Some((site, &trace.steps[site.opener?]))).any(|(site, opener)| {
            let enters = site.machine.place == Place::Container && opener.site.machine != site.machine;
            enters && !opener.call.holds("-i|--interactive|--stdin|compose")
        });
    let runs_command = !question.subjects.is_empty() && step.call.program != "su";
    (!is_cut_off && !runs_command).then(Loss::default)
}

/// Whether the command has certainly pointed the variable away from the person's own folder.
fn is_moved(question: &Question, variable: &str) -> bool {
    let Some(home) = question.view.places().home.clone() else { return false };
    let inherited = question.trace.context.variable(variable);
    let is_elsewhere = |value: &Text| {
        let path = tree::real(&question.step.path(value));
        let is_usual = path == home || tree::parent(&path) == Some(&home) && paths::file_name(&path).starts_with('.');
        !value.is_empty() && inherited.as_deref() != Some(value) && !is_usual
    };
    let values = question.trace.variable(question.step, variable);
    question.step.site.machine.is_here() && !values.is_empty() && values.iter().all(is_elsewhere)
}

fn is_own_checkout(folder: &str) -> bool {
    let manifest = |folder| files::text_at(&tree::child(folder, "Cargo.toml"));
    let manifest = tree::ancestors(folder).find_map(manifest).and_then(|text| text.parse::<toml::Table>().ok());
    manifest.is_some_and(|manifest| manifest.get("package").and_then(|it| it.get("name")?.as_str()) == Some(NAME))
}
