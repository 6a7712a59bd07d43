//! The order of texels within a block, as look-up tables.

use std::fmt;
use std::sync::OnceLock;

use super::equations::EQUATIONS;
use super::sample_equations::SAMPLE_EQUATIONS;
use super::tiling::AddrConfig;

/// How many values of a coordinate the equations tell apart: none reads a bit above bit 9.
const PERIOD: usize = 1024;

/// The axis of a sample's number, after x, y and z.
pub(super) const SAMPLE_AXIS: usize = 3;

/// Every address bit is an XOR of coordinate bits, so an offset is the XOR of what x, y, z and the
/// sample each contribute. This holds the contribution of every value on each axis.
#[derive(PartialEq, Eq)]
pub(super) struct SwizzlePattern([[u32; PERIOD]; 4]);

/// For each texel size, the pattern once a surface has needed it.
type Patterns = [OnceLock<Box<SwizzlePattern>>; 5];

static PATTERNS: [Patterns; EQUATIONS.len()] =
    [const { [const { OnceLock::new() }; 5] }; EQUATIONS.len()];

static SAMPLE_PATTERNS: [[Patterns; 3]; SAMPLE_EQUATIONS.len()] =
    [const { [const { [const { OnceLock::new() }; 5] }; 3] }; SAMPLE_EQUATIONS.len()];

impl SwizzlePattern {
    /// The pattern of a mode for texels of `1 << texel_bits` bytes, if the chip has one.
    pub(super) fn find(
        config: AddrConfig,
        mode: u8,
        is_thick: bool,
        texel_bits: u32,
    ) -> Option<&'static Self> {
        let (equations, patterns) = EQUATIONS.iter().zip(&PATTERNS).find(|(equations, _)| {
            equations.is_thick == is_thick && equations.modes.contains(&(config, mode))
        })?;
        Self::cached(equations.lines, patterns, texel_bits)
    }

    /// The same for a surface with `1 << sample_bits` samples, which must be several.
    pub(super) fn find_multisampled(
        config: AddrConfig,
        mode: u8,
        sample_bits: u32,
        texel_bits: u32,
    ) -> Option<&'static Self> {
        let mut families = SAMPLE_EQUATIONS.iter().zip(&SAMPLE_PATTERNS);
        let (equations, patterns) =
            families.find(|(equations, _)| equations.modes.contains(&(config, mode)))?;
        let index = sample_bits as usize - 1;
        Self::cached(equations.lines.get(index)?, &patterns[index], texel_bits)
    }

    fn cached(
        lines: &[&str],
        patterns: &'static Patterns,
        texel_bits: u32,
    ) -> Option<&'static Self> {
        let line = lines.get(texel_bits as usize)?;
        Some(patterns[texel_bits as usize].get_or_init(|| Self::parse(line, texel_bits)))
    }

    fn parse(line: &str, texel_bits: u32) -> Box<Self> {
        let mut pattern = Box::new(Self([[0; PERIOD]; 4]));
        for (equation, address_bit) in line.split(' ').zip(texel_bits..) {
            for term in equation.split('^') {
                let &[axis, digit] = term.as_bytes() else { unreachable!("a term is like `x3`") };
                let axis = if axis == b's' { SAMPLE_AXIS } else { usize::from(axis - b'x') };
                for (value, offset) in (0..).zip(&mut pattern.0[axis]) {
                    *offset ^= (value >> (digit - b'0') & 1) << address_bit;
                }
            }
        }
        pattern
    }

    /// What one coordinate contributes to the byte offset. Bits above the block's size remain.
    #[inline(always)]
    pub(super) fn contribution(&self, axis: usize, coordinate: u32) -> u32 {
        self.0[axis][coordinate as usize % PERIOD]
    }
}

impl fmt::Debug for SwizzlePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SwizzlePattern").finish_non_exhaustive()
    }
}
