//! The lines that a commit would add, counting what the call writes and stages before it.

use std::collections::BTreeSet;

use super::scan::{Scan, Source};
use super::{flow, ignores};
use crate::conditions::{Leak, Question};
use crate::trace::Presence;
use crate::view::git::{Checkout, Staging, Taken};
use crate::world::git::{Added, Listing, Repository, Seen};
use crate::world::tree;

pub fn commits_secret(question: &Question) -> Option<Leak> {
    let step = question.step;
    if !step.site.machine.is_here() {
        return None;
    }
    let (checkout, _scratch) = question.moment().checkout_to_commit()?;
    let repository = checkout.repository().ok()?;
    repository.root.as_ref()?;
    let mut scan = Scan::new(question);
    let outcome = checkout.staging().and_then(|staging| files(question, &checkout, &staging, &mut scan));
    scan.note("the changes", outcome);
    let from_file = step.call.value("--file").map(|file| question.trace.file_or_input(step, file)).unwrap_or_default();
    for message in step.call.values("--message").map(|word| &word.text).chain(&from_file) {
        scan.text(Source::called("The message"), flow::filled(question, message).as_bytes());
    }
    scan.forgive_those_in(repository, &["HEAD"]);
    scan.leak()
}

fn files(question: &Question, checkout: &Checkout, staging: &Staging, scan: &mut Scan) -> Seen<()> {
    let repository = checkout.repository()?;
    tracked_files(repository, staging, scan)?;
    let tracked_hits = scan.hits.len();
    new_files(question, repository, staging, scan)?;
    for (stager, paths, _) in staging.stages() {
        for base in paths.bases() {
            scan.made_below(stager, repository.absolute(base).trim_end_matches('/'), false)?;
        }
    }
    // Whether git would take a new file is asked only of those that hold a secret.
    let new_hits = scan.hits.split_off(tracked_hits);
    let files: BTreeSet<&str> = new_hits.iter().filter_map(|hit| hit.file.as_deref()).collect();
    let taken: BTreeSet<String> =
        files.into_iter().filter(|file| is_staged(question, repository, staging, file)).map(Into::into).collect();
    scan.hits.extend(new_hits.into_iter().filter(|hit| hit.file.as_ref().is_some_and(|file| taken.contains(file))));
    Ok(())
}

/// Whether the file is staged as it lies on the disk now.
fn is_untouched(taken: Taken, file: &str) -> bool {
    matches!(taken, Taken::By(step) if step.presence(file) == Presence::AsOnDisk)
}

/// `None` where there is nothing to ask git about, as when the call stages only what it writes itself.
fn bases_on_disk<'a>(repository: &Repository, staging: &'a Staging, standing: Listing) -> Option<Vec<&'a str>> {
    let mut bases = staging.bases(standing);
    bases.retain(|base| tree::exists(&repository.absolute(base)));
    (!bases.is_empty()).then_some(bases)
}

fn tracked_files(repository: &Repository, staging: &Staging, scan: &mut Scan) -> Seen<()> {
    let mut take = |added: &Added, is_taken: &dyn Fn(Taken, &str) -> bool| {
        let file = repository.absolute(&added.path);
        if is_taken(staging.taken(&added.path, Listing::Tracked), &file) {
            scan.text(Source { lines_before: added.line.saturating_sub(1), ..Source::file(&file) }, &added.text);
        }
    };
    if staging.keeps_some_of_index() && tree::exists(&repository.absolute("")) {
        repository.staged_additions(&mut |added| take(added, &|taken, _| matches!(taken, Taken::FromIndex)))?;
    }
    if let Some(bases) = bases_on_disk(repository, staging, Listing::Tracked) {
        repository.working_additions(&bases, &mut |added| take(added, &is_untouched))?;
    }
    Ok(())
}

fn new_files(question: &Question, repository: &Repository, staging: &Staging, scan: &mut Scan) -> Seen<()> {
    for listing in [Listing::Untracked, Listing::Ignored] {
        let Some(bases) = bases_on_disk(repository, staging, listing) else { continue };
        let mut paths = repository.new_files(&bases, listing == Listing::Ignored)?;
        if listing == Listing::Untracked && ignores::have_changed(question, repository, question.step) {
            paths.extend(repository.ignored_files(&bases)?);
        }
        for path in paths {
            let file = repository.absolute(&path);
            // A name that ends in `/` is a repository, of which only a commit's id is added, or an ignored folder.
            if !path.ends_with('/') && is_untouched(staging.taken(&path, listing), &file) {
                scan.on_disk(&file, &file, false)?;
            }
        }
    }
    Ok(())
}

fn is_staged(question: &Question, repository: &Repository, staging: &Staging, file: &str) -> bool {
    let Some(path) = repository.relative(file).filter(|path| !path.starts_with(".git/")) else { return false };
    let is_taken = |listing| matches!(staging.taken(&path, listing), Taken::By(_));
    match staging.taken(&path, Listing::Untracked) {
        Taken::By(stager) if !ignores::is_ignored(question, repository, stager, file) => true,
        _ => is_taken(Listing::Ignored) || is_taken(Listing::Tracked) && repository.tracks(file).unwrap_or(true),
    }
}
