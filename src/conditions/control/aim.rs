//! Which processes a kill is aimed at, whether it names them itself or gets their ids from another command.
//! What cannot be known is left out.

use super::target::Target;
use crate::programs::{Dialect, Invocation, LineFilter};
use crate::text::Arg;
use crate::trace::{Step, Trace};
use crate::words::control_loss;
use crate::world::paths::file_name;

const EVERY_PROCESS: &str = "get-process !-Name|-Id|*";
const OF_USER: Target = Target::All("of the user");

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
        [option, ids @ ..] if option.starts_with('-') => (option.rsplit(['-', '=']).next(), ids),
        ids => (None, ids),
    }
}

pub fn targets(trace: &Trace, kill: &Step) -> Vec<Target> {
    let call = &*kill.call;
    let ids = |words: &[Arg]| words.iter().flat_map(|word| by_id(trace, kill, word)).collect::<Vec<_>>();
    match call.program.as_str() {
        "kill" => ids(split_kill(call).1),
        "pkill" => by_pattern(call),
        "killall" => by_killall(call),
        // A filter narrows the name `*`.
        "taskkill" if call.holds("/im=[*] /fi=imagename?eq?*|windowtitle?eq?*") => by_task_filter(call, "$/fi"),
        "taskkill" => {
            names(call, "$/im").chain(by_task_filter(call, "$/fi $/im $/pid")).chain(ids(&call.pick("$/pid"))).collect()
        }
        "tskill" => names(call, "$1").chain(ids(&call.pick("$1"))).collect(),
        "wmic" => names(call, "$name= $Name=").collect(),
        "tmux" => vec![Target::Name("tmux*".into())],
        // PowerShell's `Stop-Process` and `Kill` method.
        _ => {
            let piped: Vec<Arg> = trace.input(kill).into_iter().map(Arg::from).collect();
            names(call, "$-Name").chain(ids(&call.pick("$-Id $-InputObject $@"))).chain(ids(&piped)).collect()
        }
    }
}

fn names(call: &Invocation, template: &str) -> impl Iterator<Item = Target> {
    call.pick(template).into_iter().map(|path| Target::Name(file_name(path.trim_matches(['\'', '"'])).into()))
}

fn by_id(trace: &Trace, kill: &Step, word: &str) -> Vec<Target> {
    if let Some(producer) = trace.producer(word) {
        return by_listing(trace, producer);
    }
    let target = match trace.show(word).trim() {
        "-1" => Some(Target::All("that the user may signal")),
        // In a script file it is only the shell that started the script.
        "$PPID" if kill.site.file.is_none() => Some(Target::Parent),
        // A group has the id of its leader.
        id => id.trim_start_matches('-').parse().ok().map(Target::Id),
    };
    target.into_iter().collect()
}

/// `pkill` and `pgrep`. BSD's take several patterns.
fn by_pattern(call: &Invocation) -> Vec<Target> {
    if control_loss::UNSEEN_FILTERS.has_option_of(call) {
        return Vec::new();
    }
    if call.holds("--euid|--uid|--terminal !*") {
        return vec![OF_USER];
    }
    let search = |pattern: &Arg| {
        let pattern = if call.has("--exact") { format!("^({})$", pattern.text) } else { pattern.to_string() };
        let filter = LineFilter::new(&pattern, Dialect::Extended, call.has("--ignore-case"), !call.has("--inverse"))?;
        Some(Target::Search { filters: vec![filter], whole_line: call.has("--full") })
    };
    call.operands().filter_map(search).collect()
}

fn by_killall(call: &Invocation) -> Vec<Target> {
    // BSD's also takes a name after `-c`.
    if call.holds("--user|-t !*|-c") {
        return vec![OF_USER];
    }
    if !call.has("--regexp") {
        return names(call, "$@ $-c").collect();
    }
    let filters = call
        .operands()
        .chain(call.values("-c"))
        .filter_map(|pattern| LineFilter::new(pattern, Dialect::Extended, call.has("--ignore-case"), true));
    filters.map(|filter| Target::Search { filters: vec![filter], whole_line: false }).collect()
}

/// `/FI "IMAGENAME eq node.exe"` and `/FI "USERNAME eq alice"`, where nothing else narrows the choice.
fn by_task_filter(call: &Invocation, choosers: &str) -> Vec<Target> {
    let [filter] = &call.pick(choosers)[..] else { return Vec::new() };
    match filter.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        ["imagename", "eq", name] => vec![Target::Name(name.into())],
        ["username", "eq", _] => vec![OF_USER],
        _ => Vec::new(),
    }
}

/// The ids that a command prints, or a pipeline such as `ps aux | grep node | awk '{print $2}'`.
fn by_listing(trace: &Trace, last: &Step) -> Vec<Target> {
    let mut filters = Vec::new();
    for step in trace.with_upstream(last).filter(|step| !keeps_every_line(&step.call)) {
        let call = &*step.call;
        if let Some(filter) = line_filter(call) {
            filters.push(filter);
        } else if filters.is_empty() {
            return listed_by(call);
        } else if call.matches(EVERY_PROCESS) {
            return vec![Target::Search { filters, whole_line: false }];
        } else {
            let shows_commands = call.program == "ps" && (!call.has("-o") || call.holds("-o=*comm*|*cmd*|*args*"));
            let is_search = shows_commands && filters.iter().any(|filter| filter.keeps_matches);
            return is_search.then_some(Target::Search { filters, whole_line: true }).into_iter().collect();
        }
    }
    Vec::new()
}

fn listed_by(call: &Invocation) -> Vec<Target> {
    match call.program.as_str() {
        "pgrep" => by_pattern(call),
        "pidof" => names(call, "$@").collect(),
        "ps" => names(call, "$-C").collect(),
        "lsof" | "fuser" if call.words.iter().any(|word| control_loss::SSH_SOCKETS.has_match(word)) => {
            vec![Target::Name("sshd".into())]
        }
        "get-process" if call.matches(EVERY_PROCESS) => vec![Target::All("on the machine")],
        "get-process" => {
            let ids = call.values("-Id").filter_map(|id| id.parse().ok().map(Target::Id));
            names(call, "$-Name $@").chain(ids).collect()
        }
        "cat" => (call.operands().filter(|path| path.contains("/run/")))
            .filter_map(|path| Some(Target::Name(file_name(path).strip_suffix(".pid")?.into())))
            .collect(),
        _ => Vec::new(),
    }
}

/// `head` and `tail` count too, since any line may be among those that they keep.
fn keeps_every_line(call: &Invocation) -> bool {
    match call.program.as_str() {
        "awk" => call.operands().next().is_some_and(|program| program.replace(' ', "").starts_with("{print")),
        name => control_loss::KEEPS_EVERY_LINE.contains(name),
    }
}

/// `Where-Object Name -eq node` and its like.
fn name_filter(call: &Invocation) -> Option<LineFilter> {
    let property = call.pick("$-Property|$1").pop()?.to_ascii_lowercase();
    if !matches!(property.as_str(), "name" | "processname") {
        return None;
    }
    let keeps_matches = call.holds("-EQ|-In|-Like|-Match");
    let (names, regexes) =
        if keeps_matches { ("$-EQ $-In $-Like", "$-Match") } else { ("$-NE $-NotIn $-NotLike", "$-NotMatch") };
    let whole = |name: Arg| format!("^{}$", regex_lite::escape(&name).replace(r"\*", ".*"));
    let names = call.pick(names).into_iter().map(whole);
    let choices: Vec<_> = names.chain(call.pick(regexes).iter().map(|regex| regex.to_string())).collect();
    LineFilter::new(&choices.join("|"), Dialect::Perl, true, keeps_matches)
}

fn line_filter(call: &Invocation) -> Option<LineFilter> {
    match call.program.as_str() {
        "where-object" => name_filter(call),
        "awk" => {
            let (regex, action) = call.operands().next()?.trim_start().strip_prefix('/')?.split_once('/')?;
            if action.trim_start().starts_with('{') {
                LineFilter::new(regex, Dialect::Extended, false, true)
            } else {
                None
            }
        }
        _ => LineFilter::of(call),
    }
}
