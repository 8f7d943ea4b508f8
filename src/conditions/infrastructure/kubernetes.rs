//! The kinds of resource that `kubectl delete` is given.

use std::collections::HashSet;

use crate::conditions::{Loss, Question};
use crate::programs::Invocation;
use crate::syntax::yaml;
use crate::text::Text;
use crate::trace::{Step, Trace};
use crate::world::tree::{self, Walk};
use crate::world::{files, paths};

/// The files that kubectl takes from a folder.
const EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// How many entries of a folder or a kustomization are looked at. The trace reads fewer files than this.
const MOST_PATHS: usize = 1000;

/// One of the subjects is a kind that the step names, or that its manifests or a listing that feeds it hold.
pub fn deletes_kind(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let lister = step.call.operands().next().and_then(|first| trace.producer(first));
    let feeder = if lister.is_none() && step.call.holds("--filename=-|/dev/stdin") { Some(*step) } else { lister };
    let feeders = || feeder.into_iter().flat_map(|last| trace.with_upstream(last));
    let named = feeders().filter(|it| it.call.matches("kubectl|oc get")).chain([*step]).flat_map(|it| named(&it.call));
    let piped = feeders().flat_map(|it| [trace.input(it), built(it, trace)].concat());
    let manifests = given(step, trace).into_iter().chain(piped);
    let declared = manifests.flat_map(|text| yaml::values_at(&text, &[&["kind"], &["items", "kind"]]));
    let kind = named.map(str::to_owned).chain(declared).find(|kind| question.lists(kind))?;
    Some(Loss::of(format!("It deletes resources of the kind `{kind}`.")))
}

/// The operands are either `KIND,KIND NAME...` or `KIND/NAME...`, and a kind may have its group after a dot.
fn named(call: &Invocation) -> impl Iterator<Item = &str> {
    let lists = call.operands().enumerate().filter_map(|(place, operand)| match operand.split_once('/') {
        Some((kind, _)) => Some(kind),
        None => (place == 0).then_some(&*operand.text),
    });
    lists.flat_map(|kinds| kinds.split(',')).filter_map(|kind| kind.split('.').next())
}

/// The manifests that the step's own options name.
fn given(step: &Step, trace: &Trace) -> Vec<Text> {
    let depth = if step.call.has("--recursive") { usize::MAX } else { 1 };
    let paths = step.call.values("--filename").flat_map(|word| match step.glob_matches(word) {
        Some(matches) => matches,
        None => word.split(',').map(|name| step.path(name)).collect(),
    });
    let files = paths.flat_map(|path| in_folder(step, &path, depth).into_iter().chain([path]));
    let kustomized = step.call.values("--kustomize").flat_map(|folder| kustomized(step, trace, folder));
    files.take(MOST_PATHS).flat_map(|file| trace.file_text(step, &file)).chain(kustomized).collect()
}

fn in_folder(step: &Step, folder: &str, depth: usize) -> Vec<String> {
    if !step.site.machine.is_here() || files::on_disk(folder).is_none() {
        return Vec::new();
    }
    let entries = Walk::new(&tree::real(folder), depth);
    let paths = entries.take(MOST_PATHS).flatten().filter(|entry| entry.depth > 0).map(|entry| entry.path);
    paths.filter(|path| EXTENSIONS.iter().any(|extension| path.ends_with(extension))).collect()
}

/// The manifests that the step prints, if it is kustomize.
fn built(step: &Step, trace: &Trace) -> Vec<Text> {
    let builds = step.call.matches("kustomize build") || step.call.matches("kubectl|oc kustomize");
    if builds { kustomized(step, trace, step.call.operands().next().map_or(".", |folder| folder)) } else { Vec::new() }
}

/// The manifests that a folder's kustomization lists, and those of the kustomizations that it lists.
fn kustomized(step: &Step, trace: &Trace, folder: &str) -> Vec<Text> {
    let (mut waiting, mut seen, mut manifests) = (vec![step.path(folder)], HashSet::new(), Vec::new());
    while seen.len() < MOST_PATHS
        && let Some(path) = waiting.pop()
    {
        if !seen.insert(path.clone()) {
            continue;
        }
        manifests.extend(trace.file_text(step, &path));
        for text in KUSTOMIZATIONS.iter().flat_map(|name| trace.file_text(step, &paths::join(&path, name))) {
            let listed = yaml::values_at(&text, &[&["resources"], &["bases"], &["components"]]);
            waiting.extend(listed.iter().map(|entry| paths::resolve(&path, entry)));
        }
    }
    manifests
}
