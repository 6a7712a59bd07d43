//! Constants as text: which are inline, and what a literal holds.

use half::{bf16, f16};

use crate::{InlineFloat, Operand, ValueType};

const FLOATS: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

/// A number as it was typed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Integer(i64),
    Float(f64),
}

fn is_wide(value_type: ValueType) -> bool {
    matches!(value_type, ValueType::I64 | ValueType::U64 | ValueType::F64)
}

fn is_narrow(value_type: ValueType) -> bool {
    matches!(value_type, ValueType::I16 | ValueType::F16 | ValueType::Bf16)
}

/// The inline constant that gives these bits.
fn inline(bits: u64, value_type: ValueType) -> Option<Operand> {
    let signed = match value_type {
        ValueType::F16 | ValueType::Bf16 => i64::from(bits as i16),
        _ if is_wide(value_type) => bits.cast_signed(),
        _ => i64::from(bits as i32),
    };
    let mut floats = InlineFloat::ALL.into_iter().map(Operand::Float);
    let integer = (-16..=64).contains(&signed).then_some(Operand::Integer(signed as i8));
    integer.or_else(|| floats.find(|float| float.constant(value_type) == Some(bits)))
}

pub(super) fn print(operand: Operand, value_type: ValueType) -> String {
    match operand {
        Operand::Integer(value) => value.to_string(),
        Operand::Float(InlineFloat::InverseTwoPi) if is_wide(value_type) => {
            "0.15915494309189532".to_owned()
        }
        Operand::Float(float) => FLOATS[float as usize].to_owned(),
        _ => {
            let word = operand.constant(ValueType::I32).unwrap_or(0);
            let word = if is_narrow(value_type) { word & 0xffff } else { word };
            let bits = if value_type == ValueType::F64 { word << 32 } else { word };
            if inline(bits, value_type).is_some() {
                format!("lit({word:#x})")
            } else {
                format!("{word:#x}")
            }
        }
    }
}

/// The word of `s_setreg_imm32_b32`, which is always a literal but is spelt like any constant.
pub(super) fn print_word(word: u32) -> String {
    print(inline(word.into(), ValueType::I32).unwrap_or(Operand::Literal(word)), ValueType::I32)
}

/// The operand for a number, which is a literal if `forced` or if no inline constant will do.
pub(super) fn encode(
    number: Number,
    value_type: ValueType,
    forced: bool,
) -> Result<Operand, &'static str> {
    use ValueType::{Bf16, F16, F64, I16, PackedBf16, PackedF16};
    let fits = |value: i64, bits: u32| (-(1 << (bits - 1))..1 << bits).contains(&value);
    let finite = |narrow: f64, bits: u32| narrow.is_finite().then_some(u64::from(bits));
    let bits = match (number, value_type) {
        (Number::Integer(value), _) if is_wide(value_type) => Some(value.cast_unsigned()),
        (Number::Integer(value), F16 | Bf16) => fits(value, 16).then_some(u64::from(value as u16)),
        (Number::Integer(value), I16) => fits(value, 16).then_some(u64::from(value as u32)),
        (Number::Integer(value), _) => fits(value, 32).then_some(u64::from(value as u32)),
        (Number::Float(value), _) if is_wide(value_type) => Some(value.to_bits()),
        (Number::Float(value), F16 | PackedF16) => {
            finite(f16::from_f64(value).into(), f16::from_f64(value).to_bits().into())
        }
        // Like LLVM, take 1 / 2π as the inline constant, although that is truncated.
        (Number::Float(value), Bf16 | PackedBf16) if value as f32 == 0.159_154_94 => Some(0x3e22),
        (Number::Float(value), Bf16 | PackedBf16) => {
            finite(bf16::from_f64(value).into(), bf16::from_f64(value).to_bits().into())
        }
        (Number::Float(value), _) => finite((value as f32).into(), (value as f32).to_bits()),
    };
    let bits = bits.ok_or("the constant is too large for this operand")?;
    if let Some(operand) = inline(bits, value_type).filter(|_| !forced) {
        return Ok(operand);
    }
    Ok(Operand::Literal(match (number, value_type) {
        (Number::Integer(value), _) if fits(value, 32) && is_narrow(value_type) => {
            u32::from(value as u16)
        }
        (Number::Integer(value), _) if fits(value, 32) => value as u32,
        (Number::Integer(_), F64) if bits as u32 == 0 => (bits >> 32) as u32,
        (Number::Float(_), F64) => (bits >> 32) as u32,
        (Number::Float(value), I16) => f16::from_f64(value).to_bits().into(),
        _ if is_wide(value_type) => return Err("a literal holds only 32 bits"),
        _ => bits as u32,
    }))
}
