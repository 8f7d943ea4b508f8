//! Copies of what a call would destroy, and the way back. `docs/undo.md` has the format.
//!
//! A [`Plan`] says what a call may harm. [`Store::begin`] copies that and leaves a note that the call is open.
//! [`Store::finish`] looks again, and turns the note into a [`Record`] of what really changed. Content is written
//! first and what points to it last, so a process may die at any moment.

mod begin;
mod checkpoint;
mod committed;
mod disk;
mod error;
mod finish;
mod hash;
mod late;
mod loss;
mod named;
mod open;
mod packs;
mod plan;
mod record;
mod records;
mod refs;
mod request;
mod room;
mod sealed;
mod sqlite;
mod undo;
mod version;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use begin::{Begun, could_save};
pub use checkpoint::Gap;
pub use disk::{Kind, Time, now};
pub use error::{Error, Why};
pub use finish::{Content, Finished};
use fs4::{FileExt, TryLockError};
pub use hash::Hash;
pub use loss::Loss;
pub use plan::{Plan, projects_of};
pub use record::{Call, Cause, Change, Origin, Record, is_id};
pub use records::{Records, Wanted};
pub use refs::RepositoryChange;
pub use request::{Request, asks_to_save};
pub use undo::{Fate, Item, Undo, Undone};
pub use version::{Source, Version};

use crate::policy::Saving;
use crate::state::{self, State};
use crate::world::Context;
use crate::world::git::{GitAnswers, Repository};

/// How many files one save may copy, and their size together.
pub const MAX_FILES: usize = 20_000;
pub const MAX_BYTES: u64 = 256 << 20;
/// A checkpoint is taken on a guess, so it leaves larger files out.
pub const CHECKPOINT_FILE_BYTES: u64 = 8 << 20;
/// How long a call may wait for its copies.
const SAVE_TIME: Duration = Duration::from_secs(3);

const PACKS: &str = "packs";
const RECORDS: &str = "records";
const OPEN: &str = "open";
const CHECKPOINTS: &str = "checkpoints";
const TOLD: &str = "told";
const FOLDERS: [&str; 5] = [PACKS, RECORDS, OPEN, CHECKPOINTS, TOLD];

/// The store's folder, which need not exist yet.
pub struct Store {
    folder: PathBuf,
    settings: Saving,
    context: Context,
    /// When copying must end.
    until: Instant,
}

impl Store {
    /// For the hook, which must answer in time. Touches nothing.
    pub fn for_hook(context: &Context, settings: Saving) -> io::Result<Self> {
        let until = context.probe_deadline().min(Instant::now() + SAVE_TIME);
        Ok(Self { folder: State::of(context)?.path().join("store"), settings, context: context.clone(), until })
    }

    /// For a person, who can wait.
    pub fn for_command(context: &Context, settings: Saving) -> io::Result<Self> {
        let until = Instant::now() + Duration::from_secs(24 * 60 * 60);
        Ok(Self { until, ..Self::for_hook(&Context { deadline: until, ..context.clone() }, settings)? })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn settings(&self) -> &Saving {
        &self.settings
    }

    /// Whether this is the first time that the text is said in the conversation.
    pub fn is_news(&self, conversation: &str, text: &str) -> bool {
        let name = state::digest(&[conversation, &self.folder.to_string_lossy(), text]);
        let mark = |path: PathBuf| state::private_file().write(true).create_new(true).open(path).map(drop);
        // The news may be that the store cannot be written.
        let marked = mark(self.folder.join(TOLD).join(&name)).or_else(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Err(error),
            _ => mark(std::env::temp_dir().join(format!("shellwarden-told-{name}"))),
        });
        !marked.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    }

    /// Held by all who write, and keeps [`Store::tidy`] from clearing away what nothing points to yet.
    fn share(&self) -> io::Result<File> {
        self.lock(self.until, FileExt::try_lock_shared)
    }

    fn lock(&self, until: Instant, attempt: fn(&File) -> Result<(), TryLockError>) -> io::Result<File> {
        if !self.folder.join(TOLD).is_dir() {
            FOLDERS.iter().try_for_each(|name| state::create_private_folder(&self.folder.join(name)))?;
        }
        let file = state::private_file().read(true).write(true).open(self.folder.join("lock"))?;
        state::wait_for_lock(file, attempt, until, "the store")
    }

    /// The names in one of the store's folders.
    fn names_in(&self, folder: &str) -> io::Result<Vec<String>> {
        match fs::read_dir(self.folder.join(folder)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect(),
        }
    }

    /// A repository of which nothing is remembered, since it may just have changed.
    fn repository(&self, git_dir: &str, root: Option<&str>) -> Option<Repository> {
        Repository::at(git_dir, root, &Context { git: GitAnswers::default(), ..self.context.clone() })
    }

    fn is_late(&self) -> bool {
        Instant::now() > self.until
    }
}
