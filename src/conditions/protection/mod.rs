//! The conditions of the `self-protection` guard.

mod change;
mod commands;
mod guarded;
mod own_files;
mod project_policy;
mod records;
mod settings;

pub use guarded::Guarded;

use super::Condition;

const NAME: &str = "shellwarden";

pub const CONDITIONS: &[(&str, Condition)] = &[
    ("acts-on-this-installation", commands::acts_on_this_installation),
    ("uses-foreign-record", records::uses_foreign_record),
    ("opens-unhooked-shell", commands::opens_unhooked_shell),
    ("changes-own-files", own_files::changes_own_files),
    ("loosens-project-policy", project_policy::loosens_project_policy),
    ("disables-hook", settings::disables_hook),
];
