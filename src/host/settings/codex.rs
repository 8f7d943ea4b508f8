//! Codex drops a hooks file with one wrong value, and skips a hook that nobody has trusted. It reports neither.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::health::Fault;
use super::places::{Owner, PLUGIN};
use super::registration::Registration;
use super::{Error, Installable, document};
use crate::agents::switches;

/// The seconds that Codex gives a hook which sets no timeout.
const DEFAULT_TIMEOUT: u64 = 600;

pub fn check_hooks_file(file: &Value) -> Result<(), String> {
    let dropped = |cause| Err(format!("Codex ignores the whole file, because {cause}"));
    let mut keys = file.as_object().into_iter().flatten().map(|(key, _)| key);
    if let Some(key) = keys.find(|key| !matches!(key.as_str(), "hooks" | "description")) {
        return dropped(format!("of the key {key:?}"));
    }
    let mut timeouts = switches::hooks(file).map(|hook| &hook.handler["timeout"]);
    match timeouts.find(|timeout| !timeout.is_null() && !timeout.is_u64()) {
        Some(timeout) => dropped(format!("the timeout {timeout} is not a whole number")),
        None => Ok(()),
    }
}

/// The parts of a `config.toml` that bear on hooks.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigFile {
    features: Features,
    hooks: Hooks,
    plugins: BTreeMap<String, State>,
    projects: BTreeMap<PathBuf, State>,
}

#[derive(Default, Deserialize)]
struct Features {
    hooks: Option<bool>,
    codex_hooks: Option<bool>,
}

impl Features {
    /// The key that decides whether hooks run, and its value. The older name counts where the newer is not set.
    fn switch(&self) -> Option<(&'static str, bool)> {
        let keys = [("features.hooks", self.hooks), ("features.codex_hooks", self.codex_hooks)];
        keys.into_iter().find_map(|(key, value)| Some((key, value?)))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hooks {
    state: BTreeMap<String, State>,
}

#[derive(Deserialize)]
struct State {
    enabled: Option<bool>,
    trusted_hash: Option<String>,
    trust_level: Option<String>,
}

impl ConfigFile {
    fn read(file: &Path) -> Result<Self, Error> {
        toml::from_str(&document::read(file)?.unwrap_or_default()).map_err(|error| Error::at(file, error))
    }
}

pub struct Config {
    user: ConfigFile,
    trusts_project: bool,
    /// Why no hook runs at all.
    switched_off: Option<Fault>,
}

impl Config {
    pub fn read(host: Installable, project: &Path) -> Result<Self, Error> {
        let (user_file, project_file) = (host.folder()?.join("config.toml"), project.join(".codex/config.toml"));
        let user = ConfigFile::read(&user_file)?;
        let trusts_project = user.projects.get(project).is_some_and(|it| it.trust_level.as_deref() == Some("trusted"));
        let local = if trusts_project { ConfigFile::read(&project_file)? } else { ConfigFile::default() };
        let switches = [(local.features.switch(), project_file), (user.features.switch(), user_file)];
        let deciding = switches.into_iter().find_map(|(switch, file)| Some((switch?, file)));
        let switched_off = deciding.and_then(|((key, is_on), file)| (!is_on).then(|| Fault::switched_off(key, &file)));
        Ok(Self { user, trusts_project, switched_off })
    }

    pub fn has_plugin(&self) -> bool {
        self.user.plugins.get(PLUGIN).is_some_and(|plugin| plugin.enabled != Some(false))
    }

    /// Why Codex would skip this handler.
    pub fn fault(&self, registration: &Registration) -> Option<Fault> {
        if self.switched_off.is_some() {
            return self.switched_off.clone();
        }
        match registration.source.owner {
            Owner::Organisation => return None,
            Owner::Project if !self.trusts_project => {
                let problem = "the project is not trusted, so its hooks are not read";
                return Some(Fault::new(problem, "start `codex` here and trust the folder"));
            }
            _ => {}
        }
        let state = self.state(registration);
        let (problem, action) = match state.and_then(|state| state.trusted_hash.as_deref()) {
            _ if state.is_some_and(|state| state.enabled == Some(false)) => ("is disabled", "enable"),
            None => ("is not trusted, so Codex skips it in silence", "trust"),
            Some(trusted) if trusted != hash(registration) => ("has changed since it was trusted", "trust"),
            Some(_) => return None,
        };
        let fix = format!("start `codex`, type /hooks and {action} shellwarden's hooks");
        Some(Fault::new(format!("the {} hook {problem}", registration.event), fix))
    }

    fn state(&self, registration: &Registration) -> Option<&State> {
        let (group, handler) = registration.place;
        let end = format!(":{}:{group}:{handler}", event_key(registration));
        let is_the_source = |name: &str| match registration.source.owner {
            Owner::Plugin => name == format!("{PLUGIN}:hooks/hooks.json"),
            _ => dunce::canonicalize(name).ok() == dunce::canonicalize(&registration.source.file).ok(),
        };
        self.user.hooks.state.iter().find(|(key, _)| key.strip_suffix(&end).is_some_and(is_the_source)).map(|it| it.1)
    }
}

fn event_key(registration: &Registration) -> &'static str {
    if registration.event == "PreToolUse" { "pre_tool_use" } else { "post_tool_use" }
}

/// What Codex records of a trusted handler: a hash of it with its defaults filled in, as JSON with sorted keys.
fn hash(registration: &Registration) -> String {
    let mut handler =
        json!({ "type": "command", "command": registration.command.text, "timeout": DEFAULT_TIMEOUT, "async": false });
    for key in ["timeout", "async", "onFailure", "statusMessage", "additionalContextLimit"] {
        if let Some(value) = registration.handler.get(key) {
            handler[key] = value.clone();
        }
    }
    let mut identity = json!({ "event_name": event_key(registration), "hooks": [handler] });
    if let Some(matcher) = &registration.matcher {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}
