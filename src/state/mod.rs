//! Approvals, the log and notes for readback, under a file lock.
