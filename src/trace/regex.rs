//! Regular expressions that a command holds.

use regex_lite::{Regex, RegexBuilder};

use crate::text::is_known;

/// A pattern that compiles to more than this is not worked out.
const REGEX_BYTES: usize = 16 << 10;
/// About how many times slower it is to search a text than to copy it.
pub const SEARCH_COST: usize = 8;

pub fn compiled(pattern: &str, ignores_case: bool) -> Option<Regex> {
    let mut builder = is_known(pattern).then(|| RegexBuilder::new(pattern))?;
    builder.case_insensitive(ignores_case).size_limit(REGEX_BYTES).build().ok()
}
