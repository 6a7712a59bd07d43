//! What a scalar operation reads and writes, and how the executor receives its definition.

use crate::mode::Mode;

/// What a scalar operation may read.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScalarInputs {
    /// The first source, zero-extended. SOPK's raw immediate follows the listed sources.
    pub a: u64,
    /// The second source.
    pub b: u64,
    /// The third source.
    pub c: u64,
    /// The destination's value.
    pub old: u64,
    /// The scalar condition code.
    pub scc: bool,
    /// The float mode.
    pub mode: Mode,
}

/// What a scalar operation writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarResult {
    /// The destination's new value, zero-extended, unless it keeps the old one.
    pub value: Option<u64>,
    /// SCC's new value, unless it keeps the old one.
    pub scc: Option<bool>,
}

/// Receives an operation's definition as a type of its own, so that it can be inlined.
pub trait ScalarBinder {
    /// What the executor makes of a definition.
    type Bound;

    /// Takes the definition.
    fn bind(
        self,
        operation: impl Fn(ScalarInputs) -> ScalarResult + Copy + Send + Sync + 'static,
    ) -> Self::Bound;
}

/// A result that leaves SCC alone.
#[inline]
pub(super) fn value(value: impl Into<u64>) -> ScalarResult {
    ScalarResult { value: Some(value.into()), scc: None }
}

/// A result that is only SCC.
#[inline]
pub(super) fn condition(scc: bool) -> ScalarResult {
    ScalarResult { value: None, scc: Some(scc) }
}
