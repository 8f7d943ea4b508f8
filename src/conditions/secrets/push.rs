//! The lines that a push would send. One that a later commit removes is published all the same.

use std::collections::BTreeSet;

use super::scan::{Scan, Source};
use crate::conditions::{Leak, Question};
use crate::text::is_known;
use crate::view::git::push::Request;
use crate::view::git::{Checkout, HEAD};
use crate::world::git::{Added, REMOTES, Seen};

/// Each is searched through when a secret is found, so only the likeliest branches are.
const PUBLISHED_TIPS: usize = 4;
/// No remote can have this name.
const NEW_REMOTE: &str = "a new remote";

pub fn pushes_secret(question: &Question) -> Option<Leak> {
    let (step, moment) = (question.step, question.moment());
    let (request, checkout) = match step.call.value("--source") {
        // The repository that gh makes holds nothing yet.
        Some(source) if step.call.program == "gh" => (
            Request { remote: Some(NEW_REMOTE.into()), refspecs: vec![HEAD.into()], ..Request::default() },
            moment.checkout(question.view.repository_containing(&step.path(source))?),
        ),
        _ => (Request::of(&step.call)?, moment.checkout_of(step)?),
    };
    if checkout.repository().is_err() || !step.site.machine.is_here() {
        return None;
    }
    let mut scan = Scan::new(question);
    let outcome = commits(&request, &checkout, &mut scan);
    scan.note("the commits", outcome);
    scan.leak()
}

fn commits(request: &Request, checkout: &Checkout, scan: &mut Scan) -> Seen<()> {
    let (repository, refs) = (checkout.repository()?, checkout.refs()?);
    let config = repository.config()?.clone().with(&checkout.location.address.settings);
    let (mut tips, mut remotes, mut destinations) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for head in &refs.heads {
        let push = request.resolve(&config, Some(head.as_str()).filter(|&head| head != HEAD), repository.refs()?);
        for update in &push.updates {
            let Some(source) = &update.source else { continue };
            // A name that is only known when the call runs is nearly always the current branch's.
            let held = refs.resolve(if is_known(source) { source } else { HEAD })?;
            tips.extend(held.iter().filter_map(|holding| holding.held.id().map(str::to_owned)));
            destinations.extend(update.destination.rsplit("refs/heads/").next().map(str::to_owned));
        }
        // A push to a remote's URL finds there what a push to its name would.
        let has_url =
            |name: &&str| config.all(&format!("remote.{name}.url")).any(|url| push.urls.iter().any(|it| it == url));
        remotes.extend(config.subsections("remote").into_iter().filter(has_url).map(str::to_owned));
        remotes.insert(push.remote);
    }
    // A reset that keeps the changes lets a later commit of the same call bring them back.
    if checkout.may_have_run("git reset !--hard") && checkout.may_have_run("git commit") {
        tips.extend(repository.resolve(HEAD)?);
    }
    let (mut published, mut likeliest) = (Vec::new(), Vec::new());
    for known in repository.refs()? {
        let Some(name) = known.name.strip_prefix(REMOTES) else { continue };
        let Some(branch) = remotes.iter().find_map(|remote| name.strip_prefix(remote.as_str())?.strip_prefix('/'))
        else {
            continue;
        };
        published.push(known.id.as_str());
        if destinations.contains(branch) || matches!(branch, HEAD | "main" | "master") {
            likeliest.push(known.id.as_str());
        }
    }
    let tips: Vec<&str> = tips.iter().map(String::as_str).filter(|tip| !published.contains(tip)).collect();
    let commits = if tips.is_empty() { Vec::new() } else { repository.commits_between(&published, &tips)? };
    if commits.is_empty() {
        return Ok(());
    }
    let (begun, outcome) = repository.committed_additions(&commits, &mut |added: &Added| {
        let (file, label) = (repository.absolute(&added.path), format!("Commit {}", added.commit));
        let message = format!("The message of commit {}", added.commit);
        let source = match added.path.as_str() {
            "" => Source::called(&message),
            _ => Source { file: Some(&file), label: &label, lines_before: added.line.saturating_sub(1) },
        };
        scan.text(source, &added.text);
    });
    let left = commits.len() - begun.saturating_sub(1);
    scan.note(&format!("the oldest {left} of the {} commits", commits.len()), outcome);
    likeliest.dedup();
    scan.forgive_those_in(repository, &likeliest[..likeliest.len().min(PUBLISHED_TIPS)]);
    Ok(())
}
