//! The unit of a sample.

use std::path::PathBuf;

/// The list is fixed, so that a seed gives the same sample when the table of chips grows.
pub(crate) const CHIPS: [&str; 4] = ["gfx900", "gfx1030", "gfx1100", "gfx1200"];

/// One file, relative to the folder of tests, on one chip.
#[derive(Debug, PartialEq)]
pub(super) struct Case {
    pub file: PathBuf,
    pub chip: &'static str,
}
