//! The processes above this one: the agent, and whatever it runs in.

use std::iter;

/// Real chains are about ten long. The limit ends a loop, which ids that were used again can make.
const LONGEST_CHAIN: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    /// The name that `pkill` and `taskkill` see.
    pub name: String,
    pub arguments: Vec<String>,
}

impl Process {
    /// A host starts its hook with `sh -c` or the like, and that shell is gone before the command runs.
    fn is_one_command_shell(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        let shells = ["sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh"];
        let flags = ["-c", "-lc", "/c", "-command", "-encodedcommand"];
        shells.contains(&name.trim_end_matches(".exe"))
            && self.arguments.iter().any(|argument| flags.iter().any(|flag| argument.eq_ignore_ascii_case(flag)))
    }
}

/// The agent first, then each process above it, as far as they can be seen.
pub fn lasting() -> Vec<Process> {
    iter::successors(look_up(std::process::id()), |process| look_up(process.parent))
        .take(LONGEST_CHAIN)
        .skip(1)
        .skip_while(Process::is_one_command_shell)
        .collect()
}

#[cfg(target_os = "linux")]
fn look_up(id: u32) -> Option<Process> {
    let read = |file| Some(String::from_utf8_lossy(&std::fs::read(format!("/proc/{id}/{file}")).ok()?).into_owned());
    // `ID (NAME) STATE PARENT ...`, where the name may hold spaces and brackets.
    let status = read("stat")?;
    let (name, rest) = status.split_once('(')?.1.rsplit_once(')')?;
    let parent = rest.split_whitespace().nth(1)?.parse().ok()?;
    let arguments = read("cmdline").unwrap_or_default().split_terminator('\0').map(String::from).collect();
    Some(Process { id, parent, name: name.into(), arguments })
}

#[cfg(not(target_os = "linux"))]
fn look_up(id: u32) -> Option<Process> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    if id == 0 {
        return None;
    }
    let mut system = System::new().ok()?;
    let details = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[Pid::from_u32(id)]), false, details);
    let process = system.process(Pid::from_u32(id))?;
    Some(Process {
        id,
        parent: process.parent().map_or(0, Pid::as_u32),
        name: process.name().to_string_lossy().into_owned(),
        arguments: process.cmd().iter().map(|argument| argument.to_string_lossy().into_owned()).collect(),
    })
}
