//! The hook in each host's settings.
