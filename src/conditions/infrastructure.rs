//! What a command destroys where its words alone do not say.

use super::{Condition, Loss, Question};
use crate::policy::built_in::words;
use crate::trace::Step;

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("applies-destroy-plan", applies_destroy_plan),
    ("deletes-kind", deletes_kind),
    ("deletes-unlisted", deletes_unlisted),
];

/// The subject is a plan file that an earlier step wrote with `plan -destroy`.
fn applies_destroy_plan(question: &Question) -> Option<Loss> {
    let plan = question.step.path(question.subjects.first()?);
    let writes_plan = |step: &&Step| step.call.value("-out").is_some_and(|file| step.path(file) == plan);
    question.trace.before(question.step).iter().rfind(writes_plan)?.call.holds("plan -destroy").then(Loss::default)
}

/// `kubectl delete` is given one of the subjects as a kind of resource, in its operands or its manifests.
fn deletes_kind(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    // Either `KIND,KIND NAME...` or `KIND/NAME...`.
    let named = step.call.operands().enumerate().filter_map(|(place, operand)| match operand.split_once('/') {
        Some((kind, _)) => Some(kind),
        None => (place == 0).then_some(&*operand.text),
    });
    let manifests: Vec<_> = (step.call.values("--filename"))
        .flat_map(|file| if file.text == "-" { trace.input(step) } else { trace.file_text(step, file) })
        .collect();
    let declared = manifests.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("kind:"));
    let kind = (named.flat_map(|kinds| kinds.split(',')))
        .chain(declared.filter_map(|rest| rest.split_whitespace().next()))
        .filter_map(|kind| kind.trim_matches(['"', '\'']).split('.').next())
        .find(|kind| question.lists(kind))?;
    Some(Loss { what: Some(format!("It deletes resources of the kind `{kind}`.")), instead: None })
}

/// None of the subjects stands before the verb. After it come the resources' names, which may be any word.
fn deletes_unlisted(question: &Question) -> Option<Loss> {
    let call = &question.step.call;
    let verbs = words("infrastructure", "delete-verbs");
    let mut groups = (call.subcommands().chain(call.operands().map(|operand| &operand.text)))
        .take_while(|word| !verbs.iter().any(|verb| **word == verb.as_str()));
    (!groups.any(|group| question.lists(group))).then(Loss::default)
}
