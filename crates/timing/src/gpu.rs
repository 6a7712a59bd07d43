//! The compute units of a GPU, and the caches behind them.

use crate::path_stream::PathStream;
use crate::{Caches, ComputeUnit, Instrs, Issue, LaunchTotals, Machine, Param, WavePath};

/// A unit takes on about so many instructions at once, to keep its state in the host's cache.
const BATCH: usize = 8_000;

/// What setting a wave up counts as, so that short waves do not pile up.
const SET_UP: usize = 200;

/// The workgroups that wait for a compute unit.
type Backlog = Vec<Vec<PathStream>>;

/// Compute units that have had the same work so far, and so are run as one.
struct UnitClass<'a> {
    unit: ComputeUnit<'a, PathStream>,
    /// In rising order.
    members: Vec<usize>,
}

/// Workgroups go to its compute units in turn, so the cycles do not depend on any threads.
pub struct Gpu<'a> {
    /// The first has compute unit 0.
    classes: Vec<UnitClass<'a>>,
    backlogs: Vec<Backlog>,
    /// Of all backlogs.
    instructions: usize,
    most: u64,
    caches: Caches,
    groups: usize,
    /// How many more issues the timeline takes.
    room: usize,
    /// The number and the issues of the first compute unit's first waves.
    pub timeline: Vec<(u64, Vec<Issue>)>,
    /// It is complete once the chip is drained.
    pub totals: LaunchTotals,
}

impl<'a> Gpu<'a> {
    /// An idle one with cold caches, whose timeline keeps so many issues.
    pub fn new(machine: &'a Machine, instrs: &'a Instrs, room: usize) -> Self {
        let units = machine[Param::ComputeUnits] as usize;
        Self {
            classes: vec![UnitClass {
                unit: ComputeUnit::new(machine, instrs),
                members: (0..units).collect(),
            }],
            backlogs: vec![Backlog::new(); units],
            instructions: 0,
            most: 1,
            caches: Caches::new(machine),
            groups: 0,
            room,
            timeline: Vec::new(),
            totals: LaunchTotals::new(instrs),
        }
    }

    /// Launches a workgroup once its compute unit holds fewer than `most`.
    pub fn launch(&mut self, waves: Vec<WavePath>, most: u64) {
        let number = self.groups % self.backlogs.len();
        (self.groups, self.most) = (self.groups + 1, most);
        let streams = waves.into_iter().map(|path| {
            let instructions = path.instructions();
            let kept = if number == 0 { self.room.min(instructions) } else { 0 };
            (self.room, self.instructions) =
                (self.room - kept, self.instructions + instructions + SET_UP);
            self.totals.add_lanes(&path);
            PathStream::new(path, &mut self.caches, number, kept)
        });
        self.backlogs[number].push(streams.collect());
        if number + 1 == self.backlogs.len() && self.instructions >= BATCH * self.backlogs.len() {
            self.catch_up();
        }
    }

    /// Runs every wave to its end. Returns that cycle, and how many compute units had work.
    pub fn drain(&mut self) -> (u64, u64) {
        self.catch_up();
        let ends = (0..self.classes.len()).map(|class| self.run(class, ComputeUnit::drain));
        (ends.max().unwrap_or(0), self.groups.min(self.backlogs.len()) as u64)
    }

    fn catch_up(&mut self) {
        let (mut class, most) = (0, self.most);
        while class < self.classes.len() {
            self.split(class);
            let backlog = std::mem::take(&mut self.backlogs[self.classes[class].members[0]]);
            self.run(class, |unit, totals| {
                backlog.into_iter().for_each(|streams| unit.launch(streams, most, totals))
            });
            class += 1;
        }
        self.backlogs.iter_mut().for_each(Vec::clear);
        self.instructions = 0;
    }

    /// Makes a new class of the members whose work differs from the first one's.
    fn split(&mut self, class: usize) {
        let UnitClass { unit, members } = &mut self.classes[class];
        let first = &self.backlogs[members[0]];
        let is_like = |own: &Backlog| {
            own.iter().map(Vec::len).eq(first.iter().map(Vec::len))
                && (own.iter().flatten().zip(first.iter().flatten()))
                    .all(|(own, first)| own.is_like(first))
        };
        let others = Vec::from_iter(members.extract_if(1.., |it| !is_like(&self.backlogs[*it])));
        if !others.is_empty() {
            let unit = unit.clone();
            self.classes.push(UnitClass { unit, members: others });
        }
    }

    fn run<T>(
        &mut self,
        class: usize,
        work: impl FnOnce(&mut ComputeUnit<'a, PathStream>, &mut LaunchTotals) -> T,
    ) -> T {
        let UnitClass { unit, members } = &mut self.classes[class];
        self.totals.weight = members.len() as u64;
        let result = work(unit, &mut self.totals);
        self.timeline
            .extend(unit.finished().filter(|_| class == 0).filter_map(PathStream::into_issues));
        result
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use quadwave_isa::{Generation, Target, assemble, decode};

    use super::*;
    use crate::{InstrRun, InstrTiming};

    const CODE: [&str; 6] = [
        "v_mul_f32 v1, v0, v4",
        "v_rcp_f32 v2, v1",
        "s_add_u32 s0, s0, 1",
        "exp mrt0 v0, v1, v2, v2",
        "s_cbranch_scc0 -7",
        "s_endpgm",
    ];

    fn path(rounds: u32) -> WavePath {
        let run = |count, is_taken| InstrRun { first: 0, count, exec: 1, is_taken };
        let runs = (1..rounds).map(|_| run(5, true)).chain([run(6, false)]).collect();
        WavePath { runs, ..WavePath::default() }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn classes_and_leading_simds_change_no_sum(
            rounds in prop::collection::vec(prop_oneof![200 => Just(3), 1 => 1..9u32], 1..500),
            most in 1..9u64,
        ) {
            let generation = Generation::Gfx11;
            let target = Target { generation, wave_size: generation.default_wave_size() };
            let text = r#"(format: 1, target: "gfx1100", figures: {compute_units: Assumed(4)})"#;
            let machine = Machine::parse(text).unwrap();
            let instr = |text| {
                let bytes = assemble(text, target, &|_| None).unwrap().bytes;
                InstrTiming::new(&decode(&bytes, target).unwrap(), 0, target, &machine)
            };
            let instrs = CODE.map(instr);
            let mut gpu = Gpu::new(&machine, &instrs, 0);
            rounds.iter().for_each(|&it| gpu.launch(vec![path(it)], most));

            // A barrier that is never reached keeps the SIMDs in step.
            let barred = [&instrs[..], &[instr("s_barrier")]].concat();
            let (mut totals, mut caches, mut cycles) = (LaunchTotals::new(&instrs), Caches::new(&machine), 0);
            for number in 0..4 {
                let mut unit = ComputeUnit::new(&machine, &barred);
                for &it in rounds.iter().skip(number).step_by(4) {
                    unit.launch(vec![PathStream::new(path(it), &mut caches, number, 0)], most, &mut totals);
                }
                cycles = cycles.max(unit.drain(&mut totals));
            }
            prop_assert_eq!(gpu.drain().0, cycles);
            prop_assert_eq!(gpu.totals.rows, totals.rows);
        }
    }
}
