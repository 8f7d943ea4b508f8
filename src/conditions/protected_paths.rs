//! Whether a step changes one of the paths that the policy lists. They are the subjects, and may hold wildcards.

use super::{Condition, Loss, Question};
use crate::effects::Effect;
use crate::programs::wildcard_matches;
use crate::text::is_known;
use crate::view::{Extent, Moment, Target};
use crate::words::protect;
use crate::world::git::Seen;
use crate::world::tree::{self, Walk};
use crate::world::{files, paths};

pub const CONDITIONS: &[(&str, Condition)] = &[("changes-listed-path", changes_listed_path)];

/// A listed path or pattern.
struct Listed {
    names: Vec<String>,
    /// The part before the first wildcard.
    base: String,
}

fn changes_listed_path(question: &Question) -> Option<Loss> {
    let moment = question.moment();
    let listed: Vec<Listed> = question.subjects.iter().flat_map(|path| Listed::of(path)).collect();
    let is_listed = |path: &String| listed.iter().any(|it| it.holds(path));
    let path = written(moment).into_iter().find(is_listed).or_else(|| {
        moment.removed().iter().find_map(|target| listed.iter().find_map(|it| it.removed_by(target, moment)))
    })?;
    Some(Loss::of(format!("Here that is {}.", question.view.places().show(&path))))
}

/// The paths on this machine that the step makes, replaces or edits.
fn written(moment: Moment) -> Vec<String> {
    let Moment { step, view, .. } = moment;
    let mut found = Vec::new();
    if !step.effects.iter().all(|effect| matches!(effect, Effect::Delete(_))) {
        let changes = moment.changes().unwrap_or_default();
        found.extend(changes.written);
        found.extend(changes.existing.into_iter().map(|changed| changed.found.on_disk));
    }
    if !step.site.machine.is_here() {
        return found;
    }
    // The name of a file may be unknown though its folder is known.
    let mut words = Vec::from_iter(step.write().map(|write| write.to.clone()));
    words.extend(step.effects.iter().filter_map(Effect::transfer).map(|transfer| transfer.to.clone()));
    if protect::CHANGE_THEIR_OPERANDS.has_command(&step.call) {
        words.extend(step.call.operands().cloned());
    } else if protect::MAKE_THEIR_LAST_OPERAND.has_command(&step.call) {
        words.extend(step.call.pick("$last"));
    } else if protect::FILL_A_FOLDER.has_command(&step.call) {
        words.extend(step.call.pick("$-C|$-d|$--prefix|."));
    }
    found.extend(words.iter().map(|word| view.locate(&step.path(word)).0));
    if step.call.program == "git" {
        let checkout = moment.checkout_of(step);
        found.extend(checkout.and_then(|it| Some(it.repository().ok()?.git_dir.clone())));
    }
    found
}

impl Listed {
    /// As it is written, and as links lead.
    fn of(pattern: &str) -> [Self; 2] {
        let is_plain = |name: &&str| !name.contains(['*', '?']);
        let base = pattern.split('/').take_while(is_plain).collect::<Vec<_>>().join("/");
        [tree::real(&base), base.clone()].map(|start| {
            let whole = format!("{start}{}", &pattern[base.len()..]);
            Self { names: whole.split('/').filter(|name| !name.is_empty()).map(String::from).collect(), base: start }
        })
    }

    /// Whether the path is the listed one, or lies in it.
    fn holds(&self, path: &str) -> bool {
        starts_like(&self.names, &path.split('/').filter(|name| !name.is_empty()).collect::<Vec<_>>())
    }

    /// The first listed thing that goes with the target.
    fn removed_by(&self, target: &Target, moment: Moment) -> Option<String> {
        let is_elsewhere = target.as_written.is_none() && !target.is_visible;
        let (path, _) = moment.view.locate(&target.path);
        if is_elsewhere || target.is_missing || !paths::overlap(&path, &self.base) {
            return None;
        }
        if self.holds(&path) && !(matches!(target.extent, Extent::Listed(_)) && is_known(&path)) {
            return Some(path);
        }
        let mut taken = Vec::new();
        let looked = moment.reach(target, &mut |found| {
            taken.push(found.on_disk);
            Seen::Ok(())
        });
        let unseen = looked.is_err().then(|| self.base.clone());
        taken.into_iter().find_map(|path| self.first_in(&path)).or(unseen)
    }

    /// The first listed thing that exists at or below the path.
    fn first_in(&self, path: &str) -> Option<String> {
        if self.holds(path) {
            return Some(path.into());
        }
        let start = if paths::is_within(&self.base, path) { &self.base } else { path };
        if !paths::is_within(start, &self.base) || !files::on_disk(start).is_some_and(|start| start.exists()) {
            return None;
        }
        let below = Walk::new(start, usize::MAX).flatten().map(|entry| entry.path);
        [start.to_owned()].into_iter().chain(below).find(|path| self.holds(path))
    }
}

/// `**` stands for any number of folders. Windows and macOS mostly ignore letter case.
fn starts_like(patterns: &[String], names: &[&str]) -> bool {
    match (patterns, names) {
        ([], _) => true,
        ([any, rest @ ..], _) if any == "**" => (0..=names.len()).any(|skipped| starts_like(rest, &names[skipped..])),
        ([pattern, rest @ ..], [name, others @ ..]) => {
            let fits = pattern == name || wildcard_matches(pattern, name, cfg!(any(windows, target_os = "macos")));
            fits && starts_like(rest, others)
        }
        (_, []) => false,
    }
}
