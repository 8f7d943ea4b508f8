//! Where a call's commands say that content goes: from one path to another.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::watch::located;
use crate::effects::{Effect, Transfer};
use crate::trace::{Input, Presence, Step, StepId};
use crate::view::View;
use crate::words::git as lists;
use crate::world::tree::{self, Kind};
use crate::world::{files, paths};

/// By the path that they lead to.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Flows(BTreeMap<String, Vec<Flow>>);

#[derive(Debug, Serialize, Deserialize)]
struct Flow {
    from: String,
    way: Way,
    step: StepId,
}

/// From the closest tie to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Way {
    Move,
    Copy,
    /// One file is made from it, as by `sort FILE > NEW` or by `tar`.
    Input,
}

impl Flows {
    pub fn of(view: &View) -> Self {
        let mut flows = Self::default();
        for step in view.trace.steps.iter().filter(|step| step.site.machine.is_here()) {
            for effect in &step.effects {
                match effect {
                    Effect::Move(transfer) => flows.add_transfer(step, transfer, Way::Move, view),
                    Effect::Copy(transfer) => flows.add_transfer(step, transfer, Way::Copy, view),
                    Effect::Archive(archive) => {
                        for packed in view.at(step).trees(&archive.from).iter().filter(|it| !it.is_missing) {
                            flows.add(&packed.path, &step.path(&archive.to), Way::Input, step, view);
                        }
                    }
                    Effect::Write(write) => {
                        for input in inputs(step, view) {
                            flows.add(&input, &step.path(&write.to), Way::Input, step, view);
                        }
                    }
                    _ => {}
                }
            }
        }
        flows
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn starts(&self) -> impl Iterator<Item = &str> {
        self.0.values().flatten().map(|flow| flow.from.as_str())
    }

    /// Each move, as the path that it leaves and the one that it reaches.
    pub fn moves(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.0.iter().flat_map(|(to, flows)| flows.iter().map(move |flow| (flow, to.as_str())));
        all.filter(|(flow, _)| flow.way == Way::Move).map(|(flow, to)| (flow.from.as_str(), to))
    }

    /// The paths from which content may have reached this one, in any number of steps.
    pub fn sources(&self, path: &str) -> BTreeSet<(String, Way)> {
        let mut sources = BTreeSet::new();
        let mut open = vec![(path.to_owned(), Way::Move, StepId::MAX)];
        while let Some((path, way, until)) = open.pop() {
            for to in tree::ancestors(&path) {
                for flow in self.0.get(to).into_iter().flatten().filter(|flow| flow.step < until) {
                    let (from, way) = (paths::rebase(&path, to, &flow.from), way.max(flow.way));
                    if sources.insert((from.clone(), way)) {
                        open.push((from, way, flow.step));
                    }
                }
            }
        }
        sources
    }

    fn add_transfer(&mut self, step: &Step, transfer: &Transfer, way: Way, view: &View) {
        for (from, to) in step.placements(transfer) {
            self.add(&from, &to, way, step, view);
        }
    }

    fn add(&mut self, from: &str, to: &str, way: Way, step: &Step, view: &View) {
        if files::on_disk(from).is_none() || files::on_disk(to).is_none() || tree::parent(to) == Some("/dev") {
            return;
        }
        let (from, to) = (located(from, view), located(to, view));
        if from != to {
            self.0.entry(to).or_default().push(Flow { from, way, step: step.id });
        }
    }
}

/// The files that are named to the command that makes a write, or to one that feeds it.
fn inputs(write: &Step, view: &View) -> Vec<String> {
    let Some(writer) = view.trace.writer_of(write) else { return Vec::new() };
    // A copy has a flow of its own, and `sed -i A B` makes neither file from the other.
    let writes_its_operands =
        |step: &Step| step.call.operands().any(|word| Some(word) == write.write().map(|it| &it.to));
    if writer.effects.iter().any(|effect| effect.transfer().is_some()) {
        return Vec::new();
    }
    let (mut found, mut diffed) = (Vec::new(), Vec::new());
    for step in view.trace.with_upstream(writer) {
        if let Input::File(_, path) = &step.input {
            found.push(path.to_string());
        }
        if lists::DIFFERS.has_command(&step.call) {
            diffed.extend(diffed_paths(step, view));
            continue;
        }
        if writes_its_operands(step) || step.call.matches("echo|printf|ls|wc") {
            continue;
        }
        for word in step.call.operands() {
            found.extend(step.glob_matches(word).unwrap_or_else(|| vec![step.path(word)]));
        }
    }
    let is_file =
        |path: &String| matches!(tree::kind(path), Ok(Some(Kind::File))) || write.presence(path) == Presence::Made;
    found.retain(|path| files::on_disk(path).is_some() && is_file(path));
    found.into_iter().chain(diffed).collect()
}

/// A patch may be all that is left of the edits that it was made from.
fn diffed_paths(diff: &Step, view: &View) -> Vec<String> {
    let Some(location) = view.location_of(diff) else { return Vec::new() };
    let named = diff.call.operands().map(|word| tree::resolve(&location.address.folder, word));
    let paths: Vec<String> = named.filter(|path| tree::exists(path)).collect();
    if paths.is_empty() { location.repository.ok().and_then(|it| it.root.clone()).into_iter().collect() } else { paths }
}
