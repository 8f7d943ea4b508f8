//! Built-in data by program name. The build script writes the tables; an entry is decoded on its first use.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;

pub type Decoded<T> = OnceLock<Vec<T>>;

pub struct Table<T: 'static> {
    pub keys: &'static str,
    /// For each key, in order: where it starts and ends in `keys`, and where its entries start in `bytes`.
    pub index: &'static [(u16, u16, u32)],
    pub bytes: &'static [u8],
    pub decoded: &'static [Decoded<T>],
}

impl<T: DeserializeOwned> Table<T> {
    /// The entries for a program. `mkfs.ext4` also finds those for `mkfs.*`.
    pub fn get(&self, program: &str) -> &'static [T] {
        let family = || program.split_once('.').and_then(|(stem, _)| self.position(&format!("{stem}.*")));
        let Some(position) = self.position(program).or_else(family) else { return &[] };
        self.decoded[position].get_or_init(|| {
            postcard::from_bytes(&self.bytes[self.index[position].2 as usize..]).expect("the build script wrote it")
        })
    }

    fn position(&self, key: &str) -> Option<usize> {
        let keys = self.keys.as_bytes();
        self.index.binary_search_by(|&(start, end, _)| keys[start.into()..end.into()].cmp(key.as_bytes())).ok()
    }
}
