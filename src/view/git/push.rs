//! What a `git push` sends where, from its words and git's settings.

use serde::{Deserialize, Serialize};

use crate::programs::Invocation;
use crate::text::is_known;
use crate::world::git::{BRANCHES, Config, REMOTES, Ref, TAGS};

/// What the words of a push say. Its texts may be only partly known.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// A remote's name or a URL.
    pub remote: Option<String>,
    /// As git's refspecs, into which `--all`, `--mirror`, `--delete` and `tag NAME` are turned.
    pub refspecs: Vec<String>,
    pub tags: bool,
    pub force: bool,
    /// The value of each `--force-with-lease`, which is empty if it is for every ref.
    pub leases: Vec<String>,
    /// Whether refs that only the remote has are deleted.
    pub prune: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Push {
    /// A remote's name or a URL.
    pub remote: String,
    /// Where it goes, after `pushurl`, `insteadOf` and `pushInsteadOf`.
    pub urls: Vec<String>,
    pub updates: Vec<Update>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Update {
    /// A full ref where one is known, or else the revision as written. `None` deletes.
    pub source: Option<String>,
    /// A full ref. A name that is no local tag is taken for a branch.
    pub destination: String,
    pub force: Force,
    /// It is sent only if the remote has a branch of this name already.
    pub if_matching: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Force {
    No,
    Lease,
    Plain,
}

const MIRROR: &str = "+refs/*:refs/*";

impl Request {
    /// `None` unless the command is a push, and no dry run.
    pub fn of(call: &Invocation) -> Option<Self> {
        if !call.matches("git push") || call.is_inert() {
            return None;
        }
        let mut operands = call.operands().map(|word| word.to_string());
        let remote = operands.next().or_else(|| call.value("--repo").map(|word| word.to_string()));
        let mut refspecs = Vec::new();
        while let Some(word) = operands.next() {
            let tag = (word == "tag").then(|| operands.next()).flatten();
            let refspec = tag.map_or(word, |name| format!("{TAGS}{name}"));
            refspecs.push(if call.has("--delete") { format!(":{refspec}") } else { refspec });
        }
        refspecs.extend(call.has("--all").then(|| format!("{BRANCHES}*")));
        refspecs.extend(call.has("--mirror").then(|| MIRROR.to_owned()));
        let leases = call.switches.iter().filter(|switch| switch.names == "--force-with-lease");
        Some(Self {
            remote,
            refspecs,
            tags: call.has("--tags"),
            force: call.has("--force"),
            leases: leases
                .map(|switch| switch.value.as_ref().map(|value| value.to_string()).unwrap_or_default())
                .collect(),
            prune: call.has("--prune") || call.has("--mirror"),
        })
    }

    /// `branch` is the full name of the branch that is checked out when the push runs, and `refs` are the local refs.
    pub fn resolve(&self, config: &Config, branch: Option<&str>, refs: &[Ref]) -> Push {
        let chosen = || {
            let named = branch_setting(config, branch, "pushRemote").or_else(|| config.get("remote.pushDefault"));
            named.unwrap_or_else(|| fetch_remote(config, branch)).to_owned()
        };
        let remote = self.remote.clone().unwrap_or_else(chosen);
        let local = Local { request: self, config, remote: &remote, branch, refs };
        let mut refspecs = self.refspecs.clone();
        refspecs.extend(self.tags.then(|| format!("{TAGS}*")));
        if refspecs.is_empty() {
            refspecs = local.default_refspecs();
        }
        let updates = refspecs.iter().flat_map(|refspec| local.updates(refspec)).collect();
        Push { urls: urls(config, &remote), remote, updates }
    }

    /// The lease that covers a ref of the remote: the revision that it expects there, or else the empty text.
    pub fn lease_on(&self, destination: &str) -> Option<&str> {
        self.leases.iter().rev().find_map(|lease| {
            let (name, expected) = lease.split_once(':').unwrap_or((lease, ""));
            let is_named =
                ["", "refs/", BRANCHES, TAGS].iter().any(|prefix| destination.strip_prefix(prefix) == Some(name));
            (name.is_empty() || !is_known(name) || is_named).then_some(expected)
        })
    }
}

struct Local<'a> {
    request: &'a Request,
    config: &'a Config,
    remote: &'a str,
    branch: Option<&'a str>,
    refs: &'a [Ref],
}

impl Local<'_> {
    fn configured_refspecs(&self) -> impl Iterator<Item = &str> {
        self.config.all(&format!("remote.{}.push", self.remote))
    }

    fn default_refspecs(&self) -> Vec<String> {
        if self.config.flag(&format!("remote.{}.mirror", self.remote)) == Some(true) {
            return vec![MIRROR.into()];
        }
        let configured: Vec<_> = self.configured_refspecs().map(str::to_owned).collect();
        match self.config.get("push.default") {
            _ if !configured.is_empty() => configured,
            Some("nothing") => Vec::new(),
            Some("matching") => vec![":".into()],
            _ => self.branch.map(str::to_owned).into_iter().collect(),
        }
    }

    fn updates(&self, refspec: &str) -> Vec<Update> {
        let (is_forced, refspec) = refspec.strip_prefix('+').map_or((self.request.force, refspec), |rest| (true, rest));
        let update = |source: Option<&str>, destination: String| {
            let leased = self.request.lease_on(&destination).map_or(Force::No, |_| Force::Lease);
            let force = if is_forced { Force::Plain } else { leased };
            Update { source: source.map(str::to_owned), destination, force, if_matching: refspec == ":" }
        };
        let written = if refspec == ":" { "refs/heads/*" } else { refspec };
        let (source, destination) = written.rsplit_once(':').map_or((written, None), |(from, to)| (from, Some(to)));
        if source.contains('*') {
            let mapped =
                |known: &Ref| Some(update(Some(&known.name), map(source, destination.unwrap_or(source), &known.name)?));
            return self.refs.iter().filter_map(mapped).collect();
        }
        if source.is_empty() {
            return vec![update(None, qualified(&self.full_name(destination.unwrap_or_default()), BRANCHES))];
        }
        let full = self.full_name(source);
        let destination = match destination {
            Some("HEAD") | None if full == "HEAD" => return Vec::new(),
            Some(name) => qualified(name, if full.starts_with(TAGS) { TAGS } else { BRANCHES }),
            None if matches!(source, "HEAD" | "@") => full.clone(),
            None => self.default_destination(&qualified(&full, BRANCHES)),
        };
        vec![update(Some(&full), destination)]
    }

    fn full_name(&self, name: &str) -> String {
        if matches!(name, "HEAD" | "@") {
            return self.branch.unwrap_or("HEAD").to_owned();
        }
        let exists = |full: &String| self.branch == Some(full) || self.refs.iter().any(|known| known.name == *full);
        let mut candidates = [BRANCHES, TAGS, "refs/"].into_iter().map(|prefix| format!("{prefix}{name}"));
        candidates.find(exists).unwrap_or_else(|| name.to_owned())
    }

    fn default_destination(&self, source: &str) -> String {
        let configured = self.configured_refspecs().find_map(|refspec| {
            let (from, to) = refspec.trim_start_matches('+').split_once(':')?;
            map(&self.full_name(from), to, source).map(|name| qualified(&name, BRANCHES))
        });
        let follows_upstream = matches!(self.config.get("push.default"), Some("upstream" | "tracking"));
        let upstream = if follows_upstream { branch_setting(self.config, Some(source), "merge") } else { None };
        configured.unwrap_or_else(|| upstream.unwrap_or(source).to_owned())
    }
}

/// The local ref that remembers a ref of a remote.
pub fn tracking_ref(config: &Config, remote: &str, name: &str) -> String {
    let mapped = config.all(&format!("remote.{remote}.fetch")).find_map(|refspec| {
        let (from, to) = refspec.trim_start_matches('+').split_once(':')?;
        map(from, to, name)
    });
    mapped.unwrap_or_else(|| format!("{REMOTES}{remote}/{}", name.trim_start_matches(BRANCHES)))
}

/// Where a refspec from `from` to `to`, each with at most one `*`, takes a ref.
fn map(from: &str, to: &str, name: &str) -> Option<String> {
    let Some((start, end)) = from.split_once('*') else { return (from == name).then(|| to.to_owned()) };
    Some(to.replacen('*', name.strip_prefix(start)?.strip_suffix(end)?, 1))
}

fn qualified(name: &str, prefix: &str) -> String {
    match name.split_once('/') {
        Some(("refs", _)) => name.to_owned(),
        Some(("heads" | "tags", _)) => format!("refs/{name}"),
        _ => format!("{prefix}{name}"),
    }
}

fn branch_setting<'a>(config: &'a Config, branch: Option<&str>, key: &str) -> Option<&'a str> {
    config.get(&format!("branch.{}.{key}", branch?.strip_prefix(BRANCHES)?))
}

fn fetch_remote<'a>(config: &'a Config, branch: Option<&str>) -> &'a str {
    let remotes = config.subsections("remote");
    let only = if remotes.len() == 1 { remotes.first().copied() } else { None };
    branch_setting(config, branch, "remote").or(only).unwrap_or("origin")
}

fn urls(config: &Config, remote: &str) -> Vec<String> {
    let listed = |key| config.all(&format!("remote.{remote}.{key}")).collect::<Vec<_>>();
    let rewritten = |url: &str, key: &str| {
        let rules = config.subsections("url").into_iter();
        let rests = rules.flat_map(|base| config.all(&format!("url.{base}.{key}")).map(move |start| (base, start)));
        let (base, start) = rests.filter(|(_, start)| url.starts_with(start)).max_by_key(|(_, start)| start.len())?;
        Some(format!("{base}{}", &url[start.len()..]))
    };
    let (mut urls, for_pushing) = (listed("url"), listed("pushurl"));
    if urls.is_empty() {
        urls.push(remote);
    }
    let redirected: Vec<_> = urls.iter().filter_map(|url| rewritten(url, "pushInsteadOf")).collect();
    if for_pushing.is_empty() && !redirected.is_empty() {
        return redirected;
    }
    let urls = if for_pushing.is_empty() { urls } else { for_pushing };
    urls.into_iter().map(|url| rewritten(url, "insteadOf").unwrap_or_else(|| url.to_owned())).collect()
}
