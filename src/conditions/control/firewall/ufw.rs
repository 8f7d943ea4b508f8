//! What `ufw` does to connections that come in. Its own first rules let all later packets and replies through.

use super::rule::{Direction, Rule, Test, Verdict};
use super::table::{Change, Table};
use crate::programs::Invocation;
use crate::trace::StepId;

pub fn apply(call: &Invocation, table: &mut Table, step: StepId, ssh_port: u16) {
    let words: Vec<String> = call.operands().map(|word| word.to_ascii_lowercase()).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let change = match words.strip_prefix(&["rule"]).unwrap_or(&words) {
        ["reset"] => return *table = Table::default(),
        ["enable"] => Some(Change::Expose),
        ["default", verdict] | ["default", verdict, "incoming" | "input"] => {
            Some(Change::Policy(Verdict::named(verdict)))
        }
        ["delete", words @ ..] => rule(words, ssh_port).map(Change::Delete),
        ["insert", _, words @ ..] | ["prepend", words @ ..] => rule(words, ssh_port).map(Change::Insert),
        words => rule(words, ssh_port).map(Change::Update),
    };
    if let Some(change) = change {
        table.change("input", change, step);
    }
}

fn rule(words: &[&str], ssh_port: u16) -> Option<Rule> {
    let (verdict, mut rest) = words.split_first()?;
    let mut rule = Rule::new(Verdict::named(verdict), ssh_port);
    if matches!(rule.verdict, Verdict::Jump(_)) || rest.is_empty() {
        return None;
    }
    // A port belongs to the address before it.
    let mut is_source = false;
    loop {
        let (test, length) = match *rest {
            [] | ["comment", ..] => return Some(rule),
            ["in" | "log" | "log-all", ..] => (Test::Direction(Direction::In), 1),
            ["out", ..] => (Test::Direction(Direction::Out), 1),
            ["on", name, ..] => (Test::Interface(name), 2),
            ["proto", name, ..] => (Test::Protocol(name), 2),
            [side @ ("from" | "to"), address, ..] => {
                is_source = side == "from";
                (Test::Address(address), 2)
            }
            ["port" | "app", ports, ..] if is_source => (Test::SourcePort(ports), 2),
            ["port" | "app", ports, ..] => (Test::DestinationPort(ports), 2),
            [service, ..] => {
                let (ports, protocol) = service.split_once('/').unwrap_or((service, "tcp"));
                rule.require(Test::Protocol(protocol));
                (Test::DestinationPort(ports), 1)
            }
        };
        rule.require(test);
        rest = &rest[length..];
    }
}
