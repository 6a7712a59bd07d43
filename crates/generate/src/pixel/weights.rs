//! The ranges and probabilities for pixel shaders.

use std::ops::RangeInclusive;

use super::tree::{ControlShape, Ending, StatementKind};

/// How many statements there are at the top level, and in the body of a branch or loop.
pub(crate) const OUTER_STATEMENTS: RangeInclusive<usize> = 2..=8;
pub(crate) const INNER_STATEMENTS: RangeInclusive<usize> = 0..=3;
/// How deep branches and loops nest.
pub(crate) const DEPTH: u32 = 3;
/// A loop runs once, and then up to this many more times. The value is used as a bit mask.
pub(crate) const EXTRA_ITERATIONS: u32 = 3;
/// Most constants are below this bound, as most generated inputs are.
pub(crate) const SMALL: u32 = 8;
/// The weights of a small constant and of an arbitrary one.
pub(crate) const CONSTANTS: [u32; 2] = [5, 1];

/// The weights of a simple statement and of a branch or loop.
pub(crate) const NESTING: [u32; 2] = [8, 3];
pub(crate) const SHAPES: [(u32, ControlShape); 4] = [
    (10, ControlShape::Branch),
    (2, ControlShape::ShortCircuit),
    (1, ControlShape::Switch),
    (5, ControlShape::Loop),
];
pub(crate) const ENDINGS: [(u32, Ending); 4] =
    [(40, Ending::Export), (1, Ending::DualSource), (6, Ending::Stores), (3, Ending::Return)];

pub(crate) const KINDS: [(u32, StatementKind); 26] = [
    (24, StatementKind::Compute),
    (24, StatementKind::Compare),
    (12, StatementKind::Logic),
    (12, StatementKind::Select),
    (3, StatementKind::Index),
    (9, StatementKind::Load),
    (3, StatementKind::ScalarLoad),
    (21, StatementKind::Store),
    (1, StatementKind::PointerStore),
    (12, StatementKind::Atomic),
    (3, StatementKind::Pressure),
    (12, StatementKind::Demote),
    (12, StatementKind::Kill),
    (6, StatementKind::LiveMask),
    (15, StatementKind::Derivative),
    (9, StatementKind::Sample),
    (12, StatementKind::Ballot),
    (9, StatementKind::FirstLane),
    (12, StatementKind::Shuffle),
    (6, StatementKind::Reduce),
    (3, StatementKind::Vote),
    (6, StatementKind::WholeWave),
    (3, StatementKind::StrictQuad),
    (12, StatementKind::Break),
    (3, StatementKind::Continue),
    (6, StatementKind::Leave),
];

/// The probability that a shader disables a kind of statement, and uses one of its `SUBSTITUTES`
/// substitute kinds in its place.
pub(crate) const DISABLED_CHANCE: f64 = 0.4;
pub(crate) const SUBSTITUTES: usize = 4;
/// The probability that a shader starts with `llvm.amdgcn.init.exec`.
pub(crate) const INIT_EXEC: f64 = 0.01;
/// The most cross-lane operations in one shader. `verify` tries each with and without helper lanes,
/// which takes exponential time.
pub(crate) const MAX_CROSS_LANE_OPS: usize = 5;
/// For register pressure: how many `<4 x i32>` values stay live, and the `amdgpu-num-vgpr` limit.
pub(crate) const HELD_VECTORS: u32 = 6;
pub(crate) const PRESSED_VGPRS: u32 = 24;
