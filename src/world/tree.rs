//! Looks at folders and what they hold.
