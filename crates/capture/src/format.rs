//! Format 1 of a capture file. Later releases must read it, so a change needs a new number.
//!
//! | Part | Holds |
//! |---|---|
//! | Header | [`MAGIC`], and the format's number in 4 bytes |
//! | Blocks | zlib streams: of [`BLOCK_PAGES`] pages, or of [`Launch`]es one after another |
//! | Index | A zlib stream of the [`Index`] |
//! | Trailer | The index's offset in 8 bytes, and the CRC-32 of all earlier bytes in 4 |
//!
//! Numbers are little-endian. Records are MessagePack, with a struct as an array of its fields.

use quadwave_memory::{Access, PAGE_BYTES, Page, View};
use quadwave_pm4::{self as pm4, DrawRequest, IndexRange};
use quadwave_report::words::mebibytes;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::limits;

/// As in PNG, the bytes that a transfer as text would change.
pub(crate) const MAGIC: [u8; 8] = *b"\x89QWC\r\n\x1a\n";
pub(crate) const FORMAT: u32 = 1;
pub(crate) const HEADER_BYTES: u64 = 12;
pub(crate) const TRAILER_BYTES: u64 = 12;

/// Pages in each block but the last.
pub(crate) const BLOCK_PAGES: usize = 64;

/// Names a page's contents. Stored pages count from 1, in the order of their blocks.
pub(crate) type PageId = u32;
/// A page of zeros, which is not stored.
pub(crate) const ZERO_PAGE: PageId = 0;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    /// Such as `gfx1100`.
    pub chip: String,
    pub page_blocks: Vec<Block>,
    pub launch_blocks: Vec<Block>,
    /// By rising number.
    pub launches: Vec<IndexEntry>,
}

/// Where a zlib stream lies in the file.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Block {
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct IndexEntry {
    pub number: u64,
    pub is_draw: bool,
    pub waves: u64,
    /// The launch's record is in this block of launches, at this offset after decompression.
    pub block: u32,
    pub offset: u32,
}

/// Everything that one launch depends on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Launch {
    /// The byte address and value of each register that is not zero.
    pub registers: Vec<(u32, u32)>,
    pub request: Request,
    /// The shader clock at its start.
    pub clock: u64,
    /// The most instructions that a wave was allowed.
    pub budget: u64,
    pub ending: Ending,
    /// The buffers in which it looked up an address.
    pub buffers: Vec<Buffer>,
    /// The address and size of each unbound range of a sparse resource.
    pub sparse: Vec<(u64, u64)>,
    /// Ranges that cover the process's other mappings, each as its address and size.
    pub left_out: Vec<(u64, u64)>,
}

/// The operands of a launch's packet.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Request {
    /// `indices` has the address of the first index, and how many lie there.
    Draw {
        vertices: u32,
        instances: u32,
        indices: Option<(u64, u32)>,
    },
    Dispatch([u32; 3]),
}

/// How the live launch ended.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    /// Holds the [`Digest`] of the pages that it wrote, as it left them.
    Finished(u64),
    Faulted,
    /// It was unsupported, ran out of its budget or was cancelled.
    Unfinished,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Buffer {
    /// In bytes.
    pub size: u64,
    /// At least one.
    pub mappings: Vec<Mapping>,
    /// The touched pages in ascending order.
    pub pages: Vec<PageStep>,
}

/// Addresses that show part of a buffer.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mapping {
    pub name: String,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub is_writable: bool,
}

/// A [`TouchedPage`] as its difference from the one before, which compresses well.
#[derive(Serialize, Deserialize)]
pub(crate) struct PageStep {
    index: u32,
    id: i32,
    is_written: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct TouchedPage {
    /// Its place in its buffer.
    pub index: u32,
    /// Its contents before the launch.
    pub id: PageId,
    pub is_written: bool,
}

impl TouchedPage {
    pub(crate) fn step_from(self, last: Self) -> PageStep {
        let id = self.id.wrapping_sub(last.id).cast_signed();
        PageStep { index: self.index.wrapping_sub(last.index), id, is_written: self.is_written }
    }

    /// In bytes, from the start of its buffer.
    pub(crate) fn offset(self) -> u64 {
        u64::from(self.index) * PAGE_BYTES as u64
    }
}

impl Buffer {
    pub(crate) fn touched_pages(&self) -> impl Iterator<Item = TouchedPage> {
        self.pages.iter().scan(TouchedPage::default(), |page, step| {
            page.index = page.index.wrapping_add(step.index);
            page.id = page.id.wrapping_add_signed(step.id);
            page.is_written = step.is_written;
            Some(*page)
        })
    }
}

impl Launch {
    /// Says which limit the launch is past, as a clause that follows its name.
    pub(crate) fn check_limits(&self) -> Result<(), String> {
        let sum = |of: fn(&Buffer) -> u64| self.buffers.iter().map(of).fold(0, u64::saturating_add);
        let ranges = (self.sparse.len() + self.left_out.len()) as u64;
        if sum(|buffer| buffer.pages.len() as u64) > limits::LAUNCH_PAGES as u64 {
            let limit = mebibytes((limits::LAUNCH_PAGES * PAGE_BYTES) as u64);
            Err(format!("touches more than the limit of {limit}"))
        } else if sum(|buffer| buffer.mappings.len() as u64) + ranges
            > limits::LAUNCH_MAPPINGS as u64
        {
            Err(format!("uses more than the limit of {} mappings", limits::LAUNCH_MAPPINGS))
        } else if sum(|buffer| buffer.size) > limits::LAUNCH_BUFFER_BYTES {
            let limit = mebibytes(limits::LAUNCH_BUFFER_BYTES);
            Err(format!("uses buffers of more than the limit of {limit}"))
        } else {
            Ok(())
        }
    }
}

/// A hash of pages: XXH3 of each, with the hash so far as its seed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digest(pub u64);

impl Digest {
    pub(crate) fn add(&mut self, page: &Page) {
        self.0 = XxHash3_64::oneshot_with_seed(self.0, bytemuck::cast_slice(page));
    }
}

impl From<pm4::Request> for Request {
    fn from(request: pm4::Request) -> Self {
        match request {
            pm4::Request::Draw(DrawRequest { vertices, instances, indices }) => {
                let indices = indices.map(|IndexRange { address, count }| (address, count));
                Self::Draw { vertices, instances, indices }
            }
            pm4::Request::Dispatch(ends) => Self::Dispatch(ends),
        }
    }
}

impl From<Request> for pm4::Request {
    fn from(request: Request) -> Self {
        match request {
            Request::Draw { vertices, instances, indices } => {
                let indices = indices.map(|(address, count)| IndexRange { address, count });
                Self::Draw(DrawRequest { vertices, instances, indices })
            }
            Request::Dispatch(ends) => Self::Dispatch(ends),
        }
    }
}

impl From<View> for Mapping {
    fn from(View { name, address, offset, size, access }: View) -> Self {
        Self { name, address, offset, size, is_writable: access == Access::ReadWrite }
    }
}

impl From<&Mapping> for View {
    fn from(&Mapping { ref name, address, offset, size, is_writable }: &Mapping) -> Self {
        let access = if is_writable { Access::ReadWrite } else { Access::ReadOnly };
        Self { name: name.clone(), address, offset, size, access }
    }
}
