//! Facts about a whole program that the steps of single instructions depend on.

use quadwave_isa::{Body, Generation, Location, Operand, Registers, Target, slot};

use super::discover::falls_through;
use crate::located::Located;

/// How many instructions a search looks ahead. Compilers keep a value close to its use, and this
/// bounds the time taken.
const LOOKAHEAD: usize = 256;

pub(super) fn may_index(instructions: &[Located]) -> bool {
    instructions.iter().any(|at| at.instruction.opcode.operation == "s_set_gpr_idx_on")
}

/// One more than the highest VGPR that may be written.
pub(super) fn written_vgprs(instructions: &[Located], target: Target) -> usize {
    let is_relative = |at: &Located| {
        let operation = at.instruction.opcode.operation;
        operation.starts_with("v_movrel") || operation == "v_swaprel_b32"
    };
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
    let is_exec = |operand: Operand| matches!(operand, Operand::Scalar(Registers { first, .. }) if first >= slot::EXEC);
    let mut last = None;
    for at in from_entry {
        let alu = match &at.instruction.body {
            Body::Scalar(alu) => alu,
            Body::ScalarMemory(_) => continue,
            _ => break,
        };
        let operation = at.instruction.opcode.operation;
        let ends_search = ["exec", "branch", "pc_", "call", "endpgm"];
        if ends_search.iter().any(|part| operation.contains(part))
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

/// Whether the first instruction loads a parameter that is then interpolated as a half. The
/// hardware is told by a register of the driver's.
pub(super) fn loads_halves(instructions: &[Located]) -> bool {
    let Body::Parameter(load) = &instructions[0].instruction.body else { return false };
    let loaded = Operand::Vector(Registers { first: load.destination, count: 1 });
    let interpolates = |at: &Located| {
        let operation = at.instruction.opcode.operation;
        let Body::Vector(alu) = &at.instruction.body else { return None };
        (alu.sources[0]?.operand == loaded)
            .then(|| operation.starts_with("v_interp_") && operation.contains("_f16_"))
    };
    instructions.iter().take(LOOKAHEAD).find_map(interpolates).unwrap_or(false)
}

/// Whether the first instruction is gfx12's integer `s_max`, and its SCC may be read.
pub(super) fn may_read_max_scc(instructions: &[Located], target: Target) -> bool {
    let operation = instructions[0].instruction.opcode.operation;
    if target.generation < Generation::Gfx12 || !matches!(operation, "s_max_i32" | "s_max_u32") {
        return false;
    }
    for at in instructions[1..].iter().take(LOOKAHEAD) {
        let (instruction, operation) = (&at.instruction, at.instruction.opcode.operation);
        let jumps = instruction.branch_target(at.offset).is_some() || operation.contains("pc_b64");
        if jumps || instruction.reads(target).contains(&Location::Scc) {
            return true;
        }
        if operation == "s_endpgm" || instruction.writes(target).contains(&Location::Scc) {
            return false;
        }
    }
    true
}

/// Whether the first instruction is a message, and a vector instruction follows it before the end.
pub(super) fn may_outlive_message(instructions: &[Located]) -> bool {
    let operation = |at: &Located| at.instruction.opcode.operation;
    let goes_on = |at: &&Located| falls_through(&at.instruction);
    let is_scalar =
        |at: &Located| matches!(at.instruction.body, Body::Scalar(_) | Body::ScalarMemory(_));
    operation(&instructions[0]) == "s_sendmsg"
        && !instructions.iter().take(LOOKAHEAD).take_while(goes_on).all(is_scalar)
}
