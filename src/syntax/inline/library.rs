//! What each language's own calls do.

use self::Call::{Command, Open, Start, Write, Yields};
use crate::schema::Language;

#[derive(Clone, Copy)]
pub enum Call {
    Start(Arguments),
    /// Does what these words do, followed by so many of its arguments.
    Command(&'static str, usize),
    /// Node's `rm`, which deletes a tree if its options say `recursive`.
    Remove,
    /// Opens a path, in the mode that follows it or else in this one.
    Open(&'static str),
    /// Perl's `open`, whose mode may also be a pipe.
    OpenHandle,
    /// Writes text to a path in this mode.
    Write(&'static str),
    Yields(Pure),
}

/// How a call names the process that it starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arguments {
    ShellText,
    /// Words, singly or in lists; or shell text, if the option `shell` says so.
    Words,
    /// The same, after so many arguments that are not words of the command.
    WordsAfter(usize),
    /// Shell text if there is one argument, and otherwise words.
    TextOrWords,
}

/// A call that only makes a value.
#[derive(Clone, Copy)]
pub enum Pure {
    Module,
    /// Its first argument, as far as a command can tell.
    Same,
    /// Each item of a list, after its number.
    Numbered,
    Home,
    Folder,
    Variable,
    ExpandHome,
    Parent,
    /// Joins paths, starting again at an absolute one.
    Resolve,
    Join,
    ShellSplit,
    ShellQuote,
}

const ALL: usize = usize::MAX;

/// `module: name name ...`, and what those do. A method's first argument is its `pathlib.Path` or unknown `object`.
type Table = &'static [(&'static str, Call)];

const PYTHON: Table = &[
    ("subprocess: run call check_call check_output Popen", Start(Arguments::Words)),
    ("subprocess: getoutput getstatusoutput", Start(Arguments::ShellText)),
    ("asyncio: create_subprocess_exec", Start(Arguments::Words)),
    ("asyncio: create_subprocess_shell", Start(Arguments::ShellText)),
    ("os: system popen", Start(Arguments::ShellText)),
    ("os: execl execlp execv execvp execve execvpe posix_spawn posix_spawnp", Start(Arguments::WordsAfter(1))),
    ("os: spawnl spawnlp spawnv spawnvp", Start(Arguments::WordsAfter(2))),
    ("pty: spawn", Start(Arguments::Words)),
    ("pexpect: run spawn", Start(Arguments::ShellText)),
    // Paramiko's client, which stands for the host.
    ("object: exec_command", Command("ssh --", 2)),
    ("shutil: rmtree", Command("rm -rf --", 1)),
    ("os: remove unlink", Command("rm --", 1)),
    ("pathlib.Path: unlink", Command("rm --", 1)),
    ("os: rename replace", Command("mv --", 2)),
    ("shutil: move", Command("mv --", 2)),
    ("pathlib.Path: rename replace", Command("mv --", 2)),
    ("shutil: copy copy2 copyfile", Command("cp --", 2)),
    ("shutil: copytree", Command("cp -R --", 2)),
    ("os: mkdir makedirs", Command("mkdir -p --", 1)),
    ("pathlib.Path: mkdir", Command("mkdir -p --", 1)),
    ("os: chdir", Command("cd --", 1)),
    (": open", Open("r")),
    ("io: open", Open("r")),
    ("pathlib.Path: open", Open("r")),
    ("pathlib.Path: write_text write_bytes", Write("w")),
    (": __import__", Yields(Pure::Module)),
    ("importlib: import_module", Yields(Pure::Module)),
    (": str list tuple sorted", Yields(Pure::Same)),
    (": enumerate", Yields(Pure::Numbered)),
    ("os.path: abspath realpath normpath", Yields(Pure::Same)),
    ("textwrap: dedent", Yields(Pure::Same)),
    ("pathlib.Path: resolve absolute as_posix", Yields(Pure::Same)),
    ("pathlib.Path: home", Yields(Pure::Home)),
    ("pathlib.Path: cwd", Yields(Pure::Folder)),
    ("os: getcwd", Yields(Pure::Folder)),
    ("os: getenv", Yields(Pure::Variable)),
    ("os.environ: get", Yields(Pure::Variable)),
    ("os.path: expanduser", Yields(Pure::ExpandHome)),
    ("pathlib.Path: expanduser", Yields(Pure::ExpandHome)),
    ("os.path: dirname", Yields(Pure::Parent)),
    ("os.path: join", Yields(Pure::Resolve)),
    ("pathlib: Path", Yields(Pure::Resolve)),
    ("pathlib.Path: joinpath", Yields(Pure::Resolve)),
    ("shlex: split", Yields(Pure::ShellSplit)),
    ("shlex: quote", Yields(Pure::ShellQuote)),
];

/// Each name also stands for its twin that ends in `Sync`.
const NODE: Table = &[
    ("child_process: exec", Start(Arguments::ShellText)),
    ("child_process: spawn execFile", Start(Arguments::Words)),
    ("fs: rm rmdir", Call::Remove),
    ("fs: remove", Command("rm -rf --", 1)),
    ("fs: unlink", Command("rm --", 1)),
    ("fs: rename", Command("mv --", 2)),
    ("fs: copyFile", Command("cp --", 2)),
    ("fs: cp", Command("cp -R --", 2)),
    ("fs: mkdir", Command("mkdir -p --", 1)),
    ("process: chdir", Command("cd --", 1)),
    ("fs: createWriteStream", Open("w")),
    ("fs: writeFile", Write("w")),
    ("fs: appendFile", Write("a")),
    (": require import", Yields(Pure::Module)),
    (": String", Yields(Pure::Same)),
    ("util: promisify", Yields(Pure::Same)),
    ("path: normalize", Yields(Pure::Same)),
    ("os: homedir", Yields(Pure::Home)),
    ("process: cwd", Yields(Pure::Folder)),
    ("path: dirname", Yields(Pure::Parent)),
    ("path: resolve", Yields(Pure::Resolve)),
    ("path: join", Yields(Pure::Join)),
];

const PERL: Table = &[
    (": system exec", Start(Arguments::TextOrWords)),
    (": readpipe", Start(Arguments::ShellText)),
    (": rmtree remove_tree", Command("rm -rf --", ALL)),
    ("File.Path: rmtree remove_tree", Command("rm -rf --", ALL)),
    (": unlink", Command("rm --", ALL)),
    (": rename", Command("mv --", 2)),
    (": mkdir", Command("mkdir -p --", 1)),
    (": chdir", Command("cd --", 1)),
    (": open", Call::OpenHandle),
];

/// Every call that starts, deletes or writes something needs one of these somewhere in the code.
pub fn may_have_effects(code: &str, language: Language) -> bool {
    let signs: &[&str] = match language {
        Language::Python => &["os", "subprocess", "shutil", "pathlib", "open", "pty", "pexpect", "exec_command"],
        Language::Node => &["child_process", "fs"],
        _ => &["system", "exec", "`", "qx", "readpipe", "tree", "unlink", "rename", "open"],
    };
    signs.iter().any(|sign| code.contains(sign))
}

/// What the call with this dotted name does.
pub fn find(path: &str, language: Language) -> Option<Call> {
    let (table, path) = match language {
        Language::Python => (PYTHON, path),
        Language::Node => (NODE, path.strip_suffix("Sync").unwrap_or(path)),
        _ => (PERL, path),
    };
    let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
    let lists = |entry: &str| {
        let names = entry.strip_prefix(module).and_then(|rest| rest.strip_prefix(": "));
        names.is_some_and(|names| names.split(' ').any(|listed| listed == name))
    };
    table.iter().find(|(entry, _)| lists(entry)).map(|&(_, call)| call)
}

pub fn has_module(name: &str) -> bool {
    PYTHON.iter().any(|(entry, _)| entry.split(':').next() == Some(name))
}

/// The name under which a module's calls are listed.
pub fn module(name: &str) -> &str {
    match name.strip_prefix("node:").unwrap_or(name) {
        "fs/promises" | "fs.promises" | "fs.default" | "fs-extra" => "fs",
        other => other,
    }
}
