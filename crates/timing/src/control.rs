//! The instructions that hold a wave back without using a pipe.

use quadwave_isa::{Body, Instruction};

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
}

pub(crate) fn control(instruction: &Instruction) -> Control {
    let immediate = if let Body::Scalar(alu) = &instruction.body { alu.immediate } else { 0 };
    match instruction.opcode.operation {
        _ if matches!(instruction.opcode.mnemonic, "s_delay_alu" | "s_wait_alu") => Control::Folded,
        "s_nop" => Control::Idle(immediate & 0x7f),
        "s_sleep" => Control::Idle(64 * (immediate & 0x7f)),
        "s_barrier" => Control::Barrier,
        "s_barrier_wait" => Control::BarrierWait,
        name if name.starts_with("s_barrier_signal") => Control::Signal,
        _ => Control::None,
    }
}
