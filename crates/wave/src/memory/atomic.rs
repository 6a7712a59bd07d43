//! What each atomic makes of the old value, the same in every address space.

use half::{bf16, f16};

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
    /// A signalling NaN wins a minimum or maximum.
    Float,
    /// No NaN wins over a number.
    FloatOverNan,
    Halves,
    Bfloats,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Atomic {
    rule: Rule,
    number: Number,
    pub is_wide: bool,
    is_lds: bool,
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
            () if has("f16") => Number::Halves,
            () if has("bf16") => Number::Bfloats,
            () if has("num") || has("flt") => Number::FloatOverNan,
            () if has("f32") || has("f64") || verb.starts_with('f') => Number::Float,
            () if has("i32") || has("i64") || verb.starts_with("sm") => Number::Signed,
            () => Number::Unsigned,
        };
        Some(Self { rule, number, is_wide: name.ends_with("64"), is_lds: lds_name.is_some() })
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
    pub(super) fn apply(self, old: u64, [data, second]: [u64; 2], mode: u32) -> u64 {
        let order = |value: u64| match (self.number, self.is_wide) {
            (Number::Signed, false) => i128::from(value as i32),
            (Number::Signed, true) => i128::from(value as i64),
            _ => i128::from(value),
        };
        match self.rule {
            _ if matches!(self.number, Number::Float | Number::FloatOverNan) => {
                self.float(old, [data, second], mode)
            }
            Rule::Add if self.number != Number::Unsigned => {
                self.add_pairs(old as u32, data as u32).into()
            }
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

    /// By chapter 13 of the RDNA3 guide.
    fn float(self, old: u64, [data, compared]: [u64; 2], mode: u32) -> u64 {
        let (sign, quiet, denormal_bit) =
            if self.is_wide { (1 << 63, 1 << 51, 6) } else { (1 << 31, 1 << 22, 4) };
        let flushed = |bits: u64| {
            let is_denormal = bits & !sign < 2 * quiet;
            if is_denormal && mode >> denormal_bit & 1 == 0 { bits & sign } else { bits }
        };
        let value = |bits| {
            if self.is_wide {
                f64::from_bits(flushed(bits))
            } else {
                f32::from_bits(flushed(bits) as u32).into()
            }
        };
        let nan = |wanted: &dyn Fn(u64) -> bool| {
            [old, data].into_iter().find(|&it| value(it).is_nan() && wanted(it))
        };
        match self.rule {
            Rule::CompareSwap => flushed(if value(old) == value(compared) { data } else { old }),
            Rule::Add => {
                let keeps = if self.is_lds {
                    mode & 0x30
                } else if self.number == Number::FloatOverNan {
                    0x30
                } else {
                    0
                };
                quadwave_alu::fma_f32(
                    old as u32,
                    1f32.to_bits(),
                    data as u32,
                    quadwave_alu::Mode(keeps),
                )
                .into()
            }
            _ if self.number == Number::Float
                && let Some(signalling) = nan(&|it| it & quiet == 0) =>
            {
                signalling | quiet
            }
            _ if value(data).is_nan() => {
                if value(old).is_nan() {
                    old | quiet
                } else {
                    old
                }
            }
            _ if value(old).is_nan() => data,
            rule => {
                if (rule == Rule::Min) == value(data).total_cmp(&value(old)).is_lt() {
                    data
                } else {
                    old
                }
            }
        }
    }

    /// Single precision is wide enough that rounding twice does no harm.
    fn add_pairs(self, old: u32, data: u32) -> u32 {
        let add = |a: u16, b: u16| match self.number {
            Number::Halves => {
                f16::from_f32(f16::from_bits(a).to_f32() + f16::from_bits(b).to_f32()).to_bits()
            }
            _ => {
                bf16::from_f32(bf16::from_bits(a).to_f32() + bf16::from_bits(b).to_f32()).to_bits()
            }
        };
        u32::from(add((old >> 16) as u16, (data >> 16) as u16)) << 16
            | u32::from(add(old as u16, data as u16))
    }
}
