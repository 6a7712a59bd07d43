//! `quadwave asm`.

use std::path::PathBuf;

use crate::common::Common;
use crate::output;
use crate::overwrite;
use crate::status::{Outcome, Status};

/// Assemble a listing into raw machine code
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadwave asm shader.s --target gfx1030 -o shader.bin")]
pub(crate) struct Args {
    /// The listing
    file: PathBuf,

    /// Where to write the code
    #[arg(short, long, value_name = "OUT.bin")]
    output: PathBuf,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    overwrite::refuse(common.inputs_with(&args.file), [&args.output])?;
    let code = quadwave::assemble(&args.file, &common.options())?;
    quadwave::write_atomically(&args.output, |out| out.write_all(&code))?;
    if common.json {
        let file = args.output.to_string_lossy();
        output::print_json(&serde_json::json!({ "file": file, "bytes": code.len() }))?;
    }
    Ok(Status::Pass)
}
