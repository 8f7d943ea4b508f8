//! Plays the agent's host: asks the hook, runs the command, and asks the hook again.

use std::fs;
use std::ops::Deref;

use serde_json::{Value, json};

use crate::common::{BINARY, Home, output_with_input};

pub const COMMIT: &str = "git commit -q --allow-empty -m";

pub struct Agent {
    home: Home,
    /// Added to the environment of the hook and of the command.
    pub variables: Vec<(&'static str, String)>,
}

/// The lines that the model is given after a command.
#[derive(Debug)]
pub struct Told {
    command: String,
    pub output: String,
    pub lines: Vec<String>,
    pub answer: Value,
}

impl Deref for Agent {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Agent {
    /// In a project that is level with its `origin`. The guards that would stop the writes under test are off.
    pub fn new() -> Self {
        let home = Home::clean();
        home.write("../.config/shellwarden/policy.toml", "[guards]\ngit = 'off'\ngh-body-file = 'off'\n");
        Self { home, variables: Vec::new() }
    }

    /// With a commit on `main` that is not pushed yet.
    pub fn ahead() -> Self {
        let agent = Self::new();
        agent.set_up(&format!("{COMMIT} Ours"));
        agent
    }

    /// With a commit to push, and an `origin` that refuses everything.
    pub fn refused() -> Self {
        let agent = Self::ahead();
        agent.server_hook("pre-receive", "exit 1");
        agent
    }

    pub fn server_hook(&self, name: &str, script: &str) {
        self.write(&format!("../.origin.git/hooks/{name}"), &format!("#!/bin/sh\n{script}\n"));
    }

    /// Someone else adds a commit to `origin`'s `main`.
    pub fn others_push(&self) {
        self.set_up(&format!(
            "rm -rf ../other; git clone -q ../.origin.git ../other; cd ../other
             echo $RANDOM > theirs; git add theirs; {COMMIT} Theirs; git push -q"
        ));
    }

    /// Puts a program ahead of the machine's own.
    pub fn install(&mut self, name: &str, script: &str) {
        self.write(&format!("../bin/{name}"), &format!("#!/bin/sh\n{script}\n"));
        self.variables.push(("PATH", format!("{}/bin:{}", self.path().display(), std::env::var("PATH").unwrap())));
    }

    pub fn id(&self, revision: &str) -> String {
        self.set_up(&format!("git rev-parse --short=7 {revision}")).trim().to_owned()
    }

    pub fn run(&self, command: &str) -> Told {
        self.start(command).finish(self)
    }

    /// Runs a command as Claude Code does, up to the point where the host would call the hook again.
    pub fn start(&self, command: &str) -> Running {
        let mut payload = self.payload("Bash", json!({ "command": command }));
        assert_eq!(self.hook(&payload), Value::Null, "{command}");
        let script = format!("trap 'pwd > ~/last-folder' EXIT\n{command}");
        let mut shell = self.command("bash");
        let ran = shell.envs(self.variables.clone()).args(["-c", &script]).output().unwrap();
        let (stdout, stderr) = (String::from_utf8_lossy(&ran.stdout), String::from_utf8_lossy(&ran.stderr));
        payload["cwd"] = fs::read_to_string(self.path().join("last-folder")).unwrap().trim().into();
        if ran.status.success() {
            payload["hook_event_name"] = "PostToolUse".into();
            payload["tool_response"] = json!({ "stdout": stdout, "stderr": stderr, "interrupted": false });
        } else {
            payload["hook_event_name"] = "PostToolUseFailure".into();
            payload["error"] = format!("Exit code {}\n{stdout}{stderr}", ran.status.code().unwrap()).into();
        }
        Running { payload, output: format!("{stdout}{stderr}") }
    }

    pub fn hook(&self, payload: &Value) -> Value {
        let mut hook = self.command(BINARY);
        let output = output_with_input(hook.envs(self.variables.clone()).arg("hook"), payload.to_string().as_bytes());
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() }
    }
}

pub struct Running {
    pub payload: Value,
    pub output: String,
}

impl Running {
    /// Reports the call as Codex does: with no exit status.
    pub fn without_status(mut self) -> Self {
        let fields = self.payload.as_object_mut().unwrap();
        fields.retain(|key, _| !matches!(key.as_str(), "prompt_id" | "error"));
        fields.insert("turn_id".into(), "turn-1".into());
        fields.insert("hook_event_name".into(), "PostToolUse".into());
        fields.insert("tool_response".into(), self.output.as_str().into());
        self
    }

    pub fn finish(self, agent: &Agent) -> Told {
        let answer = agent.hook(&self.payload);
        let context = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default();
        let lines = context.lines().map(str::to_owned).collect();
        Told { command: self.payload["tool_input"]["command"].to_string(), output: self.output, lines, answer }
    }
}

impl Told {
    /// Asserts the word that each line starts with.
    #[track_caller]
    pub fn is(&self, words: &[&str]) -> &Self {
        let word = |line| str::strip_prefix(line, "readback ")?.split(':').next();
        let found: Vec<_> = self.lines.iter().map(|line| word(line).unwrap_or(line)).collect();
        assert_eq!(found, words, "{}\n{}{:#?}", self.command, self.output, self.lines);
        self
    }

    #[track_caller]
    fn one(&self, word: &str, text: &str) -> &Self {
        assert!(self.is(&[word]).lines[0].contains(text), "{}: no {text:?} in {:?}", self.command, self.lines[0]);
        self
    }

    #[track_caller]
    pub fn ok(&self, text: &str) -> &Self {
        self.one("ok", text)
    }

    #[track_caller]
    pub fn mismatch(&self, text: &str) -> &Self {
        self.one("MISMATCH", text)
    }

    #[track_caller]
    pub fn unverified(&self, text: &str) -> &Self {
        self.one("unverified", text)
    }

    #[track_caller]
    pub fn nothing(&self) {
        self.is(&[]);
    }
}
