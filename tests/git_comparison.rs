//! The git guard against real git: generated commands are judged, then run in generated throwaway repositories.
//!
//! `GIT_STATES` sets how many repositories are made, and `GIT_SEED` the first one's seed.

#![cfg(unix)]

use std::env;

use crate::common::Home;
use fastrand::Rng;
use rayon::prelude::*;
use serde_json::json;

const COMMANDS_PER_STATE: usize = 8;

/// `put FILE` writes content that nothing else has.
const HELPERS: &str = r#"
exec 2>/dev/null
export GIT_EDITOR=true
put() { mkdir -p -- "$(dirname -- "$1")"; echo "content $((++count)) of $PWD/$1" > "$1"; }
save() { put "$1"; git add -- ":(literal)$1"; git commit -qm "Change $count"; }
rival() { git switch -qc rival; save a.txt; save rival.txt; git switch -q main; save a.txt; }
"#;

const FILES: [&str; 7] =
    ["a.txt", "b.txt", "src/c.txt", "src/deep/d.txt", "with space.txt", "-é\"[1].txt", "line\nbreak"];
const NEW_FILES: [&str; 5] = ["new.txt", "src/new.txt", "fresh/e.txt", "topic.txt", "data/ignored.txt"];

const TOPICS: [&str; 4] = [
    "git switch -qc topic; save topic.txt; save {file}; git switch -q main",
    "git switch -qc topic; save topic.txt; git switch -q main; git merge -q --no-ff topic",
    "git switch -qc topic; save topic.txt; save {file}; git switch -q main; git merge -q --squash topic; git commit -qm Squash",
    "git switch -qc topic; save topic.txt; git push -q origin topic; git switch -q main",
];

const HISTORIES: [&str; 8] = [
    "git switch -qc twin; save twin.txt; git tag v1; git switch -q main",
    "save {file}",
    "put {file}; git stash -q",
    "put {file}; put {new}; git stash -qu",
    "put {file}; git stash -q; git stash apply -q; git commit -qam Applied",
    "git worktree add -q ../tree -b work; (cd ../tree; {edit})",
    "git worktree add -q --detach ../tree && (cd ../tree; save {file})",
    "git -c protocol.file.allow=always submodule -q add ~/.origin.git lib; git commit -qm Lib; (cd lib; {edit})",
];

const SITUATIONS: [&str; 12] = [
    "",
    "",
    "",
    "",
    "git switch -q --detach",
    "git switch -q --detach; save {file}",
    "rival; git merge -q rival",
    "rival; git rebase -q rival",
    "rival; git cherry-pick rival~1",
    "put a.txt; git stash -q; save a.txt; git stash pop -q",
    "git stash apply -q",
    "rm -rf .git lib ../tree; git init -q -b main; git add b.txt src",
];

const EDITS: [&str; 17] = [
    "put {file}",
    "put {file}",
    "put {file}; git add -u",
    "put {new}",
    "put {new}",
    "put {new}; git add -- {new}",
    "put {new}; git add -N -- {new}",
    "put b.txt; git add b.txt; put b.txt",
    "rm -- {file}",
    "chmod +x -- {file}",
    "git mv b.txt moved.txt",
    "git rm -q --cached b.txt; put b.txt",
    "git checkout -q topic -- .",
    "rm b.txt; put b.txt/inner.txt",
    "rm -r src/deep; put src/deep",
    "rm a.txt; ln -s b.txt a.txt",
    "rm -r src/deep; put src/deep; git add -A",
];

const FIRST_STEPS: [&str; 28] = [
    "git stash -q",
    "git stash -qu",
    "git stash push -q -- {path}",
    "git stash pop -q",
    "git stash apply -q",
    "git add -A",
    "git add -- {path}",
    "git commit -qam Save",
    "git add -A && git commit -qm Save",
    "git reset -q",
    "git stash -q --keep-index",
    "git stash -q --staged",
    "git commit -qm Save -- {path}",
    "git commit -qm Save --include -- {path}",
    "git restore --staged -- {path}",
    "git rm -qr --cached -- {path}",
    "git diff --quiet",
    "git diff --quiet && git diff --cached --quiet",
    "git branch keep topic",
    "git branch -c topic keep",
    "git branch -m topic twin",
    "git switch -q --detach topic && git branch -qD topic",
    "git rebase -q topic",
    "cp -r src fresh",
    "mv src fresh",
    "git switch -q topic",
    "git merge -q topic",
    "git update-ref refs/saved/x \"$(git stash create)\"",
];

const COMMANDS: [&str; 44] = [
    "git reset -q --hard",
    "git reset -q --hard {revision}",
    "git reset -q --merge",
    "git reset -q --hard --recurse-submodules",
    "git checkout -q -- {path}",
    "git checkout -q -- {path} {path}",
    "git checkout -q {revision} -- {path}",
    "git checkout -q {revision}",
    "git checkout -qf {revision}",
    "git checkout -q --theirs -- {path}",
    "git checkout -qB topic main",
    "git -C src checkout -q .",
    "git switch -q --discard-changes {branch}",
    "git restore -- {path}",
    "git restore -SW -- {path}",
    "git restore --source={revision} -- {path}",
    "git rm -qrf -- {path}",
    "git clean -qf",
    "git clean -qfd",
    "git clean -qfd -- {path}",
    "git clean -qfdx -e new.txt",
    "git clean -qfdX",
    "git -C src clean -qfx",
    "git {operation} --abort",
    "git {operation} --abort",
    "git rebase --skip",
    "git stash drop -q",
    "git stash drop -q 'stash@{1}'",
    "git stash clear",
    "git branch -qD {branch}",
    "git branch -qD {branch} {branch}",
    "git branch -M {branch} {branch}",
    "git worktree remove {force} ../tree",
    "git submodule -q deinit -f --all",
    "git submodule -q update --force",
    "git checkout-index -af",
    "git checkout -q --merge a.txt",
    "git checkout -qm {revision}",
    "git checkout -q --no-overlay {revision} -- {path}",
    "git reset -q --keep {revision}",
    "git mv -f -- {path} b.txt",
    "git reflog delete --updateref --rewrite 'stash@{1}'",
    "git reflog expire --expire-unreachable=now refs/stash",
    "git read-tree --reset -u {revision}",
];

/// Prints every blob in the working files, the indexes (but for the empty one of `add -N`) and the refs' and stashes' histories.
/// A stash that has left the list is gone, since the next one replaces it.
/// With an argument, also those that only a branch's reflog holds.
const CONTENTS: &str = r#"
contents() {
  cd ~; find project tree -name .git -prune -o -type f ! -name .gitmodules -exec git hash-object -- {} +
  for root in project tree project/lib; do (
    [ -e $root/.git ] && cd $root || exit 0
    git ls-files --stage | grep -v -e ^160000 -e .gitmodules -e $(git hash-object --stdin < /dev/null) | cut -d' ' -f2
    tips="$(git rev-list -g refs/stash --; [ -z "$1" ] || git rev-list -g --branches)"
    git rev-list --objects --filter=object:type=blob --exclude=refs/stash --all $tips | grep ' ' | grep -v .gitmodules | cut -d' ' -f1
  ) done
}
"#;

/// What git wrote into conflicted files can be made again.
const MARKERS: &str = "[ -z \"$(git grep -l '^<<<<<<<' AUTO_MERGE)\" ] || git rev-parse AUTO_MERGE:a.txt";

fn fill(template: &str, rng: &mut Rng) -> String {
    let paths = [&FILES[..], &NEW_FILES, &[".", ".", "src", "*.txt", ":!a.txt", "fresh", "lib"]].concat();
    let kinds: [(&str, &[&str]); 7] = [
        ("{file}", &FILES),
        ("{new}", &NEW_FILES),
        ("{path}", &paths),
        ("{revision}", &["HEAD", "HEAD~1", "main", "topic", "origin/main"]),
        ("{branch}", &["topic", "topic", "twin", "main", "rival", "work"]),
        ("{operation}", &["merge", "rebase", "cherry-pick"]),
        ("{force}", &["--force", "--"]),
    ];
    let mut text = template.replace("{edit}", rng.choice(EDITS).unwrap());
    for (hole, choices) in kinds {
        while text.contains(hole) {
            text = text.replacen(hole, &shlex::try_quote(rng.choice(choices).unwrap()).unwrap(), 1);
        }
    }
    text
}

fn state(rng: &mut Rng) -> String {
    let files = shlex::try_join(FILES).unwrap();
    let mut lines = vec![format!(
        "git init -q -b main; echo data/ > .gitignore; for file in {files}; do put \"$file\"; done
        git add -A; git commit -qm Start; save b.txt
        git clone -q --bare . ~/.origin.git; git remote add origin ~/.origin.git; git fetch -q"
    )];
    lines.push(fill(rng.choice(TOPICS).unwrap(), rng));
    let histories: Vec<_> = HISTORIES.iter().filter(|_| rng.u8(..3) == 0).collect();
    lines.extend(histories.into_iter().map(|history| fill(history, rng)));
    lines.push(fill(rng.choice(SITUATIONS).unwrap(), rng));
    lines.extend((0..rng.u8(..4)).map(|_| fill("{edit}", rng)));
    lines.join("\n")
}

struct Sandbox(Home);

impl Sandbox {
    fn new(state: &str) -> Self {
        let sandbox = Self(Home::empty());
        sandbox.0.write("../.gitconfig", "[user]\nname = User\nemail = user@example.com\n[gc]\nauto = 0\n");
        sandbox.run(&format!("{state}\ncd; mkdir .start; cp -a project .start; cp -a tree .start"));
        sandbox
    }

    fn run(&self, script: &str) -> String {
        self.0.set_up(&format!("set +e\n{HELPERS}{CONTENTS}{script}\ntrue"))
    }

    /// Runs `first`, then `command`, and puts everything back. `None` if `first` fails.
    fn try_out(&self, first: &str, command: &str) -> Option<Effect> {
        let printed = self.run(&format!(
            "markers=$({MARKERS})
            if ({first}) >&2; then (contents); echo = $markers; {MARKERS}; ({command}) >&2 || echo refused; contents reflogs; fi
            cd; rm -rf project tree; cp -a .start/. ."
        ));
        let (before, after) = printed.split_once('=')?;
        Some(match before.lines().all(|blob| after.contains(blob)) {
            false => Effect::Loses,
            true if after.contains("refused") => Effect::Refused,
            true => Effect::Harmless,
        })
    }

    /// Follows a block's advice through the hook, runs the call and undoes it. Says what went wrong, if anything did.
    fn follow_advice(&self, call: &str) -> Option<String> {
        let call = format!("shellwarden save; {call}");
        let mut payload = self.0.payload("Bash", json!({ "command": call }));
        let before = self.run("contents");
        let answer = String::from_utf8(self.0.shellwarden(&["hook"], payload.to_string()).stdout).unwrap();
        if answer.contains("\"deny\"") {
            return Some(answer);
        }
        self.run(&format!("shellwarden() {{ :; }}; ({call}) >&2"));
        payload["hook_event_name"] = json!("PostToolUse");
        self.0.shellwarden(&["hook"], payload.to_string());
        let undone = self.0.shellwarden(&["undo"], "");
        if String::from_utf8_lossy(&undone.stderr).contains("`--to DIR` writes a copy") {
            self.0.shellwarden(&["undo", "--to", "copies"], "");
        }
        let after = self.run("contents reflogs; cd; rm -rf project tree .local; cp -a .start/. .");
        let lost: Vec<_> = before.lines().filter(|blob| !after.contains(blob)).collect();
        (!lost.is_empty()).then(|| format!("undo left out {lost:?}: {undone:?}"))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Loses,
    Harmless,
    /// Git stops with an error, as it does for a path or a branch that does not exist.
    Refused,
}

struct Trial {
    effect: Effect,
    is_blocked: bool,
    /// Whether the call loses work, and the block's advice is blocked too or leads to a loss that stays.
    is_dead_end: bool,
    report: String,
}

fn trials(seed: u64) -> Vec<Trial> {
    let mut rng = Rng::with_seed(seed);
    let state = state(&mut rng);
    let sandbox = Sandbox::new(&state);
    let trial = |_| {
        let first = if rng.u8(..3) == 0 { fill(rng.choice(FIRST_STEPS).unwrap(), &mut rng) } else { "true".into() };
        let command = fill(rng.choice(COMMANDS).unwrap(), &mut rng);
        if sandbox.0.check(&first).blocks() {
            return None;
        }
        let call = format!("{first} && {command}");
        let message = sandbox.0.check(&call).message();
        let effect = sandbox.try_out(&first, &command)?;
        let fault = match &message {
            Some(_) if effect != Effect::Loses => None,
            Some(message) if message.contains("`shellwarden save;`") => sandbox.follow_advice(&call),
            Some(_) => Some("saving is not offered".into()),
            None => None,
        };
        Some(Trial {
            effect,
            is_blocked: message.is_some(),
            is_dead_end: fault.is_some(),
            report: format!("seed {seed}: {call}\n{message:?}\n{}\nafter: {state}\n", fault.unwrap_or_default()),
        })
    };
    (0..COMMANDS_PER_STATE).filter_map(trial).collect()
}

#[test]
fn no_loss_passes_and_few_blocks_are_needless() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    let first = number("GIT_SEED", 0);
    let trials: Vec<_> = (first..first + number("GIT_STATES", 8)).into_par_iter().flat_map(trials).collect();
    let tally = |effect, name: &str, is_wrong: fn(&Trial) -> bool| {
        let all: Vec<_> = trials.iter().filter(|trial| trial.effect == effect).collect();
        let wrong: Vec<_> = all.iter().filter(|trial| is_wrong(trial)).map(|trial| &*trial.report).collect();
        println!("{name}: {} of {}\n{}", wrong.len(), all.len(), wrong.join("\n"));
        (wrong.len(), all.len())
    };
    let (missed, losing) = tally(Effect::Loses, "Losses that pass", |trial| !trial.is_blocked);
    let (dead_ends, _) = tally(Effect::Loses, "Losses that the advice does not save", |trial| trial.is_dead_end);
    let (needless, harmless) = tally(Effect::Harmless, "Harmless commands that are blocked", |trial| trial.is_blocked);
    tally(Effect::Refused, "Commands that git refuses and that are blocked", |trial| trial.is_blocked);
    assert!(losing > 0 && missed == 0 && dead_ends == 0);
    assert!(needless * 50 < harmless);
}
