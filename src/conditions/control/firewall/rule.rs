//! A firewall's rule, reduced to what it does to the packets of an ssh login.

use std::net::IpAddr;

use crate::text::is_known;
use crate::words::control_loss;

/// The port that firewalls mean by the name `ssh`.
pub const USUAL_PORT: u16 = 22;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
}

/// A login needs all three to get through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packet {
    /// The client's first, which opens the connection.
    Opening,
    /// Any later one from the client.
    Following,
    Reply,
}

impl Packet {
    pub const ALL: [Self; 3] = [Self::Opening, Self::Following, Self::Reply];

    pub fn direction(self) -> Direction {
        if self == Self::Reply { Direction::Out } else { Direction::In }
    }
}

/// For how many logins a test holds. A rule holds for as few as its narrowest test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    Never,
    /// For some addresses, at some rate, or by a value that is not known.
    Sometimes,
    Always,
}

impl From<bool> for Holds {
    fn from(holds: bool) -> Self {
        if holds { Self::Always } else { Self::Never }
    }
}

/// One thing that a rule asks of a packet. A value may be a list with commas.
#[derive(Debug, Clone, Copy)]
pub enum Test<'a> {
    Direction(Direction),
    Protocol(&'a str),
    SourcePort(&'a str),
    DestinationPort(&'a str),
    EitherPort(&'a str),
    Address(&'a str),
    Interface(&'a str),
    State(&'a str),
    /// It holds for a packet that opens a connection.
    Syn,
    /// It is about other traffic, such as one user's.
    Unrelated,
    Unknown,
}

impl Test<'_> {
    fn holds(self, packet: Packet, ssh_port: u16) -> Holds {
        let is_reply = packet == Packet::Reply;
        let has_ssh_port = |ports: &str| has_port(ports, ssh_port);
        match self {
            Self::Direction(direction) => (packet.direction() == direction).into(),
            Self::Protocol(list) => widest(list, |name| control_loss::TCP_PROTOCOLS.contains(name).into()),
            Self::DestinationPort(list) if !is_reply => widest(list, has_ssh_port),
            Self::SourcePort(list) if is_reply => widest(list, has_ssh_port),
            Self::EitherPort(list) => widest(list, has_ssh_port),
            Self::DestinationPort(list) | Self::SourcePort(list) => widest(list, has_client_port),
            Self::Address(list) => widest(list, has_address),
            Self::Interface(list) => widest(list, |name| (!control_loss::VIRTUAL_INTERFACES.has_match(name)).into()),
            Self::State(list) => {
                let state = if packet == Packet::Opening { "new" } else { "established" };
                widest(list, |name| (name == state).into())
            }
            Self::Syn => (packet == Packet::Opening).into(),
            Self::Unrelated => Holds::Never,
            Self::Unknown => Holds::Sometimes,
        }
    }
}

fn widest(list: &str, holds: impl Fn(&str) -> Holds) -> Holds {
    let of_item =
        |item: &str| if is_known(item) && !item.starts_with(['$', '@']) { holds(item) } else { Holds::Sometimes };
    list.to_ascii_lowercase().split(',').map(of_item).max().unwrap_or(Holds::Never)
}

/// `22`, `20:25`, `20-25` or `:1024`.
fn port_range(text: &str) -> Option<(u16, u16)> {
    let (first, last) = text.split_once([':', '-']).unwrap_or((text, text));
    let number = |text: &str, open_end| if text.is_empty() { Some(open_end) } else { text.parse().ok() };
    Some((number(first, u16::MIN)?, number(last, u16::MAX)?))
}

fn has_port(ports: &str, port: u16) -> Holds {
    match port_range(ports) {
        Some((first, last)) => (first..=last).contains(&port).into(),
        None => (port == USUAL_PORT && control_loss::SSH_SERVICES.contains(ports)).into(),
    }
}

/// A client takes any high port, so only a range up to the top is sure to hold it.
fn has_client_port(ports: &str) -> Holds {
    port_range(ports).is_some_and(|(first, last)| first < last && last == u16::MAX).into()
}

fn has_address(network: &str) -> Holds {
    let address = network.split('/').next().unwrap_or_default();
    if control_loss::EVERY_ADDRESS.has_match(network) {
        Holds::Always
    } else if address == "localhost" || address.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
        Holds::Never
    } else {
        Holds::Sometimes
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Accept,
    Drop,
    /// Back to the calling chain, or on to the policy.
    Return,
    /// Into another chain. A target such as `LOG` is a chain without rules.
    Jump(String),
}

impl Verdict {
    pub fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            name if control_loss::ACCEPTING_VERDICTS.contains(name) => Self::Accept,
            name if control_loss::DROPPING_VERDICTS.contains(name) => Self::Drop,
            "return" => Self::Return,
            _ => Self::Jump(name.into()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    ssh_port: u16,
    /// For each of [`Packet::ALL`].
    holds: [Holds; 3],
    is_for_some_addresses: bool,
    names_port: bool,
    pub verdict: Verdict,
}

impl Rule {
    /// A rule for every packet.
    pub fn new(verdict: Verdict, ssh_port: u16) -> Self {
        Self { ssh_port, holds: [Holds::Always; 3], is_for_some_addresses: false, names_port: false, verdict }
    }

    pub fn require(&mut self, test: Test) {
        self.narrow(test, false);
    }

    pub fn narrow(&mut self, test: Test, is_negated: bool) {
        match test {
            _ if is_negated => {}
            Test::Address(list) => self.is_for_some_addresses |= widest(list, has_address) == Holds::Sometimes,
            Test::SourcePort(_) | Test::DestinationPort(_) | Test::EitherPort(_) => self.names_port = true,
            _ => {}
        }
        for (holds, packet) in self.holds.iter_mut().zip(Packet::ALL) {
            let found = match test.holds(packet, self.ssh_port) {
                Holds::Always if is_negated => Holds::Never,
                Holds::Never if is_negated => Holds::Always,
                found => found,
            };
            *holds = found.min(*holds);
        }
    }

    pub fn holds(&self, packet: Packet) -> Holds {
        self.holds[packet as usize]
    }

    pub fn has_same_tests(&self, other: &Self) -> bool {
        self.holds == other.holds
    }

    /// Whoever narrows a rule is taken to know their own address: it lets them in, and keeps only others out.
    /// But a rule for an address alone may be meant for any host, such as a name server.
    pub fn decides(&self, packet: Packet) -> bool {
        match self.holds(packet) {
            Holds::Always => true,
            Holds::Sometimes if self.is_for_some_addresses && !self.names_port => false,
            Holds::Sometimes => matches!(self.verdict, Verdict::Accept | Verdict::Return),
            Holds::Never => false,
        }
    }
}
