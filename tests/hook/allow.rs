//! The ways past a block, all of which need a person.

use std::{fs, thread};

use super::*;

fn id_in(answer: &Value) -> String {
    reason(answer).split_once("`shellwarden allow ").unwrap().1.split('`').next().unwrap().into()
}

#[test]
fn an_approval_lets_that_call_through_once() {
    let home = Home::empty();
    assert_eq!(person(&home, &["allow"]), (false, "error: no call has been blocked\n".into()));
    let call = codex(&home, "reboot");
    let id = id_in(&answer(&home, &call));
    let (succeeded, told) = person(&home, &["allow"]);
    assert!(succeeded && told.contains("| reboot\n") && told.contains(&id) && told.contains("Allowed once"), "{told}");

    let elsewhere = with(call.clone(), "cwd", home.path());
    for other in [codex(&home, "reboot -f"), with(call.clone(), "session_id", "another"), elsewhere] {
        assert_eq!(decision(&answer(&home, &other)), "deny", "{other}");
    }
    assert_eq!(answer(&home, &with(call.clone(), "review_only", true)), Value::Null);
    assert_eq!(answer(&home, &call), Value::Null);
    assert_eq!(decision(&answer(&home, &call)), "deny");
}

#[test]
fn the_person_is_told_if_there_may_be_more_findings_than_are_shown() {
    for (count, may_be_more) in [(19, false), (20, true)] {
        let home = Home::empty();
        let command: String = (0..count).map(|number| format!("ssh web{number} reboot\n")).collect();
        assert_decides(&home, &command, "deny");
        assert_eq!(person(&home, &["allow"]).1.contains("there may be more"), may_be_more);
    }
}

#[test]
fn a_rehearsal_passes_only_the_call_that_was_approved() {
    let home = Home::empty();
    let rehearse = |command| answer(&home, &with(codex(&home, command), "review_only", true));
    answer(&home, &codex(&home, "reboot"));
    assert_eq!(decision(&rehearse("reboot")), "deny");
    person(&home, &["allow"]);
    assert_eq!([decision(&rehearse("reboot")), decision(&rehearse("poweroff"))], ["pass", "deny"]);
}

#[test]
fn an_approval_does_not_cover_what_the_call_has_since_come_to_do() {
    let home = Home::empty();
    write_user_policy(&home, "[[rule]]\nid = 'ship'\nmatch = 'ship'\nreason = 'No.'");
    home.write("job.sh", "ship\n");
    assert_decides(&home, "bash job.sh", "deny");
    person(&home, &["allow"]);
    home.write("job.sh", "ship\nreboot\n");
    assert_decides(&home, "bash job.sh", "deny");
}

#[test]
fn a_block_is_chosen_by_its_id_or_by_the_conversation() {
    let home = Home::empty();
    let calls = ["one", "two", "three"].map(|session| with(codex(&home, "reboot"), "session_id", session));
    let ids = calls.each_ref().map(|call| id_in(&answer(&home, call)));
    let allow_inside = |session| {
        home.command(crate::common::BINARY).arg("allow").env("CODEX_SESSION_ID", session).output().unwrap().status
    };
    assert!(person(&home, &["allow", &ids[0]]).0 && allow_inside("two").success());
    assert!(!person(&home, &["allow", "nosuch"]).0 && !allow_inside("four").success());
    assert_eq!(calls.map(|call| answer(&home, &call).is_null()), [true, true, false]);
}

#[test]
fn an_approval_lasts_ten_minutes() {
    let home = Home::empty();
    for (age, expected) in [(590, "pass"), (601, "deny"), (-3600, "deny")] {
        assert_decides(&home, "reboot", "deny");
        person(&home, &["allow"]);
        let path = home.state_folder().join("blocks.json");
        let mut stored: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let time = &mut stored["blocks"][0]["stage"]["approved-at"];
        *time = json!(time.as_i64().unwrap() - age);
        fs::write(path, stored.to_string()).unwrap();
        assert_decides(&home, "reboot", expected);
    }
}

#[test]
fn of_fifty_hooks_that_race_for_one_approval_one_wins() {
    let home = Home::empty();
    let call = codex(&home, "reboot");
    answer(&home, &call);
    person(&home, &["allow"]);
    let passes = thread::scope(|scope| {
        let racers: Vec<_> = (0..50).map(|_| scope.spawn(|| answer(&home, &call))).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).filter(|answer| decision(answer) != "deny").count()
    });
    assert_eq!(passes, 1);
    assert_eq!(logged(&home, &["--kind", "block"]).len(), 50);
}

#[test]
fn two_copies_of_the_hook_agree_on_prompts_and_approvals() {
    let home = Home::empty();
    let call = attended(&home, "reboot");
    let decisions = || answers_of_two_copies(&home, &call).map(|answer| decision(&answer).to_owned());
    assert_eq!([decisions(), decisions()], [["deny"; 2], ["ask"; 2]]);
    person(&home, &["allow"]);
    assert_eq!([decisions(), decisions()], [["pass"; 2], ["deny"; 2]]);
}

#[test]
fn a_call_that_was_let_through_does_not_become_the_last_block() {
    let home = Home::empty();
    let id = id_in(&answer(&home, &unattended(&home, "reboot")));
    assert_decides(&home, "poweroff", "deny");
    person(&home, &["allow", &id]);
    assert_decides(&home, "reboot", "pass");
    person(&home, &["allow"]);
    assert_decides(&home, "reboot", "deny");
    assert_decides(&home, "poweroff", "pass");
}

#[test]
fn a_repeat_raises_the_prompt_only_where_a_person_answers_it() {
    let home = Home::empty();
    let call = attended(&home, "reboot");
    let first = answer(&home, &call);
    assert!(reason(&first).contains("send the identical call again and the person will be asked"), "{first}");
    // After a refusal, the person is not asked again at once.
    assert_eq!([(); 2].map(|()| decision(&answer(&home, &call)).to_owned()), ["ask", "deny"]);
    answer(&home, &attended(&home, "poweroff"));
    assert_eq!(decision(&answer(&home, &call)), "deny");

    let in_mode = |mode| with(call.clone(), "permission_mode", mode);
    let skill = with(call.clone(), "hook_event_name", "PreSkillShellCommand");
    for call in [in_mode("bypassPermissions"), in_mode("dontAsk"), in_mode("auto"), skill, codex(&home, "reboot")] {
        for answer in [(); 2].map(|()| answer(&home, &call)) {
            assert!(decision(&answer) == "deny" && !reason(&answer).contains("will be asked"), "{call}");
        }
    }
}

#[test]
fn the_level_ask_blocks_where_nobody_can_be_asked() {
    let home = Home::empty();
    write_user_policy(&home, "[guards]\nreboot = 'ask'");
    assert_eq!(decision(&answer(&home, &attended(&home, "reboot"))), "ask");
    assert_eq!(decision(&answer(&home, &codex(&home, "reboot"))), "deny");
    assert_decides(&home, "reboot", "deny");
}

#[test]
fn the_agents_own_allow_cannot_be_approved_in_place_of_the_call() {
    let home = Home::empty();
    assert_decides(&home, "reboot", "deny");
    for _ in 0..2 {
        assert_eq!(decision(&answer(&home, &attended(&home, "shellwarden allow"))), "deny");
    }
    person(&home, &["allow"]);
    assert_decides(&home, "shellwarden allow", "deny");
    assert_decides(&home, "reboot", "pass");
}

#[test]
fn always_writes_an_exception_for_those_words_in_that_folder() {
    let home = Home::empty();
    let before = "# Mine\r\n[[rule]]\r\nid = 'ship'\r\nmatch = 'ship'\r\nreason = 'No.'";
    let path = write_user_policy(&home, before);
    let command = r#"ship 'a "b" *'"#;
    assert_decides(&home, command, "deny");
    assert!(person(&home, &["allow", "--always"]).0 && person(&home, &["allow", "--always"]).0);
    let after = fs::read_to_string(path).unwrap();
    assert!(after.starts_with(before) && after.matches("\r\n[[exception]]\r\n").count() == 1, "{after}");

    assert_decides(&home, command, "pass");
    assert_decides(&home, &format!("ls && {command}"), "pass");
    for other in ["ship", "{} more", "cd .. && {}", "{}; reboot"] {
        assert_decides(&home, &other.replace("{}", command), "deny");
    }
}

#[test]
fn always_leaves_a_file_that_it_would_garble() {
    let home = Home::empty();
    let (path, latin_1) = (write_user_policy(&home, ""), b"# caf\xe9\n");
    fs::write(&path, latin_1).unwrap();
    assert_decides(&home, "reboot", "deny");
    let (succeeded, told) = person(&home, &["allow", "--always"]);
    assert!(!succeeded && told.contains("not UTF-8"), "{told}");
    assert_eq!(fs::read(path).unwrap(), latin_1);
}

#[cfg(unix)]
#[test]
fn always_writes_through_a_link() {
    let home = Home::empty();
    let link = write_user_policy(&home, "");
    assert_decides(&home, "reboot", "deny");
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("../../dotfiles/policy.toml", &link).unwrap();
    assert!(reason(&answer(&home, &codex(&home, "ls"))).contains("(unjudged/policy)"));
    let id = logged(&home, &[])[0]["id"].as_str().unwrap().to_owned();
    assert!(person(&home, &["allow", &id, "--always"]).0 && link.is_symlink());
    assert_decides(&home, "reboot", "pass");
}

#[test]
fn always_keeps_to_the_machine() {
    let home = Home::empty();
    assert_decides(&home, "ssh vm1 sudo reboot", "deny");
    assert!(person(&home, &["allow", "--always"]).0);
    assert_decides(&home, "ssh vm1 sudo reboot", "pass");
    assert_decides(&home, "ssh web1 sudo reboot", "deny");
    assert_decides(&home, "sudo reboot", "deny");
}

#[test]
fn always_refuses_what_it_cannot_keep_narrow() {
    let home = Home::empty();
    let path = write_user_policy(&home, "[[rule]]\nid = 'ship'\nmatch = 'ship'\nreason = 'No.'");
    for (command, why) in [
        ("ship $(pick)", "only known when it runs"),
        ("ship <<< all", "its input"),
        ("eval eval eval eval eval eval eval eval ls", "could not be judged"),
        ("ship --token hunter2", "a secret"),
    ] {
        assert_decides(&home, command, "deny");
        let (succeeded, told) = person(&home, &["allow", "--always"]);
        assert!(!succeeded && told.contains(why), "{command}: {told}");
    }
    assert!(!fs::read_to_string(path).unwrap().contains("exception"));
}

#[test]
fn damaged_state_approves_nothing_and_is_replaced() {
    let home = Home::empty();
    assert_decides(&home, "reboot", "deny");
    person(&home, &["allow"]);
    fs::write(home.state_folder().join("blocks.json"), "{\"version\":1,\"blo").unwrap();
    assert_decides(&home, "reboot", "deny");
    person(&home, &["allow"]);
    assert_decides(&home, "reboot", "pass");
}

#[test]
fn every_finding_is_shown_with_its_command_however_long_the_call_is() {
    let home = Home::clean();
    let filler = "Some filler for the notes.\n".repeat(200);
    let reboots: String = (0..25).map(|number| format!("ssh web{number} reboot\n")).collect();
    let command = format!(
        "cat > n.md <<EOF\n{filler}EOF\n{reboots}psql shop -c 'DROP TABLE users'\ngit push --force origin main"
    );
    assert_decides(&home, &command, "deny");
    let (succeeded, told) = person(&home, &["allow"]);
    assert!(succeeded);
    for part in
        ["ssh web19", "there may be more", "`psql shop -c 'DROP TABLE users'`", "`git push --force origin main`"]
    {
        assert!(told.contains(part), "{part}: {told}");
    }
}
