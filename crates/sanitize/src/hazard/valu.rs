//! Hazards of the VALU's pipeline from gfx11, whose distances count VALU instructions.

use quadwave_isa::{Body, Class, CrossLane, Operand, Pipe};

use super::instr::{HazardInstr, registers_of};
use super::paths::{Paths, Visit};
use crate::registers::{EXEC_BITS, RegisterSet};

/// The VALU instruction just before `consumer` on some path, if `is_producer` accepts it.
fn previous_valu(
    consumer: &HazardInstr,
    paths: &Paths,
    is_producer: impl Fn(&HazardInstr) -> bool,
) -> Option<usize> {
    paths.search(consumer, (), |_, instr| match instr.is_valu() {
        true if is_producer(instr) => Visit::Producer,
        true => Visit::Expired,
        false => Visit::Continue,
    })
}

pub(super) fn cmpx_then_permlane(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.op_info().cross_lane().is_some_and(CrossLane::is_permlane);
    is_consumer.then(|| previous_valu(consumer, paths, |instr| instr.op_info().writes_exec()))?
}

pub(super) fn wmma_then_wmma(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    if consumer.pipe != Pipe::Matrix {
        return None;
    }
    // The third source is the index of a sparse product, and otherwise matrix C, which may overlap.
    let is_sparse = matches!(consumer.op_info().class, Class::Matrix(matrix) if matrix.is_sparse);
    let count = if is_sparse { 3 } else { 2 };
    let inputs = (0..count).map(|position| registers_of(consumer.source(position)));
    let inputs = inputs.fold(RegisterSet::default(), RegisterSet::or);
    previous_valu(consumer, paths, |instr| {
        instr.pipe == Pipe::Matrix && !instr.writes().and(inputs).is_empty()
    })
}

pub(super) fn transcendental_use(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    const VALUS: u8 = 6;
    const TRANSCENDENTALS: u8 = 2;
    if !consumer.is_valu() || consumer.info.vector_reads.is_empty() {
        return None;
    }
    paths.search(consumer, (0, 0), |(valus, transcendentals), instr| {
        let is_transcendental = instr.is_transcendental();
        if is_transcendental && instr.feeds(consumer, consumer.reads()) {
            return Visit::Producer;
        }
        *valus += u8::from(instr.is_valu());
        *transcendentals += u8::from(is_transcendental);
        let is_far = *valus == VALUS || *transcendentals == TRANSCENDENTALS;
        if is_far || instr.drains_valu() { Visit::Expired } else { Visit::Continue }
    })
}

/// The state of the backward search for partial forwarding.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Forwarding {
    /// A bit for each of the consumer's sources whose write the search has passed.
    written: u8,
    /// VALU instructions passed since the consumer or, once there is one, since the first of those
    /// writes.
    valus: u8,
    /// The search has passed a scalar write of EXEC since the first of those writes.
    has_exec_write: bool,
}

pub(super) fn partial_forwarding(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    /// The most VALU instructions between the later write and the read, and between the writes.
    const BEFORE_READ: u8 = 4;
    const BETWEEN_WRITES: u8 = 2;
    if !consumer.is_valu() || consumer.info.vector_reads.len() < 2 {
        return None;
    }
    let sources = consumer.sources().map(registers_of);
    paths.search(consumer, Forwarding::default(), |state, instr| {
        if !instr.is_valu() {
            state.has_exec_write |= state.written != 0 && instr.writes().scalars & EXEC_BITS != 0;
            return if instr.drains_valu() { Visit::Expired } else { Visit::Continue };
        }
        let fed = (0..sources.len()).filter(|&position| instr.feeds(consumer, sources[position]));
        let new = fed.fold(0, |bits, position| bits | 1 << position) & !state.written;
        if new != 0 && state.has_exec_write {
            return Visit::Producer;
        }
        state.valus = if new != 0 && state.written == 0 { 0 } else { state.valus + 1 };
        state.written |= new;
        let most = if state.written == 0 { BEFORE_READ } else { BETWEEN_WRITES };
        if state.valus > most { Visit::Expired } else { Visit::Continue }
    })
}

pub(super) fn vopd_interlock(consumer: &HazardInstr, paths: &Paths) -> Option<usize> {
    /// The rule's source gives no distance. This is how far back `s_delay_alu` can name a
    /// dependency.
    const VALUS: u8 = 4;
    let Body::Dual(_) = consumer.instruction.body else { return None };
    let sources = consumer.sources();
    let shares_parity = |position: usize| match (sources[position]?, sources[3 + position]?) {
        (Operand::Vector(x), Operand::Vector(y)) if x != y && x.first % 2 == y.first % 2 => {
            Some([x.first, y.first].map(usize::from))
        }
        _ => None,
    };
    let exposed = RegisterSet::of_vgprs((0..2).filter_map(shares_parity).flatten());
    if exposed.is_empty() {
        return None;
    }
    paths.search(consumer, 0, |valus, instr| {
        *valus += u8::from(instr.is_valu());
        match () {
            () if instr.is_valu() && !instr.writes().and(exposed).is_empty() => Visit::Producer,
            () if *valus == VALUS || instr.drains_valu() => Visit::Expired,
            () => Visit::Continue,
        }
    })
}

/// The state of the backward search for a VALU instruction that uses a parameter load's
/// destination.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outstanding {
    /// How many VALU instructions the search has passed.
    valus: u8,
    /// A `va_vdst` wait proves that the VALU instructions at least this far back have finished.
    finished_from: u8,
    /// The search has passed a transcendental. Those finish out of order, so only `va_vdst(0)`
    /// proves anything.
    has_transcendental: bool,
}

pub(super) fn parameter_load_overwrite(load: &HazardInstr, paths: &Paths) -> Option<usize> {
    /// The most VALU instructions that can be outstanding.
    const VALUS: u8 = 15;
    if load.pipe != Pipe::LdsDirect || load.drains_valu() {
        return None;
    }
    let finished_from = load.waits.va_vdst.unwrap_or(VALUS);
    let start = Outstanding { valus: 0, finished_from, has_transcendental: false };
    paths.search(load, start, |state, instr| {
        if let Some(count) = instr.waits.va_vdst {
            state.finished_from = state.finished_from.min(state.valus + count);
        }
        state.has_transcendental |= instr.is_transcendental();
        let is_finished = state.valus >= state.finished_from && !state.has_transcendental;
        if instr.drains_valu() || state.valus == VALUS || is_finished {
            return Visit::Expired;
        }
        state.valus += u8::from(instr.is_valu());
        let uses_it = instr.is_valu() && !instr.info.touches().and(load.writes()).is_empty();
        if uses_it { Visit::Producer } else { Visit::Continue }
    })
}

pub(super) fn vmem_then_parameter_load(load: &HazardInstr, paths: &Paths) -> Option<usize> {
    if load.pipe != Pipe::LdsDirect || load.waits.vm_vsrc == Some(0) {
        return None;
    }
    // The state has a bit for each counter that a later wait brings to zero.
    paths.search(load, 0_u8, |drained, instr| {
        if instr.is_valu() || instr.pipe == Pipe::Export || instr.waits.vm_vsrc == Some(0) {
            return Visit::Expired;
        }
        let zero_waits = instr.info.waits.iter().filter(|wait| wait.count == 0);
        zero_waits.for_each(|wait| *drained |= 1 << wait.counter as u8);
        let is_reader = matches!(instr.pipe, Pipe::VectorMemory | Pipe::Lds)
            && !instr.reads().and(load.writes()).is_empty();
        let is_drained = || {
            let counters = instr.instruction.counters(instr.chip);
            counters.into_iter().all(|counter| *drained >> counter as u8 & 1 != 0)
        };
        if is_reader && !is_drained() { Visit::Producer } else { Visit::Continue }
    })
}
