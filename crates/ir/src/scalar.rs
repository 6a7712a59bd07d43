//! Scalar values, each with how precisely the IR determines it.

use crate::bits::ones;
use crate::float_format::FloatFormat;
use crate::types::Type;

/// How far a correct result may differ from a scalar's `bits`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tolerance {
    /// The bits are exact.
    #[default]
    None,
    /// A float of the given format within the given absolute distance. A NaN may be any NaN.
    Near(FloatFormat, f64),
    /// Any quiet NaN of the given format.
    QuietNan(FloatFormat),
    /// Only this many low bits are fixed, as in the bytes that hold an `i1`.
    LowBits(u32),
    /// A pointer to an object whose address the compiler chooses, so any bits are correct.
    Hidden,
    /// `undef` or poison.
    Undefined,
}

/// An integer, a float or a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scalar {
    /// The value, zero-extended.
    pub bits: u128,
    /// Which other values are also correct.
    pub tolerance: Tolerance,
}

/// The slack that stands for a zero of either sign.
pub(crate) const EITHER_ZERO: f64 = f64::MIN_POSITIVE;

/// A float, and a bound on its absolute error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub value: f64,
    pub slack: f64,
}

impl Interval {
    pub(crate) fn exact(value: f64) -> Self {
        Self { value, slack: 0.0 }
    }
}

/// The scalars of one lane's value, in order.
pub type LaneValue = smallvec::SmallVec<[Scalar; 1]>;

impl<T: Into<u128>> From<T> for Scalar {
    fn from(bits: T) -> Self {
        Self { bits: bits.into(), tolerance: Tolerance::None }
    }
}

impl Scalar {
    pub(crate) const UNDEFINED: Self = Self { bits: 0, tolerance: Tolerance::Undefined };

    /// A pointer to an object that the compiler places.
    pub(crate) fn hidden(address: u64) -> Self {
        Self { bits: address.into(), tolerance: Tolerance::Hidden }
    }

    pub(crate) fn maybe(bits: Option<impl Into<u128>>) -> Self {
        bits.map_or(Self::UNDEFINED, Self::from)
    }

    /// The bits, if they are exact.
    pub fn exact(self) -> Option<u128> {
        (self.tolerance == Tolerance::None).then_some(self.bits)
    }

    pub(crate) fn word(self) -> Option<u32> {
        self.exact().map(|bits| bits as u32)
    }

    /// The scalar as a float with its error bound, which allows for a flushed denormal. `None` if
    /// it is undefined or of another format.
    pub(crate) fn number(self, format: FloatFormat) -> Option<Interval> {
        let value = format.value(self.bits);
        let flushed = if value.abs() < format.least_normal() { value.abs() } else { 0.0 };
        match self.tolerance {
            Tolerance::None => Some(Interval { value, slack: flushed }),
            Tolerance::QuietNan(own) if own == format => Some(Interval::exact(value)),
            Tolerance::Near(own, 0.0) if own == format && value == 0.0 => {
                Some(Interval { value, slack: EITHER_ZERO })
            }
            Tolerance::Near(own, slack) if own == format => {
                Some(Interval { value, slack: slack + flushed })
            }
            _ => None,
        }
    }

    /// The float nearest to `value`, which may be off by `slack`.
    pub(crate) fn float(format: FloatFormat, value: f64, slack: f64) -> Self {
        let bits = format.encode(value);
        let rounded = format.value(bits);
        let flushed = if value.abs() < format.least_normal() { rounded.abs() } else { 0.0 };
        let tolerance = match slack + flushed {
            0.0 if !rounded.is_nan() => Tolerance::None,
            0.0 => Tolerance::Near(format, 0.0),
            slack if format.value(format.encode(value.abs() + slack)).is_finite() => {
                Tolerance::Near(format, slack + format.ulp(value.abs() + slack))
            }
            _ => Tolerance::Undefined,
        };
        Self { bits, tolerance }
    }

    /// Whether `bits` is a correct result for this scalar.
    pub fn allows(self, bits: u128) -> bool {
        match self.tolerance {
            Tolerance::None => self.bits == bits,
            Tolerance::Near(format, slack) => {
                let (expected, actual) = (format.value(self.bits), format.value(bits));
                expected == actual
                    || expected.is_nan() && actual.is_nan()
                    || (expected - actual).abs() <= slack
            }
            Tolerance::QuietNan(format) => format.is_quiet_nan(bits),
            Tolerance::LowBits(count) => (self.bits ^ bits) & ones(count) == 0,
            Tolerance::Hidden | Tolerance::Undefined => true,
        }
    }
}

/// Reinterprets elements of `from` bits as elements of `to` bits, little-endian. A partial last
/// element is padded with zeros.
pub(crate) fn regroup(elements: &[Scalar], from: u32, to: u32) -> LaneValue {
    if from == to || from == 0 || to == 0 {
        return elements.into();
    }
    let element = |index: u32| {
        let (start, mut bits) = (index * to, 0);
        for at in start / from..(start + to).div_ceil(from).min(elements.len() as u32) {
            let part = elements[at as usize].exact()?;
            bits |= if at * from >= start {
                part << (at * from - start)
            } else {
                part >> (start - at * from)
            };
        }
        Some(bits & ones(to))
    };
    (0..(elements.len() as u32 * from).div_ceil(to))
        .map(|index| Scalar::maybe(element(index)))
        .collect()
}

impl Type {
    /// A value as 32-bit words, packed tightly.
    pub fn to_words(&self, value: &[Scalar]) -> LaneValue {
        regroup(value, self.bits(), 32)
    }

    /// The inverse of [`to_words`](Self::to_words).
    pub fn of_words(&self, words: &[Scalar]) -> LaneValue {
        let mut value = regroup(words, 32, self.bits());
        value.resize(self.count(), Scalar::UNDEFINED);
        value
    }
}
