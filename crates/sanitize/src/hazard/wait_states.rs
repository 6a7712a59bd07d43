//! Hazards that enough wait states cure. Each instruction counts as one wait state, and `s_nop N`
//! as N + 1.

use quadwave_isa::{
    Addressing, AluKind, AtomicNumber, Body, Class, HardwareRegisterOp, Op, Operand, Pipe,
    Registers, Special, slot,
};

use super::instr::{HazardInstr, VCC_BITS, registers_of, scalars};
use super::paths::{Paths, Visit};
use crate::registers::{EXEC_BITS, RegisterSet};

/// The ID of the hardware register MODE, for `s_setreg` and `s_getreg`.
const MODE: u16 = 1;
const VSKIP_BIT: u16 = 28;
/// The ID of gfx12's hardware register STATE_PRIV.
const STATE_PRIV: u16 = 4;
/// The immediate of `s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)`.
const DEALLOC_VGPRS: u16 = 3;

/// Searches back from `consumer` until `states` wait states have been passed.
fn search_within<State: Copy + Eq + std::hash::Hash>(
    states: u16,
    consumer: &HazardInstr,
    paths: &Paths,
    state: State,
    visit: impl Fn(&mut State, &HazardInstr) -> Visit,
) -> Option<usize> {
    paths.search(consumer, (0, state), |(passed, state), instr| {
        *passed += if instr.op() == Op::S_NOP { (instr.immediate() & 15) + 1 } else { 1 };
        match visit(state, instr) {
            Visit::Continue if *passed >= states => Visit::Expired,
            step => step,
        }
    })
}

/// An instruction that `is_producer` accepts, with fewer than `states` wait states between it and
/// `consumer`.
fn within(
    states: u16,
    consumer: &HazardInstr,
    paths: &Paths,
    is_producer: impl Fn(&HazardInstr) -> bool,
) -> Option<usize> {
    let visit = |_: &mut (), instr: &HazardInstr| {
        if is_producer(instr) { Visit::Producer } else { Visit::Continue }
    };
    search_within(states, consumer, paths, (), visit)
}

/// A VALU instruction within `states` wait states that is the last to write one of `registers`
/// before `consumer`.
fn valu_write(
    states: u16,
    consumer: &HazardInstr,
    paths: &Paths,
    registers: RegisterSet,
) -> Option<usize> {
    if registers.is_empty() {
        return None;
    }
    search_within(states, consumer, paths, registers, |registers, instr| {
        if instr.is_valu() && !instr.writes().and(*registers).is_empty() {
            return Visit::Producer;
        }
        *registers = registers.without(instr.writes());
        Visit::Continue
    })
}

fn m0_write(is_consumer: bool, consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let writes_m0 =
        |instr: &HazardInstr| instr.is_salu() && instr.writes().scalars >> slot::M0 & 1 != 0;
    is_consumer.then(|| within(1, consumer, paths, writes_m0))?
}

fn has_dpp(instr: &HazardInstr) -> bool {
    matches!(&instr.instruction.body, Body::Vector(alu) if alu.dpp.is_some())
}

/// The ID of the hardware register that an `s_getreg` or `s_setreg` names.
fn hardware_register(instr: &HazardInstr) -> Option<u16> {
    use HardwareRegisterOp::{Get, Set};
    matches!(instr.op_info().class, Class::HardwareRegister(Get | Set))
        .then(|| instr.immediate() & 63)
}

fn is_setreg_of(register: u16, instr: &HazardInstr) -> bool {
    instr.op_info().class == Class::HardwareRegister(HardwareRegisterOp::Set)
        && hardware_register(instr) == Some(register)
}

pub(super) fn setreg_then_getreg(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let register = hardware_register(consumer)?;
    within(2, consumer, paths, |instr| is_setreg_of(register, instr))
}

pub(super) fn vskip_then_vector(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    // Compilers write wider fields of MODE with no wait, and leave the bit clear.
    let sets_vskip = |instr: &HazardInstr| {
        let Body::Scalar(alu) = &instr.instruction.body else { return false };
        let (offset, size) = (alu.immediate >> 6 & 31, (alu.immediate >> 11) + 1);
        let has_bit = |value: u32| value << offset >> VSKIP_BIT & 1 != 0;
        let is_set = matches!(alu.sources[0], Some((Operand::Literal(value), _)) if has_bit(value));
        is_setreg_of(MODE, instr)
            && (offset == VSKIP_BIT || is_set && (offset..offset + size).contains(&VSKIP_BIT))
    };
    consumer.instruction.is_per_lane().then(|| within(2, consumer, paths, sets_vskip))?
}

pub(super) fn valu_then_zero_flag(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let tested = |position| match consumer.source(position) {
        Some(Operand::Special(Special::Vccz)) => VCC_BITS,
        Some(Operand::Special(Special::Execz)) => EXEC_BITS,
        _ => 0,
    };
    valu_write(5, consumer, paths, scalars(tested(0) | tested(1) | tested(2)))
}

pub(super) fn valu_sgpr_then_lane_select(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let selects_lane = matches!(consumer.op(), Op::V_READLANE_B32 | Op::V_WRITELANE_B32);
    valu_write(4, consumer, paths, registers_of(consumer.source(1).filter(|_| selects_lane)))
}

pub(super) fn valu_vcc_then_div_fmas(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.op_info().alu_kind() == Some(AluKind::DivideFma);
    is_consumer.then(|| valu_write(4, consumer, paths, scalars(VCC_BITS)))?
}

/// The data VGPRs of a store or atomic that reads them after it has issued, as it does for more
/// than 64 bits (Vega ISA guide 4.5).
fn late_store_data(instr: &HazardInstr) -> Option<Registers> {
    let data = match &instr.instruction.body {
        Body::Flat(access) => access.data,
        Body::Buffer(access) if !matches!(access.scalar_offset, Some(Operand::Scalar(_))) => {
            access.data
        }
        Body::Image(access) if access.r128 => access.data,
        _ => None,
    };
    data.filter(|data| data.count > 2 && instr.op_info().writes_memory())
}

pub(super) fn wide_store_then_valu(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let is_overwritten =
        |data: Registers| !RegisterSet::of_vgprs(data.indices()).and(consumer.writes()).is_empty();
    let is_producer = |instr: &HazardInstr| late_store_data(instr).is_some_and(is_overwritten);
    consumer.is_valu().then(|| within(1, consumer, paths, is_producer))?
}

pub(super) fn valu_sgpr_then_vmem(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.pipe == Pipe::VectorMemory;
    is_consumer.then(|| valu_write(5, consumer, paths, scalars(consumer.reads().scalars)))?
}

pub(super) fn valu_then_dpp(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    has_dpp(consumer).then(|| valu_write(2, consumer, paths, registers_of(consumer.source(0))))?
}

pub(super) fn valu_exec_then_dpp(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let writes_exec =
        |instr: &HazardInstr| instr.is_valu() && instr.writes().scalars & EXEC_BITS != 0;
    has_dpp(consumer).then(|| within(5, consumer, paths, writes_exec))?
}

pub(super) fn m0_then_message(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let uses_gds = matches!(&consumer.instruction.body, Body::Lds(access) if access.gds);
    m0_write(consumer.pipe == Pipe::Message || uses_gds, consumer, paths)
}

pub(super) fn m0_then_interpolation(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    m0_write(matches!(consumer.instruction.body, Body::Parameter(_)), consumer, paths)
}

pub(super) fn m0_then_lds(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let addresses_by_m0 = match &consumer.instruction.body {
        Body::Lds(_) => consumer
            .op_info()
            .memory()
            .is_some_and(|memory| memory.addressing == Addressing::ThreadId),
        Body::Buffer(access) => access.lds,
        Body::Flat(access) => access.lds,
        _ => consumer.source(0) == Some(Operand::Special(Special::LdsDirect)),
    };
    m0_write(addresses_by_m0, consumer, paths)
}

pub(super) fn m0_then_movrel(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    m0_write(matches!(consumer.op_info().class, Class::ScalarMoveRelative(_)), consumer, paths)
}

pub(super) fn float_atomic_then_denorm_mode(
    consumer: &HazardInstr,
    paths: &Paths,
) -> Option<usize> {
    let is_float_atomic = |instr: &HazardInstr| {
        instr.pipe == Pipe::VectorMemory
            && instr.op_info().atomic().is_some_and(|atomic| atomic.number == AtomicNumber::Float)
    };
    let visit = |_: &mut (), instr: &HazardInstr| match instr.op_info().class {
        _ if is_float_atomic(instr) => Visit::Producer,
        Class::Wait(_) => Visit::Expired,
        _ if instr.is_valu() => Visit::Expired,
        _ => Visit::Continue,
    };
    (consumer.op() == Op::S_DENORM_MODE).then(|| search_within(3, consumer, paths, (), visit))?
}

pub(super) fn setprio_then_getreg(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let is_consumer =
        consumer.op() == Op::S_GETREG_B32 && hardware_register(consumer) == Some(STATE_PRIV);
    is_consumer.then(|| within(1, consumer, paths, |instr| instr.op() == Op::S_SETPRIO))?
}

pub(super) fn dealloc_without_nop(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.op() == Op::S_SENDMSG && consumer.immediate() == DEALLOC_VGPRS;
    is_consumer.then(|| within(1, consumer, paths, |instr| instr.op() != Op::S_NOP))?
}
