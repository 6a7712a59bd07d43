//! Hazards that enough wait states cure. An instruction is one, and `s_nop N` is N + 1.

use quadwave_isa::{Body, Operand, Pipe, Registers, Special, slot};

use super::op::{Op, VCC_BITS, registers_of, scalars};
use super::paths::{Paths, Step};
use crate::registers::{EXEC_BITS, RegisterSet};

const MODE: u16 = 1;
const VSKIP_BIT: u16 = 28;
const STATE_PRIV: u16 = 4;
const DEALLOC_VGPRS: u16 = 3;

/// Visits the instructions that have fewer than `states` wait states after them.
fn search_within<State: Copy + Eq + std::hash::Hash>(
    states: u16,
    consumer: &Op,
    paths: &Paths,
    state: State,
    visit: impl Fn(&mut State, &Op) -> Step,
) -> Option<usize> {
    paths.search(consumer, (0, state), |(passed, state), op| {
        *passed += if op.name() == "s_nop" { (op.immediate() & 15) + 1 } else { 1 };
        match visit(state, op) {
            Step::Continue if *passed >= states => Step::Expired,
            step => step,
        }
    })
}

fn within(
    states: u16,
    consumer: &Op,
    paths: &Paths,
    is_producer: impl Fn(&Op) -> bool,
) -> Option<usize> {
    let visit = |_: &mut (), op: &Op| if is_producer(op) { Step::Producer } else { Step::Continue };
    search_within(states, consumer, paths, (), visit)
}

/// A VALU instruction within `states` whose result the consumer finds in `registers`.
fn valu_write(states: u16, consumer: &Op, paths: &Paths, registers: RegisterSet) -> Option<usize> {
    if registers.is_empty() {
        return None;
    }
    search_within(states, consumer, paths, registers, |registers, op| {
        if op.is_valu() && !op.writes().and(*registers).is_empty() {
            return Step::Producer;
        }
        *registers = registers.without(op.writes());
        Step::Continue
    })
}

fn m0_write(is_consumer: bool, consumer: &Op, paths: &Paths) -> Option<usize> {
    let writes_m0 = |op: &Op| op.is_salu() && op.writes().scalars >> slot::M0 & 1 != 0;
    is_consumer.then(|| within(1, consumer, paths, writes_m0))?
}

fn has_dpp(op: &Op) -> bool {
    matches!(&op.instruction.body, Body::Vector(alu) if alu.dpp.is_some())
}

/// The number of the register of `s_getreg` and `s_setreg`.
fn hardware_register(op: &Op) -> Option<u16> {
    (op.is_salu() && op.name().contains("etreg_")).then(|| op.immediate() & 63)
}

fn is_setreg_of(register: u16, op: &Op) -> bool {
    op.name().starts_with("s_setreg") && hardware_register(op) == Some(register)
}

pub(super) fn setreg_then_getreg(consumer: &Op, paths: &Paths) -> Option<usize> {
    let register = hardware_register(consumer)?;
    within(2, consumer, paths, |op| is_setreg_of(register, op))
}

pub(super) fn vskip_then_vector(consumer: &Op, paths: &Paths) -> Option<usize> {
    // Compilers write wider fields of MODE with no wait, and leave the bit clear.
    let sets_vskip = |op: &Op| {
        let Body::Scalar(alu) = &op.instruction.body else { return false };
        let (offset, size) = (alu.immediate >> 6 & 31, (alu.immediate >> 11) + 1);
        let has_bit = |value: u32| value << offset >> VSKIP_BIT & 1 != 0;
        let is_set = matches!(alu.sources[0], Some((Operand::Literal(value), _)) if has_bit(value));
        is_setreg_of(MODE, op)
            && (offset == VSKIP_BIT || is_set && (offset..offset + size).contains(&VSKIP_BIT))
    };
    consumer.instruction.is_per_lane().then(|| within(2, consumer, paths, sets_vskip))?
}

pub(super) fn valu_then_zero_flag(consumer: &Op, paths: &Paths) -> Option<usize> {
    let tested = |position| match consumer.source(position) {
        Some(Operand::Special(Special::Vccz)) => VCC_BITS,
        Some(Operand::Special(Special::Execz)) => EXEC_BITS,
        _ => 0,
    };
    valu_write(5, consumer, paths, scalars(tested(0) | tested(1) | tested(2)))
}

pub(super) fn valu_sgpr_then_lane_select(consumer: &Op, paths: &Paths) -> Option<usize> {
    let selects_lane = matches!(consumer.name(), "v_readlane_b32" | "v_writelane_b32");
    valu_write(4, consumer, paths, registers_of(consumer.source(1).filter(|_| selects_lane)))
}

pub(super) fn valu_vcc_then_div_fmas(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.name().starts_with("v_div_fmas");
    is_consumer.then(|| valu_write(4, consumer, paths, scalars(VCC_BITS)))?
}

/// The data that a store or atomic reads late, which it does if there are more than 64 bits.
fn late_store_data(op: &Op) -> Option<Registers> {
    let data = match &op.instruction.body {
        Body::Flat(access) => access.data,
        Body::Buffer(access) if !matches!(access.scalar_offset, Some(Operand::Scalar(_))) => {
            access.data
        }
        Body::Image(access) if access.r128 => access.data,
        _ => None,
    };
    data.filter(|data| {
        data.count > 2 && ["_store", "_atomic"].iter().any(|s| op.name().contains(s))
    })
}

pub(super) fn wide_store_then_valu(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_overwritten =
        |data: Registers| !RegisterSet::of_vgprs(data.indices()).and(consumer.writes()).is_empty();
    let is_producer = |op: &Op| late_store_data(op).is_some_and(is_overwritten);
    consumer.is_valu().then(|| within(1, consumer, paths, is_producer))?
}

pub(super) fn valu_sgpr_then_vmem(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.pipe == Pipe::VectorMemory;
    is_consumer.then(|| valu_write(5, consumer, paths, scalars(consumer.reads().scalars)))?
}

pub(super) fn valu_then_dpp(consumer: &Op, paths: &Paths) -> Option<usize> {
    has_dpp(consumer).then(|| valu_write(2, consumer, paths, registers_of(consumer.source(0))))?
}

pub(super) fn valu_exec_then_dpp(consumer: &Op, paths: &Paths) -> Option<usize> {
    let writes_exec = |op: &Op| op.is_valu() && op.writes().scalars & EXEC_BITS != 0;
    has_dpp(consumer).then(|| within(5, consumer, paths, writes_exec))?
}

pub(super) fn m0_then_message(consumer: &Op, paths: &Paths) -> Option<usize> {
    let uses_gds = matches!(&consumer.instruction.body, Body::Lds(access) if access.gds);
    m0_write(consumer.pipe == Pipe::Message || uses_gds, consumer, paths)
}

pub(super) fn m0_then_interpolation(consumer: &Op, paths: &Paths) -> Option<usize> {
    m0_write(matches!(consumer.instruction.body, Body::Parameter(_)), consumer, paths)
}

pub(super) fn m0_then_lds(consumer: &Op, paths: &Paths) -> Option<usize> {
    let addresses_by_m0 = match &consumer.instruction.body {
        Body::Lds(_) => consumer.name().contains("addtid"),
        Body::Buffer(access) => access.lds,
        Body::Flat(access) => access.lds,
        _ => consumer.source(0) == Some(Operand::Special(Special::LdsDirect)),
    };
    m0_write(addresses_by_m0, consumer, paths)
}

pub(super) fn m0_then_movrel(consumer: &Op, paths: &Paths) -> Option<usize> {
    m0_write(consumer.name().starts_with("s_movrel"), consumer, paths)
}

pub(super) fn float_atomic_then_denorm_mode(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_float_atomic = |name: &str| {
        let operation = name.split_once("_atomic_").map_or("", |(_, operation)| operation);
        operation.starts_with('f') || operation.ends_with("_f32") || operation.ends_with("_f64")
    };
    let visit = |_: &mut (), op: &Op| match op.name() {
        name if op.pipe == Pipe::VectorMemory && is_float_atomic(name) => Step::Producer,
        name if op.is_valu() || name.starts_with("s_wait") => Step::Expired,
        _ => Step::Continue,
    };
    (consumer.name() == "s_denorm_mode").then(|| search_within(3, consumer, paths, (), visit))?
}

pub(super) fn setprio_then_getreg(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_consumer =
        consumer.name() == "s_getreg_b32" && hardware_register(consumer) == Some(STATE_PRIV);
    is_consumer.then(|| within(1, consumer, paths, |op| op.name() == "s_setprio"))?
}

pub(super) fn dealloc_without_nop(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.name() == "s_sendmsg" && consumer.immediate() == DEALLOC_VGPRS;
    is_consumer.then(|| within(1, consumer, paths, |op| op.name() != "s_nop"))?
}
