//! Built-in data by program name. The build script writes the tables, and an entry is decoded on its first use.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;

use crate::schema::Sieve;

pub type Decoded<T> = OnceLock<Box<T>>;

/// Holds offsets and no pointers, so that loading the program has nothing to relocate.
pub struct Table<T: 'static> {
    pub keys: &'static str,
    /// For each key, in order: its span in `keys`, and that of its rows.
    pub index: &'static [[u16; 4]],
    /// For each row: its span in `words`, the number of its entry, and its mark for a [`Sieve`].
    pub rows: &'static [[u32; 4]],
    pub words: &'static str,
    /// Where each entry starts in `bytes`.
    pub entries: &'static [u32],
    pub bytes: &'static [u8],
    pub decoded: &'static [Decoded<T>],
}

/// One pattern under which an entry applies.
pub struct Row<T: 'static> {
    /// What the pattern has after the program.
    pub words: &'static str,
    table: &'static Table<T>,
    number: usize,
}

/// The rows for one program, those of one entry together.
pub struct Rows<T: 'static> {
    table: &'static Table<T>,
    rows: &'static [[u32; 4]],
}

impl<T> Table<T> {
    /// `mkfs.ext4` also finds the rows for `mkfs.*`.
    pub fn get(&'static self, program: &str) -> Rows<T> {
        let family = || program.split_once('.').and_then(|(stem, _)| self.rows_of(&[stem, ".*"].concat()));
        Rows { table: self, rows: self.rows_of(program).or_else(family).unwrap_or_default() }
    }

    fn rows_of(&self, key: &str) -> Option<&'static [[u32; 4]]> {
        let keys = self.keys.as_bytes();
        // Keys mostly differ in their first byte, which comparing one byte at a time finds sooner than `memcmp`.
        let found = self
            .index
            .binary_search_by(|&[start, end, ..]| keys[start.into()..end.into()].iter().copied().cmp(key.bytes()));
        let [.., first, end] = self.index[found.ok()?];
        Some(&self.rows[first.into()..end.into()])
    }
}

impl<T> Rows<T> {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The rows whose first word may be among these.
    pub fn fitting<'a, W: Iterator<Item = &'a str>>(&self, words: W) -> impl Iterator<Item = Row<T>> + use<T, W> {
        let table = self.table;
        let sieve = if self.is_empty() { Sieve::of([]) } else { Sieve::of(words) };
        self.rows.iter().filter(move |&&[.., mark]| sieve.may_hold(mark)).map(move |&[start, end, number, _]| Row {
            words: &table.words[start as usize..end as usize],
            table,
            number: number as usize,
        })
    }

    /// The rows for the program alone.
    pub fn bare(&self) -> impl Iterator<Item = Row<T>> + use<T> {
        self.fitting(std::iter::empty()).filter(|row| row.words.is_empty())
    }
}

impl<T: DeserializeOwned> Row<T> {
    pub fn entry(&self) -> &'static T {
        let Table { entries, bytes, decoded, .. } = self.table;
        let decode =
            || postcard::from_bytes(&bytes[entries[self.number] as usize..]).expect("the build script wrote it");
        decoded[self.number].get_or_init(decode)
    }
}
