//! Buffers and their GPU addresses.

use std::sync::{Arc, Mutex};

use quadwave_memory::{ADDRESS_MASK, Access};
use rustix::io::{Errno, Result};

use super::call::{Call, Deadline, zero_extended};
use crate::buffer::{Buffer, PAGE_SIZE};
use crate::client::Client;
use crate::fence::Fence;
use crate::file::Object;
use crate::notifier::lock;
use crate::uapi::{self, BoList, GemCreate, GemMetadata, GemOp, GemVa, GemWaitIdle, PrimeHandle};
use crate::vm::{HIGH_ADDRESSES, LOW_ADDRESSES, Target};

pub(super) fn create(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: GemCreate = call.input();
    if request.size == 0
        || request.domains & !uapi::DOMAINS_ALL != 0
        || request.flags & uapi::CREATE_ENCRYPTED != 0
    {
        return Err(Errno::INVAL);
    }
    let buffer = call.device.memory.allocate(request)?;
    let handle = lock(client).add_buffer(Arc::new(buffer));
    call.output([handle, 0])
}

pub(super) fn close(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    lock(client).close_buffer(call.input())
}

pub(super) fn mmap_offset(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let buffer = lock(client).buffer(call.input())?;
    if buffer.has_flag(uapi::CREATE_NO_CPU_ACCESS) {
        return Err(Errno::PERM);
    }
    call.output(buffer.offset)
}

pub(super) fn metadata(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: GemMetadata = call.input();
    let buffer = lock(client).buffer(request.handle)?;
    match request.operation {
        uapi::METADATA_SET
            if request.metadata.size as usize <= size_of_val(&request.metadata.words) =>
        {
            lock(&buffer.state).metadata = request.metadata;
            Ok(())
        }
        uapi::METADATA_GET => {
            let metadata = lock(&buffer.state).metadata;
            call.output(GemMetadata { metadata, ..request })
        }
        _ => Err(Errno::INVAL),
    }
}

pub(super) fn wait_idle(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: GemWaitIdle = call.input();
    let buffer = lock(client).buffer(request.handle)?;
    let mut pending_work = lock(&buffer.state).pending_work.clone();
    // Such a buffer takes part in every submission without being listed.
    if buffer.has_flag(uapi::CREATE_VM_ALWAYS_VALID) {
        pending_work.merge(&lock(client).pending_work);
    }
    let is_busy = !call.wait_for(&pending_work, Deadline::of_amdgpu(request.deadline))?;
    call.output([u32::from(is_busy), buffer.request.domains as u32])
}

pub(super) fn operation(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: GemOp = call.input();
    let buffer = lock(client).buffer(request.handle)?;
    match request.operation {
        uapi::GEM_OP_GET_CREATE_INFO => {
            let info = GemCreate { size: buffer.pages.size(), ..buffer.request };
            call.caller.write(request.value, bytemuck::bytes_of(&info))
        }
        // The placement is a hint, and both heaps are the same memory.
        uapi::GEM_OP_SET_PLACEMENT => Ok(()),
        _ => Err(Errno::INVAL),
    }
}

/// Changes take effect at once for later submissions, and earlier ones keep their view.
pub(super) fn change_mapping(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: GemVa = call.input();
    let GemVa { address, offset, size, flags, .. } = request;
    let end = address.checked_add(size).ok_or(Errno::INVAL)?;
    let is_valid = [LOW_ADDRESSES, HIGH_ADDRESSES]
        .iter()
        .any(|half| half.contains(&address) && end <= half.end)
        && (address | offset | size).is_multiple_of(PAGE_SIZE)
        && (size > 0 || request.operation == uapi::VA_UNMAP)
        && flags & !uapi::PAGE_FLAGS_ALL == 0;
    if !is_valid {
        return Err(Errno::INVAL);
    }
    let addresses = address & ADDRESS_MASK..(address & ADDRESS_MASK) + size;

    for handle in call.read_array(request.input_syncobjs, request.input_syncobj_count.into())? {
        let fence = lock(client).syncobj(handle)?.fence(0).ok_or(Errno::INVAL)?;
        call.wait_for(&fence, Deadline::NEVER)?;
    }
    let mut client = lock(client);
    let timeline =
        (request.timeline_syncobj != 0).then(|| client.syncobj(request.timeline_syncobj));
    let timeline = timeline.transpose()?;
    match request.operation {
        uapi::VA_CLEAR => client.vm.clear(addresses),
        uapi::VA_UNMAP => {
            let target = mapping_target(&client, GemVa { offset: 0, size: 0, ..request })?;
            client.vm.unmap(addresses.start, &target)?;
        }
        uapi::VA_MAP | uapi::VA_REPLACE => {
            let target = mapping_target(&client, request)?;
            if request.operation == uapi::VA_REPLACE {
                client.vm.clear(addresses.clone());
            }
            client.vm.map(addresses, target)?;
        }
        _ => return Err(Errno::INVAL),
    }
    if let Some(timeline) = timeline {
        timeline.add(request.timeline_point, Fence::default());
        call.device.scheduler.fences.notify();
    }
    Ok(())
}

fn mapping_target(client: &Client, request: GemVa) -> Result<Target> {
    let GemVa { handle, flags, offset, size, .. } = request;
    if flags & uapi::PAGE_PRT != 0 {
        return Ok(Target::Sparse);
    }
    let buffer = client.buffer(handle)?;
    // Even a buffer of GDS or OA, which is on the chip, gets an address from RADV.
    if offset.checked_add(size).is_none_or(|end| end > buffer.pages.size()) {
        return Err(Errno::INVAL);
    }
    let access =
        if flags & uapi::PAGE_WRITEABLE != 0 { Access::ReadWrite } else { Access::ReadOnly };
    Ok(Target::Buffer { buffer, handle, offset, access })
}

/// Every address space keeps its identity here, so there is nothing to reserve.
pub(super) fn reserve_vmid(call: &mut Call) -> Result<()> {
    match call.input() {
        uapi::VM_RESERVE_VMID | uapi::VM_UNRESERVE_VMID => Ok(()),
        _ => Err(Errno::INVAL),
    }
}

pub(super) fn buffer_list(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: BoList = call.input();
    let handle = match request.operation {
        uapi::BO_LIST_CREATE => {
            let buffers = listed_buffers(call, client, request)?;
            lock(client).buffer_lists.insert(buffers)
        }
        uapi::BO_LIST_UPDATE => {
            let buffers = listed_buffers(call, client, request)?;
            *lock(client).buffer_lists.get_mut(request.list)? = buffers;
            request.list
        }
        uapi::BO_LIST_DESTROY => lock(client).buffer_lists.remove(request.list).map(|_| 0)?,
        _ => return Err(Errno::INVAL),
    };
    call.output([handle, 0])
}

/// Each entry of a list begins with a handle.
pub(super) fn listed_buffers(
    call: &mut Call,
    client: &Mutex<Client>,
    list: BoList,
) -> Result<Vec<Arc<Buffer>>> {
    let bytes =
        call.read_array::<u8>(list.entries, u64::from(list.count) * u64::from(list.entry_size))?;
    let client = lock(client);
    bytes
        .chunks(list.entry_size.max(1) as usize)
        .map(|entry| client.buffer(zero_extended(entry)))
        .collect()
}

pub(super) fn export(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: PrimeHandle = call.input();
    let buffer = lock(client).buffer(request.handle)?;
    if buffer.has_flag(uapi::CREATE_VM_ALWAYS_VALID) || buffer.host.is_some() {
        return Err(Errno::PERM);
    }
    let descriptor = call.install(Object::DmaBuf(buffer))?;
    call.output(PrimeHandle { descriptor, ..request })
}

pub(super) fn import(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: PrimeHandle = call.input();
    let Object::DmaBuf(buffer) = call.caller.file(request.descriptor)?.0 else {
        return Err(Errno::INVAL);
    };
    let handle = lock(client).add_buffer(buffer);
    call.output(handle)
}
