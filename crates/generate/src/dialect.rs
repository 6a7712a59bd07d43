//! The differences between consumers of generated IR.

use quadwave_isa::Chip;

/// What the consumer of the IR supports. An unsupported statement is replaced with a similar one.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The chip that the IR will be compiled for.
    pub chip: &'static Chip,
    /// Lanes in a wave.
    pub lanes: usize,
    /// LLVM's major version.
    pub llvm: u32,
    /// Whether Intel's GenISA intrinsics may replace some `llvm.amdgcn` ones.
    pub has_genisa: bool,
}
