//! Contexts, and the fences that are named by a queue and a sequence number.

use std::sync::{Arc, Mutex};

use rustix::io::{Errno, Result};

use super::call::{Call, Deadline};
use crate::client::Client;
use crate::context::Context;
use crate::fence::Fence;
use crate::file::Object;
use crate::notifier::lock;
use crate::syncobj::Syncobj;
use crate::uapi::{self, Ctx, CtxState, FenceName, FenceToHandle, WaitCs, WaitFences};

/// Priorities are accepted and have no effect: the oldest submission always runs first.
pub(super) fn context(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: Ctx = call.input();
    let mut client = lock(client);
    let mut answer = CtxState::default();
    match request.operation {
        uapi::CTX_ALLOC => answer.flags = client.contexts.insert(Context::default()).into(),
        uapi::CTX_FREE => drop(client.contexts.remove(request.context)?),
        uapi::CTX_QUERY_STATE | uapi::CTX_QUERY_STATE2 => {
            if client.context(request.context)?.is_lost() {
                match request.operation {
                    uapi::CTX_QUERY_STATE => answer.reset_status = uapi::CTX_GUILTY_RESET,
                    _ => answer.flags = (uapi::CTX_QUERY2_RESET | uapi::CTX_QUERY2_GUILTY).into(),
                }
            }
        }
        uapi::CTX_GET_STABLE_PSTATE => {
            answer.flags = client.context(request.context)?.stable_pstate.into()
        }
        uapi::CTX_SET_STABLE_PSTATE if request.flags <= uapi::CTX_PSTATE_PEAK => {
            client.context(request.context)?.stable_pstate = request.flags;
        }
        _ => return Err(Errno::INVAL),
    }
    drop(client);
    call.output(answer)
}

pub(super) fn fence(client: &Mutex<Client>, name: FenceName) -> Result<Fence> {
    lock(client).queue(name.context, name.queue)?.fence(name.sequence)
}

pub(super) fn wait(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let WaitCs { sequence, deadline, queue, context } = call.input();
    let fence = fence(client, FenceName { context, queue, sequence })?;
    let is_busy = !call.wait_for(&fence, Deadline::of_amdgpu(deadline))?;
    call.output(u64::from(is_busy))
}

pub(super) fn wait_several(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: WaitFences = call.input();
    let names = call.read_array(request.fences, request.count.into())?;
    let fences = names.into_iter().map(|name| fence(client, name)).collect::<Result<Vec<_>>>()?;
    let first = call.wait(Deadline::of_amdgpu(request.deadline), || {
        if request.wait_all != 0 || fences.is_empty() {
            fences.iter().all(Fence::is_signalled).then_some(0)
        } else {
            fences.iter().position(Fence::is_signalled)
        }
    })?;
    call.output([u32::from(first.is_some()), first.unwrap_or(0) as u32])
}

pub(super) fn export_fence(call: &mut Call, client: &Mutex<Client>) -> Result<()> {
    let request: FenceToHandle = call.input();
    let fence = fence(client, request.fence)?;
    let syncobj = Arc::new(Syncobj::default());
    syncobj.add(0, fence.clone());
    let handle = match request.what {
        uapi::FENCE_TO_SYNCOBJ => lock(client).syncobjs.insert(syncobj),
        uapi::FENCE_TO_SYNCOBJ_FD => call.install(Object::Syncobj(syncobj))? as u32,
        uapi::FENCE_TO_SYNC_FILE => call.install(Object::SyncFile(fence))? as u32,
        _ => return Err(Errno::INVAL),
    };
    call.output(handle)
}
