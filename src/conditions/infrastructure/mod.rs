//! What a command destroys where its words alone do not say.

mod compose;
mod kubernetes;

use super::{Condition, Loss, Question};
use crate::text::Text;
use crate::trace::Step;
use crate::words;

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("applies-destroy-plan", applies_destroy_plan),
    ("deletes-kind", kubernetes::deletes_kind),
    ("deletes-unlisted", deletes_unlisted),
    ("is-not-emulated", is_not_emulated),
    ("is-not-test-project", compose::is_not_test_project),
    ("makes-public", makes_public),
];

/// The subject is a plan file that an earlier step wrote with `plan -destroy`.
fn applies_destroy_plan(question: &Question) -> Option<Loss> {
    let plan = question.step.path(question.subjects.first()?);
    let writes_plan = |step: &&Step| step.call.value("-out").is_some_and(|file| step.path(file) == plan);
    question.trace.before(question.step).iter().rfind(writes_plan)?.call.holds("plan -destroy").then(Loss::default)
}

/// None of the subjects stands before the verb. After it come the resources' names, which may be any word.
fn deletes_unlisted(question: &Question) -> Option<Loss> {
    let call = &question.step.call;
    let verbs = words::infrastructure::DELETE_VERBS;
    let mut groups = (call.subcommands().chain(call.operands().map(|operand| &operand.text)))
        .take_while(|word| !verbs.iter().any(|verb| **word == verb));
    (!groups.any(|group| question.lists(group))).then(Loss::default)
}

/// Neither an option nor a variable sends `aws` to one of the subjects.
fn is_not_emulated(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let endpoints = match step.call.value("--endpoint-url") {
        Some(endpoint) => vec![endpoint.text.clone()],
        None if step.call.program == "aws" => trace.variable(step, "AWS_ENDPOINT_URL"),
        None => Vec::new(),
    };
    (endpoints.is_empty() || !endpoints.iter().all(|endpoint| question.lists(endpoint))).then(Loss::default)
}

/// The subjects, or the body that the step sends, set a repository's visibility to public.
fn makes_public(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let body_file = |file| trace.file_or_input(step, file);
    let named = question.subjects.iter().filter_map(|word| word.strip_prefix('@'));
    let bodies = step.call.values("--input").map(|file| file.as_str()).chain(named).flat_map(body_file);
    // An option, a form's field and a JSON member are all brought to the form `key=value`.
    let says_public = |text: Text| {
        let plain: String = text.chars().filter(|c| !c.is_whitespace() && *c != '"').collect();
        let plain = plain.replace(':', "=").to_ascii_lowercase();
        words::infrastructure::PUBLIC_SETTINGS.iter().any(|setting| plain.contains(setting))
    };
    let option = step.call.value("--visibility").map(|value| format!("visibility={}", value.text).into());
    let given = question.subjects.iter().map(|word| word.text.clone());
    option.into_iter().chain(given).chain(bodies).any(says_public).then(Loss::default)
}
