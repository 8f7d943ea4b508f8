//! A connection to a database, as the client that would do the same. Its statements are the client's input.

use super::effects::input;
use super::machine::Machine;
use super::values::Value;
use crate::schema::Call;
use crate::syntax::{Operation, Part, Script, Word};
use crate::text::Hole;

impl Machine<'_> {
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

/// Where a variable is not set, its name still tells a test's database: `os.environ["TEST_DATABASE_URL"]`.
fn with_variables_named(mut word: Word) -> Word {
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
