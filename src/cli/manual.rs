//! `completions` and `man`: what is generated from the command line's own description.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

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

/// One page for all commands. The library's own would only refer to a page for each.
pub fn man_page() -> Outcome {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let (page, out) = (Man::new(cli.clone()), &mut io::stdout());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    let mut commands = Roff::new();
    commands.control("SH", ["COMMANDS"]);
    for command in cli.get_subcommands_mut() {
        let help = command.render_long_help().to_string();
        commands.control("SS", [command.get_name()]).control("nf", []).text([roman(help)]).control("fi", []);
    }
    commands.to_writer(out)?;
    page.render_version_section(out)?;
    Ok(Status::Fine)
}
