//! The kernel objects that a process can hold as descriptors.

use std::sync::{Arc, Mutex};

use crate::buffer::Buffer;
use crate::client::Client;
use crate::fence::Fence;
use crate::syncobj::Syncobj;

/// What a descriptor refers to. Dropping the last clone closes it.
#[derive(Clone)]
pub struct GpuFile(pub(crate) Object);

#[derive(Clone)]
pub(crate) enum Object {
    Node(Arc<Mutex<Client>>),
    SyncFile(Fence),
    Syncobj(Arc<Syncobj>),
    DmaBuf(Arc<Buffer>),
}

impl GpuFile {
    /// Whether the file is an open render node.
    pub fn is_node(&self) -> bool {
        matches!(self.0, Object::Node(_))
    }

    /// The size in bytes, if the file is an exported buffer.
    pub fn size(&self) -> Option<u64> {
        match &self.0 {
            Object::DmaBuf(buffer) => Some(buffer.pages.size()),
            Object::Node(_) | Object::SyncFile(_) | Object::Syncobj(_) => None,
        }
    }
}
