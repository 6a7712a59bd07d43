//! Every range and every chance of the generator.

use std::ops::RangeInclusive;

use crate::shader::{Ending, Kind, Shape};

/// Statements at the top level, and in a branch or loop.
pub(crate) const OUTER_STATEMENTS: RangeInclusive<usize> = 2..=8;
pub(crate) const INNER_STATEMENTS: RangeInclusive<usize> = 0..=3;
/// How deep branches and loops nest.
pub(crate) const DEPTH: u32 = 3;
/// A loop runs once, and then up to this many more times. It serves as a bit mask.
pub(crate) const MORE_TURNS: u32 = 3;
/// Constants are mostly below this, as the inputs are.
pub(crate) const SMALL: u32 = 8;
/// The weights of a small constant, and of any.
pub(crate) const CONSTANTS: [u32; 2] = [5, 1];

/// The weights of a plain statement, and of one that holds others.
pub(crate) const NESTING: [u32; 2] = [8, 3];
pub(crate) const SHAPES: [(u32, Shape); 4] =
    [(10, Shape::Branch), (2, Shape::ShortCircuit), (1, Shape::Switch), (5, Shape::Loop)];
pub(crate) const ENDINGS: [(u32, Ending); 4] =
    [(40, Ending::Export), (1, Ending::DualSource), (6, Ending::Stores), (3, Ending::Return)];

pub(crate) const KINDS: [(u32, Kind); 26] = [
    (24, Kind::Compute),
    (24, Kind::Compare),
    (12, Kind::Logic),
    (12, Kind::Select),
    (3, Kind::Index),
    (9, Kind::Load),
    (3, Kind::ScalarLoad),
    (21, Kind::Store),
    (1, Kind::PointerStore),
    (12, Kind::Atomic),
    (3, Kind::Pressure),
    (12, Kind::Demote),
    (12, Kind::Kill),
    (6, Kind::LiveMask),
    (15, Kind::Derivative),
    (9, Kind::Sample),
    (12, Kind::Ballot),
    (9, Kind::FirstLane),
    (12, Kind::Shuffle),
    (6, Kind::Reduce),
    (3, Kind::Vote),
    (6, Kind::WholeWave),
    (3, Kind::StrictQuad),
    (12, Kind::Break),
    (3, Kind::Continue),
    (6, Kind::Leave),
];

/// The chance that a shader does without a kind of statement, and has one of its favourites there.
pub(crate) const MUTED: f64 = 0.4;
pub(crate) const FAVOURITES: usize = 4;
/// The chance that a shader sets its own coverage.
pub(crate) const INIT_EXEC: f64 = 0.01;
/// Cross-lane operations in one shader. The reference tries each with and without helpers.
pub(crate) const MOST_OPEN: usize = 5;
/// Vectors of four words that register pressure keeps alive, and the VGPRs that it allows.
pub(crate) const HELD_VECTORS: u32 = 6;
pub(crate) const PRESSED_VGPRS: u32 = 24;
