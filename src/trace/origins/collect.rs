//! Gathers from a finished trace the values that came from outside the call.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::tokens::tokens;
use super::{Origin, Origins};
use crate::schema::Prints;
use crate::secret::{looks_random, names_secret, settings};
use crate::text::{Text, is_hole, is_known};
use crate::trace::record::Trace;
use crate::trace::scope::is_name;
use crate::trace::step::{Input, Step};
use crate::trace::variables::{Value, Variables};
use crate::world::{files, paths};

/// Each shown word is compared with all the values, so their number and size are bounded.
const MOST_VALUES: usize = 2000;
const VALUE_BYTES: usize = 1 << 20;
/// Variables of the environment that say where the call runs, and hold nothing to hide.
const WHEREABOUTS: [&str; 12] =
    ["HOME", "USERPROFILE", "PWD", "OLDPWD", "PATH", "SHELL", "USER", "USERNAME", "LOGNAME", "TMPDIR", "TEMP", "TMP"];

struct Collector<'a> {
    trace: &'a Trace,
    origins: Origins,
    /// The index of each value in `origins.values`.
    indices: HashMap<Text, usize>,
    bytes: usize,
    folder: String,
}

impl Origins {
    pub fn of(trace: &Trace) -> Self {
        let (environment, files) = (trace.environment_read(), trace.files_read());
        let is_whereabouts = |name: &str| WHEREABOUTS.iter().any(|known| known.eq_ignore_ascii_case(name));
        if files.is_empty() && environment.iter().all(|(name, _)| is_whereabouts(name)) {
            return Self::default();
        }
        let folder = paths::from_native(&trace.context.cwd);
        let mut collector = Collector { trace, origins: Self::default(), indices: HashMap::new(), bytes: 0, folder };
        add_tokens(&mut collector.origins.spelled, &trace.spelling);
        // Where two have the same value, the first names it.
        for (name, value) in &environment {
            if is_whereabouts(name) {
                add_tokens(&mut collector.origins.places, value);
            } else {
                collector.add_variable(name, value);
            }
        }
        collector.add_steps();
        for (step, text) in trace.outputs.printed_texts() {
            collector.add_output(&trace.steps[step], text);
        }
        let scripts: HashSet<&str> = trace.steps.iter().filter_map(|step| step.site.file.as_deref()).collect();
        for (path, text) in &files {
            let name = paths::file_name(path);
            collector.add_file(
                path,
                text,
                scripts.iter().any(|script| script.rsplit(['/', '\\']).next() == Some(name)),
            );
        }
        let Origins { values, scripted, .. } = &mut collector.origins;
        // PowerShell's names have no letter case.
        let names: HashSet<String> = scripted.iter().map(|token| token.to_lowercase()).collect();
        for Origin { label, is_in_script, .. } in values.iter_mut().filter(|origin| !origin.label.starts_with("$(")) {
            *is_in_script = tokens(label).all(|range| names.contains(&label[range].to_lowercase()));
        }
        values.sort_by_key(|origin| Reverse(origin.value.len()));
        collector.origins
    }
}

impl Collector<'_> {
    fn add_steps(&mut self) {
        let mut earlier = &Variables::default();
        for step in &self.trace.steps {
            for (name, variable) in step.variables.assigned_since(earlier) {
                for text in variable.values.iter().flat_map(texts) {
                    self.add_variable(name.trim_start_matches('$'), &text);
                }
            }
            earlier = &step.variables;
            let (call, places) = (&step.call, &mut self.origins.places);
            let program = call.entries().next().map(|_| &call.words[0].text);
            let options = call.switches.iter().filter(|switch| switch.value.is_some()).map(|switch| &switch.names);
            let whereabouts = [&step.folder, &step.site.machine.name].into_iter().chain(&step.site.file);
            for name in whereabouts.chain(program).chain(call.subcommands()).chain(options) {
                add_tokens(places, name);
            }
            // Advice repeats these, and must act on the same cluster or server.
            for word in call.aims().into_iter().flatten().filter(|word| !word.contains('@')) {
                add_tokens(places, word);
            }
        }
    }

    fn add_variable(&mut self, name: &str, value: &str) {
        // The positional parameters and the trace's own variables only pass on what came from elsewhere.
        if is_name(name) {
            self.add(value, format!("${name}"), names_secret(name));
        }
    }

    fn add_output(&mut self, step: &Step, text: &str) {
        let file = match (&step.input, step.call.operands().next_back()) {
            (_, Some(operand)) => Some(step.path(operand)),
            (Input::File(_, path), None) => Some(path.to_string()),
            _ => None,
        };
        let label = match file {
            Some(path) if step.prints() == Some(Prints::Files) && is_known(&path) => self.file_label(&path),
            _ if step.writer.is_some() || step.prints() == Some(Prints::Echo) => return,
            _ => format!("$({} …)", step.call.program),
        };
        self.add(text, label, false);
    }

    fn add_file(&mut self, path: &str, text: &str, is_script: bool) {
        if is_script {
            add_tokens(&mut self.origins.scripted, text);
        }
        for (name, value) in settings(text) {
            // A script's other assignments are among the steps' variables, unless it is a makefile.
            if !is_script || names_secret(name) {
                self.add_variable(name, value);
            }
        }
        if !is_script {
            self.add(text, self.file_label(path), false);
        }
    }

    fn file_label(&self, path: &str) -> String {
        let below = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
        let in_home = || Some(format!("~/{}", below(&self.trace.context.home()?)?));
        format!("$(cat {})", below(&self.folder).map(str::to_owned).or_else(in_home).unwrap_or_else(|| path.into()))
    }

    fn add(&mut self, value: &str, label: String, is_secret: bool) {
        // What is only partly known came from outside piece by piece.
        for value in value.split(is_hole).map(str::trim) {
            if tokens(value).all(|range| self.origins.spelled.contains(&value[range])) {
                continue;
            }
            if let Some(&index) = self.indices.get(value) {
                self.origins.values[index].is_secret |= is_secret;
            } else if self.origins.values.len() == MOST_VALUES || self.bytes + value.len() > VALUE_BYTES {
                self.origins.is_partial = true;
            } else if self.is_path(value, is_secret) {
                add_tokens(&mut self.origins.places, value);
            } else {
                self.bytes += value.len();
                self.indices.insert(value.into(), self.origins.values.len());
                let (value, lowered, label) = (value.into(), value.to_lowercase(), label.clone());
                self.origins.values.push(Origin { value, lowered, label, is_in_script: false, is_secret });
            }
        }
    }

    /// Whether something is there, or else it is written as only a path is. A key in Base64 may start with `/` too.
    fn is_path(&self, value: &str, is_secret: bool) -> bool {
        if value.contains('\n') {
            return false;
        }
        let slashed = value.replace('\\', "/");
        let is_anchored = paths::is_absolute(&slashed) || ["~/", "./", "../"].iter().any(|it| slashed.starts_with(it));
        let is_tidy = !value.contains([' ', '=', '@']) && !tokens(value).any(|range| looks_random(&value[range]));
        is_anchored && is_tidy && !is_secret
            || (value.contains(['/', '\\']) || !is_secret)
                && files::on_disk(&paths::resolve(&self.folder, &slashed)).is_some_and(|path| path.exists())
    }
}

fn texts(value: &Value) -> Vec<Text> {
    match value {
        Value::Object(object) => object.items().iter().map(|item| item.text()).collect(),
        _ => value.list().items.to_vec(),
    }
}

fn add_tokens(set: &mut HashSet<String>, text: &str) {
    for token in tokens(text).map(|range| &text[range]) {
        if !set.contains(token) {
            set.insert(token.to_owned());
        }
    }
}
