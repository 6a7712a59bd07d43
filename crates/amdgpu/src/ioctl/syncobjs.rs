//! The sync object ioctls.

use std::sync::{Arc, Mutex};

use rustix::io::{Errno, Result};

use super::call::{Call, Deadline};
use crate::client::Client;
use crate::fence::Fence;
use crate::file::Object;
use crate::notifier::lock;
use crate::syncobj::{FenceSlot, Syncobj};
use crate::uapi::{
    self, SyncobjArray, SyncobjCreate, SyncobjHandle, SyncobjTransfer, SyncobjWait, TimelineArray,
    TimelinePoint, TimelineWait, WaitOptions,
};

/// How many seconds a submission or a transfer waits for a point to be submitted, as in the kernel.
const SUBMIT_TIMEOUT: i64 = 5;

pub(super) fn create(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: SyncobjCreate = call.input();
    let syncobj = Syncobj::default();
    match request.flags {
        0 => {}
        uapi::SYNCOBJ_CREATE_SIGNALED => syncobj.add(0, Fence::default()),
        _ => return Err(Errno::INVAL),
    }
    let handle = lock(client).syncobjs.insert(Arc::new(syncobj));
    call.output(handle)
}

pub(super) fn destroy(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    lock(client).syncobjs.remove(call.input()).map(drop)
}

/// The point that a sync file is made from or added at, or `None` if the file is the whole object.
fn sync_file_point(request: SyncobjHandle) -> Result<Option<u64>> {
    const WITH_POINT: u32 = uapi::SYNCOBJ_SYNC_FILE | uapi::SYNCOBJ_FILE_TIMELINE;
    match request.flags {
        0 => Ok(None),
        uapi::SYNCOBJ_SYNC_FILE => Ok(Some(0)),
        WITH_POINT => Ok(Some(request.point)),
        _ => Err(Errno::INVAL),
    }
}

pub(super) fn export(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: SyncobjHandle = call.input();
    let syncobj = lock(client).syncobj(request.handle)?;
    let descriptor = call.install(match sync_file_point(request)? {
        Some(point) => Object::SyncFile(syncobj.fence(point).ok_or(Errno::INVAL)?),
        None => Object::Syncobj(syncobj),
    })?;
    call.output(SyncobjHandle { descriptor, ..request })
}

pub(super) fn import(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: SyncobjHandle = call.input();
    match (sync_file_point(request)?, call.caller.file(request.descriptor)?.0) {
        (Some(point), Object::SyncFile(fence)) => {
            lock(client).syncobj(request.handle)?.add(point, fence);
            call.device.scheduler.fences.notify();
            Ok(())
        }
        (None, Object::Syncobj(syncobj)) => {
            let handle = lock(client).syncobjs.insert(syncobj);
            call.output(handle)
        }
        _ => Err(Errno::INVAL),
    }
}

fn read_syncobjs(
    call: &mut Call,
    client: &Mutex<Client>,
    handles: u64,
    count: u32,
) -> Result<Vec<Arc<Syncobj>>> {
    if count == 0 {
        return Err(Errno::INVAL);
    }
    let handles = call.read_array(handles, count.into())?;
    let client = lock(client);
    handles.into_iter().map(|handle| client.syncobj(handle)).collect()
}

/// A null array means point 0 of each object.
fn read_points(call: &mut Call, points: u64, count: usize) -> Result<Vec<u64>> {
    if points == 0 { Ok(vec![0; count]) } else { call.read_array(points, count as u64) }
}

pub(super) fn wait_binary(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let SyncobjWait { handles, options } = call.input();
    let options = wait(call, client, TimelineWait { handles, points: 0, options })?;
    call.output(SyncobjWait { handles, options })
}

pub(super) fn wait_timeline(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: TimelineWait = call.input();
    let options = wait(call, client, request)?;
    call.output(TimelineWait { options, ..request })
}

fn wait(call: &mut Call, client: &Mutex<Client>, request: TimelineWait) -> Result<WaitOptions> {
    const TOLERATES_NO_FENCE: u32 = uapi::SYNCOBJ_WAIT_FOR_SUBMIT | uapi::SYNCOBJ_WAIT_AVAILABLE;
    let options @ WaitOptions { deadline, count, flags, .. } = request.options;
    if flags & !(TOLERATES_NO_FENCE | uapi::SYNCOBJ_WAIT_ALL | uapi::SYNCOBJ_WAIT_DEADLINE) != 0 {
        return Err(Errno::INVAL);
    }
    if count == 0 {
        return Ok(options);
    }
    let syncobjs = read_syncobjs(call, client, request.handles, count)?;
    let points = read_points(call, request.points, syncobjs.len())?;
    let slots =
        Vec::from_iter(syncobjs.iter().zip(points).map(|(syncobj, point)| syncobj.watch(point)));
    if flags & TOLERATES_NO_FENCE == 0 && slots.iter().any(|slot| slot.get().is_none()) {
        return Err(Errno::INVAL);
    }
    let is_ready = |slot: &FenceSlot| {
        slot.get()
            .is_some_and(|fence| flags & uapi::SYNCOBJ_WAIT_AVAILABLE != 0 || fence.is_signalled())
    };
    let first = call.wait(Deadline(deadline), || match flags & uapi::SYNCOBJ_WAIT_ALL {
        0 => slots.iter().position(is_ready),
        _ => slots.iter().all(is_ready).then_some(0),
    })?;
    Ok(WaitOptions { first_signalled: first.ok_or(Errno::TIME)? as u32, ..options })
}

pub(super) fn reset(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let SyncobjArray { handles, count, .. } = call.input();
    read_syncobjs(call, client, handles, count)?.iter().for_each(|syncobj| syncobj.reset());
    Ok(())
}

pub(super) fn signal_binary(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let SyncobjArray { handles, count, .. } = call.input();
    signal(call, client, TimelineArray { handles, points: 0, count, flags: 0 })
}

pub(super) fn signal_timeline(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    signal(call, client, call.input())
}

fn signal(call: &mut Call, client: &Mutex<Client>, request: TimelineArray) -> Result<()> {
    let syncobjs = read_syncobjs(call, client, request.handles, request.count)?;
    for (syncobj, point) in syncobjs.iter().zip(read_points(call, request.points, syncobjs.len())?)
    {
        syncobj.add(point, Fence::default());
    }
    call.device.scheduler.fences.notify();
    Ok(())
}

pub(super) fn query(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: TimelineArray = call.input();
    let value_of = match request.flags {
        0 => Syncobj::last_signalled,
        uapi::SYNCOBJ_QUERY_LAST_SUBMITTED => Syncobj::last_submitted,
        _ => return Err(Errno::INVAL),
    };
    let syncobjs = read_syncobjs(call, client, request.handles, request.count)?;
    let values = Vec::from_iter(syncobjs.iter().map(|syncobj| value_of(syncobj)));
    call.caller.write(request.points, bytemuck::cast_slice(&values))
}

pub(super) fn transfer(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: SyncobjTransfer = call.input();
    let destination = lock(client).syncobj(request.destination)?;
    let source =
        TimelinePoint { handle: request.source, flags: request.flags, point: request.source_point };
    destination.add(request.destination_point, submitted_fence(call, client, source)?);
    call.device.scheduler.fences.notify();
    Ok(())
}

/// The fence of a point. With `WAIT_FOR_SUBMIT`, another thread has a while to submit it.
pub(super) fn submitted_fence(
    call: &mut Call,
    client: &Mutex<Client>,
    point: TimelinePoint,
) -> Result<Fence> {
    let syncobj = lock(client).syncobj(point.handle)?;
    if point.flags & uapi::SYNCOBJ_WAIT_FOR_SUBMIT == 0 {
        return syncobj.fence(point.point).ok_or(Errno::INVAL);
    }
    let slot = syncobj.watch(point.point);
    call.wait(Deadline::after_seconds(SUBMIT_TIMEOUT), || slot.get().cloned())?.ok_or(Errno::TIME)
}
