//! The state outside a wave that its instructions can reach.

use quadwave_device::Lds;
use quadwave_memory::AddressSpace;

/// The memories that a wave shares with other waves.
pub struct ExecContext<'a> {
    /// The device's global memory.
    pub memory: &'a AddressSpace,
    /// The LDS of the wave's workgroup.
    pub lds: &'a mut Lds,
}
