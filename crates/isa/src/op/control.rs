//! The properties of operations that steer, order or configure a wave.

use crate::counter::Counter;

/// An operation that may change the program counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// `s_branch`.
    Always,
    /// `s_cbranch_scc0` and the like.
    If(Condition),
    /// `s_cbranch_cdbg*`, which is taken only under a debugger.
    IfDebugging,
    /// `s_call_b64`.
    Call,
    /// `s_setpc_b64`.
    SetPc,
    /// `s_swappc_b64`.
    SwapPc,
    /// gfx9's `s_cbranch_i_fork`.
    Fork,
    /// gfx9's `s_cbranch_g_fork`, whose target is in SGPRs.
    ForkIndirect,
    /// gfx9's `s_cbranch_join`.
    Join,
    /// gfx10's `s_subvector_loop_begin` and `s_subvector_loop_end`.
    SubvectorLoop,
}

impl Branch {
    /// Whether this is an `s_cbranch_*`.
    pub fn is_conditional(self) -> bool {
        match self {
            Self::If(_) | Self::IfDebugging | Self::Fork | Self::ForkIndirect | Self::Join => true,
            Self::Always | Self::Call | Self::SetPc | Self::SwapPc | Self::SubvectorLoop => false,
        }
    }

    /// Whether the instruction's immediate holds the distance to the target.
    pub fn is_direct(self) -> bool {
        match self {
            Self::Always | Self::If(_) | Self::IfDebugging | Self::Call => true,
            Self::Fork | Self::SubvectorLoop => true,
            Self::SetPc | Self::SwapPc | Self::ForkIndirect | Self::Join => false,
        }
    }
}

/// What a conditional branch tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The register that is compared with zero.
    pub register: ConditionRegister,
    /// The branch is taken if the register is zero, and not if it is non-zero.
    pub if_zero: bool,
}

/// A register that a branch can test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as the ISA guides name them")]
pub enum ConditionRegister {
    Scc,
    Vcc,
    Exec,
}

/// An operation after which the wave runs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// `s_endpgm`.
    Program,
    /// `s_endpgm_ordered_ps_done`.
    OrderedPixelsDone,
    /// `s_endpgm_saved`, with which a trap handler ends a wave that it has saved.
    Saved,
    /// `s_code_end`, the padding that follows a program.
    Padding,
}

/// An operation that needs a trap handler or a debugger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// `s_trap`.
    Enter,
    /// `s_rfe_b64` and `s_rfe_restore_b64`.
    Return,
    /// `s_sethalt`.
    Halt,
    /// `s_setkill`.
    Kill,
}

/// An `s_wait*` operation. `Instruction::waits` decodes the counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitOp {
    /// `s_waitcnt`, which has a field for each of three counters.
    Combined,
    /// A wait for one counter.
    One(Counter),
    /// A wait for this counter and for `dscnt`.
    WithLds(Counter),
    /// `s_wait_idle`.
    Idle,
    /// `s_waitcnt_depctr`, which gfx12 calls `s_wait_alu`.
    Dependencies,
    /// `s_wait_event`, with which primitive-ordered shading begins.
    Event,
}

/// An operation that changes no register and no memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// `s_nop`.
    Nop,
    /// `s_delay_alu`.
    DelayAlu,
    /// `s_clause`.
    Clause,
    /// `s_sleep`.
    Sleep,
    /// `s_sleep_var`.
    SleepVariable,
    /// `s_wakeup`.
    Wakeup,
    /// `s_setprio`.
    SetPriority,
    /// `s_version`.
    Version,
    /// `s_icache_inv`, and the operations that set how far instructions are prefetched.
    InstructionCache,
    /// `s_incperflevel` and `s_decperflevel`.
    PerformanceLevel,
    /// `s_ttracedata` and `s_ttracedata_imm`.
    TraceData,
    /// `v_nop`.
    VectorNop,
    /// `v_pipeflush` and `v_clrexcp`.
    VectorFlush,
    /// `ds_nop`.
    LdsNop,
}

/// An operation on a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierOp {
    /// `s_barrier`.
    SignalAndWait,
    /// `s_barrier_signal`.
    Signal,
    /// `s_barrier_signal_isfirst`, which sets SCC in the first wave to arrive.
    SignalIsFirst,
    /// `s_barrier_wait`.
    Wait,
    /// `s_barrier_init`, `s_barrier_join` and `s_barrier_leave`, which manage named barriers.
    Membership,
    /// `s_get_barrier_state`.
    GetState,
}

/// A message to hardware outside the wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageOp {
    /// `s_sendmsg`.
    Send,
    /// `s_sendmsghalt`.
    SendAndHalt,
    /// `s_sendmsg_rtn_*`, which writes the answer to SGPRs.
    SendAndReturn,
}

/// An access to MODE or another hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardwareRegisterOp {
    /// `s_getreg_b32`.
    Get,
    /// `s_setreg_b32` and `s_setreg_imm32_b32`.
    Set,
    /// `s_round_mode`.
    SetRoundMode,
    /// `s_denorm_mode`.
    SetDenormMode,
    /// gfx9's `s_setvskip`.
    SetVectorSkip,
}

/// An `s_set_gpr_idx_*` operation, which controls gfx9's VGPR indexing mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GprIndexOp {
    /// Turns the mode on, and sets both the index and the operands that it applies to.
    On,
    /// Turns the mode off.
    Off,
    /// Sets the index.
    Index,
    /// Sets the operands that the index applies to.
    Mode,
}
