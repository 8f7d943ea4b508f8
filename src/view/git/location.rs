//! The repository that a step works on.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::iter;
use std::sync::Arc;

use crate::programs::Invocation;
use crate::schema::Place;
use crate::text::{is_hole, is_known};
use crate::trace::git::address_of;
use crate::trace::{Presence, Step, StepId, Trace};
use crate::view::View;
use crate::world::git::{Address, Repository, Seen, Unseen};
use crate::world::{files, paths, tree};

#[derive(Clone)]
pub struct Location {
    pub repository: Seen<Arc<Repository>>,
    pub address: Address,
}

/// The repositories opened so far, so that each remembers its answers for the whole call.
#[derive(Default)]
pub struct Opened {
    by_step: RefCell<HashMap<StepId, Option<Location>>>,
    by_address: RefCell<HashMap<Address, Option<Arc<Repository>>>>,
    /// The steps that make a repository or a worktree, by its folder.
    makers: OnceCell<HashMap<String, Vec<StepId>>>,
}

impl View<'_> {
    /// The repository that a path lies in.
    pub fn repository_containing(&self, path: &str) -> Option<Arc<Repository>> {
        self.open(&Address { folder: path.to_owned(), ..Address::default() })
    }

    fn open(&self, address: &Address) -> Option<Arc<Repository>> {
        let mut opened = self.known_of_git().repositories.by_address.borrow_mut();
        opened.entry(address.clone()).or_insert_with(|| address.open(&self.trace.context).map(Arc::new)).clone()
    }

    /// `None` where there is nothing to lose: no repository, or one that the command itself makes.
    pub fn location_of(&self, git: &Step) -> Option<Location> {
        let mut known = self.known_of_git().repositories.by_step.borrow_mut();
        known.entry(git.id).or_insert_with(|| self.find_location(git)).clone()
    }

    /// Where a folder lies today, if an earlier step has moved it here together with its `.git`.
    fn moved_repository(&self, step: &Step, folder: &str) -> Option<String> {
        tree::ancestors(folder).find_map(|root| {
            let git = tree::child(root, ".git");
            let mut arrivals = step.arrivals(&git).into_iter();
            let moved = arrivals.find(|it| !it.is_copy && it.path == git && tree::exists(&it.on_disk))?;
            Some(paths::rebase(folder, root, tree::parent(&moved.on_disk)?))
        })
    }

    fn find_location(&self, step: &Step) -> Option<Location> {
        if step.is_own_script || step.call.is_inert() {
            return None;
        }
        let (trace, machine) = (self.trace, &step.site.machine);
        let mut address = address_of(step, trace);
        if !machine.is_here() {
            let is_sealed = machine.place == Place::Container && machine.mounts.is_empty() && !machine.privileged;
            let repository = Err(Unseen("it is on another machine".into()));
            return (!is_sealed && !is_new(&address, None, step, self)).then_some(Location { repository, address });
        }
        if address.folder.starts_with(is_hole) {
            // An unknown folder may be this one, and is when a variable in `-C` is empty.
            address.folder =
                if is_known(&step.folder) { step.folder.to_string() } else { paths::from_native(&trace.context.cwd) };
        }
        if let Some(origin) = self.moved_repository(step, &address.folder) {
            address.folder = origin;
        }
        if !files::on_disk(&address.folder)?.is_dir() && step.presence(&address.folder) != Presence::Made {
            return None;
        }
        let repository = self.open(&address)?;
        if repository.relative(&address.folder).is_none() && repository.root.is_some() {
            // From outside its work tree, git reads paths from the root.
            address.folder = repository.absolute("");
        }
        (!is_new(&address, Some(&repository), step, self)).then_some(Location { repository: Ok(repository), address })
    }
}

impl Location {
    pub fn at_root_of(repository: Arc<Repository>) -> Self {
        let address = Address { folder: repository.absolute(""), ..Address::default() };
        Self { repository: Ok(repository), address }
    }

    /// A path as seen from the root. The folder of a repository that cannot be seen is taken for its root.
    pub fn relative(&self, path: &str) -> Option<String> {
        let Ok(repository) = &self.repository else {
            return paths::part_within(path, &self.address.folder).map(str::to_owned);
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
fn is_new(address: &Address, found: Option<&Repository>, step: &Step, view: &View) -> bool {
    let (trace, opened) = (view.trace, &view.known_of_git().repositories);
    let makers = opened.makers.get_or_init(|| makers(trace));
    let folders = iter::successors(Some(address.folder.as_str()), |folder| Some(folder.rsplit_once('/')?.0));
    folders.filter_map(|folder| makers.get_key_value(folder)).any(|(root, ids)| {
        let is_here = |id: &&StepId| trace.steps[**id].site.machine == step.site.machine;
        let Some(&id) = ids[..ids.partition_point(|&id| id < step.id)].iter().rfind(is_here) else { return false };
        let lies_inside_found = found.and_then(|found| found.relative(root)).is_some_and(|path| !path.is_empty());
        // Only `init` succeeds where a repository is already.
        lies_inside_found || !trace.steps[id].call.matches("git init") && view.assures(id, step.id)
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
    } else if call.matches("git worktree add") {
        operand(0)
    } else {
        None
    }
}
