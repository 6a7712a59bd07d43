//! What each atomic makes of the old value, the same in every address space.

use super::float_atomic::{Float, FloatAtomicRules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    Swap,
    CompareSwap,
    Add,
    Subtract,
    ReverseSubtract,
    SubtractClamped,
    SubtractIfEnough,
    Wrap,
    Min,
    Max,
    And,
    Or,
    Xor,
    MaskOr,
    Increment,
    Decrement,
    ConditionalSwap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float(Float),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Atomic {
    rule: Rule,
    number: Number,
    pub is_wide: bool,
    /// It belongs to a DS instruction.
    pub is_ds: bool,
}

impl Atomic {
    pub(super) fn named(operation: &str) -> Option<Self> {
        let lds_name = operation.strip_prefix("ds_");
        let name = lds_name.or(operation.split_once("_atomic_").map(|parts| parts.1))?;
        let has = |word| name.split('_').any(|part| part == word);
        let verb = name.trim_start_matches("pk_").split('_').next()?;
        let rule = match verb {
            _ if has("src2") || has("gs") => return None,
            "swap" | "storexchg" => Rule::Swap,
            "cmpswap" | "fcmpswap" | "cmpst" | "cmpstore" => Rule::CompareSwap,
            "add" => Rule::Add,
            "csub" | "sub" if verb == "csub" || has("clamp") => Rule::SubtractClamped,
            "sub" => Rule::Subtract,
            "rsub" => Rule::ReverseSubtract,
            "cond" => Rule::SubtractIfEnough,
            "wrap" => Rule::Wrap,
            "min" | "smin" | "umin" | "fmin" => Rule::Min,
            "max" | "smax" | "umax" | "fmax" => Rule::Max,
            "and" => Rule::And,
            "or" => Rule::Or,
            "xor" => Rule::Xor,
            "mskor" => Rule::MaskOr,
            "inc" => Rule::Increment,
            "dec" => Rule::Decrement,
            "condxchg32" => Rule::ConditionalSwap,
            _ => return None,
        };
        let number = match () {
            () if has("f16") => Number::Float(Float::F16),
            () if has("bf16") => Number::Float(Float::Bf16),
            () if has("f64") => Number::Float(Float::F64),
            () if has("f32") || has("flt") || verb.starts_with('f') => Number::Float(Float::F32),
            () if has("i32") || has("i64") || verb.starts_with("sm") => Number::Signed,
            () => Number::Unsigned,
        };
        Some(Self { rule, number, is_wide: name.ends_with("64"), is_ds: lds_name.is_some() })
    }

    /// Its 64-bit form, which an image instruction chooses by its `dmask`.
    pub(super) fn widened(self) -> Self {
        let is_f32 = self.number == Number::Float(Float::F32);
        let number = if is_f32 { Number::Float(Float::F64) } else { self.number };
        Self { number, is_wide: true, ..self }
    }

    /// Whether the hardware has a 64-bit form. It has none for float sums.
    pub(super) fn can_widen(self) -> bool {
        self.rule != Rule::Add || !matches!(self.number, Number::Float(_))
    }

    /// Whether it takes a second value.
    pub(super) fn compares(self) -> bool {
        matches!(self.rule, Rule::CompareSwap | Rule::MaskOr | Rule::Wrap)
    }

    /// Atomics of one class give the same result in any order.
    pub(super) fn commuting_class(self) -> Option<Self> {
        match self.rule {
            _ if !matches!(self.number, Number::Unsigned | Number::Signed) => None,
            Rule::Subtract => Some(Self { rule: Rule::Add, ..self }),
            Rule::Add | Rule::Min | Rule::Max | Rule::And | Rule::Or | Rule::Xor => Some(self),
            _ => None,
        }
    }

    /// The new value. A 32-bit atomic's upper half is dropped later.
    pub(super) fn apply(
        self,
        old: u64,
        [data, second]: [u64; 2],
        setting: FloatAtomicRules,
    ) -> u64 {
        if let Number::Float(float) = self.number {
            return float.apply(self.rule, old, [data, second], setting);
        }
        let order = |value: u64| match (self.number, self.is_wide) {
            (Number::Signed, false) => i128::from(value as i32),
            (Number::Signed, true) => i128::from(value as i64),
            _ => i128::from(value),
        };
        match self.rule {
            Rule::Swap => data,
            Rule::CompareSwap if old == second => data,
            Rule::Add => old.wrapping_add(data),
            Rule::Subtract => old.wrapping_sub(data),
            Rule::ReverseSubtract => data.wrapping_sub(old),
            Rule::SubtractClamped => old.saturating_sub(data),
            Rule::SubtractIfEnough | Rule::Wrap if old >= data => old - data,
            Rule::Wrap => old.wrapping_add(second),
            Rule::Min if order(data) < order(old) => data,
            Rule::Max if order(data) > order(old) => data,
            Rule::And => old & data,
            Rule::Or => old | data,
            Rule::Xor => old ^ data,
            Rule::MaskOr => old & !data | second,
            Rule::Increment if old >= data => 0,
            Rule::Increment => old + 1,
            Rule::Decrement if old == 0 || old > data => data,
            Rule::Decrement => old - 1,
            Rule::ConditionalSwap => {
                let chosen = (data >> 31 & 0x1_0000_0001) * 0xffff_ffff;
                old & !chosen | data & chosen & 0x7fff_ffff_7fff_ffff
            }
            Rule::CompareSwap | Rule::SubtractIfEnough | Rule::Min | Rule::Max => old,
        }
    }
}
