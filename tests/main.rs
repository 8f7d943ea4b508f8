//! The tests that use shellwarden as its users do. They share one binary, since linking takes longer than most of them.
//! Those that need the library's private modules are in `internal/`.

mod cases;
mod commands;
mod common;
mod crontab;
mod databases;
mod doctor;
#[cfg(target_os = "linux")]
mod driver;
mod faults;
mod filesystem;
mod git_comparison;
mod git_probes;
mod guards;
mod hook;
mod hosts;
mod install;
mod kills;
mod limits;
mod outlook;
mod protection;
mod protocols;
mod readback;
mod replay;
mod secrets;
mod signals;
mod undo;
mod windows;
mod wrappers;
