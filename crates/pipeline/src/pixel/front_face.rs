//! Inferring the form of the FRONT_FACE input from how a shader reads it.
//!
//! A driver chooses the form with SPI_BARYC_CNTL.FRONT_FACE_ALL_BITS, which no shader file holds.

use quadwave_isa::{Body, Instruction, Location, Op, Operand, Registers, VectorAlu};
use quadwave_wave::Program;

use super::inputs::front_face_vgpr;
use crate::job::pixel::{FrontFaceForm, PixelInputs};

impl FrontFaceForm {
    /// `AllBits` if the first instruction that computes with the input, or with a copy of it,
    /// compares it for equality or converts it as an integer. Neither would make sense of a sign.
    pub fn expected_by(program: &Program, inputs: PixelInputs) -> Self {
        let Some(vgpr) = front_face_vgpr(inputs) else { return Self::Sign };
        let mut holds_input = [false; 256];
        holds_input[usize::from(vgpr)] = true;
        for at in &program.instructions()[program.entry()..] {
            let mut copies = Vec::new();
            for (operation, alu) in vector_operations(&at.instruction) {
                let is_input = |operand| vgpr_of(operand).is_some_and(|vgpr| holds_input[vgpr]);
                if !alu.sources.iter().flatten().any(|source| is_input(source.operand)) {
                    continue;
                }
                if operation != Op::V_MOV_B32 {
                    return if tests_all_bits(operation) { Self::AllBits } else { Self::Sign };
                }
                copies.extend(alu.destination.and_then(|copy| vgpr_of(copy.operand)));
            }
            for location in at.instruction.writes(program.target()) {
                if let Location::Vector(registers) = location {
                    holds_input[registers.indices()].fill(false);
                }
            }
            for copy in copies {
                holds_input[copy] = true;
            }
        }
        Self::Sign
    }
}

fn vector_operations(instruction: &Instruction) -> Vec<(Op, &VectorAlu)> {
    match &instruction.body {
        Body::Vector(alu) => vec![(instruction.op(), alu)],
        Body::Dual(halves) => halves.iter().map(|half| (half.opcode.op(), &half.alu)).collect(),
        _ => Vec::new(),
    }
}

fn vgpr_of(operand: Operand) -> Option<usize> {
    match operand {
        Operand::Vector(Registers { first, .. }) => Some(first.into()),
        _ => None,
    }
}

fn tests_all_bits(operation: Op) -> bool {
    use Op::*;
    matches!(operation, V_CMP_EQ_U32 | V_CMP_NE_U32 | V_CMP_EQ_I32 | V_CMP_NE_I32)
        || matches!(operation, V_CMPX_EQ_U32 | V_CMPX_NE_U32 | V_CMPX_EQ_I32 | V_CMPX_NE_I32)
        || matches!(operation, V_CVT_F32_U32 | V_CVT_F32_I32)
}
