//! The commands in past transcripts.
