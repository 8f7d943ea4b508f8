#[derive(Debug, Clone, Default)]
pub struct Overlay;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// Nothing certain is known beyond what the disk shows.
    AsOnDisk,
    /// The step runs only if nothing is there: it was removed, or a test found it missing.
    Absent,
    /// The command itself has written or made it. It may also have been there before.
    Made,
}

impl Overlay {
    pub fn presence(&self, _machine: &super::Machine, _path: &str) -> Presence {
        Presence::AsOnDisk
    }
}
