//! `quadwave completions`.

use std::io::Write;

use clap::CommandFactory;

use crate::status::{Outcome, Status};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(quadwave completions bash)")]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: &Args) -> Outcome {
    // The generator panics if it cannot write, so it gets no pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "quadwave", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::Pass)
}
