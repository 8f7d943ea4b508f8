//! Fills the templates of a program's data with a command's words.

use super::{Content, Deletion, Effect, How, Skips, Transfer, Write};
use crate::programs::{Invocation, STDIN};
use crate::schema::{Lines, Placing, Program};
use crate::text::{Arg, Text};
use crate::words::filesystem::ARCHIVES;
use crate::world::paths;

/// In the order in which they happen. A command without any provably changes no file.
pub fn of(call: &Invocation) -> Vec<Effect> {
    let data = Data(call);
    let mut effects = Vec::new();
    let mut add = |effect: fn(Vec<Arg>) -> Effect, paths: Vec<Arg>| {
        if !paths.is_empty() {
            effects.push(effect(paths));
        }
    };
    add(Effect::Read, data.paths(|entry| &entry.reads));
    add(Effect::Send, data.paths(|entry| &entry.sends));
    add(Effect::MakeFolders, data.paths(|entry| &entry.makes));
    effects.extend(data.paths(|entry| &entry.edits).into_iter().map(|to| write(to, How::Edit, Content::Unknown)));
    call.entries().filter(|entry| !entry.writes.is_empty()).for_each(|entry| data.writes(entry, &mut effects));
    effects.extend(data.archive());
    if !effects.iter().any(|effect| matches!(effect, Effect::Move(_))) {
        effects.extend(data.deletion().map(Effect::Delete));
    }
    if data.matches(|entry| &entry.changes_repository_if) {
        effects.push(Effect::Repository);
    }
    if !call.entries().any(|entry| entry.complete) && !data.matches(|entry| &entry.complete_if) {
        effects.push(Effect::Opaque);
    }
    // A program of which nothing is known may not know `--help` either.
    if !effects.is_empty() && call.entries().next().is_some() && call.is_inert() {
        effects.clear();
    }
    effects
}

fn write(to: Arg, how: How, content: Content) -> Effect {
    Effect::Write(Write { to, how, content }.into())
}

/// All the entries that apply to a command.
struct Data<'a>(&'a Invocation);

impl Data<'_> {
    fn writes(&self, entry: &Program, effects: &mut Vec<Effect>) {
        let call = self.0;
        let replaces = entry.appends_if.is_empty() || !call.holds(&entry.appends_if);
        let sources = self.pick_paths(&entry.copies);
        for to in self.pick_paths(&entry.writes) {
            if sources.is_empty() {
                effects.push(write(to, if replaces { How::Replace } else { How::Append }, self.content(entry)));
            } else if call.entries().any(|entry| entry.moves) {
                effects.push(Effect::Move(self.transfer(sources.clone(), to, replaces)));
            } else {
                effects.push(Effect::Copy(self.transfer(sources.clone(), to, replaces)));
            }
        }
    }

    fn content(&self, entry: &Program) -> Content {
        let lines = self.0.pick(&entry.content);
        if !lines.is_empty() {
            Content::Text(lines.iter().flat_map(|line| [&*line.text, "\n"]).collect())
        } else if entry.content.contains(STDIN) {
            Content::Input
        } else {
            Content::Unknown
        }
    }

    fn transfer(&self, from: Vec<Arg>, to: Arg, replaces: bool) -> Box<Transfer> {
        let call = self.0;
        let placing = call.entries().find_map(|entry| entry.placing).unwrap_or_default();
        Box::new(Transfer {
            from,
            to,
            placing: if self.matches(|entry| &entry.exact_if) { Placing::Exact } else { placing },
            replaces,
            left_out: call.entries().flat_map(|entry| call.pick(&entry.leaves_out)).collect(),
            is_partial: self.matches(|entry| &entry.partial_if),
            skips: self.skips(),
        })
    }

    fn skips(&self) -> Option<Skips> {
        if self.matches(|entry| &entry.skips_existing_if) {
            return Some(Skips::Existing);
        }
        self.matches(|entry| &entry.skips_older_if).then_some(Skips::Older)
    }

    /// The archive is told from what goes into it by its name.
    fn archive(&self) -> Option<Effect> {
        if !self.matches(|entry| &entry.archives_if) {
            return None;
        }
        let words = self.0.entries().flat_map(|entry| self.0.pick(&entry.archives));
        let (mut archives, sources): (Vec<_>, Vec<_>) = words.partition(|word| ARCHIVES.has_match(word));
        let sources = sources.into_iter().map(|source| self.in_its_folder(source)).collect();
        Some(Effect::Archive(self.transfer(sources, archives.pop()?, true)))
    }

    fn deletion(&self) -> Option<Deletion> {
        let paths = self.paths(|entry| &entry.removes);
        if paths.is_empty() && !self.matches(|entry| &entry.deletes_if) {
            return None;
        }
        Some(Deletion { paths, takes_trees: self.matches(|entry| &entry.recursive_if) })
    }

    fn paths(&self, template: impl Fn(&Program) -> &String) -> Vec<Arg> {
        let templates = self.0.entries().map(template).filter(|template| !template.is_empty());
        templates.flat_map(|template| self.pick_paths(template)).collect()
    }

    fn pick_paths(&self, template: &str) -> Vec<Arg> {
        self.0.pick(template).into_iter().map(|word| self.in_its_folder(word)).collect()
    }

    /// `b` of `git -C a mv b c` as `a/b`. The shell has matched a glob before the program moves.
    fn in_its_folder(&self, word: Arg) -> Arg {
        let folders = self.0.entries().flat_map(|entry| self.0.pick(&entry.works_in));
        let inside = |word: Arg, folder: Arg| match word.glob {
            None if !folder.is_empty() => Text::from(paths::join(&folder, &word)).into(),
            _ => word,
        };
        folders.collect::<Vec<_>>().into_iter().rev().fold(word, inside)
    }

    fn matches(&self, patterns: impl Fn(&Program) -> &Lines) -> bool {
        self.0.entries().flat_map(|entry| patterns(entry).iter()).any(|pattern| self.0.matches_words(pattern))
    }
}
