//! The kernels whose issue cycles were recorded on hardware.

use std::process::Command;

use anyhow::Result;

use crate::outside::shared;

/// Their folders in `timing`, in order.
pub(crate) fn names() -> Result<Vec<String>> {
    let listed = std::fs::read_to_string(shared("timing/shown.txt")?)?;
    let mut names = Vec::from_iter(listed.split_whitespace().map(str::to_owned));
    names.sort();
    Ok(names)
}

/// A kernel's family, as the scorer names it.
pub(crate) fn family(name: &str) -> String {
    let kind = match () {
        () if name.contains("/mb_") => "micro",
        () if ["/tg_E", "/tg_r_", "/radv_"].iter().any(|part| name.contains(part)) => "compiled",
        () => "handwritten",
    };
    format!("{} {kind}", &name[..5])
}

/// The recordings' own scorer.
pub(crate) fn scorer() -> Result<Command> {
    let mut command = Command::new("python3");
    command.args(["-B", "-S"]).arg(shared("timing/score.py")?);
    Ok(command)
}
