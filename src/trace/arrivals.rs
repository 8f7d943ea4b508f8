//! What earlier steps have moved or copied, by where it lies now: "what was at path P".

use glob::Pattern;

use super::choices::{SharedMap, join_maps, starting_with};
use super::step::StepId;
use crate::text::Text;
use crate::world::{globs, paths, tree};

/// Something that is on the disk today, and that the command may have put at another path.
#[derive(Debug, Clone, PartialEq)]
pub struct Arrival {
    pub path: String,
    /// Where it lies before the command runs.
    pub on_disk: String,
    /// The step that takes it from there.
    pub taken_by: StepId,
    /// The step that brings it here.
    pub brought_by: StepId,
    /// Otherwise each step on its way has moved it.
    pub is_copy: bool,
}

/// Each is held under its two paths with a NUL between them, since branches may bring several things to one place.
#[derive(Debug, Clone, Default)]
pub struct Arrivals(SharedMap<Arrival>);

impl Arrivals {
    pub fn add(&mut self, arrival: Arrival) {
        self.0.insert(key(&arrival), arrival);
    }

    /// What lies at the path or below it. Of a folder that has arrived above the path, only that part is given.
    pub fn at(&self, path: &str) -> Vec<Arrival> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let above = tree::ancestors(path).flat_map(|folder| self.starting(format!("{folder}\0")));
        let part = |whole: &Arrival| Arrival {
            on_disk: paths::rebase(path, &whole.path, &whole.on_disk),
            path: path.to_owned(),
            ..whole.clone()
        };
        above.map(part).chain(self.starting(tree::child(path, "")).cloned()).collect()
    }

    /// Forgets what has arrived at the path or below it.
    pub fn remove(&mut self, path: &str) {
        let gone = self.starting(format!("{path}\0")).chain(self.starting(tree::child(path, "")));
        let keys: Vec<Text> = gone.map(key).collect();
        keys.iter().for_each(|key| drop(self.0.remove(key)));
    }

    /// The paths that a resolved glob matches because something has arrived at them, in them or above them.
    pub fn matching(&self, pattern: &str) -> Vec<String> {
        let mut found = Vec::new();
        for arrival in self.at(globs::base(pattern)) {
            found.extend(tree::ancestors(&arrival.path).filter(|it| globs::would_match(pattern, it)).map(Into::into));
            for (slash, _) in pattern.trim_end_matches('/').match_indices('/') {
                let (start, rest) = pattern.split_at(slash);
                // A `**` may stand for folders on both sides of the place of arrival.
                let start = if rest.starts_with("/**/") { &pattern[..slash + "/**".len()] } else { start };
                if globs::would_match(start, &arrival.path) || globs::would_match(&pattern[..slash], &arrival.path) {
                    let inside = globs::matching(&(Pattern::escape(&arrival.on_disk) + rest));
                    found.extend(inside.iter().map(|path| paths::rebase(path, &arrival.on_disk, &arrival.path)));
                }
            }
        }
        found
    }

    pub fn join(&mut self, other: &Self) {
        join_maps(&mut self.0, &other.0, |one, other| one.or(other).cloned().expect("one of the maps has the key"));
    }

    fn starting(&self, prefix: String) -> impl Iterator<Item = &Arrival> {
        starting_with(&self.0, prefix).map(|(_, arrival)| arrival)
    }
}

fn key(arrival: &Arrival) -> Text {
    Text::from_iter([&*arrival.path, "\0", &arrival.on_disk])
}
