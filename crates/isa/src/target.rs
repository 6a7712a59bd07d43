//! Chips, their generations and wave sizes.

use std::fmt;
use std::str::FromStr;

/// A family of chips with the same instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    /// Vega: gfx900.
    Gfx9,
    /// RDNA2: gfx1030.
    Gfx10,
    /// RDNA3: gfx1100.
    Gfx11,
    /// RDNA4: gfx1200.
    Gfx12,
}

impl Generation {
    /// Every generation, oldest first.
    pub const ALL: [Self; 4] = [Self::Gfx9, Self::Gfx10, Self::Gfx11, Self::Gfx12];

    /// The chips that run exactly this generation's instructions. The first names the generation.
    pub fn chips(self) -> &'static [&'static str] {
        match self {
            Self::Gfx9 => &["gfx900", "gfx902", "gfx909", "gfx90c"],
            Self::Gfx10 => {
                &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]
            }
            Self::Gfx11 => &["gfx1100", "gfx1101", "gfx1102", "gfx1103"],
            Self::Gfx12 => &["gfx1200", "gfx1201"],
        }
    }

    /// The wave size used when nothing names one.
    pub fn default_wave_size(self) -> WaveSize {
        if self == Self::Gfx9 { WaveSize::W64 } else { WaveSize::W32 }
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.chips()[0])
    }
}

/// A chip name outside the four generations.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a supported chip; use gfx900, gfx1030, gfx1100, gfx1200 \
     or a chip with the same instructions"
)]
pub struct UnknownChip(pub String);

impl FromStr for Generation {
    type Err = UnknownChip;

    fn from_str(name: &str) -> Result<Self, UnknownChip> {
        Self::ALL
            .into_iter()
            .find(|generation| generation.chips().iter().any(|c| c.eq_ignore_ascii_case(name)))
            .ok_or_else(|| UnknownChip(name.to_owned()))
    }
}

/// The number of lanes in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WaveSize {
    /// 32 lanes.
    W32,
    /// 64 lanes.
    W64,
}

impl WaveSize {
    /// The size with this many lanes, if there is one.
    pub fn from_lanes(lanes: u32) -> Option<Self> {
        match lanes {
            32 => Some(Self::W32),
            64 => Some(Self::W64),
            _ => None,
        }
    }

    /// 32 or 64.
    #[inline]
    pub fn lanes(self) -> usize {
        32 * usize::from(self.mask_dwords())
    }

    /// How many SGPRs hold one lane mask.
    #[inline]
    pub fn mask_dwords(self) -> u8 {
        match self {
            Self::W32 => 1,
            Self::W64 => 2,
        }
    }
}

/// What it takes to read an instruction: a generation and a wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The instruction set.
    pub generation: Generation,
    /// Decides the width of lane-mask operands.
    pub wave_size: WaveSize,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} wave{}", self.generation, self.wave_size.lanes())
    }
}
