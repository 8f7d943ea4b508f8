//! An agent's own `shellwarden save`, `saved` and `undo`. A sandbox keeps these from writing the store, and they
//! cannot know which conversation runs them, so the hook does that part.

use std::sync::Arc;

use super::{Origin, Plan, Record, Records, Store, Wanted, projects_of};
use crate::trace::{Step, Trace};
use crate::world::{Context, paths, tree};

const PROGRAM: &str = "shellwarden";

pub struct Request {
    /// All that follows the program's name.
    pub words: Vec<String>,
    /// The record that it names.
    pub id: Option<String>,
    paths: Vec<String>,
    project: String,
    /// Whether it is an undo that writes to the saved paths.
    pub restores: bool,
}

/// Whether `shellwarden save` is the call's first command.
pub fn asks_to_save(trace: &Trace) -> bool {
    let first = trace.steps.iter().find(|step| step.writer.is_none());
    first.is_some_and(|step| Request::is_one(step) && step.call.matches("shellwarden save"))
}

impl Request {
    /// Looks at nothing.
    pub fn is_one(step: &Step) -> bool {
        step.call.program == PROGRAM
            && step.site.machine.is_here()
            && step.call.matches("shellwarden save|saved|undo")
            && !step.call.is_inert()
    }

    pub fn of(step: &Step, context: &Context) -> Option<Self> {
        if !Self::is_one(step) {
            return None;
        }
        let mut operands: Vec<&str> = step.call.operands().map(|word| word.as_str()).collect();
        let skipped =
            operands.iter().take_while(|word| ["save", "saved", "undo", "diff", "keep"].contains(word)).count();
        operands.drain(..skipped);
        let id = operands.first().is_some_and(|word| super::is_id(word)).then(|| operands.remove(0).to_owned());
        let there = Context { cwd: paths::to_native(&step.folder).into(), ..context.clone() };
        Some(Self {
            words: step.call.words.iter().skip(1).map(|word| word.to_string()).collect(),
            id,
            paths: operands.iter().map(|word| Self::real_path(&step.folder, word)).collect(),
            project: projects_of(&there, None).remove(0),
            restores: step.call.matches("shellwarden undo !--dry-run !--to"),
        })
    }

    /// A path as records have it, though it may be gone.
    pub fn real_path(folder: &str, word: &str) -> String {
        let path = tree::resolve(folder, word);
        let existing = tree::ancestors(&path).skip(1).find(|above| tree::exists(above)).unwrap_or(&path);
        paths::rebase(&path, existing, &tree::real(existing))
    }

    /// The record that it would act on for this conversation, or for the person.
    pub fn record<'a>(&self, records: &'a Records, conversation: Option<&str>) -> Option<&'a Record> {
        match &self.id {
            Some(id) => records.named(id),
            None => records.to_undo(&Wanted { project: Some(&self.project), conversation, paths: &self.paths }),
        }
    }
}

impl Store {
    /// Does the writing for `saved keep`. For an undo, adds what it would write over to the plan, and returns what
    /// the call then counts as.
    pub fn prepare_for(&self, request: &Request, conversation: &str, plan: &mut Plan) -> Option<Origin> {
        let keeps = request.words.starts_with(&["saved".into(), "keep".into()]);
        let records = if keeps || request.restores { self.records().ok()? } else { return None };
        let is_own = |record: &&Record| record.call.conversation.as_deref() == Some(conversation);
        if keeps {
            for record in request.words.iter().filter_map(|id| records.named(id)).filter(is_own) {
                // The command itself reports it if this fails.
                let _ = self.update(&mut Record { is_kept: true, ..record.clone() });
            }
            return None;
        }
        let record = request.record(&records, Some(conversation)).filter(is_own)?;
        plan.written.extend(record.changes.iter().map(|change| change.path.clone()));
        for change in &record.repositories {
            self.repository(&change.git_dir, change.root.as_deref())
                .into_iter()
                .for_each(|it| plan.watch(&Arc::new(it)));
        }
        Some(Origin::Undo(record.call.id.clone()))
    }

    /// The call in which the hook has seen the command that now runs with these words.
    pub fn call_that_asks(&self, words: &[String], project: &str) -> Option<super::Call> {
        let mut calls = self.open_calls().ok()?;
        calls.retain(|open| open.may_be_running() && open.requests.iter().any(|asked| asked == words));
        let is_here = |open: &super::open::Open| open.call.projects.iter().any(|own| own == project);
        calls.into_iter().max_by_key(|open| (is_here(open), open.call.started)).map(|open| open.call)
    }
}
