//! What a finding leads to, once each layer has had its say.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use super::{Layer, OWN_RULES, Policy, PolicyFile, READBACK, names};
use crate::programs::Invocation;
use crate::trace::{Machine, Step};

/// What a finding leads to. Combining levels is taking the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Ask,
    Block,
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, out)
    }
}

/// By hand, so that letter case does not count and `false` is answered with the levels.
impl<'de> Deserialize<'de> for Level {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(LevelName)
    }
}

struct LevelName;

impl Visitor<'_> for LevelName {
    type Value = Level;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(r#""block", "ask", "warn" or "off""#)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Level, E> {
        const NAMES: [&str; 4] = ["off", "warn", "ask", "block"];
        let mut levels = NAMES.into_iter().zip([Level::Off, Level::Warn, Level::Ask, Level::Block]);
        let found = levels.find_map(|(known, level)| known.eq_ignore_ascii_case(name).then_some(level));
        found.ok_or_else(|| E::unknown_variant(name, &NAMES))
    }
}

/// A rule's level, and the lowest to which the user may take it.
struct Standing {
    level: Level,
    floor: Level,
}

impl Policy {
    /// A rule's level where no exception applies.
    pub fn level_of(&self, guard: &str, rule: &str) -> Level {
        self.standing(guard, rule).level
    }

    pub fn reads_back(&self) -> bool {
        self.level_of(READBACK, "") > Level::Off
    }

    /// The level that the organisation has set for a rule, below which nobody else may take it.
    pub fn floor_of(&self, guard: &str, rule: &str) -> Level {
        self.standing(guard, rule).floor
    }

    /// What a finding of this rule leads to, for this command in this folder of this machine, after any exception.
    pub(crate) fn level(&self, guard: &str, rule: &str, call: &Invocation, folder: &str) -> Level {
        self.level_on(&Machine::default(), guard, rule, call, folder)
    }

    pub(crate) fn level_of_step(&self, guard: &str, rule: &str, step: &Step) -> Level {
        self.level_on(&step.site.machine, guard, rule, &step.call, &step.folder)
    }

    /// A line for each setting that has no effect because it tries to loosen what it may not.
    pub fn ignored(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let so_far = Self { files: self.files[..=index].to_vec(), ..Self::default() };
            let cause = match file.layer {
                Layer::Project => "a project's policy can only tighten",
                _ => "the organisation's policy sets more",
            };
            let mut report = |what| lines.push(format!("{}: {what} has no effect: {cause}", file.path.display()));
            for (name, level) in &file.levels {
                let (guard, rule) = names::split(name);
                if so_far.level_of(guard, rule) > *level && name != OWN_RULES {
                    report(format!("{name} = \"{level}\""));
                }
            }
            for exception in &file.exceptions {
                let (guard, rule) = names::split(&exception.guard);
                let is_pinned = file.layer == Layer::User && self.floor_of(guard, rule) == Level::Block;
                if file.layer == Layer::Project || is_pinned {
                    report(format!("the exception to {}", exception.guard));
                }
            }
        }
        lines
    }

    fn level_on(&self, machine: &Machine, guard: &str, rule: &str, call: &Invocation, folder: &str) -> Level {
        let Standing { level, floor } = self.standing(guard, rule);
        let lifting = self.files.iter().find(|file| {
            file.exceptions
                .iter()
                .any(|exception| names::covers(&exception.guard, guard, rule) && exception.fits(call, folder, machine))
        });
        match lifting.map(|file| file.layer) {
            Some(Layer::Organisation) => Level::Off,
            Some(Layer::User) => floor,
            Some(Layer::Project) | None => level,
        }
    }

    fn standing(&self, guard: &str, rule: &str) -> Standing {
        if !self.only.is_empty() && !self.only.iter().any(|name| names::covers(name, guard, rule)) {
            return Standing { level: Level::Off, floor: Level::Off };
        }
        // A file's own rule starts at the level which that file gives it, whatever earlier files say of theirs.
        let owner = self.files.iter().position(|file| file.defines(guard, rule));
        let (mut level, mut floor) = (Level::Block, Level::Off);
        for (index, file) in self.files.iter().enumerate().skip(owner.unwrap_or(0)) {
            let is_owner = owner == Some(index);
            let Some(set) = file.level_for(guard, rule).or(is_owner.then_some(Level::Block)) else { continue };
            match file.layer {
                Layer::Organisation => (level, floor) = (set, set),
                Layer::Project if !is_owner => level = level.max(set),
                Layer::User | Layer::Project => level = set.max(floor),
            }
        }
        Standing { level, floor }
    }
}

impl PolicyFile {
    fn defines(&self, guard: &str, rule: &str) -> bool {
        guard == OWN_RULES && self.rules.iter().any(|own| own.id == rule)
    }

    /// A rule's own setting outranks its guard's.
    fn level_for(&self, guard: &str, rule: &str) -> Option<Level> {
        let settings = self.levels.iter().filter(|(name, _)| names::covers(name, guard, rule));
        settings.max_by_key(|(name, _)| name.len()).map(|&(_, level)| level)
    }
}
