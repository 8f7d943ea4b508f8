//! What a rule set does that `pfctl` loads.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::rule::{Direction, Packet, Rule, Test, Verdict};
use super::table::{Change, Table};
use crate::trace::StepId;

pub fn load(text: &str, table: &mut Table, step: StepId, ssh_port: u16) {
    *table = Table::default();
    let text = joined_lists(text);
    let (mut quick, mut others) = (Vec::new(), Vec::new());
    for line in text.lines() {
        let words: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        if words.contains(&"quick") { &mut quick } else { &mut others }.extend(rule(&words, ssh_port));
    }
    // The last rule that fits decides, unless a `quick` one has before.
    let rules: Vec<Rule> = quick.into_iter().chain(others.into_iter().rev()).collect();
    // A rule that lets a connection in keeps its state, which lets the replies out.
    let has_state = rules.iter().any(|rule| rule.verdict == Verdict::Accept && rule.decides(Packet::Opening));
    for rule in rules {
        if !has_state {
            table.change("output", Change::Append(rule.clone()), step);
        }
        table.change("input", Change::Append(rule), step);
    }
}

/// `{ 22 80 }` and `{ 22, 80 }` as the one word `22,80`.
fn joined_lists(text: &str) -> String {
    static LIST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]*)\}").expect("it is valid"));
    let join = |list: &Captures| list[1].replace(',', " ").split_whitespace().collect::<Vec<_>>().join(",");
    LIST.replace_all(&text.replace("\\\n", " "), join).into_owned()
}

fn rule(words: &[&str], ssh_port: u16) -> Option<Rule> {
    let (verdict @ ("block" | "pass"), mut rest) = words.split_first().map(|(first, rest)| (*first, rest))? else {
        return None;
    };
    let mut rule = Rule::new(Verdict::named(verdict), ssh_port);
    let mut is_source = false;
    loop {
        let (test, length) = match *rest {
            [] | ["flags" | "keep" | "modulate" | "synproxy" | "label", ..] => return Some(rule),
            ["in", ..] => (Test::Direction(Direction::In), 1),
            ["out", ..] => (Test::Direction(Direction::Out), 1),
            ["drop" | "return" | "return-rst" | "log" | "quick" | "all" | "inet", ..] => (Test::Address("any"), 1),
            [word, ..] if word.starts_with("return-icmp") || word == "(all)" => (Test::Address("any"), 1),
            ["on", name, ..] => (Test::Interface(name), 2),
            ["proto", name, ..] => (Test::Protocol(name), 2),
            [side @ ("from" | "to"), address, ..] => {
                is_source = side == "from";
                if address == "port" { (Test::Address("any"), 1) } else { (Test::Address(address), 2) }
            }
            ["port", "=", ports, ..] | ["port", ports, ..] => {
                let test = if is_source { Test::SourcePort(ports) } else { Test::DestinationPort(ports) };
                (test, if rest[1] == "=" { 3.min(rest.len()) } else { 2 })
            }
            _ => (Test::Unknown, 1),
        };
        rule.require(test);
        rest = &rest[length..];
    }
}
