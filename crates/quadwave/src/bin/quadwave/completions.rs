//! `quadwave completions`.

use std::io::Write;

use crate::status::{Outcome, Status};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(quadwave completions bash)")]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: &Args, mut command: clap::Command) -> Outcome {
    // clap's generator panics on a write error such as a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "quadwave", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::Pass)
}
