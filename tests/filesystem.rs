//! What the `filesystem` guard says, and how it looks. `cases/filesystem.jsonl` holds its verdicts.

use std::time::{Duration, Instant};

use crate::common::Home;
use shellwarden::{Context, Policy, Shell, Verdict, check};

fn judge(command: &str, context: &Context) -> Verdict {
    check(command, Shell::Bash, &Policy::default(), context)
}

#[test]
fn each_block_names_what_is_at_stake() {
    let home = Home::dirty();
    home.write("my drafts/it's.md", "draft\n");
    home.write("-odd/a.md", "draft\n");
    (1..8).for_each(|number| drop(home.write(&format!("many/{number}"), "x")));
    home.write("../notes/a.md", "note\n");
    for (command, loss) in [
        ("rm -rf src", "src/app.py has uncommitted edits."),
        ("rm -f *.txt", "notes.txt was never committed."),
        ("rm -rf my*", "my drafts/it's.md was never committed."),
        ("rm -rf -- -odd", "-odd/a.md was never committed."),
        ("rm -rf ~/notes", "~/notes/a.md is in no repository."),
        ("rm -rf many", "many/1, many/2, many/3 and 4 more were never committed."),
        ("rm .env", "What .env holds is nowhere else."),
        ("echo A=1 > .env", "What .env holds is nowhere else."),
    ] {
        let verdict = home.check(command);
        let [finding] = &verdict.findings[..] else { panic!("{command}: {:?}", verdict.message()) };
        assert!(finding.reason.ends_with(loss), "{command}: {}", finding.reason);
    }
}

#[cfg(unix)]
#[test]
fn the_way_past_a_secret_leaves_nothing_for_git_to_add() {
    let home = Home::clean();
    let verdict = home.check("cd src && rm ../.env");
    let way = verdict.findings[0].instead.rsplit('`').nth(1).unwrap();
    assert_eq!(home.check(&format!("{way} && echo A=1 > .env")).message(), None, "{way}");
    let left =
        home.set_up(&format!("mkdir ~/aside; export TMPDIR=~/aside; ({way}) >&2; git status -s; cat ~/aside/*/.env"));
    assert_eq!(left, "TOKEN=example\n");
}

#[test]
fn the_worktree_that_the_agent_works_in_is_the_project() {
    let home = Home::clean();
    home.set_up("git worktree add -q ../tree");
    let inside = Context { cwd: home.path().join("tree"), ..home.context() };
    for command in ["git worktree remove .", "cd ../project && git worktree remove --force ../tree"] {
        assert_eq!(judge(command, &inside).findings[0].name(), "filesystem/project", "{command}");
    }
    assert!(!home.check("git worktree remove ../tree").blocks());
}

#[test]
fn an_empty_variable_is_named() {
    let message = Home::clean().check(r#"rm -rf "$STAGE"/*"#).message().unwrap();
    assert!(message.contains("Nothing sets $STAGE") && message.contains("`${STAGE:?}`"), "{message}");
}

#[cfg(unix)]
#[test]
fn a_project_outranks_the_temporary_folder_that_it_lies_in() {
    let (home, temporary) = (Home::clean(), tempfile::tempdir().unwrap());
    let project = temporary.path().join("app");
    home.set_up(&format!("git clone -q . {0} && echo edit > {0}/src/app.py", project.display()));
    assert!(!home.check(&format!("rm -rf {}", project.display())).blocks());
    let inside = Context { cwd: project, ..home.context() };
    for command in ["rm -rf src", "rm -rf ../app", "rm -rf ..", "rm -rf ../*"] {
        assert!(judge(command, &inside).blocks(), "{command}");
    }
    assert!(!judge("rm -rf ../other", &inside).blocks());
}

#[test]
fn a_look_that_runs_out_of_time_blocks_and_dependencies_need_none() {
    let home = Home::clean();
    // Looks end a second before the verdict is due, so here they have no time at all.
    let hurried = || Context { deadline: Instant::now() + Duration::from_millis(990), ..home.context() };
    let message = judge("rm -rf src", &hurried()).message().unwrap();
    assert!(message.contains("(filesystem/unsaved)") && message.contains("may be work to lose"), "{message}");
    assert_eq!(judge("rm -rf node_modules; find / -name '*.pyc' -delete", &hurried()).message(), None);
}

#[test]
fn a_repository_that_git_cannot_read_may_hold_work() {
    let home = Home::clean();
    home.write(".git/index", "damaged");
    assert!(home.check("rm -rf src").message().unwrap().contains("may be work to lose"));
}

#[test]
fn what_cannot_be_looked_at_in_a_very_long_command_is_blocked() {
    let home = Home::clean();
    let mut context = home.context();
    context.deadline += Duration::from_secs(600);
    let start = "git commit -am x; git checkout -- README.md\n".repeat(1500) + "rm -rf src\n";
    let end = "rm -rf absent; git reset --hard; git push --force-with-lease --force-if-includes";
    let findings = judge(&format!("{start}{end}"), &context).findings;
    assert!(findings[0].reason.contains("too many steps"), "{}", findings[0].reason);
    let mut names: Vec<_> = findings.iter().map(|finding| finding.name()).collect();
    names.dedup();
    let last = ["filesystem/unsaved", "git/reset", "git/default-branch", "secrets/push"];
    assert!(names.ends_with(&last.map(String::from)), "{names:?}");
    assert!(findings.iter().all(|finding| !finding.command.contains("absent")));
}

#[test]
fn a_loop_over_thousands_of_committed_files_passes() {
    let home = Home::clean();
    home.set_up("mkdir data; for n in $(seq 4000); do echo $n > data/$n; done; git add data; git commit -qm Data");
    let mut context = home.context();
    context.deadline += Duration::from_secs(600);
    assert_eq!(judge("for f in data/*; do rm \"$f\"; done", &context).message(), None);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, FUSE and exfat-fuse"]
fn a_disk_that_ignores_case_is_read_as_it_spells_its_names() {
    let home = Home::clean();
    let verdicts = home.set_up(&format!(
        "cd; truncate -s 32M image; mkfs.exfat image >&2; mkdir disk; device=$(losetup --find --show image)
        trap 'cd; umount disk; losetup --detach $device' EXIT; mount.exfat-fuse $device disk >&2
        cd disk; git init -q; mkdir -p photos/raw kept; echo a > kept/a; git add kept; git commit -qm Keep; echo b > photos/raw/b
        for name in Photos PHOTOS/raw photos/RAW Kept; do {} check \"rm -rf $name\" >&2 && echo passes || echo blocks; done",
        crate::common::BINARY
    ));
    assert_eq!(verdicts, "blocks\nblocks\nblocks\npasses\n");
}

#[test]
fn brackets_without_end_in_a_find_still_get_a_verdict() {
    let home = Home::dirty();
    assert!(home.check(&format!("find . {}-name '*.txt' -delete", "'(' ".repeat(50_000))).blocks());
}
