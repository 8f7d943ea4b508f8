//! `completions` and `man`: what is generated from the command line's own description.

use std::io::{self, Write};

use clap::CommandFactory;

use super::{Cli, Outcome, Status};

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub fn completions(args: &CompletionsArgs) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    io::stdout().write_all(&script)?;
    Ok(Status::Fine)
}

pub fn man_page() -> Outcome {
    clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?;
    Ok(Status::Fine)
}
