//! What the waves of a workgroup do to each other: who waits at a barrier, and who stores what an
//! LDS load reads.

use std::collections::BTreeMap;

use quadwave_isa::{BarrierOp, Class};
use quadwave_pipeline::{Selection, Watch, Watcher, WaveStart, Workgroup, observe_while};
use quadwave_report::Error;
use quadwave_trace::Code;
use quadwave_wave::{
    AccessKind, Effects, ExecContext, Located, MemoryAccess, Observer, Program, Space, Stop, Wave,
};

use super::costs::Costs;
use crate::trace::KEPT_STEPS;
use crate::workload::Workload;

/// The most barriers of a group, and words of LDS that one wave loads, that are logged.
const MOST_BARRIERS: usize = 1024;
const MOST_LOADS: usize = 1 << 20;

#[derive(Default)]
pub(super) struct GroupLog {
    pub first_wave: u64,
    pub workgroup: Option<Workgroup>,
    pub members: Vec<MemberLog>,
}

#[derive(Default)]
pub(super) struct MemberLog {
    pub executed: u64,
    /// It ran to its end, and `arrivals` has each of its signals.
    pub has_ended: bool,
    /// For each barrier, the step that signals it and the cycles since the last.
    pub arrivals: Vec<(usize, u32)>,
    /// The steps that signal or wait, each with an index into `arrivals`.
    pub barriers: Vec<(usize, usize)>,
    /// By step, what each lane read in LDS.
    pub loads: BTreeMap<usize, Vec<LdsLoad>>,
    load_count: usize,
    steps: usize,
    cycles: f64,
    is_cut: bool,
}

/// Up to a word that a lane read, all of which has one origin.
pub(super) struct LdsLoad {
    pub lane: u8,
    pub address: u32,
    pub origin: Origin,
}

/// What gave a byte of LDS its value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Origin {
    #[default]
    Nothing,
    Launch,
    Store {
        member: u8,
        lane: u8,
        step: u32,
    },
}

struct GroupObserver<'a> {
    code: &'a Code,
    costs: &'a Costs,
    log: GroupLog,
    current: usize,
    /// The index in `code` at which the running program begins.
    first_index: usize,
    /// By address.
    origins: Vec<Origin>,
    /// A member has run unobserved, so `origins` may be out of date.
    has_missed_stores: bool,
}

/// The logs of the groups that have these waves, which are in rising order.
pub(super) fn log_groups(
    workload: &Workload,
    code: &Code,
    costs: &Costs,
    waves: Vec<u64>,
) -> Result<Vec<GroupLog>, Error> {
    let make = || {
        let (log, current, first_index, origins, has_missed_stores) = Default::default();
        GroupObserver { code, costs, log, current, first_index, origins, has_missed_stores }
    };
    let mut logs = Vec::new();
    workload.execute(Some(Watch::new(Selection::Listed(waves), make, |log| logs.push(log))))?;
    Ok(logs)
}

impl GroupLog {
    pub(super) fn waves(&self) -> std::ops::Range<u64> {
        self.first_wave..self.first_wave + self.members.len() as u64
    }
}

impl MemberLog {
    fn pass_barrier(&mut self, barrier: BarrierOp) {
        if matches!(barrier, BarrierOp::Membership | BarrierOp::GetState) {
            return;
        }
        if barrier != BarrierOp::Wait {
            self.is_cut |= self.arrivals.len() == MOST_BARRIERS;
            let cycles = std::mem::take(&mut self.cycles).round() as u32;
            self.arrivals.extend((!self.is_cut).then_some((self.steps, cycles)));
        }
        let last = self.arrivals.len().checked_sub(1).filter(|_| !self.is_cut);
        self.barriers.extend(last.map(|index| (self.steps, index)));
    }
}

impl GroupObserver<'_> {
    fn bytes(&mut self, start: usize, size: usize) -> &mut [Origin] {
        self.origins.resize(self.origins.len().max(start + size), Origin::Nothing);
        &mut self.origins[start..start + size]
    }

    /// `loads` receives what the access reads.
    fn access(&mut self, access: &MemoryAccess, loads: &mut Vec<LdsLoad>) {
        let (lane, member) = (access.lane.unwrap_or(0), self.current as u8);
        let step = self.log.members[self.current].steps as u32;
        let bytes = self.bytes(access.address as usize, access.size as usize);
        for (offset, &origin) in bytes.iter().enumerate() {
            if access.kind != AccessKind::Write && (offset % 4 == 0 || origin != bytes[offset - 1])
            {
                loads.push(LdsLoad {
                    lane,
                    address: access.address as u32 + offset as u32,
                    origin,
                });
            }
        }
        if access.kind != AccessKind::Read {
            bytes.fill(Origin::Store { member, lane, step });
        }
    }
}

impl Observer for GroupObserver<'_> {
    fn enter_program(&mut self, program: &Program) -> bool {
        self.code.first_index(program).map(|first| self.first_index = first).is_some()
    }

    fn after(&mut self, at: &Located, _wave: &Wave, effects: &Effects) {
        let mut loads = Vec::new();
        for access in effects.accesses.iter().filter(|access| access.space == Space::Lds) {
            self.access(access, &mut loads);
        }
        let member = &mut self.log.members[self.current];
        member.load_count += loads.len();
        if !loads.is_empty() && !self.has_missed_stores && member.load_count <= MOST_LOADS {
            member.loads.insert(member.steps, loads);
        }
        match at.instruction.info().class {
            Class::Barrier(barrier) => member.pass_barrier(barrier),
            _ => member.cycles += self.costs.of(self.first_index + at.index, 1),
        }
        member.steps += 1;
    }
}

impl Watcher for GroupObserver<'_> {
    type Report = GroupLog;

    fn launched(&mut self, start: &WaveStart, _wave: &Wave) {
        if start.member == 0 {
            (self.log.first_wave, self.log.workgroup) = (start.number, start.group);
            self.has_missed_stores = false;
            self.origins.clear();
        }
        for preset in &start.preset.lds {
            self.bytes(preset.start as usize, preset.len()).fill(Origin::Launch);
        }
        self.log.members.push(MemberLog::default());
    }

    fn run(&mut self, wave: &mut Wave, program: &Program, context: &mut ExecContext) -> Stop {
        let is_following = |own: &mut Self| own.log.members[own.current].steps < KEPT_STEPS;
        let stop = observe_while(self, is_following, wave, program, context).unwrap_or_else(|| {
            (self.has_missed_stores, self.log.members[self.current].is_cut) = (true, true);
            wave.run(program, context)
        });
        self.log.members[self.current].executed = wave.executed();
        stop
    }

    fn switched(&mut self, member: usize) {
        self.current = member;
    }

    fn finished(&mut self, member: usize, _wave: &Wave, stop: &Stop) {
        let member = &mut self.log.members[member];
        member.has_ended = !member.is_cut && matches!(stop, Stop::Ended | Stop::Returned);
    }

    fn report(&mut self) -> Option<GroupLog> {
        Some(std::mem::take(&mut self.log))
    }
}
