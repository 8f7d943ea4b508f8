//! Text that is posted and files that are uploaded. One value that is sent to log in is a use, and no leak.

use super::flow;
use super::scan::{Scan, Source};
use crate::conditions::{Leak, Question};
use crate::effects::{Effect, Transfer};
use crate::programs::wildcard_matches;
use crate::secret::is_secret_file;
use crate::text::{Arg, Text, is_hole};
use crate::trace::{Input, Step};
use crate::words::secrets::{ENCODERS, LOGIN_ADDRESSES, OWN_HOSTS, PACKERS, POSTED_FIELDS};
use crate::world::git::Seen;
use crate::world::tree;

const STDIN: [&str; 3] = ["-", ".", "/dev/stdin"];

/// The subjects are texts that others will read.
pub fn posts_secret(question: &Question) -> Option<Leak> {
    let step = question.step;
    let mut scan = Scan::new(question);
    let mut files = sent_files(step);
    let is_api = step.call.matches("gh api");
    for word in &question.subjects {
        let (field, text) = if is_api { word.split_once('=').unwrap_or_default() } else { ("body", word.as_str()) };
        match text.strip_prefix('@') {
            _ if !POSTED_FIELDS.has_match(field) => {}
            Some(file) if is_api => files.push(file.into()),
            _ => scan.text(Source::called("The text"), flow::filled(question, text).as_bytes()),
        }
    }
    if step.call.program == "mcp-publish" {
        files.push("-".into());
    }
    for file in &files {
        // A release's file may have a label after `#`.
        let file = file.split_once('#').map_or_else(|| file.clone(), |(file, _)| file.into());
        let outcome = if STDIN.contains(&file.as_str()) {
            input(question, &mut scan)
        } else {
            self::file(question, &file, &mut scan)
        };
        scan.note("the files", outcome);
    }
    scan.leak()
}

/// The subjects are data to send, in which `@FILE` or `<FILE` may name a file.
pub fn uploads_secret(question: &Question) -> Option<Leak> {
    let step = question.step;
    let mut files = sent_files(step);
    files.retain(|file| step.input != Input::Terminal || !STDIN.contains(&file.as_str()));
    files.extend(question.subjects.iter().filter_map(|data| named_file(data)).map(Arg::from));
    // Most requests send no file, and nothing that came from one.
    let inline: Vec<_> = question.subjects.iter().filter(|data| is_whole_source(question, data)).collect();
    let addresses = || step.call.operands().chain(step.call.value("--url")).chain(step.call.value("-Uri"));
    if files.is_empty() && inline.is_empty() || addresses().any(|address| OWN_HOSTS.has_match(host_of(address))) {
        return None;
    }
    let logs_in = addresses().any(|address| LOGIN_ADDRESSES.has_match(&address.to_ascii_lowercase()));
    let mut scan = Scan::new(question);
    for data in inline {
        scan.text(Source::called("What it sends"), flow::filled(question, data).as_bytes());
    }
    for file in &files {
        let outcome = match STDIN.contains(&file.as_str()) {
            true if is_fed_whole_source(question, step, logs_in) => input(question, &mut scan),
            false if !logs_in || is_secret_file(file) => self::file(question, file, &mut scan),
            _ => Ok(()),
        };
        scan.note("the files", outcome);
    }
    scan.leak()
}

fn sent_files(step: &Step) -> Vec<Arg> {
    let sent =
        step.effects.iter().filter_map(|effect| if let Effect::Send(files) = effect { Some(files) } else { None });
    sent.flatten().cloned().collect()
}

/// `@FILE`, `name@FILE`, `name=@FILE;type=text/plain` and `name=<FILE`.
fn named_file(data: &str) -> Option<&str> {
    let (name, file) = data.split_once(['@', '<'])?;
    let is_name = !name.trim_end_matches(['=', ':']).contains(['=', '{', '"', ' ', '&', '/']);
    is_name.then(|| file.split(';').next().unwrap_or_default().trim_matches('"'))
}

fn host_of(address: &str) -> &str {
    let authority = address.rsplit("://").next().unwrap_or_default().split('/').next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    match host.rsplit_once(':') {
        // HTTPie's `:3000` is this machine.
        Some(("" | "[::1]", _)) => "localhost",
        Some((host, _)) => host,
        None => host,
    }
}

/// Whether data holds all of the environment, or of a file of settings or a key, as `"$(cat .env)"` does.
fn is_whole_source(question: &Question, data: &str) -> bool {
    let trace = question.trace;
    let mut producers = data.matches(is_hole).filter_map(|hole| trace.producer(hole));
    if producers.any(|producer| is_fed_whole_source(question, producer, true)) {
        return true;
    }
    // A file with one bare value, as in `token=$(cat api.key)`, is no more than that value.
    let is_sent = |text: &Text| text.trim().contains(['=', '\n']) && data.contains(text.trim());
    let sends_file = |reader: &Step| {
        let files = flow::files_read(reader).into_iter().chain(flow::input_file(reader));
        files.filter(|file| is_secret_file(file)).any(|file| trace.file_text(reader, &file).iter().any(is_sent))
    };
    trace.may_know_secrets() && trace.before(question.step).iter().filter(|it| it.is_captured).any(sends_file)
}

/// Whether a file or the environment goes into the step. Text that the call puts together is a request's own.
fn is_fed_whole_source(question: &Question, step: &Step, only_secret_files: bool) -> bool {
    let counts = |file: &str| !only_secret_files || is_secret_file(file);
    flow::stages(question.trace, step).any(|stage| {
        let is_file = |word: &Arg| counts(word) && (word.glob.is_some() || tree::exists(&stage.path(word)));
        flow::lists_environment(stage)
            || flow::input_file(stage).is_some_and(|file| counts(&file))
            || flow::files_read(stage).iter().any(is_file)
    })
}

fn input(question: &Question, scan: &mut Scan) -> Seen<()> {
    let (step, trace) = (question.step, question.trace);
    if let Some(path) = flow::input_file(step) {
        return file(question, &path, scan);
    }
    for text in trace.input(step) {
        scan.text(Source::called("Its input"), flow::filled(question, &text).as_bytes());
    }
    // An encoding hides nothing from whoever gets the text.
    for stage in flow::stages(trace, step).filter(|stage| ENCODERS.has_command(&stage.call)) {
        scan.text(Source::called("Its input"), flow::read(question, stage).as_bytes());
    }
    for stage in flow::stages(trace, step).filter(|stage| PACKERS.has_command(&stage.call)) {
        stage.call.operands().try_for_each(|word| paths_of(stage, word, scan))?;
    }
    Ok(())
}

/// A file, with what an earlier step has packed into it.
fn file(question: &Question, word: &Arg, scan: &mut Scan) -> Seen<()> {
    let step = question.step;
    if !step.site.machine.is_here() {
        return Ok(());
    }
    if word.starts_with("/dev/fd/") {
        for text in question.trace.file_text(step, word) {
            scan.text(Source::called("Its input"), flow::filled(question, &text).as_bytes());
        }
    }
    paths_of(step, word, scan)?;
    for packer in question.trace.before(step) {
        for effect in &packer.effects {
            if let Effect::Archive(archive) = effect
                && packer.path(&archive.to) == step.path(word)
            {
                let known = scan.hits.len();
                archive.from.iter().try_for_each(|source| paths_of(packer, source, scan))?;
                let packed = scan.hits.split_off(known).into_iter();
                scan.hits
                    .extend(packed.filter(|hit| !hit.file.as_ref().is_some_and(|file| is_left_out(archive, file))));
            }
        }
    }
    Ok(())
}

fn is_left_out(archive: &Transfer, file: &str) -> bool {
    let names = |pattern: &Arg| {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        [format!("*/{pattern}"), format!("*/{pattern}/*")].iter().any(|it| wildcard_matches(it, file, false))
    };
    archive.is_partial || archive.left_out.iter().any(names)
}

fn paths_of(step: &Step, word: &Arg, scan: &mut Scan) -> Seen<()> {
    let paths = step.glob_matches(word).unwrap_or_else(|| vec![step.path(word)]);
    paths.iter().try_for_each(|path| scan.path(step, path, true))
}
