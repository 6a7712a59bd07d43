//! The ioctls of sync files, and those that synchronise with an exported buffer.
//!
//! A buffer has one fence for its readers and writers, so a reader may wait longer than it must.

use rustix::io::Result;

use super::call::{Call, Deadline};
use crate::buffer::Buffer;
use crate::fence::Fence;
use crate::file::Object;
use crate::notifier::lock;
use crate::uapi::{DMA_BUF_SYNC_END, DmaBufSyncFile, SyncFileInfo, SyncMerge};

/// Makes a sync file that is signalled when this one and another both are.
pub(super) fn merge(call: &mut Call, fence: &Fence) -> Result<()> {
    let request: SyncMerge = call.input();
    let mut both = call.sync_file(request.other)?;
    both.merge(fence);
    let merged = call.install(Object::SyncFile(both))?;
    call.output(SyncMerge { merged, ..request })
}

/// Gives the status, and lists no component fences.
pub(super) fn describe(call: &mut Call, fence: &Fence) -> Result<()> {
    call.output(SyncFileInfo { status: fence.is_signalled().into(), ..SyncFileInfo::default() })
}

/// Waits for the GPU's work on the buffer. Ending an access needs nothing, as there are no caches.
pub(super) fn begin_cpu_access(call: &mut Call, buffer: &Buffer) -> Result<()> {
    if call.input::<u64>() & DMA_BUF_SYNC_END == 0 {
        let pending_work = lock(&buffer.state).pending_work.clone();
        call.wait_for(&pending_work, Deadline::NEVER)?;
    }
    Ok(())
}

/// Makes a sync file that is signalled when the work now queued on the buffer has finished.
pub(super) fn export(call: &mut Call, buffer: &Buffer) -> Result<()> {
    let pending_work = lock(&buffer.state).pending_work.clone();
    let descriptor = call.install(Object::SyncFile(pending_work))?;
    call.output(DmaBufSyncFile { descriptor, ..call.input() })
}

/// Makes later submissions that use the buffer wait for a sync file.
pub(super) fn import(call: &mut Call, buffer: &Buffer) -> Result<()> {
    let fence = call.sync_file(call.input::<DmaBufSyncFile>().descriptor)?;
    let mut state = lock(&buffer.state);
    state.pending_work.merge(&fence);
    // No client has ordered its work after the imported fence, so all must now wait for it.
    state.last_client = None;
    Ok(())
}
