//! Every case in `cases/`, through the library, or the hook for a tool's call. `CASES=git` keeps to the files whose names hold `git`.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use crate::common::Home;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use shellwarden::{Policy, Shell, check};

#[derive(Deserialize)]
struct Case {
    id: String,
    #[serde(default)]
    shell: Shell,
    #[serde(default)]
    command: String,
    /// In place of a command, with `{project}` for the project's path in its input.
    tool: Option<String>,
    #[serde(default)]
    tool_input: Value,
    expect: Option<String>,
    guard: Option<String>,
    /// Text that the reason must hold, and text that it must not.
    says: Option<String>,
    hides: Option<String>,
    repo: Option<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    setup: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

impl Case {
    fn is_dirty(&self) -> bool {
        self.repo.as_deref() == Some("dirty")
    }

    /// A home folder of its own, if the case changes the common one.
    fn own_home(&self) -> Option<Home> {
        if self.files.is_empty() && self.setup.is_none() && self.tool.is_none() {
            return None;
        }
        let home = if self.is_dirty() { Home::dirty() } else { Home::clean() };
        if !self.files.is_empty() {
            self.files.iter().for_each(|(name, text)| drop(home.write(name, text)));
            let names = shlex::try_join(self.files.keys().map(String::as_str)).unwrap();
            home.set_up(&format!("git add -f -- {names} && git commit -qm 'Add scripts' -- {names}"));
        }
        if let Some(setup) = &self.setup {
            home.set_up(setup);
        }
        Some(home)
    }

    /// The reason, if the case is blocked.
    fn judge(&self, home: &Home) -> Option<String> {
        let Some(tool) = &self.tool else {
            let mut context = home.context();
            context.environment.get_or_insert_default().extend(self.env.clone());
            return check(&self.command, self.shell, &Policy::default(), &context).message();
        };
        let project = home.project().display().to_string().replace('\\', "/");
        let input = serde_json::from_str(&self.tool_input.to_string().replace("{project}", &project)).unwrap();
        let answer = home.shellwarden(&["hook"], home.payload(tool, input).to_string()).stdout;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        answer["hookSpecificOutput"]["permissionDecisionReason"].as_str().map(String::from)
    }

    fn fault(&self, home: &Home) -> Option<String> {
        let reason = self.judge(home);
        // It starts `Blocked by shellwarden (GUARD/RULE)`.
        let guard = reason.as_ref().and_then(|reason| reason.split(['(', '/']).nth(1));
        let right = match self.expect.as_deref().unwrap_or("pass") {
            "pass" => guard.is_none(),
            "block" => guard.is_some() && (self.guard.is_none() || guard == self.guard.as_deref()),
            "either" => true,
            other => panic!("{}: `{other}` is no expectation", self.id),
        };
        let got = reason.clone().unwrap_or_else(|| "passed".into());
        let omits = self.says.as_ref().is_some_and(|wanted| !got.contains(wanted));
        let reveals = self.hides.as_ref().is_some_and(|hidden| got.contains(hidden));
        (!right || reveals || omits).then(|| format!("{}: {:?}\n    {}", self.id, self.command, got.replace('\n', " ")))
    }
}

#[test]
fn every_case_gets_its_verdict() {
    let wanted = env::var("CASES").unwrap_or_default();
    let mut cases: Vec<Case> = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if name.ends_with(".jsonl") && name.contains(&wanted) {
            let text = fs::read_to_string(entry.path()).unwrap();
            let read = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{name}: {error}: {line}"));
            cases.extend(text.lines().map(read).collect::<Vec<Case>>());
        }
    }
    assert!(!cases.is_empty());
    let (clean, dirty) = (Home::clean(), Home::dirty());
    let faults: Vec<String> = (cases.par_iter())
        .filter_map(|case| {
            case.fault(case.own_home().as_ref().unwrap_or(if case.is_dirty() { &dirty } else { &clean }))
        })
        .collect();
    assert!(faults.is_empty(), "{} of {} wrong:\n{}", faults.len(), cases.len(), faults.join("\n"));
}
