//! Would this git command lose work that exists nowhere else?

pub mod push;
mod target;

pub use target::{address_of, repository_containing};

use super::Condition;

pub const CONDITIONS: &[(&str, Condition)] = &[];
