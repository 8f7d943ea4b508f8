//! The processes above this one.
