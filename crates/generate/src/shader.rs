//! A shader before it is IR, and the strategy that makes one.

use proptest::prelude::*;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::odds;

/// A generated shader. [`print`](Self::print) gives its IR.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) statements: Vec<Statement>,
    pub(crate) ending: Ending,
    pub(crate) sets_coverage: bool,
    /// By the number of each kind. These vary the mix of features from shader to shader.
    pub(crate) is_muted: Vec<bool>,
    pub(crate) favourites: Vec<Kind>,
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Plain(Kind, Picks),
    Nested(Shape, Picks, [Vec<Statement>; 2]),
}

/// Each is taken modulo the number of things to pick from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Picks {
    pub target: usize,
    pub first: usize,
    pub second: usize,
    pub form: usize,
    pub constant: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Kind {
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
pub(crate) enum Shape {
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

fn picks() -> impl Strategy<Value = Picks> {
    let constant =
        prop_oneof![odds::CONSTANTS[0] => 0..odds::SMALL, odds::CONSTANTS[1] => any::<u32>()];
    (any::<[u16; 4]>(), constant).prop_map(|(numbers, constant)| {
        let [target, first, second, form] = numbers.map(usize::from);
        Picks { target, first, second, form, constant }
    })
}

fn statement(depth: u32) -> BoxedStrategy<Statement> {
    let plain =
        (weighted(&odds::KINDS), picks()).prop_map(|(kind, picks)| Statement::Plain(kind, picks));
    if depth == 0 {
        return plain.boxed();
    }
    let body = prop::collection::vec(statement(depth - 1), odds::INNER_STATEMENTS);
    let nested = (weighted(&odds::SHAPES), picks(), [body.clone(), body]);
    let nested = nested.prop_map(|(shape, picks, bodies)| Statement::Nested(shape, picks, bodies));
    prop_oneof![odds::NESTING[0] => plain, odds::NESTING[1] => nested].boxed()
}

/// Any shader. It shrinks towards fewer and plainer statements.
pub fn shaders() -> impl Strategy<Value = Shader> {
    let parts = (
        prop::collection::vec(statement(odds::DEPTH), odds::OUTER_STATEMENTS),
        weighted(&odds::ENDINGS),
        prop::bool::weighted(odds::INIT_EXEC),
        prop::collection::vec(prop::bool::weighted(odds::MUTED), odds::KINDS.len()),
        prop::collection::vec(weighted(&odds::KINDS), odds::FAVOURITES),
    );
    parts.prop_map(|(statements, ending, sets_coverage, is_muted, favourites)| Shader {
        statements,
        ending,
        sets_coverage,
        is_muted,
        favourites,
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
