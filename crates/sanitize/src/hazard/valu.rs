//! Hazards of the VALU's pipeline from gfx11, whose distances count VALU instructions.

use quadwave_isa::{Body, Operand, Pipe};

use super::op::{Op, registers_of};
use super::paths::{Paths, Step};
use crate::registers::{EXEC_BITS, RegisterSet};

/// The previous VALU instruction, if it is a producer.
fn previous_valu(consumer: &Op, paths: &Paths, is_producer: impl Fn(&Op) -> bool) -> Option<usize> {
    paths.search(consumer, (), |_, op| match op.is_valu() {
        true if is_producer(op) => Step::Producer,
        true => Step::Expired,
        false => Step::Continue,
    })
}

pub(super) fn cmpx_then_permlane(consumer: &Op, paths: &Paths) -> Option<usize> {
    let is_consumer = consumer.name().starts_with("v_permlane");
    is_consumer.then(|| previous_valu(consumer, paths, |op| op.name().starts_with("v_cmpx")))?
}

pub(super) fn wmma_then_wmma(consumer: &Op, paths: &Paths) -> Option<usize> {
    if consumer.pipe != Pipe::Matrix {
        return None;
    }
    // The third source is the index of a sparse product, and otherwise matrix C, which may overlap.
    let count = if consumer.name().starts_with("v_swmmac") { 3 } else { 2 };
    let inputs = (0..count).map(|position| registers_of(consumer.source(position)));
    let inputs = inputs.fold(RegisterSet::default(), RegisterSet::or);
    previous_valu(consumer, paths, |op| {
        op.pipe == Pipe::Matrix && !op.writes().and(inputs).is_empty()
    })
}

pub(super) fn transcendental_use(consumer: &Op, paths: &Paths) -> Option<usize> {
    const VALUS: u8 = 6;
    const TRANSCENDENTALS: u8 = 2;
    if !consumer.is_valu() || consumer.rule.vector_reads.is_empty() {
        return None;
    }
    paths.search(consumer, (0, 0), |(valus, transcendentals), op| {
        let is_transcendental = op.is_transcendental();
        if is_transcendental && op.feeds(consumer, consumer.reads()) {
            return Step::Producer;
        }
        *valus += u8::from(op.is_valu());
        *transcendentals += u8::from(is_transcendental);
        let is_far = *valus == VALUS || *transcendentals == TRANSCENDENTALS;
        if is_far || op.drains_valu() { Step::Expired } else { Step::Continue }
    })
}

/// How far a search for partial forwarding has got, going back.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Forwarding {
    /// The sources whose write has been passed, as bits.
    written: u8,
    /// VALU instructions since the consumer, or since the first of those writes.
    valus: u8,
    /// A scalar write of EXEC comes before that write.
    has_exec_write: bool,
}

pub(super) fn partial_forwarding(consumer: &Op, paths: &Paths) -> Option<usize> {
    /// The most VALU instructions between the later write and the read, and between the writes.
    const BEFORE_READ: u8 = 4;
    const BETWEEN_WRITES: u8 = 2;
    if !consumer.is_valu() || consumer.rule.vector_reads.len() < 2 {
        return None;
    }
    let sources = consumer.sources().map(registers_of);
    paths.search(consumer, Forwarding::default(), |state, op| {
        if !op.is_valu() {
            state.has_exec_write |= state.written != 0 && op.writes().scalars & EXEC_BITS != 0;
            return if op.drains_valu() { Step::Expired } else { Step::Continue };
        }
        let fed = (0..sources.len()).filter(|&position| op.feeds(consumer, sources[position]));
        let new = fed.fold(0, |bits, position| bits | 1 << position) & !state.written;
        if new != 0 && state.has_exec_write {
            return Step::Producer;
        }
        state.valus = if new != 0 && state.written == 0 { 0 } else { state.valus + 1 };
        state.written |= new;
        let most = if state.written == 0 { BEFORE_READ } else { BETWEEN_WRITES };
        if state.valus > most { Step::Expired } else { Step::Continue }
    })
}

pub(super) fn vopd_interlock(consumer: &Op, paths: &Paths) -> Option<usize> {
    /// The report gives no distance. This is how far `s_delay_alu` follows a dependency.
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
    paths.search(consumer, 0, |valus, op| {
        *valus += u8::from(op.is_valu());
        match () {
            () if op.is_valu() && !op.writes().and(exposed).is_empty() => Step::Producer,
            () if *valus == VALUS || op.drains_valu() => Step::Expired,
            () => Step::Continue,
        }
    })
}

/// How far a search for a parameter load's VALU producer has got, going back.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Outstanding {
    /// VALU instructions passed.
    valus: u8,
    /// Those from this number on are finished, by some `va_vdst` count.
    finished_from: u8,
    /// A transcendental runs beside the others, so that only a count of zero says anything.
    has_transcendental: bool,
}

pub(super) fn parameter_load_overwrite(load: &Op, paths: &Paths) -> Option<usize> {
    /// The most VALU instructions that can be outstanding.
    const VALUS: u8 = 15;
    if load.pipe != Pipe::LdsDirect || load.drains_valu() {
        return None;
    }
    let finished_from = load.waits.va_vdst.unwrap_or(VALUS);
    let start = Outstanding { valus: 0, finished_from, has_transcendental: false };
    paths.search(load, start, |state, op| {
        if let Some(count) = op.waits.va_vdst {
            state.finished_from = state.finished_from.min(state.valus + count);
        }
        state.has_transcendental |= op.is_transcendental();
        let is_finished = state.valus >= state.finished_from && !state.has_transcendental;
        if op.drains_valu() || state.valus == VALUS || is_finished {
            return Step::Expired;
        }
        state.valus += u8::from(op.is_valu());
        let uses_it = op.is_valu() && !op.rule.touches().and(load.writes()).is_empty();
        if uses_it { Step::Producer } else { Step::Continue }
    })
}

pub(super) fn vmem_then_parameter_load(load: &Op, paths: &Paths) -> Option<usize> {
    if load.pipe != Pipe::LdsDirect || load.waits.vm_vsrc == Some(0) {
        return None;
    }
    // The state has a bit for each counter that a later wait brings to zero.
    paths.search(load, 0_u8, |drained, op| {
        if op.is_valu() || op.pipe == Pipe::Export || op.waits.vm_vsrc == Some(0) {
            return Step::Expired;
        }
        let zero_waits = op.rule.waits.iter().filter(|wait| wait.count == 0);
        zero_waits.for_each(|wait| *drained |= 1 << wait.counter as u8);
        let is_reader = matches!(op.pipe, Pipe::VectorMemory | Pipe::Lds)
            && !op.reads().and(load.writes()).is_empty();
        let is_drained = || {
            let counters = op.instruction.counters(op.generation);
            counters.into_iter().all(|counter| *drained >> counter as u8 & 1 != 0)
        };
        if is_reader && !is_drained() { Step::Producer } else { Step::Continue }
    })
}
