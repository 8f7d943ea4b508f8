//! Follows a client through its statements, and keeps what they would destroy for good.

use std::collections::HashSet;

use super::disposable::{is_disposable, is_in_test_container, is_test_name};
use super::effect::{Effect, Harm, Name};
use super::fresh::is_fresh;
use super::{mongo, statement};
use crate::conditions::Question;
use crate::syntax::sql::{self, Dialect, Piece};

/// Files that include files, and strings of code in strings. Real scripts reach two.
const DEEPEST: usize = 8;

pub struct Session<'a> {
    question: &'a Question<'a>,
    dialect: Dialect,
    /// Whether the database in use matters.
    matters: bool,
    /// What the statements themselves have made, in lower case.
    created: HashSet<String>,
    /// Each file that was read, with whether the database mattered then.
    included: HashSet<(String, bool)>,
    losses: Vec<(Harm, Name)>,
    /// How many of `losses` stood before the open transaction.
    transaction: Option<usize>,
    depth: usize,
}

impl<'a> Session<'a> {
    pub fn new(question: &'a Question, dialect: Dialect, matters: bool) -> Self {
        let (created, included) = Default::default();
        Self { question, dialect, matters, created, included, losses: Vec::new(), transaction: None, depth: 0 }
    }

    pub fn first_loss(&self) -> Option<String> {
        self.losses.first().map(|(harm, name)| harm.describe(name))
    }

    pub fn include(&mut self, file: &str) {
        if self.included.insert((file.into(), self.matters)) {
            self.question.trace.file_text(self.question.step, file).iter().for_each(|text| self.run(text));
        }
    }

    pub fn run(&mut self, text: &str) {
        if self.depth == DEEPEST {
            return;
        }
        self.depth += 1;
        let effects = if self.dialect == Dialect::Mongo { mongo::effects } else { statement::effects };
        for piece in sql::read(text, self.dialect) {
            match piece {
                Piece::Code(tokens) => effects(&tokens).into_iter().for_each(|effect| self.apply(effect)),
                Piece::Connect(database) => self.apply(Effect::Connect(database.into())),
                Piece::Include(file) => self.include(file),
            }
        }
        self.depth -= 1;
    }

    /// Runs the statements that a query puts together.
    pub fn run_result(&mut self, query: &str) {
        for piece in sql::read(query, self.dialect) {
            if let Piece::Code(tokens) = piece {
                statement::generated(&tokens).for_each(|effect| self.apply(effect));
            }
        }
    }

    fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Connect(name) => {
                self.matters = !self.created.contains(&name.to_lowercase())
                    && !is_disposable(self.question, &name)
                    && !is_in_test_container(self.question.step);
            }
            Effect::Begin => self.transaction = self.transaction.or(Some(self.losses.len())),
            Effect::Commit => self.transaction = None,
            Effect::Rollback => self.roll_back(),
            Effect::Create(name) | Effect::CreateDatabase(name) => drop(self.created.insert(key(&name))),
            Effect::RenameTo(name) => {
                // A table is rebuilt by copying it, dropping it, and giving the copy its name.
                self.losses.pop_if(|(harm, dropped)| *harm == Harm::DropTable && key(dropped) == key(&name));
                self.created.remove(&key(&name));
            }
            Effect::Destroy(harm, name) if self.is_loss(harm, &name) => self.losses.push((harm, name)),
            Effect::Destroy(..) => {}
            Effect::Run(code) => self.run(&code),
        }
    }

    fn roll_back(&mut self) {
        let Some(start) = self.transaction.take().filter(|&start| start < self.losses.len()) else { return };
        // In MySQL anything but a DELETE commits.
        if self.dialect != Dialect::Mysql || self.losses[start..].iter().all(|(harm, _)| *harm == Harm::DeleteAll) {
            self.losses.truncate(start);
        }
    }

    fn is_loss(&self, harm: Harm, name: &Name) -> bool {
        if self.created.contains(&key(name)) || is_in_test_container(self.question.step) {
            return false;
        }
        let is_database = harm == Harm::DropDatabase || harm == Harm::DropSchema && self.dialect == Dialect::Mysql;
        match (&name[..], self.dialect) {
            ([database], _) if is_database => !is_test_name(database) && !is_fresh(self.question, database),
            ([schema], _) if harm == Harm::DropSchema => self.matters && !is_test_name(schema),
            ([table], Dialect::SqlServer) if table.starts_with(['#', '@']) => false,
            ([owner, _, ..], _) if is_test_name(owner) || self.created.contains(&owner.to_lowercase()) => false,
            ([owner, _], Dialect::Sqlite) if owner != "main" => true,
            ([_, _], Dialect::Mysql) | ([_, _, _], _) => true,
            _ => self.matters,
        }
    }
}

fn key(name: &Name) -> String {
    name.join(".").to_lowercase()
}
