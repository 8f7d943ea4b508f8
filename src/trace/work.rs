//! A budget for going through text, so that many uses of one long text do not take quadratic time.

use std::cell::Cell;

/// Each takes about 10 nanoseconds.
const STEPS: usize = 32 << 20;
/// What it takes to cut one byte into lines or words, and to do something with those.
const STEPS_PER_BYTE: usize = 4;

#[derive(Debug, Default)]
pub struct Work {
    spent: Cell<usize>,
}

impl Work {
    /// Whether so many steps may still be taken, which they then have been.
    pub fn affords(&self, steps: usize) -> bool {
        let spent = self.spent.get().saturating_add(steps);
        if spent <= STEPS {
            self.spent.set(spent);
        }
        spent <= STEPS
    }

    pub fn affords_reading(&self, text: &str) -> bool {
        self.affords(text.len() * STEPS_PER_BYTE)
    }
}
