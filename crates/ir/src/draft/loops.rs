//! Tells whether edits have left a function's loops able to end.

use super::edit::{EditableFunction, EditableInstruction, EditableOperand};
use crate::module::Instruction;

/// The instructions that count a loop's trips.
struct Counter<'f> {
    /// The comparison with the bound, and the phi and the increment, of which it reads the first.
    chain: [&'f Instruction; 3],
    header: usize,
}

impl<'f> EditableFunction<'f> {
    /// Whether each loop that had a counter still has it, and no `ret` has been cut off. A report
    /// on a loop that never ends would be dismissed.
    pub fn loops_still_end(&self) -> bool {
        let is_return = |instruction: &Instruction| instruction.opcode == "ret";
        let can_return = self.lines().any(|line| is_return(line.instruction));
        (can_return || !self.function.instructions().any(is_return))
            && self.blocks.iter().filter_map(|block| block.last()).all(|branch| {
                let counter = self.counter(branch.instruction);
                let counter = counter.filter(|counter| branch.blocks.contains(&counter.header));
                counter.is_none_or(|counter| self.is_intact(branch, &counter))
            })
    }

    /// The counter that decides `branch` in the unedited function.
    fn counter(&self, branch: &'f Instruction) -> Option<Counter<'f>> {
        let function = self.function;
        let first = |user: &'f Instruction| function.definition(user.operands.first()?);
        let comparison = first(branch).filter(|found| found.opcode == "icmp")?;
        let compared = first(comparison)?;
        let phi = Some(compared).filter(|found| found.opcode == "phi").or(first(compared))?;
        let increment = (phi.operands.iter().filter_map(|operand| function.definition(operand)))
            .find(|found| {
                found.opcode == "add" && first(found).is_some_and(|own| own.result == phi.result)
            })?;
        Some(Counter {
            chain: [
                comparison,
                compared,
                if compared.result == phi.result { increment } else { phi },
            ],
            header: phi.parent_block,
        })
    }

    /// Whether the branch and each link of the chain still read the next link, and the last reads
    /// the counter.
    fn is_intact(&self, branch: &EditableInstruction, counter: &Counter) -> bool {
        let [comparison, counted, last] = counter.chain;
        let reads = |line: &EditableInstruction, link: &Instruction| {
            link.result.is_some_and(|value| line.terms.contains(&EditableOperand::Value(value)))
        };
        let still_reads = |(user, link): (&Instruction, &Instruction)| {
            self.lines().any(|line| line.instruction.result == user.result && reads(line, link))
        };
        reads(branch, comparison)
            && [(comparison, counted), (counted, last), (last, counted)]
                .into_iter()
                .all(still_reads)
    }
}
