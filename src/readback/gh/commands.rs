//! What `gh pr`, `gh issue` and `gh release` mean to write, and the query that shows it.

use serde_json::{Value, json};

use super::text::Wording;
use super::{Meant, Place, query};
use crate::readback::MOST_WRITES;
use crate::text::Arg;
use crate::trace::{Step, Trace};

/// A new pull request or issue is looked for among this many of the latest.
pub const LISTED: usize = 30;

/// Nothing is written yet with these, or the text is typed elsewhere.
const NO_WRITE: &str = "--web|--delete-last|--disable-auto";
const WRITES: [&str; 3] = [
    "gh pr create|new|edit|comment|review|merge|ready|close|reopen",
    "gh issue create|new|edit|comment|close|reopen",
    "gh release create|new|edit",
];
/// Patterns, and the state that a review should then be in, or else the pull request or issue.
const STATES: [(&str, &str); 6] = [
    ("gh pr review --approve", "APPROVED"),
    ("gh pr review --request-changes", "CHANGES_REQUESTED"),
    ("gh pr review", "COMMENTED"),
    ("gh pr merge", "MERGED"),
    ("gh pr|issue close", "CLOSED"),
    ("gh pr|issue reopen", "OPEN"),
];

struct Command<'a> {
    step: &'a Step,
    trace: &'a Trace,
    /// `pr`, `issue` or `release`.
    group: &'a str,
    verb: &'a str,
    operands: Vec<&'a Arg>,
}

pub fn meant(step: &Step, trace: &Trace) -> Vec<Result<Meant, &'static str>> {
    let Some(command) = Command::of(step, trace) else { return Vec::new() };
    match (command.group, command.verb) {
        ("issue", "edit") => {
            command.operands.iter().take(MOST_WRITES + 1).map(|issue| command.meant(Some(issue))).collect()
        }
        _ => vec![command.meant(command.selector())],
    }
}

impl<'a> Command<'a> {
    fn of(step: &'a Step, trace: &'a Trace) -> Option<Self> {
        let call = &step.call;
        if !WRITES.iter().any(|pattern| call.matches(pattern)) || call.holds(NO_WRITE) {
            return None;
        }
        let mut words = call.subcommands().chain(call.operands().map(|word| &word.text));
        let (group, verb) = (words.next()?, words.next()?);
        let operands = call.operands().skip(2usize.saturating_sub(call.subcommands().count())).collect();
        Some(Self { step, trace, group, verb: if *verb == "new" { "create" } else { verb }, operands })
    }

    /// The number, URL, branch or tag that the command names. `None` stands for the current branch.
    fn selector(&self) -> Option<&'a Arg> {
        let renamed = if self.group == "release" { self.step.call.value("--tag") } else { None };
        let is_of_current_branch = |word: &Arg| {
            let is_asked = |it: &Step| it.call.matches("gh pr view|create !--head") && it.call.operands().len() == 0;
            self.group == "pr" && self.trace.producer(word).is_some_and(is_asked)
        };
        renamed.or(self.operands.first().copied()).filter(|word| !is_of_current_branch(word))
    }

    fn meant(&self, selector: Option<&Arg>) -> Result<Meant, &'static str> {
        let call = &self.step.call;
        let new = |key: Option<&str>| Place::New { key: key.map(str::to_owned), reply_to: None };
        let (noun, place, fields) = match (self.group, self.verb) {
            (_, "comment") if call.has("--edit-last") => ("comment", Place::LastComment, "url,comments"),
            (_, "comment") => ("comment", new(Some("comments")), "url,comments"),
            (_, "review") => ("review", new(Some("reviews")), "url,reviews"),
            ("pr", "create") => ("pull request", new(None), "url,title,body,createdAt,isDraft,baseRefName"),
            ("pr", _) => ("pull request", Place::Itself, "url,title,body,updatedAt,state,isDraft,baseRefName"),
            ("issue", "create") => ("issue", new(None), "url,title,body,createdAt"),
            ("issue", _) => ("issue", Place::Itself, "url,title,body,updatedAt,state"),
            _ => ("release", Place::Itself, "url,name,body,publishedAt,isDraft,isPrerelease"),
        };
        let is_listed = place == new(None);
        let (limit, fields) = (format!("--limit={LISTED}"), format!("--json={fields}"));
        let words = if is_listed {
            vec![self.group, "list", "--state=all", &limit, &fields]
        } else {
            [self.group, "view", &fields, "--"].into_iter().chain(selector.map(|word| &*word.text)).collect()
        };
        let meant = Meant {
            noun: noun.into(),
            query: query(words.into_iter().map(str::to_owned).collect(), self.step, self.trace),
            of_current_branch: self.group == "pr" && !is_listed && selector.is_none(),
            title: self.or_later(Self::title),
            body: self.or_later(Self::body).or_else(|| (is_listed || noun == "comment").then(Wording::unknown)),
            facts: self.lasting_facts(),
            is_deferred: call.has("--auto"),
            place,
            ..Meant::default()
        };
        if self.verb == "edit" && meant.title.is_none() && meant.body.is_none() && meant.facts.is_empty() {
            return Err("it changes no title, body or state, and only those are read back");
        }
        Ok(meant)
    }

    fn title(&self) -> Option<Wording> {
        self.step.call.value("--title").map(|title| Wording::of(title, self.trace))
    }

    fn body(&self) -> Option<Wording> {
        let (call, trace) = (&self.step.call, self.trace);
        let (text, file) =
            if self.group == "release" { ("--notes", "--notes-file") } else { ("--body", "--body-file") };
        let given = call.value(file).map(|path| Wording::of_file(path, self.step, trace));
        let given = given.or_else(|| call.value(text).map(|body| Wording::of(body, trace)));
        match self.verb {
            // That is the merge commit's text.
            "merge" => None,
            // Links to the files are rewritten, or added.
            _ if call.has("--attach") => given.map(|_| Wording::unknown()),
            _ if call.holds("--generate-notes|--notes-from-tag") => Some(given.unwrap_or_default().continued()),
            _ => given,
        }
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        let call = &self.step.call;
        let switch = |option: &str| {
            let is_given = self.verb == "create" || call.has(option) || call.value(option).is_some();
            is_given.then(|| json!(call.has(option)))
        };
        let draft = match (self.group, self.verb) {
            ("pr", "ready") => Some(json!(call.has("--undo"))),
            ("pr", "create") | ("release", _) => switch("--draft"),
            _ => None,
        };
        let facts = [
            ("state", STATES.iter().find(|(pattern, _)| call.matches(pattern)).map(|(_, state)| json!(state))),
            ("isDraft", draft),
            ("isPrerelease", if self.group == "release" { switch("--prerelease") } else { None }),
            ("baseRefName", call.value("--base").and_then(|base| base.known()).map(|base| json!(base))),
        ];
        facts.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    /// The later commands of the call that may change the object that this one writes.
    fn later_changes(&self) -> impl Iterator<Item = Command<'a>> {
        let changes_itself = |it: &Self| !matches!(it.verb, "comment" | "review");
        let later = self.trace.steps[self.step.id + 1..].iter().filter_map(|step| Self::of(step, self.trace));
        later.filter(move |later| {
            let is_same = match (self.selector(), later.selector()) {
                (Some(one), Some(other)) => one == other,
                _ => true,
            };
            later.group == self.group
                && later.verb != "create"
                && is_same
                && changes_itself(self)
                && changes_itself(later)
        })
    }

    /// A text of this command's, or what a later one replaces it with.
    fn or_later(&self, text: fn(&Self) -> Option<Wording>) -> Option<Wording> {
        let own = text(self)?;
        Some(self.later_changes().filter_map(|later| text(&later)).fold(own, Wording::or))
    }

    fn lasting_facts(&self) -> Vec<(String, Value)> {
        let changed: Vec<_> = self.later_changes().flat_map(|later| later.facts()).collect();
        let lasts = |(key, value): &(&str, Value)| !changed.iter().any(|(other, later)| other == key && later != value);
        self.facts().into_iter().filter(lasts).map(|(key, value)| (key.to_owned(), value)).collect()
    }
}
