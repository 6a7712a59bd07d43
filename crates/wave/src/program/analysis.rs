//! Facts about a whole program that the steps of single instructions depend on.

use quadwave_isa::{Body, Class, DataType, Location, Op, Operand, Registers, Target, slot};

use crate::located::Located;

/// How many instructions a search looks ahead. Compilers use a value soon after they compute it,
/// and the limit keeps building linear in the program's length.
const LOOKAHEAD: usize = 256;

/// Whether the program may switch on gfx9's VGPR indexing mode.
pub(super) fn may_index(instructions: &[Located]) -> bool {
    instructions.iter().any(|at| at.instruction.op() == Op::S_SET_GPR_IDX_ON)
}

/// One more than the highest VGPR that may be written.
pub(super) fn written_vgprs(instructions: &[Located], target: Target) -> usize {
    let is_relative = |at: &Located| at.instruction.info().indexes_vgprs();
    if may_index(instructions) || instructions.iter().any(is_relative) {
        return 256;
    }
    let end = |location| match location {
        Location::Vector(registers) => registers.indices().end,
        _ => 0,
    };
    instructions.iter().flat_map(|at| at.instruction.writes(target)).map(end).max().unwrap_or(0)
}

/// The index of the last instruction that sets EXEC before anything has read it, as
/// `llvm.amdgcn.init.exec` does.
pub(super) fn replaces_launch_mask(from_entry: &[Located]) -> Option<usize> {
    let is_exec = |operand| matches!(operand, Operand::Scalar(slots) if slots.first >= slot::EXEC);
    let mut last = None;
    for at in from_entry {
        let alu = match &at.instruction.body {
            Body::Scalar(alu) => alu,
            Body::ScalarMemory(_) => continue,
            _ => break,
        };
        let class = at.instruction.info().class;
        if matches!(class, Class::SaveExec(_) | Class::Branch(_) | Class::GetPc | Class::End(_))
            || alu.sources.iter().flatten().any(|&(source, _)| is_exec(source))
        {
            break;
        }
        if alu.destination.is_some_and(is_exec) {
            last = Some(at.index);
        }
    }
    last
}

/// Whether the first instruction loads a parameter that is then interpolated as a 16-bit float. On
/// hardware the driver states this in FP16_INTERP_MODE, which a loaded file lacks.
pub(super) fn loads_halves(instructions: &[Located]) -> bool {
    let Body::Parameter(load) = &instructions[0].instruction.body else { return false };
    let loaded = Operand::Vector(Registers { first: load.destination, count: 1 });
    let interpolates = |at: &Located| {
        let info = at.instruction.info();
        let Body::Vector(alu) = &at.instruction.body else { return None };
        (alu.sources[0]?.operand == loaded)
            .then(|| matches!(info.class, Class::Interpolate(_)) && info.has_type(DataType::F16))
    };
    instructions.iter().take(LOOKAHEAD).find_map(interpolates).unwrap_or(false)
}

/// Whether the first instruction is gfx12's integer `s_max`, and its SCC may be read.
pub(super) fn may_read_max_scc(instructions: &[Located], target: Target) -> bool {
    let is_max = matches!(instructions[0].instruction.op(), Op::S_MAX_I32 | Op::S_MAX_U32);
    if !is_max || !target.chip().max_tie_scc_is_open {
        return false;
    }
    for at in instructions[1..].iter().take(LOOKAHEAD) {
        let instruction = &at.instruction;
        let jumps = matches!(instruction.info().class, Class::Branch(_) | Class::GetPc);
        if jumps || instruction.reads(target).contains(&Location::Scc) {
            return true;
        }
        if instruction.op() == Op::S_ENDPGM || instruction.writes(target).contains(&Location::Scc) {
            return false;
        }
    }
    true
}

/// Whether the first instruction is a message, and a vector instruction follows it before the end.
pub(super) fn may_outlive_message(instructions: &[Located]) -> bool {
    let goes_on = |at: &&Located| at.instruction.info().falls_through();
    let is_scalar =
        |at: &Located| matches!(at.instruction.body, Body::Scalar(_) | Body::ScalarMemory(_));
    instructions[0].instruction.op() == Op::S_SENDMSG
        && !instructions.iter().take(LOOKAHEAD).take_while(goes_on).all(is_scalar)
}
