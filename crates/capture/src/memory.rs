//! The memory of one captured launch: what it starts from, what it lacks, and what it should leave.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use quadwave_memory::{
    ADDRESS_MASK, AddressSpace, Contents, PAGE_BYTES, Snapshot, TrackedSpace, View,
};
use quadwave_report::Error;

use crate::format::{Digest, Launch, PageId, TouchedPage};
use crate::reader::Capture;

/// The largest access of one lane or one scalar load, in bytes.
const LARGEST_ACCESS: u64 = 64;

pub(crate) struct CapturedMemory {
    /// Pages that the capture lacks are zero here.
    pub snapshot: Snapshot,
    contents: HashMap<PageId, Contents>,
    buffers: Vec<BufferPages>,
    /// By each mapping's address, an index into `buffers`.
    buffer_at: BTreeMap<u64, usize>,
    /// Ranges that cover the mappings that the capture lacks, each as its address and size.
    left_out: Vec<(u64, u64)>,
}

struct BufferPages {
    /// At least one.
    views: Vec<View>,
    /// In ascending order.
    pages: Vec<TouchedPage>,
}

impl BufferPages {
    fn has(&self, index: usize) -> bool {
        self.pages.binary_search_by_key(&index, |page| page.index as usize).is_ok()
    }
}

impl CapturedMemory {
    pub(crate) fn load(capture: &Capture, launch: &Launch) -> Result<Self, Error> {
        let touched = launch.buffers.iter().flat_map(|buffer| buffer.touched_pages());
        let contents = capture.pages(touched.map(|page| page.id).collect())?;
        let (mut snapshot, mut buffers, mut buffer_at) =
            (Snapshot::default(), Vec::new(), BTreeMap::new());
        for buffer in &launch.buffers {
            let pages = Vec::from_iter(buffer.touched_pages());
            let is_sound = pages.is_sorted_by(|earlier, later| earlier.index < later.index)
                && pages.last().is_none_or(|last| last.offset() < buffer.size);
            if !is_sound || buffer.mappings.is_empty() {
                return Err(
                    capture.damaged("a buffer has no mapping, or its pages are out of place")
                );
            }
            let piece = |page: &TouchedPage| {
                let bytes = clipped(contents.get(&page.id)?, buffer.size - page.offset());
                Some((page.offset(), bytes))
            };
            let views = Vec::from_iter(buffer.mappings.iter().map(View::from));
            let added = snapshot.add_shared(
                buffer.size,
                pages.iter().filter_map(piece).collect(),
                views.clone(),
            );
            added.map_err(|cause| capture.damaged(cause))?;
            let addresses = buffer.mappings.iter().map(|mapping| mapping.address & ADDRESS_MASK);
            buffer_at.extend(addresses.map(|address| (address, buffers.len())));
            buffers.push(BufferPages { views, pages });
        }
        for &(address, size) in &launch.sparse {
            let added = snapshot.add_sparse("a sparse range".into(), address, size);
            added.map_err(|cause| capture.damaged(cause))?;
        }
        Ok(Self { snapshot, contents, buffers, buffer_at, left_out: launch.left_out.clone() })
    }

    /// Whether the live process may have had memory in this range, which the capture lacks.
    pub(crate) fn is_left_out(&self, address: u64, size: u64) -> bool {
        let start = address & ADDRESS_MASK;
        let overlaps = |&(other, length): &(u64, u64)| {
            other < start + size && start < other.saturating_add(length)
        };
        self.left_out.iter().any(overlaps)
    }

    /// Whether an access that finds no mapping in a replay might have found one live.
    pub(crate) fn may_have_been_mapped(&self, address: u64) -> bool {
        self.is_left_out(address, LARGEST_ACCESS)
    }

    /// The address of a page that a run has touched, and that the capture lacks.
    pub(crate) fn first_lacking(&self, tracked: &TrackedSpace) -> Option<u64> {
        tracked.used().iter().find_map(|storage| {
            let buffer = &self.buffers[*self.buffer_at.get(&storage.views[0].address)?];
            let lacking = storage.pages().find(|page| !buffer.has(page.index))?;
            storage.views.iter().find_map(|view| Some(view.addresses_of_page(lacking.index)?.start))
        })
    }

    /// The captured bytes from an address on, up to `most` or to the first page that is lacking.
    pub(crate) fn bytes_from(&self, address: u64, most: usize) -> Vec<u8> {
        let (memory, mut bytes) = (self.snapshot.instantiate(), Vec::new());
        let tracked = TrackedSpace::new(&memory);
        while bytes.len() < most {
            let next = address.wrapping_add(bytes.len() as u64);
            let Some((region, offset)) = tracked.memory().find(next) else { break };
            let mut page = vec![
                0;
                (PAGE_BYTES - next as usize % PAGE_BYTES)
                    .min(region.size() as usize - offset)
            ];
            region.read(offset, &mut page);
            if self.first_lacking(&tracked).is_some() {
                break;
            }
            bytes.extend(page);
        }
        bytes
    }

    /// The addresses of the pages that the live launch wrote, with neighbours joined.
    pub(crate) fn written(&self) -> Vec<Range<u64>> {
        let mut ranges = Vec::new();
        for BufferPages { views, pages } in &self.buffers {
            let addresses = |page: &TouchedPage| {
                views.iter().find_map(|view| view.addresses_of_page(page.index as usize))
            };
            ranges.extend(pages.iter().filter(|page| page.is_written).filter_map(addresses));
        }
        ranges.dedup_by(|next, joined| {
            let is_adjacent = joined.end == next.start;
            if is_adjacent {
                joined.end = next.end;
            }
            is_adjacent
        });
        ranges
    }

    /// Whether a replay has left every captured page as the live launch did, whose written pages
    /// had the digest `written`.
    pub(crate) fn is_as_live(&self, memory: &AddressSpace, written: u64) -> bool {
        let mut digest = Digest::default();
        for BufferPages { views, pages } in &self.buffers {
            let storage = memory.find(views[0].address).and_then(|(region, _)| region.storage());
            let Some(storage) = storage else { return false };
            for page in pages {
                let now = storage.page(page.index as usize);
                let is_unchanged = || match self.contents.get(&page.id) {
                    Some(Contents::Bytes(before)) => {
                        before[..] == *bytemuck::cast_slice::<_, u8>(&now)
                    }
                    _ => now.iter().all(|&word| word == 0),
                };
                if page.is_written {
                    digest.add(&now);
                } else if !is_unchanged() {
                    return false;
                }
            }
        }
        digest.0 == written
    }
}

/// A page's contents, cut to the bytes that are left of its buffer.
fn clipped(page: &Contents, room: u64) -> Contents {
    if room >= page.size() {
        page.clone()
    } else {
        page.to_bytes()[..room as usize].to_vec().into()
    }
}
