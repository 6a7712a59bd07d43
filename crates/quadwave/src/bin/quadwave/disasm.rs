//! `quadwave disasm`.

use std::io::Write;
use std::path::PathBuf;

use quadwave::Capture;

use crate::common::Common;
use crate::output;
use crate::status::{Failure, Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  quadwave disasm shader.bin --target gfx1030 --wave-size 64
  quadwave disasm frame.qwc --launch 7 > edit.s";

/// Print machine code as assembly, one instruction a line
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Raw code, an ELF file, a listing, LLVM IR, GLSL, SPIR-V or a capture
    file: PathBuf,

    /// Of a captured launch, a stage such as `vertex`, or the address of code that it jumps to
    /// [default: its pixel or compute shader]
    #[arg(long, value_name = "STAGE")]
    program: Option<String>,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let options = common.options();
    let instructions = if Capture::is_named_by(&args.file) || quadwave::is_source_shader(&args.file)
    {
        common.open(Some(&args.file))?.captured_listing(args.program.as_deref())?
    } else if args.program.is_some() || options.launch.is_some() {
        return Err(Failure::Usage("--launch and --program apply only to a capture".into()));
    } else {
        quadwave::disassemble(&args.file, &options)?
    };
    let mut out = output::stdout();
    for instruction in instructions {
        match common.json {
            true => writeln!(out, "{}", serde_json::json!({ "instruction": instruction }))?,
            false => writeln!(out, "{instruction}")?,
        }
    }
    out.flush()?;
    Ok(Status::Pass)
}
