//! The properties and methods of values and .NET types that only work something out.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::object::Object;
use super::{operators, path_text, processes};
use crate::text::{Hole, Text};
use crate::trace::choices::Choice;

/// Properties that name the file, process or command that has them.
const IDENTITIES: [&str; 8] =
    ["fullname", "path", "providerpath", "pspath", "source", "id", "processid", "processname"];
/// Types whose short names do not just leave out `System.`.
const ACCELERATORS: [(&str, &str); 1] = [("scriptblock", "system.management.automation.scriptblock")];
/// Types whose static members are held as their names.
const ENUMS: [&str; 2] = ["specialfolder", "recycleoption"];
/// Where `[Environment]::GetFolderPath` leads, as a variable and the way on from it.
const SPECIAL_FOLDERS: [(&str, &str, &str); 12] = [
    ("userprofile", "USERPROFILE", ""),
    ("mydocuments", "USERPROFILE", "/Documents"),
    ("personal", "USERPROFILE", "/Documents"),
    ("desktop", "USERPROFILE", "/Desktop"),
    ("mypictures", "USERPROFILE", "/Pictures"),
    ("mymusic", "USERPROFILE", "/Music"),
    ("myvideos", "USERPROFILE", "/Videos"),
    ("applicationdata", "APPDATA", ""),
    ("localapplicationdata", "LOCALAPPDATA", ""),
    ("programfiles", "PROGRAMFILES", ""),
    ("windows", "SYSTEMROOT", ""),
    ("system", "SYSTEMROOT", "/System32"),
];

pub fn full_type_name(written: &str) -> Text {
    match ACCELERATORS.iter().find(|(short, _)| *short == written) {
        Some((_, name)) => (*name).into(),
        None if written.starts_with("system.") || written.starts_with("microsoft.") => written.into(),
        None => format!("system.{written}").into(),
    }
}

pub fn cast(name: &str, value: &Object) -> Object {
    match name.trim_start_matches("system.") {
        "void" => Object::Null,
        "string" => Object::Text(value.text()),
        "bool" | "boolean" | "switch" => value.truth().into(),
        "int" | "int32" | "int64" | "long" if !value.is_lone_hole() => {
            value.number().map_or_else(Object::unknown, Object::Number)
        }
        "char" => value
            .number()
            .and_then(|code| char::from_u32(code.try_into().ok()?))
            .map_or_else(Object::unknown, Object::string),
        "wmiclass" => processes::wmi_class(value),
        "version" | "datetime" | "xml" | "double" | "decimal" => Object::unknown(),
        _ => value.clone(),
    }
}

pub fn index(target: &Object, key: &Object) -> Object {
    let found = match (target, key.number()) {
        (Object::Table(_), _) => key.known_text().map(|key| target.entry(&key).cloned().unwrap_or(Object::Null)),
        (Object::List(items), Some(at)) if !target.is_open() => {
            let at = usize::try_from(if at < 0 { at + items.len() as i64 } else { at });
            Some(at.ok().and_then(|at| items.get(at)).cloned().unwrap_or(Object::Null))
        }
        _ => None,
    };
    found.unwrap_or_else(Object::unknown)
}

/// `name` is in lower case. A file or process is held as the text that names it.
pub fn property(target: &Object, name: &str) -> Object {
    if let Some(value) = target.entry(name) {
        return value.clone();
    }
    match (target, name) {
        (Object::Table(entries), "keys") => Object::list(entries.iter().map(|(key, _)| Object::Text(key.clone()))),
        (Object::Table(entries), "values") => Object::list(entries.iter().map(|(_, value)| value.clone())),
        (Object::List(items), "count" | "length") if !target.is_open() => Object::Number(items.len() as i64),
        (_, "count" | "length") => Object::unknown(),
        (Object::List(items), _) => Object::list(items.iter().map(|item| property(item, name))),
        (Object::Bool(_), "ispresent") => target.clone(),
        (Object::Type(kind), "empty") if *kind == "system.string" => Object::string(""),
        (Object::Type(kind), _) if *kind == "system.text.encoding" => Object::Type(format!("{kind}.{name}").into()),
        (Object::Type(kind), _) if ENUMS.iter().any(|known| kind.ends_with(known)) => Object::string(name),
        // What may be null has properties that may be null.
        (Object::Text(text), _) if text.with_unset_empty().is_some_and(|text| text.is_empty()) => target.clone(),
        (Object::Text(_), _) if IDENTITIES.contains(&name) || (name == "name" && target.is_lone_hole()) => {
            target.clone()
        }
        (Object::Text(path), "name") => Object::Text(path_text::leaf(path)),
        (Object::Text(path), "parent" | "directory" | "directoryname") => Object::Text(path_text::parent(path)),
        _ => Object::unknown(),
    }
}

/// `None` if the method may do something besides returning a value.
pub fn method(target: &Object, name: &str, arguments: &[Object]) -> Option<Object> {
    let texts: Vec<Text> = arguments.iter().map(Object::text).collect();
    let result = match (target, name) {
        (Object::Type(kind), "new") if let Some(made) = processes::new(kind, arguments) => Some(made),
        (Object::Type(kind), _) => return static_method(kind.trim_start_matches("system."), name, arguments, &texts),
        (Object::Table(_), "containskey" | "contains") => {
            texts.first().and_then(Text::known).map(|key| Object::Bool(target.entry(key).is_some()))
        }
        (Object::Table(entries), "getenumerator") => {
            let pair = |(key, value): &(Text, Object)| {
                let name = Object::Text(key.clone());
                Object::table(vec![
                    ("key".into(), name.clone()),
                    ("name".into(), name),
                    ("value".into(), value.clone()),
                ])
            };
            Some(Object::list(entries.iter().map(pair)))
        }
        (_, "tostring") if arguments.is_empty() => Some(Object::Text(target.text())),
        (Object::Text(text), _) => return text_method(text, name, &texts),
        _ => return None,
    };
    Some(result.unwrap_or_else(Object::unknown))
}

fn text_method(text: &Text, name: &str, arguments: &[Text]) -> Option<Object> {
    let trims = |next: char| {
        if arguments.is_empty() { next.is_whitespace() } else { arguments.iter().any(|set| set.contains(next)) }
    };
    let all_known = text.is_known() && arguments.iter().all(Text::is_known);
    Some(match (name, arguments) {
        ("trim", _) => Object::string(text.trim_matches(trims)),
        ("trimstart", _) => Object::string(text.trim_start_matches(trims)),
        ("trimend", _) => Object::string(text.trim_end_matches(trims)),
        ("tolower" | "tolowerinvariant", []) => Object::string(text.to_lowercase()),
        ("toupper" | "toupperinvariant", []) => Object::string(text.to_uppercase()),
        ("replace", [old, new]) if all_known && !operators::may_be_huge(text.len(), new.len()) => {
            Object::string(text.replace(&**old, new))
        }
        ("split", [separator]) if all_known => Object::list(text.split(&**separator).map(Object::string)),
        ("contains", [part]) if all_known => Object::Bool(text.contains(&**part)),
        ("startswith", [part]) if all_known => Object::Bool(text.starts_with(&**part)),
        ("endswith", [part]) if all_known => Object::Bool(text.ends_with(&**part)),
        ("replace" | "split" | "contains" | "startswith" | "endswith" | "substring" | "indexof", _) => {
            Object::unknown()
        }
        _ => return None,
    })
}

fn static_method(kind: &str, name: &str, arguments: &[Object], texts: &[Text]) -> Option<Object> {
    let first = texts.first().cloned().unwrap_or_default();
    let is_wide = kind.ends_with(".unicode");
    Some(match (kind, name, arguments) {
        ("io.path", "combine" | "join", _) => Object::Text(path_text::combine(texts)),
        ("io.path", "getdirectoryname", _) => Object::Text(path_text::parent(&first)),
        ("io.path", "getfilename", _) => Object::Text(path_text::leaf(&first)),
        ("io.path", "getfullpath", [path]) | ("io.directoryinfo" | "io.fileinfo", "new", [path]) => path.clone(),
        ("string", "isnullorempty" | "isnullorwhitespace", [text]) => operators::unary("-not", text),
        ("string", "format", [_, values @ ..]) => operators::format(&first, values),
        ("string", "join", [_, items]) => Object::Text(items.joined(&first)),
        ("convert", "tobase64string", [Object::Bytes(bytes)]) => Object::string(STANDARD.encode(bytes)),
        ("convert", "frombase64string", _) => {
            STANDARD.decode(&*first).map_or_else(|_| Object::unknown(), |bytes| Object::Bytes(bytes.into()))
        }
        (_, "getbytes", [_]) if kind.starts_with("text.encoding.") && first.is_known() => {
            let wide = || first.encode_utf16().flat_map(u16::to_le_bytes).collect();
            Object::Bytes(if is_wide { wide() } else { first.as_bytes().into() })
        }
        (_, "getstring", [Object::Bytes(bytes)]) if kind.starts_with("text.encoding.") => {
            Object::string(&*if is_wide { encoding_rs::UTF_16LE } else { encoding_rs::UTF_8 }.decode(bytes).0)
        }
        ("math" | "guid" | "regex" | "datetime", ..) => Object::unknown(),
        _ => return None,
    })
}

/// For a static method that reads the environment: the variable, and what is added to its value.
pub fn variable_behind(kind: &str, name: &str, argument: &str) -> Option<(String, String)> {
    let (variable, rest) = match (kind, name) {
        ("system.environment", "getenvironmentvariable") => (argument, String::new()),
        ("system.io.path", "gettemppath") => ("TEMP", "/".into()),
        ("system.io.path", "gettempfilename") => ("TEMP", format!("/tmp{}.tmp", Hole::UNKNOWN)),
        ("system.environment", "getfolderpath") => {
            let (_, variable, rest) =
                SPECIAL_FOLDERS.iter().find(|(folder, ..)| folder.eq_ignore_ascii_case(argument))?;
            (*variable, (*rest).into())
        }
        _ => return None,
    };
    Some((variable.into(), rest))
}
