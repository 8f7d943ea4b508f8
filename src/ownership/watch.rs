//! Before a call: notes what its commands say, and looks at what the store's copies will not tell.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::flows::Flows;
use super::folders::{Allowance, Snapshot, listing};
use super::large;
use super::repositories::Before;
use crate::effects::{Effect, How};
use crate::state::{self, State};
use crate::store::Request;
use crate::trace::{Step, Trace};
use crate::view::{Target, View};
use crate::world::git::Repository;
use crate::world::{Context, files, paths, tree};

/// How many folders are listed, and how many words are tried as paths, in one call.
const LOOKS: usize = 64;

/// What is kept from before a call until after it.
#[derive(Default, Serialize, Deserialize)]
pub struct Watch {
    /// In seconds since 1970.
    pub(super) started: i64,
    pub(super) runs_program: bool,
    pub(super) flows: Flows,
    /// The paths from which flows start, and at which nothing was yet.
    pub(super) absent_sources: BTreeSet<String>,
    /// Where a command moves something whose path is not known.
    pub(super) moved_from_anywhere: BTreeSet<String>,
    /// The files that a command writes, and how.
    pub(super) written: BTreeMap<String, Writing>,
    /// The paths that did not exist, and that a command names.
    pub(super) absent: BTreeSet<String>,
    /// Those of them that lie directly in a folder in which an unknown program runs. Any word of the command may be
    /// such a path, even a password, so only digests are kept. `listings` finds the ones that come to exist.
    pub(super) absent_words: BTreeSet<String>,
    /// The files that an unknown program is given.
    pub(super) given: BTreeSet<String>,
    /// What a command deletes before any unknown program could read it.
    pub(super) deleted_first: BTreeSet<String>,
    /// What lies directly in the folders in which unknown programs run, or that they are given.
    pub(super) listings: BTreeMap<String, BTreeSet<String>>,
    pub(super) snapshots: BTreeMap<String, Snapshot>,
    /// The blobs of the conversation's [`large`] files.
    pub(super) large: BTreeMap<String, String>,
    pub(super) work_trees: Vec<Before>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Writing {
    pub replaces: bool,
    pub by_program: bool,
}

impl Watch {
    /// `None` for a call that changes no file, which costs nothing.
    pub fn begin(trace: &Trace) -> Option<Self> {
        let is_changing =
            |step: &&Step| step.site.machine.is_here() && step.effects.iter().any(Effect::may_change_files);
        let steps: Vec<&Step> = trace.steps.iter().filter(is_changing).collect();
        if steps.is_empty() {
            return None;
        }
        let (conversation, state) = (trace.context.conversation.as_ref()?, State::of(&trace.context).ok()?);
        let view = View::new(trace);
        let mut watch = Self { started: Timestamp::now().as_second(), flows: Flows::of(&view), ..Self::default() };
        for step in &steps {
            watch.note_effects(step, &view);
        }
        watch.absent_sources = watch.flows.starts().filter(|path| !tree::exists(path)).map(String::from).collect();
        watch.large = large::unchanged(&state, conversation);
        watch.look_at_folders(&steps, &view);
        watch.look_at_repositories(&steps, &view);
        Some(watch)
    }

    /// Done before the call, since a script is to be read even where no event follows.
    pub fn note_scripts(&self, context: &Context) -> io::Result<()> {
        let whole = self.written.iter().filter(|(_, writing)| writing.replaces && !writing.by_program);
        let conversation = context.conversation.as_deref().unwrap_or_default();
        State::of(context)?.note_scripts(conversation, whole.map(|(path, _)| path.as_str()), self.flows.moves())
    }

    fn note_effects(&mut self, step: &Step, view: &View) {
        let path_of = |word: &str| {
            let path = step.path(word);
            files::on_disk(&path).is_some().then(|| located(&path, view))
        };
        for effect in &step.effects {
            match effect {
                Effect::Write(write) => {
                    let Some(path) = path_of(&write.to) else { continue };
                    let writer = view.trace.writer_of(step);
                    let writing = self.written.entry(path).or_default();
                    writing.replaces |= write.how == How::Replace;
                    writing.by_program |= writer.is_some_and(|it| view.trace.with_upstream(it).any(is_program));
                }
                Effect::Delete(_) if !self.runs_program => {
                    self.deleted_first.extend(view.at(step).removed().iter().map(|target| target.path.clone()));
                }
                Effect::Move(transfer) => {
                    let is_unknown = |it: &Target| !it.is_visible && !view.places().is_temporary(&it.path);
                    if view.at(step).removed().iter().any(is_unknown) {
                        self.moved_from_anywhere.extend(path_of(&transfer.to));
                    }
                }
                Effect::MakeFolders(words) => {
                    let paths = words.iter().filter_map(|word| path_of(word));
                    self.absent.extend(paths.filter_map(|path| outermost_absent(&path, view).map(real_path)));
                }
                _ => {}
            }
        }
        self.runs_program |= is_program(step);
    }

    fn note_absent(&mut self, path: &str, listed: &BTreeSet<String>) {
        if tree::parent(path).is_some_and(|folder| listed.contains(folder)) {
            self.absent_words.insert(state::digest(&[&real_path(path)]));
        } else {
            self.absent.insert(real_path(path));
        }
    }

    /// Whether a command has named the path, or a folder above it, as something to write or to make.
    pub(super) fn names(&self, path: &str) -> bool {
        tree::ancestors(path).any(|it| {
            self.absent.contains(it)
                || self.written.contains_key(it)
                || self.absent_words.contains(&state::digest(&[it]))
        })
    }

    /// The folders in which unknown programs run, and whatever their words name.
    fn look_at_folders(&mut self, steps: &[&Step], view: &View) {
        let (mut folders, mut named) = (BTreeSet::new(), BTreeSet::new());
        for step in steps.iter().filter(|step| step.effects.contains(&Effect::Opaque)) {
            folders.insert(step.folder.to_string());
            // `--out=DIR` names a path too.
            let values = step.call.words.iter().skip(1).filter_map(|word| word.rsplit('=').next());
            named.extend(values.filter(|word| may_be_path(word)).map(|word| step.path(word)));
        }
        let places = view.places();
        let is_outside = |path: &str| {
            !places.project.as_ref().is_some_and(|project| paths::overlap(path, project))
                && places.named(path).is_none()
        };
        let mut roots = BTreeSet::new();
        for path in folders.iter().chain(&named).filter(|path| files::on_disk(path).is_some()).take(LOOKS) {
            if !tree::exists(path) {
                if let Some(absent) = outermost_absent(path, view) {
                    self.note_absent(absent, &folders);
                }
                continue;
            }
            let real = tree::real(path);
            if places.is_temporary(&real) || places.is_temporary_root(&real) {
                continue;
            }
            let is_folder = tree::is_folder(&real);
            if is_folder {
                self.listings.extend(listing(&real).map(|entries| (real.clone(), entries)));
            } else if self.runs_program {
                self.given.insert(real.clone());
            }
            let work_tree = tree::ancestors(&real).find(|above| is_folder && tree::is_work_tree(above));
            // The store takes a checkpoint of the work tree in which a command runs.
            let has_checkpoint = |root| !self.runs_program || folders.iter().any(|it| paths::is_within(it, root));
            if is_outside(&real) && !work_tree.is_some_and(has_checkpoint) {
                roots.insert(work_tree.filter(|root| is_outside(root)).unwrap_or(&real).to_owned());
            }
        }
        // What is moved and then changed cannot be recognised afterwards, so it is read now.
        let only_moves = |step: &&Step| {
            let command = view.trace.writer_of(step).unwrap_or(*step);
            command.moves()
        };
        if !steps.iter().all(only_moves) {
            roots.extend(self.flows.moves().map(|(from, _)| from.to_owned()));
        }
        let mut allowance = Allowance::SMALL;
        for root in roots {
            if let Ok(snapshot) = Snapshot::take(&root, &|_| false, &mut allowance, &view.trace.context) {
                self.snapshots.insert(root, snapshot);
            }
        }
    }

    fn look_at_repositories(&mut self, steps: &[&Step], view: &View) {
        let mut found: BTreeMap<String, (Arc<Repository>, Vec<&Step>)> = BTreeMap::new();
        for &step in steps {
            let is_git = step.call.program == "git";
            let repository = if is_git {
                view.location_of(step).and_then(|location| location.repository.ok())
            } else if is_program(step) {
                view.repository_containing(&step.folder)
            } else {
                None
            };
            if let Some(repository) = repository.filter(|repository| repository.root.is_some()) {
                let (_, commands) = found.entry(repository.git_dir.clone()).or_insert((repository, Vec::new()));
                if is_git {
                    commands.push(step);
                }
            }
        }
        let writes = steps.iter().any(|step| step.call.program != "git");
        let look = |(repository, commands): (Arc<_>, Vec<_>)| Before::look(&repository, &commands, writes);
        self.work_trees = found.into_values().map(look).collect();
    }
}

/// The first part of the path that does not exist, unless that is a temporary one.
fn outermost_absent<'a>(path: &'a str, view: &View) -> Option<&'a str> {
    let outermost = tree::ancestors(path).take_while(|above| !tree::exists(above)).last();
    outermost.filter(|path| !view.places().is_temporary(path))
}

/// A path as the disk has it, or will once it exists.
pub(super) fn located(path: &str, view: &View) -> String {
    match view.locate(path) {
        (path, true) => real_path(&path),
        (path, false) => path,
    }
}

/// Follows the links in as much of the path's folders as exists.
pub(super) fn real_path(path: &str) -> String {
    Request::real_path("/", path)
}

/// Whether the step runs something whose effects are not known. What git takes from commits can be followed.
fn is_program(step: &Step) -> bool {
    step.effects.contains(&Effect::Opaque) && (step.call.program != "git" || step.call.matches("git apply|am"))
}

fn may_be_path(word: &str) -> bool {
    !word.is_empty() && word.len() < 256 && !word.starts_with('-') && !word.contains(char::is_control)
}
