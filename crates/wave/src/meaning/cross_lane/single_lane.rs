//! Moves between a scalar and one lane, which ignore whether that lane is on.

use quadwave_isa::{VectorAlu, WaveSize, slot};
use quadwave_jit::Form;
use quadwave_simd::{RegisterFile, Word};

use crate::LaneMask;
use crate::meaning::operand::{sink, vgpr};
use crate::meaning::{Built, no_meaning};
use crate::step::Builder;
use crate::wave::mask_at;

fn scalar_source(alu: &VectorAlu, index: usize, builder: &mut Builder) -> Built<Option<Word>> {
    let pair = alu.sources[index].map(|it| builder.scalar(it.operand, it.value_type));
    Ok(pair.transpose()?.map(|it| it.0[0]))
}

/// The lane that is named. With none, the first active lane, or else lane 0.
fn chooser(named: Option<Word>, size: WaveSize) -> impl Fn(&RegisterFile) -> usize + Copy {
    move |registers| match named {
        Some(lane) => lane.read(registers) as usize % size.lanes(),
        None => mask_at(registers, slot::EXEC, size).lanes().next().unwrap_or(0),
    }
}

pub(super) fn read(alu: &VectorAlu, builder: &mut Builder) -> Built {
    let source = vgpr(alu.sources[0].map(|it| it.operand))?;
    let destination = sink(alu.destination.map(|it| it.operand))?.0[0];
    let named = scalar_source(alu, 1, builder)?;
    let lane = chooser(named, builder.target.wave_size);
    builder.describe(move |registers, effects| effects.lane_read = Some(lane(registers) as u8));
    builder.quick(move |registers| {
        registers.set_scalar(destination, registers.vectors[usize::from(source)][lane(registers)]);
    });
    builder.compiles_as(Form::ReadLane(source, named, destination));
    Ok(())
}

pub(super) fn write(alu: &VectorAlu, builder: &mut Builder) -> Built {
    let destination = vgpr(alu.destination.map(|it| it.operand))?;
    let value = scalar_source(alu, 0, builder)?.ok_or_else(no_meaning)?;
    let named = scalar_source(alu, 1, builder)?.ok_or_else(no_meaning)?;
    let lane = chooser(Some(named), builder.target.wave_size);
    builder.describe(move |registers, effects| effects.written = LaneMask::only(lane(registers)));
    builder.quick(move |registers| {
        registers.vectors[usize::from(destination)][lane(registers)] = value.read(registers);
    });
    builder.compiles_as(Form::WriteLane(destination, named, value));
    Ok(())
}
