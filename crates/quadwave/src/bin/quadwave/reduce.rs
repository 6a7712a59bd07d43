//! `quadwave reduce`.

use std::path::PathBuf;

use crate::common::Common;
use crate::judging::Judging;
use crate::output;
use crate::overwrite;
use crate::status::{Outcome, Status};

/// Shrink a shader that `verify` fails, or that breaks llc
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quadwave reduce shader.ll --target gfx1030 -o small.ll -- -global-isel"
)]
pub(crate) struct Args {
    /// A file of LLVM IR
    file: PathBuf,
    /// Where to write the result [default: standard output]
    #[arg(short, long, alias = "out", value_name = "OUT.ll")]
    output: Option<PathBuf>,
    /// The function to shrink [default: the first that fails]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    judging: Judging,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    overwrite::refuse(common.inputs_with(&args.file), &args.output)?;
    let mut how = args.judging.options()?;
    how.function.clone_from(&args.function);
    let reduced = quadwave::reduce(&args.file, &common.options(), &how)?;
    if let Some(path) = &args.output {
        quadwave::write_atomically(path, |out| out.write_all(reduced.text.as_bytes()))?;
    }
    let (before, after) = reduced.instructions;
    if common.json {
        let mut object = serde_json::json!(reduced.verified);
        (object["file"], object["reduced"]) =
            (args.file.to_string_lossy().into(), reduced.text.into());
        object["instructions"] = serde_json::json!({ "before": before, "after": after });
        output::print_json(&object)?;
        return Ok(Status::Pass);
    }
    if args.output.is_none() {
        output::print(reduced.text.trim_end())?;
    }
    output::complain(&format!(
        "reduced @{} from {before} instructions to {after}",
        reduced.verified.function
    ));
    Ok(Status::Pass)
}
