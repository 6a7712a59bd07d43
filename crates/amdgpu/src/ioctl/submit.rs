//! The CS ioctl, which queues indirect buffers.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use rustix::io::{Errno, Result};

use super::call::{Call, Deadline, zero_extended};
use super::host_memory::Mirror;
use super::info::MAX_INDIRECT_BUFFERS;
use super::{gem, queues, syncobjs};
use crate::buffer::Buffer;
use crate::client::Client;
use crate::fence::Fence;
use crate::hardware::{IndirectBuffer, Ring};
use crate::notifier::lock;
use crate::scheduler::{Submission, UserFence};
use crate::settings::Incident;
use crate::syncobj::Syncobj;
use crate::uapi::{
    self, Chunk, Cs, Dependency, FenceChunk, FenceName, IbChunk, QueueName, TimelinePoint,
};

/// How many submissions a queue may hold before the next one waits, as in the kernel.
const MAX_QUEUED: u64 = 32;
/// Far more chunks than any driver sends.
const MAX_CHUNKS: u32 = 1024;

const IMPORTED: &str = "the program's memory that it imports";

/// What the chunks of one call ask for.
#[derive(Default)]
struct Request {
    queue: Option<QueueName>,
    indirect_buffers: Vec<IndirectBuffer>,
    listed: Vec<Arc<Buffer>>,
    dependencies: Fence,
    user_fence: Option<UserFence>,
    /// Each sync object that the submission signals, with the point.
    signals: Vec<(Arc<Syncobj>, u64)>,
}

/// Why a call failed, for the program and for the user.
struct Rejection {
    errno: Errno,
    part: &'static str,
}

fn invalid(part: &'static str) -> impl Fn(Errno) -> Rejection {
    move |errno| Rejection { errno, part }
}

pub(super) fn submit(call: &mut Call, client: &Arc<Mutex<Client>>) -> Result<()> {
    let sequence = enqueue(call, client).map_err(|Rejection { errno, part }| {
        // The user has heard of a missing feature or a lost context, and a dead caller is no error.
        if ![Errno::OPNOTSUPP, Errno::CANCELED, Errno::NODEV].contains(&errno) {
            (call.device.settings.on_incident)(Incident::Rejected(format!("{part}: {errno}")));
        }
        errno
    })?;
    call.output(sequence)
}

fn enqueue(call: &mut Call, shared: &Arc<Mutex<Client>>) -> std::result::Result<u64, Rejection> {
    let header: Cs = call.input();
    let mut request = Request::default();
    if header.buffer_list != 0 {
        let listed = lock(shared).buffer_lists.get(header.buffer_list).cloned();
        request.listed = listed.map_err(invalid("its buffer list"))?;
    }
    for chunk in read_chunks(call, header).map_err(invalid("its list of chunks"))? {
        request.add(call, shared, chunk).map_err(invalid(chunk_name(chunk.id)))?;
    }
    let name = request.queue.ok_or(Errno::INVAL).map_err(invalid("it has no indirect buffer"))?;
    let queue = lock(shared).queue(header.context, name).map_err(invalid("its context or ring"))?;
    let has_room =
        queue.completed.fence((queue.submitted.load(SeqCst) + 1).saturating_sub(MAX_QUEUED));
    call.wait_for(&has_room, Deadline::NEVER).map_err(invalid("its queue"))?;
    if queue.is_lost() {
        return Err(Rejection { errno: Errno::CANCELED, part: "its context" });
    }

    let Request { indirect_buffers, listed, mut dependencies, user_fence, signals, .. } = request;
    let mirrors = Mirror::fill_all(&listed, call.caller).map_err(invalid(IMPORTED))?;
    let mut client = lock(shared);
    // Implicit synchronisation: wait for other clients' work on a shared buffer.
    for buffer in listed.iter().filter(|buffer| !buffer.has_flag(uapi::CREATE_EXPLICIT_SYNC)) {
        let state = lock(&buffer.state);
        if state.last_client != Some(client.number) {
            dependencies.merge(&state.pending_work);
        }
    }
    let completed = queue.completed.clone();
    let sequence = call.device.scheduler.submit(Submission {
        queue,
        buffers: indirect_buffers,
        dependencies,
        user_fence,
        view: client.vm.view(),
        client: Arc::downgrade(shared),
    });
    let fence = completed.fence(sequence);
    client.pending_work.merge(&fence);
    for buffer in &listed {
        let mut state = lock(&buffer.state);
        state.pending_work.merge(&fence);
        state.last_client = Some(client.number);
    }
    drop(client);
    // No fence may be seen before the program has its memory back.
    let written_back = mirrors.into_iter().try_for_each(|mirror| {
        call.wait_for(&fence, Deadline::NEVER)?;
        mirror.write_back(call.caller)
    });
    for (syncobj, point) in signals {
        syncobj.add(point, fence.clone());
    }
    call.device.scheduler.fences.notify();
    written_back.map(|()| sequence).map_err(invalid(IMPORTED))
}

/// The header points to an array of pointers to chunks.
fn read_chunks(call: &mut Call, header: Cs) -> Result<Vec<Chunk>> {
    if header.chunk_count > MAX_CHUNKS {
        return Err(Errno::INVAL);
    }
    let pointers: Vec<u64> = call.read_array(header.chunks, header.chunk_count.into())?;
    // Drivers point into one array, which a single copy can fetch.
    let is_array =
        pointers.is_sorted_by(|a, b| b.checked_sub(*a) == Some(size_of::<Chunk>() as u64));
    match pointers.first() {
        Some(&first) if is_array => call.read_array(first, pointers.len() as u64),
        _ => pointers.into_iter().map(|pointer| Ok(call.read_array(pointer, 1)?[0])).collect(),
    }
}

fn chunk_name(id: u32) -> &'static str {
    match id {
        uapi::CHUNK_IB => "an indirect buffer",
        uapi::CHUNK_FENCE => "its user fence",
        uapi::CHUNK_BO_HANDLES => "its buffer list",
        uapi::CHUNK_DEPENDENCIES | uapi::CHUNK_SCHEDULED_DEPENDENCIES => {
            "a fence that it depends on"
        }
        uapi::CHUNK_SYNCOBJ_IN | uapi::CHUNK_TIMELINE_WAIT => "a sync object that it waits for",
        uapi::CHUNK_SYNCOBJ_OUT | uapi::CHUNK_TIMELINE_SIGNAL => "a sync object that it signals",
        _ => "a chunk of unknown kind",
    }
}

/// The whole values in a chunk.
fn entries<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).map(zero_extended)
}

fn only_entry<T: Pod>(bytes: &[u8]) -> Result<T> {
    entries(bytes).next().ok_or(Errno::INVAL)
}

/// The points in a chunk of timeline points, or of binary sync objects' handles.
fn points(chunk: Chunk, bytes: &[u8]) -> Vec<TimelinePoint> {
    match chunk.id {
        uapi::CHUNK_TIMELINE_WAIT | uapi::CHUNK_TIMELINE_SIGNAL => entries(bytes).collect(),
        _ => entries(bytes).map(|handle| TimelinePoint { handle, flags: 0, point: 0 }).collect(),
    }
}

impl Request {
    fn add(&mut self, call: &mut Call, client: &Mutex<Client>, chunk: Chunk) -> Result<()> {
        let bytes = &call.read_array(chunk.data, 4 * u64::from(chunk.words))?;
        match chunk.id {
            uapi::CHUNK_IB => self.add_indirect_buffer(call, only_entry(bytes)?)?,
            uapi::CHUNK_FENCE => {
                let FenceChunk { handle, offset } = only_entry(bytes)?;
                let buffer = lock(client).buffer(handle)?;
                if !offset.is_multiple_of(4) || u64::from(offset) + 8 > buffer.pages.size() {
                    return Err(Errno::INVAL);
                }
                self.user_fence = Some(UserFence { buffer, first_word: offset as usize / 4 });
            }
            uapi::CHUNK_BO_HANDLES => {
                self.listed = gem::listed_buffers(call, client, only_entry(bytes)?)?
            }
            // A scheduled dependency need only have started, which finishing implies.
            uapi::CHUNK_DEPENDENCIES | uapi::CHUNK_SCHEDULED_DEPENDENCIES => {
                for Dependency { queue, context, sequence } in entries(bytes) {
                    self.dependencies
                        .merge(&queues::fence(client, FenceName { context, queue, sequence })?);
                }
            }
            uapi::CHUNK_SYNCOBJ_IN | uapi::CHUNK_TIMELINE_WAIT => {
                for point in points(chunk, bytes) {
                    self.dependencies.merge(&syncobjs::submitted_fence(call, client, point)?);
                }
            }
            uapi::CHUNK_SYNCOBJ_OUT | uapi::CHUNK_TIMELINE_SIGNAL => {
                for TimelinePoint { handle, point, .. } in points(chunk, bytes) {
                    self.signals.push((lock(client).syncobj(handle)?, point));
                }
            }
            uapi::CHUNK_GFX_SHADOW => return Err(call.device.unsupported("register shadowing")),
            _ => return Err(Errno::INVAL),
        }
        Ok(())
    }

    fn add_indirect_buffer(&mut self, call: &Call, chunk: IbChunk) -> Result<()> {
        let missing = if chunk.flags & uapi::IB_CONSTANT_ENGINE != 0 {
            "the constant engine"
        } else if chunk.flags & uapi::IB_SECURE != 0 {
            "protected submissions"
        } else if Ring::of_ip_type(chunk.queue.ip_type).is_none() {
            "the SDMA and video engines"
        } else if *self.queue.get_or_insert(chunk.queue) != chunk.queue {
            "one submission to several queues, as task shaders need"
        } else if self.indirect_buffers.len() == MAX_INDIRECT_BUFFERS as usize {
            return Err(Errno::INVAL);
        } else {
            self.indirect_buffers
                .push(IndirectBuffer { address: chunk.address, words: chunk.bytes / 4 });
            return Ok(());
        };
        Err(call.device.unsupported(missing))
    }
}
