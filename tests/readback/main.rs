//! Readback, through the binary's PreToolUse and PostToolUse calls, with each command really run in between.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;

mod agent;
mod corpus;
mod faults;
mod gh;
mod github;
mod graphql;
mod push;
mod reach;
mod servers;
