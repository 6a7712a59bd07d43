//! The descriptor and data operands of an image instruction.

use std::sync::Arc;

use quadwave_device::{Format, Image, ImageDescriptor, ImageKind};
use quadwave_isa::ImageAccess;
use quadwave_memory::AddressSpace;

use crate::caveat::{HitFlag, Inexactness};
use crate::memory::port::LanePort;
use crate::memory::transfer::Channels;
use crate::operand::scalar_slot;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;
use crate::wave::Wave;

const BLOCK_ACCURACY: &str = "the rounding that BC1 to BC5 leave to the decoder";

/// The operands of an image instruction.
#[derive(Clone)]
pub(super) struct ImageOperands {
    pub access: ImageAccess,
    pub channels: Channels,
    /// How many VGPRs hold data, without the status word of TFE or LWE.
    pub words: usize,
    /// The first SGPR of the image descriptor.
    resource: u8,
}

/// Adds the caveat of an instruction that may read block-compressed texels.
pub(super) fn block_caveat(builder: &mut StepBuilder) -> HitFlag {
    builder.caveat(Inexactness::ApproximateDescriptor(BLOCK_ACCURACY))
}

impl ImageOperands {
    pub(super) fn new(access: &ImageAccess) -> BuildResult<Self> {
        let data = access.data.ok_or_else(unsupported_operation)?;
        let has_status = (access.tfe || access.lwe) && data.count > 1;
        Ok(Self {
            access: access.clone(),
            channels: Channels {
                first: data.first,
                mask: access.channel_mask,
                halves: access.d16.then_some(0),
            },
            resource: scalar_slot(Some(access.resource))?,
            words: usize::from(data.count) - usize::from(has_status),
        })
    }

    fn descriptor(&self, wave: &Wave) -> [u32; 8] {
        let mut words: [u32; 8] = wave.sgprs(self.resource);
        if self.access.r128 {
            words[4..].fill(0);
        }
        words
    }

    /// The image that the wave's descriptor describes, or `None` if it is unbound.
    pub(super) fn image(
        &self,
        wave: &mut Wave,
        memory: &AddressSpace,
    ) -> Result<Option<Arc<Image>>, Stop> {
        let (chip, state, words) =
            (wave.target.chip(), wave.memory.textures, self.descriptor(wave));
        let decode = || Image::decode_with(chip, state, &words).map(|image| image.map(Arc::new));
        let image = wave.memory.images.get_or_decode(words, decode).map_err(Stop::unsupported)?;
        if let Some(image) = image {
            self.refuse_unknown_uses(image, memory)?;
        }
        Ok(image.clone())
    }

    fn refuse_unknown_uses(&self, image: &Image, memory: &AddressSpace) -> Result<(), Stop> {
        if self.access.tfe && image.is_sparse(memory) {
            return Err(Stop::unsupported("the residency of sparse images (TFE) is not supported"));
        }
        // RADV selects a slice in this way, though RDNA4 10.5 says that BASE_ARRAY is ignored.
        let descriptor = image.descriptor();
        let is_slice_view = descriptor.is_whole_volume()
            && descriptor.base_layer != 0
            && self.access.dimension != Some(ImageKind::D3);
        if is_slice_view {
            return Err(Stop::unsupported(
                "2D views of a 3D image without UAV3D are not supported",
            ));
        }
        Ok(())
    }

    /// The texel of an unbound image, or `None` if the instruction is ignored.
    pub(super) fn unbound_values(&self, wave: &Wave) -> Option<[u32; 4]> {
        ImageDescriptor::unbound_values(wave.target.chip(), &self.descriptor(wave))
    }

    /// Writes a result. The status word of TFE and LWE is written only on a fault or a warning
    /// (RDNA4 10.1.1), which is why compilers clear it first.
    pub(super) fn put(&self, port: &mut LanePort, values: [u32; 4], format: Format) {
        self.channels.put(port, values, format);
    }

    /// The one channel that a gather or `image_msaa_load` reads.
    pub(super) fn chosen_channel(&self) -> BuildResult<usize> {
        match self.access.channel_mask {
            mask if mask.is_power_of_two() => Ok(mask.trailing_zeros() as usize),
            _ => Err("its `dmask` must choose one channel".to_owned()),
        }
    }

    /// Makes the result four values, for an instruction whose `dmask` chooses a channel instead.
    pub(super) fn with_four_values(mut self) -> Self {
        self.channels.mask = (1 << (self.words << u8::from(self.access.d16)).min(4)) - 1;
        self
    }
}
