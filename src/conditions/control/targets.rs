//! Which processes a kill is aimed at, whether it names them itself or gets their ids from another command.

use regex_lite::{Regex, RegexBuilder};

use crate::conditions::general::with_upstream;
use crate::programs::{Invocation, wildcard_matches};
use crate::text::Arg;
use crate::trace::{Step, Trace};
use crate::world::ancestors::Process;
use crate::world::paths::file_name;

pub enum Target {
    /// Every process of a user, a terminal or the machine, with words that say which.
    All(&'static str),
    /// The parent of the agent's shell.
    Parent,
    Id(u32),
    /// A whole name, in any case and perhaps with wildcards.
    Name(String),
    Search(Search),
}

/// The processes that pass every filter.
pub struct Search {
    filters: Vec<Filter>,
    /// The filters see the command line, not just the name.
    whole_line: bool,
}

struct Filter {
    regex: Regex,
    keeps_matches: bool,
}

impl Target {
    pub fn reaches(&self, process: &Process) -> bool {
        match self {
            Self::All(_) | Self::Parent => true,
            Self::Id(id) => *id == process.id,
            Self::Name(_) => self.names(&process.name),
            Self::Search(Search { filters, whole_line }) => {
                let text = if *whole_line { process.arguments.join(" ") } else { process.name.clone() };
                filters.iter().all(|filter| filter.regex.is_match(&text) == filter.keeps_matches)
            }
        }
    }

    /// Whether it is meant for the program of this name, which may or may not be running.
    pub fn names(&self, program: &str) -> bool {
        match self {
            Self::All(_) | Self::Parent | Self::Id(_) => false,
            Self::Name(name) => wildcard_matches(without_exe(name), without_exe(program), true),
            Self::Search(Search { filters, .. }) => {
                let mut kept = filters.iter().filter(|filter| filter.keeps_matches).peekable();
                kept.peek().is_some()
                    && kept.all(|filter| filter.names(program))
                    && filters.iter().all(|filter| filter.keeps_matches || !filter.regex.is_match(program))
            }
        }
    }
}

impl Filter {
    /// `None` if the pattern is no regular expression, which ends its program too.
    fn new(pattern: &str, ignore_case: bool, keeps_matches: bool) -> Option<Self> {
        Some(Self { regex: RegexBuilder::new(pattern).case_insensitive(ignore_case).build().ok()?, keeps_matches })
    }

    /// `ssh`, `/usr/sbin/sshd` and `sshd: alice` are meant for sshd, but `tail` is not meant for tailscaled.
    fn names(&self, program: &str) -> bool {
        let first_word = self.regex.as_str().split([' ', ':']).next().unwrap_or_default();
        first_word.rsplit('/').next() == Some(program)
            || self.regex.find_iter(program).any(|found| matches!(program.strip_prefix(found.as_str()), Some("" | "d")))
    }
}

fn without_exe(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("exe")).map_or(name, |(stem, _)| stem)
}

/// The signal's number or its name without `SIG`, if the command gives one.
pub fn signal(call: &Invocation) -> Option<String> {
    let given = match call.program.as_str() {
        "kill" => split_kill(call).0,
        _ => call.value("--signal").map(|name| &*name.text).or_else(|| call.words.get(1)?.strip_prefix('-')),
    };
    given.map(|name| name.to_ascii_uppercase().trim_start_matches("SIG").to_owned())
}

/// The signal and the ids. `-1` is a signal where it comes first, and every process after that.
fn split_kill(call: &Invocation) -> (Option<&str>, &[Arg]) {
    match &call.words[1..] {
        [option, ..] if matches!(&*option.text, "-l" | "-L" | "--list" | "--table") => (None, &[]),
        [option, name, ids @ ..] if matches!(&*option.text, "-s" | "-n" | "--signal") => (Some(name), ids),
        [option, ids @ ..] if option.starts_with('-') => {
            (Some(option.trim_start_matches("--signal=").trim_start_matches('-')), ids)
        }
        ids => (None, ids),
    }
}

/// What a command that kills or lists processes selects. What cannot be known is left out.
pub fn targets(trace: &Trace, step: &Step) -> Vec<Target> {
    let call = &step.call;
    let ids = |words: &[Arg]| words.iter().flat_map(|word| by_id(trace, step, word)).collect::<Vec<_>>();
    let names = |template| call.pick(template).into_iter().map(|name| Target::Name(name.to_string()));
    match call.program.as_str() {
        "kill" => ids(split_kill(call).1),
        "pkill" | "pgrep" => by_pattern(call).into_iter().collect(),
        "killall" if call.operands().len() == 0 => {
            call.has("--user").then_some(Target::All("of the user")).into_iter().collect()
        }
        "killall" if call.has("--regexp") => (call.operands())
            .filter_map(|pattern| Filter::new(pattern, call.has("--ignore-case"), true))
            .map(|filter| Target::Search(Search { filters: vec![filter], whole_line: false }))
            .collect(),
        "killall" | "pidof" => call.operands().map(|path| Target::Name(file_name(path).into())).collect(),
        "taskkill" => names("$/im").chain(by_task_filter(call)).chain(ids(&call.pick("$/pid"))).collect(),
        "tskill" => names("$1").chain(ids(&call.pick("$1"))).collect(),
        "get-process" if call.pick("$-Name $-Id $@").is_empty() => vec![Target::All("on the machine")],
        "get-process" => names("$-Name $@").chain(ids(&call.pick("$-Id"))).collect(),
        "stop-process" | ".kill" => {
            let piped: Vec<Arg> = trace.input(step).into_iter().map(Arg::from).collect();
            names("$-Name").chain(ids(&call.pick("$-Id $-InputObject $@"))).chain(ids(&piped)).collect()
        }
        "cat" => call.operands().filter_map(|path| by_pid_file(path)).collect(),
        _ => by_listing(trace, step),
    }
}

fn by_id(trace: &Trace, user: &Step, word: &str) -> Vec<Target> {
    if let Some(producer) = trace.producer(word).filter(|producer| producer.id < user.id) {
        return targets(trace, producer);
    }
    let target = match trace.show(word).trim() {
        "-1" => Some(Target::All("that the user may signal")),
        // In a script file it is only the shell that started the script.
        "$PPID" if user.site.file.is_none() => Some(Target::Parent),
        // A group has the id of its leader.
        id => id.trim_start_matches('-').parse().ok().map(Target::Id),
    };
    target.into_iter().collect()
}

fn by_pattern(call: &Invocation) -> Option<Target> {
    // These narrow the choice in ways that the command's text does not show.
    if call.holds("--parent|--pgroup|--session|--pidfile|--newest|--cgroup|--ns") {
        return None;
    }
    let Some(pattern) = call.operands().next() else {
        return call.holds("--euid|--uid|--terminal").then_some(Target::All("of the user or terminal"));
    };
    let pattern = if call.has("--exact") { format!("^(?:{})$", pattern.text) } else { pattern.to_string() };
    let filter = Filter::new(&pattern, call.has("--ignore-case"), !call.has("--inverse"))?;
    Some(Target::Search(Search { filters: vec![filter], whole_line: call.has("--full") }))
}

/// `/FI "IMAGENAME eq node.exe"` and `/FI "USERNAME eq alice"`, where nothing else narrows the choice.
fn by_task_filter(call: &Invocation) -> Option<Target> {
    let [filter] = &call.pick("$/fi $/im $/pid")[..] else { return None };
    match filter.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        ["imagename", "eq", name] => Some(Target::Name(name.into())),
        ["username", "eq", _] => Some(Target::All("of the user")),
        _ => None,
    }
}

fn by_pid_file(path: &str) -> Option<Target> {
    let name = file_name(path).strip_suffix(".pid")?;
    path.contains("/run/").then(|| Target::Name(name.into()))
}

/// The end of a pipeline such as `ps aux | grep node | awk '{print $2}'`.
fn by_listing(trace: &Trace, last: &Step) -> Vec<Target> {
    let mut search = Search { filters: Vec::new(), whole_line: true };
    for step in with_upstream(trace, last) {
        let call = &step.call;
        match call.program.as_str() {
            "ps" if call.has("-C") => return call.values("-C").map(|name| Target::Name(name.to_string())).collect(),
            "ps" if search.filters.iter().any(|filter| filter.keeps_matches) => return vec![Target::Search(search)],
            "pgrep" | "pidof" | "get-process" if search.filters.is_empty() => return targets(trace, step),
            "cut" | "tr" | "sort" | "uniq" | "head" | "tail" | "select-object" | "sort-object" => {}
            "awk" if call.operands().next().is_some_and(|program| program.trim_start().starts_with('{')) => {}
            _ => match line_filter(call) {
                Some(filter) => search.filters.push(filter),
                None => break,
            },
        }
    }
    Vec::new()
}

fn line_filter(call: &Invocation) -> Option<Filter> {
    let pattern = call.pick("$-e|$1").pop()?;
    let regex = match call.program.as_str() {
        "awk" => {
            let (regex, action) = pattern.trim_start().strip_prefix('/')?.split_once('/')?;
            return Filter::new(regex, false, true).filter(|_| action.trim_start().starts_with('{'));
        }
        "grep" if call.has("-F") => regex_lite::escape(&pattern),
        "grep" if !call.holds("-E|-P") => pattern.replace(r"\|", "|"),
        "grep" | "egrep" | "rg" => pattern.to_string(),
        _ => return None,
    };
    Filter::new(&regex, call.has("-i"), !call.has("-v"))
}
