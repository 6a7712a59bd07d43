//! Moves between a scalar and one lane, which ignore whether that lane is on.

use quadwave_isa::{VectorAlu, WaveSize, slot};
use quadwave_jit::MicroOp;
use quadwave_simd::{RegisterFile, Word};

use crate::mask::LaneMask;
use crate::operand::{sink, vgpr};
use crate::semantics::relative::Indexing;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::wave::mask_at;

fn scalar_source(
    alu: &VectorAlu,
    index: usize,
    builder: &mut StepBuilder,
) -> BuildResult<Option<Word>> {
    let pair = alu.sources[index].map(|source| builder.scalar(source.operand, source.value_type));
    Ok(pair.transpose()?.map(|pair| pair.0[0]))
}

/// A function that gives the named lane or, as for `v_readfirstlane_b32`, the first active one.
/// With EXEC empty, that is lane 0.
fn chooser(named: Option<Word>, size: WaveSize) -> impl Fn(&RegisterFile) -> usize + Copy {
    move |registers| match named {
        Some(lane) => lane.read(registers) as usize % size.lanes(),
        None => mask_at(registers, slot::EXEC, size).lanes().next().unwrap_or(0),
    }
}

/// What gfx9's indexing mode adds to the VGPR that is read, and to the one that is written (Vega
/// guide, 6.6.2).
fn index_shifts(may_index: bool, registers: &RegisterFile) -> (u32, u32) {
    let shifts = may_index.then(|| Indexing::ByMode.shifts(registers));
    shifts.map_or((0, 0), |shifts| (shifts.sources[0], shifts.destination))
}

pub(super) fn read(alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let source = vgpr(alu.sources[0].map(|source| source.operand))?;
    let destination = sink(alu.destination.map(|result| result.operand))?.0[0];
    let named = scalar_source(alu, 1, builder)?;
    let lane = chooser(named, builder.target.wave_size);
    let may_index = builder.may_index;
    builder.describe(move |registers, effects| {
        effects.lane_read = Some(lane(registers) as u8);
        effects.source_shift[0] = index_shifts(may_index, registers).0;
    });
    builder.fast_path(move |registers| {
        // A source past the last VGPR reads v0.
        let source =
            u8::try_from(u32::from(source) + index_shifts(may_index, registers).0).unwrap_or(0);
        registers.set_scalar(destination, registers.vectors[usize::from(source)][lane(registers)]);
    });
    if !may_index {
        builder.compiles_as(MicroOp::ReadLane(source, named, destination));
    }
    Ok(())
}

pub(super) fn write(alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let destination = vgpr(alu.destination.map(|result| result.operand))?;
    let value = scalar_source(alu, 0, builder)?.ok_or_else(unsupported_operation)?;
    let named = scalar_source(alu, 1, builder)?.ok_or_else(unsupported_operation)?;
    let lane = chooser(Some(named), builder.target.wave_size);
    let may_index = builder.may_index;
    builder.describe(move |registers, effects| {
        effects.written = LaneMask::only(lane(registers));
        effects.destination_shift = index_shifts(may_index, registers).1;
    });
    builder.fast_path(move |registers| {
        if let Ok(vgpr) =
            u8::try_from(u32::from(destination) + index_shifts(may_index, registers).1)
        {
            registers.vectors[usize::from(vgpr)][lane(registers)] = value.read(registers);
        }
    });
    if !may_index {
        builder.compiles_as(MicroOp::WriteLane(destination, named, value));
    }
    Ok(())
}
