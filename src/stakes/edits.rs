//! Commands that replace working files or the index: reset, checkout, switch, restore, rm and `--abort`.

use std::fs;

use super::contents::of_pieces;
use super::worktrees::{in_submodules, of_removal};
use super::{Search, Stakes, branches};
use crate::text::Arg;
use crate::trace::{Input, StepId};
use crate::view::git::words::{RevisionAndPaths, pipeline};
use crate::view::git::{Checkout, Cover, HEAD, Pathspec, Piece, Status, Work};
use crate::words::git as lists;
use crate::world::git::{Listing, Seen};
use crate::world::{paths, tree};

const WORKING_FILES: &[Status] = &[Status::Conflicted, Status::Unstaged, Status::Assumed];
const INDEX: &[Status] = &[Status::Conflicted, Status::Staged, Status::IndexOnly];
const TRACKED: &[Status] = &[Status::Conflicted, Status::Unstaged, Status::Assumed, Status::Staged, Status::IndexOnly];

struct Discard {
    paths: Pathspec,
    statuses: &'static [Status],
    /// The commit whose files are written, even over untracked ones.
    source: Option<Arg>,
    /// New files that the source lacks stay as they are.
    overlays: bool,
}

pub fn of_discard(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    let Some(discard) = Discard::of(checkout) else { return Ok(()) };
    if !checkout.files_matter() {
        return Ok(());
    }
    discard.search(checkout, stakes)?;
    let (call, Ok(repository)) = (checkout.call(), checkout.repository()) else { return Ok(()) };
    let recurses = || Seen::Ok(repository.config()?.flag("submodule.recurse") == Some(true));
    if call.matches("git rebase --abort") && checkout.may_have_run("git commit") {
        branches::of_detached_head(checkout, stakes)
    } else if call.matches("git rm") {
        in_submodules(checkout, &discard.paths, of_removal, stakes)
    } else if call.has("--recurse-submodules") || lists::RECURSERS.has_command(call) && recurses()? {
        in_submodules(checkout, &discard.paths, of_reset, stakes)
    } else {
        Ok(())
    }
}

/// What `git reset --hard` would lose.
pub fn of_reset(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    Discard { paths: Pathspec::everything(), statuses: TRACKED, source: Some(HEAD.into()), overlays: false }
        .search(checkout, stakes)
}

impl Discard {
    fn of(checkout: &Checkout) -> Option<Self> {
        let (call, step, trace) = (checkout.call(), checkout.step, checkout.trace);
        let whole = |statuses, source| Self { paths: Pathspec::everything(), statuses, source, overlays: false };
        let or_head = |revision: Option<Arg>| Some(revision.unwrap_or_else(|| HEAD.into()));
        let operands = call.pick("$@");
        if call.has("--patch") && step.input == Input::Terminal {
            return None;
        }
        Some(match call.subcommands().next().map_or("", |name| name) {
            "reset" if call.has("--merge") => whole(INDEX, None),
            "reset" if call.has("--keep") => whole(&[Status::IndexOnly], None),
            "reset" | "switch" | "read-tree" => whole(TRACKED, or_head(operands.last().cloned())),
            "filter-repo" => whole(TRACKED, or_head(None)),
            "checkout" => match RevisionAndPaths::of(step, &checkout.location, trace) {
                words if words.names_paths(call) => {
                    let statuses = if words.revision.is_some() { TRACKED } else { WORKING_FILES };
                    Self {
                        overlays: !call.has("--no-overlay"),
                        ..Self::at(checkout, &words.paths, statuses, words.revision)?
                    }
                }
                words => call.has("--force").then(|| whole(TRACKED, or_head(words.revision)))?,
            },
            "restore" => {
                let (source, is_staged) = (call.value("--source").cloned(), call.has("--staged"));
                let (statuses, source) = if is_staged { (TRACKED, or_head(source)) } else { (WORKING_FILES, source) };
                Self { overlays: call.has("--overlay"), ..Self::at(checkout, &operands, statuses, source)? }
            }
            "rm" => Self::at(checkout, &operands, TRACKED, None)?,
            "mv" => Self::at(checkout, &moved_over(checkout), TRACKED, or_head(None))?,
            "checkout-index" if call.has("--all") => Self::at(checkout, &[".".into()], WORKING_FILES, None)?,
            "checkout-index" => Self::at(checkout, &operands, WORKING_FILES, None)?,
            "rebase" => is_under_way(checkout).then(|| whole(TRACKED, None))?,
            _ => is_under_way(checkout).then(|| whole(INDEX, None))?,
        })
    }

    fn at(checkout: &Checkout, words: &[Arg], statuses: &'static [Status], source: Option<Arg>) -> Option<Self> {
        let all_listed_by = |listers: crate::words::Words| {
            let is_listed = |word: &Arg| pipeline(word, checkout.trace).any(|it| listers.has_command(&it.call));
            !words.is_empty() && words.iter().all(is_listed)
        };
        if all_listed_by(lists::DELETED_LISTERS) {
            return None;
        }
        let statuses = if recreates_conflicts(checkout) { TRACKED } else { statuses };
        let statuses = if all_listed_by(lists::CONFLICT_LISTERS) { &[Status::Conflicted] } else { statuses };
        let paths = if words.is_empty() && checkout.call().has("--patch") {
            Pathspec::everything()
        } else {
            checkout.pathspec(words)
        };
        Some(Self { paths, statuses, source, overlays: false })
    }

    fn search(&self, checkout: &Checkout, stakes: &mut Stakes) -> Search {
        let mut work = checkout.work(&self.paths, Listing::Tracked)?;
        let mut pieces = work.at(&self.paths, self.statuses);
        let Ok(repository) = checkout.repository() else {
            return of_pieces(checkout, &pieces, &work, &|_| true, stakes);
        };
        let source = match self.source.as_ref().and_then(|source| source.known()) {
            Some(HEAD) => Some(HEAD.to_owned()),
            Some(revision) => branches::commit_named(checkout, revision)?,
            None => None,
        };
        if self.overlays
            && let Some(source) = &source
        {
            let may_be_absent =
                |piece: &Piece| piece.is_new && !piece.path.ends_with('/') && !piece.path.contains('\n');
            let (new, known): (Vec<_>, _) = pieces.into_iter().partition(may_be_absent);
            let found = repository.objects(&Vec::from_iter(new.iter().map(|it| format!("{source}:{}", it.path))))?;
            pieces = known;
            pieces.extend(new.into_iter().zip(found).filter_map(|(piece, found)| found.and(Some(piece))));
        }
        let obstacles = self.obstacles(checkout, source.as_deref(), &work)?;
        let in_the_way = Pathspec::literal(&obstacles);
        if !obstacles.is_empty() {
            work.pieces = checkout.work(&in_the_way, Listing::Ignored)?.pieces;
            pieces.extend(work.at(&in_the_way, &[Status::Untracked, Status::Ignored]));
        }
        let is_staged =
            |path: &str| pieces.iter().any(|it| it.listing() == Listing::Tracked && path.starts_with(&it.path));
        let takes = |path: &str| in_the_way.covers(path) == Cover::All || self.paths.touches(path) && is_staged(path);
        of_pieces(checkout, &pieces, &work, &takes, stakes)
    }

    /// The paths that git does not track now, or not as files, and would write to.
    fn obstacles(&self, checkout: &Checkout, source: Option<&str>, work: &Work) -> Seen<Vec<String>> {
        // `rm` writes nothing, and a command that spares edits, as `reset --merge` does, spares these too.
        if checkout.call().matches("git rm") || !self.statuses.contains(&Status::Unstaged) {
            return Ok(Vec::new());
        }
        let (repository, mut written) = (checkout.repository()?, work.missing());
        if checkout.call().matches("git mv") {
            written = self.paths.bases().into_iter().filter(|path| !path.is_empty()).map(String::from).collect();
        }
        if let Some(source) = source.filter(|&source| source != HEAD) {
            written
                .extend(repository.files_not_in_index(source, &self.paths.bases())?.into_iter().map(|file| file.path));
        }
        let obstacle = |path: &String| {
            let kind = |path: &str| tree::metadata(&repository.absolute(path)).ok();
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            let file_above = folders.find(|folder| kind(folder).is_some_and(|found| !found.is_dir()));
            let is_written = |found: fs::Metadata| self.source.is_some() || found.is_dir();
            file_above.or(kind(path).is_some_and(is_written).then_some(path)).map(str::to_owned)
        };
        Ok(written.iter().filter(|path| self.paths.touches(path)).filter_map(obstacle).collect())
    }
}

/// The files that `git mv` writes.
fn moved_over(checkout: &Checkout) -> Vec<Arg> {
    let (call, Some(destination)) = (checkout.call(), checkout.call().operands().next_back()) else {
        return Vec::new();
    };
    if !tree::is_folder(&paths::resolve(&checkout.location.address.folder, destination)) {
        return vec![destination.clone()];
    }
    call.pick("$init").iter().map(|source| paths::join(destination, paths::file_name(source)).into()).collect()
}

/// An operation that the command itself starts refuses to start over edits that its `--abort` would discard.
fn is_under_way(checkout: &Checkout) -> bool {
    let (step, trace) = (checkout.step, checkout.trace);
    let Some(operation) = step.call.subcommands().next() else { return false };
    let Ok(repository) = checkout.repository() else {
        let earlier = checkout.view.steps_matching("git merge|rebase|cherry-pick|revert|am");
        let is_same = |&id: &StepId| trace.steps[id].call.subcommands().next() == Some(operation);
        return !earlier[..earlier.partition_point(|&id| id < step.id)].iter().rev().any(is_same);
    };
    let states = match operation.as_str() {
        "merge" => lists::DURING_MERGE,
        "rebase" => lists::DURING_REBASE,
        "am" => lists::DURING_AM,
        "cherry-pick" => lists::DURING_CHERRY_PICK,
        _ => lists::DURING_REVERT,
    };
    states.iter().any(|state| repository.has_state(state))
}

/// `--merge` brings a conflict back even after its resolution has been staged.
fn recreates_conflicts(checkout: &Checkout) -> bool {
    checkout.call().holds("--merge|--conflict") && checkout.repository().is_ok_and(|it| it.has_state("MERGE_MSG"))
}
