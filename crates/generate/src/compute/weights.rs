//! The ranges and probabilities for functions and kernels.

use std::ops::RangeInclusive;

use super::types::Element;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Step {
    Arithmetic,
    Division,
    Compare,
    Convert,
    Vector,
    Branch,
    Loop,
    Call,
    /// A store and a load at variable indices of an array on the stack.
    Private,
    /// Work-items pass values to each other through LDS and a barrier.
    Lds,
    LdsAtomic,
    /// Values that stay live until the end, under a limit on registers.
    Pressure,
}

pub(super) const STEPS: [(u32, Step); 12] = [
    (40, Step::Arithmetic),
    (3, Step::Division),
    (12, Step::Compare),
    (14, Step::Convert),
    (10, Step::Vector),
    (4, Step::Branch),
    (3, Step::Loop),
    (3, Step::Call),
    (2, Step::Private),
    (9, Step::Lds),
    (4, Step::LdsAtomic),
    (1, Step::Pressure),
];

/// How many steps a program has, and how many an arm, a loop or a callee has.
pub(super) const OUTER_STEPS: RangeInclusive<u32> = 3..=9;
pub(super) const INNER_STEPS: RangeInclusive<u32> = 1..=2;
/// How deep branches and loops nest.
pub(super) const DEPTH: u32 = 2;

pub(super) const ELEMENTS: [(u32, Element); 12] = [
    (10, Element::Int(8)),
    (14, Element::Int(16)),
    (16, Element::Int(32)),
    (12, Element::Int(64)),
    (1, Element::Int(4)),
    (2, Element::Int(24)),
    (1, Element::Int(48)),
    (1, Element::Int(128)),
    (10, Element::Half),
    (3, Element::Bfloat),
    (12, Element::Float),
    (6, Element::Double),
];
/// The numbers of elements. A vector is cut to `MAX_BITS`.
pub(super) const COUNTS: [(u32, u32); 5] = [(20, 1), (10, 2), (2, 3), (4, 4), (1, 8)];
pub(super) const MAX_BITS: u32 = 256;
/// A program draws this many elements, and this many counts less one, and uses only those.
pub(super) const PALETTE: usize = 3;

/// A program picks one of these as the percentage of its inputs that are uniform.
pub(super) const UNIFORM_PERCENT: [(u32, u32); 3] = [(3, 0), (3, 35), (2, 100)];
/// The most SGPRs for `inreg` parameters.
pub(super) const INREG_WORDS: u32 = 12;
/// The percentages of operands that are constants, and that are new inputs.
pub(super) const CONSTANT_PERCENT: u32 = 30;
pub(super) const INPUT_PERCENT: u32 = 35;
/// The percentage of a kernel's loads whose index is a sum. It is small because `llc` 22 wrongly
/// merges such loads of different types, which would hide other faults.
pub(super) const SUMMED_INDEX_PERCENT: u32 = 4;

/// The sizes of workgroups. The last fills two waves of 64 lanes.
pub(super) const GROUP_SIZES: [(u32, u32); 3] = [(1, 64), (1, 96), (2, 128)];
/// The most values that a program returns or stores.
pub(super) const RESULTS: usize = 3;
/// For register pressure: how many `<4 x i32>` values stay live, and the registers that are allowed.
pub(super) const HELD_VECTORS: RangeInclusive<u32> = 6..=11;
pub(super) const PRESSED_REGISTERS: &str = r#" "amdgpu-num-vgpr"="48" "amdgpu-num-sgpr"="56""#;
