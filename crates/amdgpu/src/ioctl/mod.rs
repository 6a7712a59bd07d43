//! Hands each ioctl to its handler.

mod call;
mod fence_files;
mod gem;
mod host_memory;
mod info;
mod queues;
mod submit;
mod syncobjs;

use std::sync::{Arc, Mutex};

use rustix::io::{Errno, Result};

use self::call::Call;
use crate::caller::Caller;
use crate::client::Client;
use crate::device::Device;
use crate::file::{GpuFile, Object};
use crate::uapi::command;

pub(crate) fn answer(
    device: &Device,
    file: &GpuFile,
    number: u32,
    address: u64,
    caller: &mut dyn Caller,
) -> Result<()> {
    let call = &mut Call::begin(device, caller, number, address)?;
    match (&file.0, number as u16) {
        (Object::Node(client), command) => answer_node(call, client, command),
        (Object::SyncFile(fence), command::SYNC_FILE_MERGE) => fence_files::merge(call, fence),
        (Object::SyncFile(fence), command::SYNC_FILE_INFO) => fence_files::describe(call, fence),
        (Object::DmaBuf(buffer), command::DMA_BUF_SYNC) => {
            fence_files::begin_cpu_access(call, buffer)
        }
        (Object::DmaBuf(buffer), command::DMA_BUF_EXPORT_SYNC_FILE) => {
            fence_files::export(call, buffer)
        }
        (Object::DmaBuf(buffer), command::DMA_BUF_IMPORT_SYNC_FILE) => {
            fence_files::import(call, buffer)
        }
        _ => Err(Errno::NOTTY),
    }
}

fn answer_node(call: &mut Call, client: &Arc<Mutex<Client>>, command: u16) -> Result<()> {
    match command {
        command::VERSION => info::version(call),
        command::GET_CAP => info::capability(call),
        command::INFO => info::query(call),
        // The name appears only in the kernel's own logs.
        command::SET_CLIENT_NAME => Ok(()),

        command::GEM_CREATE => gem::create(call, client),
        command::GEM_USERPTR => host_memory::import(call, client),
        command::GEM_CLOSE => gem::close(call, client),
        command::GEM_MMAP => gem::mmap_offset(call, client),
        command::GEM_METADATA => gem::metadata(call, client),
        command::GEM_WAIT_IDLE => gem::wait_idle(call, client),
        command::GEM_OP => gem::operation(call, client),
        command::GEM_VA => gem::change_mapping(call, client),
        command::VM => gem::reserve_vmid(call),
        command::BO_LIST => gem::buffer_list(call, client),
        command::PRIME_HANDLE_TO_FD => gem::export(call, client),
        command::PRIME_FD_TO_HANDLE => gem::import(call, client),

        command::CTX => queues::context(call, client),
        command::CS => submit::submit(call, client),
        command::WAIT_CS => queues::wait(call, client),
        command::WAIT_FENCES => queues::wait_several(call, client),
        command::FENCE_TO_HANDLE => queues::export_fence(call, client),

        command::SYNCOBJ_CREATE => syncobjs::create(call, client),
        command::SYNCOBJ_DESTROY => syncobjs::destroy(call, client),
        command::SYNCOBJ_HANDLE_TO_FD => syncobjs::export(call, client),
        command::SYNCOBJ_FD_TO_HANDLE => syncobjs::import(call, client),
        command::SYNCOBJ_WAIT => syncobjs::wait_binary(call, client),
        command::SYNCOBJ_TIMELINE_WAIT => syncobjs::wait_timeline(call, client),
        command::SYNCOBJ_RESET => syncobjs::reset(call, client),
        command::SYNCOBJ_SIGNAL => syncobjs::signal_binary(call, client),
        command::SYNCOBJ_TIMELINE_SIGNAL => syncobjs::signal_timeline(call, client),
        command::SYNCOBJ_QUERY => syncobjs::query(call, client),
        command::SYNCOBJ_TRANSFER => syncobjs::transfer(call, client),

        command::USERQ => Err(call.device.unsupported("user-mode queues (USERQ)")),
        command::SYNCOBJ_EVENTFD => Err(call.device.unsupported("SYNCOBJ_EVENTFD")),
        // The rest need a primary node, or a newer kernel than the version that is reported.
        _ if command.to_be_bytes()[0] == b'd' => Err(Errno::INVAL),
        _ => Err(Errno::NOTTY),
    }
}
