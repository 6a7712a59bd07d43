//! One process's GPU page tables.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use quadwave_memory::{Access, AddressSpace, MapError};
use rustix::io::{Errno, Result};

use crate::buffer::Buffer;

/// The lower half of the addresses that a process may map. The kernel keeps the first 2 MiB.
pub(crate) const LOW_ADDRESSES: Range<u64> = 2 << 20..1 << 47;
/// The upper half, sign-extended from 48 bits. The kernel keeps the last 2 MiB.
pub(crate) const HIGH_ADDRESSES: Range<u64> = 0xffff_8000_0000_0000..0xffff_ffff_ffe0_0000;

/// The mappings of one open render node. Addresses here have only their 48 significant bits.
#[derive(Default)]
pub(crate) struct Vm {
    /// By first address.
    mappings: BTreeMap<u64, Mapping>,
    /// The same mappings, as the GPU reads them. A change copies the table if a submission holds it.
    space: Arc<AddressSpace>,
    /// How many mappings have been made.
    serial: u64,
}

/// What a range of addresses shows.
#[derive(Clone)]
pub(crate) enum Target {
    Buffer {
        buffer: Arc<Buffer>,
        handle: u32,
        offset: u64,
        access: Access,
    },
    /// The unbound part of a sparse resource.
    Sparse,
}

impl Target {
    fn buffer(&self) -> Option<*const Buffer> {
        match self {
            Self::Buffer { buffer, .. } => Some(Arc::as_ptr(buffer)),
            Self::Sparse => None,
        }
    }
}

#[derive(Clone)]
struct Mapping {
    addresses: Range<u64>,
    target: Target,
    serial: u64,
}

impl Mapping {
    fn add_to(&self, space: &mut AddressSpace) -> std::result::Result<(), MapError> {
        let (address, size) = (self.addresses.start, self.addresses.end - self.addresses.start);
        match self.target {
            Target::Buffer { ref buffer, handle, offset, access } => {
                let bytes = offset..offset + size;
                space.map_pages(&buffer.name(handle), address, &buffer.pages, bytes, access)
            }
            Target::Sparse => space.map_sparse("a sparse range", address, size),
        }
    }

    fn part(&self, addresses: Range<u64>) -> Self {
        let mut part = Self { addresses, ..self.clone() };
        if let Target::Buffer { offset, .. } = &mut part.target {
            *offset += part.addresses.start - self.addresses.start;
        }
        part
    }
}

/// The addresses as one submission sees them.
///
/// Drivers unmap a buffer, and reuse its address, while work that needs it is still queued. The
/// kernel delays such changes until that work has finished. A view has the same effect: it keeps
/// every mapping that existed at submission.
pub(crate) struct View {
    pub space: Arc<AddressSpace>,
    serial: u64,
}

impl Vm {
    pub(crate) fn map(&mut self, addresses: Range<u64>, target: Target) -> Result<()> {
        self.serial += 1;
        let mapping = Mapping { addresses, target, serial: self.serial };
        mapping.add_to(Arc::make_mut(&mut self.space)).map_err(|_| Errno::INVAL)?;
        self.mappings.insert(mapping.addresses.start, mapping);
        Ok(())
    }

    /// Removes the whole mapping of `target`'s buffer that starts at `address`.
    pub(crate) fn unmap(&mut self, address: u64, target: &Target) -> Result<()> {
        let mapping = self.mappings.get(&address);
        let mapping = mapping.filter(|mapping| mapping.target.buffer() == target.buffer());
        self.clear(mapping.ok_or(Errno::NOENT)?.addresses.clone());
        Ok(())
    }

    /// Removes every mapping of a buffer whose handle is closed.
    pub(crate) fn unmap_buffer(&mut self, buffer: &Buffer) {
        let of_buffer =
            self.mappings.values().filter(|mapping| mapping.target.buffer() == Some(buffer));
        for addresses in Vec::from_iter(of_buffer.map(|mapping| mapping.addresses.clone())) {
            self.clear(addresses);
        }
    }

    /// Unmaps a range. A mapping that straddles an end keeps its rest.
    pub(crate) fn clear(&mut self, Range { start, end }: Range<u64>) {
        let below_end = self.mappings.range(..end).rev().map(|(_, mapping)| mapping);
        let touched = below_end.take_while(|mapping| mapping.addresses.end > start).cloned();
        for mapping in Vec::from_iter(touched) {
            self.mappings.remove(&mapping.addresses.start);
            for rest in [mapping.addresses.start..start, end..mapping.addresses.end] {
                if !rest.is_empty() {
                    self.mappings.insert(rest.start, mapping.part(rest));
                }
            }
        }
        Arc::make_mut(&mut self.space).unmap(start, end - start);
    }

    pub(crate) fn view(&self) -> View {
        View { space: Arc::clone(&self.space), serial: self.serial }
    }

    /// Adds the mappings that were made after `view`, where it has nothing. A program may bind a
    /// new buffer while its submission waits.
    pub(crate) fn extend(&self, view: &mut View) {
        if view.serial == self.serial {
            return;
        }
        for mapping in self.mappings.values().filter(|mapping| mapping.serial > view.serial) {
            // The only possible error is an overlap, and then the older mapping must stay.
            let _ = mapping.add_to(Arc::make_mut(&mut view.space));
        }
        view.serial = self.serial;
    }
}
