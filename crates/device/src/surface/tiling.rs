//! The families of layout that a surface can have.

/// A value of the GB_ADDR_CONFIG register whose tiling is known. Before gfx12 the address equations
/// depend on its numbers of pipes and packers, so each chip is simulated with one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddrConfig {
    /// 0x444: 16 pipes and 16 packers.
    Gfx1030,
    /// 0x545: 32 pipes and 32 packers.
    Gfx1100,
    /// 0x08200544.
    Gfx1200,
}

/// How a surface's texels are ordered in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiling {
    /// The layout of a scenario's images, which no hardware has. There is no padding, and from the
    /// outside in the order is level, slice, row, texel and sample.
    Packed,
    /// The layout that drivers compute with AMD's addrlib.
    Hardware {
        /// The chip's addressing.
        config: AddrConfig,
        /// SW_MODE, as that chip numbers it. 0 is linear, with padded rows.
        swizzle_mode: u8,
    },
}

/// What a SW_MODE other than linear implies, apart from its address equations.
#[derive(Clone, Copy)]
pub(super) struct ModeInfo {
    /// log2 of a block's size in bytes.
    pub block_bits: u32,
    /// A block spans several slices.
    pub is_thick: bool,
    /// The base address's bits within a block are XORed into every offset.
    pub has_pipe_bank_xor: bool,
    /// A `_Z` mode, whose levels enter the mip tail as those of 4-byte texels would, so that depth
    /// and stencil can share HTILE.
    pub is_depth: bool,
    /// With 2 or 8 samples, a block that is not square is taller than it is wide.
    pub is_tall_with_odd_samples: bool,
}

impl AddrConfig {
    /// The configuration with this register value.
    pub fn from_register(gb_addr_config: u32) -> Option<Self> {
        match gb_addr_config {
            0x444 => Some(Self::Gfx1030),
            0x545 => Some(Self::Gfx1100),
            0x0820_0544 => Some(Self::Gfx1200),
            _ => None,
        }
    }

    /// The multiple of bytes to which the rows of a linear surface are padded.
    pub(super) fn row_alignment(self) -> u64 {
        match self {
            Self::Gfx1030 | Self::Gfx1100 => 256,
            Self::Gfx1200 => 128,
        }
    }

    /// Decodes a SW_MODE other than 0, or gives `None` for a reserved one.
    pub(super) fn mode_info(self, mode: u8, is_3d: bool) -> Option<ModeInfo> {
        let mode = usize::from(mode);
        Some(match self {
            // The modes come in fours, Z, S, D and R, of one block size. From 16 they are the `_T`
            // modes, and from 20 the `_X` modes.
            Self::Gfx1030 | Self::Gfx1100 => ModeInfo {
                block_bits: *[8, 12, 16, 16, 16, 12, 16, 18].get(mode / 4)?,
                is_thick: is_3d && matches!(mode % 4, 1 | 2),
                has_pipe_bank_xor: mode >= 16,
                is_depth: mode % 4 == 0,
                is_tall_with_odd_samples: true,
            },
            // Four 2D modes, then three 3D modes.
            Self::Gfx1200 => ModeInfo {
                block_bits: *[8, 12, 16, 18, 12, 16, 18].get(mode.checked_sub(1)?)?,
                is_thick: mode >= 5,
                has_pipe_bank_xor: true,
                is_depth: false,
                is_tall_with_odd_samples: false,
            },
        })
    }
}
