//! Which paths outside a container a path inside it reaches.

use super::Extent;
use crate::programs::wildcard_matches;
use crate::trace::{Step, Trace};
use crate::world::{paths, tree};

/// An absolute path with its `..` and last `/` still in place.
#[derive(Debug, Clone)]
pub struct Written {
    pub path: String,
    pub is_glob: bool,
}

/// The outer paths that a path in the step's container leads to or holds, each with the step that mounts it.
pub fn reached<'a>(trace: &'a Trace, step: &'a Step, inner: &Written, extent: &Extent) -> Vec<(&'a Step, Written)> {
    let Some(opener) = trace.openers(step).find(|opener| opener.site.machine != step.site.machine) else {
        return Vec::new();
    };
    let path = paths::resolve("/", &inner.path);
    let outer = |(source, target): (&str, &str)| {
        let source = opener.path(source);
        let source_pattern = glob::Pattern::escape(&source);
        if paths::is_within(&path, target) && path.len() > target.len() {
            let rest = path[target.len()..].trim_start_matches('/');
            let path = tree::child(if inner.is_glob { &source_pattern } else { &source }, rest);
            return Some(Written { path, is_glob: inner.is_glob });
        }
        let holds_mount = tree::ancestors(target).any(|folder| wildcard_matches(&path, folder, false));
        (holds_mount && !matches!(extent, Extent::File)).then(|| Written { path: source + "/", is_glob: false })
    };
    let mounts = step.site.machine.mounts.iter().filter_map(|mount| writable_folder(mount));
    mounts.filter_map(outer).map(|written| (opener, written)).collect()
}

/// The source and target of `source:target:options` or `type=bind,source=…,target=…`, unless it is a named volume.
fn writable_folder(mount: &str) -> Option<(&str, &str)> {
    let field = |keys: &[&str]| {
        mount
            .split(',')
            .find_map(|field| field.split_once('=').filter(|(key, _)| keys.contains(key)).map(|pair| pair.1))
    };
    let (source, target) = match (field(&["source", "src"]), field(&["target", "dst", "destination"])) {
        (Some(source), Some(target)) => (source, target),
        _ => {
            let colon = mount.rfind(":/")?;
            (&mount[..colon], mount[colon + 1..].split(':').next()?)
        }
    };
    let is_read_only = mount.split([',', ':']).any(|option| matches!(option, "ro" | "readonly" | "readonly=true"));
    let is_folder = source.contains(['/', '\\']) || source.starts_with('.');
    (is_folder && !is_read_only).then(|| (source, target.trim_end_matches('/')))
}
