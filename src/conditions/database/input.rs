//! The parts of a client's input as one stream.

use std::io::{self, Cursor, Read};
use std::slice;
use std::time::Instant;

use crate::conditions::Question;
use crate::trace::Source;
use crate::world::git::Unseen;
use crate::world::{files, unpack};

/// The source, with a listing's files in place of the listing.
pub fn located(question: &Question, source: &Source) -> Vec<Source> {
    let Source::Listed(step, path) = source else { return vec![source.clone()] };
    let moment = question.view.at(&question.trace.steps[*step]);
    let mut paths = Vec::new();
    for target in moment.listed_files(path) {
        // What cannot be looked at is unknown, like the output of any other program.
        let _ = moment.reach::<Unseen>(&target, &mut |found| {
            paths.push(found.on_disk);
            Ok(())
        });
    }
    paths.sort();
    paths.into_iter().map(Source::File).collect()
}

/// Opens each file only when its turn comes, and leaves out those that cannot be read, as `cat` does.
pub struct Joined<'a> {
    waiting: slice::Iter<'a, Source>,
    current: Box<dyn Read + 'a>,
    deadline: Instant,
}

impl<'a> Joined<'a> {
    pub fn new(sources: &'a [Source], deadline: Instant) -> Self {
        Self { waiting: sources.iter(), current: Box::new(io::empty()), deadline }
    }
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.current.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => return Err(error),
                Ok(0) | Err(_) => {}
                read => return read,
            }
            self.current = match self.waiting.next() {
                None => return Ok(0),
                Some(Source::Text(text)) => Box::new(Cursor::new(text.as_bytes())),
                Some(Source::File(path)) if let Some(file) = open(path, self.deadline) => Box::new(file),
                Some(_) => Box::new(io::empty()),
            };
        }
    }
}

fn open(path: &str, deadline: Instant) -> Option<impl Read + use<>> {
    unpack::open(&files::on_disk(path)?, deadline).ok()
}
