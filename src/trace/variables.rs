#[derive(Debug, Clone, Default)]
pub struct Variables;
