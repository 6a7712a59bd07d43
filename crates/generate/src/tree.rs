//! A shader as a syntax tree.

/// A generated shader. [`print`](Self::print) gives its IR.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) statements: Vec<Statement>,
    pub(crate) ending: Ending,
    pub(crate) sets_coverage: bool,
    /// Indexed by `StatementKind`. Disabling kinds varies the mix of features from shader to
    /// shader.
    pub(crate) is_disabled: Vec<bool>,
    /// The kinds that replace disabled ones.
    pub(crate) substitutes: Vec<StatementKind>,
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Plain(StatementKind, Selectors),
    Nested(ControlShape, Selectors, [Vec<Statement>; 2]),
}

/// Random numbers that choose a statement's destination, operands and variant. Each is used modulo
/// the number of choices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selectors {
    pub target: usize,
    pub first: usize,
    pub second: usize,
    pub form: usize,
    pub constant: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum StatementKind {
    Compute,
    Compare,
    Logic,
    Select,
    Index,
    Load,
    ScalarLoad,
    Store,
    PointerStore,
    Atomic,
    Pressure,
    Demote,
    Kill,
    LiveMask,
    Derivative,
    Sample,
    Ballot,
    FirstLane,
    Shuffle,
    Reduce,
    Vote,
    WholeWave,
    StrictQuad,
    Break,
    Continue,
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ControlShape {
    Branch,
    /// `if a && b`, whose `else` arm has two predecessors.
    ShortCircuit,
    Switch,
    Loop,
}

/// How the shader outputs its variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Export,
    DualSource,
    Stores,
    Return,
}
