//! Whether a host would run the hook, and whether the hook would then block.

use std::path::{Path, PathBuf};

use super::document::{self, Document};
use super::layers::Layers;
use super::places::{Owner, Source};
use super::registration::Registration;
use super::{Error, codex, gemini, probe};
use crate::host::Host;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub problem: String,
    pub fix: String,
}

impl Fault {
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), fix: fix.into() }
    }

    pub fn switched_off(setting: &str, file: &Path) -> Self {
        Self::new("the hook is switched off", format!("remove {setting} from {}", file.display()))
    }
}

#[derive(Debug, Default)]
pub struct Health {
    /// The files that register the hook.
    pub files: Vec<PathBuf>,
    pub faults: Vec<Fault>,
}

impl Health {
    /// Reads what the host would read in this project, and runs each registered command on probe payloads.
    pub fn of(host: Host, project: &Path) -> Result<Self, Error> {
        let mut health = Self::default();
        let mut layers = health.load_all(host, project)?;
        health.faults.extend(layers.duplicate(host));
        let config = (host == Host::Codex).then(|| codex::Config::read(project)).and_then(|it| health.readable(it));
        if config.as_ref().map_or_else(|| layers.has_plugin(), codex::Config::has_plugin) {
            layers.0.extend(host.plugin_source().and_then(|source| health.load(host, source)));
        }
        for (source, settings) in &layers.0 {
            let registrations = Registration::all_in(host, source, settings);
            if !registrations.is_empty() {
                health.files.push(source.file.clone());
                health.examine(host, source, &registrations, |registration| match &config {
                    Some(config) => config.fault(registration),
                    None if host == Host::Gemini => gemini::fault(&layers, registration, project),
                    None => layers.fault(registration),
                });
            }
        }
        Ok(health)
    }

    /// The one fault that `install` can itself bring about. Nothing is run.
    pub fn duplicate(host: Host, project: &Path) -> Option<Fault> {
        Self::default().load_all(host, project).ok()?.duplicate(host)
    }

    fn load_all(&mut self, host: Host, project: &Path) -> Result<Layers, Error> {
        Ok(Layers(host.sources(project)?.into_iter().filter_map(|source| self.load(host, source)).collect()))
    }

    fn load(&mut self, host: Host, source: Source) -> Option<(Source, serde_json::Value)> {
        let text = self.readable(document::read(&source.file))??;
        let parsed = Document::parse(host, &text).and_then(|document| document.flaw().map_or(Ok(document), Err));
        let document = self.readable(parsed.map_err(|cause| Error::at(&source.file, cause)))?;
        Some((source, document.value()))
    }

    fn readable<T>(&mut self, read: Result<T, Error>) -> Option<T> {
        read.map_err(|error| self.report(Fault::new(error.to_string(), "correct the file"))).ok()
    }

    fn examine(
        &mut self,
        host: Host,
        source: &Source,
        registrations: &[Registration],
        skipped: impl Fn(&Registration) -> Option<Fault>,
    ) {
        let names = host.names();
        let broken =
            |problem: String| Fault::new(format!("{}: {problem}", source.file.display()), repair(host, source));
        for event in [names.before, names.after] {
            let Some(registration) = registrations.iter().find(|it| it.covers_shell(host, event)) else {
                self.report(broken(format!("no {event} entry covers the {} tool", names.shell)));
                continue;
            };
            let flaw = registration.flaw(host).map(|flaw| format!("the {event} entry does not work: {flaw}"));
            let failure = if event == names.before { probe_failure(host, registration) } else { None };
            for fault in skipped(registration).into_iter().chain([flaw, failure].into_iter().flatten().map(broken)) {
                self.report(fault);
            }
        }
    }

    fn report(&mut self, fault: Fault) {
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }
}

fn probe_failure(host: Host, registration: &Registration) -> Option<String> {
    let command = &registration.command;
    // Anyone who can commit to a project can write its settings.
    if registration.source.owner == Owner::Project && !command.is_standard(host) {
        return Some(format!("`{}` is not this program's entry, so it was not run", command.text));
    }
    probe::run(host, registration).err().map(|failure| format!("`{}` {failure}", command.text))
}

fn repair(host: Host, source: &Source) -> String {
    match source.owner {
        Owner::User => format!("shellwarden install {}", host.name()),
        Owner::Project => format!("shellwarden install --project {}", host.name()),
        Owner::Organisation => "ask whoever manages this machine to correct the entry".into(),
        Owner::Plugin => "put shellwarden on PATH, and update the plugin".into(),
    }
}
