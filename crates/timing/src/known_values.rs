//! The values that a replay needs and a recording lacks, as far as they follow from constants in the
//! code: whether a branch to the very next instruction was taken, and whether all lanes of an LDS
//! atomic meet at one address.

use quadwave_alu::{ScalarBinder, ScalarInputs, ScalarResult, bind_scalar};
use quadwave_isa::{Body, Instruction, Op, Operand, ValueType};

use crate::instr::InstrTiming;
use crate::registers::SCC;

pub(crate) struct KnownValues {
    /// The value of each scalar slot, and of SCC.
    scalars: [Option<u32>; SCC as usize + 1],
    /// Which VGPRs are the same in every lane.
    is_uniform: [bool; 256],
    /// EXEC has not been written, so the wave is taken to have all its lanes.
    is_full: bool,
}

struct Apply(ScalarInputs);

impl ScalarBinder for Apply {
    type Bound = ScalarResult;

    fn bind(self, operation: impl Fn(ScalarInputs) -> ScalarResult + Copy) -> ScalarResult {
        operation(self.0)
    }
}

impl KnownValues {
    pub(crate) fn new() -> Self {
        Self { scalars: [None; _], is_uniform: [false; _], is_full: true }
    }

    /// Whether the branch is taken. If its condition is unknown, the wave is assumed to have lanes
    /// on, and otherwise to fall through.
    pub(crate) fn takes(&self, branch: &Instruction) -> bool {
        match branch.op() {
            Op::S_CBRANCH_SCC0 => self.scalars[usize::from(SCC)] == Some(0),
            Op::S_CBRANCH_SCC1 => self.scalars[usize::from(SCC)] == Some(1),
            op => matches!(op, Op::S_BRANCH | Op::S_CBRANCH_EXECNZ),
        }
    }

    /// Whether this is an LDS atomic in which all lanes name the same address.
    pub(crate) fn lanes_collide(&self, instruction: &Instruction) -> bool {
        let Body::Lds(access) = &instruction.body else { return false };
        let is_uniform = access.address.is_some_and(|vgpr| self.is_uniform[usize::from(vgpr)]);
        self.is_full && is_uniform && instruction.info().atomic().is_some()
    }

    /// Steps over an instruction.
    pub(crate) fn follow(&mut self, instruction: &Instruction, instr: &InstrTiming) {
        let is_uniform =
            instruction.op() == Op::V_MOV_B32 && instr.registers.vector_reads.is_empty();
        for &vgpr in &instr.registers.vector_writes {
            self.is_uniform[usize::from(vgpr)] = is_uniform;
        }
        self.is_full &= !instr.writes_exec();
        let result = self.evaluate(instruction, instr);
        for &slot in &instr.registers.scalar_writes {
            let own = |result: ScalarResult| {
                if slot == SCC {
                    result.scc.map(u32::from)
                } else {
                    result.value.map(|value| value as u32)
                }
            };
            self.scalars[usize::from(slot)] = result.and_then(own);
        }
    }

    /// The result of a 32-bit scalar instruction whose inputs are all known.
    fn evaluate(&self, instruction: &Instruction, instr: &InstrTiming) -> Option<ScalarResult> {
        let Body::Scalar(alu) = &instruction.body else { return None };
        if instruction.info().is_64_bit()
            || instr
                .registers
                .scalar_reads
                .iter()
                .any(|&slot| self.scalars[usize::from(slot)].is_none())
        {
            return None;
        }
        let word = |operand: Operand| match operand {
            Operand::Scalar(slots) => self.scalars[usize::from(slots.first)].map(u64::from),
            constant => constant.constant(ValueType::I32),
        };
        let mut words = alu
            .sources
            .iter()
            .flatten()
            .map(|&(operand, _)| word(operand))
            .chain(std::iter::repeat(Some(alu.immediate.into())));
        let (a, b, c) = (words.next()??, words.next()??, words.next()??);
        let (old, scc) = (
            alu.destination.and_then(word).unwrap_or(0),
            self.scalars[usize::from(SCC)] == Some(1),
        );
        bind_scalar(
            instruction.op(),
            Apply(ScalarInputs { a, b, c, old, scc, ..ScalarInputs::default() }),
        )
    }
}
