//! From a command's words to the paths that it would act on: through empty variables, mounts, globs and links.

use std::rc::Rc;

use super::listing::{self, Selection};
use super::mounts::{self, Written};
use super::reach::Listed;
use super::{Moment, View};
use crate::effects::{Effect, Write};
use crate::schema::{Language, Place};
use crate::text::{Arg, Hole, Text};
use crate::trace::Step;
use crate::world::git::Listing;
use crate::world::tree::{self, Kind};
use crate::world::{files, globs, paths};

#[derive(Debug, Clone)]
pub struct Target {
    /// Resolved; through links too if it is visible.
    pub path: String,
    /// Resolved from its text, as earlier steps know it. `None` on another machine.
    pub as_written: Option<String>,
    pub extent: Extent,
    /// Whether it is a known path on this machine, where it can be looked at.
    pub is_visible: bool,
    /// Whether a look has found nothing there.
    pub is_missing: bool,
    /// Whether a glob matches it, so that the command does not name it by itself.
    pub is_match: bool,
    /// The variable that leads here if it is empty.
    pub unset: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Extent {
    /// The path, unless it is a folder.
    File,
    /// The path and all below it.
    Tree,
    /// All that is in the folder. Other targets tell what that is.
    Contents,
    Listed(Listed),
}

impl Target {
    /// One resolved path on this machine.
    pub fn file(path: String) -> Self {
        let is_visible = files::on_disk(&path).is_some();
        Self { as_written: Some(path.clone()), is_visible, ..Self::unseen(path, Extent::File) }
    }

    fn unseen(path: String, extent: Extent) -> Self {
        Self { path, as_written: None, extent, is_visible: false, is_missing: false, is_match: false, unset: None }
    }

    /// Whether it is a whole tree, however the variables are set.
    pub fn is_certain_tree(&self) -> bool {
        self.unset.is_none() && matches!(self.extent, Extent::Tree)
    }

    /// For a listing by git: the kinds of unsaved file that it prints.
    pub fn only_unsaved(&self) -> Option<&[Listing]> {
        if let Extent::Listed(listed) = &self.extent { listed.listing.unsaved.as_deref() } else { None }
    }

    /// Whether a resolved path on this machine goes with it.
    pub fn takes(&self, path: &str) -> bool {
        if !self.is_visible || !paths::is_within(path, &self.path) {
            return false;
        }
        match &self.extent {
            Extent::File => self.path == path,
            Extent::Tree => true,
            Extent::Contents => false,
            Extent::Listed(it) => it.listing.reaches(&self.path, &it.printed, path, it.takes_trees),
        }
    }
}

impl Moment<'_> {
    /// What the step deletes or moves away.
    pub fn removed(self) -> Rc<[Target]> {
        let mut latest = self.view.removed.borrow_mut();
        if let Some((_, targets)) = latest.as_ref().filter(|(id, _)| *id == self.step.id) {
            return Rc::clone(targets);
        }
        let mut finder = Finder { view: self.view, found: Vec::new() };
        for effect in &self.step.effects {
            match effect {
                Effect::Move(transfer) => finder.words(self.step, &transfer.from, true),
                Effect::Delete(deletion) => match listing::of_deleter(self.step) {
                    Some(selection) => finder.selection(selection, deletion.takes_trees),
                    None if deletion.paths.is_empty() => finder.words(self.step, &self.piped(), deletion.takes_trees),
                    None => finder.words(self.step, &deletion.paths, deletion.takes_trees),
                },
                _ => {}
            }
        }
        Rc::clone(&latest.insert((self.step.id, finder.found.into())).1)
    }

    /// The files that a write goes to.
    pub fn written(self, write: &Write) -> Vec<Target> {
        let mut finder = Finder { view: self.view, found: Vec::new() };
        let writer = self.trace.writer_of(self.step).unwrap_or(self.step);
        match listing::behind(self.trace, writer, &write.to) {
            Some(selection) => finder.selection(selection, false),
            None => finder.word(self.step, &write.to, &Extent::File),
        }
        finder.found
    }

    /// The paths that some of the step's words name, each with all below it.
    pub fn trees(self, words: &[Arg]) -> Vec<Target> {
        let mut finder = Finder { view: self.view, found: Vec::new() };
        words.iter().for_each(|word| finder.word(self.step, word, &Extent::Tree));
        finder.found
    }

    /// The files that a resolved path stands for, whose name is an item of what `find` or `ls` prints.
    pub fn listed_files(self, path: &str) -> Vec<Target> {
        let mut finder = Finder { view: self.view, found: Vec::new() };
        if let Some(selection) = listing::behind_path(self.trace, self.step, path) {
            finder.selection(selection, false);
        }
        finder.found
    }

    /// A cmdlet without a path takes the items that are piped to it.
    fn piped(self) -> Vec<Arg> {
        if self.step.site.language != Language::Powershell {
            return Vec::new();
        }
        self.trace.input(self.step).iter().flat_map(|text| text.lines().map(Arg::from)).collect()
    }
}

impl View<'_> {
    /// What a program such as `rm` acts on, and whether nothing is there. A link at the end is followed only before a `/`.
    pub fn locate(&self, written: &str) -> (String, bool) {
        let Some((folder, name)) = written.rsplit_once('/').filter(|(_, name)| !matches!(*name, "" | "." | ".."))
        else {
            return (tree::spelled_as_stored(&tree::real(written)), false);
        };
        let mut real_folders = self.real_folders.borrow_mut();
        let path = tree::child(real_folders.entry(format!("{folder}/")).or_insert_with_key(|it| tree::real(it)), name);
        match tree::kind(&path) {
            // Only the whole real path has the letter case that the disk has.
            Ok(Some(Kind::File | Kind::Folder)) => (tree::spelled_as_stored(&tree::real(&path)), false),
            found => (path, matches!(found, Ok(None))),
        }
    }
}

struct Finder<'a> {
    view: &'a View<'a>,
    found: Vec<Target>,
}

impl Finder<'_> {
    fn words(&mut self, step: &Step, words: &[Arg], takes_trees: bool) {
        for word in words {
            match listing::behind(self.view.trace, step, word) {
                Some(selection) => self.selection(selection, takes_trees),
                None => self.word(step, word, if takes_trees { &Extent::Tree } else { &Extent::File }),
            }
        }
    }

    fn selection(&mut self, selection: Selection, takes_trees: bool) {
        let Selection { step, roots, listing } = selection;
        if listing.takes_nothing_of_value() {
            return;
        }
        let listing = Rc::new(listing);
        for root in &roots {
            if listing.takes_everything(takes_trees) {
                self.word(step, root, &Extent::Contents);
            }
            let listed = Listed { listing: Rc::clone(&listing), printed: root.text.to_string(), takes_trees };
            self.word(step, root, &Extent::Listed(listed));
        }
    }

    fn word(&mut self, step: &Step, word: &Arg, extent: &Extent) {
        let glob = word.glob.clone().or_else(|| own_glob(step, word));
        let first = self.found.len();
        self.reading(step, &step.folder, glob.as_ref().unwrap_or(&word.text), glob.is_some(), extent);
        // The shell hands on a glob that matches nothing as it is, as with the folder `app/[id]`.
        let is_literal = word.glob.is_some() && word.is_known() && self.found.len() == first;
        if is_literal {
            self.reading(step, &step.folder, word, false, extent);
        }

        let text = glob.as_ref().unwrap_or(&word.text);
        let (emptied_folder, emptied) = (step.folder.with_unset_empty(), text.with_unset_empty());
        if emptied.is_some() || emptied_folder.is_some() && !paths::is_absolute(text) {
            let first_emptied = self.found.len();
            let (folder, emptied) = (emptied_folder.as_ref().unwrap_or(&step.folder), emptied.as_ref().unwrap_or(text));
            self.reading(step, folder, emptied, glob.is_some(), extent);
            let hole = text.holes().chain(step.folder.holes()).find(|hole| matches!(hole, Hole::Unset(_)));
            let name = hole.and_then(Hole::character).map(|hole| self.view.trace.show(&hole.to_string()));
            self.found[first_emptied..].iter_mut().for_each(|target| target.unset.clone_from(&name));
        }
        let is_match = glob.is_some() && !is_literal || self.view.trace.is_matched(word);
        self.found[first..].iter_mut().for_each(|target| target.is_match = is_match);
    }

    fn reading(&mut self, step: &Step, folder: &str, text: &str, is_glob: bool, extent: &Extent) {
        let text = step.site.seen_from(folder, text);
        let text = text.strip_prefix("//?/").unwrap_or(&text);
        if text.is_empty() || folder.is_empty() && !paths::is_absolute(text) {
            return;
        }
        if let Some(path) = remote_path(step, text) {
            return self.found.push(unseen(&Written { path, is_glob }, extent));
        }
        let path = if is_glob { paths::join(&glob::Pattern::escape(folder), text) } else { paths::join(folder, text) };
        self.on_machine_of(step, &Written { path, is_glob }, extent);
    }

    fn on_machine_of(&mut self, step: &Step, written: &Written, extent: &Extent) {
        let machine = &step.site.machine;
        if machine.place == Place::Container {
            for (opener, mounted) in mounts::reached(self.view.trace, step, written, extent) {
                self.on_machine_of(opener, &mounted, extent);
            }
        }
        if !machine.is_here() {
            if machine.place != Place::Container || machine.privileged {
                self.found.push(unseen(written, extent));
            }
            return;
        }
        if files::on_disk(&written.path).is_none() {
            let target = unseen(written, extent);
            self.found.push(Target { as_written: Some(target.path.clone()), ..target });
        } else if !written.is_glob {
            self.named(&written.path, extent.clone());
        } else if let Some(folder) = emptied_folder(written, extent) {
            self.found.push(Target { extent: Extent::Contents, ..Target::file(tree::real(folder)) });
        }
        if written.is_glob {
            self.matches(step, &written.path, extent);
        }
    }

    fn matches(&mut self, step: &Step, pattern: &str, extent: &Extent) {
        let slash = if pattern.ends_with('/') { "/" } else { "" };
        // On Windows a `*` always matches names that start with a dot too.
        let with_hidden = step.globs_match_hidden || step.site.language.uses_backslashes();
        let hidden = match globs::for_hidden(pattern) {
            Some(pattern) if with_hidden => step.matching(&pattern),
            _ => Vec::new(),
        };
        for path in step.matching(pattern).into_iter().chain(hidden) {
            let mut extent = extent.clone();
            if let Extent::Listed(Listed { printed, .. }) = &mut extent {
                *printed = format!("{}{}", printed.trim_end_matches(|it| it != '/'), paths::file_name(&path));
            }
            self.named(&format!("{path}{slash}"), extent);
        }
    }

    fn named(&mut self, written: &str, extent: Extent) {
        let mut target = Target::file(tree::resolve("/", written));
        // Most commands name one plain file, which is not worth a look at the disk.
        if !matches!(extent, Extent::File) && target.is_visible {
            (target.path, target.is_missing) = self.view.locate(written);
        }
        self.found.push(Target { extent, ..target });
    }
}

fn unseen(written: &Written, extent: &Extent) -> Target {
    let resolved = Written { path: paths::resolve("/", &written.path), ..*written };
    match emptied_folder(&resolved, extent) {
        Some(folder) => Target::unseen(folder.to_owned(), Extent::Contents),
        None => Target::unseen(resolved.path, extent.clone()),
    }
}

/// Windows' programs and `rimraf` match wildcards themselves, quoted or not.
fn own_glob(step: &Step, word: &Arg) -> Option<Text> {
    let expands =
        step.site.language.uses_backslashes() && !step.call.has("-LiteralPath") || step.call.program == "rimraf";
    let pattern = || word.strip_suffix("*.*").map_or_else(|| word.text.clone(), |folder| format!("{folder}*").into());
    (expands && word.trim_start_matches(r"\\?\").contains(['*', '?'])).then(pattern)
}

/// The folder all of which a glob such as `/srv/*` or `/srv/.[!.]*` takes. A listing takes only what it selects.
fn emptied_folder<'a>(written: &'a Written, extent: &Extent) -> Option<&'a str> {
    let takes_all = |path: &str| {
        let name = paths::file_name(path);
        name.contains('*') && name.chars().all(|character| "*?.[]!^".contains(character))
    };
    let pattern = written.path.trim_end_matches('/');
    if !written.is_glob || matches!(extent, Extent::Listed(_)) || !takes_all(pattern) {
        return None;
    }
    tree::ancestors(pattern).find(|folder| !takes_all(folder))
}

/// The path in rsync's `host:path`.
fn remote_path(step: &Step, text: &str) -> Option<String> {
    let (host, path) = text.split_once(':')?;
    if host.contains('/') || paths::has_drive(text) || !step.call.entries().any(|entry| entry.reaches_hosts) {
        return None;
    }
    let path = path.strip_prefix('~').map_or(path, |rest| rest.trim_start_matches('/'));
    Some(paths::join(&format!("/home/{}", Hole::UNKNOWN), path))
}
