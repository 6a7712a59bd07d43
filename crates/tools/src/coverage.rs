//! Counts how much of a shader's code ran.

use quadwave_isa::Op;
use quadwave_report::CodeCoverage;

use crate::workload::Workload;

/// `ran` says for each instruction of the program whether it ran. `guesses` counts the sets of
/// guessed inputs. Functions that no wave entered are left out of the count.
pub fn code_coverage(workload: &Workload, ran: &[bool], guesses: Option<usize>) -> CodeCoverage {
    let instructions = workload.program.instructions();
    let (mut counted, mut executed, mut first_missed) = (0, 0, None);
    let whole = 0..u32::MAX;
    let functions = match workload.is_from_driver() {
        true => std::slice::from_ref(&whole),
        false => workload.names.shader.image.code(),
    };
    for function in functions {
        let [start, end] = [function.start, function.end]
            .map(|offset| instructions.partition_point(|at| at.offset < offset));
        if !ran[start..end].contains(&true) {
            continue;
        }
        for at in &instructions[start..end] {
            let is_padding = matches!(at.instruction.op(), Op::S_CODE_END | Op::S_NOP);
            counted += usize::from(ran[at.index] || !is_padding);
            executed += usize::from(ran[at.index]);
            if !ran[at.index] && !is_padding {
                first_missed.get_or_insert_with(|| workload.locate(at.index));
            }
        }
    }
    CodeCoverage { instructions: counted, executed, first_missed, guesses }
}
