//! Permlanes, swizzles and the permutes of the LDS unit.

use quadwave_isa::{Generation, LdsAccess, VectorAlu, WaveSize};
use quadwave_simd::{Pair, RegisterFile, spare};

use super::gather::{LaneGather, LanePattern, pattern};
use crate::caveat::{Inexactness, Interpretation};
use crate::mask::LaneMask;
use crate::operand::vgpr;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

const COLLISION: &str = "which lane wins when ds_permute_b32 sends several to one";

/// `kind` is the mnemonic after `v_permlane`.
pub(super) fn permlane(kind: &str, alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let size = builder.target.wave_size;
    let destination = vgpr(alu.destination.map(|it| it.operand))?;
    let mut gather = LaneGather::zero_filling(size, vgpr(alu.sources[0].map(|it| it.operand))?);
    if kind == "64_b32" {
        gather.fetch_inactive = true;
        gather.zero_fills = LaneMask::NONE;
        let across = pattern(size, |lane| (size == WaveSize::W64).then_some(lane ^ 32));
        gather.move_fixed(across, destination, builder);
        return Ok(());
    }
    gather.fetch_inactive = alu.op_sel & 1 != 0;
    if alu.op_sel & 2 == 0 {
        gather.zero_fills = LaneMask::NONE;
    }
    let other_row = if kind.starts_with('x') { 16 } else { 0 };
    let in_row = move |lane: u8, place: u64| Some((lane & !15 ^ other_row) | place as u8 & 15);
    if kind.contains("_var_") {
        let places = usize::from(vgpr(alu.sources[1].map(|it| it.operand))?);
        let from = move |registers: &RegisterFile| {
            pattern(size, |lane| in_row(lane, registers.vectors[places][usize::from(lane)].into()))
        };
        gather.move_by(from, destination, builder);
        return Ok(());
    }
    let [_, Some(low), Some(high)] = alu.sources else { return Err(unsupported_operation()) };
    let [low, high] = [low, high].map(|it| builder.scalar(it.operand, it.value_type));
    let places = Pair([low?.0[0], high?.0[0]]);
    let from = move |places: u64| pattern(size, |lane| in_row(lane, places >> (lane % 16 * 4)));
    if places.0.iter().all(|word| word.slot == spare::ZERO) {
        let places = u64::from(places.0[1].constant) << 32 | u64::from(places.0[0].constant);
        gather.move_fixed(from(places), destination, builder);
    } else {
        gather.move_by(move |registers| from(places.read(registers)), destination, builder);
    }
    Ok(())
}

/// Whether a DS operation moves words between lanes, and leaves LDS alone.
pub(in crate::semantics) fn is_permute(operation: &str) -> bool {
    operation == "ds_swizzle_b32" || operation.contains("permute")
}

pub(in crate::semantics) fn build_permute(
    operation: &str,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (size, offset) = (builder.target.wave_size, access.offset);
    let (Some(destination), Some(address)) = (access.destination, access.address) else {
        return Err(unsupported_operation());
    };
    let Some(data) = access.data[0] else {
        let from = pattern(size, |lane| Some(lane & 32 | swizzle(offset, lane % 32)));
        LaneGather::zero_filling(size, address).move_fixed(from, destination.first, builder);
        return Ok(());
    };
    let mut gather = LaneGather::zero_filling(size, data.first);
    gather.fetch_inactive = operation.contains("_fi_");
    let generation = builder.target.generation;
    let spans_wave = matches!(generation, Generation::Gfx9 | Generation::Gfx12);
    let reach = if spans_wave { size.lanes() as u8 - 1 } else { 31 };
    let addressed = move |registers: &RegisterFile, lane: u8| {
        let byte = registers.vectors[usize::from(address)][usize::from(lane)];
        lane & !reach | (byte.wrapping_add(offset.into()) / 4) as u8 & reach
    };
    if operation != "ds_permute_b32" {
        let from =
            move |registers: &RegisterFile| pattern(size, |lane| Some(addressed(registers, lane)));
        gather.move_by(from, destination.first, builder);
        return Ok(());
    }
    // Vega's guide lets the highest lane win; later ones leave it open.
    let hit_flag =
        (generation > Generation::Gfx9).then(|| builder.caveat(Inexactness::Open(COLLISION)));
    let lowest_wins =
        hit_flag.is_some() && builder.settings.interpretation == Interpretation::Alternative;
    let from = move |registers: &RegisterFile| {
        let mut from: LanePattern = [None; 64];
        for lane in gather.exec(registers).lanes().map(|lane| lane as u8) {
            let sender = &mut from[usize::from(addressed(registers, lane))];
            if let Some(hit_flag) = &hit_flag {
                hit_flag.set_if(sender.is_some());
            }
            *sender = sender.filter(|_| lowest_wins).or(Some(lane));
        }
        from
    };
    gather.move_by(from, destination.first, builder);
    Ok(())
}

/// The source of one of 32 lanes.
fn swizzle(offset: u16, lane: u8) -> u8 {
    let [low, middle, high] = [0, 5, 10].map(|shift| (offset >> shift) as u8 & 31);
    match offset {
        0xe000.. => (lane.reverse_bits() >> 3 >> low.count_ones()) | lane & low,
        0xc000.. => {
            let rotated = if high & 1 == 0 { lane + middle } else { lane.wrapping_sub(middle) };
            lane & low | rotated & !low & 31
        }
        0x8000.. => lane & !3 | (offset >> (lane % 4 * 2)) as u8 & 3,
        _ => (lane & low | middle) ^ high,
    }
}
