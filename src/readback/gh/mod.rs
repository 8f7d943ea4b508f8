//! Reads back what `gh` wrote to GitHub.

mod api;
mod commands;
mod compare;
mod object;
mod text;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::text::Wording;
use super::history::Moment;
use super::outcome::Outcome;
use super::words::Fills;
use super::{Ending, Inquiry};
use crate::text::{Text, is_known};
use crate::trace::{Step, StepId, Trace};
use crate::world::git::{Address, BRANCHES, Seen, Unseen};
use crate::world::remote::gh::Query;

/// How gh's complaints start.
const FAILURE_SIGNS: [&str; 7] =
    ["GraphQL: ", "gh: ", "HTTP 4", "HTTP 5", "pull request create failed", "a pull request for branch", "aborted: "];
/// What gh says when the object of a look-up certainly does not exist.
const ABSENCE_SIGNS: [&str; 4] = [
    "no pull requests found",
    "release not found",
    "Could not resolve to a PullRequest",
    "Could not resolve to an issue",
];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Meant {
    /// What is written, as in "no new comment".
    noun: String,
    query: Query,
    /// The query is about the pull request of the branch that was checked out.
    of_current_branch: bool,
    fills: Fills,
    place: Place,
    title: Option<Wording>,
    body: Option<Wording>,
    /// Other fields of the object, and the values that they should have.
    facts: Vec<(String, Value)>,
    /// GitHub may make the change later, as it does for `gh pr merge --auto`.
    is_deferred: bool,
}

/// Where the written object is in the answer to the query.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
enum Place {
    /// It is the answer.
    #[default]
    Itself,
    /// It is a new one in the answer, or else in the list that the answer has under a key.
    New { key: Option<String>, reply_to: Option<u64> },
    /// It is the person's latest comment.
    LastComment,
}

/// Several writes often need the same list, which is then fetched once.
#[derive(Default)]
pub struct Answers(Mutex<HashMap<Query, Arc<OnceLock<Answer>>>>);

type Answer = Seen<Arc<[Value]>>;

pub fn meant(step: &Step, trace: &Trace) -> Vec<super::Meant> {
    let meant = match &step.call {
        call if call.is_inert() => Vec::new(),
        call if call.matches("gh api") => api::meant(step, trace).into_iter().collect(),
        _ => commands::meant(step, trace),
    };
    let finish = |meant: Result<Meant, &str>| match meant {
        Ok(meant) => {
            let fills = Fills::of(&meant.query.words, trace);
            super::Meant::Gh(Meant { fills, ..meant })
        }
        Err(cause) => super::Meant::Unverifiable(cause.into()),
    };
    meant.into_iter().map(finish).collect()
}

/// The command without its options, whose text is long.
pub fn show(step: &Step, trace: &Trace) -> String {
    let subcommands = step.call.subcommands().map(|word| word.clone().into());
    let words: Vec<_> = subcommands.chain(step.call.operands().cloned()).collect();
    format!("gh {}", trace.show_words(step, &words))
}

pub fn is_seen_failing(ending: &Ending) -> bool {
    ending.output.lines().any(|line| FAILURE_SIGNS.iter().any(|sign| line.starts_with(sign)))
}

/// A query of the same repository and host as the step's.
fn query(words: Vec<String>, step: &Step, trace: &Trace) -> Query {
    let setting = |option, variable| {
        let value = step.call.value(option).map(|word| word.text.clone());
        let mut values = value.map_or_else(|| trace.variable(step, variable), |value| vec![value]);
        let value = if values.len() > 1 { Some(Text::unknown()) } else { values.pop() };
        value.filter(|value| !value.is_empty()).map(|value| value.to_string())
    };
    let repository = setting("--repo", "GH_REPO");
    let in_url = words.iter().chain(&repository).find_map(|word| Some(url::Url::parse(word).ok()?.host_str()?.into()));
    let in_repository = || {
        let repository = repository.as_deref()?;
        let names_host = repository.contains(':') || repository.split('/').count() > 2;
        if names_host { repository.rsplit('@').next()?.split([':', '/']).next().map(str::to_owned) } else { None }
    };
    let host = in_url.or_else(in_repository).or_else(|| setting("--hostname", "GH_HOST"));
    Query { words, folder: step.folder.to_string(), repository, host }
}

impl Meant {
    pub fn needs_history(&self) -> bool {
        self.of_current_branch || !self.fills.is_empty()
    }

    pub fn check(&self, step: StepId, inquiry: &Inquiry) -> Seen<Outcome> {
        let query = self.completed_query(step, inquiry)?;
        match inquiry.answers.to(&query, inquiry) {
            Ok(objects) => self.compare(&objects, inquiry),
            Err(unseen) if ABSENCE_SIGNS.iter().any(|sign| unseen.0.contains(sign)) => {
                Ok(Outcome::Missing(Outcome::from(unseen).sentence().into()))
            }
            Err(unseen) => Err(unseen),
        }
    }

    fn completed_query(&self, step: StepId, inquiry: &Inquiry) -> Seen<Query> {
        let mut query = self.query.clone();
        if !query.repository.iter().chain(&query.host).all(|text| is_known(text)) {
            return Err(Unseen("its repository was not known beforehand".into()));
        }
        for word in &mut query.words {
            *word = self.fills.complete(word, inquiry)?.replace(api::SINCE, &api::since(inquiry.note.started));
        }
        if self.of_current_branch {
            let moment = Moment::of(step, &Address { folder: query.folder.clone(), ..Address::default() }, inquiry)?;
            // Gh knows best which pull request is the current branch's, so it is told only of a branch since left.
            if moment.branch != moment.repository.branch()? {
                let branch = moment.branch.as_deref().and_then(|full| full.strip_prefix(BRANCHES));
                query.words.push(branch.ok_or_else(|| Unseen("no branch was checked out".into()))?.into());
            }
        }
        Ok(query)
    }
}

impl Answers {
    fn to(&self, query: &Query, inquiry: &Inquiry) -> Answer {
        let answer =
            Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(query.clone()).or_default());
        answer.get_or_init(|| query.objects(inquiry.context).map(Arc::from)).clone()
    }
}
