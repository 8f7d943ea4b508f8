//! What a host sends to its hook.

use std::borrow::Cow;
use std::env;
use std::path::PathBuf;

use super::answer::{Event, Form};
use super::call;
use super::json::{self, Object};
use super::result::{self, Rewritten};
use crate::agents::protocol::{Masks, Protocol, Quirk, Sign, Tool};
use crate::agents::{self, Host};
use crate::judge::Call;
use crate::limits::Unjudged;
use crate::state;
use crate::syntax::Shell;
use crate::world::{Context, Masking};

pub struct Payload<'a> {
    /// How to answer, as far as even a broken payload tells.
    pub form: Form,
    /// Whether the payload showed its host's signs.
    is_recognised: bool,
    fields: Object<'a>,
    fault: Option<serde_json::Error>,
}

/// A tool that the host's description does not have, such as an MCP server's.
pub struct OtherTool<'a> {
    pub name: Cow<'a, str>,
    /// JSON.
    pub arguments: Cow<'a, str>,
}

impl<'a> Payload<'a> {
    pub fn read(json: &'a str) -> Self {
        let (fields, outcome) = Object::read(json);
        let shows = |signs: &&[Sign]| signs.iter().all(|sign| shows(&fields, sign));
        let host = agents::ALL.iter().find(|host| host.protocol.signs.iter().any(shows));
        let form = form(host.unwrap_or(&&agents::CLAUDE), &fields, outcome.is_ok());
        Self { form, is_recognised: host.is_some(), fields, fault: outcome.err() }
    }

    /// `None` for a tool that is not known to run a command or change a file.
    pub fn call(&self, shell: Shell) -> Result<Option<Call>, Unjudged> {
        if let Some(fault) = &self.fault {
            return Err(Unjudged::Payload(format!("the host's payload is not a JSON object ({fault})")));
        }
        let tool = self.tool().ok_or_else(|| Unjudged::Payload("the host's payload names no tool".into()))?;
        call::read(self.protocol(), &tool, &self.input(), shell)
    }

    pub fn other_tool(&self) -> Option<OtherTool<'a>> {
        let name = self.tool().filter(|name| self.protocol().tool(name).is_none())?;
        Some(OtherTool { name, arguments: self.input() })
    }

    pub fn context(&self) -> Context {
        let mut cwd = match self.cwd() {
            Some(cwd) if cwd.has_root() => cwd,
            relative => self.named_project().unwrap_or_else(current_folder).join(relative.unwrap_or_default()),
        };
        if let Some(folder) = self.named_folder()
            && !self.is_mcp()
            && !(self.protocol().has(Quirk::CwdIsTheCalls) && cwd.ends_with(&folder))
            && self.fields.text(&["cwd"]).as_deref() != Some(&folder)
        {
            cwd.push(folder);
        }
        let mut context = Context::new(cwd.components().as_path());
        context.conversation = Some(self.session().into_owned()).filter(|id| !id.is_empty());
        context.uses_login_shell = self.protocol().has(Quirk::LoginShell);
        context.masking = self.masking();
        context.unhooked_input = self.protocol().has(Quirk::UnhookedInput) && !self.is_mcp();
        context
    }

    /// Whether the command starts wherever the last one has left the terminal, which the host does not tell.
    pub fn uses_lasting_terminal(&self) -> bool {
        self.protocol().has(Quirk::LastingTerminal)
            && self.tool().is_some_and(|name| matches!(self.protocol().tool(&name), Some(Tool::Shell)))
            && self.named_folder().is_none()
    }

    /// The folder that the agent was started in. Where the host does not tell, it is the one that the agent is in.
    pub fn project(&self) -> PathBuf {
        self.named_project().unwrap_or_else(|| current_folder().join(self.cwd().unwrap_or_default()))
    }

    /// The conversation, which subagents share with their parent.
    pub fn session(&self) -> Cow<'a, str> {
        self.fields.text(self.protocol().fields.session).unwrap_or_default()
    }

    /// Whether the host gives each call an id.
    pub fn has_call_id(&self) -> bool {
        self.fields.has(self.protocol().fields.call)
    }

    /// What the events before and after one call have in common: its id, or else a digest of the call.
    pub fn call_id(&self) -> Cow<'a, str> {
        self.fields.text(self.protocol().fields.call).unwrap_or_else(|| self.call_digest().into())
    }

    /// The same for the same call, under whichever name the host has sent its tool.
    pub fn call_digest(&self) -> String {
        match self.call(Shell::Bash) {
            Ok(Some(call)) => state::digest(&[&call.fingerprint()]),
            _ => state::digest(&[&self.tool().unwrap_or_default(), &self.input()]),
        }
    }

    /// Which of the hook's registrations started this process, where a host's run the same call independently.
    pub fn copy(&self) -> String {
        if self.may_come_twice() {
            String::new()
        } else if let Some(file) = self.fields.text(&["plugin_file"]) {
            file.into()
        } else if env::var_os("CLAUDE_PLUGIN_ROOT").is_some() {
            "plugin".into()
        } else {
            env::args_os().next().unwrap_or_default().to_string_lossy().into()
        }
    }

    /// Whether the host may send this call through its own settings and again through Claude Code's.
    pub fn may_come_twice(&self) -> bool {
        self.protocol().has(Quirk::RunsClaudesHooks)
    }

    /// Whether `ask` is known to raise a prompt that a person answers. Codex would run the command instead.
    pub fn can_ask(&self) -> bool {
        let is_attended = |mode: Cow<str>| self.protocol().attended_modes.contains(&&*mode);
        self.is_recognised
            && self.form.event == Event::Before
            && self.fields.text(&["permission_mode"]).is_some_and(is_attended)
    }

    /// Whether the host only wants the answer, and will run nothing.
    pub fn is_rehearsal(&self) -> bool {
        self.fields.is_true(&["review_only"])
    }

    /// Whether the host will report the end of this call, if it runs.
    pub fn is_followed(&self) -> bool {
        self.form.event == Event::Before && !self.is_rehearsal()
    }

    /// What the host shows of a finished call's output.
    pub fn output(&self) -> String {
        result::shown_text(&self.result())
    }

    /// Offers each text of the call's result to `change`. `None` if it changes none.
    pub fn rewrite_result(&self, change: impl FnMut(&str) -> Option<String>) -> Option<Rewritten> {
        Rewritten::of(&self.result(), change)
    }

    /// Whether the answer can replace the result. Before a call: whether it could once the call has succeeded.
    pub fn can_mask(&self) -> bool {
        let is_covered = match self.protocol().masks {
            Masks::Nothing => false,
            Masks::McpResults => self.is_mcp(),
            Masks::Successes | Masks::Everything => true,
        };
        is_covered && matches!(self.form.event, Event::Before | Event::After)
    }

    /// Before a call: when its output could be replaced. What a monitor prints is no result, and passes no hook.
    fn masking(&self) -> Masking {
        let is_monitor =
            || self.tool().is_some_and(|name| matches!(self.protocol().tool(&name), Some(Tool::MaybeShell)));
        match self.protocol().masks {
            _ if !self.can_mask() || is_monitor() => Masking::Never,
            Masks::Everything => Masking::Always,
            _ => Masking::OnSuccess,
        }
    }

    /// `None` if the host does not tell.
    pub fn succeeded(&self) -> Option<bool> {
        match self.form.event {
            Event::AfterFailure => Some(false),
            _ if self.protocol().has(Quirk::ReportsFailingCommands) => Some(true),
            _ => None,
        }
    }

    /// Whether the host has left the call running.
    pub fn in_background(&self) -> bool {
        let (input, result) = (self.input(), self.result());
        let input = Object::read(&input).0;
        Object::read(&result).0.has(&["backgroundTaskId", "taskId"])
            || input.is_true(&["run_in_background", "is_background", "isBackground", "background"])
            || input.text(&["mode"]).is_some_and(|mode| mode == "async")
            || self.protocol().unfinished_marks.iter().any(|(start, part)| {
                self.output().lines().last().is_some_and(|line| line.starts_with(start) && line.contains(part))
            })
    }

    fn protocol(&self) -> &'static Protocol {
        &self.form.host.protocol
    }

    fn tool(&self) -> Option<Cow<'a, str>> {
        let names = &self.protocol().fields;
        let tool = self.fields.text(names.tool)?;
        Some(match self.fields.text(names.server) {
            Some(server) => format!("mcp__{server}__{tool}").into(),
            None => tool,
        })
    }

    pub fn is_mcp(&self) -> bool {
        self.tool().is_some_and(|name| call::is_mcp(self.protocol(), &name))
    }

    /// The folder among the call's own arguments.
    fn named_folder(&self) -> Option<String> {
        let input = self.input();
        let folder = Object::read(&input).0.text(self.protocol().arguments.folder)?;
        if folder.is_empty() { None } else { Some(folder.into()) }
    }

    fn cwd(&self) -> Option<PathBuf> {
        self.fields.text(&["cwd"]).map(|cwd| PathBuf::from(&*cwd))
    }

    fn named_project(&self) -> Option<PathBuf> {
        let field = self.fields.json(self.protocol().fields.project);
        let named = field.and_then(|field| json::text(field).or_else(|| json::text(json::items(field)?.next()?)));
        let folder = match named {
            // On Windows, Cursor writes a folder as the path of its URI: `/c:/project`.
            Some(folder) if cfg!(windows) && folder.get(2..3) == Some(":") => folder[1..].into(),
            Some(folder) => PathBuf::from(&*folder),
            None => env::var_os(self.protocol().project_variable?)?.into(),
        };
        folder.has_root().then_some(folder)
    }

    /// The tool's arguments as JSON. Some hosts wrap that in a string.
    pub fn input(&self) -> Cow<'a, str> {
        json::unwrapped(self.fields.json(self.protocol().fields.input).unwrap_or_default())
    }

    fn result(&self) -> Cow<'a, str> {
        let result = self.fields.json(self.protocol().fields.result).unwrap_or_default();
        if self.protocol().has(Quirk::EncodedResult) { json::unwrapped(result) } else { result.into() }
    }
}

fn current_folder() -> PathBuf {
    env::current_dir().unwrap_or("/".into())
}

fn shows(fields: &Object, sign: &Sign) -> bool {
    match *sign {
        Sign::Has(name) => fields.has(&[name]),
        Sign::Lacks(name) => !fields.has(&[name]),
        Sign::Is(name, value) => fields.text(&[name]).is_some_and(|text| text == value),
        Sign::Variable(name) => env::var_os(name).is_some(),
    }
}

fn form(host: &'static Host, fields: &Object, is_whole: bool) -> Form {
    let (protocol, names) = (&host.protocol, &host.protocol.fields);
    let name = fields.text(names.event);
    if let Some((event_name, event)) = name.as_ref().and_then(|name| protocol.event(name)) {
        return Form { host, event, event_name };
    }
    let is_about_a_tool = !is_whole || fields.has(names.tool) || fields.has(names.input);
    let event = match name {
        // A host without a description may use another's names.
        Some(name) => agents::ALL.iter().find_map(|other| other.protocol.event(&name)).map_or(Event::Other, |it| it.1),
        None if protocol.has(Quirk::UnnamedEvents) && !is_about_a_tool => Event::Other,
        None if fields.has(&["error"]) => Event::AfterFailure,
        None if fields.has(names.result) => Event::After,
        None => Event::Before,
    };
    Form { host, event, event_name: protocol.name_of(event) }
}
