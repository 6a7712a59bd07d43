//! Wave sizes, and the pair of a chip and a wave size.

use std::fmt;

use crate::chip::features::Chip;

impl Chip {
    /// The wave size used when nothing names one.
    pub fn default_wave_size(&self) -> WaveSize {
        if self.has_wave32 { WaveSize::W32 } else { WaveSize::W64 }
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

/// What it takes to read an instruction: a chip and a wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    chip: &'static Chip,
    /// Decides the width of lane-mask operands.
    pub wave_size: WaveSize,
}

impl Target {
    /// Code for `chip` with waves of this size.
    pub fn new(chip: &'static Chip, wave_size: WaveSize) -> Self {
        Self { chip, wave_size }
    }

    /// The chip.
    #[inline]
    pub fn chip(self) -> &'static Chip {
        self.chip
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} wave{}", self.chip, self.wave_size.lanes())
    }
}
