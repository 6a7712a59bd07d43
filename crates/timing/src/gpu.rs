//! The compute units of a GPU, and the caches behind them.

use crate::cache::Caches;
use crate::instr::Instrs;
use crate::machine::Machine;
use crate::param::Param;
use crate::path::WavePath;
use crate::path_stream::PathStream;
use crate::stream::Issue;
use crate::totals::LaunchTotals;
use crate::unit::ComputeUnit;

/// Workgroups are held back until each compute unit has about this many instructions to run, so
/// that a unit's state stays in the host's cache while it runs them.
const BATCH: usize = 8_000;

/// Each wave counts as this many more instructions of a batch, so that short waves do not pile up
/// in memory.
const WAVE_WEIGHT: usize = 200;

/// The workgroups that wait for a compute unit.
type Backlog = Vec<Vec<PathStream>>;

/// Compute units that have had identical work so far, and so are simulated only once.
struct UnitClass<'a> {
    unit: ComputeUnit<'a, PathStream>,
    /// The numbers of those compute units, in ascending order.
    members: Vec<usize>,
}

/// A whole GPU. Workgroups go to its compute units in round-robin order, so the cycles do not
/// depend on the host's threads.
pub struct Gpu<'a> {
    /// The first class contains compute unit 0.
    classes: Vec<UnitClass<'a>>,
    /// One for each compute unit.
    backlogs: Vec<Backlog>,
    /// The instructions in all backlogs, with [`WAVE_WEIGHT`] for each wave.
    instructions: usize,
    /// How many workgroups fit a compute unit at once.
    most_groups: u64,
    caches: Caches,
    /// How many workgroups have been launched.
    groups: usize,
    /// How many more issues the timeline may keep.
    timeline_room: usize,
    /// For the first waves of compute unit 0, each wave's number and its issues.
    pub timeline: Vec<(u64, Vec<Issue>)>,
    /// The sums over all waves. They are complete after [`drain`](Self::drain).
    pub totals: LaunchTotals,
}

impl<'a> Gpu<'a> {
    /// An idle GPU with cold caches, whose timeline keeps at most `timeline_room` issues.
    pub fn new(machine: &'a Machine, instrs: &'a Instrs, timeline_room: usize) -> Self {
        let units = machine[Param::ComputeUnits] as usize;
        Self {
            classes: vec![UnitClass {
                unit: ComputeUnit::new(machine, instrs),
                members: (0..units).collect(),
            }],
            backlogs: vec![Backlog::new(); units],
            instructions: 0,
            most_groups: 1,
            caches: Caches::new(machine),
            groups: 0,
            timeline_room,
            timeline: Vec::new(),
            totals: LaunchTotals::new(instrs),
        }
    }

    /// Launches a workgroup as soon as its compute unit holds fewer than `most_groups`.
    pub fn launch(&mut self, waves: Vec<WavePath>, most_groups: u64) {
        let number = self.groups % self.backlogs.len();
        (self.groups, self.most_groups) = (self.groups + 1, most_groups);
        let streams = waves.into_iter().map(|path| {
            let instructions = path.instructions();
            let kept = if number == 0 { self.timeline_room.min(instructions) } else { 0 };
            (self.timeline_room, self.instructions) =
                (self.timeline_room - kept, self.instructions + instructions + WAVE_WEIGHT);
            self.totals.add_lanes(&path);
            PathStream::new(path, &mut self.caches, number, kept)
        });
        self.backlogs[number].push(streams.collect());
        if number + 1 == self.backlogs.len() && self.instructions >= BATCH * self.backlogs.len() {
            self.run_backlogs();
        }
    }

    /// Runs every wave to its end. Returns the last cycle, and how many compute units had work.
    pub fn drain(&mut self) -> (u64, u64) {
        self.run_backlogs();
        let ends = (0..self.classes.len()).map(|class| self.run(class, ComputeUnit::drain));
        (ends.max().unwrap_or(0), self.groups.min(self.backlogs.len()) as u64)
    }

    fn run_backlogs(&mut self) {
        let (mut class, most_groups) = (0, self.most_groups);
        while class < self.classes.len() {
            self.split(class);
            let backlog = std::mem::take(&mut self.backlogs[self.classes[class].members[0]]);
            self.run(class, |unit, totals| {
                backlog.into_iter().for_each(|streams| unit.launch(streams, most_groups, totals))
            });
            class += 1;
        }
        self.backlogs.iter_mut().for_each(Vec::clear);
        self.instructions = 0;
    }

    /// Moves the compute units whose backlog differs from that of the class's first to a new class.
    fn split(&mut self, class: usize) {
        let UnitClass { unit, members } = &mut self.classes[class];
        let first = &self.backlogs[members[0]];
        let is_like = |own: &Backlog| {
            own.iter().map(Vec::len).eq(first.iter().map(Vec::len))
                && (own.iter().flatten().zip(first.iter().flatten()))
                    .all(|(own, first)| own.is_like(first))
        };
        let others =
            Vec::from_iter(members.extract_if(1.., |member| !is_like(&self.backlogs[*member])));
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
    use quadwave_isa::{GFX1100, Target, assemble, decode};

    use super::*;
    use crate::instr::InstrTiming;
    use crate::path::InstrRun;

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
            most_groups in 1..9u64,
        ) {
            let target = Target::new(&GFX1100, GFX1100.default_wave_size());
            let text = r#"(format: 1, target: "gfx1100", figures: {compute_units: Assumed(4)})"#;
            let machine = Machine::parse(text).unwrap();
            let instr = |text| {
                let bytes = assemble(text, target, &|_| None).unwrap().bytes;
                InstrTiming::new(&decode(&bytes, target).unwrap(), 0, target, &machine)
            };
            let instrs = CODE.map(instr);
            let mut gpu = Gpu::new(&machine, &instrs, 0);
            rounds.iter().for_each(|&count| gpu.launch(vec![path(count)], most_groups));

            // An unreachable barrier stops each SIMD from running ahead of the others.
            let barred = [&instrs[..], &[instr("s_barrier")]].concat();
            let (mut totals, mut caches, mut cycles) = (LaunchTotals::new(&instrs), Caches::new(&machine), 0);
            for number in 0..4 {
                let mut unit = ComputeUnit::new(&machine, &barred);
                for &count in rounds.iter().skip(number).step_by(4) {
                    let stream = PathStream::new(path(count), &mut caches, number, 0);
                    unit.launch(vec![stream], most_groups, &mut totals);
                }
                cycles = cycles.max(unit.drain(&mut totals));
            }
            prop_assert_eq!(gpu.drain().0, cycles);
            prop_assert_eq!(gpu.totals.rows, totals.rows);
        }
    }
}
