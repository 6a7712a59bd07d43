//! VALU instructions: chooses how each is built, and builds VOPD, swaps and matrix products.

use quadwave_alu::{MatrixOp, Mode};
use quadwave_isa::{DualHalf, Op, Part, Relative, VectorAlu, WaveSize, slot};
use quadwave_simd::spare;

use super::cross_lane;
use super::lowering::{SourceLocation, VectorLowering, copy, move_rows, note_accuracy};
use super::relative::{Indexing, refuse_while_indexing};
use crate::mask::LaneMask;
use crate::merge::merge;
use crate::operand::vgpr;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::wave::mask_at;

/// `v_movrel*` is a move whose register numbers are known only at run time.
pub(super) fn move_relative(
    kind: Relative,
    alu: &VectorAlu,
    builder: &mut StepBuilder,
) -> BuildResult {
    arithmetic(Op::V_MOV_B32, Some(Indexing::Relative(kind)), alu, builder)
}

/// An operation that `quadwave-alu` defines for each lane, with any DPP or indexing around it.
pub(super) fn arithmetic(
    op: Op,
    indexing: Option<Indexing>,
    alu: &VectorAlu,
    builder: &mut StepBuilder,
) -> BuildResult {
    let mut lowering = VectorLowering::new(op, alu, builder)?;
    let indexing = match alu.dpp {
        None => indexing.or(Indexing::by_mode(op, builder)),
        Some(_) => indexing,
    };
    if let Some(indexing) = indexing {
        indexing.describe(builder);
    }
    if let Some(dpp) = alu.dpp {
        if !matches!(indexing, None | Some(Indexing::Relative(Relative::Destination))) {
            return Err("DPP on an indexed source is not supported".to_owned());
        }
        refuse_while_indexing(builder);
        cross_lane::stage_dpp(dpp, &mut lowering, builder)?;
    } else if alu.wait_exp.is_some() {
        cross_lane::stage_quad_reads(&mut lowering, builder)?;
    }
    lowering.finish(indexing, builder)
}

/// VOPD. Both halves must read their sources before either writes. They run in turn here, so the
/// reader goes first, and a VGPR is copied if each half overwrites a source of the other.
pub(super) fn dual(halves: &[DualHalf; 2], builder: &mut StepBuilder) -> BuildResult {
    if builder.target.wave_size == WaveSize::W64 {
        return Err("VOPD exists only in wave32".to_owned());
    }
    let [x, y] =
        halves.each_ref().map(|half| VectorLowering::new(half.opcode.op(), &half.alu, builder));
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

pub(super) fn swap(
    op: Op,
    is_relative: bool,
    alu: &VectorAlu,
    builder: &mut StepBuilder,
) -> BuildResult {
    refuse_while_indexing(builder);
    let (Some(destination), Some(source)) = (alu.destination, alu.sources[0]) else {
        return Err(unsupported_operation());
    };
    let vectors = [vgpr(Some(destination.operand))?, vgpr(Some(source.operand))?].map(usize::from);
    let field = if op == Op::V_SWAP_B16 { 0xffff } else { u32::MAX };
    let [left, right] =
        [destination.part, source.part].map(|part| 16 * u32::from(part == Part::Word1));
    let indexing = is_relative.then_some(Indexing::Relative(Relative::Separate));
    let size = builder.target.wave_size;
    if let Some(indexing) = indexing {
        indexing.describe(builder);
    }
    if builder.settings.fast_paths && indexing.is_none() && field == u32::MAX {
        let vectors = vectors.map(|vector| vector as u16);
        move_rows(Op::V_SWAP_B32, [vectors; 2], slot::EXEC, builder);
        return Ok(());
    }
    builder.fast_path(move |registers| {
        let exec = mask_at(registers, slot::EXEC, size);
        let shifts = indexing.map(|indexing| indexing.shifts(registers));
        let a = vectors[0] + shifts.map_or(0, |shifts| shifts.destination as usize);
        let b = vectors[1] + shifts.map_or(0, |shifts| shifts.sources[0] as usize);
        for lane in exec.lanes().filter(|_| a.max(b) < 256) {
            let [x, y] = [a, b].map(|vector| registers.vectors[vector][lane]);
            let difference = (x >> left ^ y >> right) & field;
            registers.vectors[a][lane] ^= difference << left;
            registers.vectors[b][lane] ^= difference << right;
        }
    });
    Ok(())
}

pub(super) fn matrix_op(op: Op, alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let matrix = MatrixOp::bind(op, alu, builder.target).ok_or_else(unsupported_operation)?;
    refuse_while_indexing(builder);
    note_accuracy(op, builder);
    let first = usize::from(vgpr(alu.destination.map(|result| result.operand))?);
    let size = builder.target.wave_size;
    let ignores_exec = matrix.ignores_exec();
    if ignores_exec {
        builder.describe(move |_, effects| effects.written = LaneMask::first(size.lanes()));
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
