//! What a launch packet asks for, beyond what the registers say.

/// Whether a launch is a draw or a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum LaunchKind {
    /// Vertex and pixel shaders.
    Draw,
    /// A compute shader.
    Dispatch,
}

/// The operands of one launch. Those of an indirect launch have been read from memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Vertex and pixel shaders.
    Draw(DrawRequest),
    /// A compute shader. Each axis ends before this workgroup, or with USE_THREAD_DIMENSIONS before
    /// this work-item.
    Dispatch([u32; 3]),
}

impl Request {
    /// Whether it is a draw or a dispatch.
    pub fn kind(&self) -> LaunchKind {
        match self {
            Self::Draw(_) => LaunchKind::Draw,
            Self::Dispatch(_) => LaunchKind::Dispatch,
        }
    }

    /// Whether it has no vertices, instances or workgroups, and so launches nothing.
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Draw(draw) => draw.vertices == 0 || draw.instances == 0,
            Self::Dispatch(ends) => ends.contains(&0),
        }
    }
}

/// The operands of a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawRequest {
    /// How many vertices, or indices, each instance has.
    pub vertices: u32,
    /// How many instances.
    pub instances: u32,
    /// Without an index buffer, vertices are numbered from zero.
    pub indices: Option<IndexRange>,
}

/// The part of an index buffer that a draw may read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IndexRange {
    /// The address of the first index.
    pub address: u64,
    /// How many indices lie there. Later ones read as zero.
    pub count: u32,
}
