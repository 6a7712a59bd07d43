//! Float atomics: chapter 13 of the RDNA3 and RDNA4 guides.
//!
//! Captures in AMD's rocjitsu emulator correct the RDNA3 guide twice: in LDS, a minimum or maximum
//! keeps the flushed value, and a compare-and-store flushes only what it compares.

use half::{bf16, f16};
use quadwave_isa::{AtomicFunction, Chip};

/// The functions that atomics have for floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatFunction {
    CompareSwap,
    Add,
    Min,
    Max,
}

impl FloatFunction {
    /// `None` leaves a float atomic with this function unsupported.
    pub(super) fn of(function: AtomicFunction) -> Option<Self> {
        match function {
            AtomicFunction::CompareSwap => Some(Self::CompareSwap),
            AtomicFunction::Add => Some(Self::Add),
            AtomicFunction::Min => Some(Self::Min),
            AtomicFunction::Max => Some(Self::Max),
            _ => None,
        }
    }
}

/// The hardware that carries out an atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    /// LDS, for a DS instruction.
    Lds,
    /// LDS, for a flat instruction.
    FlatLds,
    /// The L2 cache.
    Cache,
}

/// What decides how a float atomic treats denormals and NaNs.
#[derive(Clone, Copy)]
pub(super) struct FloatAtomicRules {
    pub chip: &'static Chip,
    pub unit: Unit,
    /// The MODE register.
    pub mode: u32,
}

/// The type of one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Float {
    F16,
    Bf16,
    F32,
    F64,
}

impl Float {
    fn sign(self) -> u64 {
        match self {
            Self::F16 | Self::Bf16 => 1 << 15,
            Self::F32 => 1 << 31,
            Self::F64 => 1 << 63,
        }
    }

    /// The highest bit of the fraction, which makes a NaN quiet.
    fn quiet(self) -> u64 {
        match self {
            Self::F16 => 1 << 9,
            Self::Bf16 => 1 << 6,
            Self::F32 => 1 << 22,
            Self::F64 => 1 << 51,
        }
    }

    fn value(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }

    /// Rounds a sum to nearest even. Rounding twice is harmless here, because each intermediate
    /// type has more than twice the precision of the next.
    fn round(self, sum: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f32(sum as f32).to_bits().into(),
            Self::Bf16 => bf16::from_f32(sum as f32).to_bits().into(),
            Self::F32 => (sum as f32).to_bits().into(),
            Self::F64 => sum.to_bits(),
        }
    }

    fn flush_if(self, flushes: bool, bits: u64) -> u64 {
        let is_denormal = bits & !self.sign() < 2 * self.quiet();
        if flushes && is_denormal { bits & self.sign() } else { bits }
    }

    /// The new contents of memory. The 16-bit types come in pairs.
    pub(super) fn apply(
        self,
        function: FloatFunction,
        old: u64,
        data: [u64; 2],
        rules: FloatAtomicRules,
    ) -> u64 {
        if matches!(self, Self::F32 | Self::F64) {
            return self.element(function, old, data, rules);
        }
        let half = |shift: u32| {
            let part = |bits: u64| bits >> shift & 0xffff;
            self.element(function, part(old), data.map(part), rules) << shift
        };
        half(0) | half(16)
    }

    /// Whether denormals are flushed in the inputs, and whether in the result.
    fn flushes(self, function: FloatFunction, rules: FloatAtomicRules) -> [bool; 2] {
        let fp_denorm = rules.mode >> if self == Self::F32 { 4 } else { 6 };
        match rules.unit {
            Unit::Cache | Unit::FlatLds if rules.chip.float_atomics_keep_denormals => [false; 2],
            Unit::Cache if function == FloatFunction::Add => [true; 2],
            _ => [fp_denorm & 1 == 0, fp_denorm & 2 == 0],
        }
    }

    fn element(
        self,
        function: FloatFunction,
        old: u64,
        [data, compared]: [u64; 2],
        rules: FloatAtomicRules,
    ) -> u64 {
        let [flushes_inputs, flushes_result] = self.flushes(function, rules);
        let value = |bits| self.value(self.flush_if(flushes_inputs, bits));
        let is_lds = rules.unit != Unit::Cache;
        // If both operands are NaNs, the first in this order is kept.
        let operands = if is_lds || rules.chip.float_atomics_prefer_data_nan {
            [data, old]
        } else {
            [old, data]
        };
        let mut nans = operands.into_iter().filter(|&bits| value(bits).is_nan());
        match function {
            FloatFunction::CompareSwap if value(old) == value(compared) => data,
            FloatFunction::CompareSwap => old,
            FloatFunction::Add => match (nans.next(), value(old) + value(data)) {
                (Some(nan), _) => nan | self.quiet(),
                (None, sum) if sum.is_nan() => self.round(f64::NEG_INFINITY) | self.quiet(),
                (None, sum) => self.flush_if(flushes_result, self.round(sum)),
            },
            FloatFunction::Min | FloatFunction::Max => {
                // gfx12 has minimumNumber and maximumNumber, where no NaN wins over a number.
                let signalling =
                    nans.find(|nan| nan & self.quiet() == 0 && !rules.chip.has_atomic_min_max_num);
                let order = value(data).total_cmp(&value(old));
                let chosen = match (signalling, value(old).is_nan(), value(data).is_nan()) {
                    (Some(nan), ..) => nan | self.quiet(),
                    (None, true, true) => operands[0] | self.quiet(),
                    (None, true, false) => data,
                    (None, false, false) if function == FloatFunction::Min && order.is_lt() => data,
                    (None, false, false) if function == FloatFunction::Max && order.is_gt() => data,
                    (None, false, _) => old,
                };
                self.flush_if(flushes_inputs && is_lds, chosen)
            }
        }
    }
}
