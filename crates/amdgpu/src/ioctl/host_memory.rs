//! Buffers that import the program's own memory (GEM_USERPTR).
//!
//! The simulator is another process, so such a buffer is a mirror. A submission that lists it copies
//! the program's bytes in, waits for its work, and copies back the bytes that the GPU changed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use rustix::io::{Errno, Result};

use super::call::Call;
use crate::buffer::{Buffer, HostMemory, PAGE_SIZE};
use crate::caller::Caller;
use crate::client::Client;
use crate::notifier::lock;
use crate::uapi::{self, GemCreate, GemUserptr};

/// How many words are compared and copied back at a time.
const CHUNK_WORDS: usize = 1 << 14;

pub(super) fn import(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request @ GemUserptr { address, size, flags, .. } = call.input();
    if size == 0
        || !(address | size).is_multiple_of(PAGE_SIZE)
        || address.checked_add(size).is_none()
        || flags & !uapi::USERPTR_FLAGS_ALL != 0
    {
        return Err(Errno::INVAL);
    }
    let (domains, is_read_only) = (uapi::DOMAIN_GTT, flags & uapi::USERPTR_READONLY != 0);
    let create = GemCreate { size, alignment: 0, domains, flags: uapi::CREATE_NO_CPU_ACCESS };
    let mut buffer = call.device.memory.allocate(create)?;
    // The kernel refuses a range that is not mapped. Its ends show the usual mistakes.
    for byte in [address, address + size - 1] {
        call.caller.read(byte, &mut [0])?;
    }
    buffer.host = Some(HostMemory { address, is_read_only, in_use: Mutex::default() });
    let handle = lock(client).add_buffer(Arc::new(buffer));
    call.output(GemUserptr { handle, ..request })
}

/// A buffer that holds a copy of the program's memory, for one submission.
pub(super) struct Mirror<'a> {
    buffer: &'a Buffer,
    host: &'a HostMemory,
    /// What was copied in.
    original: Vec<u32>,
    _in_use: MutexGuard<'a, ()>,
}

impl<'a> Mirror<'a> {
    /// Fills those of `listed` that import memory, once no other submission uses them.
    pub(super) fn fill_all(
        listed: &'a [Arc<Buffer>],
        caller: &mut dyn Caller,
    ) -> Result<Vec<Self>> {
        let imports = listed.iter().filter_map(|buffer| Some((&**buffer, buffer.host.as_ref()?)));
        let mut imports = Vec::from_iter(imports);
        // Every submission takes the locks in one order.
        imports.sort_by_key(|(buffer, _)| buffer.offset);
        imports.dedup_by_key(|(buffer, _)| buffer.offset);
        let fill = |(buffer, host): (&'a Buffer, &'a HostMemory)| {
            let (_in_use, words) = (lock(&host.in_use), buffer.pages.words());
            let mut original = vec![0; words.len()];
            caller.read(host.address, bytemuck::cast_slice_mut(&mut original))?;
            words.iter().zip(&original).for_each(|(word, &value)| word.store(value, Relaxed));
            Ok(Self { buffer, host, original, _in_use })
        };
        imports.into_iter().map(fill).collect()
    }

    /// Gives the program the bytes that the GPU changed. It keeps what it has written meanwhile.
    pub(super) fn write_back(self, caller: &mut dyn Caller) -> Result<()> {
        if self.host.is_read_only {
            return Ok(());
        }
        let chunks = self.buffer.pages.words().chunks(CHUNK_WORDS);
        for (index, (words, original)) in chunks.zip(self.original.chunks(CHUNK_WORDS)).enumerate()
        {
            let words = Vec::from_iter(words.iter().map(|word| word.load(Relaxed)));
            if words != original {
                let address = self.host.address + (4 * index * CHUNK_WORDS) as u64;
                merge(
                    bytemuck::cast_slice(&words),
                    bytemuck::cast_slice(original),
                    address,
                    caller,
                )?;
            }
        }
        Ok(())
    }
}

/// Writes the bytes of `new` that differ from `old` to the program's memory at `address`.
fn merge(new: &[u8], old: &[u8], address: u64, caller: &mut dyn Caller) -> Result<()> {
    let changed = (0..new.len()).filter(|&index| new[index] != old[index]);
    let (Some(first), Some(last)) = (changed.clone().next(), changed.clone().next_back()) else {
        return Ok(());
    };
    let (address, mut bytes) = (address + first as u64, vec![0; last + 1 - first]);
    caller.read(address, &mut bytes)?;
    changed.for_each(|index| bytes[index - first] = new[index]);
    caller.write(address, &bytes)
}
