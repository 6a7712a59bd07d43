//! Branches, calls, barriers, and the instructions that affect only timing.

use quadwave_isa::{
    BarrierOp, Branch, Condition, ConditionRegister, End, Hint, Instruction, Operand, slot,
};
use quadwave_memory::ADDRESS_MASK;
use quadwave_simd::{Pair, Sink, spare};

use crate::code::Linkage;
use crate::operand::{ScalarOperands, operands};
use crate::step::{BuildResult, SlowPath, StepBuilder, unsupported_operation};
use crate::stop::{Barrier, Stop};

pub(super) const TRAPS: &str = "traps are not supported";

/// The number by which gfx12's barrier instructions name the workgroup's barrier.
const WORKGROUP_BARRIER: i8 = -1;
/// The bit of gfx12's `s_sleep` that makes a wave sleep until another wakes it.
const SLEEP_FOREVER: u16 = 1 << 15;

pub(super) fn branch(
    branch: Branch,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let ScalarOperands { sources: [address, ..], destination, .. } =
        ScalarOperands::of(instruction, builder)?;
    let target = instruction.branch_target(builder.offset).ok_or_else(unsupported_operation);
    match branch {
        Branch::Always => builder.jump(target?, None),
        Branch::If(Condition { register, if_zero }) => {
            let mask = |first| Pair::slots(first, builder.target.wave_size.mask_dwords());
            let tested = match register {
                ConditionRegister::Scc => Pair::slots(spare::SCC, 1),
                ConditionRegister::Vcc => mask(slot::VCC),
                ConditionRegister::Exec => mask(slot::EXEC),
            };
            builder.jump(target?, Some((tested, if_zero)));
        }
        // No debugger is attached, so the branch is never taken.
        Branch::IfDebugging => {}
        Branch::Call => {
            write_next_address(destination, builder);
            builder.jump(target?, None);
        }
        Branch::SetPc => builder.slow_path(SlowPath::JumpTo(address)),
        Branch::SwapPc => {
            // The destination may be the same registers as the source.
            let saved = Sink::slots(spare::STAGED_SCALARS, 2);
            builder.fast_path(move |registers| saved.write(registers, address.read(registers)));
            write_next_address(destination, builder);
            builder.slow_path(SlowPath::JumpTo(Pair::slots(spare::STAGED_SCALARS, 2)));
        }
        Branch::Fork | Branch::ForkIndirect | Branch::Join | Branch::SubvectorLoop => {
            return Err(unsupported_operation());
        }
    }
    Ok(())
}

pub(super) fn get_pc(instruction: &Instruction, builder: &mut StepBuilder) -> BuildResult {
    write_next_address(ScalarOperands::of(instruction, builder)?.destination, builder);
    Ok(())
}

fn write_next_address(destination: Sink, builder: &mut StepBuilder) {
    // Where the 48 bits are zero-extended, compilers follow with `s_sext_i32_i16`.
    let kept =
        if builder.target.chip().has_get_pc_zero_extension { ADDRESS_MASK } else { u64::MAX };
    let address = builder.next_address & kept;
    builder.fast_path(move |registers| destination.write(registers, address));
}

pub(super) fn end(end: End, builder: &mut StepBuilder) -> BuildResult {
    let stop = match end {
        End::Program | End::OrderedPixelsDone => Stop::Ended,
        End::Saved => return Err(TRAPS.to_owned()),
        // In a file, this is where a driver would append the epilog.
        End::Padding if builder.linkage == Linkage::File => Stop::Returned,
        End::Padding => return Err("the wave has run past the end of its code".to_owned()),
    };
    builder.slow_path(SlowPath::Leave(stop));
    Ok(())
}

/// A hint has no steps.
pub(super) fn hint(hint: Hint, instruction: &Instruction, builder: &StepBuilder) -> BuildResult {
    if hint == Hint::Sleep
        && builder.target.chip().has_sleep_forever
        && operands!(instruction, Scalar).immediate & SLEEP_FOREVER != 0
    {
        return Err("sleeping until another wave sends a wake-up is not supported".to_owned());
    }
    Ok(())
}

pub(super) fn barrier(
    barrier: BarrierOp,
    instruction: &Instruction,
    builder: &mut StepBuilder,
) -> BuildResult {
    let alu = operands!(instruction, Scalar);
    let signals_workgroup =
        matches!(alu.sources[0], Some((Operand::Integer(WORKGROUP_BARRIER), _)));
    let barrier = match barrier {
        BarrierOp::SignalAndWait => Some(Barrier::Both),
        BarrierOp::Signal => signals_workgroup.then_some(Barrier::Signal),
        BarrierOp::SignalIsFirst => signals_workgroup.then_some(Barrier::SignalIsFirst),
        BarrierOp::Wait => (alu.immediate as i8 == WORKGROUP_BARRIER).then_some(Barrier::Wait),
        BarrierOp::Membership | BarrierOp::GetState => None,
    };
    let barrier = barrier.ok_or("barriers other than the workgroup's are not supported")?;
    builder.slow_path(SlowPath::Leave(Stop::Barrier(barrier)));
    Ok(())
}
