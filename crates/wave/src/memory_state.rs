//! The part of a wave's state that only memory instructions use.

use std::sync::Arc;

use quadwave_device::{Image, Sampler, TextureState};

use crate::descriptor_cache::DescriptorCache;
use crate::gds::Gds;
use crate::scratch::Scratch;

/// A wave's scratch, and the descriptors that it has decoded.
#[derive(Clone, Debug, Default)]
pub(crate) struct MemoryState {
    /// The size of scratch, in bytes per lane.
    pub scratch_size: u32,
    /// The hardware registers FLAT_SCRATCH_LO and FLAT_SCRATCH_HI.
    pub flat_scratch: [u32; 2],
    pub scratch: Scratch,
    /// Only the stages before the rasteriser have it.
    pub gds: Option<Arc<Gds>>,
    /// The state under which `images` and `samplers` were decoded.
    pub textures: TextureState,
    pub images: DescriptorCache<8, Option<Arc<Image>>>,
    pub samplers: DescriptorCache<4, Sampler>,
}

impl MemoryState {
    pub(crate) fn reset(&mut self) {
        self.flat_scratch = [0; 2];
        self.scratch.clear();
    }
}
