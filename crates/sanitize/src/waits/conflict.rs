//! Whether an instruction uses what an unfinished operation holds.

use quadwave_isa::{Body, Operand, Pipe};
use quadwave_trace::halves;
use quadwave_wave::{AccessKind, LaneMask, Space, address_vgprs};

use super::pending::Pending;
use crate::async_op::Order;
use crate::event::Event;
use crate::finding::{Problem, Storage};
use crate::flow::Flow;
use crate::hazard::rules::{D16_OTHER_HALF, LOAD_INTO_OTHER_LANES};
use crate::registers::{RegisterSet, SCC};

/// The registers that an instruction reads, and those that it writes, with relative indexing and
/// gfx9's image addresses resolved.
#[inline]
pub(super) fn registers(event: Event) -> [RegisterSet; 2] {
    let Event { launch_info, analysis, info, at, wave, effects, .. } = event;
    match &at.instruction.body {
        Body::Vector(alu) if analysis.indexes => {
            let sources = alu.sources.iter().zip(effects.source_shift);
            let read = sources.flat_map(|(source, shift)| {
                let numbers = match source.map(|source| source.operand) {
                    Some(Operand::Vector(vgprs)) => vgprs.indices(),
                    _ => 0..0,
                };
                numbers.map(move |number| number + shift as usize)
            });
            let written = (info.vector_writes.iter())
                .map(|&number| usize::from(number) + effects.destination_shift as usize);
            [
                RegisterSet { scalars: info.reads.scalars, ..RegisterSet::of_vgprs(read) },
                RegisterSet { scalars: info.writes.scalars, ..RegisterSet::of_vgprs(written) },
            ]
        }
        // On gfx9, the descriptor says how many VGPRs follow the first of an address. A guessed
        // one may name too many.
        Body::Image(_) if !wave.target().chip().has_image_dim && !launch_info.is_guessed => {
            let address = address_vgprs(&at.instruction, wave).into_iter().map(usize::from);
            [info.reads.or(RegisterSet::of_vgprs(address)), info.writes]
        }
        _ => [info.reads, info.writes],
    }
}

/// The instruction's conflict with a pending operation. A missing wait is preferred to a hazard.
pub(super) fn find(pending: &[Pending], event: Event, used: [RegisterSet; 2]) -> Option<Problem> {
    let mut problems = pending.iter().filter_map(|pending| {
        read_of_lds(pending, event).or_else(|| use_of_registers(pending, event, used))
    });
    let is_missing_wait = |problem: &Problem| matches!(problem, Problem::MissingWait { .. });
    let first = problems.next()?;
    Some(first).filter(is_missing_wait).or_else(|| problems.find(is_missing_wait)).or(Some(first))
}

fn missing_wait(pending: &Pending, register: Storage, is_read: bool) -> Problem {
    let (producer, counter) = (pending.instruction, pending.async_op.counter);
    Problem::MissingWait { register, producer, counter, is_read }
}

/// A read of a word of LDS that `pending` is still loading.
fn read_of_lds(pending: &Pending, event: Event) -> Option<Problem> {
    let start = pending.lds_start?;
    let is_loading = |address: &u64| {
        let lane = address.wrapping_sub(start) / 4;
        lane < 64 && pending.lanes >> lane & 1 != 0
    };
    let address = (event.effects.accesses.iter())
        .filter(|access| access.space == Space::Lds && access.kind != AccessKind::Write)
        .flat_map(|access| (access.address..access.address + u64::from(access.size)).step_by(4))
        .find(is_loading)?;
    Some(missing_wait(pending, Storage::Lds(address as u32), true))
}

fn use_of_registers(
    pending: &Pending,
    event: Event,
    [reads, writes]: [RegisterSet; 2],
) -> Option<Problem> {
    let (instruction, chip) = (&event.at.instruction, event.wave.target().chip());
    let (mut read, mut written) = (pending.registers.and(reads), pending.registers.and(writes));
    if pending.async_op.order == Order::Export {
        read = RegisterSet::default();
        written.scalars &= if event.wave.exec() == event.effects.exec { 0 } else { u128::MAX };
    }
    let mut hazard = None;
    for (used, is_read) in [(read, true), (written, false)] {
        if used.scalars != 0 {
            let slot = used.scalars.trailing_zeros() as usize;
            let register = if slot == SCC { Storage::Scc } else { Storage::Scalar(slot as u8) };
            return Some(missing_wait(pending, register, is_read));
        }
        let Some(vgpr) = used.vgprs().next() else { continue };
        let (lanes, halves) = match is_read {
            true => (lanes_read(event), halves::read(instruction, vgpr)),
            false => (lanes_overtaking(pending, event), halves::written(instruction, chip)),
        };
        if lanes & pending.lanes == 0 {
            let is_load =
                matches!(pending.async_op.order, Order::Memory | Order::Sampler | Order::Lds);
            if is_load && lanes != 0 && pending.lanes != 0 {
                hazard = hazard.or(Some(&LOAD_INTO_OTHER_LANES));
            }
        } else if halves & pending.async_op.halves != 0 {
            return Some(missing_wait(pending, Storage::Vector(vgpr), is_read));
        } else if matches!(instruction.body, Body::Vector(_)) {
            hazard = Some(&D16_OTHER_HALF);
        }
    }
    let hazard = hazard.filter(|rule| rule.applies_to(event.wave.target()))?;
    Some(hazard.problem(pending.instruction))
}

/// The lanes in which the instruction reads its VGPR sources.
fn lanes_read(Event { info, at, effects, .. }: Event) -> u64 {
    let own = effects.exec;
    match (info.flow, &effects.movement, effects.lane_read) {
        (_, _, Some(lane)) => 1 << lane,
        (_, Some(movement), _) => {
            let fetched = (own & movement.fetched).lanes().filter_map(|lane| movement.from[lane]);
            (own | fetched.map(usize::from).collect::<LaneMask>()).bits()
        }
        (Flow::Interpolation, ..) => own.whole_quads().bits(),
        _ if at.instruction.pipe() == Pipe::Matrix => u64::MAX,
        _ => own.bits(),
    }
}

/// The lanes in which the instruction's result may arrive before the pending one.
fn lanes_overtaking(pending: &Pending, Event { info, wave, effects, .. }: Event) -> u64 {
    let lanes = effects.written.bits();
    let Some(next) = info.async_op else { return lanes };
    let (lds_lanes, is_alike) = (next.lds_lanes(effects), next.order == pending.async_op.order);
    match pending.async_op.order {
        Order::Memory | Order::Sampler
            if is_alike && wave.target().chip().has_vmem_write_vgpr_in_order =>
        {
            lds_lanes
        }
        Order::Lds | Order::Parameter if is_alike => 0,
        Order::Lds => lanes & !lds_lanes,
        _ => lanes,
    }
}
