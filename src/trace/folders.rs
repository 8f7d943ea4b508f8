//! `cd`, `pushd` and `popd`.

use super::choices::Choices;
use super::overlay::{self, Content, Presence};
use super::state::{Outcome, State};
use super::streams::resolved;
use super::variables::{List, Value};
use super::walker::{Frame, Walker};
use crate::schema::Prints;
use crate::text::Text;
use crate::world::files;

const STACK: &str = "folder stack";
/// Each `cd` into a folder that may not be there makes the path longer, until it becomes unknown at this length.
const MISSING_PATH_BYTES: usize = 300;

impl Walker<'_> {
    /// Without a target, goes home.
    pub(super) fn change_folder(&mut self, target: Option<&Text>, frame: &Frame, state: State) -> Outcome {
        let target = match target {
            None => self.text_of("HOME", &state),
            Some(back) if *back == "-" => self.text_of("OLDPWD", &state),
            Some(target) => target.clone(),
        };
        // Unlike other programs, `cd` works out `..` from the text, even after a link.
        let path = crate::world::paths::resolve(state.folder(), &frame.site.seen_from(state.folder(), &target));
        let is_there = self.is_folder(&path, frame, &state);
        let path = if is_there || path.len() <= MISSING_PATH_BYTES { path.into() } else { Text::unknown() };
        let mut moved = State { folders: Choices::one(path), ..state.clone() };
        if let Some(empty) = target.with_unset_empty().filter(|empty| matches!(&**empty, "" | "/")) {
            // `cd ""` succeeds and stays, and the slash of `"$X/"` is not kept in the path.
            moved.folders = moved.folders.union(&Choices::one(resolved(&empty, frame, &state).into()));
        }
        self.assign_text("OLDPWD", state.folder().clone(), &mut moved);
        moved.variables.put("PWD".into(), None);
        // A `cd` into a folder that exists may still fail, so what follows `||` is walked. It is walked in the new
        // folder, which keeps the old one from being a possible folder for the rest of the script.
        let failed = if is_there { moved.clone() } else { state };
        Outcome { ok: Some(moved), failed: Some(failed) }
    }

    pub(super) fn push_folder(&mut self, target: Option<&Text>, frame: &Frame, state: State) -> Outcome {
        let below = self.folder_stack(&state);
        let stack =
            Value::List(List { items: [state.folder()].into_iter().chain(&*below).cloned().collect(), open: false });
        let mut outcome = self.change_folder(Some(target.unwrap_or(&Text::unknown())), frame, state);
        outcome.states().for_each(|state| self.assign(STACK, Choices::one(stack.clone()), state));
        outcome
    }

    pub(super) fn pop_folder(&mut self, mut state: State) -> Outcome {
        let Some(stacks) = state.variables.get(STACK).map(|stack| stack.values.clone()) else {
            return Outcome::failed(state);
        };
        state.folders = stacks.map(|stack| stack.scalar().unwrap_or(state.folder()).clone());
        let popped = |stack: &Value| {
            Value::List(List { items: stack.list().items.iter().skip(1).cloned().collect(), open: false })
        };
        self.assign(STACK, stacks.map(popped), &mut state);
        Outcome::either(state)
    }

    fn folder_stack(&self, state: &State) -> std::rc::Rc<[Text]> {
        let stack = state
            .variables
            .get(STACK)
            .map(|stack| &stack.values[0])
            .filter(|stack| self.trace.budget.can_copy(stack.size()));
        stack.map(Value::list).unwrap_or_default().items
    }

    fn is_folder(&self, path: &str, frame: &Frame, state: &State) -> bool {
        let last_character = path.char_indices().next_back().map_or("", |(at, _)| &path[at..]);
        let is_temporary =
            self.trace.producer(last_character).is_some_and(|step| step.prints() == Some(Prints::TemporaryPath));
        // `mkdir -p a/b` makes `a` too.
        let holds_made = || {
            let first = state
                .overlay
                .inside(&overlay::key(&frame.site.machine, path))
                .next()
                .and_then(|key| state.overlay.get(key));
            first.and_then(|contents| contents.only()) == Some(&Content::Folder)
        };
        match state.overlay.presence(&frame.site.machine, path) {
            Presence::Made => true,
            Presence::Absent => false,
            Presence::AsOnDisk => {
                is_temporary
                    || holds_made()
                    || frame.site.machine.is_here() && files::on_disk(path).is_some_and(|path| path.is_dir())
            }
        }
    }
}
