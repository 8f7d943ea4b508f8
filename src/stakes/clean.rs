//! `git clean`.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::{Search, Stakes, contents};
use crate::trace::Input;
use crate::view::git::{Checkout, Cover, Pathspec, Piece, Status, is_folder};
use crate::world::git::{Listing, Seen};
use crate::world::tree;

pub fn of_clean(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    let call = checkout.call();
    if !checkout.files_matter() || !deletes(checkout)? {
        return Ok(());
    }
    let paths = checkout.pathspec(&call.pick("$@|."));
    let exclusions = Exclusions(call.values("--exclude").filter_map(|pattern| Exclusion::parse(pattern)).collect());
    let only_ignored = call.has("-X");
    let work = checkout.work(&paths, if call.holds("-x|-X") { Listing::Ignored } else { Listing::Untracked })?;
    let is_wanted = |path: &str, status| match exclusions.decide(path) {
        Some(is_excluded) => is_excluded == only_ignored,
        None if only_ignored => status == Status::Ignored,
        None => status == Status::Untracked || call.has("-x"),
    };
    let twice_forced = call.switches.iter().filter(|switch| switch.names.ends_with("--force")).count() > 1;
    let is_spared_repository = |path: &str| {
        !twice_forced && is_folder(path) && checkout.repository().is_ok_and(|it| tree::is_work_tree(&it.absolute(path)))
    };
    let enters_folders = call.has("-d") || call.operands().len() > 0;
    let is_reached = |piece: &Piece| {
        enters_folders
            || !piece.path.ends_with('/')
            || paths.covers(&piece.path) == Cover::Perhaps
            || paths == Pathspec::literal([piece.path.trim_end_matches('/')])
    };
    let mut pieces = work.at(&paths, &[Status::Untracked, Status::Ignored]);
    pieces.retain(|piece| {
        is_wanted(&piece.path, piece.status) && is_reached(piece) && !is_spared_repository(&piece.path)
    });
    let takes = |path: &str| {
        let least = if is_folder(path) { Cover::All } else { Cover::Perhaps };
        paths.covers(path) >= least
            && exclusions.decide(path).is_none_or(|it| it == only_ignored)
            && !is_spared_repository(path)
    };
    contents::of_pieces(checkout, &pieces, &work, &takes, stakes)
}

fn deletes(checkout: &Checkout) -> Seen<bool> {
    let call = checkout.call();
    if call.has("--interactive") {
        return Ok(checkout.step.input != Input::Terminal);
    }
    let is_optional = |repository: &std::sync::Arc<_>| {
        let config = checkout.location.address.config(Some(repository), &checkout.trace.context)?;
        Seen::Ok(config.flag("clean.requireForce") == Some(false))
    };
    Ok(call.has("--force") || checkout.repository().map_or(Ok(false), is_optional)?)
}

/// The patterns of `--exclude`, which are lines of an ignore file.
struct Exclusions(Vec<Exclusion>);

struct Exclusion {
    pattern: Pattern,
    is_negated: bool,
}

impl Exclusion {
    fn parse(line: &str) -> Option<Self> {
        let path = line.trim_start_matches('!').trim_end_matches('/');
        let anchored = if path.contains('/') { path.trim_start_matches('/').to_owned() } else { format!("**/{path}") };
        Some(Self { pattern: Pattern::new(&anchored).ok()?, is_negated: line.starts_with('!') })
    }
}

impl Exclusions {
    /// Whether the last pattern that names the path, or a folder above it, has it ignored.
    fn decide(&self, path: &str) -> Option<bool> {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let names = |exclusion: &&Exclusion| {
            Path::new(path.trim_end_matches('/'))
                .ancestors()
                .any(|path| exclusion.pattern.matches_path_with(path, options))
        };
        self.0.iter().rfind(names).map(|exclusion| !exclusion.is_negated)
    }
}
