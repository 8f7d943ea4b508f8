//! Git's settings, from every file that it reads.

use std::collections::BTreeSet;

use super::{Repository, Seen, runner};
use crate::world::Context;

const LIST: [&str; 3] = ["config", "--list", "-z"];

/// In the order in which later settings override earlier ones.
#[derive(Debug, Clone, Default)]
pub struct Config(Vec<Setting>);

#[derive(Debug, Clone)]
struct Setting {
    key: String,
    value: String,
}

impl Repository {
    pub fn config(&self) -> Seen<&Config> {
        self.config.get_or_init(|| Ok(Config::parse(&self.output(&LIST, &[])?))).as_ref().map_err(Clone::clone)
    }
}

impl Config {
    /// The person's and the system's settings alone.
    pub fn global(context: &Context) -> Seen<Self> {
        Ok(Self::parse(&runner::outside_any_repository(&LIST, context)?))
    }

    fn parse(listing: &[u8]) -> Self {
        Self(String::from_utf8_lossy(listing).split_terminator('\0').map(|entry| Setting::parse(entry, '\n')).collect())
    }

    /// With `key=value` words added, as `git -c` adds them.
    pub fn with(mut self, settings: &[String]) -> Self {
        self.0.extend(settings.iter().map(|entry| Setting::parse(entry, '=')));
        self
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).last()
    }

    pub fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let key = canonical(key);
        self.0.iter().filter(move |setting| setting.key == key).map(|setting| setting.value.as_str())
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key).map(|value| !["false", "no", "off", "0", ""].iter().any(|no| value.eq_ignore_ascii_case(no)))
    }

    /// Each `NAME` of the keys `section.NAME.key`.
    pub fn subsections(&self, section: &str) -> BTreeSet<&str> {
        let names = self.0.iter().filter_map(|it| it.key.strip_prefix(section)?.strip_prefix('.')?.rsplit_once('.'));
        names.map(|(name, _)| name).collect()
    }
}

impl Setting {
    /// A key alone is true.
    fn parse(entry: &str, separator: char) -> Self {
        let (key, value) = entry.split_once(separator).unwrap_or((entry, "true"));
        Self { key: canonical(key), value: value.to_owned() }
    }
}

/// Only a key's middle part has letter case.
fn canonical(key: &str) -> String {
    match (key.find('.'), key.rfind('.')) {
        (Some(first), Some(last)) => {
            format!("{}{}{}", key[..first].to_ascii_lowercase(), &key[first..last], key[last..].to_ascii_lowercase())
        }
        _ => key.to_owned(),
    }
}
