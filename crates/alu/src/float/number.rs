//! The GPU's float types, and how results are rounded and flushed to them.

use super::format::{Format, Unpacked, leads_away_from_zero};
use crate::mode::{Mode, Rounding};

/// The bits of a half-precision float.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Half(pub(crate) u16);

/// The bits of a bfloat16.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bfloat(pub(crate) u16);

/// A float type of the GPU. The host's types serve as containers for their bits.
pub(crate) trait Float: Copy {
    const FORMAT: Format;

    fn bits(self) -> u64;

    fn with_bits(bits: u64) -> Self;

    /// The same number. A NaN stays one, but its sign and payload are not to be relied on.
    fn wide(self) -> f64;

    /// The host's own nearest value, where it has the type.
    #[inline]
    fn host_nearest(_value: f64) -> Option<Self> {
        None
    }

    #[inline]
    fn rounding(mode: Mode) -> Rounding {
        if Self::FORMAT == Format::SINGLE { mode.rounding_32() } else { mode.rounding_16_64() }
    }

    #[inline]
    fn keeps_output_denormals(mode: Mode) -> bool {
        match Self::FORMAT {
            Format::SINGLE => mode.keeps_output_denormals_32(),
            _ => mode.keeps_output_denormals_16_64(),
        }
    }

    /// The value that an operation sees when it reads this one.
    #[inline]
    fn input(self, mode: Mode) -> Self {
        self.flushed_unless(match Self::FORMAT {
            Format::SINGLE => mode.keeps_input_denormals_32(),
            _ => mode.keeps_input_denormals_16_64(),
        })
    }

    #[inline]
    fn flushed_unless(self, keep_denormals: bool) -> Self {
        let flush = !keep_denormals & (self.exponent_field() == 0);
        if flush { Self::signed(self.is_negative(), 0) } else { self }
    }

    #[inline]
    fn signed(negative: bool, magnitude: u64) -> Self {
        Self::with_bits(if negative { magnitude | Self::FORMAT.sign() } else { magnitude })
    }

    #[inline]
    fn magnitude(self) -> u64 {
        self.bits() & (Self::FORMAT.sign() - 1)
    }

    #[inline]
    fn exponent_field(self) -> i32 {
        Self::FORMAT.exponent_field(self.bits())
    }

    #[inline]
    fn is_negative(self) -> bool {
        self.bits() & Self::FORMAT.sign() != 0
    }

    #[inline]
    fn negated(self) -> Self {
        Self::with_bits(self.bits() ^ Self::FORMAT.sign())
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.magnitude() == 0
    }

    #[inline]
    fn is_finite(self) -> bool {
        self.magnitude() < Self::FORMAT.infinity()
    }

    #[inline]
    fn is_nan(self) -> bool {
        self.magnitude() > Self::FORMAT.infinity()
    }

    #[inline]
    fn is_signalling(self) -> bool {
        self.is_nan() && self.bits() & Self::FORMAT.quiet() == 0
    }

    /// This NaN, made quiet.
    #[inline]
    fn quieted(self) -> Self {
        Self::with_bits(self.bits() | Self::FORMAT.quiet())
    }

    /// What an invalid operation gives.
    #[inline]
    fn default_nan() -> Self {
        Self::signed(true, Self::FORMAT.infinity()).quieted()
    }

    /// What an operation gives when it passes this value on: a NaN is made quiet if MODE says so.
    #[inline]
    fn propagated(self, mode: Mode) -> Self {
        if self.is_nan() & mode.has(Mode::IEEE) { self.quieted() } else { self }
    }

    /// The NaN that an operation on these operands gives.
    #[inline]
    fn nan_from<const N: usize>(mode: Mode, operands: [Self; N]) -> Self {
        let mut nan = Self::default_nan();
        for operand in operands.into_iter().rev() {
            nan = if operand.is_nan() { operand } else { nan };
        }
        if mode.has(Mode::IEEE) { nan.quieted() } else { nan }
    }

    /// What a finite result that is too large becomes.
    #[inline]
    fn overflowed(mode: Mode, negative: bool) -> Self {
        let saturates = Self::FORMAT == Format::HALF && mode.has(Mode::FP16_OVERFLOW);
        let finite = saturates || !leads_away_from_zero(Self::rounding(mode), negative);
        Self::signed(negative, Self::FORMAT.infinity() - u64::from(finite))
    }

    /// Rounds and flushes an exact result.
    fn pack(mode: Mode, value: Unpacked) -> Self {
        let magnitude = Self::FORMAT.round(value, Self::rounding(mode));
        if magnitude >= Self::FORMAT.infinity() {
            return Self::overflowed(mode, value.negative);
        }
        let smallest = Self::FORMAT.smallest_normal();
        // Near the smallest normal number, twice the value is rounded at full precision.
        let doubled = Unpacked { exponent: value.exponent + 1, ..value };
        let is_flushed = !Self::keeps_output_denormals(mode)
            && magnitude <= smallest
            && Self::FORMAT.round(doubled, Self::rounding(mode)) < 2 * smallest;
        Self::signed(value.negative, if is_flushed { 0 } else { magnitude })
    }

    /// Rounds and flushes `value`, which an operation made of `operands`.
    #[inline]
    fn result<const N: usize>(mode: Mode, value: f64, operands: [Self; N]) -> Self {
        let half_ulp = power_of_two(-2 - Self::FORMAT.fraction_bits as i32);
        let least_kept = power_of_two(1 - Self::FORMAT.bias()) * (1.0 - half_ulp);
        let is_flushed = !Self::keeps_output_denormals(mode) & (value.abs() < least_kept);
        let rounded = match Self::host_nearest(value) {
            Some(nearest) if Self::rounding(mode) == Rounding::NearestEven => {
                if is_flushed {
                    Self::signed(nearest.is_negative(), 0)
                } else {
                    nearest
                }
            }
            _ if value.is_finite() => Self::pack(mode, Format::DOUBLE.unpack(value.to_bits())),
            _ => Self::signed(value < 0.0, Self::FORMAT.infinity()),
        };
        if value.is_nan() { Self::nan_from(mode, operands) } else { rounded }
    }
}

impl Float for Half {
    const FORMAT: Format = Format::HALF;

    #[inline]
    fn bits(self) -> u64 {
        self.0.into()
    }

    #[inline]
    fn with_bits(bits: u64) -> Self {
        Self(bits as u16)
    }

    #[inline]
    fn wide(self) -> f64 {
        let Unpacked { negative, significand, exponent } = Self::FORMAT.unpack(self.bits());
        let magnitude = match self.is_finite() {
            true => f64::from(significand as i32) * power_of_two(exponent),
            false if self.is_nan() => f64::NAN,
            false => f64::INFINITY,
        };
        f64::signed(negative, magnitude.to_bits())
    }
}

impl Float for Bfloat {
    const FORMAT: Format = Format::BFLOAT;

    #[inline]
    fn bits(self) -> u64 {
        self.0.into()
    }

    #[inline]
    fn with_bits(bits: u64) -> Self {
        Self(bits as u16)
    }

    #[inline]
    fn wide(self) -> f64 {
        f32::from_bits(u32::from(self.0) << 16).into()
    }
}

impl Float for f32 {
    const FORMAT: Format = Format::SINGLE;

    #[inline]
    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    #[inline]
    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    #[inline]
    fn wide(self) -> f64 {
        self.into()
    }

    #[inline]
    fn host_nearest(value: f64) -> Option<Self> {
        Some(value as Self)
    }
}

impl Float for f64 {
    const FORMAT: Format = Format::DOUBLE;

    #[inline]
    fn bits(self) -> u64 {
        self.to_bits()
    }

    #[inline]
    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline]
    fn wide(self) -> f64 {
        self
    }

    #[inline]
    fn host_nearest(value: f64) -> Option<Self> {
        Some(value)
    }
}

/// `2^exponent`, which must be a normal double.
#[inline]
pub(super) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + Format::DOUBLE.bias()) as u64) << Format::DOUBLE.fraction_bits)
}
