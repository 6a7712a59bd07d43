//! The stated limits on input. `docs/limits.md` lists them.

const MIB: u64 = 1 << 20;

/// Bytes in a data file, in one resource, and in all resources together.
pub(crate) const MEMORY_BYTES: u64 = 1024 * MIB;

/// Resources in a scenario.
pub(crate) const RESOURCES: usize = 8192;

/// Bytes of scratch for each lane.
pub const SCRATCH_BYTES: u32 = 256 << 10;

/// Instructions that one wave may execute, unless the scenario or an option says otherwise.
pub const DEFAULT_BUDGET: u64 = 20_000_000;
