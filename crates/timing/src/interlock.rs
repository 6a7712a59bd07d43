//! What keeps an instruction from issuing. The pipes are ordered against each other by counts,
//! and not by registers.

use quadwave_isa::{Depctr, Pipe, slot};

use crate::Param::*;
use crate::instr::{RegisterUse, SCC};
use crate::scoreboard::ScoreboardEntry;
use crate::stream::ReadyTime;
use crate::{Cause, Machine};

/// An instruction issues no earlier than so many cycles after a place's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interlock {
    pub place: ScoreboardEntry,
    pub bound: ReadyTime,
}

impl Interlock {
    pub(crate) const NONE: Self = Self::on(ScoreboardEntry::ZERO, Cause::Issue);

    const fn on(place: ScoreboardEntry, cause: Cause) -> Self {
        Self { place, bound: ReadyTime::relative(0, cause) }
    }
}

const RESULTS: Interlock = Interlock::on(ScoreboardEntry::VECTOR_RESULTS, Cause::VectorResult);
const MASKS: Interlock = Interlock::on(ScoreboardEntry::VECTOR_MASKS, Cause::VectorResult);
const VCC: Interlock = Interlock::on(ScoreboardEntry::VECTOR_VCC, Cause::VectorResult);
const SCALARS: Interlock = Interlock::on(ScoreboardEntry::SCALAR_RESULTS, Cause::ScalarResult);
const VECTOR_SOURCES: Interlock = Interlock::on(ScoreboardEntry::VECTOR_SOURCES, Cause::Source);
const MEMORY_SOURCES: Interlock = Interlock::on(ScoreboardEntry::MEMORY_SOURCES, Cause::Source);

fn those(candidates: &[(bool, Interlock)]) -> Vec<Interlock> {
    candidates.iter().filter(|it| it.0).map(|it| it.1).collect()
}

/// All but `va_vdst`, which can leave some results in flight.
pub(crate) fn of_counters(depctr: Depctr) -> Vec<Interlock> {
    those(&[
        (depctr.va_sdst.is_some(), MASKS),
        (depctr.va_vcc.is_some(), VCC),
        (depctr.va_ssrc.is_some(), VECTOR_SOURCES),
        (depctr.vm_vsrc.is_some(), MEMORY_SOURCES),
        (depctr.sa_sdst.is_some(), SCALARS),
    ])
}

pub(crate) fn of_pipe(pipe: Pipe, registers: &RegisterUse, machine: &Machine) -> Vec<Interlock> {
    let RegisterUse { vector_reads, scalar_reads, scalar_writes, .. } = registers;
    let uses_vcc = scalar_reads.iter().chain(scalar_writes).any(|it| it & !1 == slot::VCC);
    match pipe {
        Pipe::Control | Pipe::Message => {
            vec![Interlock::on(ScoreboardEntry::CONTROL, Cause::Issue)]
        }
        Pipe::Scalar | Pipe::ScalarMemory => those(&[
            (true, MASKS),
            (uses_vcc, VCC),
            (true, VECTOR_SOURCES),
            (pipe == Pipe::ScalarMemory, SCALARS),
        ]),
        Pipe::Branch => those(&[
            (
                !scalar_reads.is_empty(),
                Interlock { bound: SCALARS.bound.from(machine[BranchCondition]), ..SCALARS },
            ),
            (uses_vcc, VCC),
            (!uses_vcc && scalar_reads.iter().any(|&it| it != SCC), MASKS),
        ]),
        Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix => {
            let mut interlocks =
                those(&[(true, MEMORY_SOURCES), (!scalar_writes.is_empty(), SCALARS)]);
            let lead = (machine[VectorDelay] + machine[VectorRead]) as i64;
            let bound = ReadyTime::relative(-lead, Cause::Dependency);
            let interlock = |&it| Interlock { place: ScoreboardEntry::vgpr(it), bound };
            interlocks
                .extend(vector_reads.iter().filter(|_| machine[Interlocks] != 0).map(interlock));
            interlocks
        }
        Pipe::LdsDirect => Vec::new(),
        Pipe::VectorMemory | Pipe::Lds | Pipe::Export => {
            those(&[(true, RESULTS), (!scalar_reads.is_empty(), SCALARS)])
        }
    }
}
