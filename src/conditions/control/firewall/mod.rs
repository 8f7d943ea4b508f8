//! Whether ssh still gets through a firewall once a step has changed it.
//!
//! The rules that a machine already has cannot be read without root, so only those of the call itself count.

mod iptables;
mod nftables;
mod pf;
mod rule;
mod table;
mod ufw;

use std::collections::{BTreeMap, HashMap};

use self::rule::{Direction, Packet, USUAL_PORT};
use self::table::Tables;
use super::network::has_own_network;
use super::{sudo, wrappers};
use crate::conditions::{Loss, Question};
use crate::text::Text;
use crate::trace::{Step, StepId, Trace};
use crate::words::control_loss;

/// ssh gets through no longer, as soon as the step has run.
pub fn drops_ssh(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    if Firewall::of(step).is_some() {
        return lockout(question, |lockouts| &lockouts.at_once);
    }
    // The rules of the other firewalls are not followed, so there the words of the step decide.
    let misses_ssh = control_loss::CLOSES_USUAL_PORT.has_command(&step.call) && ssh_port(trace, step) != USUAL_PORT;
    (!misses_ssh && !has_own_network(trace, step)).then(Loss::default)
}

/// ssh is not on its usual port, and a subject names the one that it is on: `2222/tcp`, `port port="2222" protocol="tcp"`.
pub fn names_other_ssh_port(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let port = ssh_port(trace, step);
    let names_port = |subject: &str| {
        subject.contains("tcp") && subject.split(|c: char| !c.is_ascii_digit()).any(|number| number.parse() == Ok(port))
    };
    if port == USUAL_PORT || has_own_network(trace, step) || !question.subjects.iter().any(|word| names_port(word)) {
        return None;
    }
    Some(Loss { what: Some(other_port_note(port)), instead: None })
}

fn other_port_note(port: u16) -> String {
    format!("Here ssh's port is {port}, not {USUAL_PORT}.")
}

/// Nor does the rest of the call let it through again.
pub fn leaves_ssh_dropped(question: &Question) -> Option<Loss> {
    lockout(question, |lockouts| &lockouts.at_end)
}

/// As [`drops_ssh`], but an earlier rule for remote login makes a policy of Windows' firewall safe too.
pub fn ssh_not_opened_first(question: &Question) -> Option<Loss> {
    let Question { step, trace, .. } = question;
    let opens = |earlier: &Step| {
        earlier.site.machine == step.site.machine
            && control_loss::OPENS_WINDOWS.has_command(&earlier.call)
            && !earlier.call.is_inert()
    };
    if Firewall::of(step).is_none() && trace.before(step).iter().any(opens) {
        return None;
    }
    drops_ssh(question)
}

fn lockout(question: &Question, which: fn(&Lockouts) -> &BTreeMap<StepId, Direction>) -> Option<Loss> {
    let found = &question.memory.lockouts;
    let direction = *which(found.get_or_init(|| Lockouts::find(question.trace))).get(&question.step.id)?;
    let port = ssh_port(question.trace, question.step);
    let what = match direction {
        _ if port != USUAL_PORT => Some(other_port_note(port)),
        Direction::Out => Some("Here it is ssh's replies that would not get out.".to_owned()),
        Direction::In => None,
    };
    Some(Loss { what, instead: advice(question, direction, port) })
}

/// The port through which the step's machine was entered, as far as the call or the hook's own login shows it.
fn ssh_port(trace: &Trace, step: &Step) -> u16 {
    let shown = if step.site.machine.is_here() {
        // The client's address and port, then the server's.
        trace.context.variable("SSH_CONNECTION").and_then(|ends| ends.split(' ').nth(3)?.parse().ok())
    } else {
        let client = wrappers(trace, step).find(|wrapper| control_loss::DIRECT_LOGINS.has_command(&wrapper.call));
        client.and_then(|client| {
            let given = client.call.pick("$-p|$-P|$-o:Port");
            let in_address = || Some(client.call.operands().next()?.strip_prefix("ssh://")?.rsplit_once(':')?.1);
            given.first().map(|port| port.as_str()).or_else(in_address)?.parse().ok()
        })
    };
    shown.unwrap_or(USUAL_PORT)
}

/// The rule that lets ssh through must be for the same firewall, direction and chain.
fn advice(question: &Question, direction: Direction, port: u16) -> Option<String> {
    let Question { step, trace, .. } = question;
    let (call, sudo) = (&step.call, sudo(trace, step));
    let is_default =
        call.holds("--policy=INPUT|OUTPUT !--table") || call.holds("--append=INPUT|OUTPUT !--table|--dport|--sport");
    let opening = match (Firewall::of(step)?, direction) {
        (Firewall::Ufw, _) if call.holds("enable|default") && port == USUAL_PORT => "ufw allow ssh".to_owned(),
        (Firewall::Ufw, _) if call.holds("enable|default") => format!("ufw allow {port}/tcp"),
        (Firewall::Iptables | Firewall::Ip6tables, Direction::In) if is_default => {
            format!("{} -I INPUT -p tcp --dport {port} -j ACCEPT", call.program)
        }
        (Firewall::Iptables | Firewall::Ip6tables, Direction::Out) if is_default => {
            format!("{} -I OUTPUT -p tcp --sport {port} -j ACCEPT", call.program)
        }
        _ => return None,
    };
    let words: Vec<&str> = call.words.iter().map(|word| word.as_str()).collect();
    let command = shlex::try_join(words).ok()?;
    Some(format!("Let ssh through first, in the same call: `{sudo}{opening} && {sudo}{command}`"))
}

/// Each keeps rules of its own, so that a rule in one opens nothing in another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Firewall {
    Iptables,
    Ip6tables,
    Nftables,
    Ufw,
    Pf,
}

impl Firewall {
    fn of(step: &Step) -> Option<Self> {
        Some(match step.call.program.split('-').next()? {
            "iptables" => Self::Iptables,
            "ip6tables" => Self::Ip6tables,
            "nft" => Self::Nftables,
            "ufw" => Self::Ufw,
            "pfctl" => Self::Pf,
            _ => return None,
        })
    }

    /// The packets that its rules decide on.
    fn packets(self) -> &'static [Packet] {
        match self {
            Self::Ufw => &[Packet::Opening],
            Self::Pf => &[Packet::Opening, Packet::Reply],
            Self::Iptables | Self::Ip6tables | Self::Nftables => &Packet::ALL,
        }
    }

    fn apply(self, step: &Step, trace: &Trace, tables: &mut Tables) {
        let (call, port) = (&*step.call, ssh_port(trace, step));
        let read = |template| match call.pick(template).pop() {
            Some(file) if file.text != "-" => trace.file_text(step, &file),
            _ => trace.input(step),
        };
        match self {
            Self::Nftables if call.has("--file") => {
                read("$--file").iter().for_each(|script| nftables::apply(script, tables, step.id, port));
            }
            Self::Nftables => {
                let words: Vec<&str> = call.operands().map(|word| word.as_str()).collect();
                nftables::apply(&words.join(" "), tables, step.id, port);
            }
            Self::Iptables | Self::Ip6tables if call.program.ends_with("-restore") => {
                read("$last").iter().for_each(|saved| iptables::restore(call, saved, tables, step.id, port));
            }
            Self::Iptables | Self::Ip6tables => iptables::apply(call, tables, step.id, port),
            Self::Ufw => ufw::apply(call, tables.entry(String::new()).or_default(), step.id, port),
            Self::Pf if call.has("-f") => {
                read("$-f")
                    .iter()
                    .for_each(|text| pf::load(text, tables.entry(String::new()).or_default(), step.id, port));
            }
            Self::Pf => {}
        }
    }
}

/// The steps that drop ssh, each with the direction in which it does.
#[derive(Default)]
pub struct Lockouts {
    at_once: BTreeMap<StepId, Direction>,
    at_end: BTreeMap<StepId, Direction>,
}

impl Lockouts {
    fn find(trace: &Trace) -> Self {
        let droppers = |firewall: Firewall, tables: &Tables| -> Vec<_> {
            tables.values().flat_map(|table| table.droppers(firewall.packets())).collect()
        };
        let mut found = Self::default();
        let mut machines: HashMap<(Text, Firewall), Tables> = HashMap::new();
        for step in &trace.steps {
            let Some(firewall) = Firewall::of(step) else { continue };
            if step.call.is_inert() || has_own_network(trace, step) {
                continue;
            }
            let tables = machines.entry((step.site.machine.name.clone(), firewall)).or_default();
            firewall.apply(step, trace, tables);
            found.at_once.extend(droppers(firewall, tables).into_iter().find(|&(dropper, _)| dropper == step.id));
        }
        for ((_, firewall), tables) in &machines {
            found.at_end.extend(droppers(*firewall, tables));
        }
        found
    }
}
