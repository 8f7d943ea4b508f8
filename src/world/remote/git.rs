//! Asks a git remote what it holds.
//!
//! Git runs outside the repository here, so nothing that the repository configures can start a program. The person's
//! own settings are read inside it, where `includeIf` applies, and handed over.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use super::ask;
use crate::world::git::{Repository, Seen, Unseen, program};
use crate::world::{Context, paths};

/// Any other scheme, `ext::` included, names a program.
const PROTOCOLS: &str = "file:git:http:https:ssh";
/// The person's settings that bear on reaching a remote. URLs are rewritten already.
const TRANSPORT_SETTINGS: [&str; 6] = ["credential.", "http.", "ssh.", "core.sshcommand", "core.gitproxy", "protocol."];
/// What a repository may add: these say who signs in, and neither start a program nor divert a request.
const SIGN_IN_SETTINGS: [&str; 3] = [".username", ".usehttppath", ".extraheader"];
const INHERITED_VARIABLES: [&str; 5] = ["GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH"];
const FETCHED: &str = "refs/fetched";

/// One URL that a repository pushes to.
pub struct Remote<'a> {
    url: String,
    repository: &'a Repository,
    settings: Vec<(String, String)>,
    context: &'a Context,
}

impl<'a> Remote<'a> {
    pub fn new(url: &str, repository: &'a Repository, context: &'a Context) -> Seen<Self> {
        let is_path = paths::has_drive(url) || !url.split('/').next().unwrap_or_default().contains(':');
        let url =
            if is_path && !url.starts_with('~') { paths::join(&repository.absolute(""), url) } else { url.into() };
        Ok(Self { url, repository, settings: settings(repository, context)?, context })
    }

    /// The object of each branch and tag, or else of every ref, by its full name.
    pub fn refs(&self, branches_and_tags_only: bool) -> Seen<BTreeMap<String, String>> {
        let mut git = self.git();
        git.args(["--git-dir", "/dev/null", "ls-remote", "--refs"]);
        if branches_and_tags_only {
            git.args(["--heads", "--tags"]);
        }
        let listing = ask(git.args(["--", &self.url]), self.context)?;
        let parse = |line: &str| line.split_once('\t').map(|(id, name)| (name.to_owned(), id.to_owned()));
        Ok(String::from_utf8_lossy(&listing).lines().filter_map(parse).collect())
    }

    /// Whether a local commit is in the history of the remote's `branch`, which is at `tip`.
    pub fn contains(&self, branch: &str, tip: &str, commit: &str) -> Seen<bool> {
        if self.repository.resolve(&format!("{tip}^{{commit}}"))?.is_some() {
            return reaches(self.repository, tip, commit);
        }
        // The commits that others added go into a scratch repository, so that the project stays untouched.
        let unusable = |error: io::Error| Unseen(format!("no scratch repository could be made: {error}"));
        let scratch = private_folder().map_err(unusable)?;
        let format = if commit.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" };
        ask(self.git().args(["init", "--quiet", "--bare", "--template=", format]).arg(scratch.path()), self.context)?;
        self.lend_objects(scratch.path()).map_err(unusable)?;
        let mut fetch = self.git();
        fetch.arg("--git-dir").arg(scratch.path()).args(["fetch", "--quiet", "--no-tags", "--no-auto-gc"]);
        ask(fetch.args(["--no-recurse-submodules", "--", &self.url, &format!("{branch}:{FETCHED}")]), self.context)?;
        let fetched = Repository::at(&paths::from_native(scratch.path()), None, self.context);
        reaches(&fetched.ok_or_else(|| unusable(io::ErrorKind::NotFound.into()))?, FETCHED, commit)
    }

    fn lend_objects(&self, scratch: &Path) -> io::Result<()> {
        let own = Path::new(&self.repository.common_dir);
        if own.join("shallow").is_file() {
            fs::copy(own.join("shallow"), scratch.join("shallow"))?;
        }
        fs::write(scratch.join("objects/info/alternates"), format!("{}/objects\n", self.repository.common_dir))
    }

    fn git(&self) -> Command {
        let is_wanted =
            |name: &str| !name.starts_with("GIT_") || INHERITED_VARIABLES.iter().any(|start| name.starts_with(start));
        let mut git = program("git", self.context, is_wanted);
        git.current_dir("/").envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_ALLOW_PROTOCOL", PROTOCOLS),
            ("GIT_NO_LAZY_FETCH", "1"),
        ]);
        // Unlike `-c`, variables do not show a token to the machine's other users.
        git.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (index, (key, value)) in self.settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git
    }
}

/// The settings for a look-up, in the order in which later ones override earlier ones.
fn settings(repository: &Repository, context: &Context) -> Seen<Vec<(String, String)>> {
    let listing = repository.output(&["config", "--list", "--show-scope", "-z"], &[])?;
    let listing = String::from_utf8_lossy(&listing);
    let fields: Vec<_> = listing.split_terminator('\0').collect();
    let stored = fields.as_chunks().0.iter().filter_map(|&[scope, entry]| {
        let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
        // Apple's git reports the file that it ships, which names the keychain helper, as `unknown`.
        let is_personal = matches!(scope, "system" | "global" | "unknown");
        (is_personal || SIGN_IN_SETTINGS.iter().any(|end| key.ends_with(end))).then(|| (key.into(), value.into()))
    });
    let from_variables = (0..context.variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0))
        .map_while(|index: usize| {
            let variable = |part| context.variable(&format!("GIT_CONFIG_{part}_{index}"));
            variable("KEY").zip(variable("VALUE"))
        });
    let mut settings: Vec<(String, String)> = stored.chain(from_variables).collect();
    settings.retain(|(key, _)| TRANSPORT_SETTINGS.iter().any(|start| key.to_ascii_lowercase().starts_with(start)));
    if context.variable("GIT_SSH").is_none() {
        settings.insert(0, ("core.sshCommand".into(), "ssh -o BatchMode=yes".into()));
    }
    settings.push(("credential.interactive".into(), "false".into()));
    Ok(settings)
}

fn reaches(repository: &Repository, tip: &str, commit: &str) -> Seen<bool> {
    Ok(repository.output(&["rev-list", "--max-count=1", commit, "--not", tip, "--"], &[])?.is_empty())
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("shellwarden-").tempdir()
}
