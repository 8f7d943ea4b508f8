//! Values out of YAML or JSON text.

use std::borrow::Cow;

use saphyr_parser::{Event, Parser};

/// The values that one of the paths of keys leads to, in every document. A path passes through lists, and
/// `*` is any key.
/// What stands after a fault is left out, and aliases are not followed.
pub fn values_at(text: &str, paths: &[&[&str]]) -> Vec<String> {
    // For each open collection, whether it is a map; and for each open map, the key whose value is being read.
    let (mut are_maps, mut keys) = (Vec::new(), Vec::new());
    let mut found = Vec::new();
    for (event, _) in Parser::new_from_str(text).map_while(Result::ok) {
        let is_in_map = are_maps.last() == Some(&true);
        match event {
            Event::MappingStart(..) => {
                are_maps.push(true);
                keys.push(None);
                continue;
            }
            Event::SequenceStart(..) => {
                are_maps.push(false);
                continue;
            }
            Event::Scalar(key, ..) if is_in_map && let Some(awaited @ None) = keys.last_mut() => {
                *awaited = Some(key);
                continue;
            }
            Event::Scalar(value, ..) => {
                let fits = |(key, wanted): (&Option<Cow<str>>, &&str)| *wanted == "*" || key.as_deref() == Some(wanted);
                let is_here = |path: &&[&str]| keys.len() == path.len() && keys.iter().zip(*path).all(fits);
                if paths.iter().any(is_here) {
                    found.push(value.into_owned());
                }
            }
            Event::MappingEnd => drop((are_maps.pop(), keys.pop())),
            Event::SequenceEnd => drop(are_maps.pop()),
            _ => {}
        }
        // A value has ended, so a key comes next.
        if are_maps.last() == Some(&true)
            && let Some(key) = keys.last_mut()
        {
            *key = None;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_only_the_values_on_a_path() {
        for (text, expected) in [
            ("kind: A\n---\nspec: {kind: B, list: [kind, C]}\n'kind': \"D\" # E\n", &["A", "D"][..]),
            ("items:\n- kind: A\n  note: |\n    kind: B\n- {kind: C}\nkind: List\n", &["A", "C", "List"]),
            (r#"{"data": {}, "kind": "A"}"#, &["A"]),
            ("one: &a [x]\ntwo: *a\nkind: A\n", &["A"]),
            ("kind: A\n---\n]\n---\nkind: B\n", &["A"]),
        ] {
            assert_eq!(values_at(text, &[&["kind"], &["items", "kind"]]), expected, "{text}");
        }
    }
}
