//! Reads the texels of one sample from memory.

use std::cell::{OnceCell, RefCell};

use quadwave_memory::{AddressSpace, Fault, Region};

use super::view::Image;
use crate::descriptor::image::ImageDescriptor;
use crate::format::encoding::DecodedBlock;
use crate::surface::plane::read_texel;

/// Reads texels that lie inside an image. A fault is kept for [`finish`](Self::finish), so that
/// filters need no error paths.
pub(super) struct TexelReader<'a> {
    image: &'a Image,
    memory: &'a AddressSpace,
    /// The region that holds the whole image and the image's offset in it. `None` if each texel
    /// must be looked up, as those of a sparse image are.
    storage: Option<(&'a Region, usize)>,
    first_fault: OnceCell<Fault>,
    /// The block that was decoded last, and its offset. A filter's texels often share one.
    last_block: RefCell<Option<(u64, DecodedBlock)>>,
}

impl<'a> TexelReader<'a> {
    /// A packed image must be mapped as a whole. A driver's faults only at a texel that is read.
    #[inline]
    pub(super) fn new(image: &'a Image, memory: &'a AddressSpace) -> Result<Self, Fault> {
        let storage = match image.storage(memory) {
            Err(fault) if image.is_packed() => return Err(fault),
            storage => storage.ok(),
        };
        Ok(Self { image, memory, storage, first_fault: OnceCell::new(), last_block: None.into() })
    }

    /// A texel's bits in the descriptor's format.
    #[inline]
    pub(super) fn texel(&self, level: u32, at: [u32; 3]) -> u128 {
        let offset = self.image.offset(level, at);
        if self.image.descriptor.encoding.has_blocks() {
            return self.block_texel(offset, at);
        }
        self.stored(offset)
    }

    fn block_texel(&self, offset: u64, at: [u32; 3]) -> u128 {
        let ImageDescriptor { encoding, format, .. } = self.image.descriptor;
        let mut last_block = self.last_block.borrow_mut();
        let (_, texels) = match &mut *last_block {
            Some(block) if block.0 == offset => block,
            other => other.insert((offset, encoding.decode(format, self.stored(offset)))),
        };
        texels[self.image.index_in_block(at)].into()
    }

    #[inline]
    fn stored(&self, offset: u64) -> u128 {
        let Some((region, start)) = self.storage else { return self.look_up(offset) };
        read_texel(region, start + offset as usize, self.image.stored_bytes)
    }

    #[cold]
    fn look_up(&self, offset: u64) -> u128 {
        self.image.read(self.memory, self.image.layout.base + offset).unwrap_or_else(|fault| {
            self.first_fault.get_or_init(|| fault);
            0
        })
    }

    /// Reports the first read that faulted.
    #[inline]
    pub(super) fn finish(&self) -> Result<(), Fault> {
        self.first_fault.get().cloned().map_or(Ok(()), Err)
    }
}
