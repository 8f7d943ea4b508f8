//! The values that are followed, and what can be done to text. Text is a shell word, so that it can hold `$HOME`.

use crate::syntax::{Fallback, Operation, Parameter, Part, Word, push};
use crate::text::Hole;

/// A key is looked for among no more entries than this, so that many look-ups in a large map stay cheap.
const SEARCHED_ENTRIES: usize = 200;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    Text(Word),
    /// A `pathlib.Path`.
    Path(Word),
    /// Each path that this glob matches. Only a deletion is followed with it.
    Match(Word),
    List(Vec<Value>),
    /// One of these, as a conditional expression gives.
    Either(Vec<Value>),
    /// A dictionary or object, or the named arguments of a call.
    Map(Vec<(String, Value)>),
    /// A dotted name that the code does not define: a module, one of its calls, `True`, a number.
    Name(String),
    /// The place of one of the code's own functions.
    Function(usize),
    /// The place of the command that writes a file opened for writing.
    File(usize),
    /// The place of the client that stands for a connection to a database.
    Connection(usize),
    /// MongoDB's client, database or collection: the server's address, then the names of those.
    Mongo(Vec<Word>),
    /// Text that is certainly SQL.
    Sql(Word),
    /// The file at this path, opened for reading, or its text. Only statements for a database are followed with it.
    Content(Word),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(Word::quoted(text))
    }

    pub fn into_word(self) -> Word {
        match self {
            Self::Text(word) | Self::Path(word) => word,
            Self::Name(number) if number.parse::<u32>().is_ok() => Word::quoted(number),
            _ => Word::quoted(Hole::UNKNOWN),
        }
    }

    pub fn literal(&self) -> Option<&str> {
        if let Self::Text(word) = self { word.as_literal() } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().take(SEARCHED_ENTRIES).find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Python's `True` or `False`.
    pub fn flag(&self) -> Option<bool> {
        let Self::Name(name) = self else { return None };
        matches!(&**name, "True" | "False").then_some(name == "True")
    }

    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Name(name) if matches!(&**name, "False" | "false" | "None" | "0"))
    }

    /// About how many bytes a copy takes.
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(word) | Self::Path(word) | Self::Match(word) | Self::Sql(word) | Self::Content(word) => {
                    weight(word)
                }
                Self::List(items) | Self::Either(items) => items.iter().map(Self::weight).sum(),
                Self::Map(entries) => entries.iter().map(|(key, value)| key.len() + value.weight()).sum(),
                Self::Mongo(path) => path.iter().map(weight).sum(),
                Self::Name(name) => name.len(),
                Self::Unknown | Self::Function(_) | Self::File(_) | Self::Connection(_) => 0,
            }
    }

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::List(mut items), other) => {
                items.extend(other.into_items());
                Self::List(items)
            }
            (left @ Self::Text(_), right) | (left, right @ Self::Text(_)) => {
                Self::Text(concatenate(left.into_word(), right.into_word()))
            }
            _ => Self::Unknown,
        }
    }

    pub fn into_items(self) -> Vec<Self> {
        if let Self::List(items) = self { items } else { vec![self] }
    }
}

pub fn weight(word: &Word) -> usize {
    let inside = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) | Part::Home(text) => text.len(),
        Part::Parameter { parameter, .. } if let Operation::Fallback { word, .. } = &parameter.operation => {
            parameter.name.len() + weight(word)
        }
        _ => 0,
    };
    word.0.iter().map(|part| size_of::<Part>() + inside(part)).sum()
}

pub fn concatenate(mut left: Word, right: Word) -> Word {
    right.0.into_iter().for_each(|part| push(&mut left.0, part));
    left
}

pub fn join(words: impl IntoIterator<Item = Word>, separator: &str) -> Word {
    let joined = words.into_iter().reduce(|all, next| concatenate(concatenate(all, Word::quoted(separator)), next));
    joined.unwrap_or_else(|| Word::quoted(""))
}

/// An environment variable, and what stands for it when it is not set.
pub fn variable(name: &Value, default: Value) -> Value {
    let Some(name) = name.literal() else { return Value::Unknown };
    let word = if default.literal().is_some() { default } else { Value::Unknown }.into_word();
    let operation = Operation::Fallback { kind: Fallback::Default, or_empty: false, word };
    let parameter = Box::new(Parameter { name: name.into(), index: None, indirect: false, operation });
    Value::Text(Word(vec![Part::Parameter { parameter, quoted: true }]))
}

pub fn home() -> Word {
    Word(vec![Part::Home(String::new())])
}

pub fn expand_home(mut path: Word) -> Word {
    match path.0.first_mut() {
        Some(Part::Quoted(text)) if text == "~" || text.starts_with("~/") => {
            text.remove(0);
            concatenate(home(), path)
        }
        _ => path,
    }
}

/// Joins two paths, unless the second is absolute.
pub fn resolve(base: Word, path: Word) -> Word {
    match path.0.first() {
        Some(Part::Quoted(text)) if !text.starts_with('/') => join([base, path], "/"),
        Some(Part::Parameter { parameter, .. }) if !matches!(&*parameter.name, "HOME" | "PWD") => {
            join([base, path], "/")
        }
        _ => path,
    }
}

/// The same text with its wildcards live.
pub fn as_glob(text: Word) -> Word {
    let live = |part| if let Part::Quoted(text) = part { Part::Bare(text) } else { part };
    Word(text.0.into_iter().map(live).collect())
}

pub fn parent(mut path: Word) -> Word {
    match path.0.last_mut() {
        Some(Part::Quoted(text)) => match text.rfind('/') {
            Some(slash) => text.truncate(slash.max(1)),
            None => return Word::quoted(Hole::UNKNOWN),
        },
        _ => path.0.push(Part::Quoted("/..".into())),
    }
    path
}

/// Splits at whitespace, or at `separator`. What is not literal stays in one piece.
pub fn split(text: Word, separator: Option<&str>) -> Value {
    let mut words = vec![Word::default()];
    for part in text.0 {
        let Part::Quoted(text) = part else {
            let before = words.pop().unwrap_or_default();
            words.push(concatenate(before, Word(vec![part])));
            continue;
        };
        let pieces: Vec<_> =
            separator.map_or_else(|| text.split(char::is_whitespace).collect(), |it| text.split(it).collect());
        for (place, piece) in pieces.into_iter().enumerate() {
            let before = if place == 0 { words.pop().unwrap_or_default() } else { Word::default() };
            words.push(if piece.is_empty() { before } else { concatenate(before, Word::quoted(piece)) });
        }
    }
    Value::List(words.into_iter().filter(|word| !word.0.is_empty()).map(Value::Text).collect())
}

pub fn shell_split(text: Value) -> Value {
    match text.literal().and_then(shlex::split) {
        Some(words) => Value::List(words.iter().map(|word| Value::text(word)).collect()),
        None => split(text.into_word(), None),
    }
}

pub fn shell_quote(mut text: Word) -> Word {
    for part in &mut text.0 {
        if let Part::Quoted(text) = part {
            *text = text.replace('\'', r"'\''");
        }
    }
    join([Word::quoted("'"), text, Word::quoted("'")], "")
}

/// Python's `%`, and `sprintf`.
pub fn percent_format(template: &Value, mut fields: impl Iterator<Item = Value>) -> Value {
    let field = |after: &str| {
        let value = fields.next().unwrap_or_default();
        if after.starts_with(['s', 'd']) { (value, 1) } else { (Value::Unknown, 0) }
    };
    template.literal().map(|template| fill(template, '%', field)).unwrap_or_default()
}

/// Fills the fields of Python's `%` or `format`. `field` is given what follows each `sign`, and returns the value and
/// the length of the field.
pub fn fill(template: &str, sign: char, mut field: impl FnMut(&str) -> (Value, usize)) -> Value {
    let mut filled = Word::default();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once(sign) {
        let (value, length) = if after.starts_with(sign) { (Value::text(&after[..1]), 1) } else { field(after) };
        filled = join([filled, Word::quoted(before), value.into_word()], "");
        rest = &after[after.ceil_char_boundary(length)..];
    }
    Value::Text(concatenate(filled, Word::quoted(rest)))
}
