//! What one open render node owns.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustix::io::{Errno, Result};

use crate::buffer::Buffer;
use crate::context::{Context, Queue};
use crate::fence::Fence;
use crate::handles::Handles;
use crate::syncobj::Syncobj;
use crate::uapi::QueueName;
use crate::vm::Vm;

/// The state behind one `open` of the node. Duplicated and inherited descriptors share it.
///
/// Never hold its lock while talking to the caller, which a debugger may have stopped.
#[derive(Default)]
pub(crate) struct Client {
    /// Unique among the GPU's clients.
    pub number: u64,
    buffers: Handles<Arc<Buffer>>,
    /// The buffers' handles, by [`Buffer::offset`].
    handles_by_offset: BTreeMap<u64, u32>,
    pub buffer_lists: Handles<Vec<Arc<Buffer>>>,
    pub syncobjs: Handles<Arc<Syncobj>>,
    pub contexts: Handles<Context>,
    pub vm: Vm,
    /// Signalled when all of the client's submissions have finished.
    pub pending_work: Fence,
}

impl Client {
    pub(crate) fn new(number: u64) -> Self {
        Self { number, ..Self::default() }
    }

    /// The buffer's handle. Importing a buffer twice gives the same one.
    pub(crate) fn add_buffer(&mut self, buffer: Arc<Buffer>) -> u32 {
        *self.handles_by_offset.entry(buffer.offset).or_insert_with(|| self.buffers.insert(buffer))
    }

    pub(crate) fn buffer(&self, handle: u32) -> Result<Arc<Buffer>> {
        self.buffers.get(handle).cloned()
    }

    pub(crate) fn close_buffer(&mut self, handle: u32) -> Result<()> {
        let buffer = self.buffers.remove(handle)?;
        self.handles_by_offset.remove(&buffer.offset);
        self.vm.unmap_buffer(&buffer);
        Ok(())
    }

    /// The last buffer that starts at or before this offset in the GPU's memory file.
    pub(crate) fn buffer_before(&self, offset: u64) -> Result<Arc<Buffer>> {
        let (_, &handle) =
            self.handles_by_offset.range(..=offset).next_back().ok_or(Errno::INVAL)?;
        self.buffer(handle)
    }

    pub(crate) fn syncobj(&self, handle: u32) -> Result<Arc<Syncobj>> {
        self.syncobjs.get(handle).cloned()
    }

    pub(crate) fn context(&mut self, id: u32) -> Result<&mut Context> {
        self.contexts.get_mut(id).map_err(|_| Errno::INVAL)
    }

    pub(crate) fn queue(&mut self, context: u32, name: QueueName) -> Result<Arc<Queue>> {
        self.context(context)?.queue(name)
    }
}
