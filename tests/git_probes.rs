//! A look at a repository starts none of its programs, changes nothing, and is made only when a rule needs it.

#![cfg(unix)]

use std::fs;

use crate::common::Home;
use shellwarden::{Policy, Shell, Verdict, check};

/// Between them, these take every kind of look.
const COMMANDS: [&str; 10] = [
    "git reset --hard --recurse-submodules spike",
    "git checkout spike -- .",
    "git clean -fdx",
    "git stash drop",
    "git stash pop && git restore .",
    "git branch -D spike",
    "git submodule deinit -f --all",
    "git push --force-with-lease=review:spike origin merged:review",
    "git reflog expire --expire=now --all",
    "rm -rf src lib",
];

const TRAPS: &str = r#"
git -c protocol.file.allow=always submodule -q add ~/.origin.git lib
git commit -qm Lib lib .gitmodules
echo 'Edited' >> README.md && git commit -qm 'Touch what the stash touches' README.md
echo 'app = 9' > lib/src/app.py
trap_in() {
  for key in core.fsmonitor core.pager pager.status core.sshCommand core.alternateRefsCommand credential.helper \
    diff.external gpg.program "diff.$1.textconv" "diff.$1.command" "merge.$1.driver" "filter.$1.clean" "filter.$1.smudge"
  do git config "$key" "$HOME/marker"; done
  git config "filter.$1.required" true
  git config log.showSignature true
  git config status.submoduleSummary true
  echo "* filter=$1 diff=$1 merge=$1" > "$(git rev-parse --git-path info/attributes)"
  for hook in post-index-change reference-transaction; do cp ~/marker "$(git rev-parse --git-path hooks)/$hook"; done
  touch -t 200001010000 README.md src/util.py
}
(cd lib && trap_in inner)
trap_in Outer.name"#;

fn with_marker(home: Home) -> Home {
    home.write("../marker", "#!/bin/sh\necho \"$@\" >> \"$HOME/ran\"\ncat\n");
    home
}

fn has_run(home: &Home) -> bool {
    home.path().join("ran").exists()
}

fn is_unseen(verdict: &Verdict) -> bool {
    verdict.blocks() && verdict.message().unwrap().contains("cannot be seen")
}

#[test]
fn no_program_of_the_repository_runs_and_nothing_is_written() {
    let home = with_marker(Home::dirty());
    home.set_up(TRAPS);
    let listing = "find . -type f -exec cksum {} + | sort";
    let before = home.set_up(listing);
    for command in COMMANDS {
        let verdict = home.check(command);
        assert!(verdict.blocks() && !is_unseen(&verdict), "{command}: {:?}", verdict.message());
        assert!(!has_run(&home), "{command}");
    }
    assert_eq!(home.set_up(listing), before);

    home.set_up("git -c core.fsmonitor= status < /dev/null");
    assert!(has_run(&home), "the traps work on plain git");
}

#[test]
fn a_filter_that_cannot_be_switched_off_ends_the_look() {
    let home = with_marker(Home::clean());
    home.set_up("git config 'filter.a=b.clean' ~/marker; echo '* filter=a=b' > .git/info/attributes; touch -t 200001010000 src/*");
    assert!(is_unseen(&home.check("git reset --hard")));
    assert!(!has_run(&home));
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let home = with_marker(Home::dirty());
    home.set_up(
        "git config core.repositoryFormatVersion 1; git config extensions.partialClone origin
        git config remote.origin.promisor true; git config remote.origin.uploadPack ~/marker
        tree=$(git rev-parse spike^{tree}); rm -f .git/objects/${tree:0:2}/${tree:2}",
    );
    assert!(home.check("git reset --hard spike").blocks());
    assert!(!has_run(&home));
}

#[test]
fn a_held_lock_does_not_stop_a_look() {
    let home = Home::clean();
    home.write(".git/index.lock", "");
    assert!(!home.check("git reset --hard").blocks());
}

#[test]
fn a_broken_repository_may_have_work() {
    let home = Home::clean();
    home.write(".git/index", "damaged");
    assert!(is_unseen(&home.check("git reset --hard")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf_8_still_counts() {
    let home = Home::clean();
    home.set_up(r"echo 1 > $'\xe9'; git add -A; git commit -qm Add; echo 2 > $'\xe9'; echo 3 > $'src/\xe9'");
    assert!(home.check("git checkout .").blocks());
    assert!(home.check("git clean -f").blocks());
}

#[test]
fn git_is_not_taken_from_a_relative_folder() {
    let home = Home::dirty();
    home.write("../bin/git", "#!/bin/sh\necho >> \"$HOME/ran\"\n");
    let to_root = "../".repeat(std::env::current_dir().unwrap().components().count());
    let mut context = home.context();
    context.environment.as_mut().unwrap().insert("PATH".into(), format!("{to_root}{}/bin", home.path().display()));
    assert!(is_unseen(&check("git reset --hard", Shell::Bash, &Policy::default(), &context)));
    assert!(!has_run(&home));
}

/// The subcommands with which git is started while the command is judged.
fn probes(home: &Home, command: &str) -> Vec<String> {
    let git = which::which("git").unwrap();
    home.write("../bin/git", &format!("#!/bin/sh\necho \"$*\" >> \"$HOME/probes\"\nexec '{}' \"$@\"\n", git.display()));
    let log = home.write("../probes", "");
    let mut context = home.context();
    context.environment.as_mut().unwrap().insert("PATH".into(), home.path().join("bin").display().to_string());
    check(command, Shell::Bash, &Policy::default(), &context);
    let subcommand = |line: &str| {
        line.split(' ')
            .find(|word| word.chars().all(|it| it.is_ascii_lowercase() || it == '-') && !word.starts_with('-'))
            .map(str::to_owned)
    };
    fs::read_to_string(log).unwrap().lines().filter_map(subcommand).collect()
}

#[test]
fn everyday_commands_start_no_git() {
    let home = Home::dirty();
    for command in [
        "git status && git diff && git log -3",
        "git add -A",
        "git checkout merged && git pull",
        "git switch -c fix",
        "git reset HEAD~1 && git restore --staged .",
        "git branch -d merged",
        "git stash && git stash pop",
    ] {
        assert_eq!(probes(&home, command), [""; 0], "{command}");
    }
}

#[test]
fn a_commit_and_a_push_start_git_only_to_search_for_secrets() {
    let home = Home::dirty();
    for (command, started) in [
        ("git commit -m x", &["diff-index"][..]),
        ("git commit -am x && git checkout merged", &["config", "diff-index"]),
        (
            "git add -A && git commit -m x && git push -u origin HEAD",
            &["config", "diff-index", "ls-files", "for-each-ref"],
        ),
    ] {
        assert_eq!(probes(&home, command), started, "{command}");
    }
}

#[test]
fn a_clean_tree_takes_one_status_and_one_look_at_the_index() {
    assert_eq!(
        probes(&Home::clean(), "git stash -u && git reset --hard && git clean -fd"),
        ["config", "status", "ls-files"]
    );
}
