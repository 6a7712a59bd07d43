//! Evaluating Vulkan's blend equations.

use std::array::from_fn;

use crate::job::blend::{Blend, BlendEquation, BlendFactor, BlendOp};

/// The colours of a quad's four pixels.
pub(super) type QuadColors = [[f32; 4]; 4];

/// Everything that a blend of one quad may read.
pub(super) struct Operands {
    pub sources: [QuadColors; 2],
    pub destination: QuadColors,
    pub constants: [f32; 4],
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

    /// The blended colours. With `clamp`, each factor is first limited to that range.
    pub(super) fn apply(&self, operands: &Operands, clamp: Option<(f32, f32)>) -> QuadColors {
        let mut result = self.color.apply(operands, clamp, false);
        let saturates = [self.alpha.src, self.alpha.dst].contains(&BlendFactor::SrcAlphaSaturate);
        if self.alpha != self.color || saturates {
            let alpha = self.alpha.apply(operands, clamp, true);
            for (pixel, alpha) in result.iter_mut().zip(alpha) {
                pixel[ALPHA] = alpha[ALPHA];
            }
        }
        result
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
    #[inline]
    fn apply(self, operands: &Operands, clamp: Option<(f32, f32)>, for_alpha: bool) -> QuadColors {
        let (source, destination) = (operands.sources[0], operands.destination);
        let weigh = |color, factor: BlendFactor| {
            // A colour with no weight drops out, even if it is infinite or undefined.
            if factor == BlendFactor::Zero {
                return [[0.0; 4]; 4];
            }
            let weights = factor.weights(operands, for_alpha);
            match clamp {
                Some((low, high)) => zip(color, weights, |c, w| c * w.max(low).min(high)),
                None => zip(color, weights, |c, w| c * w),
            }
        };
        let terms = || (weigh(source, self.src), weigh(destination, self.dst));
        match self.op {
            BlendOp::Add | BlendOp::Subtract | BlendOp::ReverseSubtract => {
                let (source, destination) = terms();
                match self.op {
                    BlendOp::Add => zip(source, destination, |s, d| s + d),
                    BlendOp::Subtract => zip(source, destination, |s, d| s - d),
                    _ => zip(source, destination, |s, d| d - s),
                }
            }
            // Spelled out, because the host's `min` and `max` leave the sign of zero open.
            BlendOp::Min => {
                zip(source, destination, |s, d| if s < d || d.is_nan() { s } else { d })
            }
            BlendOp::Max => {
                zip(source, destination, |s, d| if s > d || d.is_nan() { s } else { d })
            }
        }
    }
}

impl BlendFactor {
    #[inline]
    fn weights(self, operands: &Operands, for_alpha: bool) -> QuadColors {
        use BlendFactor::*;
        let Operands { sources: [source, source1], destination, constants } = *operands;
        let alpha = |colors: QuadColors| colors.map(|pixel| [pixel[ALPHA]; 4]);
        let one_minus = |colors: QuadColors| zip([[1.0; 4]; 4], colors, |one, c| one - c);
        match self {
            Zero => [[0.0; 4]; 4],
            One => [[1.0; 4]; 4],
            SrcColor => source,
            OneMinusSrcColor => one_minus(source),
            DstColor => destination,
            OneMinusDstColor => one_minus(destination),
            SrcAlpha => alpha(source),
            OneMinusSrcAlpha => one_minus(alpha(source)),
            DstAlpha => alpha(destination),
            OneMinusDstAlpha => one_minus(alpha(destination)),
            ConstantColor => [constants; 4],
            OneMinusConstantColor => one_minus([constants; 4]),
            ConstantAlpha => alpha([constants; 4]),
            OneMinusConstantAlpha => one_minus(alpha([constants; 4])),
            SrcAlphaSaturate if for_alpha => [[1.0; 4]; 4],
            SrcAlphaSaturate => zip(alpha(source), one_minus(alpha(destination)), f32::min),
            Src1Color => source1,
            OneMinusSrc1Color => one_minus(source1),
            Src1Alpha => alpha(source1),
            OneMinusSrc1Alpha => one_minus(alpha(source1)),
        }
    }
}

#[inline(always)]
fn zip(a: QuadColors, b: QuadColors, combine: impl Fn(f32, f32) -> f32) -> QuadColors {
    from_fn(|pixel| from_fn(|channel| combine(a[pixel][channel], b[pixel][channel])))
}
