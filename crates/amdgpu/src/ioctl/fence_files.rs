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

pub(super) fn begin_cpu_access(call: &mut Call, buffer: &Buffer) -> Result<()> {
    if call.input::<u64>() & DMA_BUF_SYNC_END == 0 {
        let idle = lock(&buffer.state).idle.clone();
        call.wait_for(&idle, Deadline::NEVER)?;
    }
    Ok(())
}

pub(super) fn export(call: &mut Call, buffer: &Buffer) -> Result<()> {
    let idle = lock(&buffer.state).idle.clone();
    let descriptor = call.install(Object::SyncFile(idle))?;
    call.output(DmaBufSyncFile { descriptor, ..call.input() })
}

pub(super) fn import(call: &mut Call, buffer: &Buffer) -> Result<()> {
    let fence = call.sync_file(call.input::<DmaBufSyncFile>().descriptor)?;
    let mut state = lock(&buffer.state);
    state.idle.merge(&fence);
    state.last_user = None;
    Ok(())
}
