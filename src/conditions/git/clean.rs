//! `git clean`.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::pathspec::{Cover, Pathspec, is_folder};
use super::piece::{Piece, Spot};
use super::scene::Scene;
use crate::conditions::Loss;
use crate::trace::Input;
use crate::world::git::{Listing, Seen};

pub fn removes_files(scene: &Scene) -> Seen<Option<Loss>> {
    let call = scene.call();
    if !scene.files_matter() || !deletes(scene)? {
        return Ok(None);
    }
    let paths = scene.pathspec(&call.pick("$@|."));
    let exclusions = Exclusions(call.values("--exclude").filter_map(|pattern| Exclusion::parse(pattern)).collect());
    let only_ignored = call.has("-X");
    let work = scene.work(&paths, if call.holds("-x|-X") { Listing::Ignored } else { Listing::Untracked })?;
    let is_wanted = |path: &str, spot| match exclusions.decide(path) {
        Some(is_excluded) => is_excluded == only_ignored,
        None if only_ignored => spot == Spot::Ignored,
        None => spot == Spot::Untracked || call.has("-x"),
    };
    let twice_forced = call.switches.iter().filter(|switch| switch.names.ends_with("--force")).count() > 1;
    let is_spared_repository = |path: &str| {
        let holds_repository = |root: String| Path::new(&root).join(".git").exists();
        !twice_forced && is_folder(path) && scene.repository().is_ok_and(|it| holds_repository(it.absolute(path)))
    };
    let enters_folders = call.has("-d") || call.operands().len() > 0;
    let is_reached = |piece: &Piece| {
        enters_folders
            || !piece.path.ends_with('/')
            || paths.covers(&piece.path) == Cover::Perhaps
            || paths == Pathspec::literal([piece.path.trim_end_matches('/')])
    };
    let mut pieces = work.at(&paths, &[Spot::Untracked, Spot::Ignored]);
    pieces
        .retain(|piece| is_wanted(&piece.path, piece.spot) && is_reached(piece) && !is_spared_repository(&piece.path));
    let takes = |path: &str| {
        let least = if is_folder(path) { Cover::All } else { Cover::Perhaps };
        paths.covers(path) >= least
            && exclusions.decide(path).is_none_or(|it| it == only_ignored)
            && !is_spared_repository(path)
    };
    scene.loss_among(&pieces, &work, &takes)
}

fn deletes(scene: &Scene) -> Seen<bool> {
    let call = scene.call();
    if call.has("--interactive") {
        return Ok(scene.question.step.input != Input::Terminal);
    }
    let is_optional = |repository| {
        let config = scene.target.address.config(Some(repository), &scene.question.trace.context)?;
        Ok(config.flag("clean.requireForce") == Some(false))
    };
    Ok(call.has("--force") || scene.repository().map_or(Ok(false), is_optional)?)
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
