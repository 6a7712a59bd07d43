//! The contents of a wave's scratch.

use quadwave_device::{BufferDescriptor, RangeCheck};
use quadwave_isa::Target;

/// What scratch holds until something is stored.
pub const UNWRITTEN_SCRATCH: u32 = 0xcdcd_cdcd;
/// How many words of each lane a page holds.
const PAGE_WORDS: usize = 16;

type Page = [[u32; 64]; PAGE_WORDS];

/// The scratch of all lanes, interleaved by word. Pages are allocated when first written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    pages: Vec<Option<Box<Page>>>,
}

impl Scratch {
    pub(crate) fn clear(&mut self) {
        self.pages.clear();
    }

    /// One lane's word with this index.
    #[inline]
    pub(crate) fn word(&self, index: usize, lane: usize) -> u32 {
        match self.pages.get(index / PAGE_WORDS) {
            Some(Some(page)) => page[index % PAGE_WORDS][lane],
            _ => UNWRITTEN_SCRATCH,
        }
    }

    /// Every lane's word with this index.
    #[inline]
    pub(crate) fn row_mut(&mut self, index: usize) -> &mut [u32; 64] {
        let number = index / PAGE_WORDS;
        if number >= self.pages.len() {
            self.pages.resize(number + 1, None);
        }
        &mut self.pages[number].get_or_insert_with(unwritten_page)[index % PAGE_WORDS]
    }
}

#[cold]
fn unwritten_page() -> Box<Page> {
    Box::new([[UNWRITTEN_SCRATCH; 64]; PAGE_WORDS])
}

/// The buffer descriptor through which gfx9 and gfx10 shaders address scratch, for a wave offset of
/// zero.
pub fn scratch_descriptor(target: Target) -> [u32; 4] {
    let descriptor = BufferDescriptor {
        swizzle: Some(4),
        index_stride: target.wave_size.lanes() as u32,
        add_lane: true,
        range_check: RangeCheck::Bytes,
        ..BufferDescriptor::raw(target.chip(), 0, u32::MAX)
    };
    descriptor.encode().expect("every field fits")
}
