//! A vector operation's definition, with the modifiers of one instruction around it.

use quadwave_isa::{Class, Op, Part, Source, Target, UnusedBits, VectorAlu};

use super::compare::compare;
use super::definition::Definition;
use super::output_modifier::OutputModifiers;
use super::placement::Placement;
use super::rows::{VectorInputs, VectorOutputs};
use super::source::{self, SourceStage};
use super::{float, table};
use crate::mode::Mode;

type SourceStages = [Option<SourceStage>; 3];

/// A vector operation with its modifiers.
#[derive(Clone, Debug)]
pub struct VectorOp {
    definition: Definition,
    /// The bits of MODE that the chip lacks, and acts as if they were set.
    implied_mode: u32,
    constants: [Option<u64>; 3],
    stages: SourceStages,
    /// A packed operation runs a second time, for the upper half of its result.
    upper_stages: Option<SourceStages>,
    output_modifiers: Option<OutputModifiers>,
    placement: Option<Placement>,
}

impl VectorOp {
    /// `op` with the modifiers of `alu`, if `op` is arithmetic or a compare within each lane.
    pub fn bind(op: Op, alu: &VectorAlu, target: Target) -> Option<Self> {
        let chip = target.chip();
        let definition = match op.class() {
            Class::VectorCompare(test) => compare(test),
            Class::Interpolate(step) => float::interpolation(step),
            _ => table::arithmetic(op, alu, chip),
        }?;
        let is_packed = op.info().valu().is_some_and(|valu| valu.is_packed);
        let (kinds, result) = (definition.sources, definition.result);
        let stages = |view: &dyn Fn(Source) -> Source| {
            std::array::from_fn(|i| SourceStage::new(op, i, view(alu.sources[i]?), kinds[i]))
        };
        let mut bound = Self {
            implied_mode: if chip.has_ieee_mode { 0 } else { Mode::IEEE | Mode::DX10_CLAMP },
            constants: std::array::from_fn(|i| {
                source::constant(op, alu.sources[i]?, kinds[i], chip)
            }),
            stages: stages(&|source| source),
            upper_stages: is_packed.then(|| stages(&|source| upper_half(op, source))),
            output_modifiers: OutputModifiers::new(op, alu, result, chip),
            placement: alu
                .destination
                .filter(|_| !is_packed)
                .and_then(|destination| Placement::new(op, destination, result, chip)),
            definition,
        };
        // In the conversions of one 8-bit float, two bits of `op_sel` choose its byte.
        const BYTES: [Part; 4] = [Part::Byte0, Part::Byte1, Part::Byte2, Part::Byte3];
        if matches!(op, Op::V_CVT_F32_FP8 | Op::V_CVT_F32_BF8) {
            let part = BYTES[usize::from(alu.op_sel.reverse_bits() >> 6)];
            bound.stages = stages(&|source| Source { part, ..source });
        } else if matches!(op, Op::V_CVT_SR_FP8_F32 | Op::V_CVT_SR_BF8_F32) {
            let part = BYTES[usize::from(alu.op_sel >> 2 & 3)];
            bound.placement = Some(Placement { part, unused: UnusedBits::Preserve });
        }
        Some(bound)
    }

    /// The bits to put in every lane of a source, if it is a constant.
    pub fn constant(&self, source: usize) -> Option<u64> {
        self.constants[source]
    }

    /// Computes 32 lanes.
    pub fn run(&self, inputs: &VectorInputs, outputs: &mut VectorOutputs) {
        let mut inputs = *inputs;
        inputs.mode.0 |= self.implied_mode;
        if let Some(modifiers) = &self.output_modifiers {
            inputs.mode = modifiers.operation_mode(inputs.mode);
        }
        self.compute(&self.stages, &inputs, outputs);
        if let Some(stages) = &self.upper_stages {
            let lower = outputs.value[0];
            self.compute(stages, &inputs, outputs);
            for (upper, lower) in outputs.value[0].iter_mut().zip(lower) {
                *upper = *upper << 16 | lower;
            }
        }
        if let Some(placement) = &self.placement {
            placement.apply(&mut outputs.value[0], inputs.old);
        }
    }

    fn compute(&self, stages: &SourceStages, inputs: &VectorInputs, outputs: &mut VectorOutputs) {
        if stages.iter().all(Option::is_none) {
            (self.definition.run)(inputs, outputs);
        } else {
            let mut buffers = [[0; 32]; 3];
            let mut staged = *inputs;
            for ((stage, words), buffer) in stages.iter().zip(&mut staged.sources).zip(&mut buffers)
            {
                if let Some(stage) = stage {
                    stage.apply(inputs.mode, words, buffer);
                }
            }
            (self.definition.run)(&staged, outputs);
        }
        if let Some(modifiers) = &self.output_modifiers {
            modifiers.apply(inputs.mode, &mut outputs.value);
        }
    }
}

/// A source as the upper half of a packed operation sees it.
fn upper_half(op: Op, source: Source) -> Source {
    // `v_pk_fmac_f16` has a short encoding, with no `op_sel_hi`.
    let high = source.select_high || op == Op::V_PK_FMAC_F16;
    let part = if high { Part::Word1 } else { Part::Word0 };
    Source { part, negate: source.negate_high, ..source }
}
