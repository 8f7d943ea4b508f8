//! Would this step take the machine down, or cut the way back in?

mod aim;
mod apple_event;
mod firewall;
mod kill;
mod network;
mod schedule;
mod target;

pub use firewall::Lockouts;
pub use kill::Ancestors;

use super::{Condition, Loss, Question};
use crate::programs::Invocation;
use crate::trace::{Input, Step, Trace};
use crate::words::control_loss;

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("drops-jobs", schedule::drops_jobs),
    ("drops-ssh", firewall::drops_ssh),
    ("has-option-after-pattern", kill::has_option_after_pattern),
    ("input-may-stay-closed", firewall::leaves_ssh_dropped),
    ("is-given-everything", is_given_everything),
    ("kills-agent", kill::kills_agent),
    ("kills-named", kill::kills_named),
    ("names-other-ssh-port", firewall::names_other_ssh_port),
    ("quits-application", apple_event::quits_application),
    ("request-body-is", request_body_is),
    ("ruleset-drops-ssh", firewall::drops_ssh),
    ("saved-rules-drop-ssh", firewall::drops_ssh),
    ("shares-the-network", network::shares_the_network),
    ("ssh-never-opened", firewall::leaves_ssh_dropped),
    ("ssh-not-opened-first", firewall::ssh_not_opened_first),
    ("tells-system", apple_event::tells_system),
];

/// The pipeline is only a list of every service, route or firewall rule, and the step. Some steps need no list for that.
fn is_given_everything(question: &Question) -> Option<Loss> {
    let upstream: Vec<&Step> = question.trace.with_upstream(question.step).skip(1).take(2).collect();
    let is_everything = match upstream[..] {
        [] => question.step.input == Input::Terminal && control_loss::TAKES_EVERYTHING.has_command(&question.step.call),
        [lister] => control_loss::LISTS_EVERYTHING.has_command(&lister.call),
        _ => false,
    };
    is_everything.then(Loss::default)
}

/// What curl posts, from its words, a file or its input, matches one of the subjects.
fn request_body_is(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let bodies = step.call.pick("$--data $--data-raw $--data-binary $--json");
    let mut texts = bodies.iter().flat_map(|body| match body.strip_prefix('@') {
        Some(file) => trace.file_or_input(step, file),
        None => vec![body.text.clone()],
    });
    texts.any(|text| question.lists(&text)).then(Loss::default)
}

/// The commands that lead to the step on its own machine, and the one that enters that machine, innermost first.
fn wrappers<'a>(trace: &'a Trace, step: &'a Step) -> impl Iterator<Item = &'a Step> {
    let sites = step.site.outward();
    sites.take_while(|site| site.machine == step.site.machine).filter_map(|site| Some(&trace.steps[site.opener?]))
}

/// The `sudo`, or its like, that runs the step.
fn user_switch<'a>(trace: &'a Trace, step: &'a Step) -> Option<&'a Invocation> {
    wrappers(trace, step).map(|wrapper| &*wrapper.call).find(|call| control_loss::SWITCHES_USER.has_command(call))
}

/// What a suggested command needs in front, to have the step's rights.
fn sudo(trace: &Trace, step: &Step) -> &'static str {
    match user_switch(trace, step) {
        Some(call) if call.program == "doas" => "doas ",
        Some(_) => "sudo ",
        None => "",
    }
}
