use super::Condition;

pub const CONDITIONS: &[(&str, Condition)] = &[];
