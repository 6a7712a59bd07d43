//! Finds LLVM's programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use crate::error::{LoadResult, Problem};
use crate::options::Options;

static LISTENER: OnceLock<fn(&Path, &[PathBuf])> = OnceLock::new();

/// Has `listener` called when an `llc` is first picked from several, with that one and the others.
pub fn on_llc_choice(listener: fn(&Path, &[PathBuf])) {
    LISTENER.get_or_init(|| listener);
}

/// The `llc` that the options name, or else `llc` or the newest `llc-NN` on `PATH`.
pub(crate) fn find(options: &Options) -> LoadResult<PathBuf> {
    if let Some(named) = &options.llc {
        return Ok(which::which(named).unwrap_or(named.clone()));
    }
    let missing = "LLVM IR needs `llc`, but neither llc nor llc-NN is on PATH; name one with --llc";
    let picked = installed().next().ok_or_else(|| Problem::invalid(missing))?;
    announce(&picked);
    Ok(picked)
}

fn announce(picked: &Path) {
    static ANNOUNCED: Once = Once::new();
    let Some(listener) = LISTENER.get() else { return };
    ANNOUNCED.call_once(|| {
        // `llc` is often a link to one of the numbered releases.
        let mut seen = BTreeSet::new();
        let distinct = installed().filter(|llc| seen.insert(llc.canonicalize().ok()));
        let others = Vec::from_iter(distinct.skip(1));
        if !others.is_empty() {
            listener(picked, &others);
        }
    });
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
