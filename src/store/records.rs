//! The records on the disk, each a file named `ORDER-ID`, and the choice of one.

use std::path::PathBuf;
use std::{fs, io};

use super::record::new_id;
use super::{Call, Origin, RECORDS, Record, Store, Time, sealed};
use crate::world::{paths, tree};

#[derive(Default)]
pub struct Records {
    /// The latest first.
    pub whole: Vec<Record>,
    pub damaged: Vec<Damaged>,
}

pub struct Damaged {
    pub id: String,
    pub order: u64,
    pub path: PathBuf,
    pub error: io::Error,
}

/// Which records are meant where no id is given.
pub struct Wanted<'a> {
    /// `None` stands for all.
    pub project: Option<&'a str>,
    pub conversation: Option<&'a str>,
    /// If there are any, a record must have taken something at or below one, in whichever project.
    pub paths: &'a [String],
}

/// What a record's name tells.
pub(super) struct Listed {
    pub order: u64,
    pub id: String,
}

impl Wanted<'_> {
    pub fn fits(&self, record: &Record) -> bool {
        let is_here = match self.project {
            _ if !self.paths.is_empty() => record.taken().any(|change| self.covers(&change.path)),
            Some(project) => record.call.projects.iter().any(|own| is_part_of(project, own)),
            None => true,
        };
        is_here && self.conversation.is_none_or(|wanted| record.call.conversation.as_deref() == Some(wanted))
    }

    pub fn covers(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|wanted| paths::is_within(path, wanted))
    }
}

impl Records {
    pub fn named(&self, id: &str) -> Option<&Record> {
        self.whole.iter().find(|record| record.call.id == id)
    }

    /// The record that `undo` takes by default.
    pub fn to_undo(&self, wanted: &Wanted) -> Option<&Record> {
        self.whole.iter().find(|record| {
            // A call that was refused at the host's prompt never ends either.
            let has_run = record.ended.is_some()
                || record.taken().any(|change| !change.is_doubtful)
                || !record.repositories.is_empty();
            let is_undo = matches!(record.call.origin, Origin::Undo(_));
            has_run && !record.is_undone && !is_undo && wanted.fits(record)
        })
    }
}

impl Store {
    /// Every record, and what the calls that are still open have changed so far. Writes nothing.
    pub fn records(&self) -> io::Result<Records> {
        let mut records = self.written_records()?;
        for record in self.records_of_open_calls()? {
            records.whole.retain(|written| !written.call.is(&record.call));
            records.whole.push(record);
        }
        records.whole.sort_by_key(|record| std::cmp::Reverse(record.order));
        Ok(records)
    }

    pub fn damaged(&self) -> io::Result<Vec<Damaged>> {
        Ok(self.written_records()?.damaged)
    }

    /// Stores a record anew, after the person has marked it.
    pub fn update(&self, record: &mut Record) -> Result<(), super::Error> {
        let _lock = self.share()?;
        self.keep(record, &self.listed()?)
    }

    /// Removes a record, damaged or not. Its content goes when the store is next tidied.
    pub fn forget(&self, id: &str) -> io::Result<()> {
        for listed in self.listed()?.iter().filter(|listed| listed.id == id) {
            fs::remove_file(self.record_path(listed.order, id))?;
        }
        if let Ok(open) = self.open_call(id) {
            self.close(&open);
        }
        Ok(())
    }

    pub(super) fn written_records(&self) -> io::Result<Records> {
        let mut records = Records::default();
        for Listed { order, id } in self.listed()?.into_iter().rev() {
            let path = self.record_path(order, &id);
            match sealed::read_json(&path) {
                Ok(record) => records.whole.push(record),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => records.damaged.push(Damaged { id, order, path, error }),
            }
        }
        Ok(records)
    }

    /// The oldest first.
    pub(super) fn listed(&self) -> io::Result<Vec<Listed>> {
        let parse = |name: &String| {
            let (order, id) = name.split_once('-')?;
            Some(Listed { order: order.parse().ok()?, id: id.to_owned() })
        };
        let mut listed: Vec<_> = self.names_in(RECORDS)?.iter().filter_map(parse).collect();
        listed.sort_by_key(|listed| listed.order);
        Ok(listed)
    }

    /// The records of the calls that ended since then, the oldest first.
    pub(super) fn records_since(&self, time: Time, listed: &[Listed]) -> Vec<Record> {
        // Where the clock has gone back, all the earlier records seem later.
        const MOST: usize = 200;
        let latest = listed[listed.len().saturating_sub(MOST)..].iter().filter(|it| it.order >= time);
        let records = latest.filter_map(|it| sealed::read_json::<Record>(&self.record_path(it.order, &it.id)).ok());
        records.filter(|record| record.ended.is_some_and(|ended| (time..=super::now()).contains(&ended))).collect()
    }

    /// What has been written of this call already.
    pub(super) fn record_of(&self, call: &Call, listed: &[Listed]) -> Option<Record> {
        self.record_named(&call.id, listed).filter(|record| record.call.is(call))
    }

    pub(super) fn record_named(&self, id: &str, listed: &[Listed]) -> Option<Record> {
        let named = listed.iter().rfind(|it| it.id == id)?;
        sealed::read_json(&self.record_path(named.order, id)).ok()
    }

    /// Writes a record, under another id if its own is taken.
    pub(super) fn write_record(&self, record: &mut Record, listed: &[Listed]) -> io::Result<()> {
        while listed.iter().any(|other| other.id == record.call.id && other.order != record.order) {
            record.call.id = new_id();
        }
        let is_durable = record.call.is_lifted || record.is_kept;
        let size = sealed::write_json(&self.record_path(record.order, &record.call.id), record, is_durable)?;
        self.count_use(size)
    }

    pub(super) fn record_path(&self, order: u64, id: &str) -> PathBuf {
        self.folder.join(RECORDS).join(format!("{order}-{id}"))
    }
}

/// Without git, any folder counts as a project, also one that lies in another.
fn is_part_of(folder: &str, project: &str) -> bool {
    folder == project || paths::is_within(folder, project) && !tree::is_work_tree(folder)
}

/// The place of a record that comes after all the others, whatever the clock says.
pub(super) fn next_order(listed: &[Listed]) -> u64 {
    listed.last().map_or(0, |last| last.order + 1).max(super::now())
}
