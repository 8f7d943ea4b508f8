//! How a host calls its hook, and what it reads in the answer.

/// Other names for one field, of which the first that is there counts. `a.b` is `b` in the object `a`, and the empty
/// name is the whole object.
pub type Names = &'static [&'static str];

pub struct Protocol {
    /// The payload is this host's if it shows all the signs of one list.
    pub signs: &'static [&'static [Sign]],
    pub fields: Fields,
    /// Where a payload names no event, the answer has the first name of its kind.
    pub events: &'static [(&'static str, Event)],
    pub tools: &'static [(&'static str, Tool)],
    pub arguments: Arguments,
    /// What the name of an MCP tool holds.
    pub mcp_mark: &'static str,
    pub answers: Answers,
    pub masks: Masks,
    /// The values of `permission_mode` in which a person answers prompts. In any other, one could hang the run.
    pub attended_modes: &'static [&'static str],
    /// Set for hooks, to the folder that the agent was started in.
    pub project_variable: Option<&'static str>,
    /// Set in the agent's shell, to the conversation's id.
    pub session_variable: Option<&'static str>,
    /// How the last line of a result starts, and what it then holds, when the command is still running.
    pub unfinished_marks: &'static [(&'static str, &'static str)],
    pub quirks: &'static [Quirk],
}

pub enum Sign {
    Has(&'static str),
    Lacks(&'static str),
    Is(&'static str, &'static str),
    /// The hook's environment has this variable.
    Variable(&'static str),
}

pub struct Fields {
    pub event: Names,
    pub tool: Names,
    /// An MCP server's name, where the tool's does not hold it.
    pub server: Names,
    pub input: Names,
    pub result: Names,
    pub session: Names,
    pub call: Names,
    /// The project's folder, or a list that starts with it.
    pub project: Names,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Before,
    /// Before a call whose end the host does not report.
    BeforeUnfollowed,
    After,
    AfterFailure,
    /// One that is not ours.
    Other,
}

impl Event {
    /// Whether the call can still be stopped.
    pub fn is_before(self) -> bool {
        matches!(self, Self::Before | Self::BeforeUnfollowed)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Shell,
    PowerShell,
    /// Runs a command, or does something harmless if it has none.
    MaybeShell,
    /// Runs a list of commands, each in a shell of its own.
    Shells,
    /// Writes or edits files.
    File,
    Delete,
    Patch,
    /// Changes nothing, though its result may hold a secret.
    Reader,
}

/// The keys of the tools' arguments.
pub struct Arguments {
    pub command: Names,
    /// Words that follow the command.
    pub words: Names,
    pub folder: Names,
    pub path: Names,
    pub content: Names,
    pub old: Names,
    pub new: Names,
    pub edits: Names,
    pub patch: Names,
}

pub enum Answers {
    Json(Replies),
    /// Only exit status 2 has an effect. The model then reads stderr, and the person stdout too.
    ExitStatus,
}

/// The keys of each answer. Codex runs the command if a deny has one too many.
pub struct Replies {
    pub deny: &'static [Key],
    pub ask: &'static [Key],
    pub tell: &'static [Key],
    /// Those of `tell` are added.
    pub replace: &'static [Key],
}

/// A key is left out when there is nothing to say in it.
pub enum Key {
    Top(&'static str, Says),
    /// In `hookSpecificOutput`, after the event's name.
    Nested(&'static str, Says),
}

#[derive(Clone, Copy)]
pub enum Says {
    Word(&'static str),
    Flag(bool),
    ToModel,
    ToPerson,
    /// The new result, in the shape of the old.
    Result,
    /// What the model reads of the new result.
    ResultText,
}

/// Which results a hook can replace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Masks {
    Nothing,
    McpResults,
    /// But not that of a command which exits with an error.
    Successes,
    Everything,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    /// A command that exits with an error has an event of its own.
    ReportsFailingCommands,
    /// Events are told apart by their fields.
    UnnamedEvents,
    /// The agent can type into a running program without passing a hook.
    UnhookedInput,
    /// Commands run in the person's own shell, which may be zsh.
    LoginShell,
    /// The `cwd` already is the folder that the call names.
    CwdIsTheCalls,
    /// A `cd` lasts into the next command, and the folder that it led to is not sent.
    LastingTerminal,
    /// A result is JSON in a string.
    EncodedResult,
    /// It runs the hooks in Claude Code's settings beside its own, so one call may reach the hook twice.
    RunsClaudesHooks,
}

impl Protocol {
    /// What most hosts have taken over from Claude Code.
    pub const USUAL: Self = Self {
        signs: &[],
        fields: Fields::USUAL,
        events: &[
            ("PreToolUse", Event::Before),
            ("PostToolUse", Event::After),
            ("PostToolUseFailure", Event::AfterFailure),
        ],
        tools: &[],
        arguments: Arguments::USUAL,
        mcp_mark: "mcp__",
        answers: Answers::Json(Replies::USUAL),
        masks: Masks::Nothing,
        attended_modes: &[],
        project_variable: None,
        session_variable: None,
        unfinished_marks: &[],
        quirks: &[],
    };

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    pub fn tool(&self, name: &str) -> Option<Tool> {
        self.tools.iter().find(|(known, _)| *known == name).map(|&(_, tool)| tool)
    }

    pub fn event(&self, name: &str) -> Option<(&'static str, Event)> {
        self.events.iter().copied().find(|(known, _)| *known == name)
    }

    pub fn name_of(&self, event: Event) -> &'static str {
        self.events.iter().find(|(_, kind)| *kind == event).map_or("", |(name, _)| name)
    }
}

impl Fields {
    pub const USUAL: Self = Self {
        event: &["hook_event_name"],
        tool: &["tool_name"],
        server: &[],
        input: &["tool_input"],
        result: &["tool_response", "error"],
        session: &["session_id"],
        call: &["tool_use_id"],
        project: &[],
    };
}

impl Arguments {
    pub const USUAL: Self = Self {
        command: &["command", "cmd"],
        words: &[],
        folder: &["workdir", "dir_path", "directory", "cwd"],
        path: &["file_path", "path", "notebook_path"],
        content: &["content", "file_text"],
        old: &["old_string", "old_str"],
        new: &["new_string", "new_str", "new_source"],
        edits: &["edits"],
        patch: &["command", "cmd", "input", "patch", ""],
    };
}

impl Replies {
    pub const USUAL: Self = Self {
        deny: &[
            Key::Nested("permissionDecision", Says::Word("deny")),
            Key::Nested("permissionDecisionReason", Says::ToModel),
        ],
        ask: &[
            Key::Nested("permissionDecision", Says::Word("ask")),
            Key::Nested("permissionDecisionReason", Says::ToModel),
        ],
        tell: &[Key::Nested("additionalContext", Says::ToModel), Key::Top("systemMessage", Says::ToPerson)],
        replace: &[],
    };
}
