//! A host that reads two settings files may start the hook twice for one call, at once or in turn. The first of the
//! twins does the work, and the second learns from a small file what came of it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use fs4::FileExt;

use super::{State, create_private_folder, digest, notes, private_file, sweep};

const FOLDER: &str = "twins";
/// Longer than a host waits for one hook before it starts the next.
const WINDOW: Duration = Duration::from_secs(15);
const LET_THROUGH: &str = "let through";

pub enum Turn {
    First(Claim),
    /// The first has let the call through, and has said and stored all that there was to.
    AfterPass,
    /// The first has blocked the call, or has died.
    AfterBlock(Claim),
}

/// The locked file, for which a twin waits.
pub struct Claim(File);

impl Claim {
    pub fn let_through(&self) {
        let _ = writeln!(&self.0, "{LET_THROUGH}");
    }
}

impl State {
    /// Waits while a twin works on the event with this key. Where nothing tells a call from its repeat, `source` tells
    /// the twins apart, and the same source again means a new call.
    pub fn take_turn(&self, key: &str, source: Option<&str>) -> io::Result<Turn> {
        let folder = self.0.join(FOLDER);
        create_private_folder(&folder)?;
        sweep(&folder, notes::LIFETIME, notes::SWEPT_AT_ONCE)?;
        let mut file = private_file().read(true).write(true).open(self.turn_path(key))?;
        FileExt::lock(&file)?;
        let mut told = String::new();
        file.read_to_string(&mut told)?;
        let is_recent = file.metadata()?.modified()?.elapsed().is_ok_and(|age| age < WINDOW);
        let has_line = |wanted| told.lines().any(|line| line == wanted);
        let is_twin = is_recent && !told.is_empty() && !source.is_some_and(has_line);
        if !is_twin {
            file.set_len(0)?;
            file.rewind()?;
        }
        writeln!(file, "{}", source.unwrap_or("seen"))?;
        if is_twin {
            return Ok(if has_line(LET_THROUGH) { Turn::AfterPass } else { Turn::AfterBlock(Claim(file)) });
        }
        Ok(Turn::First(Claim(file)))
    }

    pub fn has_had_turn(&self, key: &str) -> bool {
        fs::exists(self.turn_path(key)).unwrap_or(false)
    }

    fn turn_path(&self, key: &str) -> PathBuf {
        self.0.join(FOLDER).join(digest(&[key]))
    }
}
