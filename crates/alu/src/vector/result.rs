//! What happens to a result before it is written.

use quadwave_isa::{Destination, Generation, Part, UnusedBits};

use super::Row;
use super::definition::{Kind, Value};
use super::source::extent;
use crate::Mode;
use crate::float::{Float, Half, arithmetic, order};

/// The output modifier and the clamp of a float result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scaling {
    kind: Kind,
    /// The power of two that the output modifier multiplies by.
    power: i64,
    clamp: bool,
}

impl Scaling {
    /// `None` if it would change nothing.
    pub(super) fn new(kind: Kind, output_modifier: u8, clamp: bool) -> Option<Self> {
        let power = [0, 1, 2, -1][usize::from(output_modifier % 4)];
        let is_float = matches!(kind, Kind::F16 | Kind::F32 | Kind::F64);
        (is_float && power != 0 || (is_float || kind == Kind::Pair) && clamp).then_some(Self {
            kind,
            power,
            clamp,
        })
    }

    pub(super) fn apply(&self, mode: Mode, value: &mut [Row; 2]) {
        match self.kind {
            Kind::F16 => self.scale::<Half>(mode, value),
            Kind::F32 => self.scale::<f32>(mode, value),
            Kind::F64 => self.scale::<f64>(mode, value),
            _ => update(value, |pair: [Half; 2]| pair.map(|x| order::saturate(mode, x))),
        }
    }

    fn scale<F: Float + Value>(&self, mode: Mode, value: &mut [Row; 2]) {
        if self.power != 0 && !mode.has(Mode::IEEE) && !F::keeps_output_denormals(mode) {
            let factor = F::FORMAT.one().wrapping_add_signed(self.power << F::FORMAT.fraction_bits);
            update(value, |x: F| {
                let scaled = arithmetic::mul(mode, x, F::with_bits(factor));
                if scaled.is_zero() { F::with_bits(0) } else { scaled }
            });
        }
        if self.clamp {
            update(value, |x: F| order::saturate(mode, x));
        }
    }
}

#[inline]
fn update<T: Value>([low, high]: &mut [Row; 2], function: impl Fn(T) -> T) {
    for (low, high) in low.iter_mut().zip(high) {
        let bits = function(T::from_words(*low, *high)).to_bits();
        *low = bits as u32;
        if T::KIND == Kind::F64 {
            *high = (bits >> 32) as u32;
        }
    }
}

/// Puts a result into a part of its register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub(super) part: Part,
    pub(super) unused: UnusedBits,
}

impl Placement {
    /// `None` if the result fills the register.
    pub(super) fn new(
        mnemonic: &str,
        destination: Destination,
        kind: Kind,
        generation: Generation,
    ) -> Option<Self> {
        let part = destination.part;
        if let Some(unused) = destination.unused {
            return (part != Part::Whole).then_some(Self { part, unused });
        }
        let part = match kind {
            Kind::Bits16 | Kind::F16 if part == Part::Word1 || mnemonic.contains("mixhi") => {
                Part::Word1
            }
            Kind::Bits16 | Kind::F16 if keeps_upper_half(mnemonic, generation) => Part::Word0,
            _ => return None,
        };
        Some(Self { part, unused: UnusedBits::Preserve })
    }

    pub(super) fn apply(&self, value: &mut Row, old: &Row) {
        let (first, width) = extent(self.part);
        let field = u32::MAX >> (32 - width) << first;
        let kept = if self.unused == UnusedBits::Preserve { !field } else { 0 };
        let written = if self.unused == UnusedBits::SignExtend { u32::MAX } else { field };
        for (value, old) in value.iter_mut().zip(old) {
            let extended = (*value << (32 - width)).cast_signed() >> (32 - width);
            *value = extended.cast_unsigned() << first & written | old & kept;
        }
    }
}

/// Whether a 16-bit result in the lower half leaves the upper half alone, rather than clearing it.
fn keeps_upper_half(mnemonic: &str, generation: Generation) -> bool {
    const KEPT_ON_GFX9: [&str; 9] = [
        "v_mad",
        "v_mac",
        "v_fma",
        "v_div",
        "v_min3",
        "v_max3",
        "v_med3",
        "v_add_i16",
        "v_sub_i16",
    ];
    match generation {
        Generation::Gfx9 => {
            !mnemonic.contains("legacy") && KEPT_ON_GFX9.iter().any(|&p| mnemonic.starts_with(p))
                || mnemonic == "v_interp_p2_f16"
        }
        Generation::Gfx10 => mnemonic != "v_sat_pk_u8_i16",
        _ => !mnemonic.starts_with("v_s_"),
    }
}
