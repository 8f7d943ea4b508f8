//! What earlier steps have done to files, lying over the disk. Pipes and substitutions are files here too.

use std::borrow::Cow;

use super::arrivals::{Arrival, Arrivals};
use super::choices::{Choice, Choices, SharedMap, join_maps, starting_with};
use super::removals::Removals;
use super::step::{Machine, StepId};
use crate::text::Text;
use crate::world::{globs, paths, tree};

/// How many of the files that the command has written in a folder are tried against a glob.
const MADE_MATCHES: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// Nothing certain is known beyond what the disk shows.
    AsOnDisk,
    /// The step runs only if nothing is there: it was removed, or a test found it missing.
    Absent,
    /// The command itself has written or made it. It may also have been there before.
    Made,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    OnDisk,
    Absent,
    Folder,
    Text(Text),
    /// What the disk holds, and then this.
    Appended(Text),
}

impl Choice for Content {
    fn unknown() -> Self {
        Self::Text(Text::unknown())
    }
}

#[derive(Debug, Clone, Default)]
pub struct Overlay {
    contents: SharedMap<Choices<Content>>,
    pub arrivals: Arrivals,
    pub removals: Removals,
}

/// The name under which the overlay holds a resolved path.
pub fn key<'a>(machine: &Machine, path: &'a str) -> Cow<'a, str> {
    if machine.is_here() { path.into() } else { format!("{}:{path}", machine.name).into() }
}

impl Overlay {
    pub fn get(&self, key: &str) -> Option<&Choices<Content>> {
        self.contents.get(key)
    }

    /// All that the file may hold, also if no step has touched it.
    pub fn contents_of(&self, key: &str) -> &[Content] {
        self.get(key).map_or(&[Content::OnDisk], |contents| contents)
    }

    pub fn set(&mut self, key: Text, contents: Choices<Content>) {
        self.contents.insert(key, contents);
    }

    pub fn take(&mut self, key: &str) -> Option<Choices<Content>> {
        self.contents.remove(key)
    }

    /// Returns how many bytes that took.
    pub fn append(&mut self, key: &Text, additions: &[Text]) -> usize {
        let mut bytes = 0;
        let olds = self.contents_of(key);
        let pairs = olds.iter().flat_map(|old| additions.iter().map(move |addition| (old, addition)));
        let longer = pairs.map(|(old, addition)| {
            let mut after = |text: &Text| {
                bytes += text.len() + addition.len();
                Text::from_iter([text.as_str(), addition])
            };
            match old {
                Content::OnDisk => Content::Appended(addition.clone()),
                Content::Absent | Content::Folder => Content::Text(addition.clone()),
                Content::Text(text) => Content::Text(after(text)),
                Content::Appended(text) => Content::Appended(after(text)),
            }
        });
        let contents = longer.collect();
        self.set(key.clone(), contents);
        bytes
    }

    /// Marks the path, and all that was written under it, as gone. Returns how many paths lay under it.
    pub fn remove(&mut self, key: &str) -> usize {
        let inside: Vec<Text> = self.inside(key).cloned().collect();
        let count = inside.len();
        for key in inside.into_iter().chain([key.into()]) {
            self.set(key, Choices::one(Content::Absent));
        }
        count
    }

    /// The keys that lie under a folder's.
    pub fn inside(&self, folder: &str) -> impl Iterator<Item = &Text> {
        starting_with(&self.contents, tree::child(folder, "")).map(|(key, _)| key)
    }

    /// The outputs that a test has found empty, each of which is held under its hole as a file that is absent.
    pub fn empty_outputs(&self) -> impl Iterator<Item = &Text> {
        let holes = self.contents.range::<_, Text>(Text::unknown()..);
        holes.filter(|(_, contents)| contents.iter().all(|content| *content == Content::Absent)).map(|(key, _)| key)
    }

    pub fn presence(&self, machine: &Machine, path: &str) -> Presence {
        let of = |content: &Content| match content {
            Content::OnDisk => Presence::AsOnDisk,
            Content::Absent => Presence::Absent,
            _ => Presence::Made,
        };
        match self.get(&key(machine, path)) {
            Some(contents) if contents.iter().all(|content| of(content) == of(&contents[0])) => of(&contents[0]),
            _ => Presence::AsOnDisk,
        }
    }

    /// The paths on this machine that an absolute glob matches: on the disk, made, or where something has arrived.
    pub fn matching(&self, pattern: &str) -> Vec<String> {
        let mut found = globs::matching(pattern);
        let written = globs::base(pattern);
        let base = tree::resolve("/", written);
        let pattern = &paths::rebase(pattern, written, &base);
        found.extend(self.arrivals.matching(pattern));
        let made = self.inside(&base).take(MADE_MATCHES).filter(|path| globs::would_match(pattern, path));
        found.extend(made.map(Text::to_string));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Whether the path may be a folder.
    pub fn is_folder(&self, machine: &Machine, path: &str) -> bool {
        let is_arrived_folder = |arrival: &Arrival| arrival.path != path || tree::is_folder(&arrival.on_disk);
        self.get(&key(machine, path)).is_some_and(|contents| contents.contains(&Content::Folder))
            || machine.is_here()
                && self.presence(machine, path) != Presence::Absent
                && (tree::is_folder(path) || self.arrivals.at(path).iter().any(is_arrived_folder))
    }

    /// Whether a folder on this machine may be missing after all: perhaps removed, or only perhaps made.
    pub fn may_be_missing(&self, folder: &str) -> bool {
        self.presence(&Machine::default(), folder) != Presence::Made
            && (self.removals.may_take(folder) || !tree::is_folder(folder))
    }

    /// What a step takes along when it copies or moves a path on this machine.
    pub fn carried(&self, from: &str, to: &str, by: StepId, is_copy: bool) -> Vec<Arrival> {
        let mut carried = self.arrivals.at(from);
        if self.presence(&Machine::default(), from) != Presence::Absent && tree::exists(from) {
            carried.push(Arrival { path: from.into(), on_disk: from.into(), taken_by: by, brought_by: by, is_copy });
        }
        for arrival in &mut carried {
            arrival.path = paths::rebase(&arrival.path, from, to);
            arrival.brought_by = by;
            arrival.is_copy |= is_copy;
        }
        carried
    }

    pub fn join(&mut self, other: &Self) {
        self.arrivals.join(&other.arrivals);
        self.removals.join(&other.removals);
        join_maps(&mut self.contents, &other.contents, |one, other| {
            let [one, other] =
                [one, other].map(|contents| contents.cloned().unwrap_or_else(|| Choices::one(Content::OnDisk)));
            one.union(&other)
        });
    }
}
