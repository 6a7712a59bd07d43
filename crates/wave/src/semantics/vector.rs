//! Vector arithmetic: where each half of a wave finds its operands, and which lanes it writes.

use quadwave_alu::{Accuracy, MatrixOp, Mode, VectorOp, VectorOutputs, accuracy};
use quadwave_isa::{DualHalf, Opcode, Operand, Part, ValueType, VectorAlu, WaveSize, slot};
use quadwave_jit::MicroOp;
use quadwave_simd::{Input, OperandMap, Pair, RegisterFile, Sink, spare};

use super::operand::{sink, vgpr};
use super::plain::{GenericOp, merge};
use super::relative::{Indexing, refuse_while_indexing};
use super::{BuildResult, cross_lane, unsupported_operation};
use crate::step::{SlowPath, StepBuilder};
use crate::wave::mask_at;

/// What `v_movrel*` does, once its registers are known.
static MOVE: Opcode = Opcode { mnemonic: "v_mov_b32", operation: "v_mov_b32" };

/// The spare vector that takes results with no destination.
const NOWHERE: u16 = spare::STAGED_VECTORS + 2;

/// Where a source is.
#[derive(Clone, Copy)]
pub(super) enum SourceLocation {
    Vector(u16),
    Uniform(Pair),
}

/// An instruction on its way to becoming steps. Earlier steps may move its sources.
pub(super) struct VectorLowering<'a> {
    pub opcode: &'a Opcode,
    pub alu: &'a VectorAlu,
    pub sources: [SourceLocation; 3],
    /// The first slot of the lanes to write.
    pub active: u8,
    operation: VectorOp,
}

pub(super) fn build(opcode: &Opcode, alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    if matches!(opcode.operation, "v_nop" | "v_pipeflush" | "v_clrexcp") {
        return Ok(());
    }
    if let Some(built) = cross_lane::build_vector(opcode.operation, alu, builder) {
        return built;
    }
    if opcode.operation.starts_with("v_swap") {
        refuse_while_indexing(builder);
        return swap(opcode.operation, alu, builder);
    }
    if let Some(matrix) = MatrixOp::bind(opcode, alu, builder.target) {
        refuse_while_indexing(builder);
        note_accuracy(opcode, builder);
        return multiply_matrices(matrix, alu, builder);
    }
    let indexing = Indexing::of(opcode.operation);
    let mut lowering =
        VectorLowering::new(if indexing.is_some() { &MOVE } else { opcode }, alu, builder)?;
    let indexing = match alu.dpp {
        None => indexing.or(Indexing::by_mode(opcode, builder)),
        Some(_) => indexing,
    };
    if let Some(indexing) = indexing {
        indexing.describe(builder);
    }
    if let Some(dpp) = alu.dpp {
        if !matches!(indexing, None | Some(Indexing::Destination)) {
            return Err("DPP on an indexed source is not supported".to_owned());
        }
        refuse_while_indexing(builder);
        cross_lane::stage_dpp(dpp, &mut lowering, builder)?;
    } else if alu.wait_exp.is_some() {
        cross_lane::stage_quad_reads(&mut lowering, builder)?;
    }
    lowering.finish(indexing, builder)
}

/// VOPD. The halves run one after the other, in an order that hides this.
pub(super) fn build_dual(halves: &[DualHalf; 2], builder: &mut StepBuilder) -> BuildResult {
    if builder.target.wave_size == WaveSize::W64 {
        return Err("VOPD exists only in wave32".to_owned());
    }
    let [x, y] = halves.each_ref().map(|half| VectorLowering::new(half.opcode, &half.alu, builder));
    let (mut first, mut second) = (x?, y?);
    if second.reads(first.destination()) {
        std::mem::swap(&mut first, &mut second);
    }
    let overwritten = first.destination();
    if second.reads(overwritten) {
        copy(overwritten, spare::STAGED_VECTORS, slot::EXEC, builder);
        for source in &mut second.sources {
            if matches!(*source, SourceLocation::Vector(vector) if vector == overwritten) {
                *source = SourceLocation::Vector(spare::STAGED_VECTORS);
            }
        }
    }
    first.finish(None, builder)?;
    second.finish(None, builder)
}

fn note_accuracy(opcode: &Opcode, builder: &mut StepBuilder) {
    if let Accuracy::Approximate(bound) = accuracy(opcode.operation) {
        builder.approximate(bound);
    }
}

impl<'a> VectorLowering<'a> {
    pub(super) fn new(
        opcode: &'a Opcode,
        alu: &'a VectorAlu,
        builder: &mut StepBuilder,
    ) -> BuildResult<Self> {
        let operation =
            VectorOp::bind(opcode, alu, builder.target).ok_or_else(unsupported_operation)?;
        note_accuracy(opcode, builder);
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
        Ok(Self { opcode, alu, sources, active: slot::EXEC, operation })
    }

    fn destination(&self) -> u16 {
        vgpr(self.alu.destination.map(|it| it.operand)).map_or(NOWHERE, u16::from)
    }

    fn reads(&self, vector: u16) -> bool {
        self.sources
            .iter()
            .any(|&source| matches!(source, SourceLocation::Vector(read) if read == vector))
    }

    pub(super) fn finish(
        mut self,
        indexing: Option<Indexing>,
        builder: &mut StepBuilder,
    ) -> BuildResult {
        let writes_exec = self.opcode.operation.starts_with("v_cmpx");
        let exec = if writes_exec { Sink::slots(slot::EXEC, 2) } else { Sink::NONE };
        let masks = [sink(self.alu.mask_destination)?, exec];
        let mask_source = match self.alu.mask_source {
            Some(operand) => builder.scalar(operand, ValueType::LaneMask)?,
            None => Pair::constant(0),
        };
        if let Some(operand @ (Operand::Scalar(_) | Operand::Null)) =
            self.alu.destination.map(|it| it.operand)
        {
            let (plain, route) = (self.plain(0), self.route(0, mask_source, masks));
            let destination = sink(Some(operand))?;
            builder.fast_path(move |registers| {
                let mut outputs = VectorOutputs::default();
                plain.compute(&route, 1, registers, &mut outputs);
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
                self.plain(half),
                self.route(half, mask_source, masks),
                indexing,
                builder,
            );
        }
        Ok(())
    }

    /// Both halves must see the scalars as they were before the lower one wrote its masks.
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

    fn route(&self, half: u8, mask_source: Pair, masks: [Sink; 2]) -> OperandMap {
        let rows = |vector: u16| [vector, vector + 1].map(|it| RegisterFile::row_of(it, half));
        let sources = self.alu.sources;
        OperandMap {
            sources: self.sources.map(|source| match source {
                SourceLocation::Vector(vector) => rows(vector).map(Input::Row),
                SourceLocation::Uniform(pair) => pair.0.map(Input::Uniform),
            }),
            absolute: sources.map(|source| source.is_some_and(|it| it.absolute)),
            negate: sources.map(|source| source.is_some_and(|it| it.negate)),
            clamp: self.alu.clamp,
            mask_source: mask_source.0[usize::from(half)],
            active: self.active + half,
            destination: rows(self.destination()),
            mask_destinations: masks.map(|mask| mask.0[usize::from(half)]),
        }
    }

    fn plain(&self, half: u8) -> GenericOp {
        let words = |value_type| {
            1 + u8::from(matches!(value_type, ValueType::I64 | ValueType::U64 | ValueType::F64))
        };
        GenericOp {
            operation: self.operation.clone(),
            source_words: self
                .alu
                .sources
                .map(|source| source.map_or(0, |it| words(it.value_type))),
            result_words: match self.alu.destination.map(|it| it.operand) {
                Some(Operand::Vector(registers)) => registers.count.min(2),
                _ => 0,
            },
            half,
        }
    }

    fn add_half(
        &self,
        plain: GenericOp,
        route: OperandMap,
        indexing: Option<Indexing>,
        builder: &mut StepBuilder,
    ) {
        if let Some(indexing) = indexing {
            return builder.fast_path(move |registers| {
                plain.run(&indexing.shifts(registers).apply(route), registers);
            });
        }
        let kernel = (builder.settings.fast_paths && self.fits_kernel())
            .then(|| quadwave_simd::kernel(self.opcode.operation, route, builder.settings.simd));
        let Some(kernel) = kernel.flatten() else {
            return builder.fast_path(move |registers| plain.run(&route, registers));
        };
        let by_definition = SlowPath::Act(Box::new(move |wave, _| {
            plain.run(&route, &mut wave.registers);
            Ok(())
        }));
        builder.guarded(kernel, by_definition);
        builder.compiles_as(MicroOp::Vector(self.opcode.operation, route.into()));
    }

    /// Whether a route says all that there is to say about the instruction.
    fn fits_kernel(&self) -> bool {
        let alu = self.alu;
        alu.output_modifier == 0
            && alu.destination.is_none_or(|it| it.part == Part::Whole)
            && alu.sources.iter().flatten().all(|it| it.part == Part::Whole)
    }
}

fn swap(operation: &str, alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let (Some(destination), Some(source)) = (alu.destination, alu.sources[0]) else {
        return Err(unsupported_operation());
    };
    let vectors = [vgpr(Some(destination.operand))?, vgpr(Some(source.operand))?].map(usize::from);
    let field = if operation == "v_swap_b16" { 0xffff } else { u32::MAX };
    let [left, right] = [destination.part, source.part].map(|it| 16 * u32::from(it == Part::Word1));
    let (indexing, size) = (Indexing::of(operation), builder.target.wave_size);
    if let Some(indexing) = indexing {
        indexing.describe(builder);
    }
    if builder.settings.fast_paths && indexing.is_none() && field == u32::MAX {
        let vectors = vectors.map(|vector| vector as u16);
        move_rows("v_swap_b32", [vectors; 2], slot::EXEC, builder);
        return Ok(());
    }
    builder.fast_path(move |registers| {
        let exec = mask_at(registers, slot::EXEC, size);
        let shifts = indexing.map(|it| it.shifts(registers));
        let a = vectors[0] + shifts.map_or(0, |it| it.destination as usize);
        let b = vectors[1] + shifts.map_or(0, |it| it.sources[0] as usize);
        for lane in exec.lanes().filter(|_| a.max(b) < 256) {
            let [x, y] = [a, b].map(|vector| registers.vectors[vector][lane]);
            let difference = (x >> left ^ y >> right) & field;
            registers.vectors[a][lane] ^= difference << left;
            registers.vectors[b][lane] ^= difference << right;
        }
    });
    Ok(())
}

/// Copies the lanes of the mask at `active` from one vector to another.
pub(super) fn copy(from: u16, to: u16, active: u8, builder: &mut StepBuilder) {
    move_rows(MOVE.operation, [[from; 2], [to; 2]], active, builder);
}

fn move_rows(
    operation: &'static str,
    vectors: [[u16; 2]; 2],
    active: u8,
    builder: &mut StepBuilder,
) {
    for half in 0..builder.target.wave_size.mask_dwords() {
        let [from, to] = vectors.map(|pair| pair.map(|vector| RegisterFile::row_of(vector, half)));
        let route = OperandMap::between(from, to, active + half);
        let kernel = quadwave_simd::kernel(operation, route, builder.settings.simd);
        builder.guarded(kernel.expect("moves have kernels that never decline"), SlowPath::None);
        builder.compiles_as(MicroOp::Vector(operation, route.into()));
    }
}

fn multiply_matrices(matrix: MatrixOp, alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let first = usize::from(vgpr(alu.destination.map(|it| it.operand))?);
    let size = builder.target.wave_size;
    let ignores_exec = matrix.ignores_exec();
    if ignores_exec {
        builder.describe(move |_, effects| effects.written = crate::LaneMask::first(size.lanes()));
    }
    builder.fast_path(move |registers| {
        let lanes =
            if ignores_exec { u64::MAX } else { mask_at(registers, slot::EXEC, size).bits() };
        let results = matrix.run(Mode(registers.mode), &|number, lane| match number
            .checked_sub(MatrixOp::FIRST_SCALAR)
        {
            Some(slot) => registers.scalars[slot],
            None => registers.vectors[number][lane],
        });
        for (vector, result) in registers.vectors[first..].iter_mut().zip(results) {
            merge(vector, &result[..size.lanes()], lanes);
        }
    });
    Ok(())
}
