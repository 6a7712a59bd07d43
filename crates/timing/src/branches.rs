//! A branch to the next instruction has one path and two costs. Its condition is worked out from
//! the constants on the way to it.

use quadwave_alu::{ScalarBinder, ScalarInputs, ScalarResult, bind_scalar};
use quadwave_isa::{Body, Instruction, Operand, ValueType};

use crate::InstrTiming;
use crate::instr::SCC;

/// The scalar slots and SCC, where they are known.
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

    /// With an unknown condition, the wave is taken to have lanes on and to fall through.
    pub(crate) fn takes(&self, branch: &Instruction) -> bool {
        match branch.opcode.operation {
            "s_cbranch_scc0" => self.0[usize::from(SCC)] == Some(0),
            "s_cbranch_scc1" => self.0[usize::from(SCC)] == Some(1),
            name => matches!(name, "s_branch" | "s_cbranch_execnz"),
        }
    }

    pub(crate) fn follow(&mut self, instruction: &Instruction, instr: &InstrTiming) {
        let result = self.evaluate(instruction, instr);
        for &slot in &instr.registers.scalar_writes {
            let own = |it: ScalarResult| {
                if slot == SCC { it.scc.map(u32::from) } else { it.value.map(|it| it as u32) }
            };
            self.0[usize::from(slot)] = result.and_then(own);
        }
    }

    /// Only operations on single words.
    fn evaluate(&self, instruction: &Instruction, instr: &InstrTiming) -> Option<ScalarResult> {
        let Body::Scalar(alu) = &instruction.body else { return None };
        if instruction.opcode.operation.ends_with("64")
            || instr.registers.scalar_reads.iter().any(|&it| self.0[usize::from(it)].is_none())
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
            .map(|it| word(it.0))
            .chain(std::iter::repeat(Some(alu.immediate.into())));
        let (a, b, c) = (words.next()??, words.next()??, words.next()??);
        let (old, scc) =
            (alu.destination.and_then(word).unwrap_or(0), self.0[usize::from(SCC)] == Some(1));
        bind_scalar(
            instruction.opcode.operation,
            Apply(ScalarInputs { a, b, c, old, scc, ..ScalarInputs::default() }),
        )
    }
}
