//! The repository that a step works on.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::iter;
use std::sync::Arc;

use crate::conditions::order::Order;
use crate::conditions::{Memory, Question};
use crate::programs::Invocation;
use crate::schema::Place;
use crate::text::{Hole, is_known};
use crate::trace::git::address_of;
use crate::trace::{Presence, Step, StepId, Trace};
use crate::world::git::{Address, Repository, Seen, Unseen};
use crate::world::{Context, files, paths};

#[derive(Clone)]
pub struct Target {
    pub repository: Seen<Arc<Repository>>,
    pub address: Address,
}

/// The repositories opened so far, so that each remembers its answers for the whole call.
#[derive(Default)]
struct Opened {
    by_step: RefCell<HashMap<StepId, Option<Target>>>,
    by_address: RefCell<HashMap<Address, Option<Arc<Repository>>>>,
    by_folders: RefCell<HashMap<GitDirAndRoot, Arc<Repository>>>,
    /// The steps that make a repository or a worktree, by its folder.
    makers: OnceCell<HashMap<String, Vec<StepId>>>,
}

type GitDirAndRoot = (String, Option<String>);

/// The repository that a path lies in.
pub fn repository_containing(path: &str, context: &Context, memory: &Memory) -> Option<Arc<Repository>> {
    open(&Address { folder: path.to_owned(), ..Address::default() }, context, memory)
}

fn open(address: &Address, context: &Context, memory: &Memory) -> Option<Arc<Repository>> {
    let opened = memory.of::<Opened>();
    let find = || {
        let found = address.open(context)?;
        let key = (found.git_dir.clone(), found.root.clone());
        Some(Arc::clone(opened.by_folders.borrow_mut().entry(key).or_insert_with(|| found.into())))
    };
    opened.by_address.borrow_mut().entry(address.clone()).or_insert_with(find).clone()
}

impl Target {
    /// `None` where there is nothing to lose: no repository, or one that the command itself makes.
    pub fn of(step: &Step, question: &Question) -> Option<Self> {
        let opened = question.memory.of::<Opened>();
        opened.by_step.borrow_mut().entry(step.id).or_insert_with(|| Self::find(step, question)).clone()
    }

    fn find(step: &Step, question: &Question) -> Option<Self> {
        if step.is_own_script || step.call.is_inert() {
            return None;
        }
        let (trace, machine) = (question.trace, &step.site.machine);
        let mut address = address_of(step, trace);
        if !machine.is_here() {
            let is_sealed = machine.place == Place::Container && machine.mounts.is_empty() && !machine.privileged;
            let repository = Err(Unseen("it is on another machine".into()));
            return (!is_sealed && !is_new(&address, None, step, question)).then_some(Self { repository, address });
        }
        if address.folder.starts_with(|first| Hole::of(first).is_some()) {
            // An unknown folder may be this one, and is when a variable in `-C` is empty.
            address.folder =
                if is_known(&step.folder) { step.folder.to_string() } else { paths::from_native(&trace.context.cwd) };
        }
        let exists = files::on_disk(&address.folder)?.is_dir() || step.presence(&address.folder) == Presence::Made;
        let repository = exists.then(|| open(&address, &trace.context, question.memory))??;
        (!is_new(&address, Some(&repository), step, question)).then_some(Self { repository: Ok(repository), address })
    }

    pub fn at_root_of(repository: Arc<Repository>) -> Self {
        let address = Address { folder: repository.absolute(""), ..Address::default() };
        Self { repository: Ok(repository), address }
    }

    /// A path as seen from the root. The folder of a repository that cannot be seen is taken for its root.
    pub fn relative(&self, path: &str) -> Option<String> {
        let Ok(repository) = &self.repository else {
            let folder = &self.address.folder;
            return paths::is_within(path, folder).then(|| path[folder.len()..].trim_matches('/').to_owned());
        };
        repository.relative(path)
    }

    pub fn shares_files_with(&self, other: &Self) -> bool {
        self.shares(other, |repository| &repository.git_dir)
    }

    pub fn shares_refs_with(&self, other: &Self) -> bool {
        self.shares(other, |repository| &repository.common_dir)
    }

    fn shares(&self, other: &Self, folder: fn(&Repository) -> &String) -> bool {
        match (&self.repository, &other.repository) {
            (Ok(one), Ok(other)) => folder(one) == folder(other),
            _ => self.address.folder == other.address.folder,
        }
    }
}

/// Whether an earlier step makes the repository that the address leads to, in place of the one found now.
fn is_new(address: &Address, found: Option<&Repository>, step: &Step, question: &Question) -> bool {
    let (trace, opened) = (question.trace, question.memory.of::<Opened>());
    let makers = opened.makers.get_or_init(|| makers(trace));
    let folders = iter::successors(Some(address.folder.as_str()), |folder| Some(folder.rsplit_once('/')?.0));
    folders.filter_map(|folder| makers.get_key_value(folder)).any(|(root, ids)| {
        let is_here = |id: &&StepId| trace.steps[**id].site.machine == step.site.machine;
        let Some(&id) = ids[..ids.partition_point(|&id| id < step.id)].iter().rfind(is_here) else { return false };
        let lies_inside_found = found.and_then(|found| found.relative(root)).is_some_and(|path| !path.is_empty());
        // Only `init` succeeds where a repository is already.
        lies_inside_found || !trace.steps[id].call.matches("git init") && Order::of(question).assures(id, step.id)
    })
}

fn makers(trace: &Trace) -> HashMap<String, Vec<StepId>> {
    let mut makers: HashMap<_, Vec<_>> = HashMap::new();
    for (step, name) in trace.steps.iter().filter_map(|step| Some((step, new_folder(&step.call)?))) {
        let root = paths::resolve(&address_of(step, trace).folder, &step.site.slashed(&name));
        makers.entry(root).or_default().push(step.id);
    }
    makers
}

fn new_folder(call: &Invocation) -> Option<String> {
    call.subcommands().next().filter(|name| matches!(&***name, "clone" | "init" | "worktree"))?;
    let operand = |index| call.operands().nth(index).map(|word| word.to_string());
    if call.matches("git clone") {
        operand(1).or_else(|| Some(paths::file_name(&operand(0)?).trim_end_matches(".git").to_owned()))
    } else if call.matches("git init") {
        operand(0).or_else(|| Some(".".into()))
    } else {
        operand(0).filter(|_| call.matches("git worktree add"))
    }
}
