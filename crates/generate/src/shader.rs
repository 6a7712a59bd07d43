//! A shader before it is IR, and the strategy that makes one.

use proptest::prelude::*;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::weights;

/// A generated shader. [`print`](Self::print) gives its IR.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) statements: Vec<Statement>,
    pub(crate) ending: Ending,
    pub(crate) sets_coverage: bool,
    /// By the number of each kind. These vary the mix of features from shader to shader.
    pub(crate) is_disabled: Vec<bool>,
    pub(crate) substitutes: Vec<StatementKind>,
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Plain(StatementKind, Selectors),
    Nested(ControlShape, Selectors, [Vec<Statement>; 2]),
}

/// Each is taken modulo the number of things to pick from.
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
    /// `if a && b`, whose other side is reached in two ways.
    ShortCircuit,
    Switch,
    Loop,
}

/// How the variables leave the shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Export,
    DualSource,
    Stores,
    Return,
}

fn weighted<T: Copy + std::fmt::Debug>(table: &[(u32, T)]) -> Union<Just<T>> {
    Union::new_weighted(table.iter().map(|&(weight, it)| (weight, Just(it))).collect())
}

fn selectors() -> impl Strategy<Value = Selectors> {
    let constant = prop_oneof![weights::CONSTANTS[0] => 0..weights::SMALL, weights::CONSTANTS[1] => any::<u32>()];
    (any::<[u16; 4]>(), constant).prop_map(|(numbers, constant)| {
        let [target, first, second, form] = numbers.map(usize::from);
        Selectors { target, first, second, form, constant }
    })
}

fn statement(depth: u32) -> BoxedStrategy<Statement> {
    let plain = (weighted(&weights::KINDS), selectors())
        .prop_map(|(kind, selectors)| Statement::Plain(kind, selectors));
    if depth == 0 {
        return plain.boxed();
    }
    let body = prop::collection::vec(statement(depth - 1), weights::INNER_STATEMENTS);
    let nested = (weighted(&weights::SHAPES), selectors(), [body.clone(), body]);
    let nested =
        nested.prop_map(|(shape, selectors, bodies)| Statement::Nested(shape, selectors, bodies));
    prop_oneof![weights::NESTING[0] => plain, weights::NESTING[1] => nested].boxed()
}

/// Any shader. It shrinks towards fewer and plainer statements.
pub fn shaders() -> impl Strategy<Value = Shader> {
    let parts = (
        prop::collection::vec(statement(weights::DEPTH), weights::OUTER_STATEMENTS),
        weighted(&weights::ENDINGS),
        prop::bool::weighted(weights::INIT_EXEC),
        prop::collection::vec(prop::bool::weighted(weights::DISABLED_CHANCE), weights::KINDS.len()),
        prop::collection::vec(weighted(&weights::KINDS), weights::SUBSTITUTES),
    );
    parts.prop_map(|(statements, ending, sets_coverage, is_disabled, substitutes)| Shader {
        statements,
        ending,
        sets_coverage,
        is_disabled,
        substitutes,
    })
}

impl Shader {
    /// The same shader for the same numbers, on any machine.
    pub fn numbered(seed: u64, index: u64) -> Self {
        let key = [seed, index, 0, 0].map(u64::to_le_bytes);
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, key.as_flattened());
        let tree = shaders().new_tree(&mut TestRunner::new_with_rng(Config::default(), random));
        tree.expect("the strategy rejects nothing").current()
    }
}
