//! Names what would be lost, and writes the command that keeps it first.

use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use super::piece::{Content, Piece, Spot};
use super::scene::Scene;
use super::work::Work;
use crate::conditions::{Loss, Question};
use crate::text::Arg;
use crate::trace::Input;
use crate::trace::git::subcommand_at;
use crate::world::git::{Listing, Seen};
use crate::world::paths;

/// More paths than this make a command hard to read.
const NAMED_PATHS: usize = 6;
const SHORT_ID: usize = 10;

impl Scene<'_> {
    /// The loss of the first of these pieces that would be missed. `takes` picks files out of folders.
    pub fn loss_among(&self, pieces: &[Piece], work: &Work, takes: &dyn Fn(&str) -> bool) -> Seen<Option<Loss>> {
        let Some(lost) = self.first_lost(pieces, work, takes)? else { return Ok(None) };
        let pieces: Vec<_> = pieces.iter().filter(|piece| self.may_be_missed(piece)).collect();
        let (edits, others): (Vec<&Piece>, Vec<_>) =
            pieces.iter().partition(|piece| piece.listing() == Listing::Tracked);
        let mut commands = Vec::new();
        commands.extend((!edits.is_empty()).then(|| self.keeping_edits(&edits, work)).transpose()?);
        commands.extend((!others.is_empty()).then(|| self.keeping_files(&others)).transpose()?);
        Ok(Some(self.loss(self.describe(&lost)?, &commands)))
    }

    /// A loss that these commands prevent when they come first.
    pub fn loss(&self, what: String, commands: &[String]) -> Loss {
        let (step, first) = (self.question.step, commands.join(" && "));
        let stands_alone = step.writer.is_none() && step.input == Input::Terminal;
        let instead = if stands_alone && step.call.words.iter().all(|word| word.is_known()) {
            format!("Keep a copy first: `{first} && {}`", command_line(&step.call.words, self.question))
        } else {
            format!("Keep a copy first, by putting this before the command: `{first} &&`")
        };
        Loss { what: Some(what), instead: Some(instead) }
    }

    pub fn describe(&self, piece: &Piece) -> Seen<String> {
        let path = self.shown_path(&piece.path)?;
        Ok(match (&piece.content, piece.spot) {
            (Content::OnDisk(_, Listing::Ignored), _) => format!("{path} is ignored, so git has no copy of it."),
            (Content::OnDisk(_, Listing::Untracked), _) | (_, Spot::Untracked) => {
                format!("{path} was never committed.")
            }
            (_, Spot::Conflicted) => format!("{path} has been edited since its conflict arose."),
            _ => format!("{path} has uncommitted edits."),
        })
    }

    /// The command that keeps a commit, and all before it, under a ref of its own.
    pub fn keeping_commit(&self, id: &str) -> Seen<String> {
        let id = short(id);
        Ok(format!("{} update-ref refs/saved/{id} {id}", self.git()?))
    }

    /// The same for a commit that does not exist yet.
    pub fn keeping_ref(&self, name: &str) -> Seen<String> {
        Ok(format!("{} update-ref refs/saved/commit-{} {}", self.git()?, now(), self.quoted([name])))
    }

    /// A ref of its own suits better than a stash, whose stack all worktrees share.
    fn keeping_edits(&self, edits: &[&Piece], work: &Work) -> Seen<String> {
        let (git, now) = (self.git()?, now());
        let repository = self.repository()?;
        let has_commit = repository.has_state("logs/HEAD") || repository.resolve("HEAD")?.is_some();
        let is_announced = |piece: &&Piece| piece.is_new && piece.spot == Spot::Unstaged;
        let is_merging = work.has_conflicts || repository.has_state("MERGE_MSG");
        if has_commit && !is_merging && !edits.iter().any(is_announced) {
            return Ok(format!("{git} update-ref refs/saved/edits-{now} \"$({git} stash create)\""));
        }
        // `git stash create` fails without a commit, in a conflict, and after `git add --intent-to-add`.
        let folder = if self.is_bash() { "/tmp" } else { "$env:TEMP" };
        let patch = |which, name| format!("{git} diff --binary {which} > {folder}/{name}-{now}.patch");
        Ok(if has_commit {
            patch("HEAD", "edits")
        } else {
            format!("{} && {}", patch("--cached", "staged"), patch("--", "edits"))
        })
    }

    fn keeping_files(&self, pieces: &[&Piece]) -> Seen<String> {
        let paths = pieces.iter().map(|piece| self.shown_path(piece.path.trim_end_matches('/')));
        let paths = paths.collect::<Seen<BTreeSet<_>>>()?;
        let names: BTreeSet<_> = paths.iter().map(|path| paths::file_name(path)).collect();
        if self.is_bash() && paths.len() <= NAMED_PATHS && names.len() == paths.len() {
            return Ok(format!("mv -- {} \"$(mktemp -d)\"", self.quoted(&paths)));
        }
        let has_ignored = pieces.iter().any(|piece| piece.spot == Spot::Ignored);
        let command =
            format!("{} stash push {}", self.git()?, if has_ignored { "--all" } else { "--include-untracked" });
        let absolute = pieces.iter().map(|piece| Ok(self.repository()?.absolute(&piece.path)));
        let absolute = absolute.collect::<Seen<BTreeSet<_>>>()?;
        Ok(if paths.len() <= NAMED_PATHS { format!("{command} -- {}", self.quoted(&absolute)) } else { command })
    }

    /// How the step would call git for this repository.
    pub fn git(&self) -> Seen<String> {
        let (call, step) = (self.call(), self.question.step);
        if self.target_of(step).is_some_and(|own| own.shares_files_with(&self.target))
            && call.words.iter().all(|it| it.is_known())
        {
            return Ok(command_line(&call.words[..subcommand_at(call)], self.question));
        }
        Ok(format!("git -C {}", self.quoted([&self.shown_path("")?])))
    }

    /// A path from the root, as the step's folder sees it.
    pub fn shown_path(&self, path: &str) -> Seen<String> {
        let (absolute, folder) = (self.repository()?.absolute(path), self.question.step.folder.trim_end_matches('/'));
        let inside = absolute.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
        Ok(inside.map_or(&*absolute, |path| if path.is_empty() { "." } else { path }).to_owned())
    }

    pub fn quoted(&self, words: impl IntoIterator<Item: AsRef<str>>) -> String {
        command_line(&words.into_iter().map(|word| word.as_ref().into()).collect::<Vec<_>>(), self.question)
    }

    fn is_bash(&self) -> bool {
        !self.question.step.site.language.uses_backslashes()
    }
}

/// Words as a command that bash and PowerShell read back as the same words. Only a glob stays open to the shell.
pub fn command_line(words: &[Arg], question: &Question) -> String {
    let is_plain = |word: &str| {
        let is_safe = |character: char| character.is_alphanumeric() || "-_./:=+%^~".contains(character);
        word.chars().all(is_safe) && !word.is_empty() && !word.starts_with('~')
    };
    let quote = |word: &Arg| {
        if is_plain(word) || word.glob.is_some() || !word.is_known() {
            word.to_string()
        } else if question.step.site.language.uses_backslashes() {
            format!("'{}'", word.replace('\'', "''"))
        } else if word.contains(char::is_control) {
            // A message cannot hold control characters as they are.
            format!("$'{}'", word.as_bytes().escape_ascii())
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// Makes a name that overwrites nothing saved before.
fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

pub fn short(id: &str) -> &str {
    id.get(..SHORT_ID).unwrap_or(id)
}
