//! The types of matrix elements.

use quadwave_isa::{DataType, Source, ValueType};

use crate::bits::sign_extend;
use crate::float::dot::accumulate;
use crate::float::fp8::{BF8, FP8, Float8};
use crate::float::number::{Bfloat, Float, Half};
use crate::mode::Mode;
use crate::vector::integer::Narrow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    F32,
    F16,
    Bf16,
    Float8(Float8),
    /// An integer of so many bits.
    Integer(u32),
}

impl Element {
    pub(super) fn of(data_type: DataType) -> Option<Self> {
        Some(match data_type {
            DataType::F32 => Self::F32,
            DataType::F16 => Self::F16,
            DataType::Bf16 => Self::Bf16,
            DataType::Fp8 => Self::Float8(FP8),
            DataType::Bf8 => Self::Float8(BF8),
            DataType::I32 | DataType::Iu8 | DataType::Iu4 => Self::Integer(data_type.bits()),
            _ => return None,
        })
    }

    /// The width in bits.
    pub(super) fn width(self) -> usize {
        match self {
            Self::F32 => 32,
            Self::F16 | Self::Bf16 => 16,
            Self::Float8(_) => 8,
            Self::Integer(width) => width as usize,
        }
    }

    /// How an inline constant is read as this type.
    pub(super) fn value_type(self) -> ValueType {
        match self {
            Self::F16 => ValueType::F16,
            Self::Bf16 => ValueType::Bf16,
            _ => ValueType::F32,
        }
    }

    /// The number at `position` in a lane of A or B. `neg` and `neg_hi` apply to even and odd
    /// positions of floats, and `neg` makes integers signed.
    pub(super) fn factor(self, bits: u32, position: usize, source: &Source) -> f64 {
        let negate = if position.is_multiple_of(2) { source.negate } else { source.negate_high };
        let sign = if negate { -1.0 } else { 1.0 };
        match self {
            Self::F32 => sign * f32::from_bits(bits).wide(),
            Self::F16 => sign * Half(bits as u16).wide(),
            Self::Bf16 => sign * Bfloat(bits as u16).wide(),
            Self::Float8(format) => format.decode(bits as u8).wide(),
            Self::Integer(width) if source.negate => sign_extend(bits.into(), width) as f64,
            Self::Integer(_) => bits.into(),
        }
    }

    /// Adds products to an element of C.
    pub(super) fn sum(
        self,
        mode: Mode,
        start: u32,
        products: impl Iterator<Item = f64>,
        clamp: bool,
    ) -> u32 {
        match self {
            Self::F16 => accumulate(mode, Half(start as u16), products).0.into(),
            Self::Bf16 => accumulate(mode, Bfloat(start as u16), products).0.into(),
            Self::Integer(_) => {
                let total = i64::from(start.cast_signed()) + products.sum::<f64>() as i64;
                i32::fit(total, clamp).cast_unsigned()
            }
            Self::F32 | Self::Float8(_) => {
                accumulate(mode, f32::from_bits(start), products).to_bits()
            }
        }
    }
}
