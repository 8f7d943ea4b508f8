use crate::limits::Unjudged;

/// What `make` is asked to do.
pub struct Request<'a> {
    pub makefile: &'a str,
    /// Goals and `NAME=value` words, as on the command line.
    pub operands: &'a [&'a str],
    pub folder: &'a str,
    pub environment: &'a dyn Fn(&str) -> Option<String>,
    pub include: &'a dyn Fn(&str) -> Option<String>,
}

/// Text that make hands to one shell.
pub struct Recipe {
    pub target: String,
    pub text: String,
    pub line: u32,
    /// Marked with `-`: make goes on if it fails.
    pub may_fail: bool,
}

pub fn recipes(_request: &Request) -> Result<Vec<Recipe>, Unjudged> {
    Ok(Vec::new())
}
