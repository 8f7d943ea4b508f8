//! Words that the trace could not know, but that the repository can tell afterwards.

use serde::{Deserialize, Serialize};

use super::Inquiry;
use super::history::Moment;
use super::push::address_without_credentials;
use crate::text::{Hole, fill_holes, is_hole, is_known};
use crate::trace::git::address_of;
use crate::trace::{Step, StepId, Trace};
use crate::world::git::{Address, BRANCHES, Seen, Unseen};

/// Commands that print the name of the current branch.
const PRINT_BRANCH: [&str; 3] =
    ["git branch --show-current", "git rev-parse --abbrev-ref HEAD|@", "git symbolic-ref HEAD"];

/// The holes in a step's words that stand for the current branch or for a revision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fills(Vec<Fill>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Fill {
    hole: char,
    /// The step that printed it, and where.
    step: StepId,
    address: Address,
    /// `None` for the branch's name.
    revision: Option<String>,
}

impl Fills {
    pub fn of<'a>(words: impl IntoIterator<Item = &'a String>, trace: &Trace) -> Self {
        let fill = |hole: char| {
            let producer = trace.producer(hole.encode_utf8(&mut [0; 4]))?;
            let prints_branch = PRINT_BRANCH.iter().any(|pattern| producer.call.matches(pattern));
            let revision = if prints_branch { None } else { Some(printed_revision(producer)?) };
            Some(Fill {
                hole,
                step: producer.id,
                address: address_without_credentials(&address_of(producer, trace)),
                revision,
            })
        };
        let characters = words.into_iter().flat_map(|word| word.chars());
        Self(characters.filter(|&character| is_hole(character)).filter_map(fill).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The word as it was when the call ran.
    pub fn complete(&self, word: &str, inquiry: &Inquiry) -> Seen<String> {
        let value = |hole| self.0.iter().find(|fill| Hole::of(fill.hole) == Some(hole))?.value(inquiry);
        let word = fill_holes(word, value);
        if is_known(&word) { Ok(word.into()) } else { Err(Unseen("where it writes was not known beforehand".into())) }
    }
}

fn printed_revision(step: &Step) -> Option<String> {
    let call = &step.call;
    let is_plain = call.matches("git rev-parse !--abbrev-ref !--symbolic-full-name") && call.operands().len() == 1;
    if is_plain { call.operands().next()?.known().map(str::to_owned) } else { None }
}

impl Fill {
    fn value(&self, inquiry: &Inquiry) -> Option<String> {
        let moment = Moment::of(self.step, &self.address, inquiry).ok().filter(|moment| moment.is_certain)?;
        match &self.revision {
            Some(revision) => moment.resolve(revision).ok()?,
            None => Some(moment.branch?.strip_prefix(BRANCHES)?.to_owned()),
        }
    }
}
