//! Reads a shell command as the shell will, and says whether it would be an accident.

mod api;
pub mod catalog;
#[doc(hidden)]
pub mod cli;
pub mod conditions;
pub mod host;
pub mod judge;
pub mod limits;
pub mod policy;
pub mod programs;
pub mod readback;
pub mod redact;
pub mod schema;
pub mod state;
pub mod syntax;
pub mod text;
pub mod trace;
pub mod world;

pub use api::{Shell, check};
pub use judge::{Finding, Judge, Verdict};
pub use limits::Unjudged;
pub use policy::{Level, Policy};
pub use world::Context;
