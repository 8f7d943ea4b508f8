//! Makes a call: works out its value, and adds the shell command that does the same.

use super::databases::with_variables_named;
use super::machine::Machine;
use super::values::{self, Value};
use crate::schema::{Arguments, Call, Language, Library, Pure};
use crate::syntax::{Command, Link, Redirect, RedirectKind, Script, Word};
use crate::text::Hole;

impl Machine<'_> {
    pub fn call(&mut self, callee: &Value, arguments: Vec<Value>) -> Value {
        match callee {
            Value::Function(place) => return self.call_function(*place, arguments),
            Value::Name(name)
                if let Some(sql @ Value::Sql(_)) = arguments.iter().take(2).find(|it| matches!(it, Value::Sql(_))) =>
            {
                self.send_anywhere(name, sql.clone());
            }
            Value::Name(name) => {
                let imported = self.open_modules.iter().map(|module| format!("{module}.{name}"));
                let mut names = [name.clone()].into_iter().chain(imported);
                if let Some((call, name)) = names.find_map(|name| Some((self.library.find(&name)?, name))) {
                    return match self.library_call(call, arguments) {
                        Value::Text(path) if name.starts_with("pathlib.") => Value::Path(path),
                        value => value,
                    };
                }
                // Such as `json.dump(data, file)`.
                let named = arguments.last().and_then(|options| options.get("file"));
                for argument in arguments.iter().chain(named) {
                    if let Value::File(place) = argument {
                        self.write_more(*place, Value::Unknown);
                    }
                }
            }
            // The tag of a template, as in sql`DELETE FROM notes`.
            Value::Connection(place) if let Some(statement) = arguments.first() => self.send(*place, statement.clone()),
            // A maker of sessions stands for its sessions.
            Value::Connection(_) => return callee.clone(),
            // Ruby's block after a call is given what the call has made.
            made if self.language == Language::Ruby
                && let [Value::Function(place)] = arguments[..] =>
            {
                return self.call_function(place, vec![made.clone()]);
            }
            _ => {}
        }
        Value::Unknown
    }

    pub fn method(&mut self, receiver: Value, name: &str, mut arguments: Vec<Value>) -> Value {
        let first = |arguments: Vec<Value>| arguments.into_iter().next().unwrap_or_default();
        match (receiver, name) {
            (path @ Value::Path(_), _) => {
                arguments.insert(0, path);
                return self.call(&Value::Name(format!("pathlib.Path.{name}")), arguments);
            }
            (Value::Connection(place), _) => return self.call_connection(place, name, arguments),
            (path @ Value::Match(_), "unlink") => return self.call(&Value::Name("os.unlink".into()), vec![path]),
            (Value::Unknown, _) if self.language == Language::Python => {
                let own = self.method_named(name).map(Value::Function);
                arguments.insert(0, Value::Unknown);
                return self.call(&own.unwrap_or_else(|| Value::Name(format!("object.{name}"))), arguments);
            }
            (Value::Map(entries), "values") => {
                return Value::List(entries.into_iter().map(|(_, value)| value).collect());
            }
            (Value::Map(entries), "items") => {
                let pair = |(key, value): (String, Value)| Value::List(vec![Value::text(&key), value]);
                return Value::List(entries.into_iter().map(pair).collect());
            }
            (Value::File(place), "write" | "writelines" | "puts") => self.write_more(place, first(arguments)),
            (content @ Value::Content(_), "read" | "decode" | "toString") => return content,
            (Value::List(items), "forEach" | "each" | "map")
                if let Some(&Value::Function(place)) = arguments.first() =>
            {
                items.into_iter().for_each(|item| _ = self.call_function(place, vec![item]));
            }
            (list @ Value::List(_), "join") => return self.join(list, &first(arguments)),
            (separator @ Value::Text(_), "join") => return self.join(first(arguments), &separator),
            (Value::Text(text), "split") => return values::split(text, arguments.first().and_then(Value::literal)),
            (text @ Value::Text(_), "strip" | "trim" | "encode" | "toString") if arguments.is_empty() => return text,
            (ref template, "format") if let Some(template) = template.literal() => {
                return self.format(template, &arguments);
            }
            _ => {}
        }
        Value::Unknown
    }

    fn join(&mut self, list: Value, separator: &Value) -> Value {
        match (list, separator.literal()) {
            (Value::List(items), Some(separator)) if self.may_copy(items.len() * separator.len()) => {
                Value::Text(values::join(items.into_iter().map(Value::into_word), separator))
            }
            _ => Value::Unknown,
        }
    }

    fn format(&mut self, template: &str, arguments: &[Value]) -> Value {
        let mut in_order = arguments.iter();
        values::fill(template, '{', |after| {
            let field = after.split('}').next().unwrap_or_default();
            let value = match field.parse::<usize>() {
                _ if field.is_empty() => in_order.next(),
                Ok(place) => arguments.get(place),
                Err(_) => arguments.last().and_then(|named| named.get(field)),
            };
            (self.copy(value), field.len() + 1)
        })
    }

    fn library_call(&mut self, call: &Call, mut arguments: Vec<Value>) -> Value {
        let place = arguments.iter().position(|argument| matches!(argument, Value::Map(_)));
        let options = place.map(|place| arguments.drain(place..).next().unwrap_or_default()).unwrap_or_default();
        arguments.retain(|argument| !matches!(argument, Value::Function(_)) || matches!(call, Call::Yields(_)));
        if arguments.is_empty() {
            arguments.extend(["args", "path", "file", "bind"].iter().find_map(|name| options.get(name)).cloned());
        } else if self.language == Language::Node && matches!(call, Call::Starts(_)) {
            arguments.extend(options.get("args").cloned());
        }
        let weight = arguments.first().map_or(0, Value::weight);
        let mut arguments = arguments.into_iter();
        let mut next = || arguments.next().unwrap_or_default();
        match call {
            // Quoting again and again grows the text fourfold each time.
            Call::Yields(Pure::ShellQuote | Pure::ShellJoin) if !self.may_copy(weight) => {}
            Call::Yields(pure) => return yielded(*pure, arguments, self.library),
            Call::Shows | Call::Queries | Call::Sends(_) | Call::SendsUnfiltered(_) | Call::Picks => {}
            Call::ConnectsToMongo => return Value::Mongo(vec![with_variables_named(next().into_word())]),
            Call::Connects(client) => return self.connect(client, arguments.as_slice(), &options),
            Call::MarksSql => return Value::Sql(self.statements(next())),
            Call::Is(module) => return Value::Name(module.clone()),
            Call::Starts(form) => self.start(*form, arguments.collect(), &options),
            Call::Like(template) => self.add(template, arguments.collect()),
            Call::Removes if options.get("recursive").is_some_and(Value::is_true) => {
                self.add("rm -rf -- $1", vec![next()])
            }
            Call::Removes => self.add("rm -- $1", vec![next()]),
            Call::Opens(mode) | Call::Writes(mode) => {
                let (path, second) = (next(), next());
                let named = ["mode", "flag", "flags"].iter().find_map(|name| options.get(name)?.literal());
                if matches!(call, Call::Opens(_)) {
                    return self.open(path, second.literal().or(named).unwrap_or(mode));
                }
                let appends = matches!(next(), Value::Name(flag) if flag == "FILE_APPEND");
                if let Value::File(place) = self.open(path, if appends { "a" } else { named.unwrap_or(mode) }) {
                    self.write_more(place, second);
                }
            }
            Call::OpensHandle => self.open_handle(arguments.skip(1).collect()),
        }
        Value::Unknown
    }

    pub fn command(&self, fixed: &str, more: impl IntoIterator<Item = Word>) -> Command {
        let words = fixed.split_whitespace().map(Word::quoted).chain(more).collect();
        Command { words, line: self.line, ..Command::default() }
    }

    /// Adds the command that the template makes of the arguments. A list is several words.
    fn add(&mut self, template: &str, arguments: Vec<Value>) {
        let words = template.split(' ').flat_map(|word| match word.strip_prefix('$').map(str::parse::<usize>) {
            None => vec![Value::text(word)],
            Some(Ok(number)) => Vec::from_iter(arguments.get(number - 1).cloned()),
            Some(Err(_)) => arguments.clone(),
        });
        let word = |value| match value {
            Value::Match(glob) if template.starts_with("rm ") => glob,
            other => other.into_word(),
        };
        let command = self.command("", words.flat_map(Value::into_items).map(word));
        self.commands.push(Script::Command(command));
    }

    pub fn start(&mut self, form: Arguments, arguments: Vec<Value>, options: &Value) {
        if let Some(Value::Either(choices)) = arguments.first() {
            for choice in choices {
                let arguments = [choice].into_iter().chain(&arguments[1..]).map(|it| self.copy(Some(it))).collect();
                self.nested(|machine| machine.start(form, arguments, options));
            }
            return;
        }
        let wanted = match form {
            Arguments::ShellText | Arguments::FirstTextOrWords => 0..1,
            Arguments::WordsAfter(skipped) => skipped..usize::MAX,
            Arguments::Words | Arguments::TextOrWords => 0..usize::MAX,
        };
        let arguments = arguments.into_iter().take(wanted.end).skip(wanted.start);
        let words: Vec<Word> = arguments.flat_map(Value::into_items).map(Value::into_word).collect();
        let is_shell_text = match form {
            Arguments::ShellText => true,
            Arguments::TextOrWords | Arguments::FirstTextOrWords => words.len() == 1,
            Arguments::Words | Arguments::WordsAfter(_) => options.get("shell").is_some_and(Value::is_true),
        };
        let mut command =
            if is_shell_text { self.command("sh -c", [values::join(words, " ")]) } else { self.command("", words) };
        command.redirects.extend(options.get("input").map(|text| input(text.clone().into_word())));
        let mut script = Script::Command(command);
        if let Some(folder) = options.get("cwd").or(options.get("chdir")).filter(|folder| folder.is_true()) {
            let first = Box::new(Script::Command(self.command("cd --", [folder.clone().into_word()])));
            script = Script::Subshell(Box::new(Script::Chain { first, rest: vec![(Link::And, script)] }));
        }
        self.commands.push(script);
    }

    /// Adds `cat >path`, whose input is what is written later.
    fn open(&mut self, path: Value, mode: &str) -> Value {
        let kind = match mode {
            _ if mode.contains('a') => RedirectKind::Append,
            _ if mode.contains('w') && !mode.contains('x') => RedirectKind::Write,
            _ if mode.contains('r') => return Value::Content(path.into_word()),
            _ => return Value::Unknown,
        };
        let redirects = vec![input(Word::default()), Redirect { descriptor: 1, kind, target: path.into_word() }];
        self.commands.push(Script::Command(Command { redirects, ..self.command("cat", []) }));
        Value::File(self.commands.len() - 1)
    }

    pub fn write_more(&mut self, place: usize, text: Value) {
        if let Script::Command(command) = &mut self.commands[place] {
            let written = &mut command.redirects[0].target;
            *written = values::concatenate(std::mem::take(written), text.into_word());
        }
    }

    /// `open(F, '>', path)`, `open(F, '-|', words)`, and the same with the mode in the text: `open(F, "command |")`.
    fn open_handle(&mut self, mut arguments: Vec<Value>) {
        let Some(mode) = arguments.first().and_then(Value::literal).map(|mode| mode.trim().to_owned()) else { return };
        arguments.remove(0);
        if arguments.is_empty() {
            arguments.push(Value::text(mode.trim_matches(['>', '|', ' '])));
        }
        if mode.starts_with('|') || mode.ends_with('|') {
            self.start(Arguments::TextOrWords, arguments, &Value::Unknown);
        } else if mode.starts_with('>')
            && let Value::File(place) = self.open(arguments.remove(0), if mode.starts_with(">>") { "a" } else { "w" })
        {
            self.write_more(place, Value::Unknown);
        }
    }
}

pub fn input(text: Word) -> Redirect {
    Redirect { descriptor: 0, kind: RedirectKind::Text, target: text }
}

fn yielded(call: Pure, mut arguments: impl Iterator<Item = Value>, library: &Library) -> Value {
    let mut next = || arguments.next().unwrap_or_default();
    match call {
        Pure::Module => next().literal().map(|name| Value::Name(library.module(name).into())).unwrap_or_default(),
        Pure::Same => next(),
        Pure::Numbered => {
            Value::List(next().into_items().into_iter().map(|item| Value::List(vec![Value::Unknown, item])).collect())
        }
        Pure::Home => Value::Text(values::home()),
        Pure::Folder => values::variable(&Value::text("PWD"), Value::Unknown),
        Pure::Temporary => Value::text(&format!("/tmp/{}", Hole::UNKNOWN)),
        Pure::Variable => values::variable(&next(), next()),
        Pure::Content => Value::Content(next().into_word()),
        Pure::ExpandHome => Value::Text(values::expand_home(next().into_word())),
        Pure::Parent => Value::Text(values::parent(next().into_word())),
        Pure::Join => Value::Text(values::join(arguments.map(Value::into_word), "/")),
        Pure::Resolve => arguments.map(Value::into_word).reduce(values::resolve).map_or(Value::text("."), Value::Text),
        Pure::Matches => {
            let pattern = arguments.map(Value::into_word).reduce(values::resolve);
            Value::List(Vec::from_iter(pattern.map(values::as_glob).map(Value::Match)))
        }
        Pure::Format => values::percent_format(&next(), arguments),
        Pure::ShellSplit => values::shell_split(next()),
        Pure::ShellJoin => Value::Text(values::join(
            next().into_items().into_iter().map(|item| values::shell_quote(item.into_word())),
            " ",
        )),
        Pure::ShellQuote => Value::Text(values::shell_quote(next().into_word())),
    }
}
