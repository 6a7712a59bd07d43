//! `quadwave disasm`.

use std::io::Write;
use std::path::PathBuf;

use crate::common::Common;
use crate::output;
use crate::status::{Outcome, Status};

/// Print machine code as assembly, one instruction a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  quadwave disasm shader.bin --target gfx1030 --wave-size 64")]
pub(crate) struct Args {
    /// Raw code, an ELF file, a listing or LLVM IR
    file: PathBuf,
}

pub(crate) fn run(args: &Args, common: &Common) -> Outcome {
    let instructions = quadwave::disassemble(&args.file, &common.options())?;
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
