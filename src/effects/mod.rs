//! What a command does, as the data in `guards/programs/` says. Nothing else reads that part of the data.
//!
//! Effects hold the command's words. Which files those words reach is for [`crate::view`] to say.

mod reader;

pub use reader::of;

use crate::schema::Placing;
use crate::text::{Arg, Text};

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    /// It prints these files, or parts of them.
    Read(Vec<Arg>),
    /// It sends these files to another machine for others to see.
    Send(Vec<Arg>),
    /// The trace makes each write a step of its own, which rules match as `> PATH` or `>> PATH`.
    Write(Box<Write>),
    Delete(Deletion),
    Copy(Box<Transfer>),
    Move(Box<Transfer>),
    /// It packs the sources into one file.
    Archive(Box<Transfer>),
    MakeFolders(Vec<Arg>),
    /// It changes a repository's index, refs or stashes.
    Repository,
    /// It may change any file, besides what its other effects say.
    Opaque,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Write {
    pub to: Arg,
    pub how: How,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq)]
pub enum How {
    Replace,
    /// What the file held stays, in it or in a backup that the program makes.
    Append,
    /// A program changes the file in place.
    Edit,
    /// A file tool puts the step's input in the place of this text.
    Substitute(Text),
}

/// What a program writes.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Text(Text),
    Input,
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Deletion {
    /// Empty if the program searches for what it deletes, or takes that from its input.
    pub paths: Vec<Arg>,
    /// Whether a folder goes with all that is in it.
    pub takes_trees: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Transfer {
    pub from: Vec<Arg>,
    pub to: Arg,
    pub placing: Placing,
    /// Whether it replaces what lies at the destination.
    pub replaces: bool,
    /// Patterns of what it leaves out of a folder.
    pub left_out: Vec<Arg>,
    /// Whether it leaves out more, in a way that is not worked out.
    pub is_partial: bool,
    pub skips: Option<Skips>,
}

/// Which sources a copy or a move leaves alone, because of what lies at their destination.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Skips {
    Existing,
    Older,
}

impl Effect {
    pub fn may_change_files(&self) -> bool {
        !matches!(self, Self::Read(_) | Self::Send(_))
    }

    /// The words whose content it deletes, moves away or replaces.
    pub fn takes(&self) -> &[Arg] {
        match self {
            Self::Delete(deletion) => &deletion.paths,
            Self::Move(transfer) => &transfer.from,
            Self::Write(write) if write.how == How::Replace => std::slice::from_ref(&write.to),
            _ => &[],
        }
    }

    /// What it copies or moves file by file.
    pub fn transfer(&self) -> Option<&Transfer> {
        match self {
            Self::Copy(transfer) | Self::Move(transfer) => Some(transfer),
            _ => None,
        }
    }
}
