//! Which files a git command's paths name.

use glob::{MatchOptions, Pattern};

use super::Location;
use crate::text::{Arg, Hole, fill_holes, is_hole, is_known};
use crate::trace::Step;
use crate::world::paths;

/// How much of a file or folder a pathspec takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    None,
    /// Some of a folder, or a file that an unknown word may name.
    Perhaps,
    All,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pathspec {
    included: Vec<Item>,
    excluded: Vec<Item>,
}

#[derive(Debug, Clone, Default, PartialEq)]
struct Item {
    /// The path from the root, as it is written.
    path: String,
    pattern: Option<(Pattern, MatchOptions)>,
    /// The path, or the folder above its first wildcard. Every match lies in it.
    base: String,
}

impl Pathspec {
    pub fn everything() -> Self {
        Self::literal([""])
    }

    /// Paths from the root.
    pub fn literal(paths: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { included: paths.into_iter().map(|path| Item::literal(path.into())).collect(), excluded: Vec::new() }
    }

    /// The words as git reads them in the step's folder. No words name nothing.
    pub fn of(words: &[Arg], step: &Step, location: &Location) -> Self {
        let mut pathspec = Self::default();
        let from_file = step.call.holds("--pathspec-from-file|--stdin").then(|| Arg::from(Hole::UNKNOWN));
        for word in words.iter().chain(&from_file) {
            let matches = step.glob_matches(word).unwrap_or_default();
            if matches.is_empty() {
                pathspec.add(word, step, location);
            }
            pathspec.included.extend(matches.iter().filter_map(|path| location.relative(path)).map(Item::literal));
        }
        if pathspec.included.is_empty() && !pathspec.excluded.is_empty() {
            pathspec.included.push(Item::default());
        }
        pathspec
    }

    /// The same for a command that takes everything if it is given no path.
    pub fn or_everything(words: &[Arg], step: &Step, location: &Location) -> Self {
        let is_whole = words.is_empty() && !step.call.has("--pathspec-from-file");
        if is_whole { Self::everything() } else { Self::of(words, step, location) }
    }

    /// Leaves out some paths from the root.
    pub fn without(mut self, paths: impl IntoIterator<Item = String>) -> Self {
        self.excluded.extend(paths.into_iter().map(Item::literal));
        self
    }

    fn add(&mut self, word: &str, step: &Step, location: &Location) {
        let (magic, written) = split_magic(word);
        let written = step.site.slashed(written);
        let path = if magic.contains(&"top") {
            Some(paths::resolve("/", &written)[1..].to_owned())
        } else if written.starts_with(is_hole) {
            Some(written.into_owned())
        } else {
            location.relative(&step.site.path(&location.address.folder, &written))
        };
        // Above the folder of a repository that cannot be seen, there may be more of it.
        let Some(path) = path.or_else(|| location.repository.is_err().then(|| Hole::UNKNOWN.into())) else { return };
        let is_literal = magic.contains(&"literal") || step.call.has("--literal-pathspecs");
        let options = MatchOptions {
            case_sensitive: !magic.contains(&"icase") && !step.call.has("--icase-pathspecs"),
            require_literal_separator: magic.contains(&"glob"),
            require_literal_leading_dot: false,
        };
        let item = if is_literal && is_known(&path) { Item::literal(path) } else { Item::wild(path, options) };
        if magic.contains(&"exclude") { self.excluded.push(item) } else { self.included.push(item) }
    }

    /// A folder ends in `/`, or is the empty path.
    pub fn covers(&self, path: &str) -> Cover {
        let most = |items: &[Item]| items.iter().map(|item| item.covers(path)).max().unwrap_or(Cover::None);
        match most(&self.excluded) {
            Cover::All => Cover::None,
            Cover::Perhaps => most(&self.included).min(Cover::Perhaps),
            Cover::None => most(&self.included),
        }
    }

    pub fn touches(&self, path: &str) -> bool {
        self.covers(path) > Cover::None
    }

    /// Literal paths under which every match lies.
    pub fn bases(&self) -> Vec<&str> {
        self.included.iter().map(|item| item.base.as_str()).collect()
    }
}

impl Item {
    fn literal(path: String) -> Self {
        Self { base: path.clone(), path, pattern: None }
    }

    fn wild(path: String, options: MatchOptions) -> Self {
        let first_wildcard = path.find(|character| "*?[".contains(character) || is_hole(character));
        // In another letter case, even the first folder may differ.
        let Some(first) = (if options.case_sensitive { first_wildcard } else { Some(0) }) else {
            return Self::literal(path);
        };
        let base = path[..first].rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let mut glob = fill_holes(&path, |_| Some("*")).into_owned();
        while !options.require_literal_separator && glob.contains("**") {
            glob = glob.replace("**", "*");
        }
        Self { pattern: Pattern::new(&glob).ok().map(|pattern| (pattern, options)), base, path }
    }

    fn covers(&self, path: &str) -> Cover {
        let name = path.trim_end_matches('/');
        let matches =
            |name: &str| self.pattern.as_ref().is_some_and(|(glob, options)| glob.matches_with(name, *options));
        // Git matches a wildcard against whole paths only, but an unknown word or another letter case may be a folder.
        let may_be_folder = !is_known(&self.path) || !self.path.contains(['*', '?', '[']);
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        if lies_in(name, &self.path) || matches(name) || may_be_folder && folders.any(matches) {
            return if is_known(&self.path) { Cover::All } else { Cover::Perhaps };
        }
        let overlaps = lies_in(&self.base, name) || self.pattern.is_some() && lies_in(name, &self.base);
        if is_folder(path) && overlaps { Cover::Perhaps } else { Cover::None }
    }
}

pub fn is_folder(path: &str) -> bool {
    path.is_empty() || path.ends_with('/')
}

/// For paths from the root.
fn lies_in(path: &str, folder: &str) -> bool {
    folder.is_empty() || paths::is_within(path, folder)
}

/// Splits `:(top,icase)path`, `:/path` and `:!path`.
fn split_magic(word: &str) -> (Vec<&str>, &str) {
    let Some(rest) = word.strip_prefix(':') else { return (Vec::new(), word) };
    if let Some((magic, path)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        return (magic.split(',').collect(), path);
    }
    let path = rest.trim_start_matches(['/', '!', '^']);
    let signs = rest[..rest.len() - path.len()].chars();
    (signs.map(|sign| if sign == '/' { "top" } else { "exclude" }).collect(), path.strip_prefix(':').unwrap_or(path))
}
