//! The lane viewer's options.

use crate::verify::Verified;

/// What a viewer shows besides the waves that it picks itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The waves with these numbers.
    pub waves: Vec<u64>,
    /// The waves that shade these pixels.
    pub pixels: Vec<(u32, u32)>,
    /// The failure that the scenario is the counterexample of.
    pub verified: Option<Verified>,
}
