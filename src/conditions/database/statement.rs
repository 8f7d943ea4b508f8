//! The effects of SQL statements.

use super::disposable::is_test_name;
use super::effect::{Effect, Harm, Name};
use crate::syntax::sql::Dialect;
use crate::syntax::sql::Token::{self, Sign};
use crate::text::{Hole, is_known};

/// How far a `WHERE` is looked for. The limit keeps a long run of clauses linear.
const CLAUSE_TOKENS: usize = 4096;
/// `database.schema.table AS alias WITH (hint)`
const TABLE_TOKENS: usize = 12;
const UPDATE_OPTIONS: &str = "ONLY LOW_PRIORITY IGNORE OR ROLLBACK ABORT REPLACE FAIL";
/// These store code, or only speak of statements.
const ROUTINES: &str = "TRIGGER PROCEDURE PROC FUNCTION EVENT RULE POLICY PUBLICATION";
const MENTIONS: &str = "GRANT REVOKE DENY SHOW COMMENT PREPARE HELP";
/// What `ALTER TABLE` can drop without losing data.
const DEFINITIONS: &str =
    "CONSTRAINT INDEX KEY PRIMARY FOREIGN UNIQUE CHECK DEFAULT NOT IDENTITY EXPRESSION PROJECTION";

/// Takes one statement after another, and knows when they are the body of a routine, which is only stored.
pub struct Statements {
    dialect: Dialect,
    in_routine: bool,
}

impl Statements {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, in_routine: false }
    }

    pub fn end_routine(&mut self) {
        self.in_routine = false;
    }

    pub fn effects(&mut self, statement: &[Token]) -> Vec<Effect> {
        // To SQL Server a routine is all the rest of its batch.
        let ends_with_batch = self.dialect == Dialect::SqlServer;
        if self.in_routine {
            self.in_routine = ends_with_batch || !ends_routine(statement);
            return Vec::new();
        }
        let has = |keywords| statement.iter().any(|token| token.is(keywords));
        let Some((verb, rest)) = statement.split_first() else { return Vec::new() };
        if verb.is("CREATE ALTER") {
            let kind = rest.iter().find(|token| token.is(ROUTINES) || token.is("TABLE VIEW INDEX DATABASE SCHEMA"));
            if kind.is_some_and(|kind| kind.is(ROUTINES)) {
                self.in_routine = ends_with_batch || has("BEGIN") && !rest.last().is_some_and(|last| last.is("END"));
                return Vec::new();
            }
            if verb.is("ALTER") && !kind.is_some_and(|kind| kind.is("DATABASE")) {
                return alter(rest);
            }
        }
        if verb.is(MENTIONS) || verb.is("EXPLAIN DESCRIBE DESC") && !has("ANALYZE ANALYSE") {
            return Vec::new();
        }
        // SQL Server needs no semicolons, and `WITH`, `IF` and loops hold statements, so a verb may stand anywhere.
        (0..statement.len()).flat_map(|at| clause(&statement[..at], &statement[at..])).collect()
    }
}

/// The strings of a query whose result is run as statements, as in `SELECT 'DROP TABLE ' || name FROM ...`.
pub fn generated(query: &[Token]) -> impl Iterator<Item = Effect> {
    query.chunks(1).filter_map(code).map(Effect::Run)
}

fn ends_routine(statement: &[Token]) -> bool {
    matches!(statement, [end, rest @ ..] if end.is("END") && !rest.first().is_some_and(|next| next.is("IF LOOP WHILE CASE REPEAT")))
}

/// The effects of the clause that `tokens` start with, if they start with one.
fn clause(before: &[Token], tokens: &[Token]) -> Vec<Effect> {
    let [Token::Word(verb), rest @ ..] = tokens else { return Vec::new() };
    let next_is = |keywords| rest.first().is_some_and(|next| next.is(keywords));
    let starts = before.last().is_none_or(|last| last.is("BEGIN THEN ELSE LOOP") || *last == Sign(';'));
    let is_function = rest.first() == Some(&Sign('('));
    let destroy = |harm, list| names(list).into_iter().map(|name| Effect::Destroy(harm, name)).collect();
    match verb.to_ascii_uppercase().as_str() {
        "DROP" if next_is("DATABASE KEYSPACE") => destroy(Harm::DropDatabase, &rest[1..]),
        "DROP" if next_is("SCHEMA OWNED") => destroy(Harm::DropSchema, &rest[1..]),
        // BigQuery's `TABLE FUNCTION name` holds no rows.
        "DROP" if matches!(rest, [_, kind, Token::Word(_) | Token::QuotedName(_), ..] if kind.is("FUNCTION")) => {
            Vec::new()
        }
        "DROP" if next_is("TABLE TABLES MEASUREMENT") => destroy(Harm::DropTable, &rest[1..]),
        "DROP" if next_is("SERIES") && reaches_every_row(rest) => destroy(Harm::DeleteAll, &rest[1..]),
        "TRUNCATE" if starts && !is_function || next_is("TABLE") => destroy(Harm::Truncate, rest),
        "DELETE" if (before.is_empty() || next_is("FROM")) && reaches_every_row(rest) => destroy(Harm::DeleteAll, rest),
        "UPDATE" if !before.last().is_some_and(|last| last.is("ON FOR KEY")) => overwritten(rest).into_iter().collect(),
        "CREATE" => created(rest).into_iter().collect(),
        // ClickHouse needs no `CREATE OR`.
        "REPLACE" if before.is_empty() && next_is("TABLE") => created(tokens).into_iter().collect(),
        "MATCH" if !before.iter().rev().any(|earlier| earlier.is("MATCH WHERE")) && deletes_whole_match(rest) => {
            vec![Effect::Destroy(Harm::DeleteAll, vec!["the graph of all that is matched".into()])]
        }
        "ATTACH" => vec![Effect::Attach],
        "DO" | "EXECUTE" | "EXEC" => code(rest).map(Effect::Run).into_iter().collect(),
        "USE" if starts => names(rest).concat().into_iter().map(Effect::Connect).collect(),
        "BEGIN" | "START" if rest.is_empty() || next_is("TRANSACTION TRAN WORK IMMEDIATE") => vec![Effect::Begin],
        "VACUUM" if next_is("INTO") => vec![Effect::Backup],
        "COMMIT" => vec![Effect::Commit],
        "ROLLBACK" if starts && !rest.iter().take(2).any(|next| next.is("TO")) => vec![Effect::Rollback],
        _ => Vec::new(),
    }
}

/// The string in `'...'`, `('...')`, `format('...')` or `LANGUAGE plpgsql '...'`.
fn code(tokens: &[Token]) -> Option<String> {
    let code = tokens.iter().take(3).find(|token| matches!(token, Token::String(_)))?.text()?;
    // One that ends in a space or an opening quote is about to be joined to a name.
    let unquoted = code.trim_end_matches(['"', '`']);
    Some(if unquoted.ends_with(' ') { format!("{unquoted}{}", Hole::UNKNOWN) } else { code.into() })
}

fn alter(tokens: &[Token]) -> Vec<Effect> {
    let [kind, rest @ ..] = tokens else { return Vec::new() };
    if !kind.is("TABLE") {
        return Vec::new();
    }
    let Some(table) = names(rest).into_iter().next() else { return Vec::new() };
    let effect = |at| match &rest[at..] {
        [verb, to, name @ ..] if verb.is("RENAME") && to.is("TO") => names(name).pop().map(Effect::RenameTo),
        [verb, what, ..] if verb.is("DROP TRUNCATE") && !what.is(DEFINITIONS) => {
            Some(Effect::Destroy(Harm::DropPart, table.clone()))
        }
        // ClickHouse changes rows this way. `ON DELETE` and `ON UPDATE` belong to a foreign key.
        [verb, more @ ..]
            if verb.is("DELETE UPDATE") && at > 0 && !rest[at - 1].is("ON") && reaches_every_row(more) =>
        {
            Some(Effect::Destroy(if verb.is("DELETE") { Harm::DeleteAll } else { Harm::UpdateAll }, table.clone()))
        }
        [verb, more @ ..] if verb.is("ADD") => {
            let column = more.iter().find(|token| !token.is("COLUMN IF NOT EXISTS"))?.text()?;
            Some(Effect::Create([&table[..], &[column.into()]].concat()))
        }
        _ => None,
    };
    (0..rest.len()).filter_map(effect).collect()
}

/// `tokens` follow `UPDATE`. The word also stands in `ON UPDATE SET NULL` and `DO UPDATE SET`, where no table follows.
fn overwritten(tokens: &[Token]) -> Option<Effect> {
    let start = tokens.iter().position(|token| !token.is(UPDATE_OPTIONS))?;
    let tokens = &tokens[start..];
    let set = tokens.iter().take(TABLE_TOKENS).position(|token| token.is("SET")).filter(|&set| set > 0)?;
    if tokens[0].is("CASCADE RESTRICT NO STATISTICS") || !reaches_every_row(tokens) {
        return None;
    }
    let mut columns = Vec::new();
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate().skip(set).take(CLAUSE_TOKENS) {
        match (token, &tokens[at - 1], &tokens[at + 1..]) {
            (Sign('('), ..) => depth += 1,
            (Sign(')'), ..) => depth = depth.saturating_sub(1),
            // `a = COALESCE(a, 0)` only fills what is empty.
            (Sign('='), column, [function, Sign('('), first, Sign(','), ..])
                if function.is("COALESCE IFNULL") && first == column => {}
            (Sign('='), column, _) if depth == 0 => columns.push(column.text().unwrap_or_default().to_owned()),
            _ => {}
        }
    }
    Some(Effect::Overwrite { table: names(tokens).into_iter().next()?, columns })
}

fn created(tokens: &[Token]) -> Option<Effect> {
    let at = tokens.iter().take(4).position(|token| token.is("TABLE DATABASE SCHEMA"))?;
    let (options, [kind, rest @ ..]) = tokens.split_at(at) else { return None };
    let has = |keywords| options.iter().any(|option| option.is(keywords));
    let (name, next) = (names(rest).pop()?, rest.first()?);
    if has("TEMP TEMPORARY VOLATILE") || !has("OR REPLACE") && !next.is("IF") {
        return Some(if kind.is("DATABASE") { Effect::CreateDatabase(name) } else { Effect::Create(name) });
    }
    // These hold no rows of their own, and a table that is made from itself is only rebuilt.
    let is_derived = has("EXTERNAL DYNAMIC") || next.is("FUNCTION ROLE");
    let reads_itself = |at: usize| rest[at].is("FROM") && names(&rest[at + 1..]).contains(&name);
    if !has("REPLACE") || is_derived || (0..rest.len().min(CLAUSE_TOKENS)).any(reads_itself) {
        return None;
    }
    let harm = match kind {
        _ if kind.is("DATABASE") => Harm::DropDatabase,
        _ if kind.is("SCHEMA") => Harm::DropSchema,
        _ if name.last().is_some_and(|table| is_test_name(table)) => return None,
        _ => Harm::Replace,
    };
    Some(Effect::Destroy(harm, name))
}

/// Cypher's `MATCH (n) DETACH DELETE n`, where at most labels choose what goes. `tokens` follow `MATCH`.
fn deletes_whole_match(tokens: &[Token]) -> bool {
    let Some(end) = tokens.iter().position(|token| token.is("DELETE WHERE LIMIT")) else { return false };
    let narrows = |three: &[Token]| match three {
        [Sign('{'), _, Sign(':')] => true,
        [Sign(':'), Token::Word(label), _] => is_test_name(label),
        _ => false,
    };
    tokens[0] == Sign('(') && tokens[end].is("DELETE") && !tokens[..end].windows(3).any(narrows)
}

/// The list of names that the tokens start with, after any of the small words that may come first.
fn names(tokens: &[Token]) -> Vec<Name> {
    let mut tokens = tokens.iter().skip_while(|token| token.is("IF NOT EXISTS TABLE ONLY FROM BY"));
    let mut names = vec![Name::new()];
    while let Some((part, name)) = tokens.next().and_then(Token::text).zip(names.last_mut()) {
        name.push(part.into());
        match tokens.next() {
            Some(Sign('.')) => {}
            Some(Sign(',')) => names.push(Name::new()),
            _ => break,
        }
    }
    names
}

/// `tokens` follow `DELETE` or `UPDATE`.
fn reaches_every_row(tokens: &[Token]) -> bool {
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            _ if at == CLAUSE_TOKENS => return false,
            Sign(';') => break,
            Sign('(') => depth += 1,
            Sign(')') if depth == 0 => break,
            Sign(')') => depth -= 1,
            _ if depth > 0 => {}
            _ if token.is("WHERE") => return is_always_true(&tokens[at + 1..]),
            _ if token.is("JOIN LIMIT TOP") => return false,
            _ if token.is("SELECT INSERT UPDATE DELETE RETURNING") => break,
            // Unknown text after the table's name may be the condition, unless a sign makes it a name or a value.
            Token::Word(word) if at > 1 && !is_known(word) && !is_operator(&tokens[at - 1]) => return false,
            _ => {}
        }
    }
    true
}

fn is_operator(token: &Token) -> bool {
    matches!(token, Sign(sign) if *sign != ')')
}

fn is_always_true(condition: &[Token]) -> bool {
    let ends =
        |rest: &[Token]| rest.first().is_none_or(|next| matches!(next, Sign(')' | ';')) || next.is("RETURNING OR"));
    match condition {
        [Sign('('), inside @ .., Sign(')')] if inside.len() <= 3 => is_always_true(inside),
        [left, Sign('='), right, rest @ ..] => left == right && left.text().is_some_and(is_known) && ends(rest),
        [only, rest @ ..] => only.is("TRUE 1") && ends(rest),
        [] => false,
    }
}
