//! Decides whether a branch to the very next instruction was taken, in a replay. The recorded path
//! is the same either way, but the cost is not, so the condition is worked out by propagating
//! scalar constants.

use quadwave_alu::{ScalarBinder, ScalarInputs, ScalarResult, bind_scalar};
use quadwave_isa::{Body, Instruction, Op, Operand, ValueType};

use crate::instr::InstrTiming;
use crate::registers::SCC;

/// The value of each scalar slot, and of SCC, where it is known.
pub(crate) struct Constants([Option<u32>; SCC as usize + 1]);

struct Apply(ScalarInputs);

impl ScalarBinder for Apply {
    type Bound = ScalarResult;

    fn bind(self, operation: impl Fn(ScalarInputs) -> ScalarResult + Copy) -> ScalarResult {
        operation(self.0)
    }
}

impl Constants {
    pub(crate) fn new() -> Self {
        Self([None; _])
    }

    /// Whether the branch is taken. If its condition is unknown, the wave is assumed to have lanes
    /// on, and otherwise to fall through.
    pub(crate) fn takes(&self, branch: &Instruction) -> bool {
        match branch.op() {
            Op::S_CBRANCH_SCC0 => self.0[usize::from(SCC)] == Some(0),
            Op::S_CBRANCH_SCC1 => self.0[usize::from(SCC)] == Some(1),
            op => matches!(op, Op::S_BRANCH | Op::S_CBRANCH_EXECNZ),
        }
    }

    pub(crate) fn follow(&mut self, instruction: &Instruction, instr: &InstrTiming) {
        let result = self.evaluate(instruction, instr);
        for &slot in &instr.registers.scalar_writes {
            let own = |result: ScalarResult| {
                if slot == SCC {
                    result.scc.map(u32::from)
                } else {
                    result.value.map(|value| value as u32)
                }
            };
            self.0[usize::from(slot)] = result.and_then(own);
        }
    }

    /// The result of a 32-bit scalar instruction whose inputs are all known.
    fn evaluate(&self, instruction: &Instruction, instr: &InstrTiming) -> Option<ScalarResult> {
        let Body::Scalar(alu) = &instruction.body else { return None };
        if instruction.info().is_64_bit()
            || instr.registers.scalar_reads.iter().any(|&slot| self.0[usize::from(slot)].is_none())
        {
            return None;
        }
        let word = |operand: Operand| match operand {
            Operand::Scalar(slots) => self.0[usize::from(slots.first)].map(u64::from),
            constant => constant.constant(ValueType::I32),
        };
        let mut words = alu
            .sources
            .iter()
            .flatten()
            .map(|&(operand, _)| word(operand))
            .chain(std::iter::repeat(Some(alu.immediate.into())));
        let (a, b, c) = (words.next()??, words.next()??, words.next()??);
        let (old, scc) =
            (alu.destination.and_then(word).unwrap_or(0), self.0[usize::from(SCC)] == Some(1));
        bind_scalar(
            instruction.op(),
            Apply(ScalarInputs { a, b, c, old, scc, ..ScalarInputs::default() }),
        )
    }
}
