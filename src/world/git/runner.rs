//! Starts git so that it takes no lock, asks nothing, reaches no remote and runs no other program.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use super::answers::{Answer, Question};
use super::{Repository, Seen, Unseen};
use crate::bytes;
use crate::world::{Context, paths, process};

/// Room for the status of several hundred thousand changed files.
const OUTPUT_BYTES: usize = 64 << 20;

const ENVIRONMENT: [(&str, &str); 6] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // Before 2.45 a partial clone fetches whatever the line above says, unless no protocol is allowed.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("LC_ALL", "C"),
];

/// Of git's own variables only these, which say where the person's settings are, reach a probe.
const INHERITED: [&str; 3] = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];

const SETTINGS: [&str; 3] = ["core.fsmonitor=", "core.hooksPath=/dev/null", "log.showSignature=false"];

/// Subcommands that read only refs, objects or settings. Any other may pass a working file through a filter.
const NEVER_FILTER: [&str; 12] = [
    "ls-tree",
    "pack-objects",
    "config",
    "for-each-ref",
    "symbolic-ref",
    "log",
    "rev-list",
    "rev-parse",
    "merge-base",
    "diff-tree",
    "patch-id",
    "worktree",
];

/// Streamed output up to this size is kept, like any other answer.
const REMEMBERED_BYTES: usize = 256 << 10;

impl Repository {
    /// What a read-only git command prints when it is run at the root. Paths are literal.
    ///
    /// Give it plumbing: porcelain such as `diff` and `log` starts programs that nothing here switches off.
    pub fn output(&self, words: &[&str], input: &[u8]) -> Seen<Arc<[u8]>> {
        self.answer(words, input)?.map_err(|said| failure(words, &said))
    }

    /// The same, limited to these paths from the root unless they are too many.
    pub fn output_for(&self, words: &[&str], paths: &[&str]) -> Seen<Arc<[u8]>> {
        self.output(&super::status::with_paths(words, paths), &[])
    }

    /// Runs plumbing that changes the repository. Only `undo` does.
    pub fn change(&self, words: &[&str], input: &[u8]) -> Seen<()> {
        self.ask(words, input)?.map(drop).map_err(|said| failure(words, &said))
    }

    /// `None` where git says no by its exit status.
    pub(super) fn output_if_any(&self, words: &[&str], input: &[u8]) -> Seen<Option<Arc<[u8]>>> {
        Ok(self.answer(words, input)?.ok())
    }

    /// The lines printed for these lines of input.
    pub(super) fn lines(&self, words: &[&str], input: impl IntoIterator<Item: AsRef<str>>) -> Seen<Vec<String>> {
        let input = input.into_iter().fold(String::new(), |text, line| text + line.as_ref() + "\n");
        Ok(bytes::to_text(&self.output(words, &bytes::from_text(&input))?).lines().map(str::to_owned).collect())
    }

    fn answer(&self, words: &[&str], input: &[u8]) -> Seen<Answer> {
        self.context.git.get_or_ask(self.question(words, input), || self.ask(words, input))
    }

    fn question(&self, words: &[&str], input: &[u8]) -> Question {
        Question {
            git_dir: self.git_dir.clone(),
            root: self.root.clone(),
            words: words.iter().map(|&word| word.to_owned()).collect(),
            input: input.to_vec(),
        }
    }

    /// Like [`Self::output`], for output of any size, which `read` takes as it comes.
    pub(super) fn stream(&self, words: &[&str], input: &[u8], read: &mut dyn FnMut(&mut Vec<u8>)) -> Seen<()> {
        let question = self.question(words, input);
        if let Some(answer) = self.context.git.get(&question) {
            read(&mut answer?.map_err(|said| failure(words, &said))?.to_vec());
            return Ok(());
        }
        let (mut copy, mut left_unread) = (Vec::new(), 0);
        let mut read = |printed: &mut Vec<u8>| {
            if copy.len() <= REMEMBERED_BYTES {
                copy.extend_from_slice(&printed[left_unread..]);
            }
            read(printed);
            left_unread = printed.len();
            Ok(())
        };
        let finished = process::stream(&mut self.command(words)?, input, self.context.probe_deadline(), &mut read);
        let answer = answer_of(finished)?;
        // Lines that came before a refusal have been read, and would be missed the next time.
        if copy.is_empty() || answer.is_ok() && copy.len() <= REMEMBERED_BYTES {
            self.context.git.remember(question, Ok(answer.clone().map(|_| copy.into())));
        }
        answer.map(drop).map_err(|said| failure(words, &said))
    }

    fn ask(&self, words: &[&str], input: &[u8]) -> Seen<Answer> {
        run(&mut self.command(words)?, input, &self.context)
    }

    fn command(&self, words: &[&str]) -> Seen<Command> {
        let mut command = hardened(&self.context);
        command.args(native(&["--git-dir", &self.git_dir]));
        if let Some(root) = &self.root {
            command.args(native(&["-C", root, "--work-tree", root]));
        }
        if !NEVER_FILTER.contains(&words[0]) && !words.starts_with(&["diff-index", "--cached"]) {
            for filter in self.config()?.subsections("filter") {
                switch_off(filter, &mut command)?;
            }
        }
        command.args(native(words));
        Ok(command)
    }
}

/// Runs git in no repository, where it sees only the person's and the system's settings.
pub(super) fn outside_any_repository(words: &[&str], context: &Context) -> Seen<Arc<[u8]>> {
    run(hardened(context).args(["--git-dir", "/dev/null"]).args(words), &[], context)?.map_err(Unseen)
}

/// A program that gets the wanted ones of the context's variables, and that the project cannot supply itself.
pub(in crate::world) fn program(name: &str, context: &Context, is_wanted: impl Fn(&str) -> bool) -> Command {
    let mut command = Command::new(name);
    let inherited: Vec<(OsString, OsString)> = match &context.environment {
        Some(variables) => variables.iter().map(|(name, value)| (name.into(), value.into())).collect(),
        None => env::vars_os().collect(),
    };
    command.env_clear().envs(inherited.into_iter().filter(|(name, _)| is_wanted(&name.to_string_lossy())));
    if let Some(path) = context.variable("PATH")
        && let Ok(path) = env::join_paths(env::split_paths(&path).filter(|folder| folder.is_absolute()))
    {
        // An empty list would stand for the current folder.
        command.env("PATH", if path.is_empty() { "/dev/null".into() } else { path });
    }
    command
}

fn failure(words: &[&str], said: &str) -> Unseen {
    Unseen(format!("`git {}` failed: {said}", words[0]))
}

fn native(words: &[&str]) -> Vec<PathBuf> {
    words.iter().map(|word| paths::to_native(word).into_owned()).collect()
}

fn hardened(context: &Context) -> Command {
    let mut command = program("git", context, |name| !name.starts_with("GIT_") || INHERITED.contains(&name));
    command.envs(ENVIRONMENT).arg("--no-pager").args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

fn switch_off(filter: &str, command: &mut Command) -> Seen<()> {
    if filter.contains(['=', char::REPLACEMENT_CHARACTER]) {
        return Err(Unseen(format!("the filter `{filter}` cannot be switched off")));
    }
    for setting in ["clean=", "smudge=", "process=", "required=false"] {
        command.arg("-c").arg(format!("filter.{filter}.{setting}"));
    }
    Ok(())
}

fn run(command: &mut Command, input: &[u8], context: &Context) -> Seen<Answer> {
    answer_of(process::run(command, input, context.probe_deadline(), OUTPUT_BYTES))
}

fn answer_of(finished: Result<process::Finished, process::Failure>) -> Seen<Answer> {
    let finished = finished.map_err(|failure| Unseen(format!("git could not be asked: {failure}")))?;
    if finished.status.success() {
        return Ok(Ok(finished.stdout.into()));
    }
    Ok(Err(String::from_utf8_lossy(&finished.stderr).lines().next().unwrap_or_default().to_owned()))
}
