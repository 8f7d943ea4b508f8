//! Databases whose loss does not matter: in memory, temporary, just made, or named as test ones.

use std::iter;

use super::copies::{has_twin, is_missing};
use super::fresh::is_fresh;
use crate::conditions::Question;
use crate::schema::Place;
use crate::syntax::sql::Dialect;
use crate::text::{Hole, Text};
use crate::trace::{Presence, Step, Trace};
use crate::words;
use crate::world::paths::file_name;
use crate::world::tree::real;

/// `database` is a name, a file, a URL or a connection string.
pub fn is_disposable(question: &Question, database: &str) -> bool {
    // Where only a variable's name is known, that tells: `$TEST_DATABASE_URL`, `$TMPDIR/app.db`.
    let unknown_start = database.chars().next().filter(|&first| Hole::of(first).is_some());
    if unknown_start.is_some_and(|hole| is_test_name(&question.trace.show(&hole.to_string()))) {
        return true;
    }
    let (address, parameters) = database.split_once('?').unwrap_or((database, ""));
    let address = match address.split_once(';') {
        Some((start, _)) if address.starts_with("jdbc:") => start,
        _ => address,
    };
    if words::database::IN_MEMORY.has_match(address)
        || parameters.split('&').any(|parameter| parameter == "mode=memory")
    {
        return true;
    }
    let keyed = database.split([' ', ';', '?', '&']).filter_map(|pair| pair.split_once('='));
    let mut named = keyed.filter(|(key, _)| words::database::NAME_KEYS.contains(&key.to_ascii_lowercase()));
    if let Some((_, name)) = named.next() {
        return is_test_name(name);
    }
    // .NET names a SQLite file as `Data Source=app.db`, and a server likewise.
    let source = address.split(';').find_map(|pair| pair.strip_prefix("Data Source="));
    let file = file_of(address).or(source.filter(|source| source.contains(".db") || source.contains(".sqlite")));
    match (file, on_server(address)) {
        (None, Some(server)) => server.split_once('/').is_some_and(|(_, name)| is_test_name(name)),
        (None, None) if address.contains('=') => false,
        _ => {
            let path = question.step.site.slashed(file.unwrap_or(address));
            is_test_name(file_name(&path))
                || is_fresh(question, database)
                || path.contains(['/', '.']) && is_disposable_file(question, &path)
        }
    }
}

/// A client opens the very file that it is given, while a framework may look for it in a folder of its own.
pub fn is_disposable_to_client(question: &Question, dialect: Dialect, database: &str) -> bool {
    let address = database.split_once('?').map_or(database, |(address, _)| address);
    // `md:shop` and `s3://shop` are databases that DuckDB reaches elsewhere.
    let is_path = dialect == Dialect::Sqlite && address.split_once(':').is_none_or(|(drive, _)| drive.len() == 1);
    let is_spare = |file: &str| {
        let path = question.step.path(file);
        is_missing(question, &path) || has_twin(question, &path)
    };
    is_disposable(question, database) || file_of(address).or(is_path.then_some(address)).is_some_and(is_spare)
}

/// The `host/name` of a URL, which may lack its scheme if it has a port.
fn on_server(address: &str) -> Option<&str> {
    if let Some((_, server)) = address.split_once("://") {
        return Some(server);
    }
    let (_, port) = address.split_once('/')?.0.split_once(':')?;
    port.parse::<u16>().is_ok().then_some(address)
}

fn file_of(address: &str) -> Option<&str> {
    words::database::FILE_SCHEMES.iter().find_map(|scheme| address.strip_prefix(scheme))
}

/// It lies in a temporary folder, or an earlier step has removed it.
fn is_disposable_file(question: &Question, word: &str) -> bool {
    let path = question.step.path(word);
    question.step.presence(&path) == Presence::Absent || question.view.places().is_temporary(&real(&path))
}

/// `shop_test`, `test2` and `ShopTests`, but not `latest` or `contest`.
pub fn is_test_name(name: &str) -> bool {
    let mut spaced = String::new();
    for (previous, character) in iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if previous.is_lowercase() && character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(character.to_ascii_lowercase());
    }
    (spaced.split(|c: char| !c.is_alphanumeric()))
        .map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit()))
        .any(|part| words::database::TEST_NAMES.iter().any(|word| word == part))
}

/// Of a value that is not known, the variable's name tells.
pub fn names_test(trace: &Trace, name: &Text) -> bool {
    if name.is_known() { is_test_name(name) } else { is_test_name(&trace.show(name)) }
}

pub fn is_in_test_container(step: &Step) -> bool {
    step.site.machine.place == Place::Container && is_test_name(&step.site.machine.name)
}
