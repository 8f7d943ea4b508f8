//! Looks at a repository.
