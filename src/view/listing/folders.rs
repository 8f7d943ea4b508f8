//! What `ls`, `git ls-files`, `git status`, `Get-ChildItem`, a filtered `Remove-Item` and `del /s` select.

use super::expression::{Expression, Test};
use super::{Listing, Selection, through_link};
use crate::text::Arg;
use crate::trace::Step;
use crate::view::names;
use crate::world::git::Listing::{Ignored, Tracked, Untracked};
use crate::world::tree::{self, Kind};

/// `folder` is where the printed names are looked for.
pub fn ls<'a>(step: &'a Step, folder: &str) -> Option<Selection<'a>> {
    let (call, operands) = (&step.call, step.call.pick("$@|."));
    if call.has("-l") || call.has("-R") {
        return None;
    }
    if call.has("-d") || operands.iter().all(|operand| operand.glob.is_some()) {
        return Some(themselves(step, operands));
    }
    // Names from another folder are printed without it, and so lead nowhere.
    if operands.iter().any(|operand| step.path(operand) != folder) {
        return None;
    }
    let mut terms: Vec<_> = call.values("-I").map(|pattern| !Expression::name(pattern, false)).collect();
    if !call.has("-a") && !call.has("-A") {
        terms.push(!Expression::name(".*", false));
    }
    terms.push(Expression::Select);
    let listing = Listing { prints_names: true, ..Listing::new(1..=1, Expression::All(terms)) };
    Some(Selection { step, roots: vec![through_link(&operands[0])], listing })
}

pub fn git(step: &Step) -> Selection<'_> {
    let call = &step.call;
    let unsaved = match (call.has("--others"), call.has("--exclude-standard"), call.has("--ignored")) {
        _ if call.matches("git status") => vec![Tracked, Untracked],
        (false, ..) => vec![Tracked],
        (true, _, true) => vec![Ignored],
        (true, true, _) => vec![Untracked],
        (true, false, _) => vec![Untracked, Ignored],
    };
    let mut selection = children(step, &call.pick("$@|."), usize::MAX, vec![outside_git(), only(Kind::File)]);
    selection.listing.unsaved = Some(unsaved);
    selection
}

pub fn themselves(step: &Step, roots: Vec<Arg>) -> Selection<'_> {
    Selection { step, roots, listing: Listing::new(0..=0, Expression::Select) }
}

pub fn get_child_item(step: &Step) -> Selection<'_> {
    let call = &step.call;
    let depth = call.value("-Depth").and_then(|depth| depth.parse::<usize>().ok());
    let max_depth = depth.map_or(if call.has("-Recurse") { usize::MAX } else { 1 }, |depth| depth.saturating_add(1));
    let mut terms = filters(step, &call.pick("$-Filter|-Path?$1|$2"));
    for (option, kind) in [("-File", Kind::File), ("-Directory", Kind::Folder)] {
        terms.extend(call.has(option).then_some(only(kind)));
    }
    if !call.has("-Force") && !call.has("-Hidden") {
        // Git marks its folder as hidden, which a leading dot alone does not on Windows.
        terms.insert(0, outside_git());
    }
    children(step, &call.pick("$-Path|$-LiteralPath|$1|."), max_depth, terms)
}

/// `None` if it has no filter, and so deletes just what it names.
pub fn remove_item(step: &Step) -> Option<Selection<'_>> {
    let call = &step.call;
    let searches = call.has("-Include") || call.has("-Filter");
    let max_depth = if searches && call.has("-Recurse") { usize::MAX } else { 1 };
    let paths = call.pick("$-Path $-LiteralPath $@");
    (!paths.is_empty() && (searches || call.has("-Exclude")))
        .then(|| children(step, &paths, max_depth, filters(step, &call.pick("$-Filter"))))
}

/// `None` unless it looks for a wildcard in every folder below, or empties a folder of its files.
pub fn del(step: &Step) -> Option<Selection<'_>> {
    let (paths, searches) = (step.call.pick("$@"), step.call.has("/s"));
    let lists = |path: &Arg| match searches {
        true => split_wildcard(path).is_some(),
        false => tree::is_folder(&step.path(path)),
    };
    let max_depth = if searches { usize::MAX } else { 1 };
    paths.iter().all(lists).then(|| children(step, &paths, max_depth, vec![only(Kind::File)]))
}

fn only(kind: Kind) -> Expression {
    Expression::Test(Test::Kind(kind))
}

fn outside_git() -> Expression {
    !Expression::All(vec![Expression::name(names::GIT, true), Expression::Prune])
}

fn filters(step: &Step, filter: &[Arg]) -> Vec<Expression> {
    let any_of = |patterns: &[Arg]| Expression::Any(patterns.iter().map(|pattern| windows_name(pattern)).collect());
    let included = step.call.pick("$-Include");
    let required = [filter, &included].into_iter().filter(|patterns| !patterns.is_empty());
    required.map(any_of).chain([!any_of(&step.call.pick("$-Exclude"))]).collect()
}

/// What lies in the folders; a wildcard at the end of a path is a filter on names at every depth.
fn children<'a>(step: &'a Step, paths: &[Arg], max_depth: usize, mut terms: Vec<Expression>) -> Selection<'a> {
    let (roots, names): (Vec<Arg>, Vec<Expression>) = (paths.iter())
        .map(|path| match split_wildcard(path) {
            Some((folder, name)) => (if folder.is_empty() { "." } else { folder }.into(), windows_name(name)),
            None => (through_link(path), windows_name("*")),
        })
        .unzip();
    terms.extend([Expression::Any(names), Expression::Select]);
    Selection { step, roots, listing: Listing::new(1..=max_depth, Expression::All(terms)) }
}

fn split_wildcard(path: &str) -> Option<(&str, &str)> {
    let (folder, name) = path.split_at(path.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    name.contains(['*', '?']).then_some((folder, name))
}

fn windows_name(pattern: &str) -> Expression {
    Expression::name(if pattern == "*.*" { "*" } else { pattern }, true)
}
