//! Pushes that overwrite or delete what a remote holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::advice::command_line;
use crate::conditions::{Loss, Question};
use crate::programs::{Invocation, wildcard_matches};
use crate::stakes::{self, Search, Stakes, is_default_branch};
use crate::text::{Arg, Hole, fill_holes, is_known};
use crate::trace::git::{address_of, subcommand_at};
use crate::trace::{Step, Trace};
use crate::view::Moment;
use crate::view::git::push::{Force, Push, Request, Update, tracking_ref};
use crate::view::git::words::is_current_branch;
use crate::view::git::{Checkout, HEAD, Held, Names, commits};
use crate::words::git as lists;
use crate::world::git::{BRANCHES, Config, REMOTES, Repository, Seen, TAGS, short};
use crate::world::paths;

/// A push, worked out for each branch that may be checked out.
struct Pushes {
    request: Request,
    config: Config,
    each: Vec<Push>,
    repository: Option<Arc<Repository>>,
}

impl Pushes {
    /// A remote is at stake even where the local repository cannot be found or seen, so the words alone must do then.
    fn of(moment: Moment) -> Option<Self> {
        let Moment { step, trace, .. } = moment;
        let mut request = Request::of(&step.call)?;
        let is_head = |hole: Hole| hole.character().is_some_and(|it| is_current_branch(&it.to_string(), trace));
        for refspec in &mut request.refspecs {
            *refspec = fill_holes(refspec, |hole| is_head(hole).then_some(HEAD)).replace("HEAD:HEAD", HEAD);
        }
        let checkout = moment.checkout_of(step);
        let seen = checkout.as_ref().and_then(|checkout| {
            let repository = checkout.repository().ok()?;
            // Where the earlier steps cannot be followed, they may have checked out the default branch.
            let usual = |_| lists::DEFAULT_BRANCHES.iter().map(|name| format!("{BRANCHES}{name}")).collect();
            let heads = checkout.refs().map_or_else(usual, |refs| refs.heads);
            Some((repository.config().ok()?.clone(), heads, repository.refs().ok()?))
        });
        let (config, heads, refs) = seen.unwrap_or_else(|| (Config::default(), [HEAD.into()].into(), &[]));
        let address = address_of(step, trace);
        let config = config.with(&address.settings);
        let resolve = |head: &String| request.resolve(&config, Some(head.as_str()).filter(|&head| head != HEAD), refs);
        let each: Vec<_> =
            heads.iter().map(resolve).filter(|push| !is_experiment(push, &address.folder, moment)).collect();
        let repository = checkout.as_ref().and_then(|checkout| checkout.repository().ok().cloned());
        (!each.is_empty()).then_some(Self { request, config, each, repository })
    }

    fn updates(&self) -> impl Iterator<Item = (&str, &Update)> {
        self.each.iter().flat_map(|push| push.updates.iter().map(|update| (push.remote.as_str(), update)))
    }

    /// The first default branch that is forced or deleted, with its remote.
    fn default_branch(&self, trace: &Trace) -> Option<String> {
        let is_harmful = |update: &Update| update.force != Force::No || update.source.is_none();
        self.first_branch(trace, is_harmful, |name, remote| self.is_default(name, remote))
    }

    fn is_default(&self, name: &str, remote: &str) -> bool {
        is_known(name) && is_default_branch(name, remote, self.repository.as_deref()).unwrap_or(true)
    }

    /// The first branch that such an update may go to, and that `is_wanted` on its remote.
    fn first_branch(
        &self,
        trace: &Trace,
        counts: impl Fn(&Update) -> bool,
        is_wanted: impl Fn(&str, &str) -> bool,
    ) -> Option<String> {
        let on_remotes =
            self.repository.as_ref().and_then(|repository| repository.refs().ok()).unwrap_or_default().iter();
        let on_remotes = on_remotes.filter_map(|known| Some(known.name.strip_prefix(REMOTES)?.split_once('/')?.1));
        let usual = lists::DEFAULT_BRANCHES.iter();
        let known: BTreeSet<&str> = on_remotes.collect();
        let candidates: Vec<&str> = if known.is_empty() { usual.collect() } else { known.into_iter().collect() };
        self.updates().filter(|(_, update)| counts(update)).find_map(|(remote, update)| {
            let written = update.destination.strip_prefix(BRANCHES)?;
            let names = Names::of(written, trace);
            let admitted = candidates.iter().copied().filter(|name| names.admit(name));
            let name = admitted.chain([written]).find(|name| is_wanted(name, remote))?;
            Some(format!("{name} on {remote}"))
        })
    }
}

/// Whether the push goes from one temporary repository to another.
fn is_experiment(push: &Push, folder: &str, moment: Moment) -> bool {
    if !is_temporary(folder, folder, moment) {
        return false;
    }
    // A repository that the command itself makes has no settings yet.
    let is_unset = push.urls == [push.remote.clone()] && !push.remote.contains('/');
    if is_unset { adds_only_temporary(moment) } else { push.urls.iter().all(|url| is_temporary(url, folder, moment)) }
}

/// Whether the command clones or adds remotes, and only temporary ones.
fn adds_only_temporary(moment: Moment) -> bool {
    let is_added_temporary = |step: &Step| {
        let url = step.call.pick(if step.call.matches("git clone") { "$1" } else { "$3" }).pop()?;
        Some(is_temporary(&url, &address_of(step, moment.trace).folder, moment))
    };
    let added = [moment.view.steps_matching("git clone"), moment.view.steps_matching("git remote add")].concat();
    moment.spend(added.len()).is_ok()
        && added.iter().filter_map(|&id| is_added_temporary(&moment.trace.steps[id])).min() == Some(true)
}

fn is_temporary(url: &str, folder: &str, moment: Moment) -> bool {
    let path = url.trim_start_matches("file://");
    (paths::is_absolute(path) || !path.contains(':'))
        && moment.view.places().is_temporary(&paths::resolve(folder, path))
}

pub fn goes_to_default_branch(question: &Question) -> Option<Loss> {
    let pushes = Pushes::of(question.moment())?;
    let branch = pushes.first_branch(question.trace, |_| true, |name, remote| pushes.is_default(name, remote))?;
    Some(Loss::of(format!("Here that is {branch}.")))
}

/// The step pushes to a branch that one of the subjects matches, or deletes or renames one.
pub fn changes_listed_branch(question: &Question) -> Option<Loss> {
    let (moment, call) = (question.moment(), &question.step.call);
    let is_listed = |name: &str| question.subjects.iter().any(|pattern| wildcard_matches(pattern, name, false));
    let branch = if call.matches("git push") {
        let pushes = Pushes::of(moment)?;
        if pushes.request.prune && pushes.request.refspecs.iter().any(|refspec| refspec.contains('*')) {
            return Some(Loss::of("It deletes each branch that only the remote has.".into()));
        }
        pushes.first_branch(question.trace, |_| true, |name, _| is_listed(name))?
    } else {
        let repository = moment.checkout_of(question.step).and_then(|checkout| checkout.repository().ok().cloned());
        let refs = repository.as_ref().and_then(|repository| repository.refs().ok()).unwrap_or_default();
        let local: Vec<&str> = refs.iter().filter_map(|known| known.name.strip_prefix(BRANCHES)).collect();
        let mut words: Vec<String> = call.operands().map(|word| word.to_string()).collect();
        // With one name, it renames the branch that is checked out.
        if call.holds("--move|-M") && words.len() == 1 {
            words.extend(repository.as_ref().and_then(|repository| repository.branch().ok().flatten()));
        }
        words.iter().find_map(|word| {
            let written = word.rsplit_once(BRANCHES).map_or(&**word, |(_, name)| name);
            let names = Names::of(written, question.trace);
            let admitted = local.iter().copied().filter(|name| names.admit(name));
            admitted.chain([written]).find(|name| is_listed(name)).map(String::from)
        })?
    };
    Some(Loss::of(format!("Here that is {branch}.")))
}

pub fn harms_default_branch(question: &Question) -> Option<Loss> {
    let pushes = Pushes::of(question.moment())?;
    if question.step.call.has("--mirror") {
        let instead = "Push without deleting or overwriting: `git push --all && git push --tags`".into();
        return Some(Loss { what: Some("A mirror push forces every branch.".into()), instead: Some(instead) });
    }
    let branch = pushes.default_branch(question.trace)?;
    Some(Loss::of(format!("Here that is {branch}.")))
}

pub fn forces_blindly(question: &Question) -> Option<Loss> {
    let pushes = Pushes::of(question.moment())?;
    // The rule for the default branch has the right advice for that.
    if pushes.default_branch(question.trace).is_some() {
        return None;
    }
    let forced = pushes.updates().find(|(_, update)| update.force == Force::Plain);
    let mut command = command_line(&without_force(&question.step.call), question) + " --force-with-lease";
    if let Some((remote, update)) = forced.filter(|(_, update)| update.destination.starts_with(TAGS)) {
        // Git does not remember a remote's tags, so the lease has to be told what to expect.
        let [remote, tag] = [remote, &update.destination].map(|word| command_line(&[word.into()], question));
        command = format!("{command}={tag}:\"$(git ls-remote {remote} {tag} | cut -f1)\"");
    }
    let name =
        |(remote, update): (&str, &Update)| format!("{} on {remote}", update.destination.trim_start_matches(BRANCHES));
    Some(Loss {
        what: forced.map(|forced| format!("Here that is {}.", name(forced))),
        instead: Some(format!("Overwrite only what you have seen: `{command}`")),
    })
}

fn without_force(call: &Invocation) -> Vec<Arg> {
    let forcing: Vec<usize> =
        call.switches.iter().filter(|it| it.names.ends_with("|--force")).map(|it| it.word).collect();
    let unforced = |(place, word): (usize, &Arg)| {
        if !forcing.contains(&place) {
            return Some(word.trim_start_matches('+').into());
        }
        let is_cluster = word.len() > 2 && !word.starts_with("--");
        is_cluster.then(|| word.replace('f', "").into())
    };
    call.words.iter().enumerate().filter_map(unforced).collect()
}

/// A lease protects only what has not been fetched yet.
pub fn drops_others_commits(question: &Question) -> Option<Loss> {
    let checkout = question.moment().checkout_of(question.step)?;
    let unseen = |why| Some(Loss::of(format!("There may be such a commit, which cannot be seen: {why}.")));
    checkout.paying_for_git(|| first_dropped(question, &checkout)).unwrap_or_else(unseen)
}

fn first_dropped(question: &Question, checkout: &Checkout) -> Seen<Option<Loss>> {
    let (Some(pushes), Ok(repository)) = (Pushes::of(checkout.moment), checkout.repository()) else { return Ok(None) };
    if pushes.default_branch(checkout.trace).is_some() {
        return Ok(None);
    }
    let refs = checkout.refs()?;
    for (remote, update) in pushes.updates().filter(|(_, update)| update.force == Force::Lease) {
        let Some(source) = &update.source else { continue };
        let expected = match pushes.request.lease_on(&update.destination).filter(|it| !it.is_empty() && is_known(it)) {
            Some(revision) => repository.resolve(&format!("{revision}^{{commit}}"))?,
            None => {
                repository.find_ref(&tracking_ref(&pushes.config, remote, &update.destination))?.map(|it| it.id.clone())
            }
        };
        let Some(expected) = expected else { continue };
        // What the branch of that name once had was seen here, whatever is pushed in its place.
        let own =
            [source, &update.destination].into_iter().filter_map(|name| refs.holdings.get(name)).flatten().cloned();
        let had: Vec<Held> =
            own.chain(refs.resolve(source)?).filter(|it| it.is_certain || it.is_past).map(|it| it.held).collect();
        if let Some((id, subject)) = repository.commits_only_in(&[&expected], &commits(&had, repository)?)?.first() {
            let branch = update.destination.trim_start_matches(BRANCHES);
            let call = checkout.call();
            let git = &call.words[..subcommand_at(call)];
            let pull = command_line(&[git, &["pull", "--rebase", remote, branch].map(Arg::from)].concat(), question);
            let name = source.trim_start_matches(BRANCHES);
            // A pull changes the branch that is checked out, whichever one is pushed.
            let current = repository.branch()?.unwrap_or_default();
            let instead = if name == "HEAD" || name == current.trim_start_matches(BRANCHES) {
                format!("Take it in first: `{pull} && {}`", command_line(&call.words, question))
            } else {
                format!("Rebase {name} on {} first, in a call of its own.", short(&expected))
            };
            let what = format!("{branch} on {remote} has {} ({subject}).", short(id));
            return Ok(Some(Loss { what: Some(what), instead: Some(instead) }));
        }
    }
    Ok(None)
}

pub fn of_deleted_on_remote(checkout: &Checkout, stakes: &mut Stakes) -> Search {
    let (Some(pushes), Ok(_)) = (Pushes::of(checkout.moment), checkout.repository()) else { return Ok(()) };
    if pushes.default_branch(checkout.trace).is_some() { Ok(()) } else { stakes::of_deleted_refs(checkout, stakes) }
}
