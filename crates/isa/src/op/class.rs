//! The classes of operations.

use super::alu::{Compare, CrossLane, Interpolation, Matrix, Relative, Salu, SaveExec, Valu};
use super::control::{
    BarrierOp, Branch, End, GprIndexOp, HardwareRegisterOp, Hint, MessageOp, Trap, WaitOp,
};
use super::memory::{CacheOp, GdsOp, ImageOp, MemoryOp};

/// What an operation does. A pass that must treat every operation matches this with no `_` arm, so
/// that it stops compiling when a new class appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Scalar arithmetic.
    Salu(Salu),
    /// `s_cmp_*` and `s_cmpk_*`, which write SCC.
    ScalarCompare(Compare),
    /// Mask logic that writes EXEC and an SGPR.
    SaveExec(SaveExec),
    /// `s_movrel*`.
    ScalarMoveRelative(Relative),
    /// `s_set_gpr_idx_*`.
    GprIndex(GprIndexOp),
    /// `s_getpc_b64`.
    GetPc,
    /// Branches, jumps and calls.
    Branch(Branch),
    /// The end of a program.
    End(End),
    /// Traps and halts.
    Trap(Trap),
    /// `s_wait*`.
    Wait(WaitOp),
    /// An operation that affects only timing or debugging.
    Hint(Hint),
    /// Barriers.
    Barrier(BarrierOp),
    /// `s_sendmsg*`.
    Message(MessageOp),
    /// Accesses to MODE and the other hardware registers.
    HardwareRegister(HardwareRegisterOp),
    /// `s_alloc_vgpr`.
    AllocateVgprs,

    /// Vector arithmetic.
    Valu(Valu),
    /// `v_cmp_*` and `v_cmpx_*`, which write a lane mask.
    VectorCompare(Compare),
    /// WMMA and SWMMAC.
    Matrix(Matrix),
    /// Moves between lanes. DPP is a modifier of other operations, and not a class.
    CrossLane(CrossLane),
    /// `v_movrel*`.
    VectorMoveRelative(Relative),
    /// `v_swap_*` and `v_swaprel_b32`, which write both their operands.
    Swap {
        /// `v_swaprel_b32`: M0 has a field to add to each register's number.
        is_relative: bool,
    },
    /// `v_interp_*`.
    Interpolate(Interpolation),
    /// `lds_param_load`, which fetches an attribute for VINTERP.
    ParameterLoad,
    /// `lds_direct_load`.
    LdsDirectLoad,
    /// `v_illegal`.
    Illegal,

    /// Loads, stores and atomics, apart from those on images.
    Memory(MemoryOp),
    /// `image_*`.
    Image(ImageOp),
    /// Invalidations, write-backs and prefetches.
    Cache(CacheOp),
    /// `s_memtime` and `s_memrealtime`.
    Clock,
    /// DS operations on state that the whole device shares.
    Gds(GdsOp),
    /// `ds_bvh_stack_*`, the stack of a ray traversal.
    RayStack,
    /// `exp`.
    Export,
}
