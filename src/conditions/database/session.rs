//! Follows a client through its statements, and keeps what they would destroy for good.

use std::collections::HashSet;
use std::io::Read;
use std::time::Instant;

use super::disposable::{is_disposable_to_client, is_in_test_container, is_test_name};
use super::effect::{Effect, Harm, Name};
use super::fresh::is_fresh;
use super::input::{self, Joined};
use super::mongo;
use super::statement::{self, Statements};
use crate::conditions::{Loss, Question};
use crate::limits::PROBE_TIME;
use crate::syntax::sql::{Dialect, Piece, Reader};
use crate::text::Arg;
use crate::trace::Source;
use crate::words;
use crate::world::{paths, tree};

/// Files that include files, and strings of code in strings. Real scripts reach two.
const DEEPEST: usize = 32;
/// A dropped table is made good within a few statements or not at all, so the rest of a dump need not be read.
const STATEMENTS_AFTER_LOSS: usize = 1000;
const ASK: &str = "Tell the person what the statements do, and ask them to run or allow the command.";

pub struct Session<'a> {
    question: &'a Question<'a>,
    dialect: Dialect,
    deadline: Instant,
    /// Whether the database in use matters.
    matters: bool,
    has_attached: bool,
    /// The tables, schemas and columns that the statements themselves have made, in lower case.
    created: HashSet<String>,
    /// Each file that was read, with whether the database mattered then.
    included: HashSet<(String, bool)>,
    /// The file that is being read.
    file: Option<String>,
    losses: Vec<(Harm, Name)>,
    /// How many of `losses` stood before the open transaction.
    transaction: Option<usize>,
    statements_after_loss: usize,
    /// Why some of the statements were not read.
    unread: Option<Loss>,
    depth: usize,
}

impl<'a> Session<'a> {
    pub fn new(question: &'a Question, dialect: Dialect, matters: bool) -> Self {
        Self {
            question,
            dialect,
            deadline: question.trace.context.probe_deadline(),
            matters,
            has_attached: false,
            created: HashSet::new(),
            included: HashSet::new(),
            file: None,
            losses: Vec::new(),
            transaction: None,
            statements_after_loss: 0,
            unread: None,
            depth: 0,
        }
    }

    pub fn first_loss(self) -> Option<Loss> {
        if let Some((harm, name)) = self.losses.first() {
            return Some(Loss { what: Some(harm.describe(name)), ..Loss::default() });
        }
        self.unread
    }

    pub fn note_archive(&mut self) {
        if self.matters {
            let instead = "Unpack the archive in a call of its own, and give the client the unpacked file in the next.";
            self.note_unread("are in an archive that is not opened", instead);
        }
    }

    fn note_unread(&mut self, why: &str, instead: &str) {
        let what = format!("The statements {why}, so they may drop or empty tables.");
        self.unread = Some(Loss { what: Some(what), instead: Some(instead.into()) });
    }

    pub fn include(&mut self, file: &Arg) {
        let path = self.question.step.path(file);
        if self.included.insert((path.clone(), self.matters)) {
            let outer = self.file.replace(path);
            self.run_sources(&self.question.trace.file_sources(self.question.step, file));
            self.file = outer;
        }
    }

    pub fn run_sources(&mut self, sources: &[Source]) {
        let sources: Vec<Source> = sources.iter().flat_map(|source| input::located(self.question, source)).collect();
        for choice in sources.split(|source| *source == Source::Or) {
            self.read(&mut Joined::new(choice, self.deadline));
        }
    }

    pub fn run(&mut self, text: &str) {
        self.read(&mut text.as_bytes());
    }

    /// Runs the statements that a query puts together.
    pub fn run_result(&mut self, query: &str) {
        for piece in Reader::new(query.as_bytes(), self.dialect) {
            if let Piece::Statement(tokens) = piece {
                statement::generated(&tokens).for_each(|effect| self.apply(effect));
            }
        }
    }

    fn read(&mut self, input: &mut dyn Read) {
        if self.depth == DEEPEST {
            self.note_unread(&format!("include others more than {DEEPEST} deep"), ASK);
            return;
        }
        self.depth += 1;
        let (mut reader, mut statements) = (Reader::new(input, self.dialect), Statements::new(self.dialect));
        while self.statements_after_loss < STATEMENTS_AFTER_LOSS
            && let Some(piece) = reader.next()
        {
            let effects = match piece {
                Piece::Statement(tokens) if self.dialect == Dialect::Mongo => mongo::effects(&tokens),
                Piece::Statement(tokens) => statements.effects(&tokens),
                Piece::Generator(tokens) => statement::generated(&tokens).collect(),
                Piece::Connect(database) => vec![Effect::Connect(database)],
                Piece::Include { file, is_beside } => vec![Effect::Include(self.locate(file, is_beside))],
                Piece::Backup => vec![Effect::Backup],
                Piece::Restore => vec![Effect::Destroy(Harm::Replace, Name::new())],
                Piece::Send => {
                    statements.end_routine();
                    continue;
                }
            };
            effects.into_iter().for_each(|effect| self.apply(effect));
            let is_lost = self.transaction.unwrap_or(self.losses.len()) > 0;
            self.statements_after_loss = if is_lost { self.statements_after_loss + 1 } else { 0 };
        }
        if reader.fault().is_some() {
            self.note_unread(&format!("are too many to be read in {} seconds", PROBE_TIME.as_secs()), ASK);
        }
        self.depth -= 1;
    }

    fn locate(&self, file: String, is_beside: bool) -> String {
        match self.file.as_deref().and_then(tree::parent) {
            Some(folder) if is_beside => paths::resolve(folder, &file),
            _ => file,
        }
    }

    pub fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Connect(name) => {
                self.matters = !self.created.contains(&name.to_lowercase())
                    && !is_disposable_to_client(self.question, self.dialect, &name)
                    && !is_in_test_container(self.question.step);
            }
            Effect::Backup => self.matters &= !words::database::BACKUP_CLIENTS.has_command(&self.question.step.call),
            Effect::Attach => self.has_attached = true,
            Effect::Begin => self.transaction = self.transaction.or(Some(self.losses.len())),
            Effect::Commit => self.transaction = None,
            Effect::Rollback => self.roll_back(),
            Effect::Create(name) | Effect::CreateDatabase(name) => drop(self.created.insert(key(&name))),
            Effect::RenameTo(name) => {
                // A table is rebuilt by copying it, dropping it, and giving the copy its name.
                self.losses.pop_if(|(harm, dropped)| *harm == Harm::DropTable && key(dropped) == key(&name));
                self.created.remove(&key(&name));
            }
            Effect::Overwrite { table, columns } => {
                let is_new =
                    |column: &String| self.created.contains(&format!("{}.{}", key(&table), column.to_lowercase()));
                if !columns.iter().all(is_new) {
                    self.apply(Effect::Destroy(Harm::UpdateAll, table));
                }
            }
            Effect::Destroy(harm, name) if self.is_loss(harm, &name) => self.losses.push((harm, name)),
            Effect::Destroy(..) => {}
            Effect::Include(file) => self.include(&file.into()),
            Effect::Run(code) => self.run(&code),
        }
    }

    fn roll_back(&mut self) {
        let Some(start) = self.transaction.take().filter(|&start| start < self.losses.len()) else { return };
        // In MySQL anything but a change of rows commits.
        let changes_rows = |(harm, _): &(Harm, Name)| matches!(harm, Harm::DeleteAll | Harm::UpdateAll);
        if self.dialect != Dialect::Mysql || self.losses[start..].iter().all(changes_rows) {
            self.losses.truncate(start);
        }
    }

    fn is_loss(&self, harm: Harm, name: &Name) -> bool {
        if self.created.contains(&key(name)) || is_in_test_container(self.question.step) {
            return false;
        }
        let is_qualifying = words::database::QUALIFYING_CLIENTS.has_command(&self.question.step.call);
        let schemas_are_databases = is_qualifying || self.dialect == Dialect::Mysql;
        let is_database = harm == Harm::DropDatabase || harm == Harm::DropSchema && schemas_are_databases;
        match (&name[..], self.dialect) {
            // BigQuery quotes a whole path at once.
            ([path], _) if is_qualifying && path.contains('.') => {
                self.is_loss(harm, &path.split('.').map(String::from).collect())
            }
            ([_, schema], _) if is_database && is_test_name(schema) => false,
            ([database], _) if is_database => !is_test_name(database) && !is_fresh(self.question, database),
            ([schema], _) if harm == Harm::DropSchema => self.matters && !is_test_name(schema),
            ([table], Dialect::SqlServer) if table.starts_with(['#', '@']) => false,
            ([owner, _, ..], _) if is_test_name(owner) || self.created.contains(&owner.to_lowercase()) => false,
            ([_, schema, _], _) if is_test_name(schema) => false,
            ([owner, _, ..], Dialect::Sqlite) => self.matters || self.has_attached && owner != "main",
            ([_, _], _) if schemas_are_databases => true,
            ([_, _, _], _) => true,
            _ => self.matters,
        }
    }
}

fn key(name: &Name) -> String {
    name.join(".").to_lowercase()
}
