//! Drives the model along paths that were recorded on hardware, to score it against their cycles.
//!
//! The model is the one that times launches. Only its input is made up where a recording lacks it:
//! the compute unit's other SIMD gets waves too, and accesses have the best addresses that the code
//! allows.

use std::collections::BTreeMap;

use quadwave_isa::{Instruction, Pipe, Target};

use crate::arbiter::NEVER;
use crate::control::Control;
use crate::instr::InstrTiming;
use crate::known_values::KnownValues;
use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Share};
use crate::model::Model;
use crate::param::Param;
use crate::processor::Processor;
use crate::stream::{Access, InstrStream, Issue, StreamInstr};

/// One wave of a traced SIMD.
pub struct RecordedWave {
    /// The cycle in which the wave started, if known, and a number that breaks ties. Lower is
    /// older.
    pub age: (Option<u64>, u64),
    /// Each instruction's byte offset, and its cycle of issue where the task gives that away.
    pub issue: Vec<(u32, Option<u64>)>,
}

/// What the scorer's task says about an instruction's cycle.
#[derive(Clone, Copy, PartialEq)]
enum Record {
    /// The instruction leaves no record, as with `s_delay_alu`.
    None,
    /// The model must predict the cycle.
    Asked,
    /// The cycle is given, as it is after a wait for memory.
    Given(u64),
}

/// One instruction of a recorded path.
#[derive(Clone, Copy)]
struct Step {
    instr: StreamInstr,
    record: Record,
    lds_passes: u16,
}

struct ReplayStream {
    /// The wave's index in the task, unless it belongs to the other SIMD.
    number: Option<usize>,
    steps: Vec<Step>,
    next: usize,
    cycles: Vec<u64>,
}

impl InstrStream for ReplayStream {
    type Log = ();

    fn next(&mut self) -> Option<StreamInstr> {
        self.next += 1;
        self.steps.get(self.next - 1).map(|step| step.instr)
    }

    fn access(&mut self) -> Access<'_> {
        Access { passes: self.steps[self.next - 1].lds_passes, lines: &[] }
    }

    fn known(&self) -> Option<u64> {
        if let Record::Given(cycle) = self.steps[self.next - 1].record { Some(cycle) } else { None }
    }

    fn issued(&mut self, (): &mut (), issue: Issue) {
        self.cycles
            .extend((self.steps[self.next - 1].record != Record::None).then_some(issue.cycle));
    }
}

/// A recorded kernel on a machine.
pub struct Replay<'a> {
    machine: &'a Machine,
    code: &'a [(u32, Instruction)],
    instrs: Vec<InstrTiming>,
    lanes: u16,
}

impl<'a> Replay<'a> {
    /// `code` has each instruction with its byte offset, in order.
    pub fn new(machine: &'a Machine, target: Target, code: &'a [(u32, Instruction)]) -> Self {
        let describe = |(offset, instruction): &(u32, Instruction)| {
            InstrTiming::new(instruction, *offset, target, machine)
        };
        let instrs = code.iter().map(describe).collect();
        Self { machine, code, instrs, lanes: target.wave_size.lanes() as u16 }
    }

    /// Predicts the cycle of each recorded instruction of each wave of one run. An error is a
    /// recorded offset at which the code has no instruction.
    pub fn predict(&self, waves: &[RecordedWave]) -> Result<Vec<Vec<u64>>, u32> {
        let model = Model::new(self.machine, &self.instrs);
        let mut caches = Hierarchy::new(self.machine, Share::whole(self.machine));
        let mut processor = Processor::new(&model, &mut caches, 0);
        let mut order = Vec::from_iter(0..waves.len());
        order.sort_by_key(|&number| waves[number].age);
        let paths = waves.iter().map(|wave| self.path(wave)).collect::<Result<Vec<_>, _>>()?;
        let has_neighbours = waves.len() > 1 && self.machine[Param::Simds] > 1;
        let neighbours = if has_neighbours { neighbours(&paths) } else { Vec::new() };
        for (simd, mut paths) in [(0, paths), (1, neighbours)] {
            for &number in order.iter().take(paths.len()) {
                let steps = std::mem::take(&mut paths[number]);
                let stream = ReplayStream {
                    number: (simd == 0).then_some(number),
                    steps,
                    next: 0,
                    cycles: Vec::new(),
                };
                // The cycle after each barrier is given, so no wave needs to know its group.
                let (group, start) = ((2 * number + simd) as u64, waves[number].age.0.unwrap_or(0));
                processor.place(&model, stream, (simd, group, start), &mut ());
            }
        }
        while processor.next() < NEVER {
            processor.run(&model, &mut caches, NEVER, &mut ());
        }
        let mut cycles = vec![Vec::new(); waves.len()];
        for ended in processor.ended {
            if let Some(number) = ended.stream.number {
                cycles[number] = ended.stream.cycles;
            }
        }
        Ok(cycles)
    }

    /// The wave's path: the recorded instructions and, between them, those that leave no record.
    fn path(&self, wave: &RecordedWave) -> Result<Vec<Step>, u32> {
        let Self { code, instrs, .. } = self;
        let index = |offset: u32| {
            instrs.binary_search_by_key(&offset, |instr| instr.offset).map_err(|_| offset)
        };
        let is_unrecorded_between = |from: usize, to: usize| {
            from <= to
                && instrs[from..to]
                    .iter()
                    .all(|instr| matches!(instr.control, Control::Folded | Control::BarrierWait))
        };
        let step = |instr: usize, record, values: &KnownValues| Step {
            instr: StreamInstr { instr: instr as u32, ..StreamInstr::default() },
            record,
            lds_passes: if values.lanes_collide(&code[instr].1) { self.lanes } else { 0 },
        };
        let (mut steps, mut values) = (Vec::<Step>::new(), KnownValues::new());
        for &(offset, known) in &wave.issue {
            let recorded = index(offset)?;
            let mut from = recorded;
            if let Some(Step { instr: last, .. }) = steps.last_mut() {
                let (before, instr) = (last.instr as usize, &instrs[last.instr as usize]);
                let target = instr
                    .target
                    .and_then(|offset| index(offset).ok())
                    .filter(|&next| is_unrecorded_between(next, recorded));
                let is_next = instr.target == Some(instr.offset + u32::from(instr.size));
                last.is_taken = instr.pipe == Pipe::Branch
                    && if is_next {
                        values.takes(&code[before].1)
                    } else {
                        !is_unrecorded_between(before + 1, recorded)
                    };
                from = if last.is_taken {
                    target
                } else {
                    Some(before + 1).filter(|&next| is_unrecorded_between(next, recorded))
                }
                .unwrap_or(recorded);
            }
            let folded = (from..recorded).filter(|&next| instrs[next].is_folded());
            steps.extend(folded.map(|instr| step(instr, Record::None, &values)));
            steps.push(step(recorded, known.map_or(Record::Asked, Record::Given), &values));
            values.follow(&code[recorded].1, &instrs[recorded]);
        }
        Ok(steps)
    }
}

/// The paths of the SIMD that shares the recorded one's bus. It is taken to have the same waves.
/// Memory answers the two SIMDs in turn, so each given cycle moves halfway to that of the nearest
/// recorded wave.
fn neighbours(paths: &[Vec<Step>]) -> Vec<Vec<Step>> {
    let mut given = BTreeMap::<_, Vec<u64>>::new();
    for (place, step) in paths.iter().flat_map(|path| path.iter().enumerate()) {
        if let Record::Given(cycle) = step.record {
            given.entry((place, step.instr.instr)).or_default().push(cycle);
        }
    }
    given.values_mut().for_each(|cycles| cycles.sort_unstable());
    let mut paths = paths.to_vec();
    for path in &mut paths {
        let mut latest = 0;
        for (place, step) in path.iter_mut().enumerate() {
            let Record::Given(cycle) = &mut step.record else { continue };
            let all = &given[&(place, step.instr.instr)];
            let own = all.partition_point(|other| other < cycle);
            let beside = [own.wrapping_sub(1), own + 1].map(|index| all.get(index));
            let gap = beside.into_iter().flatten().map(|other| other.abs_diff(*cycle)).min();
            latest = (*cycle + gap.unwrap_or(0) / 2).max(latest);
            *cycle = latest;
        }
    }
    paths
}
