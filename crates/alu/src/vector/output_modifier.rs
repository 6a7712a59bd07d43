//! OMOD and CLAMP, which apply in that order to a float result that is already rounded.
//!
//! The sources are section 7.2.3.1 of the RDNA3 and RDNA4 guides, and rocjitsu's `output_modifier.h`.

use quadwave_isa::{AluKind, Chip, Op, VectorAlu};

use super::definition::{OperandKind, Value};
use super::rows::Row;
use crate::float::number::{Float, Half};
use crate::float::order;
use crate::mode::{Mode, Rounding};

/// The output modifiers of one instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct OutputModifiers {
    kind: OperandKind,
    /// The power of two that OMOD multiplies by.
    power: i32,
    /// OMOD is ignored if MODE has any of these bits.
    disabling_bits: u32,
    /// The transcendental unit overflows to infinity in every rounding mode.
    is_transcendental: bool,
    clamp: bool,
}

impl OutputModifiers {
    /// The modifiers of `alu` for a result of this `kind`, or `None` if they change nothing.
    pub(super) fn new(op: Op, alu: &VectorAlu, kind: OperandKind, chip: &Chip) -> Option<Self> {
        let is_float = matches!(kind, OperandKind::F16 | OperandKind::F32 | OperandKind::F64);
        let family = op.info().alu_kind();
        let packs_halves = matches!(op, Op::V_CVT_PK_RTZ_F16_F32 | Op::V_PACK_B32_F16);
        let ignores_both = family == Some(AluKind::Dot) && chip.dot_ignores_output_modifiers
            || matches!(op, Op::V_CVT_F32_FP8 | Op::V_CVT_F32_BF8);
        let power = if is_float { [0, 1, 2, -1][usize::from(alu.output_modifier % 4)] } else { 0 };
        let clamp = alu.clamp && (is_float || packs_halves);
        if ignores_both || power == 0 && !clamp {
            return None;
        }
        let is_transcendental = matches!(family, Some(AluKind::Transcendental(_)));
        let is_dx9_fma = (op.info().valu())
            .is_some_and(|valu| valu.kind == AluKind::FusedMultiplyAdd && valu.is_legacy);
        let forces_flush = is_transcendental || is_dx9_fma || family == Some(AluKind::Cube);
        let disabling_bits = match kind {
            _ if !chip.has_ieee_mode => 0,
            OperandKind::F32 if forces_flush => Mode::IEEE,
            OperandKind::F32 => Mode::IEEE | Mode::OUTPUT_DENORMALS_32,
            _ => Mode::IEEE | Mode::OUTPUT_DENORMALS_16_64,
        };
        Some(Self { kind, power, disabling_bits, is_transcendental, clamp })
    }

    fn scales(&self, mode: Mode) -> bool {
        self.power != 0 && !mode.has(self.disabling_bits)
    }

    /// The mode in which the operation itself runs: OMOD makes it flush its result.
    pub(super) fn operation_mode(&self, mode: Mode) -> Mode {
        if self.scales(mode) { mode.without_output_denormals() } else { mode }
    }

    pub(super) fn apply(&self, mode: Mode, value: &mut [Row; 2]) {
        match self.kind {
            OperandKind::F16 => self.apply_to::<Half>(mode, value),
            OperandKind::F32 => self.apply_to::<f32>(mode, value),
            OperandKind::F64 => self.apply_to::<f64>(mode, value),
            _ => update(value, |pair: [Half; 2]| pair.map(|x| order::saturate(mode, x))),
        }
    }

    fn apply_to<F: Float + Value>(&self, mode: Mode, value: &mut [Row; 2]) {
        if self.scales(mode) {
            let mode = if self.is_transcendental {
                mode.with_rounding(Rounding::NearestEven)
            } else {
                mode
            };
            update(value, |x: F| scale(mode, x, self.power));
        }
        if self.clamp {
            update(value, |x: F| order::saturate(mode, x));
        }
    }
}

/// Multiplies by `2^power`. A zero or denormal becomes +0, but a normal number that underflows
/// keeps its sign.
#[inline]
fn scale<F: Float>(mode: Mode, x: F, power: i32) -> F {
    let scaled = x.magnitude().wrapping_add_signed(i64::from(power) << F::FORMAT.fraction_bits);
    if !x.is_finite() {
        x
    } else if x.exponent_field() == 0 {
        F::with_bits(0)
    } else if scaled >= F::FORMAT.infinity() {
        F::overflowed(mode, x.is_negative())
    } else {
        F::signed(x.is_negative(), scaled).flushed_unless(false)
    }
}

#[inline]
fn update<T: Value>([low, high]: &mut [Row; 2], function: impl Fn(T) -> T) {
    for (low, high) in low.iter_mut().zip(high) {
        let bits = function(T::from_words(*low, *high)).to_bits();
        *low = bits as u32;
        if T::KIND == OperandKind::F64 {
            *high = (bits >> 32) as u32;
        }
    }
}
