//! The entries that register the hook, in each host's own form.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::binary::{PROGRAM, own_path};
use super::{Binary, Installable, Scope, plugin};
use crate::agents::protocol::Answers;
use crate::agents::setup::{Format, Json, Trait};

/// Longer than the hook's own deadline, so that its answer is waited for.
const TIMEOUT_SECONDS: u64 = 10;
/// The commands in `hooks.json`.
const SHIPPED: [&str; 2] = ["shellwarden hook", "shellwarden hook --shell powershell"];

/// For each event, the items to stand in its list.
pub type Entries = Vec<(&'static str, Vec<Value>)>;

pub fn entries(host: Installable, form: &Json, binary: &Path) -> Entries {
    let mut entries = Entries::new();
    for entry in form.entries {
        let handler = handler(host, form, binary, entry.is_before());
        let mut item = Map::from_iter(entry.matcher.map(|matcher| ("matcher".to_owned(), json!(matcher))));
        if form.has_groups {
            item.insert("hooks".into(), json!([handler]));
        } else {
            item.extend(handler);
        }
        match entries.iter_mut().find(|(event, _)| *event == entry.event) {
            Some((_, items)) => items.push(item.into()),
            None => entries.push((entry.event, vec![item.into()])),
        }
    }
    entries
}

fn handler(host: Installable, form: &Json, binary: &Path, is_before: bool) -> Map<String, Value> {
    let parsed = |&(key, json): &(&str, &str)| (key.to_owned(), json.parse().expect("a description holds JSON"));
    let mut handler: Map<_, _> = form.leading_keys.iter().map(parsed).collect();
    let command = installed_command(host, form, &binary.to_string_lossy());
    handler.insert(form.command_key.into(), json!(command.text));
    handler.extend(command.args.map(|args| ("args".into(), json!(args))));
    if let Some(&key) = form.timeout_keys.first() {
        handler.insert(key.into(), json!(TIMEOUT_SECONDS * form.timeout_units_per_second));
    }
    if is_before {
        handler.extend(form.before_keys.iter().map(parsed));
    }
    handler
}

fn installed_command(host: Installable, form: &Json, binary: &str) -> HookCommand {
    let text = if !cfg!(windows) {
        for_sh(binary)
    } else if form.has(Trait::NeedsArgsOnWindows) {
        return HookCommand { text: binary.into(), args: Some(vec!["hook".into()]) };
    } else if matches!(host.host.protocol.answers, Answers::ExitStatus) {
        // PowerShell would turn the status 2 into 1.
        format!("{}; exit $LASTEXITCODE", for_powershell(binary))
    } else {
        for_powershell(binary)
    };
    HookCommand { text, args: None }
}

fn for_sh(binary: &str) -> String {
    format!("{} hook", shlex::try_quote(binary).expect("a path holds no NUL"))
}

fn for_powershell(binary: &str) -> String {
    // PowerShell takes typographic apostrophes for quotes too.
    let quoted =
        ['\'', '‘', '’'].iter().fold(binary.to_owned(), |text, &mark| text.replace(mark, &format!("{mark}{mark}")));
    format!("& '{quoted}' hook --shell powershell")
}

/// What a handler runs on this system.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookCommand {
    /// Shell text; or a program, if there are `args`.
    pub text: String,
    pub args: Option<Vec<String>>,
}

impl HookCommand {
    pub fn of(form: &Json, handler: &Value) -> Option<Self> {
        if let Some(program) = form.program_key.and_then(|key| handler[key].as_str())
            && let Ok(args) = serde_json::from_value(handler["args"].clone())
        {
            return Some(Self { text: program.into(), args });
        }
        let mut keys = form.outranking_key.into_iter().chain([form.command_key, "command"]);
        Some(Self { text: keys.find_map(|key| handler[key].as_str())?.into(), args: None })
    }

    /// Whether it starts with `shellwarden hook`, wherever the binary lies and whatever follows.
    pub fn is_ours(&self) -> bool {
        let words = match &self.args {
            Some(args) => [std::slice::from_ref(&self.text), args].concat(),
            None => {
                shlex::Shlex::new(&self.text).skip_while(|word| matches!(&**word, "&" | "try" | "{")).take(2).collect()
            }
        };
        matches!(&words[..], [program, first, ..] if first == "hook" && is_our_program(program))
    }

    /// Whether `install` or `hooks.json` has this very command.
    pub fn is_standard(&self, host: Installable) -> bool {
        let installed = Binary::for_scope(&Scope::User).ok().and_then(|binary| match &host.setup.format {
            Format::Json(form) => Some(installed_command(host, form, &binary.path.to_string_lossy())),
            Format::Plugin(source) => plugin::command(&plugin::text(source, &binary.path)),
        });
        installed.as_ref() == Some(self) || self.args.is_none() && SHIPPED.contains(&&*self.text)
    }
}

fn is_our_program(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_renamed = || own_path().is_ok_and(|own| own.file_name().is_some_and(|own| own == name));
    name.to_ascii_lowercase().trim_end_matches(".exe") == PROGRAM || is_renamed()
}

pub fn is_ours(form: &Json, handler: &Value) -> bool {
    HookCommand::of(form, handler).is_some_and(|command| command.is_ours())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_ours(text: &str) -> bool {
        HookCommand { text: text.into(), args: None }.is_ours()
    }

    #[test]
    fn knows_its_own_commands_from_others() {
        assert!(is_ours(&for_sh("/home/o'neil/my $tools/shellwarden")));
        assert!(is_ours(&for_powershell(r"C:\Users\O'Neil\My Tools\ShellWarden.EXE")));
        assert!(is_ours("shellwarden hook --guard reboot"));
        for other in
            ["echo shellwarden hook", "shellwarden log", "/opt/shellwarden/notify hook", "shellwarden-audit hook", "'"]
        {
            assert!(!is_ours(other), "{other}");
        }
    }

    #[test]
    fn quotes_a_path_for_powershell() {
        assert_eq!(for_powershell(r"C:\O'Neil’s $x\s.exe"), r"& 'C:\O''Neil’’s $x\s.exe' hook --shell powershell");
    }
}
