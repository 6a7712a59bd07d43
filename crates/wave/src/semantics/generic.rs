//! Runs any vector operation by its reference definition: gathers the operands, computes the result
//! and writes it back.

use quadwave_alu::{Mode, Row, VectorInputs, VectorOp, VectorOutputs};
use quadwave_simd::{Input, OperandMap, RegisterFile};

use crate::merge::merge;

/// An operation on one half of a wave.
#[derive(Clone)]
pub(super) struct GenericOp {
    pub operation: VectorOp,
    /// How many registers each source has.
    pub source_words: [u8; 3],
    /// How many VGPRs the operation writes.
    pub result_words: u8,
    pub half: u8,
}

const ZEROS: Row = [0; 32];

impl GenericOp {
    pub(super) fn run(&self, operand_map: &OperandMap, registers: &mut RegisterFile) {
        let active = registers.scalar(operand_map.active);
        let mut outputs = VectorOutputs::default();
        if active != 0 {
            self.compute(operand_map, active, registers, &mut outputs);
            for word in 0..usize::from(self.result_words) {
                merge(
                    registers.row_mut(operand_map.destination[word]),
                    &outputs.value[word],
                    active.into(),
                );
            }
        }
        for slot in operand_map.mask_destinations {
            registers.set_scalar(slot, outputs.mask & active);
        }
    }

    pub(super) fn compute(
        &self,
        operand_map: &OperandMap,
        active: u32,
        registers: &RegisterFile,
        outputs: &mut VectorOutputs,
    ) {
        let mut uniforms = [[None; 2]; 3];
        let mut sources = [[&ZEROS; 2]; 3];
        for (index, (rows, uniforms)) in sources.iter_mut().zip(&mut uniforms).enumerate() {
            let words = rows.iter_mut().zip(uniforms).zip(operand_map.sources[index]);
            for ((row, uniform), input) in words.take(self.source_words[index].into()) {
                *row = match input {
                    Input::Row(row) => registers.row(row),
                    Input::Uniform(word) => uniform.insert([word.read(registers); 32]),
                };
            }
        }
        let inputs = VectorInputs {
            sources,
            old: registers.row(operand_map.destination[0]),
            mask: operand_map.mask_source.read(registers),
            active,
            first_lane: 32 * u32::from(self.half),
            mode: Mode(registers.mode),
        };
        self.operation.run(&inputs, outputs);
    }
}
