//! What keeps an instruction from issuing. The pipes are ordered against each other by counts,
//! and not by registers.

use quadwave_isa::{Depctr, Pipe, slot};

use crate::Figure::*;
use crate::board::Place;
use crate::course::Bound;
use crate::op::{Registers, SCC};
use crate::{Cause, Machine};

/// An instruction issues no earlier than so many cycles after a place's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    pub place: Place,
    pub bound: Bound,
}

impl Hold {
    pub(crate) const NONE: Self = Self::on(Place::ZERO, Cause::Issue);

    const fn on(place: Place, cause: Cause) -> Self {
        Self { place, bound: Bound::relative(0, cause) }
    }
}

const RESULTS: Hold = Hold::on(Place::VECTOR_RESULTS, Cause::VectorResult);
const MASKS: Hold = Hold::on(Place::VECTOR_MASKS, Cause::VectorResult);
const VCC: Hold = Hold::on(Place::VECTOR_VCC, Cause::VectorResult);
const SCALARS: Hold = Hold::on(Place::SCALAR_RESULTS, Cause::ScalarResult);
const VECTOR_SOURCES: Hold = Hold::on(Place::VECTOR_SOURCES, Cause::Source);
const MEMORY_SOURCES: Hold = Hold::on(Place::MEMORY_SOURCES, Cause::Source);

fn those(candidates: &[(bool, Hold)]) -> Vec<Hold> {
    candidates.iter().filter(|it| it.0).map(|it| it.1).collect()
}

/// All but `va_vdst`, which can leave some results in flight.
pub(crate) fn of_counters(depctr: Depctr) -> Vec<Hold> {
    those(&[
        (depctr.va_sdst.is_some(), MASKS),
        (depctr.va_vcc.is_some(), VCC),
        (depctr.va_ssrc.is_some(), VECTOR_SOURCES),
        (depctr.vm_vsrc.is_some(), MEMORY_SOURCES),
        (depctr.sa_sdst.is_some(), SCALARS),
    ])
}

pub(crate) fn of_pipe(pipe: Pipe, registers: &Registers, machine: &Machine) -> Vec<Hold> {
    let Registers { vector_reads, scalar_reads, scalar_writes, .. } = registers;
    let uses_vcc = scalar_reads.iter().chain(scalar_writes).any(|it| it & !1 == slot::VCC);
    match pipe {
        Pipe::Control | Pipe::Message => vec![Hold::on(Place::CONTROL, Cause::Issue)],
        Pipe::Scalar | Pipe::ScalarMemory => those(&[
            (true, MASKS),
            (uses_vcc, VCC),
            (true, VECTOR_SOURCES),
            (pipe == Pipe::ScalarMemory, SCALARS),
        ]),
        Pipe::Branch => those(&[
            (
                !scalar_reads.is_empty(),
                Hold { bound: SCALARS.bound.from(machine[BranchCondition]), ..SCALARS },
            ),
            (uses_vcc, VCC),
            (!uses_vcc && scalar_reads.iter().any(|&it| it != SCC), MASKS),
        ]),
        Pipe::Vector | Pipe::Transcendental | Pipe::Double | Pipe::Matrix => {
            let mut holds = those(&[(true, MEMORY_SOURCES), (!scalar_writes.is_empty(), SCALARS)]);
            let lead = (machine[VectorDelay] + machine[VectorRead]) as i64;
            let bound = Bound::relative(-lead, Cause::Dependency);
            let interlock = |&it| Hold { place: Place::vgpr(it), bound };
            holds.extend(vector_reads.iter().filter(|_| machine[Interlocks] != 0).map(interlock));
            holds
        }
        Pipe::LdsDirect => Vec::new(),
        Pipe::VectorMemory | Pipe::Lds | Pipe::Export => {
            those(&[(true, RESULTS), (!scalar_reads.is_empty(), SCALARS)])
        }
    }
}
