//! The instructions that hold a wave back without using a pipe.

use quadwave_isa::{Body, Chip, Instruction, Op};

/// What an instruction does to its wave's issue, apart from waiting for counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control {
    None,
    /// `s_delay_alu` and `s_wait_alu` take no cycle of their own.
    Folded,
    /// `s_nop` and `s_sleep`, with the number of issue intervals that they add.
    Idle(u16),
    /// The first half of a split barrier, such as `s_barrier_signal`.
    Signal,
    /// `s_barrier_wait`.
    BarrierWait,
    /// `s_barrier`, which signals and waits.
    Barrier,
    /// `s_setprio`, with the new priority from 0 to 3.
    Priority(u8),
}

pub(crate) fn control(instruction: &Instruction, chip: &Chip) -> Control {
    let immediate = if let Body::Scalar(alu) = &instruction.body { alu.immediate } else { 0 };
    match instruction.op() {
        Op::S_DELAY_ALU => Control::Folded,
        // The chips that have the extended counters call this `s_wait_alu`.
        Op::S_WAITCNT_DEPCTR if chip.has_extended_wait_counts => Control::Folded,
        Op::S_NOP => Control::Idle(immediate & 0x7f),
        Op::S_SLEEP => Control::Idle(64 * (immediate & 0x7f)),
        Op::S_SETPRIO => Control::Priority(immediate as u8 & 3),
        Op::S_BARRIER => Control::Barrier,
        Op::S_BARRIER_WAIT => Control::BarrierWait,
        Op::S_BARRIER_SIGNAL | Op::S_BARRIER_SIGNAL_ISFIRST => Control::Signal,
        _ => Control::None,
    }
}
