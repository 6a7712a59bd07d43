//! Evaluating Vulkan's blend equations.

use std::ops::Range;

use crate::job::blend::{Blend, BlendEquation, BlendFactor, BlendOp};

/// One colour for each lane of a wave, channel by channel.
pub(super) type ColorRows = [[f32; 64]; 4];

/// Everything that a blend may read.
pub(super) struct Operands<'a> {
    pub sources: [&'a ColorRows; 2],
    pub destination: &'a ColorRows,
    pub constants: [f32; 4],
    /// The lanes to blend.
    pub lanes: Range<usize>,
    /// The range that each factor is limited to before any "one minus", for a fixed-point target.
    pub clamp: Option<(f32, f32)>,
}

/// A set of channels of one pixel's operands, with a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Channels {
    pub sources: [u8; 2],
    pub destination: u8,
}

const ALPHA: usize = 3;

impl Blend {
    /// Whether it reads the second source, which the export for target 1 then supplies.
    pub fn is_dual_source(&self) -> bool {
        (0..4).any(|channel| self.reads(channel).sources[1] != 0)
    }

    /// Blends the operands' lanes into `result`.
    pub(super) fn apply(&self, operands: &Operands, result: &mut ColorRows) {
        for (channel, row) in result.iter_mut().enumerate() {
            let equation = if channel == ALPHA { self.alpha } else { self.color };
            equation.apply(operands, channel, &mut row[operands.lanes.clone()]);
        }
    }

    /// The operands that one channel of the result depends on.
    pub(super) fn reads(&self, channel: usize) -> Channels {
        use BlendFactor::*;
        let equation = if channel == ALPHA { self.alpha } else { self.color };
        let (own, alpha) = (1 << channel, 1 << ALPHA);
        if matches!(equation.op, BlendOp::Min | BlendOp::Max) {
            return Channels { sources: [own, 0], destination: own };
        }
        let unless_zero = |factor| if factor == Zero { 0 } else { own };
        let mut reads = Channels {
            sources: [unless_zero(equation.src), 0],
            destination: unless_zero(equation.dst),
        };
        for factor in [equation.src, equation.dst] {
            match factor {
                SrcColor | OneMinusSrcColor => reads.sources[0] |= own,
                SrcAlpha | OneMinusSrcAlpha => reads.sources[0] |= alpha,
                Src1Color | OneMinusSrc1Color => reads.sources[1] |= own,
                Src1Alpha | OneMinusSrc1Alpha => reads.sources[1] |= alpha,
                DstColor | OneMinusDstColor => reads.destination |= own,
                DstAlpha | OneMinusDstAlpha => reads.destination |= alpha,
                SrcAlphaSaturate if channel != ALPHA => {
                    reads.sources[0] |= alpha;
                    reads.destination |= alpha;
                }
                _ => {}
            }
        }
        reads
    }
}

impl Channels {
    pub(super) fn overlaps(self, other: Self) -> bool {
        self.sources[0] & other.sources[0]
            | self.sources[1] & other.sources[1]
            | self.destination & other.destination
            != 0
    }
}

impl BlendEquation {
    fn apply(self, operands: &Operands, channel: usize, result: &mut [f32]) {
        let source = &operands.sources[0][channel][operands.lanes.clone()];
        let destination = &operands.destination[channel][operands.lanes.clone()];
        let mut weighted = [0.0; 64];
        let other = if matches!(self.op, BlendOp::Min | BlendOp::Max) {
            result.copy_from_slice(source);
            destination
        } else {
            let weighted = &mut weighted[..result.len()];
            self.src.weigh(source, operands, channel, result);
            self.dst.weigh(destination, operands, channel, weighted);
            weighted
        };
        match self.op {
            BlendOp::Add => update(result, other, |s, d| s + d),
            BlendOp::Subtract => update(result, other, |s, d| s - d),
            BlendOp::ReverseSubtract => update(result, other, |s, d| d - s),
            // Spelled out, because the host's `min` and `max` leave the sign of zero open.
            BlendOp::Min => update(result, other, |s, d| if s < d || d.is_nan() { s } else { d }),
            BlendOp::Max => update(result, other, |s, d| if s > d || d.is_nan() { s } else { d }),
        }
    }
}

impl BlendFactor {
    /// Sets `result` to one channel of `color` times this factor.
    fn weigh(self, color: &[f32], operands: &Operands, channel: usize, result: &mut [f32]) {
        use BlendFactor::*;
        let Operands { sources: [source, source1], destination, constants, .. } = *operands;
        let lanes = || operands.lanes.clone();
        match self {
            // A colour with no weight drops out, even if it is infinite or undefined.
            Zero => return result.fill(0.0),
            One => result.fill(1.0),
            SrcColor | OneMinusSrcColor => result.copy_from_slice(&source[channel][lanes()]),
            SrcAlpha | OneMinusSrcAlpha => result.copy_from_slice(&source[ALPHA][lanes()]),
            Src1Color | OneMinusSrc1Color => result.copy_from_slice(&source1[channel][lanes()]),
            Src1Alpha | OneMinusSrc1Alpha => result.copy_from_slice(&source1[ALPHA][lanes()]),
            DstColor | OneMinusDstColor => result.copy_from_slice(&destination[channel][lanes()]),
            DstAlpha | OneMinusDstAlpha => result.copy_from_slice(&destination[ALPHA][lanes()]),
            ConstantColor | OneMinusConstantColor => result.fill(constants[channel]),
            ConstantAlpha | OneMinusConstantAlpha => result.fill(constants[ALPHA]),
            SrcAlphaSaturate if channel == ALPHA => result.fill(1.0),
            SrcAlphaSaturate => {
                result.copy_from_slice(&source[ALPHA][lanes()]);
                update(result, &destination[ALPHA][lanes()], |s, d| s.min(1.0 - d));
            }
        }
        if let Some((low, high)) = operands.clamp {
            result.iter_mut().for_each(|weight| *weight = weight.max(low).min(high));
        }
        // Cards do not clamp the difference, so on a signed target it reaches 2.
        if self.is_one_minus() {
            update(result, color, |weight, c| c * (1.0 - weight));
        } else {
            update(result, color, |weight, c| c * weight);
        }
    }

    fn is_one_minus(self) -> bool {
        use BlendFactor::*;
        matches!(self, OneMinusSrcColor | OneMinusSrcAlpha | OneMinusSrc1Color | OneMinusSrc1Alpha)
            || matches!(self, OneMinusDstColor | OneMinusDstAlpha)
            || matches!(self, OneMinusConstantColor | OneMinusConstantAlpha)
    }
}

/// Combines each value with the matching one of `others`, in place.
#[inline(always)]
fn update(values: &mut [f32], others: &[f32], combine: impl Fn(f32, f32) -> f32) {
    for (value, &other) in values.iter_mut().zip(others) {
        *value = combine(*value, other);
    }
}
