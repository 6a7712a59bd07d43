//! Drives the model along paths that were recorded on hardware, to score it against their cycles.

use quadwave_isa::{Instruction, Pipe, Target};

use crate::branches::Constants;
use crate::control::Control;
use crate::instr::{InstrTiming, Instrs};
use crate::machine::Machine;
use crate::stream::{InstrStream, Issue, StreamInstr};
use crate::unit::ComputeUnit;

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

struct ReplayStream {
    number: usize,
    steps: Vec<(StreamInstr, Record)>,
    next: usize,
    cycles: Vec<u64>,
}

impl InstrStream for ReplayStream {
    type Log = ();

    fn next(&mut self) -> Option<StreamInstr> {
        self.next += 1;
        self.steps.get(self.next - 1).map(|&(step, _)| step)
    }

    fn known(&self) -> Option<u64> {
        if let Record::Given(cycle) = self.steps[self.next - 1].1 { Some(cycle) } else { None }
    }

    fn issued(&mut self, (): &mut (), issue: Issue) {
        self.cycles.extend((self.steps[self.next - 1].1 != Record::None).then_some(issue.cycle));
    }
}

/// Predicts the cycle of each recorded instruction of each wave. An error is a recorded offset at
/// which `code` has no instruction.
pub fn replay(
    machine: &Machine,
    target: Target,
    code: &[(u32, Instruction)],
    waves: &[RecordedWave],
) -> Result<Vec<Vec<u64>>, u32> {
    let instrs = Vec::from_iter(
        code.iter()
            .map(|(offset, instruction)| InstrTiming::new(instruction, *offset, target, machine)),
    );
    let (mut unit, mut order) =
        (ComputeUnit::new(machine, &instrs), Vec::from_iter(0..waves.len()));
    unit.memory.unseen_simd = (waves.len() > 1).then(Default::default);
    order.sort_by_key(|&number| waves[number].age);
    for number in order {
        let stream = ReplayStream {
            number,
            steps: path(code, &instrs, &waves[number])?,
            next: 0,
            cycles: Vec::new(),
        };
        // The cycle after each barrier is given, so no wave needs to know its group.
        unit.place(stream, 0, number as u64, waves[number].age.0.unwrap_or(0), &mut ());
    }
    unit.drain(&mut ());
    let mut cycles = vec![Vec::new(); waves.len()];
    unit.finished().for_each(|wave| cycles[wave.number] = wave.cycles);
    Ok(cycles)
}

/// The wave's path: the recorded instructions and, between them, those that leave no record.
fn path(
    code: &[(u32, Instruction)],
    instrs: &Instrs,
    wave: &RecordedWave,
) -> Result<Vec<(StreamInstr, Record)>, u32> {
    let index = |offset: u32| {
        instrs.binary_search_by_key(&offset, |instr| instr.offset).map_err(|_| offset)
    };
    let is_unrecorded_between = |from: usize, to: usize| {
        from <= to
            && instrs[from..to]
                .iter()
                .all(|instr| matches!(instr.control, Control::Folded | Control::BarrierWait))
    };
    let (mut steps, mut constants) = (Vec::<(StreamInstr, Record)>::new(), Constants::new());
    for &(offset, known) in &wave.issue {
        let recorded = index(offset)?;
        let mut from = recorded;
        if let Some((last, _)) = steps.last_mut() {
            let (before, instr) = (last.instr as usize, &instrs[last.instr as usize]);
            let target = instr
                .target
                .and_then(|offset| index(offset).ok())
                .filter(|&next| is_unrecorded_between(next, recorded));
            let is_next = instr.target == Some(instr.offset + u32::from(instr.size));
            last.is_taken = instr.pipe == Pipe::Branch
                && if is_next {
                    constants.takes(&code[before].1)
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
        steps.extend((from..recorded).filter(|&next| instrs[next].control == Control::Folded).map(
            |instr| (StreamInstr { instr: instr as u32, ..StreamInstr::default() }, Record::None),
        ));
        steps.push((
            StreamInstr { instr: recorded as u32, ..StreamInstr::default() },
            known.map_or(Record::Asked, Record::Given),
        ));
        constants.follow(&code[recorded].1, &instrs[recorded]);
    }
    Ok(steps)
}
