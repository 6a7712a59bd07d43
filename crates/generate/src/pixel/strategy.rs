//! The strategy that generates a shader's syntax tree.

use proptest::prelude::*;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::tree::{Selectors, Shader, Statement};
use super::weights;

fn weighted<T: Copy + std::fmt::Debug>(table: &[(u32, T)]) -> Union<Just<T>> {
    Union::new_weighted(table.iter().map(|&(weight, choice)| (weight, Just(choice))).collect())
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

/// A strategy for arbitrary shaders. It shrinks towards fewer and simpler statements.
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
    /// The shader that these numbers determine, on every machine.
    pub(crate) fn of_key(key: [u64; 4]) -> Self {
        let key = key.map(u64::to_le_bytes);
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, key.as_flattened());
        let tree = shaders().new_tree(&mut TestRunner::new_with_rng(Config::default(), random));
        tree.expect("the strategy rejects nothing").current()
    }
}
