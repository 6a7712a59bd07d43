//! Scalar operations that depend on nothing but their operands, SCC and MODE.

mod float;
mod integer;

use crate::Mode;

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

/// Hands the definition of `operation` to `binder`, if it has one.
pub fn bind_scalar<B: ScalarBinder>(operation: &str, binder: B) -> Option<B::Bound> {
    let name = operation.strip_prefix("s_")?;
    if name.contains("_f32") || name.contains("_f16") {
        float::bind(name, binder)
    } else {
        integer::bind(name, binder)
    }
}

/// A result that leaves SCC alone.
#[inline]
fn value(value: impl Into<u64>) -> ScalarResult {
    ScalarResult { value: Some(value.into()), scc: None }
}

/// A result that is only SCC.
#[inline]
fn condition(scc: bool) -> ScalarResult {
    ScalarResult { value: None, scc: Some(scc) }
}
