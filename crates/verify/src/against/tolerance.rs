//! Decides whether two words differ by more than rounding. A listing does not state their type.

use half::f16;
use quadwave_isa::{AluKind, AtomicNumber, Body, DataType, ImageOp, Instruction, Op};

/// Compilers round differently, so floats within this relative distance count as equal.
const NEAR: f32 = 1.0 / 1024.0;

/// The relative distance for 16-bit floats, which is at least two ULPs.
const NEAR_AS_HALVES: f32 = 1.0 / 512.0;

/// The tolerance of smaller floats is that of this magnitude, since cancellation magnifies relative
/// errors.
const LEAST_SIZE: f32 = 0.125;

/// A word that reads as a float below this is more likely an integer than the result of
/// cancellation.
const TINY: f32 = 1.0 / (1_u64 << 40) as f32;

/// Words that differ by at most this much as integers are near both as one f32 and as two f16s.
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
        let mut add = |op: Op| {
            let info = op.info();
            let samples = matches!(info.image(), Some(ImageOp::Sample(_)));
            let floats = [DataType::F16, DataType::Bf16, DataType::F32, DataType::F64];
            tolerance.has_floats |= samples || floats.into_iter().any(|float| info.has_type(float));
            let is_packed = info.valu().is_some_and(|valu| valu.is_packed)
                || matches!(info.alu_kind(), Some(AluKind::ConvertPacked | AluKind::Pack))
                || info.atomic().is_some_and(|atomic| atomic.number == AtomicNumber::PackedF16);
            tolerance.has_packed_halves |= is_packed && info.has_type(DataType::F16);
        };
        for instruction in instructions {
            match &instruction.body {
                Body::Dual(halves) => halves.iter().for_each(|half| add(half.opcode.op())),
                _ => add(instruction.op()),
            }
        }
        tolerance
    }

    /// Whether two exported or returned words count as equal.
    pub(super) fn accepts(self, a: u32, b: u32) -> bool {
        a == b || self.has_floats && are_near(f32::from_bits(a), f32::from_bits(b))
    }

    /// Compares two words of memory, which may hold an integer, an f32 or two f16s.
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

/// Whether two floats are equal within rounding. Small integers look like denormals and NaNs, so
/// those must match exactly, except for the payload of a NaN that arithmetic produces.
fn are_near(a: f32, b: f32) -> bool {
    let is_arithmetic_nan =
        |value: f32| value.is_nan() && value.to_bits() & 0x003f_0000 != 0x003f_0000;
    let is_float = |value: f32| value.is_normal() || value == 0.0;
    is_arithmetic_nan(a) && is_arithmetic_nan(b)
        || is_float(a) && is_float(b) && is_within(NEAR, LEAST_SIZE, a, b)
}
