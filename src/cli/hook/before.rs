//! Before a call runs: the verdict, then the person's approvals.

use super::{FIELD_CHARS, Hook, Notes};
use crate::cli::log;
use crate::host::answer::Answer;
use crate::host::{mcp, watchdog};
use crate::judge::{self, Call, Judgement, Stopped};
use crate::redact::for_display;
use crate::state::State;
use crate::state::log::{Kind, Subject};
use crate::trace::Action;
use crate::{Finding, Policy, Unjudged, Verdict, policy, readback};

const NOTICE_CHARS: usize = 2000;

impl Hook<'_> {
    pub fn before(&self) -> ! {
        let call = self.payload.call(self.args.shell).unwrap_or_else(|cause| self.refuse(None, cause));
        let other_tool = if call.is_none() { self.payload.other_tool() } else { None };
        if call.is_none() && other_tool.is_none() {
            watchdog::finish(Answer::Pass)
        }
        let policy = self.policy();
        let declared = policy.iter().flat_map(Policy::tools);
        let call = call.or_else(|| mcp::read(&other_tool?, declared, self.args.shell, &self.context));
        let Some(call) = call else { watchdog::finish(Answer::Pass) };
        let policy = policy.unwrap_or_else(|cause| match call.action() {
            Action::Changes(changes) if policy::repairs_project_file(changes, &self.context) => {
                watchdog::finish(Answer::Pass)
            }
            _ => self.refuse(Some(&call), cause),
        });
        let mut judgement = judge::examine(call.action(), &policy, &self.context);
        if let Call::Tool { name, .. } = &call {
            judgement
                .verdict
                .findings
                .iter_mut()
                .for_each(|finding| finding.way.insert(0, for_display(name, FIELD_CHARS)));
        }
        if judgement.verdict.needs_saving() && !judgement.verdict.blocks() {
            self.yield_to_twin();
            match self.save_at_stake(&call, &judgement, &policy) {
                Ok(()) => self.log(Kind::Saved, None, &self.subject_of(Some(&call), &judgement.verdict)),
                Err(error) => judgement.verdict.saving_failed(&error.to_string()),
            }
        }
        let Some(message) = judgement.verdict.message() else {
            let notice = self.unseen_notice(&policy);
            let tell = |notice| Answer::Tell { model: notice, person: Some(notice) };
            self.let_run(&call, &judgement, &policy, notice.as_deref().map_or(Answer::Pass, tell))
        };
        let to_person = judgement.verdict.message_to_person();
        self.yield_to_twin();
        let subject = self.subject_of(Some(&call), &judgement.verdict);
        if !judgement.verdict.blocks() {
            self.log(Kind::Warn, None, &subject);
            self.let_run(&call, &judgement, &policy, Answer::Tell { model: &message, person: Some(&to_person) })
        }
        let stopped = Stopped {
            call: &call,
            judgement: &judgement,
            policy: &policy,
            context: &self.context,
            subject: &subject,
            copy: self.payload.copy(),
            can_ask: self.payload.can_ask(),
            is_rehearsal: self.payload.is_rehearsal(),
        };
        let settled = stopped.settle();
        self.log(settled.outcome, settled.id.as_deref(), &subject);
        // What the person lets through can be undone too, if it can be saved.
        if settled.outcome != Kind::Block
            && !judgement.at_stake.is_empty()
            && let Err(error) = self.save_at_stake(&call, &judgement, &policy)
            && judgement.verdict.needs_saving()
        {
            // They have not been asked about the part that was to be saved.
            judgement.verdict.findings.retain(|finding| finding.saving.is_some());
            judgement.verdict.saving_failed(&error.to_string());
            watchdog::finish(Answer::Deny(&judgement.verdict.message().unwrap_or(message)))
        }
        match settled.outcome {
            Kind::Allowed => self.let_run(&call, &judgement, &policy, Answer::Pass),
            Kind::Ask => {
                self.let_run(&call, &judgement, &policy, Answer::Ask(&format!("{to_person}\n{}", settled.way_past)))
            }
            _ => watchdog::finish(Answer::Deny(&format!("{message}\n{}", settled.way_past))),
        }
    }

    /// Gives an answer after which the call may run, and so first saves what it may harm and notes what it means to do.
    fn let_run(&self, call: &Call, judgement: &Judgement, policy: &Policy, answer: Answer) -> ! {
        let saved = self.save_before(call, judgement, policy);
        let terminal = judgement.trace.as_ref().and_then(|trace| self.terminal_move(trace));
        let mut notes =
            Notes { saved: saved.id.clone(), readback: None, watch: self.begin_watch(judgement, policy), terminal };
        // A server may answer while its command still runs, which would be read back as a mismatch.
        if !self.payload.is_mcp() && policy.reads_back() {
            notes.readback = judgement.trace.as_ref().and_then(readback::note);
        }
        if self.payload.is_followed() && !notes.is_empty() {
            self.yield_to_twin();
            // After the call, a missing note is reported, and the store finds the call's changes by itself.
            let _ = State::of(&self.context).and_then(|state| state.keep_note(&self.note_key(), &notes));
        }
        let Some(notice) = &saved.notice else { watchdog::finish(answer) };
        let with_notice = |text: &str| format!("{text}\n{notice}").trim_start().to_owned();
        match answer {
            Answer::Ask(reason) => watchdog::finish(Answer::Ask(&with_notice(reason))),
            Answer::Tell { model, person } => {
                let person = with_notice(person.unwrap_or_default());
                watchdog::finish(Answer::Tell { model: &with_notice(model), person: Some(&person) })
            }
            _ => watchdog::finish(Answer::Tell { model: notice, person: Some(notice) }),
        }
    }

    /// What this release skips in the policy, the first time that a passing call leaves room to say so.
    fn unseen_notice(&self, policy: &Policy) -> Option<String> {
        let notice = policy.skipped().collect::<Vec<_>>().join(" ");
        let is_news =
            !notice.is_empty() && !self.payload.is_rehearsal() && State::of(&self.context).ok()?.is_news(&notice);
        is_news.then(|| for_display(&format!("Warning from shellwarden: {notice}"), NOTICE_CHARS))
    }

    fn refuse(&self, call: Option<&Call>, cause: Unjudged) -> ! {
        self.yield_to_twin();
        self.log(Kind::Block, None, &self.subject_of(call, &cause.clone().into()));
        watchdog::refuse(cause)
    }

    /// A log that cannot be written changes no answer.
    fn log(&self, kind: Kind, id: Option<&str>, subject: &Subject) {
        let is_logged_already = kind == Kind::Block && self.repeats_block();
        if !self.payload.is_rehearsal() && !is_logged_already {
            let _ = log::record(&self.context, kind, id, subject);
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
