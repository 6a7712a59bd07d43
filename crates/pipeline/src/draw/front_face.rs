//! The FRONT_FACE input, whose form the driver chooses with SPI_BARYC_CNTL.FRONT_FACE_ALL_BITS.
//!
//! No shader file holds that register, so the form is inferred from how the shader reads the input.

use quadwave_isa::{Body, Instruction, Location, Operand, Registers, VectorAlu};
use quadwave_wave::Program;

/// How the input tells the two faces apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrontFaceForm {
    /// 1.0 for the front and -1.0 for the back, as Mesa 25 asks for.
    Sign,
    /// 1 for the front and 0 for the back, as Mesa 22 and LLPC ask for.
    AllBits,
}

impl FrontFaceForm {
    /// `AllBits` if the first instruction that computes with `vgpr`, or with a copy of it, compares
    /// it for equality or converts it as an integer. Neither would make sense of a sign.
    pub(super) fn expected_by(program: &Program, vgpr: u8) -> Self {
        let mut holds_input = [false; 256];
        holds_input[usize::from(vgpr)] = true;
        for at in &program.instructions()[program.entry()..] {
            let mut copies = Vec::new();
            for (operation, alu) in vector_operations(&at.instruction) {
                let is_input = |operand| vgpr_of(operand).is_some_and(|it| holds_input[it]);
                if !alu.sources.iter().flatten().any(|source| is_input(source.operand)) {
                    continue;
                }
                if operation != "v_mov_b32" {
                    return if tests_all_bits(operation) { Self::AllBits } else { Self::Sign };
                }
                copies.extend(alu.destination.and_then(|it| vgpr_of(it.operand)));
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

    /// The input's bits.
    #[inline(always)]
    pub(super) fn word(self, is_front: bool) -> u32 {
        match self {
            Self::Sign if is_front => 1f32.to_bits(),
            Self::Sign => (-1f32).to_bits(),
            Self::AllBits => is_front.into(),
        }
    }
}

fn vector_operations(instruction: &Instruction) -> Vec<(&'static str, &VectorAlu)> {
    match &instruction.body {
        Body::Vector(alu) => vec![(instruction.opcode.operation, alu)],
        Body::Dual(halves) => {
            halves.iter().map(|half| (half.opcode.operation, &half.alu)).collect()
        }
        _ => Vec::new(),
    }
}

fn vgpr_of(operand: Operand) -> Option<usize> {
    match operand {
        Operand::Vector(Registers { first, .. }) => Some(first.into()),
        _ => None,
    }
}

fn tests_all_bits(operation: &str) -> bool {
    let predicate = operation.strip_prefix("v_cmp_").or(operation.strip_prefix("v_cmpx_"));
    matches!(predicate, Some("eq_u32" | "ne_u32" | "eq_i32" | "ne_i32"))
        || matches!(operation, "v_cvt_f32_u32" | "v_cvt_f32_i32")
}
