//! Database files that hold nothing yet, or of which the call has just made a second one.

use crate::conditions::Question;
use crate::effects::Effect;
use crate::limits::NEAR;
use crate::text::Arg;
use crate::trace::{Input, OVERWRITE, Presence, Step};
use crate::words;
use crate::world::{files, globs, paths};

/// Whether the resolved path is not on the disk, and at most a copy will have arrived there.
pub fn is_missing(question: &Question, path: &str) -> bool {
    let Question { step, trace, .. } = question;
    let Some(file) = files::on_disk(path) else { return false };
    let earlier = trace.before(step);
    step.site.machine.is_here()
        && file.try_exists().is_ok_and(|exists| !exists)
        && step.arrivals(path).iter().all(|it| it.is_copy && stays(question, &trace.steps[it.taken_by], &it.on_disk))
        && earlier.len() <= NEAR
        && !earlier.iter().any(|earlier| words::database::LINKS_FILES.has_command(&earlier.call))
}

/// Whether an earlier step has certainly copied the file, or made it as a copy, and the other of the two stays.
pub fn has_twin(question: &Question, path: &str) -> bool {
    let Question { step, trace, .. } = question;
    let succeeded: Vec<_> = trace.succeeded_before(step).take(NEAR).map(|earlier| earlier.id).collect();
    trace.before(step).iter().rev().take(NEAR).any(|earlier| {
        let maker = &trace.steps[earlier.writer.unwrap_or(earlier.id)];
        if earlier.site.machine != step.site.machine || !succeeded.contains(&maker.id) {
            return false;
        }
        match copied(earlier, maker) {
            Some((from, to)) if from == path && from != to => is_whole(maker, &from) && stays(question, earlier, &to),
            Some((from, to)) if to == path && from != to => stays(question, earlier, &from),
            _ => false,
        }
    })
}

/// From where to where a step copies a database. `maker` is the program that does it.
fn copied(step: &Step, maker: &Step) -> Option<(String, String)> {
    let is_write = step.call.program == OVERWRITE;
    if words::database::BACKUP_CLIENTS.has_command(&maker.call) {
        let mut operands = maker.call.operands();
        let (database, command) = (maker.path(operands.next()?), operands.next()?.trim_end_matches([';', ' ']));
        let copy = match command.split_whitespace().collect::<Vec<_>>()[..] {
            [".dump"] if is_write => step.call.words[1].as_str(),
            [".backup" | ".save" | ".clone", file] => file,
            [verb, into, file] if verb.eq_ignore_ascii_case("vacuum") && into.eq_ignore_ascii_case("into") => file,
            _ => return None,
        };
        return Some((database, step.path(copy.trim_matches(['\'', '"']))));
    }
    let is_move = maker.effects.iter().any(|effect| matches!(effect, Effect::Move(_)));
    match &step.input {
        Input::File(machine, from) if is_write && *machine == step.site.machine && !is_move => {
            Some((from.to_string(), step.path(&step.call.words[1])))
        }
        _ => None,
    }
}

/// A copy of the file alone lacks what is still in its write-ahead log.
fn is_whole(maker: &Step, path: &str) -> bool {
    let log = format!("{path}-wal");
    words::database::BACKUP_CLIENTS.has_command(&maker.call)
        || files::on_disk(&log).and_then(|log| log.metadata().ok()).is_none_or(|log| log.len() == 0)
}

/// No step after `copier` deletes the file. Moving it, as when a backup is put back, keeps it.
fn stays(question: &Question, copier: &Step, path: &str) -> bool {
    let deletes = |later: &Step| {
        let reaches = |word: &Arg| {
            let target = later.path(word);
            paths::is_within(path, &target) || word.glob.is_some() && globs::would_match(&target, path)
        };
        later.deletion().is_some_and(|deletion| deletion.paths.iter().any(reaches))
    };
    question.step.presence(path) != Presence::Absent && !question.trace.steps[copier.id..].iter().any(deletes)
}
