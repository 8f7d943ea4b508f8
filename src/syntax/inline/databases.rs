//! A connection to a database, as the client that would do the same. Its statements are the client's input.

use super::effects::input;
use super::expressions::{Code, items};
use super::machine::Machine;
use super::values::{self, Value};
use crate::schema::Call;
use crate::syntax::{Operation, Part, Script, Word};
use crate::text::Hole;

/// An address, a database, and a collection whose name has dots. The limit keeps a long chain of calls linear.
const MONGO_PATH_PARTS: usize = 8;

impl<'a> Machine<'a> {
    pub fn connect(&mut self, client: &str, arguments: &[Value], options: &Value) -> Value {
        let (fixed, choices) = client.split_once(" $").unwrap_or((client, ""));
        let named = |path: &str| path.split('.').try_fold(options, |value, key| value.get(key)).cloned();
        let given = |choice: &str| match choice.parse::<usize>() {
            Ok(number) => arguments.get(number - 1).cloned(),
            Err(_) => named(choice),
        };
        let database = choices.split('|').find_map(given).map(|value| with_variables_named(value.into_word()));
        let mut command = self.command(fixed, database);
        command.redirects.push(input(Word::default()));
        self.commands.push(Script::Command(command));
        Value::Connection(self.commands.len() - 1)
    }

    pub fn call_connection(&mut self, place: usize, method: &str, arguments: Vec<Value>) -> Value {
        match self.library.find(&format!("connection.{method}")) {
            Some(Call::Queries) => self.send(place, arguments.into_iter().next().unwrap_or_default()),
            Some(Call::Sends(statement)) => self.send(place, Value::text(statement)),
            Some(Call::Yields(_)) => return Value::Connection(place),
            // As in `.then(client => ...)`.
            _ if let Some(&Value::Function(callback)) = arguments.first() => {
                return self.call_function(callback, vec![Value::Connection(place)]);
            }
            _ => {}
        }
        Value::Unknown
    }

    /// A call that destroys becomes the `mongosh` command that would do the same.
    pub fn call_mongo(&mut self, mut path: Vec<Word>, method: &str, code: Code<'a>) -> Value {
        let first = self.arguments(code).into_iter().next();
        let statement = match (self.library.find(&format!("mongo.{method}")), first) {
            (Some(Call::Yields(_)), _) => return Value::Mongo(path),
            // Without a name, the database is the one in the address.
            (Some(Call::Picks), None | Some(Value::Map(_))) => {
                return picked(path.clone(), Value::Text(path.remove(0)));
            }
            (Some(Call::Picks), Some(name)) => return picked(path, name),
            (Some(Call::SendsUnfiltered(statement)), _) if has_no_filter(code) => statement,
            (Some(Call::Sends(statement)), target) => {
                match target {
                    None | Some(Value::Map(_) | Value::Function(_)) => {}
                    Some(Value::Mongo(other)) => path = other,
                    Some(name) => path.push(with_variables_named(name.into_word())),
                }
                statement
            }
            // As in `.then(client => ...)`.
            (None, Some(Value::Function(callback))) => return self.call_function(callback, vec![Value::Mongo(path)]),
            _ => return Value::Unknown,
        };
        let mut path = path.into_iter().skip(1);
        let Some(database) = path.next() else { return Value::Unknown };
        let script = values::join([Word::quoted("db")].into_iter().chain(path).chain([Word::quoted(statement)]), ".");
        let command = self.command("mongosh --eval", [script, Word::quoted("--"), database]);
        self.commands.push(Script::Command(command));
        Value::Unknown
    }

    pub fn is_query(&self, method: &str) -> bool {
        matches!(self.library.find(&format!("connection.{method}")), Some(Call::Queries))
    }

    /// `callee` is the dotted name of a method of something unknown, such as a session that the project provides.
    pub fn send_anywhere(&mut self, callee: &str, sql: Value) {
        if callee.rsplit_once('.').is_some_and(|(_, method)| self.is_query(method))
            && let Value::Connection(place) = self.connect("psql", &[], &Value::Unknown)
        {
            self.send(place, sql);
        }
    }

    /// A file's text becomes `"$(cat FILE)"`.
    pub fn statements(&self, value: Value) -> Word {
        let Value::Content(path) = value else { return value.into_word() };
        let body = Box::new(Script::Command(self.command("cat --", [path])));
        Word(vec![Part::Substitution { body, quoted: true }])
    }

    pub fn send(&mut self, place: usize, statement: Value) {
        match statement {
            Value::Either(all) | Value::List(all) => all.into_iter().for_each(|each| self.send(place, each)),
            Value::Sql(text) => self.send(place, Value::Text(text)),
            Value::Content(_) => self.send(place, Value::Text(self.statements(statement))),
            Value::Map(_) if let Some(text) = statement.get("text").or(statement.get("sql")) => {
                self.send(place, text.clone())
            }
            Value::Text(_) => self.write_more(place, statement.plus(Value::text("\n;\n"))),
            _ => {}
        }
    }
}

/// The database of a MongoDB client, or the collection of a database, that has this name.
pub fn picked(mut path: Vec<Word>, name: Value) -> Value {
    if path.len() == MONGO_PATH_PARTS {
        return Value::Unknown;
    }
    path.push(with_variables_named(name.into_word()));
    Value::Mongo(path)
}

/// Only a `{}` in the call itself counts, since one in a variable may have been filled since.
fn has_no_filter(arguments: Code) -> bool {
    match items(arguments).next() {
        None => true,
        Some([filter]) => filter.group(b'{').is_some_and(<[_]>::is_empty),
        Some([name, _, filter]) if name.is("filter") => filter.group(b'{').is_some_and(<[_]>::is_empty),
        Some(_) => false,
    }
}

/// Where a variable is not set, its name still tells a test's database: `os.environ["TEST_DATABASE_URL"]`.
pub fn with_variables_named(mut word: Word) -> Word {
    for part in &mut word.0 {
        if let Part::Parameter { parameter, .. } = part
            && matches!(&parameter.operation, Operation::Fallback { word, .. } if is_unknown(word))
        {
            parameter.operation = Operation::None;
        }
    }
    word
}

fn is_unknown(word: &Word) -> bool {
    matches!(&word.0[..], [Part::Quoted(text)] if text.starts_with(Hole::UNKNOWN))
}
