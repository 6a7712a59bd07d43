//! The counters of unfinished memory operations.

use crate::Generation;

/// A counter of unfinished operations, named as gfx12 names it. Earlier generations merge some.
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

    /// The counter that does this one's work on `generation`.
    pub fn on(self, generation: impl Into<Generation>) -> Self {
        let generation = generation.into();
        match (self, generation) {
            (_, Generation::Gfx12) => self,
            (Self::Sample | Self::Bvh, _) | (Self::Store, Generation::Gfx9) => Self::Load,
            (Self::Scalar, _) => Self::Lds,
            _ => self,
        }
    }

    /// The assembler's name for it.
    pub fn name(self, generation: impl Into<Generation>) -> &'static str {
        let generation = generation.into();
        match (self.on(generation), generation == Generation::Gfx12) {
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

    /// The most that it can count. A wait for this count waits for nothing.
    pub fn maximum(self, generation: impl Into<Generation>) -> u8 {
        let generation = generation.into();
        match (self.on(generation), generation) {
            (Self::Export | Self::Bvh, _) => 7,
            (Self::Lds, Generation::Gfx9) => 15,
            (Self::Scalar, _) => 31,
            _ => 63,
        }
    }
}
