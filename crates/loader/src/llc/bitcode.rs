//! Turns LLVM bitcode into text, with the `llvm-dis` that belongs to `llc`.

use std::process::Command;

use super::tools::disassembler;
use crate::child;
use crate::error::{LoadResult, Problem};
use crate::options::Options;

/// Whether the bytes begin as plain or wrapped bitcode does.
pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

pub(crate) fn disassemble(bitcode: &[u8], options: &Options) -> LoadResult<Vec<u8>> {
    let tool = disassembler(options)?;
    let refused = |cause: &dyn std::fmt::Display| {
        Problem::invalid(format!("{} cannot read this bitcode: {cause}", tool.display()))
    };
    let mut command = Command::new(&tool);
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let child::Output { status, stdout, stderr } =
        child::run(command, bitcode, child::TIMEOUT, &options.cancel)
            .map_err(|error| refused(&error))?;
    match status.map_err(|killed| refused(&killed))?.success() {
        true => Ok(stdout),
        false => Err(refused(&stderr.lines().next().unwrap_or("no message"))),
    }
}
