//! What `check --json` says that the hook would save before a call. No command here is run.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::common::Home;

fn outlook(home: &Home, command: &str) -> Value {
    let verdict: Value = serde_json::from_slice(&home.shellwarden(&["check", "--json", command], "").stdout).unwrap();
    verdict["outlook"].clone()
}

#[test]
fn a_copy_replaces_just_the_files_that_both_sides_have() {
    let home = Home::clean();
    home.set_up("mkdir -p new/deep old/deep; for f in new/a new/deep/b old/a old/deep/b old/c; do echo $f > $f; done");
    for (command, files) in [
        ("cp -r new/. old", json!(["old/a", "old/deep/b"])),
        ("cp -r new fresh && cp -r fresh/. old", json!(["old/a", "old/deep/b"])),
        ("mkdir fresh && cp new/a fresh/c && cp -r fresh/. old", json!(["old/c"])),
        ("mkdir fresh && echo x > fresh/c && cp -r fresh/. old", json!(["old/c"])),
        ("find new -name a -exec cp {} old \\;", json!(["old/a"])),
        ("echo x > old/c", json!(["old/c"])),
    ] {
        assert_eq!(outlook(&home, command)["files"], files, "{command}");
    }
}

#[test]
fn a_checkpoint_is_taken_only_where_the_changes_are_not_all_known() {
    let home = Home::clean();
    for (command, is_taken) in [
        ("rm -f \"$(date)\"", true),
        ("cp README.md \"$(date)\"", true),
        ("cp \"$(date)\" src/", true),
        ("pick --help", true),
        ("rm -f README.md", false),
        ("cp README.md copy.md", false),
        ("rm -f \"/tmp/$(date +%s)\"", false),
        ("ssh web1 make", false),
        ("git rebase --help", false),
    ] {
        let checkpoints = outlook(&home, command)["checkpoints"].clone();
        assert_eq!(checkpoints.as_array().is_some_and(|roots| !roots.is_empty()), is_taken, "{command}");
    }
}

#[test]
fn a_discard_is_called_harmless_only_if_it_was_looked_at_and_loses_nothing() {
    let home = Home::dirty();
    let harmless = |command| outlook(&home, command)["harmless"].clone();
    assert_eq!(harmless("git restore README.md; git restore src; ls"), json!(["git restore README.md"]));
    for command in ["ls", "git restore src; make", "ssh web1 rm -rf build", "git checkout --help"] {
        assert_eq!(outlook(&home, command), Value::Null, "{command}");
    }
    assert_eq!(harmless("rm README.md"), json!([]));
    let policy = home.own_folder(|folders| folders.config_dir()).join("policy.toml");
    home.write(policy.to_str().unwrap(), "[guards]\ngit = 'off'\n");
    assert_eq!(harmless("git restore src"), json!([]));
}

#[test]
fn the_names_of_what_is_saved_cannot_steer_a_terminal() {
    let home = Home::clean();
    home.write("data/a\u{1b}[2Jb", "1\n");
    let shown = home.shellwarden(&["check", "--json", "shellwarden save; rm -rf data"], "").stdout;
    let verdict: Value = serde_json::from_slice(&shown).unwrap();
    let item = verdict["findings"][0]["saving"]["items"][0].as_str().unwrap();
    assert!(item.starts_with("data/a") && !item.contains('\u{1b}'), "{item:?}");
}
