//! Finds out which regions and pages of an address space some work needs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::page_log::{AccessedPage, PageLog};
use crate::pages::Pages;
use crate::region::Region;
use crate::snapshot::View;
use crate::space::AddressSpace;

/// The same memory as another address space's, with a log of the accesses that are made through it.
pub struct TrackedSpace {
    space: AddressSpace,
}

/// A storage in which tracked work looked up an address.
pub struct UsedStorage<'a> {
    /// The regions through which it did, by address. Several may show the same bytes.
    pub views: Vec<View>,
    log: &'a PageLog,
}

impl UsedStorage<'_> {
    /// The storage's length in bytes.
    pub fn size(&self) -> u64 {
        self.log.pages.size()
    }

    /// The pages that were read or written, in ascending order.
    pub fn pages(&self) -> impl Iterator<Item = AccessedPage<'_>> {
        self.log.accessed()
    }
}

impl TrackedSpace {
    /// Starts with an empty log. Writes reach `memory`.
    pub fn new(memory: &AddressSpace) -> Self {
        let mut logs = HashMap::new();
        let mut log_of = |pages: Pages| {
            let log = logs.entry(pages.identity()).or_insert_with(|| Arc::new(PageLog::new(pages)));
            Arc::clone(log)
        };
        let regions = memory.regions().iter().map(|region| region.logged(&mut log_of));
        Self { space: memory.with_regions(regions.collect()) }
    }

    /// The address space to work in.
    pub fn memory(&self) -> &AddressSpace {
        &self.space
    }

    /// Logs a read of the bytes at `address`, if one region holds them all.
    pub fn note_read(&self, address: u64, size: usize) {
        if let Ok((region, offset)) = self.space.readable(address, size)
            && let Some(cells) = region.logged_cells()
        {
            cells.to_read(offset, size);
        }
    }

    /// The storages that were used so far, by the address of their first view.
    pub fn used(&self) -> Vec<UsedStorage<'_>> {
        let (mut used, mut indices) = (Vec::new(), HashMap::new());
        let logged = |region| Some((region, Region::logged_cells(region)?));
        for (region, cells) in self.space.regions().iter().filter_map(logged) {
            if !cells.is_used.load(Relaxed) {
                continue;
            }
            let index = *indices.entry(Arc::as_ptr(&cells.log)).or_insert_with(|| {
                used.push(UsedStorage { views: Vec::new(), log: &cells.log });
                used.len() - 1
            });
            used[index].views.push(View {
                name: region.name().to_owned(),
                address: region.address(),
                offset: cells.offset as u64,
                size: region.size(),
                access: region.access(),
            });
        }
        used
    }
}
