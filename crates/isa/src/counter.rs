//! The counters of unfinished memory operations.

use crate::Chip;
use crate::chip::generation::Generation;

/// A counter of unfinished operations, named as gfx12 names it. Earlier chips merge some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Counter {
    /// `loadcnt` or `vmcnt`. Before gfx12 it counts samples too, and on gfx9 stores.
    Load,
    /// `storecnt` or `vscnt`, from gfx10.
    Store,
    /// `samplecnt`, on gfx12.
    Sample,
    /// `bvhcnt`, on gfx12.
    Bvh,
    /// `dscnt` or `lgkmcnt`. Before gfx12 it counts scalar loads and messages too.
    Lds,
    /// `kmcnt`, on gfx12.
    Scalar,
    /// `expcnt`.
    Export,
}

impl Counter {
    /// Every counter, in the order of `counter as usize`.
    pub const ALL: [Self; 7] =
        [Self::Load, Self::Store, Self::Sample, Self::Bvh, Self::Lds, Self::Scalar, Self::Export];

    /// The counter that does this one's work on `chip`.
    pub fn on(self, chip: &'static Chip) -> Self {
        match self {
            Self::Sample | Self::Bvh if !chip.has_extended_wait_counts => Self::Load,
            Self::Scalar if !chip.has_extended_wait_counts => Self::Lds,
            Self::Store if !chip.has_vscnt => Self::Load,
            _ => self,
        }
    }

    /// The assembler's name for the counter.
    pub fn name(self, chip: &'static Chip) -> &'static str {
        match (self.on(chip), chip.has_extended_wait_counts) {
            (Self::Load, false) => "vmcnt",
            (Self::Store, false) => "vscnt",
            (Self::Lds, false) => "lgkmcnt",
            (Self::Load, _) => "loadcnt",
            (Self::Store, _) => "storecnt",
            (Self::Sample, _) => "samplecnt",
            (Self::Bvh, _) => "bvhcnt",
            (Self::Lds, _) => "dscnt",
            (Self::Scalar, _) => "kmcnt",
            (Self::Export, _) => "expcnt",
        }
    }

    /// The counter's largest value. A wait for this count waits for nothing.
    pub fn maximum(self, chip: &'static Chip) -> u8 {
        match (self.on(chip), chip.generation) {
            (Self::Export | Self::Bvh, _) => 7,
            (Self::Lds, Generation::Gfx9) => 15,
            (Self::Scalar, _) => 31,
            _ => 63,
        }
    }
}
