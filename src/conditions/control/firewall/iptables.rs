//! What `iptables` and `iptables-restore` do to their tables.

use super::rule::{Rule, Test, Verdict};
use super::table::{Change, Tables, hook};
use crate::programs::{Invocation, Programs, Switch};
use crate::text::Arg;
use crate::trace::StepId;
use crate::words::control_loss;

const FILTER: &str = "filter";

pub fn apply(call: &Invocation, tables: &mut Tables, step: StepId, ssh_port: u16) {
    apply_in(call.value("--table").map_or(FILTER, |name| name.as_str()), call, tables, step, ssh_port);
}

fn apply_in(name: &str, call: &Invocation, tables: &mut Tables, step: StepId, ssh_port: u16) {
    // Nothing may drop in `nat`. The other tables can, but no rule for ssh is kept in them that could be lost.
    if name == "nat" || name != FILTER && call.holds("--flush|--delete") {
        return;
    }
    let table = tables.entry(name.into()).or_default();
    if let Some(chain) = call.pick("$--append|$--insert|$--policy").first()
        && let Some(direction) = hook(chain)
    {
        table.change(chain, Change::Hook(direction), step);
    }
    if let Some(chain) = call.pick("$--append|$--insert|$--replace|$--delete").pop()
        && let Some(target) = call.pick("$--jump|$--goto").pop()
    {
        let rule = rule(call, &target, ssh_port);
        let change = if call.has("--append") {
            Change::Append(rule)
        } else if call.has("--delete") {
            Change::Delete(rule)
        } else {
            Change::Insert(rule)
        };
        table.change(&chain, change, step);
    }
    if let [chain, verdict] = &call.pick("$--policy")[..] {
        table.change(chain, Change::Policy(Verdict::named(verdict)), step);
    }
    if call.has("--flush") {
        // A number is the value of `--wait`.
        match call.operands().find(|word| word.parse::<u32>().is_err()) {
            Some(chain) => table.change(chain, Change::Flush, step),
            None => table.flush(step),
        }
    }
}

/// Text as `iptables-save` writes it.
pub fn restore(call: &Invocation, saved: &str, tables: &mut Tables, step: StepId, ssh_port: u16) {
    let mut table = FILTER;
    for line in saved.lines().map(str::trim) {
        if let Some(name) = line.strip_prefix('*') {
            table = name;
            if !call.has("--noflush") {
                tables.remove(name);
            }
            continue;
        }
        // `:INPUT DROP [0:0]` sets a policy.
        let arguments = line.strip_prefix(':').map_or_else(|| line.to_owned(), |policy| format!("-P {policy}"));
        let words = ["iptables".to_owned()].into_iter().chain(shlex::split(&arguments).unwrap_or_default());
        apply_in(table, &Programs::default().read(words.map(Arg::from).collect()), tables, step, ssh_port);
    }
}

fn rule(call: &Invocation, target: &str, ssh_port: u16) -> Rule {
    let mut rule = Rule::new(Verdict::named(target), ssh_port);
    for switch in &call.switches {
        if let Some(test) = test(switch) {
            rule.narrow(test, call.words[switch.word - 1].text == "!");
        }
    }
    rule
}

/// `None` for an option that says nothing of packets.
fn test(switch: &Switch) -> Option<Test<'_>> {
    let value = switch.value.as_ref().map_or("", |value| value.as_str());
    let name = switch.names.split('|').find(|name| name.starts_with("--")).unwrap_or(&switch.names);
    Some(match name {
        "--protocol" => Test::Protocol(value),
        "--source" | "--destination" | "--src-range" | "--dst-range" => Test::Address(value),
        "--in-interface" | "--out-interface" => Test::Interface(value),
        "--sport" => Test::SourcePort(value),
        "--dport" => Test::DestinationPort(value),
        "--ports" => Test::EitherPort(value),
        "--state" => Test::State(value),
        "--syn" => Test::Syn,
        "--match" if control_loss::IPTABLES_PLAIN_MATCHES.contains(value) => return None,
        _ if control_loss::IPTABLES_OTHER_TRAFFIC.contains(name) => Test::Unrelated,
        _ if control_loss::IPTABLES_NO_TESTS.contains(name) => return None,
        _ => Test::Unknown,
    })
}
