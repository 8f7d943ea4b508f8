//! Feeds text to one reader, or to the whole trace, as `TARGET` says. Nothing is run.

#![no_main]

use std::collections::HashMap;
use std::sync::LazyLock;

use shellwarden::programs::Programs;
use shellwarden::schema::Language;
use shellwarden::trace::{self, Action};
use shellwarden::{Context, Unjudged, syntax};

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("TARGET").expect("TARGET is bash, powershell, cmd or trace"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    // Without a PATH, no program is started.
    let context = Context { environment: Some(HashMap::new()), ..Context::new("/nonexistent/project") };
    let read = |language| syntax::parse(&text, language, &context).err();
    let traced = |language| trace::trace(Action::Script(&text, language), &Programs::default(), &context).err();
    let failures = match TARGET.as_str() {
        "bash" => [read(Language::Bash), None],
        "powershell" => [read(Language::Powershell), None],
        "cmd" => [read(Language::Cmd), None],
        _ => [traced(Language::Bash), traced(Language::Powershell)],
    };
    assert!(!failures.contains(&Some(Unjudged::Deadline)));
});
