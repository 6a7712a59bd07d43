//! The memory of a picture.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::Error;

/// The size of the host's large pages.
const LARGE_PAGE: usize = 2 << 20;

/// Zero bytes that cost nothing until they are touched.
#[derive(Debug)]
pub(super) struct Pages {
    map: MmapMut,
    length: usize,
}

impl Pages {
    pub(super) fn new(length: usize) -> Result<Self, Error> {
        let is_large = length >= 2 * LARGE_PAGE;
        let mapped = if is_large { length.next_multiple_of(LARGE_PAGE) } else { length };
        let map = MmapMut::map_anon(mapped).map_err(|_| {
            Error::Invalid(format!("out of memory: the host refused {length} bytes for a picture"))
        })?;
        // Faults on small pages take an eighth of a frame's time. A host may ignore the advice.
        #[cfg(target_os = "linux")]
        let _ = is_large.then(|| map.advise(memmap2::Advice::HugePage));
        Ok(Self { map, length })
    }
}

impl PartialEq for Pages {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Pages {}

impl Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map[..self.length]
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.map[..self.length]
    }
}
