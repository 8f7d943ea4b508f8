//! The user's own folders for shellwarden, where each system has them.

use std::path::{Path, PathBuf};

use directories::{BaseDirs, ProjectDirs};

use crate::world::Context;

const NAME: &str = "shellwarden";

pub fn state(context: &Context) -> Option<PathBuf> {
    match system_folders() {
        Some(folders) => Some(in_home_of(context, folders.state_dir().unwrap_or(folders.data_local_dir()))),
        None => Some(home(context)?.join(".local/state").join(NAME)),
    }
}

/// `~/.config/shellwarden`, and then the system's place if that is another. So no variable can hide the first.
pub fn configuration(context: &Context) -> Vec<PathBuf> {
    let usual = home(context).map(|home| home.join(".config").join(NAME));
    let system = system_folders().map(|folders| in_home_of(context, folders.config_dir()));
    let mut folders: Vec<_> = usual.into_iter().chain(system).collect();
    folders.dedup();
    folders
}

/// The home folder in the system's own records, which no variable moves.
#[cfg(target_os = "linux")]
pub fn account_home() -> Option<PathBuf> {
    // For an account that is not in this file, `getpwuid` would load plugins, which crashes a static binary.
    let accounts = crate::world::files::read_text("/etc/passwd".as_ref()).ok()?;
    // SAFETY: `getuid` has no preconditions.
    let own = unsafe { libc::getuid() }.to_string();
    accounts.lines().find_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
        [_, _, id, _, _, home, ..] if id == own => Some(home.into()),
        _ => None,
    })
}

/// The home folder in the system's own records, which no variable moves.
#[cfg(all(unix, not(target_os = "linux")))]
pub fn account_home() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    let mut strings = vec![0; 16 << 10];
    let mut found = std::ptr::null_mut();
    // SAFETY: the entry and its strings outlive the call, and are read only if it has filled them.
    unsafe {
        let mut entry: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(libc::getuid(), &mut entry, strings.as_mut_ptr(), strings.len(), &mut found);
        (!found.is_null()).then(|| OsStr::from_bytes(CStr::from_ptr(entry.pw_dir).to_bytes()).into())
    }
}

/// The home folder in the system's own records, which no variable moves.
#[cfg(not(unix))]
pub fn account_home() -> Option<PathBuf> {
    BaseDirs::new().map(|folders| folders.home_dir().into())
}

/// Without `HOME`, `directories` would call `getpwuid`; see [`account_home`].
fn system_folders() -> Option<ProjectDirs> {
    let is_safe = !cfg!(target_os = "linux") || std::env::var_os("HOME").is_some_and(|home| !home.is_empty());
    if is_safe { ProjectDirs::from("", "", NAME) } else { None }
}

/// This process's home folder. `std::env::home_dir` would call `getpwuid`; see [`account_home`].
pub fn own_home() -> Option<PathBuf> {
    home(&Context::new(""))
}

/// Git Bash sets a `HOME` of its own, on which a hook and a terminal would not agree.
fn home(context: &Context) -> Option<PathBuf> {
    context
        .variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
        .filter(|home| !home.is_empty())
        .map(Into::into)
        .or_else(account_home)
}

/// A context may have another home folder than this process.
fn in_home_of(context: &Context, folder: &Path) -> PathBuf {
    let moved = || Some(home(context)?.join(folder.strip_prefix(BaseDirs::new()?.home_dir()).ok()?));
    moved().unwrap_or_else(|| folder.into())
}
