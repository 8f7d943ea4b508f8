//! The path of the binary that a host is to start. It must still be there after an upgrade, or a cleaning of caches.

use std::env::consts::EXE_SUFFIX;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use super::{Error, Scope};
use crate::state::folders;
use crate::world::files;

pub const PROGRAM: &str = env!("CARGO_PKG_NAME");

/// Folders of `npx`, `pnpm`, `uvx` and version managers, and a project's own environment.
const FLEETING_FOLDERS: [&str; 13] = [
    "_npx",
    "dlx",
    ".pnpm",
    "archive-v0",
    "environments-v2",
    ".nvm",
    "nvm",
    "fnm",
    ".volta",
    "mise",
    ".asdf",
    ".venv",
    "venv",
];
const CACHES_IN_HOME: [&str; 3] = [".cache", "Library/Caches", ".local/pipx/.cache"];
const HOME_FOLDERS: [&str; 4] = ["/home", "/root", "/Users", "C:/Users"];
const SYSTEM_COPY: &str = if cfg!(windows) { "C:/Program Files/shellwarden" } else { "/usr/local/lib/shellwarden" };

pub struct Binary {
    /// What the entries name.
    pub path: PathBuf,
    /// Where this program is to be copied to, if it cannot be registered where it lies.
    pub copy: Option<PathBuf>,
}

impl Binary {
    pub fn for_scope(scope: &Scope) -> Result<Self, Error> {
        let own = own_path().map_err(|error| Error::at(Path::new(PROGRAM), error))?;
        if let Scope::System(root) = scope {
            // Other users cannot start what lies in a home folder, and its owner could replace it.
            let real = dunce::canonicalize(&own).map_err(|error| Error::at(&own, error))?;
            let homes = HOME_FOLDERS.iter().map(PathBuf::from).chain(folders::own_home());
            let is_private = homes.into_iter().any(|home| own.starts_with(&home) || real.starts_with(&home));
            if root.is_some() || is_private || is_fleeting(&own) {
                let path = in_bin(Path::new(SYSTEM_COPY));
                return Ok(Self { copy: Some(scope.rooted(&path)), path });
            }
        } else if is_fleeting(&own) {
            let path = users_copy().ok_or(Error::NoHome)?;
            return Ok(Self { copy: Some(path.clone()), path });
        }
        Ok(Self { path: own, copy: None })
    }

    /// Whether the copy was missing or different.
    pub fn make_copy(&self) -> Result<bool, Error> {
        let Some(copy) = self.copy.as_deref().filter(|copy| !is_this_program(copy)) else { return Ok(false) };
        let replace = || {
            let folder = copy.parent().ok_or(io::ErrorKind::InvalidInput)?;
            fs::create_dir_all(folder)?;
            let new = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
            fs::copy(env::current_exe()?, &new)?;
            #[cfg(unix)]
            fs::set_permissions(&new, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            io::Result::Ok(new.persist(copy)?)
        };
        replace().map(|()| true).map_err(|error| Error::at(copy, error))
    }
}

/// The copy that `install` has made, if it is of another build than this and the entries would name it again.
pub fn outdated_copy() -> Option<PathBuf> {
    Binary::for_scope(&Scope::User).ok()?.copy.filter(|copy| copy.exists() && !is_this_program(copy))
}

/// This program's absolute path. A link to it is preferred, since package managers keep the link across upgrades.
pub fn own_path() -> io::Result<PathBuf> {
    let real = dunce::canonicalize(env::current_exe()?)?;
    let on_path = which::which_all(PROGRAM).into_iter().flatten();
    let as_called = env::args_os().next().and_then(|name| which::which(name).ok());
    let mut names = on_path.chain(as_called).filter_map(|name| std::path::absolute(name).ok());
    let stable = names.find(|name| {
        !name.components().any(|part| part == Component::ParentDir)
            && !is_fleeting(name)
            && dunce::canonicalize(name).is_ok_and(|target| target == real)
    });
    Ok(stable.unwrap_or(real))
}

fn is_fleeting(path: &Path) -> bool {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    // Only npm's global folder keeps its name, and is not deleted along with a project's dependencies.
    let packages = names.iter().position(|name| name == "node_modules");
    let in_home = folders::own_home().into_iter().flat_map(|home| CACHES_IN_HOME.map(|cache| home.join(cache)));
    let mut caches = in_home.chain(super::places::named("XDG_CACHE_HOME"));
    names.iter().any(|name| FLEETING_FOLDERS.contains(&&**name))
        || packages.is_some_and(|place| !matches!(&*names[place.saturating_sub(1)], "lib" | "npm"))
        || caches.any(|cache| path.starts_with(cache))
}

fn users_copy() -> Option<PathBuf> {
    let data = if cfg!(windows) { "AppData/Local" } else { ".local/share" };
    Some(in_bin(&folders::own_home()?.join(data).join(PROGRAM)))
}

fn in_bin(folder: &Path) -> PathBuf {
    folder.join("bin").join(format!("{PROGRAM}{EXE_SUFFIX}")).components().collect()
}

fn is_this_program(file: &Path) -> bool {
    env::current_exe().and_then(|own| files::are_equal(&own, file)).unwrap_or(false)
}
