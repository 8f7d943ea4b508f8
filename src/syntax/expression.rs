//! The parts of the tree that only PowerShell and cmd have.

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {}

#[derive(Debug, Clone, PartialEq)]
pub enum Statement {}
