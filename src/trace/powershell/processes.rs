//! .NET's and WMI's objects that start a process. Each is held as a table of its properties.

use super::object::Object;
use crate::syntax::cmd;
use crate::text::Arg;

const START_INFO: &str = "system.diagnostics.processstartinfo";
const PROCESS: &str = "system.diagnostics.process";
/// The property that holds a WMI class's path, as in `\\host\root\cimv2:Win32_Process`.
const WMI_PATH: &str = "__path";

/// What `New-Object kind` or `[kind]::new()` makes, if it is one of these.
pub fn new(kind: &str, arguments: &[Object]) -> Option<Object> {
    let start_info = || {
        let given = ["filename", "arguments"].into_iter().map(Into::into).zip(arguments.iter().cloned());
        Object::table(given.chain([("argumentlist".into(), Object::list([]))]).collect())
    };
    match kind {
        START_INFO => Some(start_info()),
        PROCESS => Some(Object::table(vec![("startinfo".into(), start_info())])),
        _ => None,
    }
}

pub fn wmi_class(path: &Object) -> Object {
    Object::table(vec![(WMI_PATH.into(), path.clone())])
}

/// The command that does what this method does, if the method is one of theirs. `method` is in lower case.
pub fn command(target: &Object, method: &str, arguments: &[Object]) -> Option<Vec<Arg>> {
    if let Some(path) = target.entry(WMI_PATH) {
        return Some(wmi_call(&path.text(), method, arguments));
    }
    let info = match target {
        _ if method != "start" => return None,
        Object::Type(kind) if *kind == PROCESS => arguments.first()?,
        _ => target.entry("startinfo")?,
    };
    let mut words = vec![format!("{PROCESS}::start").into(), info.entry("filename")?.text().into()];
    words.extend(info.entry("arguments").map(|line| line.text().into()));
    let listed = info.entry("argumentlist").map_or(&[][..], Object::items);
    words.extend(listed.iter().map(|item| cmd::quote(&item.text()).to_string().into()));
    Some(words)
}

fn wmi_call(path: &str, method: &str, arguments: &[Object]) -> Vec<Arg> {
    let class = path.rsplit(':').next().unwrap_or(path);
    let mut words = Vec::from(["invoke-wmimethod", "-Class", class, "-Name", method].map(Arg::from));
    let host = path.strip_prefix(r"\\").and_then(|path| path.split('\\').next());
    words.extend(
        host.filter(|host| ![".", "localhost"].contains(host)).map(|host| format!("-ComputerName:{host}").into()),
    );
    words.extend(arguments.first().map(|first| format!("-ArgumentList:{}", first.text()).into()));
    words
}
