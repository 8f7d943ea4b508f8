//! Settings that switch a registered hook on or off.

use serde_json::Value;

use super::health::Fault;
use super::places::{Owner, PLUGIN, Source};
use super::registration::Registration;

/// A host's settings files, each outranking those before it.
pub struct Layers(pub Vec<(Source, Value)>);

impl Layers {
    /// The file with the last word on a key, if that word is `value`.
    pub fn deciding(&self, pointer: &str, value: bool) -> Option<&Source> {
        let (source, word) =
            self.0.iter().rev().find_map(|(source, settings)| Some((source, settings.pointer(pointer)?)))?;
        (*word == value).then_some(source)
    }

    pub fn has_plugin(&self) -> bool {
        self.deciding(&format!("/enabledPlugins/{PLUGIN}"), true).is_some()
    }

    /// Why Claude Code or Copilot CLI would skip this handler.
    pub fn fault(&self, registration: &Registration) -> Option<Fault> {
        let is_managed = |source: &Source| source.owner == Owner::Organisation;
        if let Some(source) = self.deciding("/disableAllHooks", true)
            && (is_managed(source) || !is_managed(&registration.source))
        {
            return Some(Fault::switched_off("disableAllHooks", &source.file));
        }
        let source = self.deciding("/allowManagedHooksOnly", true)?;
        (is_managed(source) && !is_managed(&registration.source))
            .then(|| Fault::switched_off("allowManagedHooksOnly", &source.file))
    }
}
