//! Whose work it is, as the hook words and decides it. Calls here really run, in throwaway projects.
//! `stories/` has the many ways in which work comes to be one's own or not.

#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use super::{answer, decision, logged, person, reason, unattended, with, write_user_policy};
use crate::common::Home;

const SAVE_FIRST: &str = "send the same call again with `shellwarden save;` in front";

/// Makes a call as a host does, and returns what is said after it.
#[track_caller]
fn run(home: &Home, command: &str) -> String {
    run_as(home, unattended(home, command))
}

#[track_caller]
fn run_as(home: &Home, payload: Value) -> String {
    let before = answer(home, &payload);
    assert_ne!(decision(&before), "deny", "{before}");
    home.set_up(&format!("shellwarden() {{ :; }}; {}", payload["tool_input"]["command"].as_str().unwrap()));
    answer(home, &with(payload, "hook_event_name", "PostToolUse")).to_string()
}

#[track_caller]
fn blocked(home: &Home, command: &str) -> String {
    let answer = answer(home, &unattended(home, command));
    assert_eq!(decision(&answer), "deny", "{command}: {answer}");
    reason(&answer).into()
}

fn narrower(reason: &str) -> &str {
    let (_, rest) = reason.split_once("own part: `").unwrap_or_else(|| panic!("{reason}"));
    rest.split_once('`').unwrap().0
}

fn state_of_work(home: &Home) -> String {
    home.set_up("git status --short -uall --ignored; git diff HEAD; git stash list; git branch")
}

#[test]
fn a_block_names_only_their_work_and_gives_the_one_advice() {
    let home = Home::dirty();
    run(&home, "echo x >> src/util.py");
    let reason = blocked(&home, "git checkout .");
    assert!(reason.contains(" src/app.py has edits that this conversation did not make.\n"), "{reason}");
    assert!(reason.find("git restore -- src/util.py").unwrap() < reason.find(SAVE_FIRST).unwrap(), "{reason}");
}

#[test]
fn the_narrower_command_takes_all_of_its_own_work_and_nothing_else() {
    for (setup, work, discard) in [
        ("", "echo x >> src/util.py", "git checkout ."),
        (
            "",
            "echo x >> src/util.py; echo y > 'n [1].py'; git add src/util.py n*.py; echo z >> n*.py",
            "git reset --hard",
        ),
        ("", "echo x >> README.md; echo x >> src/util.py", "cd src && git restore :/"),
        ("", "echo x >> src/util.py", "git -C src checkout ."),
        ("", "mkdir -p try/deep; for n in $(seq 99); do echo $n > try/deep/$n; done; echo x > -x", "git clean -fd"),
        (
            "mkdir data; echo mine > data/a; echo data >> .git/info/exclude",
            "echo x > \"data/it's\"",
            "git clean -fdX data",
        ),
        ("mkdir out; echo mine > out/a", "mkdir out/b; echo 1 > out/b/1; echo 2 > out/2", "rm -rf out"),
        (
            "",
            "echo 1 >> src/util.py; git stash push src/util.py; echo 2 >> src/util.py; git stash push src/util.py",
            "git stash clear",
        ),
        (
            "",
            "git switch -c try; echo x >> src/util.py; git commit -m X src/util.py; git switch main",
            "git branch -D try spike",
        ),
    ] {
        let home = Home::dirty();
        home.set_up(setup);
        let theirs = state_of_work(&home);
        run(&home, work);
        let reason = blocked(&home, discard);
        assert!(run(&home, narrower(&reason)).contains("shellwarden undo") || narrower(&reason).starts_with("rm"));
        assert_eq!(state_of_work(&home), theirs, "{reason}");
    }
}

#[test]
fn the_narrower_command_leaves_what_the_blocked_one_would() {
    let nested = "mkdir out; echo mine > out/a";
    for (setup, work, discard, expected) in [
        (
            nested,
            "mkdir out/b; echo 1 > out/b/1.txt; echo 2 > out/b/2.md",
            "rm -f out/a* out/b/*.txt",
            "rm -f -- out/b/1.txt",
        ),
        ("", "mkdir try; echo 1 > try/1.txt; echo 2 > try/2.md", "git clean -fd '*.txt'", "rm -f -- try/1.txt"),
        ("", "mkdir try; echo 1 > try/1.txt", "git clean -fd", "rm -rf -- try"),
        ("", "echo 1 > src/new.py", "git clean -fd", "rm -f -- src/new.py"),
        ("", "echo 1 >> src/util.py; git stash push src/util.py", "git stash clear", "git stash drop 'stash@{0}'"),
        (
            "",
            "echo x >> src/util.py; git add src/util.py",
            "git reset --hard",
            "git restore --staged --worktree -- src/util.py",
        ),
        (
            "echo 1 > 'a[1]'; git add a*; git commit -qm A a*",
            "echo 2 > 'a[1]'",
            "git checkout .",
            "git restore -- ':(literal)a[1]'",
        ),
    ] {
        let home = Home::dirty();
        home.set_up(setup);
        run(&home, work);
        assert_eq!(narrower(&blocked(&home, discard)), expected);
    }
    // A backtick would end the command early.
    let home = Home::dirty();
    run(&home, "echo 1 > 'a`b'");
    assert!(!blocked(&home, "git clean -fd").contains("own part"));
}

#[test]
fn more_files_than_a_reason_counts_are_all_asked_after() {
    let home = Home::clean();
    run(&home, "mkdir try; for n in $(seq 300); do echo $n > try/$n; done");
    home.set_up("mkdir data; for n in $(seq 300); do echo data $n > data/$n; done");
    assert!(blocked(&home, "rm -rf try data").contains("this conversation did not make"));
    for command in ["rm -rf try", "shellwarden save; rm -rf data"] {
        assert!(run(&home, command).contains("shellwarden undo"), "{command}");
        assert!(person(&home, &["undo"]).0);
    }
    assert_eq!(home.set_up("cat try/* data/* | wc -l").trim(), "600");
}

#[test]
fn own_work_lifts_only_the_built_in_rules() {
    let home = Home::clean();
    run(&home, "mkdir try; echo 1 > try/1");
    let rule = "[[rule]]\nid = 'keep'\nmatch = 'rm'\nwhen = 'deletes-unsaved'\nreason = 'No.'\n";
    write_user_policy(&home, rule);
    assert!(blocked(&home, "rm -rf try").contains("(policy/keep)"));
    write_user_policy(&home, &format!("{rule}[guards]\npolicy = 'save'\n"));
    let verdict: Value = person(&home, &["check", "--json", "shellwarden save; rm -rf try"]).1.parse().unwrap();
    let because = |guard| {
        verdict["findings"].as_array().unwrap().iter().find(|it| it["guard"] == guard).unwrap()["saving"]["because"]
            .clone()
    };
    assert_eq!([because("policy"), because("filesystem")], ["level", "requested"]);
    write_user_policy(&home, "[guards]\nfilesystem = 'warn'\n");
    assert_eq!(decision(&answer(&home, &unattended(&home, "rm -rf try"))), "tell");
}

#[test]
fn a_block_says_which_of_it_is_not_the_conversation_s() {
    let home = Home::dirty();
    home.set_up("echo logs.db >> .git/info/exclude; echo 1 > logs.db");
    for (command, expected) in [
        ("git branch -D spike", "That includes work that this conversation did not make."),
        ("git clean -fX logs.db", "logs.db is ignored by git, and has content that this conversation did not make."),
    ] {
        assert!(blocked(&home, command).contains(expected), "{command}");
    }
    assert!(!blocked(&home, "git checkout .").contains("That includes"));
}

#[test]
fn in_powershell_the_advice_is_powershell_and_lifts_the_block() {
    let home = Home::dirty();
    home.set_up("mkdir out; echo mine > out/a");
    run(&home, "echo x > \"out/it's\"");
    let send = |command: &str| answer(&home, &with(unattended(&home, command), "tool_name", "PowerShell"));
    let stopped = send("Remove-Item -Recurse out");
    assert_eq!(narrower(reason(&stopped)), "Remove-Item -Recurse -Force -LiteralPath 'out/it''s'");
    for first in ["shellwarden save;", "& 'C:\\Tools\\shellwarden.exe' save\n"] {
        assert_eq!(decision(&send(&format!("{first} Remove-Item -Recurse out"))), "pass", "{first}");
    }
}

#[test]
fn saving_is_offered_only_where_it_can_work() {
    let home = Home::dirty();
    for command in
        ["ssh web1 git reset --hard", "rm -rf .git", "rm .env", "git push -f origin main", "rm -rf $UNSET/src"]
    {
        let command = command.replace("$UNSET", &format!("{}$UNSET", home.project().display()));
        assert!(!blocked(&home, &command).contains(SAVE_FIRST), "{command}");
        blocked(&home, &format!("shellwarden save; {command}"));
    }
    write_user_policy(&home, "[saving]\nenabled = false\n");
    assert!(blocked(&home, "git reset --hard").contains("git stash && git reset --hard"));
    assert!(blocked(&home, "shellwarden save; git reset --hard").contains("It cannot be saved first: "));
}

#[test]
fn the_level_save_passes_only_what_can_be_saved() {
    let home = Home::dirty();
    write_user_policy(&home, "[guards]\nall = 'save'\n");
    for command in ["reboot", "git push -f origin main", "ssh web1 git reset --hard", "rm -rf .git", "rm .env"] {
        blocked(&home, command);
    }
    assert!(run(&home, "rm -rf src").contains("shellwarden undo"));
    assert_eq!(logged(&home, &["--kind", "saved"]).len(), 1);
}

#[test]
fn a_project_cannot_set_the_level_save_even_when_trusted() {
    let home = Home::dirty();
    home.write(".shellwarden.toml", "[guards]\ngit = 'save'\n");
    person(&home, &["trust", "--yes"]);
    blocked(&home, "git reset --hard");
    assert!(person(&home, &["doctor"]).1.contains("a project's policy cannot set it"));
}

#[test]
fn a_subagent_s_work_is_the_conversation_s_and_a_call_without_an_end_is_nobody_s() {
    let home = Home::clean();
    run_as(&home, with(unattended(&home, "echo x >> src/app.py"), "agent_id", "helper"));
    run(&home, "git checkout .");
    answer(&home, &with(unattended(&home, "echo y >> src/app.py"), "tool_use_id", "never-ends"));
    home.set_up("echo y >> src/app.py");
    blocked(&home, "git checkout .");
}

#[test]
fn what_another_conversation_changes_during_a_call_is_not_its_own() {
    let home = Home::clean();
    let slow = with(unattended(&home, "make test"), "tool_use_id", "slow");
    answer(&home, &slow);
    run_as(&home, with(unattended(&home, "echo x >> src/app.py"), "session_id", "other"));
    answer(&home, &with(slow, "hook_event_name", "PostToolUse"));
    blocked(&home, "git checkout .");
}

#[test]
fn its_own_file_may_go_even_if_it_is_too_large_to_save() {
    let home = Home::clean();
    home.set_up("truncate -s 300M theirs.img");
    run(&home, "truncate -s 300M own.img");
    run(&home, "rm own.img");
    blocked(&home, "rm theirs.img");
}

#[test]
fn a_file_tool_may_replace_their_large_file_once_the_advice_is_followed() {
    let home = Home::clean();
    home.set_up("truncate -s 300M theirs.img");
    let write = home.payload("Write", json!({ "file_path": home.project().join("theirs.img"), "content": "x" }));
    let refusal = answer(&home, &write);
    assert!(reason(&refusal).contains("Instead: Move the file"), "{refusal}");
    run(&home, "mkdir ../aside && mv theirs.img ../aside");
    assert_eq!(decision(&answer(&home, &write)), "pass");
}

#[test]
fn a_script_is_read_if_this_conversation_wrote_it() {
    let home = Home::clean();
    let code = "#!/usr/bin/env python3\nimport os\nos.system('reboot')\n";
    let write = home.payload("Write", json!({ "file_path": home.project().join("fix.py"), "content": code }));
    answer(&home, &write);
    home.write("fix.py", code);
    home.write("theirs.py", code);
    run(&home, "mkdir tools; cp fix.py kept.txt");
    for command in ["python3 fix.py", "cd tools && uv run python ../fix.py", "./fix.py"] {
        assert!(blocked(&home, command).contains("(reboot/"), "{command}");
    }
    assert_eq!(decision(&answer(&home, &with(unattended(&home, "python3 fix.py"), "session_id", "other"))), "pass");
    assert_eq!(decision(&answer(&home, &unattended(&home, "python3 theirs.py"))), "pass");
    run(&home, "mv fix.py tools/");
    blocked(&home, "python3 tools/fix.py");
}

#[test]
fn check_and_explain_tell_what_would_be_saved_and_store_nothing() {
    let home = Home::dirty();
    let check = |args: &[&str]| {
        serde_json::from_str::<Value>(&person(&home, &[&["check", "--json"], args].concat()).1).unwrap()
    };
    let found = check(&["shellwarden save; git reset --hard"]);
    assert_eq!(found["verdict"], "save");
    assert_eq!(found["findings"][0]["saving"], json!({ "because": "requested", "count": 1, "items": ["src/app.py"] }));
    assert_eq!(check(&["rm notes.txt"])["outlook"]["files"], json!(["notes.txt"]));
    assert_eq!(check(&["git restore README.md"])["outlook"]["harmless"], json!(["git restore README.md"]));
    let (_, text) = person(&home, &["explain", "sqlite3 dev.db < seed.sql"]);
    assert!(text.starts_with("sqlite3 dev.db < seed.sql\n") && text.contains("the hook would first save"), "{text}");
    assert!(fs::metadata(home.state_folder()).is_err());

    run(&home, "echo x >> src/util.py");
    let session = unattended(&home, "")["session_id"].as_str().unwrap().to_owned();
    assert_eq!(check(&["git restore src/util.py"])["verdict"], "block");
    let (_, text) = person(&home, &["explain", "--conversation", &session, "git restore src/util.py"]);
    assert!(
        text.contains("discards src/util.py. It may, since all of that is this conversation's own work."),
        "{text}"
    );
}
