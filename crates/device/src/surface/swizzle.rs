//! The order of texels within a block, as look-up tables.

use std::fmt;
use std::sync::OnceLock;

use super::equations::EQUATIONS;
use super::tiling::AddrConfig;

/// How many values of a coordinate the equations tell apart: none reads a bit above bit 9.
const PERIOD: usize = 1024;

/// Every address bit is an XOR of coordinate bits, so an offset is the XOR of what x, y and z each
/// contribute. This holds the contribution of every value on each axis.
#[derive(PartialEq, Eq)]
pub(super) struct SwizzlePattern([[u32; PERIOD]; 3]);

/// For each row of `EQUATIONS` and each texel size, the pattern once a surface has needed it.
static PATTERNS: [[OnceLock<Box<SwizzlePattern>>; 5]; EQUATIONS.len()] =
    [const { [const { OnceLock::new() }; 5] }; EQUATIONS.len()];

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
        let line = equations.lines.get(texel_bits as usize)?;
        Some(patterns[texel_bits as usize].get_or_init(|| Self::parse(line, texel_bits)))
    }

    fn parse(line: &str, texel_bits: u32) -> Box<Self> {
        let mut pattern = Box::new(Self([[0; PERIOD]; 3]));
        for (equation, address_bit) in line.split(' ').zip(texel_bits..) {
            for term in equation.split('^') {
                let &[axis, digit] = term.as_bytes() else { unreachable!("a term is like `x3`") };
                for (value, offset) in (0..).zip(&mut pattern.0[usize::from(axis - b'x')]) {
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
