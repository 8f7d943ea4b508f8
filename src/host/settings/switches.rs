//! The settings with which Claude Code, Gemini CLI and Copilot CLI switch a registered hook off.

use serde_json::Value;

use super::health::Fault;
use super::places::{Owner, PLUGIN, Source};
use super::registration::Registration;
use crate::host::Host;

/// A host's settings files, each outranking those before it.
pub struct Layers(pub Vec<(Source, Value)>);

impl Layers {
    /// The file with the last word on a key, if that word is `value`.
    fn deciding(&self, pointer: &str, value: bool) -> Option<&Source> {
        let (source, word) =
            self.0.iter().rev().find_map(|(source, settings)| Some((source, settings.pointer(pointer)?)))?;
        (*word == value).then_some(source)
    }

    pub fn has_plugin(&self) -> bool {
        self.deciding(&format!("/enabledPlugins/{PLUGIN}"), true).is_some()
    }

    /// Why the host would skip this handler.
    pub fn fault(&self, host: Host, registration: &Registration) -> Option<Fault> {
        let is_managed = registration.source.owner == Owner::Organisation;
        let (source, setting) = if host == Host::Gemini {
            let all = self.deciding("/hooksConfig/enabled", false).map(|source| (source, "hooksConfig.enabled"));
            all.or_else(|| Some((self.disabling(registration)?, "its name in hooksConfig.disabled")))?
        } else {
            let all =
                self.deciding("/disableAllHooks", true).filter(|it| !is_managed || it.owner == Owner::Organisation);
            let unmanaged = self.deciding("/allowManagedHooksOnly", true);
            let unmanaged = unmanaged.filter(|it| !is_managed && it.owner == Owner::Organisation);
            all.map(|source| (source, "disableAllHooks"))
                .or(unmanaged.map(|source| (source, "allowManagedHooksOnly")))?
        };
        Some(Fault::new("the hook is switched off", format!("remove {setting} from {}", source.file.display())))
    }

    fn disabling(&self, registration: &Registration) -> Option<&Source> {
        let name = registration.handler.get("name").unwrap_or(&registration.handler["command"]);
        let lists_it =
            |settings: &Value| settings["hooksConfig"]["disabled"].as_array().is_some_and(|it| it.contains(name));
        self.0.iter().find(|(_, settings)| lists_it(settings)).map(|(source, _)| source)
    }
}
