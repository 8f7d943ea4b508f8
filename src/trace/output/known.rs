//! The output of the programs whose data has `prints`.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};

use super::filters::{awk_field, cut, grep, sort};
use super::format::{echo, printf};
use super::sed::Sed;
use super::translate::translated;
use crate::programs::Invocation;
use crate::schema::{Language, Prints};
use crate::syntax::inline::printed_by_awk;
use crate::text::{Arg, Hole, Text, is_known};
use crate::trace::record::Trace;
use crate::trace::step::Step;
use crate::world::{files, paths};

/// A longer `seq` is unknown.
const SEQUENCE_ITEMS: usize = 4096;
/// Longer text is data rather than a list of names, and is not worth sorting or cutting up.
const LIST_BYTES: usize = 64 << 10;
const DEFAULT_LINES: usize = 10;
const BASE64_LINE: usize = 76;

/// Each text that the step may print. `hole` stands for its output.
pub fn output(trace: &Trace, step: &Step, hole: char) -> Option<Vec<Text>> {
    let call = &*step.call;
    let matched = |words: &[Arg]| -> Vec<Arg> { words.iter().flat_map(|word| step.matched_names(word)).collect() };
    let operands = || matched(&call.pick("$@"));
    let each_operand = |line: &dyn Fn(&str) -> String| operands().iter().map(|word| line(word) + "\n").collect();
    let work = &trace.budget.filters;
    let read = |files: &[Arg]| {
        concatenated(trace, step, files).filter(|texts| texts.iter().all(|text| work.affords_reading(text)))
    };
    let filtered_files = |files: &[Arg], filter: &dyn Fn(&Text) -> Option<String>| -> Option<Vec<Text>> {
        read(files)?.iter().map(|text| filter(text).map(Text::from)).collect()
    };
    let filtered = |filter: &dyn Fn(&Text) -> Option<String>| filtered_files(&operands(), filter);
    let after_program = || matched(&call.pick("-e?$@|$2.."));
    let text: String = match step.prints()? {
        Prints::Nothing => String::new(),
        Prints::Echo => echo(&matched(&call.words[1..]), step.site.language == Language::Zsh),
        Prints::Printf => printf(&operands())?,
        Prints::Files => return concatenated(trace, step, &operands()),
        Prints::Input
            if step.is_rewrite
                && let Some(editor) = step.writer =>
        {
            return Some(edited(trace, step, &trace.steps[editor].call));
        }
        Prints::Input => return concatenated(trace, step, &[]),
        Prints::Packed => return None,
        Prints::Base64 => return filtered(&|text| base64(call, text.known()?)),
        Prints::Head => {
            return filtered(&|text| Some(text.known()?.split_inclusive('\n').take(line_count(call)?).collect()));
        }
        Prints::Tail => return filtered(&|text| last_lines(call, text.known()?)),
        Prints::Translated => return filtered_files(&[], &|text| translated(call, as_list(text)?)),
        Prints::Reversed => {
            return filtered(&|text| {
                Some(text.known()?.lines().flat_map(|line| line.chars().rev().chain(['\n'])).collect())
            });
        }
        Prints::FromHex => return filtered(&|text| from_hex(text.known()?)),
        Prints::Folder => format!("{}\n", step.folder),
        Prints::TemporaryPath => temporary_path(trace, step, hole) + "\n",
        Prints::Dirname => each_operand(&|path| dirname(path).to_owned()),
        Prints::Basename => basename(&operands())? + "\n",
        Prints::AbsolutePath => each_operand(&|path| step.path(path)),
        Prints::ProgramPath => {
            each_operand(&|name| if name.contains('/') { name.into() } else { format!("{}/{name}", Hole::UNKNOWN) })
        }
        Prints::RepositoryRoot => repository_root(step)? + "\n",
        Prints::Fields => return filtered(&|text| cut(call, as_list(text)?)),
        Prints::Sorted => {
            let orders: Option<Vec<_>> = read(&[])?.iter().map(|text| Some(sort(call, as_list(text)?))).collect();
            return Some(orders?.concat());
        }
        Prints::Awk if let Some(field) = awk_field(call) => {
            return filtered_files(&[], &|text| Some(as_list(text)?.split_terminator('\n').map(&field).collect()));
        }
        Prints::Sed if call.has("-i") => String::new(),
        Prints::Awk | Prints::Grep | Prints::Sed | Prints::Template if !trace.outputs.for_script.get() => return None,
        Prints::Template => return concatenated(trace, step, &[]),
        Prints::Awk => printed_by_awk(call.operands().next()?)?,
        Prints::Grep => return filtered_files(&after_program(), &|text| grep(call, text, work)),
        Prints::Sed => {
            let sed = Sed::of(call, work)?;
            return filtered_files(&after_program(), &|text| sed.apply(text));
        }
        Prints::Sequence => sequence(&operands())?,
    };
    Some(vec![text.into()])
}

fn as_list(text: &Text) -> Option<&str> {
    text.known().filter(|text| text.len() <= LIST_BYTES)
}

/// Each text that `sed -i` may leave in the file that `write` names. Where that cannot be worked out, the old text
/// still counts, since most edits leave most lines alone.
fn edited(trace: &Trace, write: &Step, editor: &Invocation) -> Vec<Text> {
    let sed = Sed::of(editor, &trace.budget.filters);
    let new = |old: Text| {
        let new = match &sed {
            Some(sed) if trace.budget.filters.affords_reading(&old) => sed.apply(&old),
            _ => None,
        };
        new.unwrap_or_else(|| format!("{old}{}\n", Hole::UNKNOWN)).into()
    };
    trace.file_text(write, &write.call.words[1]).into_iter().map(new).collect()
}

/// The files one after another; without any, the input.
fn concatenated(trace: &Trace, step: &Step, files: &[Arg]) -> Option<Vec<Text>> {
    let read = |file: &str| Some(trace.file_or_input(step, file)).filter(|texts| !texts.is_empty());
    match files {
        [] => read("-"),
        [file] => read(file),
        _ => {
            let mut all = String::new();
            for file in files {
                match read(file).as_deref() {
                    Some([text]) if trace.budget.can_copy(text.len()) => all.push_str(text),
                    _ => all.extend([Hole::UNKNOWN, '\n']),
                }
            }
            Some(vec![all.into()])
        }
    }
}

fn base64(call: &Invocation, text: &str) -> Option<String> {
    if call.has("--decode") {
        let digits: String = text.chars().filter(|&digit| digit != '=' && !digit.is_whitespace()).collect();
        return String::from_utf8(STANDARD_NO_PAD.decode(digits).ok()?).ok();
    }
    let digits = STANDARD.encode(text);
    match call.value("--wrap").map_or(Some(BASE64_LINE), |width| width.parse().ok())? {
        0 => Some(digits),
        width => Some(digits.as_bytes().chunks(width).map(|line| String::from_utf8_lossy(line) + "\n").collect()),
    }
}

fn from_hex(text: &str) -> Option<String> {
    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_hexdigit).collect();
    String::from_utf8(hex::decode(&digits[..digits.len() / 2 * 2]).ok()?).ok()
}

/// The count of `head` or `tail`, if it has no other option.
fn line_count(call: &Invocation) -> Option<usize> {
    let count = |digits: &str| if digits.starts_with('+') { None } else { digits.parse().ok() };
    match (call.value("-n"), call.switches.first()) {
        (Some(_), _) if call.switches.len() > 1 => None,
        (Some(lines), _) => count(lines),
        (None, Some(switch)) => count(&call.words[switch.word][1..]),
        (None, None) => Some(DEFAULT_LINES),
    }
}

/// `tail -n 2`, or `tail -n +2`, which starts at the second line.
fn last_lines(call: &Invocation, text: &str) -> Option<String> {
    let lines = text.split_inclusive('\n');
    let skipped = match call.value("-n").and_then(|count| count.strip_prefix('+')) {
        Some(first) if call.has_only("-n") => first.parse::<usize>().ok()?.saturating_sub(1),
        _ => lines.clone().count().saturating_sub(line_count(call)?),
    };
    Some(lines.skip(skipped).collect())
}

/// The path ends in the step's own hole, which makes it differ from every other.
fn temporary_path(trace: &Trace, step: &Step, hole: char) -> String {
    let call = &step.call;
    let template = call.operands().next();
    let name = format!("{}{hole}", template.map_or("tmp.", |template| template.trim_end_matches('X')));
    let folder = match call.value("-p").filter(|folder| !folder.is_empty()) {
        Some(folder) => folder.text.clone(),
        None if template.is_some() && !call.has("-t") && !call.has("--tmpdir") => return name,
        None => trace.variable(step, "TMPDIR").pop().unwrap_or_else(|| "/tmp".into()),
    };
    format!("{}/{name}", folder.trim_end_matches('/'))
}

pub fn dirname(path: &str) -> &str {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rsplit_once('/') {
        // An unknown end may hold more folders.
        _ if !is_known(paths::file_name(path)) => "\u{100000}",
        Some((folder, _)) if !folder.trim_end_matches('/').is_empty() => folder.trim_end_matches('/'),
        _ if path.starts_with('/') => "/",
        _ => ".",
    }
}

fn basename(operands: &[Arg]) -> Option<String> {
    let name = paths::file_name(operands.first()?);
    let stem = operands.get(1).and_then(|suffix| name.strip_suffix(&*suffix.text)).filter(|stem| !stem.is_empty());
    Some(if is_known(name) { stem.unwrap_or(name).into() } else { Hole::UNKNOWN.into() })
}

fn repository_root(step: &Step) -> Option<String> {
    let folder = step.call.value("-C").map_or_else(|| step.folder.to_string(), |folder| step.path(folder));
    let folder = files::on_disk(&folder).filter(|folder| step.site.machine.is_here() && folder.is_dir())?;
    folder.ancestors().find(|folder| folder.join(".git").exists()).map(paths::from_native)
}

fn sequence(operands: &[Arg]) -> Option<String> {
    let numbers: Vec<i64> = operands.iter().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (first, step, last) = match numbers[..] {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step @ (1..), last] => (first, usize::try_from(step).ok()?, last),
        _ => return None,
    };
    let numbers = (first..=last).step_by(step);
    numbers.clone().nth(SEQUENCE_ITEMS).is_none().then(|| numbers.map(|number| format!("{number}\n")).collect())
}
