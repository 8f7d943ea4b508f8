//! Runs a program with a cap on its time and its output, and leaves no child behind.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::Instant;

use wait_timeout::ChildExt;

const STDERR_BYTES: usize = 16 << 10;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it is not installed")]
    Missing,
    #[error("it did not answer in time")]
    TimedOut,
    #[error("it printed too much")]
    Flooded,
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn run(command: &mut Command, input: &[u8], until: Instant, max_output: usize) -> Result<Finished, Failure> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Failure::Missing,
        _ => error.into(),
    })?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        let stdout = scope.spawn(|| read_capped(stdout, max_output + 1));
        let stderr = scope.spawn(|| read_capped(stderr, STDERR_BYTES));
        let waited = child.wait_timeout(until.saturating_duration_since(Instant::now()));
        kill_with_descendants(&mut child);
        let (stdout, stderr) = (stdout.join().unwrap_or_default(), stderr.join().unwrap_or_default());
        if stdout.len() > max_output {
            return Err(Failure::Flooded);
        }
        Ok(Finished { status: waited?.ok_or(Failure::TimedOut)?, stdout, stderr })
    })
}

fn read_capped(pipe: Option<impl Read>, cap: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = pipe.map(|pipe| pipe.take(cap as u64).read_to_end(&mut bytes));
    bytes
}

fn kill_with_descendants(child: &mut Child) {
    #[cfg(unix)]
    // SAFETY: `kill` has no memory effects, and the group is the one made for this child.
    unsafe {
        libc::kill(-child.id().cast_signed(), libc::SIGKILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
