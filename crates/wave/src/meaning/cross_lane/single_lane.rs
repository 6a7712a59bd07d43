//! Moves between a scalar and one lane, which ignore whether that lane is on.

use quadwave_isa::{VectorAlu, slot};
use quadwave_simd::RegisterFile;

use crate::LaneMask;
use crate::meaning::operand::{Sink, vgpr};
use crate::meaning::{Built, no_meaning};
use crate::step::Builder;
use crate::wave::mask_at;

/// The lane that the second source names. With none, the first active lane, or else lane 0.
fn chosen_lane(
    alu: &VectorAlu,
    builder: &mut Builder,
) -> Built<impl Fn(&RegisterFile) -> usize + Copy + use<>> {
    let size = builder.target.wave_size;
    let named = alu.sources[1].map(|it| builder.scalar(it.operand, it.value_type)).transpose()?;
    Ok(move |registers: &RegisterFile| match named {
        Some(lane) => lane.0[0].read(registers) as usize % size.lanes(),
        None => mask_at(registers, slot::EXEC, size).lanes().next().unwrap_or(0),
    })
}

pub(super) fn read(alu: &VectorAlu, builder: &mut Builder) -> Built {
    let source = usize::from(vgpr(alu.sources[0].map(|it| it.operand))?);
    let destination = Sink::of(alu.destination.map(|it| it.operand))?;
    let lane = chosen_lane(alu, builder)?;
    builder.describe(move |registers, effects| effects.lane_read = Some(lane(registers) as u8));
    builder.quick(move |registers| {
        destination.write(registers, registers.vectors[source][lane(registers)].into());
    });
    Ok(())
}

pub(super) fn write(alu: &VectorAlu, builder: &mut Builder) -> Built {
    let destination = usize::from(vgpr(alu.destination.map(|it| it.operand))?);
    let source = alu.sources[0].ok_or_else(no_meaning)?;
    let value = builder.scalar(source.operand, source.value_type)?.0[0];
    let lane = chosen_lane(alu, builder)?;
    builder.describe(move |registers, effects| effects.written = LaneMask::only(lane(registers)));
    builder.quick(move |registers| {
        registers.vectors[destination][lane(registers)] = value.read(registers);
    });
    Ok(())
}
