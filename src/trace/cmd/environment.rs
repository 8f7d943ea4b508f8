//! Environment variables as Windows has them: in any letter case, and with the system's own always set.

use super::Cmd;
use crate::text::{Hole, Text};
use crate::trace::choices::Choices;
use crate::trace::state::State;
use crate::trace::variables::Value;
use crate::trace::walker::Frame;

/// What these hold where our own environment does not say, as under WSL or on another machine. `~` is the home folder.
const SYSTEM_VALUES: [(&str, &str); 16] = [
    ("ALLUSERSPROFILE", r"C:\ProgramData"),
    ("APPDATA", r"~\AppData\Roaming"),
    ("COMSPEC", r"C:\Windows\System32\cmd.exe"),
    ("HOMEDRIVE", "C:"),
    ("HOMEPATH", "\\Users\\\u{100000}"),
    ("LOCALAPPDATA", r"~\AppData\Local"),
    ("PROGRAMDATA", r"C:\ProgramData"),
    ("PROGRAMFILES", r"C:\Program Files"),
    ("PROGRAMFILES(X86)", r"C:\Program Files (x86)"),
    ("PUBLIC", r"C:\Users\Public"),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT", r"C:\Windows"),
    ("TEMP", r"~\AppData\Local\Temp"),
    ("TMP", r"~\AppData\Local\Temp"),
    ("USERPROFILE", "~"),
    ("WINDIR", r"C:\Windows"),
];
const ALWAYS_SET: [&str; 7] = ["COMPUTERNAME", "DATE", "ERRORLEVEL", "OS", "RANDOM", "TIME", "USERNAME"];

impl Cmd<'_, '_> {
    pub fn environment_value(&mut self, written: &str, state: &State) -> Choices<Text> {
        let upper = written.to_uppercase();
        let is_set = |name: &str| {
            state.variables.get(name).is_some() || state.variables.inherited(name, &self.walker.trace.context).is_some()
        };
        let name = if !is_set(&upper) && is_set(written) { written } else { &upper };
        let system_value = || match SYSTEM_VALUES.iter().find(|(known, _)| *known == upper) {
            Some((_, value)) => {
                Some(value.replace('~', &state.variables.inherited("HOME", &self.walker.trace.context)?).into())
            }
            None => ALWAYS_SET.contains(&&*upper).then(Text::unknown),
        };
        let fallback = system_value();
        self.walker.values(name, state).map(|value| match (value.scalar(), &fallback) {
            (Some(text), Some(fallback)) if matches!(Hole::lone(text), Some(Hole::Unset(_))) => fallback.clone(),
            (text, _) => text.cloned().unwrap_or_default(),
        })
    }

    pub fn set_environment_value(&mut self, name: &str, values: &Choices<Text>, state: &mut State) {
        let name = name.to_uppercase();
        self.walker.assign(&name, values.map(|text| Value::Text(text.clone())), state);
        self.walker.export(&name, state);
    }

    /// The absolute path of the script file that is being walked.
    pub fn script_path(&self, frame: &Frame) -> Option<Text> {
        let file = frame.site.file.as_ref()?;
        let opener = frame.site.outward().take_while(|site| site.file.as_ref() == Some(file)).last()?.opener?;
        Some(self.walker.trace.steps[opener].path(file).into())
    }
}
