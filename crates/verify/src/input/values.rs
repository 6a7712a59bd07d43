//! Draws the scalars of arguments and memory.

use std::collections::BTreeMap;

use fastrand::Rng;
use quadwave_ir::{Attributes, FloatFormat, Inputs, Type};

/// How many special values each type has.
const SPECIALS: usize = 36;

/// How one input's values are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Small, round numbers, which keep most of the IR defined and often meet.
    Mild,
    /// The special values in turn, so that every scalar takes each in some input.
    Sweep(usize),
    /// Special values, ties, full mantissas and bit patterns at random.
    Hard,
}

pub(super) struct Values<'a> {
    pub random: Rng,
    pub style: Style,
    /// The lanes are to try as many different values as they can.
    pub is_varied: bool,
    /// No value is large, so that sums over a whole workgroup do not overflow.
    pub is_tame: bool,
    /// The kind of hard value that all scalars take, so that denormals meet denormals.
    focus: Option<u8>,
    inputs: &'a Inputs,
    lanes: usize,
}

impl<'a> Values<'a> {
    /// The source for input `number`.
    pub(super) fn new(inputs: &'a Inputs, lanes: usize, number: u64) -> Self {
        let style = match number % 4 {
            1 if number % 1024 < 4 * SPECIALS as u64 => Style::Sweep(number as usize / 4),
            3 => Style::Hard,
            _ => Style::Mild,
        };
        let is_varied = matches!(number % 16, 5 | 7 | 11);
        let focus = (number % 16 == 3).then_some((number / 16 % 8) as u8);
        let is_tame = matches!(number % 16, 0 | 4 | 6);
        Self { random: Rng::with_seed(number), style, is_varied, is_tame, focus, inputs, lanes }
    }

    /// One scalar for each lane, in a random pattern. `position` tells a sweep's columns apart.
    pub(super) fn column(
        &mut self,
        element: &Type,
        position: usize,
        is_uniform: bool,
    ) -> Vec<u128> {
        let element = match element {
            Type::Int(16) if self.inputs.has_bfloat_matrices => &Type::Float(FloatFormat::Bfloat),
            other => other,
        };
        let (pattern, pair) = (self.random.u8(..8), [(); 2].map(|()| self.scalar(element)));
        let lanes = self.lanes;
        let bits = |lane: usize| match (self.style, pattern) {
            (Style::Sweep(turn), _) if !matches!(element, Type::Pointer(_)) => {
                let lane = if is_uniform { 0 } else { lane };
                special(element, turn + position * (1 + turn / 8 * 2) + lane * (2 * position + 1))
            }
            _ if is_uniform => pair[0],
            (Style::Hard, _) if self.is_varied => self.scalar(element),
            (_, 0) => pair[0],
            (_, 1 | 2) => pair[usize::from(self.random.bool())],
            (_, 3) => pair[usize::from(self.random.u8(..12) == 0)],
            (Style::Mild, 4) if !matches!(element, Type::Pointer(_)) => element
                .float_format()
                .map_or(lane as u128, |format| format.encode(lane as f64 / 8.0 - 1.0)),
            (_, 5 | 6)
                if matches!(element, Type::Int(_)) && !self.is_tame && self.random.u8(..3) == 0 =>
            {
                self.random.u128(..)
            }
            _ => self.scalar(element),
        };
        (0..lanes).map(bits).map(|bits| bits & mask(element)).collect()
    }

    /// The same for an offset or an index. Most are small, and differ between lanes.
    pub(super) fn offsets(&mut self, element: &Type, is_uniform: bool) -> Vec<u128> {
        let (pattern, step) = (self.random.u8(..8), [1, 4, 16, 16, 16, 32][self.random.usize(..6)]);
        let style = self.style;
        if style == Style::Hard && self.random.bool() {
            return self.column(element, 0, is_uniform);
        } else if pattern >= 6 && !is_uniform {
            self.style = Style::Mild;
            let column = self.column(element, 0, false);
            self.style = style;
            return column;
        }
        (0..self.lanes as u128)
            .map(|lane| {
                (step * if is_uniform { u128::from(pattern % 3) } else { lane }) & mask(element)
            })
            .collect()
    }

    /// Replaces the values that the attributes would make poison. Equal values stay equal.
    pub(super) fn conform(&mut self, element: &Type, attributes: &Attributes, values: &mut [u128]) {
        let (mask, mut replacements) = (mask(element), BTreeMap::new());
        for value in values.iter_mut().filter(|value| !attributes.admits(element, (**value).into()))
        {
            let candidate = |_| match self.random.choice(&attributes.ranges) {
                Some(&(low, high)) => {
                    let count = (high.wrapping_sub(low) & mask).max(1);
                    low.wrapping_add(
                        [0, count - 1, self.random.u128(..count)][self.random.usize(..3)],
                    ) & mask
                }
                None if self.random.bool() => {
                    special(element, self.random.usize(..SPECIALS)) & mask
                }
                None => self.scalar(element) & mask,
            };
            let mut admitted =
                (0..32).map(candidate).filter(|&bits| attributes.admits(element, bits.into()));
            *value =
                *replacements.entry(*value).or_insert_with(|| admitted.next().unwrap_or(*value));
        }
    }

    fn scalar(&mut self, element: &Type) -> u128 {
        let is_hard =
            self.style != Style::Mild && (self.focus.is_some() || self.random.u8(..8) > 0);
        match (element, is_hard) {
            (Type::Pointer(0 | 1 | 4), _) => self.address(is_hard),
            (Type::Pointer(3 | 5), true) => {
                [0, u128::MAX, self.random.u128(..1 << 12) * 4][self.random.usize(..3)]
            }
            (_, true) if self.focus.is_none() && self.random.u8(..4) == 0 => {
                special(element, self.random.usize(..SPECIALS))
            }
            (Type::Float(format), true) => self.hard_float(*format),
            (Type::Float(format), false) => self.mild_float(*format),
            (_, true) => self.hard_integer(element.bits()),
            (_, false) => self.mild_integer(),
        }
    }

    /// A global address that memory can be given to, or null. A few differ in only one half.
    fn address(&mut self, is_hard: bool) -> u128 {
        let random = &mut self.random;
        match random.u8(..6) {
            0 if is_hard && self.inputs.tests_pointers => 0,
            1 if is_hard => random.u128(2..4) << 32,
            _ => random.u128(0x6100..0x6104) << 32 | random.u128(..1 << 24) << 8,
        }
    }

    /// Often a constant that the function compares with, or a neighbour of one.
    fn mild_integer(&mut self) -> u128 {
        let random = &mut self.random;
        let (kind, nudge) = (random.u8(..32), [-1, 0, 0, 1][random.usize(..4)]);
        match (random.choice(&self.inputs.integers).filter(|_| kind < 14), kind) {
            (Some(&known), _) => known.wrapping_add(nudge) as u128,
            (_, 14 | 15) if !self.is_tame => random.u128(..),
            (_, 16) => random.i128(-4..0) as u128,
            (_, 17..22) => random.u128(..64),
            _ => random.u128(..6),
        }
    }

    fn mild_float(&mut self, format: FloatFormat) -> u128 {
        let random = &mut self.random;
        let (kind, nudge) = (random.u8(..32), [-1, 0, 0, 1][random.usize(..4)]);
        format.encode(match (random.choice(&self.inputs.floats).filter(|_| kind < 12), kind) {
            (Some(&bits), _) => f64::from_bits(bits) + f64::from(nudge) / 4.0,
            (_, 12) if !self.is_tame => {
                [f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0][random.usize(..4)]
            }
            (_, 13..20) => random.i32(-8..=16).into(),
            _ => f64::from(random.i32(-48..=80)) / 32.0,
        })
    }

    fn hard_integer(&mut self, width: u32) -> u128 {
        let random = &mut self.random;
        let (bit, nudge) = (random.u32(..width.max(1)), random.i128(-1..=1));
        let known =
            random.choice(&self.inputs.other_integers).map(|&known| i128::from(known) as u128);
        let magnitude = match (self.focus.unwrap_or(random.u8(..8)), known) {
            (0, Some(known)) => known.wrapping_add_signed(nudge),
            (0 | 1, _) => (1u128 << bit).wrapping_add_signed(nudge),
            (2, _) => u128::MAX << bit >> random.u32(128 - width.max(1)..128),
            // Halfway between two floats of some format.
            (3, _) => {
                let digits = [8, 11, 24, 53][random.usize(..4)];
                ((random.u128(1 << digits..2 << digits) | 1)
                    << random.u32(..width.saturating_sub(digits).max(1)))
                .wrapping_add_signed(nudge)
            }
            (4 | 5, _) => random.u128(..=u128::MAX >> (127 - bit)),
            _ => random.u128(..),
        };
        if random.u8(..4) == 0 { magnitude.wrapping_neg() } else { magnitude }
    }

    fn hard_float(&mut self, format: FloatFormat) -> u128 {
        let random = &mut self.random;
        let (digits, bias, nudge) = (format.fraction_bits(), format.bias(), random.i128(-1..=1));
        let (kind, mut fraction) =
            (self.focus.unwrap_or(random.u8(..16)), random.u128(..1 << digits));
        if let Some(&known) = random.choice(&self.inputs.floats).filter(|_| kind == 0) {
            return format.encode(f64::from_bits(known)).wrapping_add_signed(nudge);
        }
        let exponent = match kind {
            1 => 0,
            2 => random.i32(0..=2 * bias + 1),
            3 => [1, 2, 2 * bias - 1, 2 * bias, bias / 2, bias + bias / 2][random.usize(..6)],
            // The ranges of integers and of narrower floats.
            4 | 5 => bias + random.i32(0..66),
            6 => bias - [14, 24, 126, 149][random.usize(..4)] + random.i32(-2..2),
            _ => bias + random.i32(-6..7),
        };
        if random.u8(..3) == 0 {
            // Halfway between two values of a narrower format, or two integers, or at any other bit.
            let kept = [7, 10, 23, exponent - bias, random.i32(0..digits)][random.usize(..5)];
            let half = 1 << (digits - 1 - kept.clamp(0, digits - 1));
            fraction =
                (fraction & !(half - 1) | half).wrapping_add_signed(nudge) & ((1 << digits) - 1);
        }
        u128::from(random.bool()) << (format.bits() - 1)
            | (exponent.clamp(0, 2 * bias + 1) as u128) << digits
            | fraction
    }
}

fn mask(element: &Type) -> u128 {
    u128::MAX.unbounded_shr(128 - element.bits())
}

/// A value at which operations on `element` often go wrong. `index` wraps around.
fn special(element: &Type, index: usize) -> u128 {
    let width = element.bits().max(1);
    let sign = 1u128 << (width - 1);
    let Some(format) = element.float_format() else {
        #[rustfmt::skip]
        let all: [u128; SPECIALS] = [
            // 300 makes a long loop, and comes before endless ones have lowered the limit.
            sign, 0, u128::MAX, 300, 1, sign - 1, 2, sign + 1, u128::MAX - 1, sign.wrapping_sub(2), (width - 1).into(), width.into(),
            0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x1_0000, 0x7f_ffff, 0x80_0000, 0xff_ffff, 0x100_0000, 0x100_0001,
            0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 1 << 32, !0x7f, !0x7fff, !0x7f_ffff, !0x7fff_ffff,
            // Just past halfway between two bfloats and two floats, which rounding twice gets wrong.
            0x101_0001, 1 << 60 | 1 << 36 | 1, 1 << 63 | 1 << 39 | 1,
        ];
        return all[index % SPECIALS];
    };
    let (of, normal) = (|value| format.encode(value), 1 << format.fraction_bits());
    let (nan, infinity, one) = (of(f64::NAN), of(f64::INFINITY), of(1.0));
    #[rustfmt::skip]
    let all: [u128; SPECIALS] = [
        nan, 0, sign, infinity, one, sign | infinity, 1, infinity + 1, sign | (normal - 1), normal, sign | one,
        infinity - 1, sign | normal, sign | (infinity - 1), one + 1, one - 1, sign | nan | 5, of(0.5), of(-0.5), of(0.5) - 1,
        of(1.5), of(-2.5), of(normal as f64 + 1.0), of(2f64.powi(31)), of(3e9), of(-(2f64.powi(31))), of(2f64.powi(63)),
        of(65504.0), of(65520.0), of(1.5 / 2f64.powi(24)), of(32768.0), of(255.5),
        // Halfway between two bfloats and two halves, and just past it.
        of(1.0 + 1.0 / 256.0), of(1.0 + 1.0 / 256.0) + 1, of(1.0 + 1.0 / 2048.0), of(1.0 + 1.0 / 2048.0) + 1,
    ];
    all[index % SPECIALS]
}
