//! Finds LLVM's programs.

use std::path::PathBuf;

use crate::error::{LoadResult, Problem};
use crate::options::Options;

/// The `llc` that the options name, or else `llc` or the newest `llc-NN` on `PATH`.
pub(crate) fn find(options: &Options) -> LoadResult<PathBuf> {
    if let Some(named) = &options.llc {
        return Ok(which::which(named).unwrap_or(named.clone()));
    }
    let missing = "LLVM IR needs `llc`, but neither llc nor llc-NN is on PATH; name one with --llc";
    installed().next().ok_or_else(|| Problem::invalid(missing))
}

/// `llc` and each `llc-NN` on `PATH`, newest first.
pub(crate) fn installed() -> impl Iterator<Item = PathBuf> {
    let numbered = (14..40).rev().map(|version| format!("llc-{version}"));
    ["llc".to_owned()].into_iter().chain(numbered).filter_map(|name| which::which(name).ok())
}

/// The `llvm-dis` beside `llc`. Only the same release prints IR that `llc` is sure to read.
pub(crate) fn disassembler(options: &Options) -> LoadResult<PathBuf> {
    let llc = find(options)?;
    let name = llc.file_name().unwrap_or_default().to_string_lossy().replacen("llc", "llvm-dis", 1);
    Some(llc.with_file_name(name)).filter(|tool| *tool != llc && tool.is_file()).ok_or_else(|| {
        Problem::invalid(format!("bitcode needs llvm-dis, and none lies beside {}", llc.display()))
    })
}
