//! Before a call runs: the verdict, then the person's approvals.

use std::io;

use jiff::Timestamp;

use super::Hook;
use crate::host::answer::{Answer, Event};
use crate::host::call::Call;
use crate::host::{self, watchdog};
use crate::judge::{Judgement, UNJUDGED};
use crate::policy::{self, Exception};
use crate::state::blocks::{self, Block, Remedy, Stage};
use crate::state::log::{Kind, Subject};
use crate::state::{self, State};
use crate::trace::{Step, Trace};
use crate::{Finding, Level, Policy, Unjudged, Verdict, readback};

/// A call in which something was found.
struct Case<'a> {
    call: &'a Call,
    policy: &'a Policy,
    judgement: &'a Judgement,
}

impl Hook<'_> {
    pub fn before(&self) -> ! {
        let call = self.payload.call(self.args.shell).unwrap_or_else(|cause| self.refuse(None, cause));
        let Some(call) = call else { watchdog::finish(Answer::Pass) };
        let policy = self.policy().unwrap_or_else(|cause| match &call {
            Call::Changes(changes) if policy::repairs_project_file(changes, &self.context) => {
                watchdog::finish(Answer::Pass)
            }
            _ => self.refuse(Some(&call), cause),
        });
        let judgement = call.examine(&policy, &self.context);
        let case = Case { call: &call, policy: &policy, judgement: &judgement };
        let Some(message) = judgement.verdict.message() else { self.let_run(&case, Answer::Pass) };
        let subject = self.subject_of(Some(&call), &judgement.verdict);
        if !judgement.verdict.blocks() {
            self.log(Kind::Warn, None, &subject);
            self.let_run(&case, Answer::Tell { model: &message, person: Some(&message) })
        }
        if let Some(why) = case.why_final() {
            self.log(Kind::Block, None, &subject);
            watchdog::finish(Answer::Deny(&format!("{message}\n{why}")))
        }
        self.leave_to_person(&case, &message, &subject)
    }

    fn leave_to_person(&self, case: &Case, message: &str, subject: &Subject) -> ! {
        let folder = self.context.cwd.to_string_lossy();
        let key = state::digest(&[&subject.session, &folder, &format!("{:?}", case.call), &subject.rules.join(" ")]);
        let id = blocks::short_id(&key);
        let can_ask = self.payload.can_ask();
        let first = if can_ask && case.judgement.verdict.level() == Level::Ask { Stage::Asked } else { Stage::Blocked };
        let block = Block {
            key: key.clone(),
            copy: host::hook_copy(),
            time: Timestamp::now().as_second(),
            subject: subject.clone(),
            remedy: case.remedy(),
            stage: first,
        };
        let settled = self.settle(block, can_ask);
        let reason = format!("{message}\n{}", way_past(&settled, id, can_ask));
        let id = settled.is_ok().then_some(id);
        match settled.unwrap_or(first) {
            Stage::Passed => {
                self.log(Kind::Allowed, id, subject);
                self.let_run(case, Answer::Pass)
            }
            Stage::Asked => {
                self.log(Kind::Ask, id, subject);
                self.let_run(case, Answer::Ask(&reason))
            }
            Stage::Blocked | Stage::ApprovedAt(_) => {
                self.log(Kind::Block, id, subject);
                watchdog::finish(Answer::Deny(&reason))
            }
        }
    }

    fn settle(&self, block: Block, can_ask: bool) -> io::Result<Stage> {
        let state = State::of(&self.context)?;
        if !self.payload.is_rehearsal() {
            return state.settle(block, can_ask);
        }
        let is_approved = state.blocks()?.iter().any(|other| other.is_same(&block) && other.is_approved());
        Ok(if is_approved { Stage::Passed } else { block.stage })
    }

    /// Gives an answer after which the call may run, and so first keeps what readback will need.
    fn let_run(&self, case: &Case, answer: Answer) -> ! {
        let is_followed = self.payload.form.event != Event::PreSkillShellCommand && !self.payload.is_rehearsal();
        let trace = case.judgement.trace.as_ref().filter(|_| is_followed);
        if let Some(note) = trace.filter(|_| case.policy.reads_back()).and_then(readback::note) {
            // After the call, a missing note is reported.
            let _ = State::of(&self.context).and_then(|state| state.keep_note(&self.note_key(), &note));
        }
        watchdog::finish(answer)
    }

    fn refuse(&self, call: Option<&Call>, cause: Unjudged) -> ! {
        self.log(Kind::Block, None, &self.subject_of(call, &cause.clone().into()));
        watchdog::refuse(cause)
    }

    /// A log that cannot be written changes no answer.
    fn log(&self, kind: Kind, id: Option<&str>, subject: &Subject) {
        if !self.payload.is_rehearsal() {
            let _ = State::of(&self.context).and_then(|state| state.log(kind, id, subject));
        }
    }

    fn subject_of(&self, call: Option<&Call>, verdict: &Verdict) -> Subject {
        let mut rules = Vec::new();
        for name in verdict.decisive().into_iter().chain(&verdict.findings).map(Finding::name) {
            if !rules.contains(&name) {
                rules.push(name);
            }
        }
        self.subject(call, rules, verdict.decisive().map_or("", |finding| &finding.reason))
    }
}

/// The last line of a block: how the person can let the call through.
fn way_past(settled: &io::Result<Stage>, id: &str, can_ask: bool) -> String {
    let allow = format!("run `shellwarden allow {id}` in a terminal (or `!shellwarden allow {id}` here)");
    match settled {
        Err(error) => {
            format!("It cannot be approved with `shellwarden allow`, as nothing could be stored: {error}.")
        }
        Ok(Stage::Asked) => format!("Approve the prompt to run it anyway. Without one, the person can {allow}."),
        Ok(_) if can_ask => format!(
            "If it is really needed, send the identical call again and the person will be asked. Or ask them to \
             {allow}, and then send it again. Do not work around the block."
        ),
        Ok(_) => format!(
            "If it is really needed, ask the person to {allow}, and then send the identical call again. Do not \
             work around the block."
        ),
    }
}

impl Case<'_> {
    /// Why no approval can let the call through, if none can.
    fn why_final(&self) -> Option<&'static str> {
        self.stopping().find_map(|(finding, step)| {
            if self.policy.floor_of(&finding.guard, &finding.rule) == Level::Block {
                Some("The organisation's policy sets this block, so it cannot be approved.")
            } else {
                // Otherwise the person's own `allow` would approve the agent's attempt at it, and not the call before.
                let is_about_us = step.is_some_and(|step| step.call.program == env!("CARGO_PKG_NAME"));
                is_about_us.then_some("Only the person can run this.")
            }
        })
    }

    fn remedy(&self) -> Remedy {
        let exception = |(finding, step): (&Finding, Option<&Step>)| match step {
            _ if finding.guard == UNJUDGED => Err("the call could not be judged"),
            _ if self.policy.floor_of(&finding.guard, &finding.rule) > Level::Warn => {
                Err("the organisation's policy sets the rule")
            }
            Some(step) => Exception::for_step(finding.name(), step),
            None => Err("the finding belongs to no single command"),
        };
        match self.stopping().map(exception).collect::<Result<Vec<_>, _>>() {
            Ok(exceptions) => Remedy::Exceptions(serde_json::json!(exceptions)),
            Err(why) => Remedy::None(why.into()),
        }
    }

    /// The findings that stop the call, each with its step.
    fn stopping(&self) -> impl Iterator<Item = (&Finding, Option<&Step>)> {
        let trace: Option<&Trace> = self.judgement.trace.as_ref();
        let findings = self.judgement.verdict.findings.iter().filter(|finding| finding.level >= Level::Ask);
        findings.map(move |finding| (finding, trace.zip(finding.step).and_then(|(trace, id)| trace.steps.get(id))))
    }
}
