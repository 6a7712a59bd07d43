//! Running any vector operation by its definition: gather the operands, compute, write back.

use quadwave_alu::{Mode, Row, VectorInputs, VectorOp, VectorOutputs};
use quadwave_simd::{Input, OperandMap, RegisterFile};

/// An operation on one half of a wave.
#[derive(Clone)]
pub(super) struct GenericOp {
    pub operation: VectorOp,
    /// How many registers each source has.
    pub source_words: [u8; 3],
    /// How many VGPRs it writes.
    pub result_words: u8,
    pub half: u8,
}

const ZEROS: Row = [0; 32];

impl GenericOp {
    pub(super) fn run(&self, route: &OperandMap, registers: &mut RegisterFile) {
        let active = registers.scalar(route.active);
        let mut outputs = VectorOutputs::default();
        if active != 0 {
            self.compute(route, active, registers, &mut outputs);
            for word in 0..usize::from(self.result_words) {
                merge(
                    registers.row_mut(route.destination[word]),
                    &outputs.value[word],
                    active.into(),
                );
            }
        }
        for slot in route.mask_destinations {
            registers.set_scalar(slot, outputs.mask & active);
        }
    }

    pub(super) fn compute(
        &self,
        route: &OperandMap,
        active: u32,
        registers: &RegisterFile,
        outputs: &mut VectorOutputs,
    ) {
        let mut uniforms = [[None; 2]; 3];
        let mut sources = [[&ZEROS; 2]; 3];
        for (index, (rows, uniforms)) in sources.iter_mut().zip(&mut uniforms).enumerate() {
            let words = rows.iter_mut().zip(uniforms).zip(route.sources[index]);
            for ((row, uniform), input) in words.take(self.source_words[index].into()) {
                *row = match input {
                    Input::Row(row) => registers.row(row),
                    Input::Uniform(word) => uniform.insert([word.read(registers); 32]),
                };
            }
        }
        let inputs = VectorInputs {
            sources,
            old: registers.row(route.destination[0]),
            mask: route.mask_source.read(registers),
            active,
            first_lane: 32 * u32::from(self.half),
            mode: Mode(registers.mode),
        };
        self.operation.run(&inputs, outputs);
    }
}

/// Copies the chosen lanes. Both slices hold whole quads.
#[inline]
pub(crate) fn merge(destination: &mut [u32], source: &[u32], lanes: u64) {
    /// For each pattern of four lanes, all ones in those that it has.
    const KEEP: [[u32; 4]; 16] = {
        let mut keep = [[0; 4]; 16];
        let mut bit = 0;
        while bit < 64 {
            keep[bit / 4][bit % 4] = (((bit / 4) >> (bit % 4)) & 1) as u32 * u32::MAX;
            bit += 1;
        }
        keep
    };
    if lanes.trailing_ones() as usize >= source.len() {
        // A length that is spelled out saves a call.
        return match source.len() {
            32 => destination[..32].copy_from_slice(source),
            length => destination[..length].copy_from_slice(source),
        };
    }
    let quads = destination.as_chunks_mut::<4>().0.iter_mut().zip(source.as_chunks::<4>().0);
    for (quad, (old, new)) in quads.enumerate() {
        let keep = KEEP[(lanes >> (4 * quad)) as usize & 0xf];
        *old = std::array::from_fn(|lane| old[lane] & !keep[lane] | new[lane] & keep[lane]);
    }
}
