//! What keeps an instruction from issuing. The hardware orders one pipe against another by counters
//! of outstanding work, such as `va_sdst`, and not register by register.

use quadwave_isa::{Depctr, Pipe, slot};

use crate::machine::Machine;
use crate::param::Param::*;
use crate::ready_time::{Cause, ReadyTime};
use crate::registers::{RegisterUse, SCC};
use crate::scoreboard::ScoreboardEntry;

/// An instruction issues no earlier than `bound` cycles after the cycle in a scoreboard entry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interlock {
    pub entry: ScoreboardEntry,
    pub bound: ReadyTime,
}

impl Interlock {
    pub(crate) const NONE: Self = Self::on(ScoreboardEntry::ZERO, Cause::Issue);

    const fn on(entry: ScoreboardEntry, cause: Cause) -> Self {
        Self { entry, bound: ReadyTime::relative(0, cause) }
    }
}

const RESULTS: Interlock = Interlock::on(ScoreboardEntry::VECTOR_RESULTS, Cause::VectorResult);
const MASKS: Interlock = Interlock::on(ScoreboardEntry::VECTOR_MASKS, Cause::VectorResult);
const VCC: Interlock = Interlock::on(ScoreboardEntry::VECTOR_VCC, Cause::VectorResult);
const SCALARS: Interlock = Interlock::on(ScoreboardEntry::SCALAR_RESULTS, Cause::ScalarResult);
const VECTOR_SOURCES: Interlock = Interlock::on(ScoreboardEntry::VECTOR_SOURCES, Cause::Source);
const MEMORY_SOURCES: Interlock = Interlock::on(ScoreboardEntry::MEMORY_SOURCES, Cause::Source);

fn applicable(candidates: &[(bool, Interlock)]) -> Vec<Interlock> {
    candidates.iter().filter_map(|&(applies, interlock)| applies.then_some(interlock)).collect()
}

/// The interlocks that `s_waitcnt_depctr` or `s_wait_alu` asks for. `va_vdst` is handled apart,
/// since it can leave some results in flight.
pub(crate) fn of_counters(depctr: Depctr) -> Vec<Interlock> {
    applicable(&[
        (depctr.va_sdst.is_some(), MASKS),
        (depctr.va_vcc.is_some(), VCC),
        (depctr.va_ssrc.is_some(), VECTOR_SOURCES),
        (depctr.vm_vsrc.is_some(), MEMORY_SOURCES),
        (depctr.sa_sdst.is_some(), SCALARS),
    ])
}

/// The interlocks that the hardware applies by itself to an instruction of this pipe.
pub(crate) fn of_pipe(pipe: Pipe, registers: &RegisterUse, machine: &Machine) -> Vec<Interlock> {
    let RegisterUse { vector_reads, scalar_reads, scalar_writes, .. } = registers;
    let uses_vcc = scalar_reads.iter().chain(scalar_writes).any(|used| used & !1 == slot::VCC);
    // The scalar pipe's result is in its scoreboard entry before other pipes can use it.
    let to_others = machine[ScalarRetire] as i64 - machine[ScalarLatency] as i64;
    let exec = Interlock {
        entry: ScoreboardEntry::scalar(slot::EXEC),
        bound: ReadyTime::relative(to_others, Cause::ScalarResult),
    };
    match pipe {
        Pipe::Control | Pipe::Message => {
            vec![Interlock::on(ScoreboardEntry::CONTROL, Cause::Issue)]
        }
        Pipe::Scalar | Pipe::ScalarMemory => applicable(&[
            (true, MASKS),
            (uses_vcc, VCC),
            (true, VECTOR_SOURCES),
            (pipe == Pipe::ScalarMemory, SCALARS),
        ]),
        Pipe::Branch => applicable(&[
            (
                !scalar_reads.is_empty(),
                Interlock { bound: SCALARS.bound.from(machine[BranchCondition]), ..SCALARS },
            ),
            (uses_vcc, VCC),
            (!uses_vcc && scalar_reads.iter().any(|&used| used != SCC), MASKS),
        ]),
        Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix => {
            let mut interlocks = applicable(&[
                (true, MEMORY_SOURCES),
                (true, exec),
                (!scalar_writes.is_empty(), SCALARS),
            ]);
            let lead = (machine[VectorDelay] + machine[VectorRead]) as i64;
            let bound = ReadyTime::relative(-lead, Cause::Dependency);
            let interlock = |&vgpr| Interlock { entry: ScoreboardEntry::vgpr(vgpr), bound };
            interlocks
                .extend(vector_reads.iter().filter(|_| machine[Interlocks] != 0).map(interlock));
            interlocks
        }
        Pipe::LdsDirect => Vec::new(),
        Pipe::VectorMemory | Pipe::Lds | Pipe::Export => {
            applicable(&[(true, RESULTS), (true, exec), (!scalar_reads.is_empty(), SCALARS)])
        }
    }
}
