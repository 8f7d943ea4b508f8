//! What `nft` does to its tables.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::rule::{Rule, Test, Verdict};
use super::table::{Change, Table, Tables, hook};
use crate::trace::StepId;
use crate::words::control_loss;

/// The block that a statement stands in.
enum Block {
    Table(String),
    Chain(String, String),
    Other,
}

pub fn apply(script: &str, tables: &mut Tables, step: StepId, ssh_port: u16) {
    let mut blocks = Vec::new();
    for statement in statements(script) {
        let words: Vec<&str> = statement.iter().map(String::as_str).collect();
        let opened = match (blocks.last(), &words[..]) {
            (_, ["}"]) => {
                blocks.pop();
                continue;
            }
            (None, _) => command(&words, tables, step, ssh_port),
            (Some(Block::Table(table)), ["chain", chain, ..]) => Block::Chain(table.clone(), (*chain).into()),
            (Some(Block::Chain(table, chain)), _) => {
                if let Some(change) = in_chain(&words, ssh_port) {
                    tables.entry(table.clone()).or_default().change(chain, change, step);
                }
                Block::Other
            }
            _ => Block::Other,
        };
        if words.ends_with(&["{"]) {
            blocks.push(opened);
        }
    }
}

/// Carries out a statement that stands in no block, and returns the block that it may open.
fn command(words: &[&str], tables: &mut Tables, step: StepId, ssh_port: u16) -> Block {
    let (verb, words) = match words {
        [verb @ ("add" | "create" | "insert" | "replace" | "flush" | "delete" | "destroy"), rest @ ..] => (*verb, rest),
        _ => ("add", words),
    };
    let (object, family, rest) = match *words {
        ["ruleset", ..] if verb == "flush" => {
            tables.clear();
            return Block::Other;
        }
        [object, family @ ("ip" | "ip6" | "inet"), ref rest @ ..] => (object, family, rest),
        [_, "arp" | "bridge" | "netdev", ..] | [] => return Block::Other,
        [object, ref rest @ ..] => (object, "ip", rest),
    };
    let Some((name, rest)) = rest.split_first() else { return Block::Other };
    let key = format!("{family} {name}");
    let table = tables.entry(key.clone()).or_default();
    match (verb, object, rest) {
        ("add" | "create", "table", _) => return Block::Table(key),
        ("add" | "create", "chain", [chain, ..]) => return Block::Chain(key, (*chain).into()),
        ("delete" | "destroy", "table", _) => *table = Table::default(),
        ("flush", "table", _) if !control_loss::TABLES_WITHOUT_FILTERS.has_match(name) => table.flush(step),
        ("flush", "chain", [chain, ..]) => table.change(chain, Change::Flush, step),
        ("add" | "insert" | "replace", "rule", [chain, words @ ..]) => {
            if let Some(rule) = rule(words, ssh_port) {
                table.change(chain, if verb == "add" { Change::Append(rule) } else { Change::Insert(rule) }, step);
            }
        }
        _ => {}
    }
    Block::Other
}

fn in_chain(words: &[&str], ssh_port: u16) -> Option<Change> {
    match *words {
        ["type", _, "hook", name, ..] => hook(name).map(Change::Hook),
        ["policy", verdict] => Some(Change::Policy(Verdict::named(verdict))),
        _ => rule(words, ssh_port).map(Change::Append),
    }
}

/// `None` for a rule without a verdict.
fn rule(mut words: &[&str], ssh_port: u16) -> Option<Rule> {
    let mut rule = Rule::new(Verdict::Return, ssh_port);
    loop {
        let (first, rest) = words.split_first()?;
        let test: fn(&str) -> Test = match (*first, rest) {
            ("accept" | "drop" | "reject" | "return", _) => {
                rule.verdict = Verdict::named(first);
                return Some(rule);
            }
            ("jump" | "goto", [chain, ..]) => {
                rule.verdict = Verdict::Jump((*chain).into());
                return Some(rule);
            }
            // A map from states to verdicts is how many rule sets keep open connections.
            ("state", ["vmap", ..]) => {
                rule.require(Test::State("established"));
                rule.verdict = Verdict::Accept;
                return Some(rule);
            }
            ("dport", _) => |ports| Test::DestinationPort(ports),
            ("sport", _) => |ports| Test::SourcePort(ports),
            ("saddr" | "daddr", _) => |address| Test::Address(address),
            ("iif" | "iifname" | "oif" | "oifname", _) => |name| Test::Interface(name),
            ("protocol" | "l4proto" | "nexthdr", _) => |name| Test::Protocol(name),
            ("state", _) => |states| Test::State(states),
            (word, _) => {
                if control_loss::NFT_OTHER_TRAFFIC.contains(word) {
                    rule.require(Test::Unrelated);
                } else if !control_loss::NFT_NO_TESTS.has_match(word) {
                    rule.require(Test::Unknown);
                }
                words = rest;
                continue;
            }
        };
        let is_negated = rest.first() == Some(&"!=");
        let (value, rest) = rest[usize::from(is_negated)..].split_first()?;
        rule.narrow(test(value), is_negated);
        words = rest;
    }
}

/// Each statement's words. A set such as `{ 22, 80 }` becomes the one word `22,80`, and a block's `}` a statement.
fn statements(text: &str) -> Vec<Vec<String>> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        // A comment; a list; braces around one word.
        [r#"#.*|\\\n|\b(?:comment|prefix)\s+"[^"]*""#, r"\s*,\s*", r"\{\s*([^\s{};]+)\s*\}"]
            .map(|pattern| Regex::new(pattern).expect("it is valid"))
    });
    let [comment, comma, set] = &*PATTERNS;
    let text = comment.replace_all(text, " ");
    let text = comma.replace_all(&text, ",");
    let text = set.replace_all(&text, |found: &Captures| format!(" {} ", &found[1]));
    let text = text.replace('"', "").replace('{', " {;").replace('}', ";};");
    let words = |statement: &str| statement.split_whitespace().map(String::from).collect::<Vec<_>>();
    text.split([';', '\n']).map(words).filter(|words| !words.is_empty()).collect()
}
