//! The bits that a constant operand gives to an operation.

use half::f16;

use crate::{InlineFloat, Operand, ValueType};

impl InlineFloat {
    /// In the order of their operand codes.
    pub(crate) const ALL: [Self; 9] = [
        Self::Half,
        Self::MinusHalf,
        Self::One,
        Self::MinusOne,
        Self::Two,
        Self::MinusTwo,
        Self::Four,
        Self::MinusFour,
        Self::InverseTwoPi,
    ];

    fn value(self) -> f64 {
        // The hardware's 1 / 2π is truncated, so it is one less than the nearest double.
        let inverse_two_pi = f64::from_bits(0x3fc4_5f30_6dc9_c882);
        [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, inverse_two_pi][self as usize]
    }
}

impl Operand {
    /// The bits of an inline constant or literal, or of `null`, when read as `value_type`.
    ///
    /// Types of up to 32 bits give a whole register word, before any half is selected: an integer
    /// is sign-extended to 32 bits, and a float is a 16-bit float in the low half for the f16 and
    /// bf16 types, packed or not, and an f32 for the others.
    pub fn constant(self, value_type: ValueType) -> Option<u64> {
        use ValueType::{Bf16, F16, F64, I64, LaneMask, PackedBf16, PackedF16, U64};
        let wide = matches!(value_type, I64 | U64 | F64 | LaneMask);
        Some(match (self, value_type) {
            (Self::Scalar(_) | Self::Vector(_) | Self::Special(_), _) => return None,
            (Self::Null, _) => 0,
            (Self::Integer(value), _) if wide => i64::from(value).cast_unsigned(),
            (Self::Integer(value), _) => i32::from(value).cast_unsigned().into(),
            (Self::Float(float), _) if wide => float.value().to_bits(),
            (Self::Float(float), F16 | PackedF16) => {
                f16::from_f32(float.value() as f32).to_bits().into()
            }
            (Self::Float(float), Bf16 | PackedBf16) => {
                u64::from((float.value() as f32).to_bits() >> 16)
            }
            (Self::Float(float), _) => (float.value() as f32).to_bits().into(),
            (Self::Literal(word), F64) => u64::from(word) << 32,
            (Self::Literal(word), I64) => i64::from(word.cast_signed()).cast_unsigned(),
            (Self::Literal(word), _) => word.into(),
        })
    }
}
