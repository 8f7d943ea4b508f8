//! Finds the database that a framework will use, as its program's data says.

use regex_lite::Regex;

use super::disposable::{is_test_name, names_test};
use super::exported;
use crate::conditions::Question;
use crate::limits::NEAR;
use crate::schema::{Database, Place, Setting};
use crate::text::Text;
use crate::trace::{Presence, Step};
use crate::world::{paths, tree};

/// How many of a glob's matches are read. A project has a handful of settings files.
const MOST_FILES: usize = 50;

pub struct Project<'a> {
    question: &'a Question<'a>,
    data: &'a Database,
    /// The step through which the project's files are seen, and their folder.
    viewer: &'a Step,
    folder: String,
    environment: Option<Text>,
}

/// What a setting's files say.
enum Search {
    NoFileFits,
    Fits,
    Names(Vec<Text>),
}

impl<'a> Project<'a> {
    pub fn of(question: &'a Question<'a>) -> Option<Self> {
        let step = question.step;
        let data = step.call.entries().rev().find_map(|entry| entry.database.as_deref())?;
        // A container that is entered from here is taken to hold the project that is here.
        let outside = question.wrappers().find(|wrapper| wrapper.site.machine.place != Place::Container);
        let viewer = if step.site.machine.place == Place::Container { outside.unwrap_or(step) } else { step };
        let program = step.site.slashed(&step.call.words[0]);
        let folder = match program.rsplit_once('/') {
            Some((folder, _)) if data.is_in_project && viewer.id == step.id => step.path(folder),
            _ => viewer.folder.to_string(),
        };
        let mut project = Self { question, data, viewer, folder, environment: None };
        project.environment = project.find_environment();
        Some(project)
    }

    pub fn advice(&self) -> Option<String> {
        (!self.data.instead.is_empty()).then(|| self.data.instead.clone())
    }

    /// Each database that may be meant, or `None` if that cannot be known.
    pub fn databases(&self) -> Option<Vec<Text>> {
        let decided = self.data.from.iter().find_map(|setting| self.decide(setting));
        decided.or_else(|| self.unseen_test_file()).filter(|names| !names.is_empty())
    }

    fn find_environment(&self) -> Option<Text> {
        if let Some(given) = self.question.step.call.pick(&self.data.environment).pop() {
            return Some(given.text);
        }
        let mut values = self.data.environment_variables.split_whitespace().map(|name| exported(self.question, name));
        match &values.find(|values| values.iter().any(Option::is_some))?[..] {
            [only] => only.clone(),
            _ => Some(Text::unknown()),
        }
    }

    /// `None` if the setting leaves the choice to the next. No names if it says that the database cannot be known.
    fn decide(&self, setting: &Setting) -> Option<Vec<Text>> {
        let Question { step, trace, .. } = self.question;
        let lifts = |earlier: &Step| !setting.unless_after.is_empty() && earlier.call.matches(&setting.unless_after);
        if !step.call.holds(&setting.pattern) || trace.succeeded_before(step).take(NEAR).any(lifts) {
            return None;
        }
        match self.search_files(setting) {
            Search::NoFileFits => return None,
            Search::Names(databases) => return Some(databases),
            Search::Fits => {}
        }
        if !setting.name.is_empty() {
            Some(self.pick(&setting.name)).filter(|names| !names.is_empty())
        } else if !setting.variable.is_empty() {
            self.pick(&setting.variable).iter().find_map(|name| self.variable(name, setting))
        } else if !setting.label.is_empty() {
            self.pick(&setting.label).into_iter().find(|label| names_test(trace, label)).map(|_| vec!["test".into()])
        } else {
            Some(Vec::new())
        }
    }

    fn search_files(&self, setting: &Setting) -> Search {
        if setting.files.is_empty() {
            return Search::Fits;
        }
        let mut paths = self.pick(&setting.files).into_iter().flat_map(|file| self.paths(&file));
        if setting.holds.is_empty() {
            let is_there = |path: &str| match self.viewer.presence(path) {
                Presence::AsOnDisk => self.viewer.site.machine.is_here() && tree::exists(path),
                presence => presence == Presence::Made,
            };
            return if paths.any(|path| is_there(&path)) { Search::Fits } else { Search::NoFileFits };
        }
        let Ok(pattern) = Regex::new(&setting.holds) else { return Search::NoFileFits };
        let is_code = |line: &&str| !["#", "//", ";"].iter().any(|mark| line.trim_start().starts_with(mark));
        let search = |text: Text| {
            let code = text.lines().filter(is_code).collect::<Vec<_>>().join("\n");
            let found = pattern.captures(&code)?;
            Some(match (found.name("name"), found.name("variable")) {
                (Some(name), _) => Search::Names(vec![name.as_str().into()]),
                (_, Some(variable)) => Search::Names(self.variable(variable.as_str(), setting).unwrap_or_default()),
                _ => Search::Fits,
            })
        };
        let mut texts = paths.flat_map(|path| self.question.trace.file_text(self.viewer, &path));
        texts.find_map(search).unwrap_or(Search::NoFileFits)
    }

    fn paths(&self, file: &str) -> Vec<String> {
        if file.contains('*') && self.viewer.site.machine.is_here() {
            let pattern = paths::join(&glob::Pattern::escape(&self.folder), file);
            self.viewer.matching(&pattern).into_iter().take(MOST_FILES).collect()
        } else {
            vec![paths::resolve(&self.folder, file)]
        }
    }

    /// The words of a template. Those that need the environment are left out if there is none.
    fn pick(&self, template: &str) -> Vec<Text> {
        let fill = |word: Text| match &self.environment {
            _ if !word.contains("{environment}") => Some(word),
            environment => Some(word.replace("{environment}", environment.as_ref()?).into()),
        };
        self.question.step.call.pick(template).into_iter().filter_map(|word| fill(word.text)).collect()
    }

    /// Each value of a variable, from the environment or else from files; `None` if nothing sets it.
    fn variable(&self, name: &str, setting: &Setting) -> Option<Vec<Text>> {
        let trace = self.question.trace;
        let from_files = || {
            let own = setting.env_files.iter().filter_map(|line| {
                let paths = self.pick(line).into_iter().map(|file| paths::resolve(&self.folder, &file));
                paths.map(|path| trace.file_text(self.viewer, &path)).find(|texts| !texts.is_empty())
            });
            let of_wrappers = self.wrappers_files().map(|(wrapper, file)| trace.file_text(wrapper, file));
            of_wrappers.chain(own).flatten().find_map(|text| value_in(&text, name))
        };
        let values: Vec<_> = exported(self.question, name).into_iter().map(|value| value.or_else(from_files)).collect();
        let is_set = values.iter().flatten().any(|value| !value.is_empty());
        is_set.then(|| values.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// The files of variables that wrappers load, as in `dotenv -e .env.test -- prisma migrate reset`.
    fn wrappers_files(&self) -> impl Iterator<Item = (&Step, &str)> {
        self.question.wrappers().flat_map(|wrapper| {
            let values = wrapper.call.switches.iter().filter_map(|switch| switch.value.as_ref());
            values.filter(|file| paths::file_name(file).contains(".env")).map(move |file| (wrapper, file.as_str()))
        })
    }

    /// Where no value is found at all, a test's file that a wrapper loads, but that cannot be read, is trusted.
    fn unseen_test_file(&self) -> Option<Vec<Text>> {
        let is_unseen_test =
            |(wrapper, file): (&Step, &str)| is_test_name(paths::file_name(file)) && !tree::exists(&wrapper.path(file));
        let reads_variables =
            self.data.from.iter().any(|setting| setting.files.is_empty() && !setting.variable.is_empty());
        (reads_variables && self.wrappers_files().any(is_unseen_test)).then(|| vec!["test".into()])
    }
}

/// The value that a `.env` file gives to a variable last.
pub fn value_in(text: &str, name: &str) -> Option<Text> {
    let pairs = dotenvy::from_read_iter(text.as_bytes()).flatten();
    pairs.filter(|(key, _)| key == name).last().map(|(_, value)| value.into())
}
