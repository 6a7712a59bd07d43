//! Chips, their generations and wave sizes.

use std::fmt;
use std::str::FromStr;

use crate::chip::features::Chip;
use crate::chip::generation::Generation;
use crate::chip::rows::UnknownChip;

impl Generation {
    /// Every generation, oldest first.
    pub const ALL: [Self; 4] = [Self::Gfx9, Self::Gfx10, Self::Gfx11, Self::Gfx12];

    /// The first chip of the generation. This is going away: hold a chip instead.
    #[inline]
    pub fn chip(self) -> &'static Chip {
        Chip::ALL[self as usize]
    }

    /// The wave size used when nothing names one.
    pub fn default_wave_size(self) -> WaveSize {
        if self == Self::Gfx9 { WaveSize::W64 } else { WaveSize::W32 }
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.chip().name)
    }
}

impl From<Generation> for &'static Chip {
    fn from(generation: Generation) -> Self {
        generation.chip()
    }
}

impl Chip {
    /// The wave size used when nothing names one.
    pub fn default_wave_size(&self) -> WaveSize {
        if self.has_wave32 { WaveSize::W32 } else { WaveSize::W64 }
    }
}

impl FromStr for Generation {
    type Err = UnknownChip;

    fn from_str(name: &str) -> Result<Self, UnknownChip> {
        Chip::named(name).map(|chip| chip.generation)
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

impl Target {
    /// Code for `chip` with waves of this size.
    pub fn new(chip: &'static Chip, wave_size: WaveSize) -> Self {
        Self { generation: chip.generation, wave_size }
    }

    /// The chip.
    #[inline]
    pub fn chip(self) -> &'static Chip {
        self.generation.chip()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} wave{}", self.generation, self.wave_size.lanes())
    }
}
