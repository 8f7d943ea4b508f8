//! What a step does to branches, tags and `HEAD`.

use super::Location;
use super::push::Request;
use super::words::RevisionAndPaths;
use crate::programs::Invocation;
use crate::text::Text;
use crate::trace::{Step, Trace};
use crate::words::git as lists;
use crate::world::git::{BRANCHES, TAGS};

pub const HEAD: &str = "HEAD";

/// Refs are named in full, or as [`HEAD`] for whatever is checked out. Revisions are as they were written.
pub enum RefEffect {
    Set {
        name: String,
        to: Text,
    },
    /// The refs under a prefix that a word may name go, and their reflogs with them.
    Delete {
        prefix: &'static str,
        word: Text,
    },
    /// A branch gets another name, and replaces any that has it.
    Rename {
        from: Option<Text>,
        to: Text,
        keeps_old: bool,
    },
    /// A branch is checked out, or else a commit.
    Switch(Text),
    SwitchToNew(String),
    Detach(Text),
    Commit,
    /// The current branch takes in a revision and all before it.
    Merge(Text),
    /// It takes in a copy of one commit.
    Pick(Text),
    /// The commits of a revision, or else of every branch, are written to files.
    Export(Option<Text>),
    Push(Request),
}

pub fn ref_effects(step: &Step, location: &Location, trace: &Trace) -> Vec<RefEffect> {
    use RefEffect::{Commit, Delete, Export, Merge, Rename, Set};
    let call = &step.call;
    let operands: Vec<Text> = call.operands().map(|word| word.text.clone()).collect();
    let delete = |prefix| operands.iter().map(|word| Delete { prefix, word: word.clone() }).collect();
    let set = |prefix: &str, name: &Text| vec![Set { name: format!("{prefix}{name}"), to: or_head(operands.get(1)) }];
    match (call.subcommands().next().map_or("", |name| name), &operands[..]) {
        ("branch" | "tag", _) if lists::LEAVE_REFS.has_option_of(call) => Vec::new(),
        ("branch", _) if call.holds("--delete|-D") => delete(BRANCHES),
        ("branch", [from @ .., to]) if call.holds("--move|-M|--copy|--force-copy") => {
            vec![Rename { from: from.first().cloned(), to: to.clone(), keeps_old: !call.holds("--move|-M") }]
        }
        ("branch", [name, ..]) => set(BRANCHES, name),
        ("tag", _) if call.has("--delete") => delete(TAGS),
        ("tag", [name, ..]) => set(TAGS, name),
        ("update-ref", [name, ..]) if call.has("-d") => vec![Delete { prefix: "", word: name.clone() }],
        ("update-ref", [name, _, ..]) => set("", name),
        ("checkout" | "reset", _) => match RevisionAndPaths::of(step, location, trace) {
            words if words.names_paths(call) => Vec::new(),
            words if call.matches("git checkout") => switch(call, words.revision.map(|word| word.text).as_ref()),
            words => words.revision.map(|word| Set { name: HEAD.into(), to: word.text }).into_iter().collect(),
        },
        ("switch", _) => switch(call, operands.first()),
        ("commit", _) => vec![Commit],
        ("merge", _) => operands.into_iter().map(Merge).collect(),
        ("rebase", [base]) if !call.has("--onto") => vec![Merge(base.clone())],
        ("rebase", [base, branch]) if !call.has("--onto") => {
            vec![RefEffect::Switch(branch.clone()), Merge(base.clone())]
        }
        ("rebase", [_, branch]) => vec![RefEffect::Switch(branch.clone())],
        ("cherry-pick", picks) => picks.iter().map(picked).collect(),
        ("bundle", [action, ..]) if action == "create" && call.holds("--all|--branches") => vec![Export(None)],
        ("bundle", [action, _, ranges @ ..]) if action == "create" => {
            ranges.iter().map(|range| Export(Some(tip_of(range).unwrap_or_else(|| range.clone())))).collect()
        }
        ("format-patch", [range]) if !has_count(call) && !call.has("--stdout") => {
            vec![Export(Some(or_head(tip_of(range).as_ref())))]
        }
        ("pull", [remote, branch]) if remote == "." => vec![Merge(branch.clone())],
        ("pull", [remote, branch]) => vec![Merge(format!("{remote}/{branch}").into())],
        ("pull", _) => vec![Merge("@{upstream}".into())],
        _ => Request::of(call).map(RefEffect::Push).into_iter().collect(),
    }
}

fn switch(call: &Invocation, revision: Option<&Text>) -> Vec<RefEffect> {
    let tracked = || if call.has("--track") { Some(revision?.split_once('/')?.1.to_owned()) } else { None };
    let created = call.pick("$-b|$-B|$--create|$--force-create|$--orphan").pop().map(|name| name.to_string());
    match (created.or_else(tracked).map(|name| format!("{BRANCHES}{name}")), revision) {
        (Some(name), _) if call.has("--orphan") => vec![RefEffect::SwitchToNew(name)],
        (Some(name), _) => {
            vec![RefEffect::Set { name: name.clone(), to: or_head(revision) }, RefEffect::SwitchToNew(name)]
        }
        (None, _) if call.has("--detach") => vec![RefEffect::Detach(or_head(revision))],
        (None, Some(revision)) if !matches!(&**revision, HEAD | "@") => vec![RefEffect::Switch(revision.clone())],
        (None, _) => Vec::new(),
    }
}

fn picked(word: &Text) -> RefEffect {
    tip_of(word).map_or_else(|| RefEffect::Pick(word.clone()), RefEffect::Merge)
}

/// Where a range such as `main..topic` ends.
fn tip_of(range: &str) -> Option<Text> {
    range.split_once("..").map(|(_, tip)| if tip.is_empty() { HEAD } else { tip }.into())
}

/// `-3` takes only so many commits.
fn has_count(call: &Invocation) -> bool {
    ('0'..='9').any(|digit| call.has(&format!("-{digit}")))
}

fn or_head(revision: Option<&Text>) -> Text {
    revision.cloned().unwrap_or_else(|| HEAD.into())
}
