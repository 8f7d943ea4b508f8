//! Commands that pick entries out of a tree, to delete them or to hand them to a command that does.

mod expression;
mod filters;
mod find;
mod folders;
mod mirror;
mod search;

use std::ops::RangeInclusive;

use expression::{Expression, Test, Truth};
pub use mirror::excluded;

use crate::programs::Invocation;
use crate::text::{Arg, Text};
use crate::trace::{Step, Trace};
use crate::words;
use crate::world::tree::{self, Entry, Kind};
use crate::world::{git, paths};

pub struct Selection<'a> {
    /// The step from whose folder the roots are named.
    pub step: &'a Step,
    pub roots: Vec<Arg>,
    pub listing: Listing,
}

#[derive(Debug)]
pub struct Listing {
    pub depths: RangeInclusive<usize>,
    expression: Expression,
    /// What each printed line must pass on its way to the deletion.
    filters: Vec<Expression>,
    /// Whether entries are printed without their root.
    prints_names: bool,
    /// For a listing by git: the kinds of unsaved file that it prints.
    pub unsaved: Option<Vec<git::Listing>>,
}

/// What a listing does with one entry.
pub struct Choice {
    pub may_take: bool,
    pub keeps_out: bool,
}

impl Listing {
    fn new(depths: RangeInclusive<usize>, expression: Expression) -> Self {
        Self { depths, expression, filters: Vec::new(), prints_names: false, unsaved: None }
    }

    /// The entry lies at `relative` below the root, which the listing prints as `printed`.
    pub fn choose(&self, entry: &Entry, relative: &str, printed: &str) -> Choice {
        if !self.depths.contains(&relative.split_terminator('/').count()) {
            return Choice { may_take: false, keeps_out: false };
        }
        let (printed, relative) = if self.prints_names { (relative, "") } else { (printed, relative) };
        let (selected, pruned) = self.evaluate(|test| test.on(entry, printed, relative));
        Choice { may_take: selected > Truth::No, keeps_out: pruned == Truth::Yes }
    }

    /// Whether a path below the root is known to be taken, by itself or with a folder above it.
    pub fn reaches(&self, root: &str, printed: &str, path: &str, takes_trees: bool) -> bool {
        if self.unsaved.is_some() {
            return false;
        }
        let way: Vec<&str> = tree::ancestors(path).take_while(|above| above.len() >= root.len()).collect();
        for (depth, &passed) in way.iter().rev().enumerate() {
            let Ok(Some(kind)) = tree::kind(passed) else { break };
            let entry = Entry { path: passed.to_owned(), kind, depth };
            let choice = self.choose(&entry, &paths::rebase(passed, root, ""), printed);
            if choice.may_take && (takes_trees || passed == path) {
                return true;
            }
            if choice.keeps_out {
                break;
            }
        }
        false
    }

    /// Whether it takes any entry that it does not spare by name.
    pub fn takes_everything(&self, takes_trees: bool) -> bool {
        let takes_any = |kind: Kind| {
            let (selected, _) = self.evaluate(|test| match test {
                Test::Always(truth) => *truth,
                Test::Name { pattern, .. } | Test::Path { pattern, .. } => (pattern == "*").into(),
                Test::Kind(wanted) => (*wanted == kind).into(),
                Test::Regex { .. } | Test::Holds { .. } | Test::AlsoIn(_) => Truth::No,
                Test::Age { .. } | Test::Newer(_) | Test::Size { .. } => Truth::Maybe,
            });
            selected == Truth::Yes
        };
        self.unsaved.is_none()
            && (takes_trees || *self.depths.end() > 0)
            && (takes_any(Kind::File) || takes_trees && takes_any(Kind::Folder))
    }

    /// Whether all that it can take is a link or is made by a tool, so that the tree need not be walked.
    pub fn takes_nothing_of_value(&self) -> bool {
        let (selected, _) = self.evaluate(|test| match test {
            Test::Always(truth) => *truth,
            Test::Name { pattern, .. } if words::filesystem::TOOL_FILES.has_end_of(pattern) => Truth::No,
            Test::Name { pattern, .. } if words::filesystem::TOOL_FOLDERS.has_end_of(pattern) => Truth::No,
            Test::Kind(Kind::Other) => Truth::No,
            _ => Truth::Maybe,
        });
        selected == Truth::No
    }

    /// Whether an entry is selected, and whether it is pruned.
    fn evaluate(&self, answer: impl Fn(&Test) -> Truth) -> (Truth, Truth) {
        let outcome = self.expression.evaluate(&answer);
        let filtered = self.filters.iter().map(|filter| filter.evaluate(&answer).selected);
        (filtered.fold(outcome.selected, Truth::min), outcome.pruned)
    }
}

/// What a program deletes by a search of its own.
pub fn of_deleter(step: &Step) -> Option<Selection<'_>> {
    match &*step.call.program {
        "find" | "gfind" => Some(find::selection(step, find::Action::Delete)),
        "rsync" => mirror::rsync(step),
        "robocopy" => mirror::robocopy(step),
        "remove-item" => folders::remove_item(step),
        "cmd:del" => folders::del(step),
        _ => None,
    }
}

/// The listing whose output is this word of the deleter's. `None` if a filter on the way cannot be worked out.
pub fn behind<'a>(trace: &'a Trace, deleter: &Step, word: &str) -> Option<Selection<'a>> {
    filtered(trace, word, |step| of_lister(step, deleter))
}

/// The same for the name in a resolved path, which may come from an `ls` of that path's folder.
pub fn behind_path<'a>(trace: &'a Trace, reader: &Step, path: &str) -> Option<Selection<'a>> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let of_folder = |step: &'a Step| if step.call.program == "ls" { folders::ls(step, folder) } else { None };
    filtered(trace, name, |step| of_folder(step).or_else(|| of_lister(step, reader)))
}

fn filtered<'a>(
    trace: &'a Trace,
    word: &str,
    listed: impl Fn(&'a Step) -> Option<Selection<'a>>,
) -> Option<Selection<'a>> {
    let mut between = Vec::new();
    let mut selection = trace.with_upstream(trace.producer(word)?).find_map(|step| {
        let selection = listed(step);
        between.extend(selection.is_none().then_some(&*step.call));
        selection
    })?;
    if selection.step.call.matches("git status") {
        let picks_untracked = |call: &&Invocation| call.words.iter().any(|word| word.replace('\\', "").contains("??"));
        if between.iter().any(picks_untracked) {
            selection.listing.unsaved = Some(vec![git::Listing::Untracked]);
        }
        between.retain(|call| !picks_untracked(call) && !words::filesystem::COLUMN_CUTTERS.has_command(call));
    }
    let filter = |call| Some(Expression::All(vec![filters::of(call)?, Expression::Select]));
    selection.listing.filters = between.into_iter().map(filter).collect::<Option<_>>()?;
    Some(selection)
}

fn of_lister<'a>(step: &'a Step, deleter: &Step) -> Option<Selection<'a>> {
    match &*step.call.program {
        "find" | "gfind" => {
            let runs_deleter = deleter.site.outward().any(|site| site.opener == Some(step.id));
            Some(find::selection(
                step,
                if runs_deleter { find::Action::Run(&deleter.call.program) } else { find::Action::Print },
            ))
        }
        "grep" | "egrep" | "fgrep" => search::grep(step),
        "ls" => folders::ls(step, &step.folder),
        "git" if step.call.matches("git ls-files|status !-C !-d") => Some(folders::git(step)),
        "get-childitem" => Some(folders::get_child_item(step)),
        "get-item" => Some(folders::themselves(step, step.call.pick("$-Path $-LiteralPath $@"))),
        _ => None,
    }
}

/// The folder with a last slash, so that a link to it is followed.
fn through_link(folder: &Arg) -> Arg {
    let slashed = |text: &Text| if text.ends_with(['/', '\\', ':']) { text.clone() } else { format!("{text}/").into() };
    Arg { text: slashed(&folder.text), glob: folder.glob.as_ref().map(slashed), ..folder.clone() }
}
