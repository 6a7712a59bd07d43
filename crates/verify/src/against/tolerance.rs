//! Decides whether two words differ by more than rounding. A listing does not state their type.

use half::f16;
use quadwave_isa::{Body, Instruction};

/// Compilers round differently, so floats this close, in parts of their size, count as equal.
const NEAR: f32 = 1.0 / 1024.0;

/// The same for 16-bit floats: at least two steps.
const NEAR_AS_HALVES: f32 = 1.0 / 512.0;

/// Floats below this are compared as if they had this size, since a subtraction may cancel.
const LEAST_SIZE: f32 = 0.125;

/// A word that is a float below this is more likely an integer than what a subtraction left.
const TINY: f32 = 1.0 / (1_u64 << 40) as f32;

/// Words that are this close as integers are near both as one float and as two.
const STEPS: u32 = 4;

/// The kinds of float that the two listings compute.
#[derive(Clone, Copy, Default)]
pub(super) struct FloatTolerance {
    has_floats: bool,
    has_packed_halves: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Agreement {
    Equal,
    /// Equal as one type that the word may have, and not as another.
    DependsOnType,
    Different,
}

impl FloatTolerance {
    pub(super) fn of<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> Self {
        let mut tolerance = Self::default();
        let mut add = |name: &str| {
            let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
            tolerance.has_floats |= has(&["_f16", "_f32", "_f64", "_bf16", "sample"]);
            tolerance.has_packed_halves |= has(&["_f16"]) && has(&["_pk", "_pack_"]);
        };
        for instruction in instructions {
            match &instruction.body {
                Body::Dual(halves) => halves.iter().for_each(|half| add(half.opcode.operation)),
                _ => add(instruction.opcode.operation),
            }
        }
        tolerance
    }

    /// For an export or a returned register.
    pub(super) fn accepts(self, a: u32, b: u32) -> bool {
        a == b || self.has_floats && are_near(f32::from_bits(a), f32::from_bits(b))
    }

    /// For a word of memory, which may hold an integer, a float or two halves.
    pub(super) fn of_stored(self, a: u32, b: u32) -> Agreement {
        let as_float = self.accepts(a, b);
        if as_float && a.abs_diff(b) <= STEPS {
            return Agreement::Equal;
        }
        let is_half_near = |shift: u32| {
            let [a, b] = [a, b].map(|word| f16::from_bits((word >> shift) as u16));
            a.to_bits() == b.to_bits() || is_within(NEAR_AS_HALVES, LEAST_SIZE, a.into(), b.into())
        };
        let as_halves = self.has_packed_halves.then(|| is_half_near(0) && is_half_near(16));
        let [a, b] = [a, b].map(f32::from_bits);
        let are_tiny = a.abs() < TINY && b.abs() < TINY && !is_within(NEAR, 0.0, a, b);
        match (as_float, as_halves) {
            (true, None | Some(true)) if !are_tiny => Agreement::Equal,
            (false, None | Some(false)) => Agreement::Different,
            _ => Agreement::DependsOnType,
        }
    }
}

fn is_within(part: f32, least_size: f32, a: f32, b: f32) -> bool {
    (a - b).abs() <= part * a.abs().min(b.abs()).max(least_size)
}

/// Integers look like denormals and NaNs, so those must be equal, but for the payload of a NaN
/// that arithmetic makes.
fn are_near(a: f32, b: f32) -> bool {
    let is_arithmetic_nan = |it: f32| it.is_nan() && it.to_bits() & 0x003f_0000 != 0x003f_0000;
    let is_float = |it: f32| it.is_normal() || it == 0.0;
    is_arithmetic_nan(a) && is_arithmetic_nan(b)
        || is_float(a) && is_float(b) && is_within(NEAR, LEAST_SIZE, a, b)
}
