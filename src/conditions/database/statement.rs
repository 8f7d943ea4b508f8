//! The effects of SQL statements.

use super::effect::{Effect, Harm, Name};
use crate::syntax::sql::Token::{self, Sign};
use crate::text::{Hole, is_known};

/// A `DELETE` reaches its `WHERE` within a few words; the limit keeps a long run of them linear.
const DELETE_TOKENS: usize = 256;
/// These store code, or only speak of statements.
const ROUTINES: &str = "TRIGGER PROCEDURE PROC FUNCTION EVENT RULE POLICY PUBLICATION";
const MENTIONS: &str = "GRANT REVOKE DENY SHOW COMMENT PREPARE HELP";
/// What `ALTER TABLE` can drop without losing data.
const DEFINITIONS: &str =
    "CONSTRAINT INDEX KEY PRIMARY FOREIGN UNIQUE CHECK DEFAULT NOT IDENTITY EXPRESSION PROJECTION";

pub fn effects(tokens: &[Token]) -> Vec<Effect> {
    let mut effects = Vec::new();
    let mut statements = tokens.split(|token| *token == Sign(';'));
    while let Some(statement) = statements.next() {
        let has = |keywords| statement.iter().any(|token| token.is(keywords));
        let Some((verb, rest)) = statement.split_first() else { continue };
        let kind = rest.iter().find(|token| token.is(ROUTINES) || token.is("TABLE VIEW INDEX DATABASE SCHEMA"));
        if verb.is("CREATE ALTER") && kind.is_some_and(|kind| kind.is(ROUTINES)) {
            if has("BEGIN") && !statement.last().is_some_and(|last| last.is("END")) {
                statements.find(|inner| ends_routine(inner));
            }
        } else if has("gexec") {
            effects.extend(generated(statement));
        } else if verb.is("ALTER") && !kind.is_some_and(|kind| kind.is("DATABASE")) {
            effects.extend(alter(rest));
        } else if !(verb.is(MENTIONS) || verb.is("EXPLAIN DESCRIBE DESC") && !has("ANALYZE ANALYSE")) {
            // SQL Server needs no semicolons, and `WITH`, `IF` and loops hold statements, so a verb may stand anywhere.
            (0..statement.len()).for_each(|at| effects.extend(clause(&statement[..at], &statement[at..])));
        }
    }
    effects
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
    let starts = before.last().is_none_or(|last| last.is("BEGIN THEN ELSE LOOP"));
    let is_function = rest.first() == Some(&Sign('('));
    let destroy = |harm, list| names(list).into_iter().map(|name| Effect::Destroy(harm, name)).collect();
    match verb.to_ascii_uppercase().as_str() {
        "DROP" if next_is("DATABASE KEYSPACE") => destroy(Harm::DropDatabase, &rest[1..]),
        "DROP" if next_is("SCHEMA OWNED") => destroy(Harm::DropSchema, &rest[1..]),
        "DROP" if next_is("TABLE TABLES") => destroy(Harm::DropTable, &rest[1..]),
        "TRUNCATE" if starts && !is_function || next_is("TABLE") => destroy(Harm::Truncate, rest),
        "DELETE" if (before.is_empty() || next_is("FROM")) && deletes_every_row(rest) => destroy(Harm::DeleteAll, rest),
        "CREATE" => created(rest).into_iter().collect(),
        "DO" | "EXECUTE" | "EXEC" => code(rest).map(Effect::Run).into_iter().collect(),
        "USE" if starts => names(rest).concat().into_iter().map(Effect::Connect).collect(),
        "BEGIN" | "START" if rest.is_empty() || next_is("TRANSACTION TRAN WORK IMMEDIATE") => vec![Effect::Begin],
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

fn alter(tokens: &[Token]) -> Option<Effect> {
    let table = names(tokens.first().filter(|kind| kind.is("TABLE")).and(tokens.get(1..))?).pop()?;
    (1..tokens.len()).find_map(|at| match &tokens[at..] {
        [verb, to, name @ ..] if verb.is("RENAME") && to.is("TO") => names(name).pop().map(Effect::RenameTo),
        [verb, what, ..] if verb.is("DROP TRUNCATE") && !what.is(DEFINITIONS) => {
            Some(Effect::Destroy(Harm::DropPart, table.clone()))
        }
        _ => None,
    })
}

fn created(tokens: &[Token]) -> Option<Effect> {
    let is_temporary = tokens.iter().take(2).any(|token| token.is("TEMP TEMPORARY"));
    let kind = tokens.iter().take(3).position(|token| token.is("TABLE DATABASE SCHEMA"))?;
    let may_exist = tokens.get(kind + 1)?.is("IF") || tokens[0].is("OR");
    let effect = if tokens[kind].is("DATABASE") { Effect::CreateDatabase } else { Effect::Create };
    names(&tokens[kind + 1..]).pop().filter(|_| is_temporary || !may_exist).map(effect)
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

/// `tokens` follow `DELETE`.
fn deletes_every_row(tokens: &[Token]) -> bool {
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate().take(DELETE_TOKENS) {
        match token {
            Sign('(') => depth += 1,
            Sign(')') if depth == 0 => break,
            Sign(')') => depth -= 1,
            _ if depth > 0 => {}
            _ if token.is("WHERE") => return is_always_true(&tokens[at + 1..]),
            _ if token.is("JOIN LIMIT TOP") => return false,
            _ if token.is("SELECT INSERT UPDATE DELETE RETURNING") => break,
            // Unknown text after the table's name may be the condition.
            Token::Word(word) if at > 1 && tokens[at - 1] != Sign('.') && !is_known(word) => return false,
            _ => {}
        }
    }
    true
}

fn is_always_true(condition: &[Token]) -> bool {
    let ends = |rest: &[Token]| rest.first().is_none_or(|next| *next == Sign(')') || next.is("RETURNING OR"));
    match condition {
        [left, Sign('='), right, rest @ ..] => left == right && left.text().is_some_and(is_known) && ends(rest),
        [only, rest @ ..] => only.is("TRUE 1") && ends(rest),
        [] => false,
    }
}
