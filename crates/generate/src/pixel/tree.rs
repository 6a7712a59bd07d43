//! A shader as a syntax tree.

/// A generated shader. [`print`](Self::print) gives its IR.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) statements: Vec<Statement>,
    pub(crate) ending: Ending,
    /// The shader begins with `llvm.amdgcn.init.exec`.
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
    /// Chooses the variable that is assigned.
    pub target: usize,
    /// Chooses the variable that is the first operand.
    pub first: usize,
    /// Chooses the second operand. Some statements also take a variant from it.
    pub second: usize,
    /// Chooses the variant, such as the opcode or predicate. Dividing it first gives a further
    /// choice.
    pub form: usize,
    /// An immediate operand.
    pub constant: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum StatementKind {
    Compute,
    Compare,
    Logic,
    Select,
    /// An `extractelement` with a variable index.
    Index,
    Load,
    ScalarLoad,
    Store,
    PointerStore,
    Atomic,
    /// Loads vectors that stay live until the exit, to raise register pressure.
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
    /// A conditional early return.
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
