//! Just enough GraphQL for gh, which refuses an answer that has fields it did not ask for.

use std::collections::HashMap;
use std::iter::Peekable;

use regex_lite::Regex;
use serde_json::{Map, Value};

struct Field {
    alias: String,
    /// Empty for an inline fragment. A named fragment's starts with `...`.
    name: String,
    selection: Vec<Field>,
}

/// The part of `data` that the query selects. Arguments and type conditions are ignored.
pub fn select(query: &str, data: &Value) -> Value {
    let query = Regex::new(r"\([^()]*\)").unwrap().replace_all(query, " ");
    let token = Regex::new(r"\.\.\.|\w+|[{}:]").unwrap();
    let mut tokens = token.find_iter(&query).map(|found| found.as_str()).peekable();
    let mut definitions = HashMap::new();
    while tokens.peek().is_some() {
        let head: Vec<_> = tokens.by_ref().take_while(|&token| token != "{").collect();
        let name = if let ["fragment", name, ..] = head[..] { format!("...{name}") } else { String::new() };
        definitions.insert(name, selection(&mut tokens));
    }
    project(&definitions[""], data, &definitions)
}

fn selection<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<Field> {
    let mut fields = Vec::new();
    while let Some(alias) = tokens.next().filter(|&token| token != "}") {
        let name = match alias {
            "..." if tokens.next_if_eq(&"on").is_some() => tokens.next().map(|_| String::new()).unwrap(),
            "..." => format!("...{}", tokens.next().unwrap()),
            _ => tokens.next_if_eq(&":").and_then(|_| tokens.next()).unwrap_or(alias).to_owned(),
        };
        let selection = tokens.next_if_eq(&"{").map(|_| selection(tokens)).unwrap_or_default();
        fields.push(Field { alias: alias.into(), name, selection });
    }
    fields
}

fn project(fields: &[Field], data: &Value, fragments: &HashMap<String, Vec<Field>>) -> Value {
    match data {
        Value::Array(items) => items.iter().map(|item| project(fields, item, fragments)).collect(),
        Value::Object(_) => {
            let mut object = Map::new();
            for field in fields {
                if field.alias != "..." {
                    object.insert(field.alias.clone(), project(&field.selection, &data[&field.name], fragments));
                    continue;
                }
                let spread = if field.name.is_empty() { &field.selection } else { &fragments[&field.name] };
                object.extend(project(spread, data, fragments).as_object().unwrap().clone());
            }
            object.into()
        }
        scalar => scalar.clone(),
    }
}
