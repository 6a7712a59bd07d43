//! Finds the steps that access given bytes of memory.

use quadwave_isa::{BarrierOp, Class};
use quadwave_memory::ADDRESS_MASK;
use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart};
use quadwave_report::Error;
use quadwave_wave::{AccessKind, Effects, Located, Observer, Program, Space, Wave};

use crate::workload::Workload;

/// The most accesses that are kept for each place, within a workgroup and in all. They are the first
/// ones and the very last.
const MOST_ACCESSES: usize = 4096;

/// Some bytes of memory.
#[derive(Clone)]
pub(super) struct Place {
    pub space: Space,
    pub bytes: std::ops::Range<u64>,
    /// Loads are of no interest.
    pub only_stores: bool,
    /// The waves that are of interest. If it is empty, all are.
    pub waves: Vec<u64>,
}

/// One lane's access to a place.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub wave: u64,
    pub step: usize,
    pub lane: Option<u8>,
    /// The address of its instruction.
    pub code_address: u64,
    /// How many barriers its wave had waited for.
    pub barriers: u32,
}

struct Search<'a> {
    places: &'a [Place],
    /// For each member, an access with its present step and barriers.
    members: Vec<Access>,
    current: usize,
    /// The address from which the running program's offsets count.
    base: u64,
    found: Vec<Vec<Access>>,
}

/// For each place, its accesses in the order in which they ran.
pub(super) fn find(workload: &Workload, places: &[Place]) -> Result<Vec<Vec<Access>>, Error> {
    let nothing = || vec![Vec::new(); places.len()];
    let mut all = nothing();
    if places.is_empty() {
        return Ok(all);
    }
    let mut waves = Vec::from_iter(places.iter().flat_map(|place| place.waves.clone()));
    waves.sort_unstable();
    let is_anywhere = places.iter().any(|place| place.waves.is_empty());
    let selection = if is_anywhere { Selection::All } else { Selection::Listed(waves) };
    let make = || Search { places, members: Vec::new(), current: 0, base: 0, found: nothing() };
    let collect = |found: Vec<Vec<Access>>| {
        for (all, found) in all.iter_mut().zip(found) {
            found.into_iter().for_each(|access| keep(all, access));
        }
    };
    workload.execute(Some(Watch::new(selection, make, collect)))?;
    Ok(all)
}

fn keep(accesses: &mut Vec<Access>, access: Access) {
    accesses.truncate(MOST_ACCESSES - 1);
    accesses.push(access);
}

impl Observer for Search<'_> {
    fn enter_program(&mut self, program: &Program) -> bool {
        self.base = program.address_of(0) - u64::from(program.instructions()[0].offset);
        true
    }

    fn after(&mut self, at: &Located, _wave: &Wave, effects: &Effects) {
        let member = &mut self.members[self.current];
        member.code_address = self.base + u64::from(at.offset);
        for access in &effects.accesses {
            let start = access.address & ADDRESS_MASK;
            for (place, found) in self.places.iter().zip(&mut self.found) {
                if place.space == access.space
                    && start < place.bytes.end
                    && place.bytes.start < start + u64::from(access.size)
                    && !(place.only_stores && access.kind == AccessKind::Read)
                    && (place.waves.is_empty() || place.waves.contains(&member.wave))
                {
                    keep(found, Access { lane: access.lane, ..*member });
                }
            }
        }
        member.barriers += u32::from(matches!(
            at.instruction.info().class,
            Class::Barrier(BarrierOp::SignalAndWait | BarrierOp::Wait)
        ));
        member.step += 1;
    }
}

impl Watcher for Search<'_> {
    type Report = Vec<Vec<Access>>;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        self.members.truncate(start.member);
        let wave = start.number;
        self.members.push(Access { wave, step: 0, lane: None, code_address: 0, barriers: 0 });
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn report(&mut self) -> Option<Self::Report> {
        let has_any = self.found.iter().any(|found| !found.is_empty());
        has_any.then(|| self.found.iter_mut().map(std::mem::take).collect())
    }
}
