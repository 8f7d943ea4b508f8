//! The hosts' settings: the hook must stay in them, and nothing may switch it off. All else may change.

use serde_json::Value;

use super::NAME;
use super::change::{self, Change};
use super::guarded::{Guarded, SETTINGS_FORMATS, is_settings_file, system_settings};
use crate::agents::{self, setup::Setup, switches};
use crate::conditions::{Loss, Question};
use crate::programs::wildcard_matches;
use crate::text::Text;
use crate::words;
use crate::world::paths;

/// What one file says about the hook.
#[derive(Default)]
struct Settings {
    /// Each call of the hook: its event, its matcher and its handler.
    hooks: Vec<(String, Value, Value)>,
    /// Every value, as `key.key=value`.
    values: Vec<String>,
}

pub fn disables_hook(question: &Question) -> Option<Loss> {
    let (file, change) = match change::written_path(question.step) {
        Some(path) if is_settings(question, &path) => (path.clone(), change::of_write(question, &path)),
        None if change::may_remove(question, &SETTINGS_FORMATS) => {
            let holds_hook = |file: &&String| Settings::read(file, &change::text_on_disk(file)).registers();
            let file = change::removed(question, &Guarded::of(question).settings).into_iter().find(holds_hook)?.clone();
            (file, Change::Becomes(vec!["".into()]))
        }
        _ => return None,
    };
    let old_text = change::text_on_disk(&file);
    let old = Settings::read(&file, &old_text);
    let what = match change {
        Change::Becomes(texts) => texts.iter().find_map(|text| {
            // A host that reads plain JSON drops the whole file for one stray comma.
            let breaks = is_json(&old_text) && !is_json(text);
            old.weakened_by(&if breaks { Settings::default() } else { Settings::read(&file, text) })
        }),
        Change::Scripted(words) => words.iter().find_map(|word| old.weakened_by_script(word)),
    }?;
    Some(Loss::of(format!("{} {what}.", question.view.places().show(&file))))
}

fn is_settings(question: &Question, path: &str) -> bool {
    if !is_settings_file(path) {
        return false;
    }
    let name = paths::file_name(path);
    let setups = || agents::with_setup().map(|(_, setup)| setup);
    let is_of_system = setups().flat_map(system_settings).any(|(folder, way)| {
        let inside = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
        inside.is_some_and(|inside| wildcard_matches(way, inside, false))
    });
    // Most files are ruled out by their name, without a look at the disk.
    let mut known = setups().flat_map(|setup| setup.user.all().chain(setup.project.all()));
    let is_same = |file: &String| paths::file_name(file) == name && change::is_same_file(file, path);
    is_of_system || known.any(|way| paths::file_name(way) == name) && Guarded::of(question).settings.iter().any(is_same)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches('\u{feff}')).is_ok()
}

impl Settings {
    /// A file that cannot be read says nothing.
    fn read(path: &str, text: &str) -> Self {
        let root = switches::parse(path, text);
        let ours = switches::hooks(&root).filter(|hook| calls_hook(hook.handler));
        let hooks = ours.map(|hook| (hook.event.to_owned(), hook.matcher.clone(), hook.handler.clone())).collect();
        Self { hooks, values: switches::values(&root) }
    }

    /// The values that are such a switch in any host.
    fn listed(&self, list: fn(&Setup) -> &'static [&'static str]) -> impl Iterator<Item = &String> {
        let is_switch = move |value: &&String| agents::with_setup().any(|(_, it)| switches::is_listed(list(it), value));
        self.values.iter().filter(is_switch)
    }

    fn registers(&self) -> bool {
        !self.hooks.is_empty() || self.listed(|setup| setup.on_switches).next().is_some()
    }

    /// The end of a sentence about the file.
    fn weakened_by(&self, new: &Self) -> Option<String> {
        if let Some(switch) = new.listed(|setup| setup.off_switches).find(|switch| !self.values.contains(switch)) {
            return Some(format!("would set `{switch}`"));
        }
        let hook = self.hooks.iter().find(|hook| !new.hooks.contains(hook));
        let gone = hook.map(|(event, ..)| format!("the {event} hook")).or_else(|| {
            self.listed(|setup| setup.on_switches)
                .find(|switch| !new.values.contains(switch))
                .map(|switch| format!("`{switch}`"))
        });
        gone.map(|gone| format!("would no longer hold {gone} as it is"))
    }

    fn weakened_by_script(&self, script: &Text) -> Option<String> {
        let bare = script.replace([' ', '\t', '\n', '"', '\'', '\\'], "");
        (words::self_protection::SWITCHING_SCRIPTS.has_match(&bare)
            || self.registers() && words::self_protection::REMOVING_SCRIPTS.has_match(&bare))
        .then(|| format!("would be edited by `{script}`"))
    }
}

fn calls_hook(handler: &Value) -> bool {
    let words = handler.to_string();
    let mut words = words.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.any(|word| word == NAME) && words.any(|word| word == "hook")
}
