//! Answers in each host's own form.
