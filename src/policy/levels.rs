//! What a finding leads to, once each layer has had its say.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use super::exception::Place;
use super::{Exception, Layer, OWN_RULES, PROTECT, Policy, PolicyFile, READBACK, built_in, names};
use crate::programs::Invocation;
use crate::trace::{Machine, Step, Trace};
use crate::world::{Context, paths};

/// What a finding leads to. Combining levels is taking the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    /// The call may run once what it discards has been saved. What cannot be saved blocks instead.
    Save,
    Ask,
    Block,
}

impl Level {
    /// What it comes to for a loss that no copy makes up for.
    pub(crate) fn without_saving(self) -> Self {
        if self == Self::Save { Self::Block } else { self }
    }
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
        out.write_str(r#""block", "ask", "save", "warn" or "off""#)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Level, E> {
        const NAMES: [&str; 5] = ["off", "warn", "save", "ask", "block"];
        let mut levels = NAMES.into_iter().zip([Level::Off, Level::Warn, Level::Save, Level::Ask, Level::Block]);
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

    /// What a finding of this rule leads to, for a plain command in this folder, after any exception.
    pub(crate) fn level(&self, guard: &str, rule: &str, call: &Invocation, context: &Context) -> Level {
        let place = Place { call, folder: &paths::from_native(&context.cwd), machine: &Machine::default() };
        self.level_unless(guard, rule, |exception, project| exception.fits(place, project, context))
    }

    pub(crate) fn level_of_step(&self, guard: &str, rule: &str, step: &Step, trace: &Trace) -> Level {
        self.level_unless(guard, rule, |exception, project| exception.fits_step(step, project, trace))
    }

    /// A line for each setting that has no effect because it tries to loosen what it may not.
    pub fn ignored(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let so_far = self.first_files(index + 1);
            let cause = match file.trust {
                _ if file.may_loosen() => "the organisation's policy sets more",
                Some(_) => "a project's policy can only tighten until you run `shellwarden trust`",
                None => "a project's policy can only tighten",
            };
            let path = file.path.display();
            let mut report = |what| lines.push(format!("{path}: {what} has no effect: {cause}"));
            for (name, level) in &file.levels {
                let (guard, rule) = names::split(name);
                let is_overruled = match guard {
                    names::ALL => !file.may_loosen() && *level < Level::Block,
                    _ => so_far.level_of(guard, rule) > *level && name != OWN_RULES,
                };
                if is_overruled && file.may_set(*level) {
                    report(format!("{name} = \"{level}\""));
                }
            }
            for exception in &file.exceptions {
                let (guard, rule) = names::split(&exception.guard);
                let is_pinned = file.layer != Layer::Organisation && self.floor_of(guard, rule) == Level::Block;
                if !file.may_loosen() || is_pinned {
                    report(format!("the exception to {}", exception.guard));
                }
            }
            if file.saving.is_some() && file.layer == Layer::Project {
                lines.push(format!("{path}: [saving] has no effect: it belongs in the user's policy"));
            }
            for (name, level) in file.levels.iter().filter(|(_, level)| !file.may_set(*level)) {
                lines.push(format!("{path}: {name} = \"{level}\" has no effect: a project's policy cannot set it"));
            }
            if file.log_copy.is_some() && file.layer != Layer::Organisation {
                lines.push(format!("{path}: [log] has no effect: only the organisation's policy can ask for a copy"));
            }
        }
        lines
    }

    /// A line for each thing that the project's file at this place in [`Self::files`] loosens once it is trusted.
    pub fn loosened_by(&self, index: usize) -> Vec<String> {
        let file = &self.files[index];
        let assuming = |is_given| {
            let mut policy = self.first_files(index);
            let trust = file.trust.as_ref().map(|trust| trust.assumed(is_given));
            policy.files.push(Arc::new(PolicyFile { trust, ..PolicyFile::clone(file) }));
            policy
        };
        let (without, with) = (assuming(false), assuming(true));
        let mut lines = Vec::new();
        for (name, level) in &file.levels {
            let (guard, rule) = names::split(name);
            let is_lowered = |name: &str| {
                let (guard, rule) = names::split(name);
                with.level_of(guard, rule) < without.level_of(guard, rule)
            };
            let own_rules =
                || self.files.iter().flat_map(|file| &file.rules).map(|it| format!("{OWN_RULES}/{}", it.id));
            let mut all_rules = built_in::names().map(String::from).chain(own_rules()).chain([name.clone()]);
            let is_covered = |other: &str| {
                let (other_guard, other_rule) = names::split(other);
                name == names::ALL || names::covers(name, other_guard, other_rule)
            };
            if *level < Level::Block && all_rules.any(|other| is_covered(&other) && is_lowered(&other)) {
                lines.push(match name.as_str() {
                    names::ALL => format!("every guard without a setting of its own: to {level}"),
                    _ => format!("{name}: to {}", (*level).max(self.floor_of(guard, rule))),
                });
            }
        }
        let has_effect = |exception: &&Exception| {
            let (guard, rule) = names::split(&exception.guard);
            self.floor_of(guard, rule) < Level::Block
        };
        let exceptions = file.exceptions.iter().filter(has_effect);
        lines.extend(exceptions.map(|exception| format!("{}: not for {}", exception.guard, exception.scope())));
        lines
    }

    fn first_files(&self, count: usize) -> Self {
        Self { files: self.files[..count].to_vec(), ..Self::default() }
    }

    /// `fits` is given an exception, and the project to which that is confined.
    fn level_unless(&self, guard: &str, rule: &str, fits: impl Fn(&Exception, Option<&str>) -> bool) -> Level {
        let Standing { level, floor } = self.standing(guard, rule);
        let lifting = self.files.iter().find(|file| {
            let mut exceptions = file.exceptions.iter().filter(|it| names::covers(&it.guard, guard, rule));
            exceptions.any(|exception| fits(exception, file.project().as_deref())) && file.may_loosen()
        });
        match lifting.map(|file| file.layer) {
            Some(Layer::Organisation) => Level::Off,
            Some(Layer::User | Layer::Project) => floor,
            None => level,
        }
    }

    fn standing(&self, guard: &str, rule: &str) -> Standing {
        let owner = self.files.iter().position(|file| file.defines(guard, rule));
        let is_left_out = !self.only.is_empty() && !self.only.iter().any(|name| names::covers(name, guard, rule));
        if is_left_out || guard == PROTECT && owner.is_none() {
            return Standing { level: Level::Off, floor: Level::Off };
        }
        let is_opt_in = built_in::is_opt_in(guard);
        let (mut level, mut floor) = (if is_opt_in { Level::Off } else { Level::Block }, Level::Off);
        let mut is_named = false;
        for (index, file) in self.files.iter().enumerate() {
            // A file's own rule takes no level by name from the files before it.
            let is_before_owner = owner.is_some_and(|owner| index < owner);
            let named = if is_before_owner { None } else { file.level_for(guard, rule) };
            // `all` switches nothing on that is off by default, and lowers nothing that has a setting of its own.
            let general = match file.level_for(names::ALL, "") {
                _ if is_opt_in || guard == READBACK => None,
                Some(general) if is_named => Some(general.max(level)),
                general => general,
            };
            let is_owner = owner == Some(index);
            let set = match named.or(general) {
                Some(set) => set,
                None if is_owner => level,
                None => continue,
            };
            is_named |= named.is_some();
            if file.layer == Layer::Organisation {
                (level, floor) = (set, set);
            } else if set >= level || is_owner || file.may_loosen() {
                level = set.max(floor);
            }
        }
        Standing { level, floor }
    }
}

impl PolicyFile {
    fn defines(&self, guard: &str, rule: &str) -> bool {
        match guard {
            OWN_RULES => self.rules.iter().any(|own| own.id == rule),
            PROTECT if rule.is_empty() => !(self.protected.paths.is_empty() && self.protected.branches.is_empty()),
            PROTECT => !self.protected.by_rule(rule).is_empty(),
            _ => false,
        }
    }

    /// Saving fills the person's store and lets their work be discarded, so not even a trusted project may choose it.
    fn may_set(&self, level: Level) -> bool {
        level != Level::Save || self.layer != Layer::Project
    }

    /// A rule's own setting outranks its guard's.
    fn level_for(&self, guard: &str, rule: &str) -> Option<Level> {
        let settings =
            self.levels.iter().filter(|(name, level)| names::covers(name, guard, rule) && self.may_set(*level));
        settings.max_by_key(|(name, _)| name.len()).map(|&(_, level)| level)
    }
}
