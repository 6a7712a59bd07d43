//! Turns a VALU operation into steps: where each half of a wave finds its operands, and which
//! lanes it writes.

use quadwave_alu::{Accuracy, VectorOp, VectorOutputs, accuracy};
use quadwave_isa::{Op, Operand, Part, ValueType, VectorAlu, slot};
use quadwave_jit::{MicroOp, fast_path};
use quadwave_simd::{Input, OperandMap, Pair, RegisterFile, Sink, spare};

use super::generic::GenericOp;
use super::relative::Indexing;
use crate::operand::{sink, vgpr};
use crate::step::{BuildResult, SlowPath, StepBuilder, unsupported_operation};

/// The spare VGPR that takes the result of an instruction with no vector destination.
const NOWHERE: u16 = spare::STAGED_VECTORS + 2;

/// Where a source operand is: in a VGPR, or in scalar registers or a constant.
#[derive(Clone, Copy)]
pub(super) enum SourceLocation {
    Vector(u16),
    Uniform(Pair),
}

/// A vector instruction that is being turned into steps. Before `finish`, a caller may add steps
/// that stage a source elsewhere, and redirect `sources` and `active`.
pub(super) struct VectorLowering<'a> {
    pub op: Op,
    pub alu: &'a VectorAlu,
    pub sources: [SourceLocation; 3],
    /// The first scalar slot of the mask of the lanes to write.
    pub active: u8,
    operation: VectorOp,
}

pub(super) fn note_accuracy(op: Op, builder: &mut StepBuilder) {
    if let Accuracy::Approximate(bound) = accuracy(op) {
        builder.approximate(bound);
    }
}

impl<'a> VectorLowering<'a> {
    pub(super) fn new(op: Op, alu: &'a VectorAlu, builder: &mut StepBuilder) -> BuildResult<Self> {
        let operation =
            VectorOp::bind(op, alu, builder.target).ok_or_else(unsupported_operation)?;
        note_accuracy(op, builder);
        let mut sources = [SourceLocation::Uniform(Pair::constant(0)); 3];
        for (index, source) in alu.sources.iter().enumerate() {
            let Some(source) = source else { continue };
            sources[index] = match (source.operand, operation.constant(index)) {
                (Operand::Vector(registers), _) => SourceLocation::Vector(registers.first.into()),
                (_, Some(bits)) => SourceLocation::Uniform(Pair::constant(bits)),
                (operand, None) => {
                    SourceLocation::Uniform(builder.scalar(operand, source.value_type)?)
                }
            };
        }
        Ok(Self { op, alu, sources, active: slot::EXEC, operation })
    }

    pub(super) fn destination(&self) -> u16 {
        vgpr(self.alu.destination.map(|result| result.operand)).map_or(NOWHERE, u16::from)
    }

    pub(super) fn reads(&self, vector: u16) -> bool {
        self.sources
            .iter()
            .any(|&source| matches!(source, SourceLocation::Vector(read) if read == vector))
    }

    pub(super) fn finish(
        mut self,
        indexing: Option<Indexing>,
        builder: &mut StepBuilder,
    ) -> BuildResult {
        let writes_exec = self.op.info().writes_exec();
        let exec = if writes_exec { Sink::slots(slot::EXEC, 2) } else { Sink::NONE };
        let masks = [sink(self.alu.mask_destination)?, exec];
        let mask_source = match self.alu.mask_source {
            Some(operand) => builder.scalar(operand, ValueType::LaneMask)?,
            None => Pair::constant(0),
        };
        if let Some(operand @ (Operand::Scalar(_) | Operand::Null)) =
            self.alu.destination.map(|result| result.operand)
        {
            let (generic, operand_map) = (self.generic(0), self.operand_map(0, mask_source, masks));
            let destination = sink(Some(operand))?;
            builder.fast_path(move |registers| {
                let mut outputs = VectorOutputs::default();
                generic.compute(&operand_map, 1, registers, &mut outputs);
                destination.write(registers, outputs.value[0][0].into());
            });
            return Ok(());
        }
        let halves = builder.target.wave_size.mask_dwords();
        if halves == 2 {
            self.save_sources_in(masks.map(|mask| mask.0[0]), builder);
        }
        for half in 0..halves {
            self.add_half(
                self.generic(half),
                self.operand_map(half, mask_source, masks),
                indexing,
                builder,
            );
        }
        Ok(())
    }

    /// Copies any scalar source that the lower half of a wave64 overwrites with its result mask,
    /// since the upper half must read the old value.
    fn save_sources_in(&mut self, written: [u8; 2], builder: &mut StepBuilder) {
        for (source, copy) in self.sources.iter_mut().zip((spare::STAGED_SCALARS..).step_by(2)) {
            if let SourceLocation::Uniform(pair) = *source
                && pair.0.iter().any(|word| written.contains(&word.slot))
            {
                let sink = Sink::slots(copy, 2);
                builder.fast_path(move |registers| sink.write(registers, pair.read(registers)));
                *source = SourceLocation::Uniform(Pair::slots(copy, 2));
            }
        }
    }

    fn operand_map(&self, half: u8, mask_source: Pair, masks: [Sink; 2]) -> OperandMap {
        let rows =
            |vector: u16| [vector, vector + 1].map(|vector| RegisterFile::row_of(vector, half));
        let sources = self.alu.sources;
        OperandMap {
            sources: self.sources.map(|source| match source {
                SourceLocation::Vector(vector) => rows(vector).map(Input::Row),
                SourceLocation::Uniform(pair) => pair.0.map(Input::Uniform),
            }),
            absolute: sources.map(|source| source.is_some_and(|source| source.absolute)),
            negate: sources.map(|source| source.is_some_and(|source| source.negate)),
            clamp: self.alu.clamp,
            mask_source: mask_source.0[usize::from(half)],
            active: self.active + half,
            destination: rows(self.destination()),
            mask_destinations: masks.map(|mask| mask.0[usize::from(half)]),
        }
    }

    fn generic(&self, half: u8) -> GenericOp {
        let words = |value_type| {
            1 + u8::from(matches!(value_type, ValueType::I64 | ValueType::U64 | ValueType::F64))
        };
        GenericOp {
            operation: self.operation.clone(),
            source_words: self
                .alu
                .sources
                .map(|source| source.map_or(0, |source| words(source.value_type))),
            result_words: match self.alu.destination.map(|result| result.operand) {
                Some(Operand::Vector(registers)) => registers.count.min(2),
                _ => 0,
            },
            half,
        }
    }

    fn add_half(
        &self,
        generic: GenericOp,
        operand_map: OperandMap,
        indexing: Option<Indexing>,
        builder: &mut StepBuilder,
    ) {
        if let Some(indexing) = indexing {
            return builder.fast_path(move |registers| {
                generic.run(&indexing.shifts(registers).apply(operand_map), registers);
            });
        }
        let kernel = (builder.settings.fast_paths && self.fits_kernel())
            .then(|| fast_path(self.op)?.kernel(operand_map, builder.settings.simd));
        let Some(kernel) = kernel.flatten() else {
            return builder.fast_path(move |registers| generic.run(&operand_map, registers));
        };
        let by_definition = SlowPath::Act(Box::new(move |wave, _| {
            generic.run(&operand_map, &mut wave.registers);
            Ok(())
        }));
        builder.guarded(kernel, by_definition);
        builder.compiles_as(MicroOp::vector(self.op, operand_map));
    }

    /// Whether the instruction uses no modifier that an `OperandMap`, and so a SIMD kernel, lacks.
    fn fits_kernel(&self) -> bool {
        let alu = self.alu;
        alu.output_modifier == 0
            && alu.destination.is_none_or(|result| result.part == Part::Whole)
            && alu.sources.iter().flatten().all(|source| source.part == Part::Whole)
    }
}

/// Adds steps that copy one VGPR to another, in the lanes of the mask at the scalar slot `active`.
pub(super) fn copy(from: u16, to: u16, active: u8, builder: &mut StepBuilder) {
    move_rows(Op::V_MOV_B32, [[from; 2], [to; 2]], active, builder);
}

pub(super) fn move_rows(op: Op, vectors: [[u16; 2]; 2], active: u8, builder: &mut StepBuilder) {
    for half in 0..builder.target.wave_size.mask_dwords() {
        let [from, to] = vectors.map(|pair| pair.map(|vector| RegisterFile::row_of(vector, half)));
        let operand_map = OperandMap::between(from, to, active + half);
        let kernel = fast_path(op).and_then(|path| path.kernel(operand_map, builder.settings.simd));
        builder.guarded(kernel.expect("moves have kernels that never decline"), SlowPath::None);
        builder.compiles_as(MicroOp::vector(op, operand_map));
    }
}
