//! What a host sends to its hook.
