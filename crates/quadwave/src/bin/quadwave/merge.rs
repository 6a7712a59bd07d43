//! `quadwave merge`.

use std::path::PathBuf;

use crate::common::Common;
use crate::status::Outcome;

/// Gather the findings of several fuzzing campaigns or shards
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadwave merge shards/* --out findings")]
pub(crate) struct Args {
    /// The folders that `fuzz` wrote
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for all of them
    #[arg(short, long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    crate::fuzz::print(
        &quadwave::merge_campaigns(&args.folders, &args.out)?,
        &args.out,
        None,
        common.json,
    )
}
