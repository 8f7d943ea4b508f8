//! Built-in data by program name. The build script writes the tables, and an entry is decoded on its first use.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;

pub type Decoded<T> = OnceLock<Box<T>>;

/// Holds offsets and no pointers, so that loading the program has nothing to relocate.
pub struct Table<T: 'static> {
    pub keys: &'static str,
    /// For each key, in order: its span in `keys`, and that of its rows.
    pub index: &'static [[u16; 4]],
    /// For each row: its span in `words`, and the number of its entry.
    pub rows: &'static [[u32; 3]],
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

impl<T: DeserializeOwned> Table<T> {
    /// The rows for a program, those of one entry together. `mkfs.ext4` also finds those for `mkfs.*`.
    pub fn get(&'static self, program: &str) -> impl ExactSizeIterator<Item = Row<T>> + use<T> {
        let family = || program.split_once('.').and_then(|(stem, _)| self.rows_of(&format!("{stem}.*")));
        self.rows_of(program).or_else(family).unwrap_or_default().iter().map(move |&[start, end, number]| Row {
            words: &self.words[start as usize..end as usize],
            table: self,
            number: number as usize,
        })
    }

    fn rows_of(&self, key: &str) -> Option<&'static [[u32; 3]]> {
        let keys = self.keys.as_bytes();
        let found = self.index.binary_search_by(|&[start, end, ..]| keys[start.into()..end.into()].cmp(key.as_bytes()));
        let [.., first, end] = self.index[found.ok()?];
        Some(&self.rows[first.into()..end.into()])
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
