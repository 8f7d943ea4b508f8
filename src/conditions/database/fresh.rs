//! Databases that the command itself has made.

use super::effect::Effect;
use super::statement::Statements;
use crate::conditions::Question;
use crate::limits::NEAR;
use crate::programs::Invocation;
use crate::syntax::sql::{Dialect, Piece, Reader};
use crate::text::Arg;
use crate::trace::Step;
use crate::words::database::{CREATES_DATABASE, MYSQL_CLIENTS, POSTGRES_CLIENTS};

/// Whether an earlier step has certainly created the database on the same server. That fails if it exists.
pub fn is_fresh(question: &Question, database: &str) -> bool {
    let step = question.step;
    let mut earlier = question.trace.succeeded_before(step).take(NEAR);
    earlier.any(|earlier| share_server(earlier, step) && !earlier.call.is_inert() && creates(&earlier.call, database))
}

fn share_server(one: &Step, other: &Step) -> bool {
    // A URL or a connection string names a server of its own.
    let server = |step: &Step| {
        let mut connections = step.call.pick("$--dbname|$@");
        connections.retain(|word| word.contains([':', '=']) || !word.is_known());
        [step.call.pick("$--host $--port $--socket"), connections].concat().into_iter().map(|word| word.text)
    };
    [POSTGRES_CLIENTS, MYSQL_CLIENTS]
        .iter()
        .any(|clients| clients.has_command(&one.call) && clients.has_command(&other.call))
        && one.site.machine == other.site.machine
        && server(one).eq(server(other))
}

fn creates(call: &Invocation, database: &str) -> bool {
    if CREATES_DATABASE.has_command(call) {
        return call.operands().next_back().is_some_and(|name| name.text == database);
    }
    let dialect = if MYSQL_CLIENTS.has_command(call) { Dialect::Mysql } else { Dialect::Postgres };
    let creation = Effect::CreateDatabase(vec![database.into()]);
    let has_creation = |text: &Arg| {
        let is_creation = |piece: Piece| matches!(piece, Piece::Statement(tokens) if Statements::new(dialect).effects(&tokens).contains(&creation));
        Reader::new(text.as_bytes(), dialect).any(is_creation)
    };
    // `psql` reports only on the last of its commands.
    call.pick("$--command $--execute").last().is_some_and(has_creation)
}
