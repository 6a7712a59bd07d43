//! The result of the data-flow pass in `sgprs.rs`.

/// An instruction's part in a hazard of three steps: VALU read of an SGPR, write, and second read.
#[derive(Clone, Copy, Default)]
pub(super) struct Exposure {
    /// The scalar slots that it writes after a VALU instruction has read them.
    pub writes: u128,
    /// On some path, it reads such a write by the SALU with no wait in between.
    pub reads_salu_write: bool,
    /// On some path, it reads such a write by the VALU with no wait in between.
    pub reads_valu_write: bool,
}
