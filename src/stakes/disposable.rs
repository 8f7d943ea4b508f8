//! What tools make, and can make again: dependencies, caches and build output. A common name alone proves nothing.

use crate::view::Places;
use crate::words::Words;
use crate::words::filesystem as lists;
use crate::world::{files, paths, tree};

/// Whether a tool fills the folder, so that nothing in it is looked at.
pub fn is_tool_folder(folder: &str) -> bool {
    lists::TOOL_FOLDERS.has_end_of(folder) || tree::is_tagged_cache(folder) || holds(folder, lists::TOOL_MARKERS)
}

pub fn is_tool_file(file: &str) -> bool {
    let native = paths::to_native(file);
    // A compiler lists what an object file depends on in a `.d` file, which is also the name of a source file in D.
    let names_object = |text: String| text.split_whitespace().next().is_some_and(|word| word.ends_with(".o:"));
    lists::TOOL_FILES.has_end_of(file)
        || lists::BINARY_TOOL_FILES.has_end_of(file) && files::is_binary(&native)
        || file.ends_with(".d") && files::read_text(&native).is_ok_and(names_object)
}

/// Whether a folder in which git tracks nothing is build output.
pub fn is_output(folder: &str, is_ignored: bool, places: &Places) -> bool {
    let is_distinct = lists::OUTPUT_FOLDERS.has_end_of(folder);
    if is_distinct && paths::file_name(folder).starts_with('.') {
        return !holds(folder, lists::SETTINGS_MARKERS);
    }
    let (is_usual, is_scratch) = (lists::USUAL_OUTPUT.has_end_of(folder), lists::SCRATCH_FOLDERS.has_end_of(folder));
    if !is_distinct && !is_usual && !is_scratch && !lists::DOUBTFUL_FOLDERS.has_end_of(folder) {
        return false;
    }
    if holds(folder, lists::OUTPUT_MARKERS) {
        return true;
    }
    // A home folder may ignore everything, and may hold a stray `package.json`.
    let is_project = |folder: &str| places.named(folder).is_none();
    let parent = tree::parent(folder).unwrap_or("/");
    let is_built = || {
        is_project(parent) && tree::children(parent).any(|file| lists::BUILD_FILES.has_match(paths::file_name(&file)))
    };
    let is_in_project = tree::work_tree_of(parent).is_some_and(is_project);
    if is_distinct {
        is_in_project || is_built()
    } else if is_ignored && is_in_project {
        is_scratch || tree::is_work_tree(parent) || is_built()
    } else {
        is_usual && is_built()
    }
}

/// The folder and those above it whose names say something about what is in it.
pub fn telling_folders<'a>(folder: &'a str, places: &Places) -> Vec<&'a str> {
    tree::ancestors(folder).take_while(|folder| !places.is_own(folder) && !tree::is_work_tree(folder)).collect()
}

fn holds(folder: &str, markers: Words) -> bool {
    markers.iter().any(|marker| tree::exists(&tree::child(folder, marker)))
}
