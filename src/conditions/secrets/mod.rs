//! Would this step let a secret out? It goes by content, never by a file's name.

mod commit;
mod flow;
mod ignores;
mod mask;
mod output;
mod push;
mod scan;
mod send;

use super::{Condition, Scanner};
use crate::secret::Secrets;
use crate::trace::Trace;

pub const CONDITIONS: &[(&str, Condition)] = &[("stores-mask", mask::stores_mask)];
pub const SCANNERS: &[(&str, Scanner)] = &[
    ("commits-secret", commit::commits_secret),
    ("pushes-secret", push::pushes_secret),
    ("posts-secret", send::posts_secret),
    ("uploads-secret", send::uploads_secret),
    ("prints-secret", output::prints_secret),
];

/// A monorepo keeps its settings in folders such as `apps/api`.
const SETTINGS_DEPTH: usize = 2;
const PATH_BYTES: usize = 4096;

/// The secrets of the call's project, and of each other folder or settings file that the call works with.
pub(super) fn gather(trace: &Trace) -> Secrets {
    let mut secrets = Secrets::near(&trace.context);
    secrets.look_below_root(SETTINGS_DEPTH);
    let mut folder = "";
    for step in trace.steps.iter().filter(|step| step.site.machine.is_here()) {
        if step.folder != folder {
            folder = &step.folder;
            secrets.look_around(folder);
        }
        for word in step.call.words.iter().filter(|word| word.len() < PATH_BYTES) {
            secrets.learn_files_named_in(word, folder);
        }
        if step.call.program == "git"
            && let Some(folder) = step.call.value("-C")
        {
            secrets.look_around(&step.path(folder));
        }
    }
    secrets
}
