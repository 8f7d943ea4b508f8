//! Would this step destroy data in a database that matters?
//!
//! A rule's `on` says where its client takes things from, in sections: `text:` for statements, `file:` for files of
//! them, and `database:` and `variable:` for words and variables that choose the database, of which the first that is
//! set decides. Any other program's database is found from its program's data instead.

mod copies;
mod disposable;
mod effect;
mod fresh;
mod input;
mod mongo;
mod project;
mod session;
mod statement;

pub use disposable::{is_test_name, names_test};
pub use project::value_in;

use super::{Condition, Loss, Question};
use crate::syntax::sql::Dialect;
use crate::text::{Arg, Text};
use crate::trace::Step;
use crate::words;
use disposable::{is_disposable, is_disposable_to_client, is_in_test_container};
use effect::{Effect, Harm, Name};
use project::Project;
use session::Session;

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("database-matters", database_matters),
    ("is-every-key", is_every_key),
    ("mongo-destroys", |question| destroys(question, Dialect::Mongo)),
    ("mysql-destroys", |question| destroys(question, Dialect::Mysql)),
    ("postgres-destroys", |question| destroys(question, Dialect::Postgres)),
    ("rake-task-destroys", rake_task_destroys),
    ("shadow-matters", shadow_matters),
    ("sql-server-destroys", |question| destroys(question, Dialect::SqlServer)),
    ("sqlite-destroys", |question| destroys(question, Dialect::Sqlite)),
];

const SECTIONS: [&str; 4] = ["text:", "file:", "database:", "variable:"];

/// Each subject with the section that it stands in.
fn sections<'a>(question: &'a Question) -> impl Iterator<Item = (&'a str, &'a Arg)> {
    let mut section = "";
    question.subjects.iter().filter_map(move |word| {
        if SECTIONS.contains(&&*word.text) {
            section = word;
            return None;
        }
        Some((section, word))
    })
}

/// Each database that the command's own words and variables may choose.
fn named_databases(question: &Question) -> Option<Vec<Text>> {
    sections(question).find_map(|(section, word)| match section {
        "database:" => Some(vec![word.text.clone()]),
        "variable:" => {
            let values = exported(question, word);
            values.iter().any(Option::is_some).then(|| values.into_iter().map(Option::unwrap_or_default).collect())
        }
        _ => None,
    })
}

/// Each value that the program may find in a variable. One that was set in front of `sudo` does not get through it.
pub fn exported(question: &Question, name: &str) -> Vec<Option<Text>> {
    let values = question.trace.exported(question.step, name);
    let sets = |word: &Arg| word.split_once('=').is_some_and(|(set, _)| set == name);
    let drops = |wrapper: &Step| {
        words::database::CLEARS_ENVIRONMENT.has_command(&wrapper.call)
            && !wrapper.call.words.iter().any(sets)
            && question.trace.exported(wrapper, name) == values
    };
    if question.wrappers().any(drops) { vec![None] } else { values }
}

fn matters(question: &Question, is_disposable: impl Fn(&Text) -> bool) -> bool {
    let databases = named_databases(question).or_else(|| Project::of(question)?.databases());
    !is_in_test_container(question.step) && !databases.is_some_and(|names| names.iter().all(is_disposable))
}

fn database_matters(question: &Question) -> Option<Loss> {
    let advised = || Loss { instead: Project::of(question).and_then(|project| project.advice()), ..Loss::default() };
    matters(question, |name| is_disposable(question, name)).then(advised)
}

/// A database that is named as a shadow one is there to be emptied.
fn shadow_matters(question: &Question) -> Option<Loss> {
    let is_shadow = |name: &str| name.to_ascii_lowercase().contains("shadow");
    let is_spare = |url: &Text| is_shadow(url) || is_shadow(&question.trace.show(url)) || is_disposable(question, url);
    matters(question, is_spare).then(Loss::default)
}

/// Migrating destroys only with `VERSION=0`, which rake takes as a word or from the environment.
fn rake_task_destroys(question: &Question) -> Option<Loss> {
    let step = question.step;
    let is_zero = |version: &Text| version.parse() == Ok(0_u64);
    let goes_to_zero = match step.call.pick("$VERSION=").last() {
        Some(version) => is_zero(version),
        None => exported(question, "VERSION").iter().flatten().any(is_zero),
    };
    let resets = step.call.operands().any(|task| words::database::RAKE_RESETS.has_match(task));
    if resets || goes_to_zero { database_matters(question) } else { None }
}

fn destroys(question: &Question, dialect: Dialect) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let matters = matters(question, |name| is_disposable_to_client(question, dialect, name));
    let mut session = Session::new(question, dialect, matters);
    for (section, word) in sections(question) {
        match section {
            "text:" if word.text.is_known() => session.run(word),
            "text:" => session.run_sources(&trace.statement_sources(word)),
            "file:" => session.include(word),
            _ => {}
        }
    }
    session.run_sources(&trace.input_sources(step));
    for earlier in trace.with_upstream(step).skip(1) {
        if words::database::SQL_WRITERS.has_command(&earlier.call) {
            earlier.call.pick("$--command $--execute").iter().for_each(|query| session.run_result(query));
        } else if words::database::DUMPS_THAT_DROP.has_command(&earlier.call) {
            if words::database::DUMPS_THAT_CONNECT.has_command(&earlier.call) {
                let database = earlier.call.pick("$--dbname|$@").into_iter().min_by_key(|name| is_test_name(name));
                session.apply(Effect::Connect(database.map(|name| name.text.to_string()).unwrap_or_default()));
            }
            session.apply(Effect::Destroy(Harm::Replace, Name::new()));
        } else if words::database::UNREAD_ARCHIVES.has_command(&earlier.call) && runs_its_input(question) {
            session.note_archive();
        }
    }
    session.first_loss()
}

/// A client that has statements among its words takes its input for data, as `\copy` does.
fn runs_its_input(question: &Question) -> bool {
    let is_other_source = |(section, word): (&str, &Arg)| section == "text:" || section == "file:" && word.text != "-";
    !sections(question).any(is_other_source)
}

/// A subject is what Redis prints when it lists all of its keys.
fn is_every_key(question: &Question) -> Option<Loss> {
    let lists_all = |lister: &Step| words::database::LISTS_EVERY_KEY.has_command(&lister.call);
    question.subjects.iter().filter_map(|word| question.trace.producer(word)).any(lists_all).then(Loss::default)
}
