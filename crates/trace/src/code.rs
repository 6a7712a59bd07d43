//! One numbering for the instructions of several programs.

use std::sync::Arc;

use quadwave_isa::Target;
use quadwave_wave::{Located, Program};

/// Programs laid end to end, such as a vertex prolog and the shader that it jumps to. The first
/// program's instructions keep their own indices.
#[derive(Clone, Default)]
pub struct Code {
    /// Each program, after the index of its first instruction.
    programs: Vec<(usize, Arc<Program>)>,
}

impl Code {
    /// The index of a program's first instruction. A new program is appended.
    pub fn include(&mut self, program: &Arc<Program>) -> usize {
        self.first_index(program).unwrap_or_else(|| {
            let first = self.instruction_count();
            self.programs.push((first, program.clone()));
            first
        })
    }

    /// The index of a program's first instruction, if the program is included.
    pub fn first_index(&self, program: &Program) -> Option<usize> {
        let found = self.programs.iter().find(|(_, own)| std::ptr::eq(&**own, program));
        found.map(|(first, _)| *first)
    }

    /// How many instructions the programs have in all.
    pub fn instruction_count(&self) -> usize {
        self.programs.last().map_or(0, |(first, last)| first + last.instructions().len())
    }

    /// The programs, in order.
    pub fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        self.programs.iter().map(|(_, program)| program)
    }

    /// The program that holds an instruction, and the instruction's index there.
    pub fn find(&self, instruction: usize) -> (&Arc<Program>, usize) {
        let after = self.programs.partition_point(|(first, _)| *first <= instruction);
        let (first, program) = &self.programs[after - 1];
        (program, instruction - first)
    }

    /// The instruction with this index.
    pub fn at(&self, instruction: usize) -> &Located {
        let (program, index) = self.find(instruction);
        &program.instructions()[index]
    }

    /// The chip and wave size of the first program, which a wave keeps through its jumps.
    pub fn target(&self) -> Target {
        self.programs[0].1.target()
    }
}
