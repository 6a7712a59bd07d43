//! Vector operations on 32 lanes at a time.

mod compare;
mod definition;
mod dot;
mod float;
pub(crate) mod integer;
mod output_modifier;
mod placement;
mod source;

use quadwave_isa::{Generation, Opcode, Part, Source, Target, UnusedBits, VectorAlu};

use crate::Mode;
use definition::Definition;
use output_modifier::OutputModifiers;
use placement::Placement;
use source::SourceStage;

/// One register of 32 lanes.
pub type Row = [u32; 32];

/// What a vector operation may read.
#[derive(Clone, Copy, Debug)]
pub struct VectorInputs<'a> {
    /// The low and high register of each source, as raw words.
    pub sources: [[&'a Row; 2]; 3],
    /// The destination's value, which a partial result is merged into.
    pub old: &'a Row,
    /// The lane mask that the instruction reads.
    pub mask: u32,
    /// The lanes whose results matter.
    pub active: u32,
    /// The number of the first lane: 0, or 32 for the upper half of a wave64.
    pub first_lane: u32,
    /// The float mode.
    pub mode: Mode,
}

/// What a vector operation writes. Lanes that are not active may hold anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorOutputs {
    /// The destination's low and high register.
    pub value: [Row; 2],
    /// The lane mask that the instruction writes.
    pub mask: u32,
}

type SourceStages = [Option<SourceStage>; 3];

/// A vector operation with its modifiers.
#[derive(Clone, Debug)]
pub struct VectorOp {
    definition: Definition,
    generation: Generation,
    constants: [Option<u64>; 3],
    stages: SourceStages,
    /// A packed operation runs a second time, for the upper half of its result.
    upper_stages: Option<SourceStages>,
    output_modifiers: Option<OutputModifiers>,
    placement: Option<Placement>,
}

impl VectorOp {
    /// Looks up the meaning of an instruction, if it has one.
    pub fn bind(opcode: &Opcode, alu: &VectorAlu, target: Target) -> Option<Self> {
        let generation = target.generation;
        let name = opcode.operation.strip_prefix("v_s_").or(opcode.operation.strip_prefix("v_"))?;
        let packed = name.strip_prefix("pk_");
        let definition = find(packed.unwrap_or(name), alu, generation)?;
        let (kinds, result) = (definition.sources, definition.result);
        let stages = |view: &dyn Fn(Source) -> Source| {
            std::array::from_fn(|i| SourceStage::new(name, i, view(alu.sources[i]?), kinds[i]))
        };
        let mut op = Self {
            generation,
            constants: std::array::from_fn(|i| {
                source::constant(name, alu.sources[i]?, kinds[i], generation)
            }),
            stages: stages(&|source| source),
            upper_stages: packed.map(|_| stages(&|source| upper_half(name, source))),
            output_modifiers: OutputModifiers::new(name, alu, result, generation),
            placement: alu
                .destination
                .filter(|_| packed.is_none())
                .and_then(|to| Placement::new(opcode.mnemonic, to, result, generation)),
            definition,
        };
        // The conversions of one 8-bit float give `op_sel` a meaning of their own.
        const BYTES: [Part; 4] = [Part::Byte0, Part::Byte1, Part::Byte2, Part::Byte3];
        if matches!(name, "cvt_f32_fp8" | "cvt_f32_bf8") {
            let part = BYTES[usize::from(alu.op_sel.reverse_bits() >> 6)];
            op.stages = stages(&|source| Source { part, ..source });
        } else if name.starts_with("cvt_sr_") {
            let part = BYTES[usize::from(alu.op_sel >> 2 & 3)];
            op.placement = Some(Placement { part, unused: UnusedBits::Preserve });
        }
        Some(op)
    }

    /// The bits to put in every lane of a source, if it is a constant.
    pub fn constant(&self, source: usize) -> Option<u64> {
        self.constants[source]
    }

    /// Computes 32 lanes.
    pub fn run(&self, inputs: &VectorInputs, outputs: &mut VectorOutputs) {
        let mut inputs = *inputs;
        if self.generation >= Generation::Gfx12 {
            inputs.mode = Mode(inputs.mode.0 | Mode::IEEE | Mode::DX10_CLAMP);
        }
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

fn find(name: &str, alu: &VectorAlu, generation: Generation) -> Option<Definition> {
    compare::find(name)
        .or_else(|| dot::find(name, alu))
        .or_else(|| integer::find(name, alu.clamp))
        .or_else(|| float::find(name, generation))
}

/// A source as the upper half of a packed operation sees it.
fn upper_half(name: &str, source: Source) -> Source {
    // `v_pk_fmac_f16` has a short encoding, with no `op_sel_hi`.
    let high = source.select_high || name == "pk_fmac_f16";
    let part = if high { Part::Word1 } else { Part::Word0 };
    Source { part, negate: source.negate_high, ..source }
}
