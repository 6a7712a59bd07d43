//! Permlanes, swizzles and the permutes of the LDS unit.

use quadwave_isa::{LdsAccess, VectorAlu, WaveSize};
use quadwave_simd::{Pair, RegisterFile, spare};

use super::gather::{LaneGather, LanePattern, pattern};
use crate::caveat::{Inexactness, Interpretation};
use crate::mask::LaneMask;
use crate::operand::vgpr;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};

const COLLISION: &str = "which lane wins when ds_permute_b32 sends several to one";

/// `v_permlane64_b32` exchanges the halves of a wave64. In wave32 it writes nothing.
pub(super) fn permlane64(alu: &VectorAlu, builder: &mut StepBuilder) -> BuildResult {
    let size = builder.target.wave_size;
    let destination = vgpr(alu.destination.map(|result| result.operand))?;
    let mut gather =
        LaneGather::zero_filling(size, vgpr(alu.sources[0].map(|source| source.operand))?);
    (gather.fetch_inactive, gather.zero_fills) = (true, LaneMask::NONE);
    let across = pattern(size, |lane| (size == WaveSize::W64).then_some(lane ^ 32));
    gather.move_fixed(across, destination, builder);
    Ok(())
}

/// `v_permlane16_b32` and its variants. `op_sel[0]` is FI, and `op_sel[1]` is BOUND_CTRL.
pub(super) fn permlane16(
    crosses_rows: bool,
    is_variable: bool,
    alu: &VectorAlu,
    builder: &mut StepBuilder,
) -> BuildResult {
    let size = builder.target.wave_size;
    let destination = vgpr(alu.destination.map(|result| result.operand))?;
    let mut gather =
        LaneGather::zero_filling(size, vgpr(alu.sources[0].map(|source| source.operand))?);
    gather.fetch_inactive = alu.op_sel & 1 != 0;
    if alu.op_sel & 2 == 0 {
        gather.zero_fills = LaneMask::NONE;
    }
    let other_row = if crosses_rows { 16 } else { 0 };
    let in_row =
        move |lane: u8, selector: u64| Some((lane & !15 ^ other_row) | selector as u8 & 15);
    if is_variable {
        let selectors = usize::from(vgpr(alu.sources[1].map(|source| source.operand))?);
        let from = move |registers: &RegisterFile| {
            pattern(size, |lane| {
                in_row(lane, registers.vectors[selectors][usize::from(lane)].into())
            })
        };
        gather.move_by(from, destination, builder);
        return Ok(());
    }
    let [_, Some(low), Some(high)] = alu.sources else { return Err(unsupported_operation()) };
    let [low, high] = [low, high].map(|source| builder.scalar(source.operand, source.value_type));
    let selectors = Pair([low?.0[0], high?.0[0]]);
    let from =
        move |selectors: u64| pattern(size, |lane| in_row(lane, selectors >> (lane % 16 * 4)));
    if selectors.0.iter().all(|word| word.slot == spare::ZERO) {
        let selectors =
            u64::from(selectors.0[1].constant) << 32 | u64::from(selectors.0[0].constant);
        gather.move_fixed(from(selectors), destination, builder);
    } else {
        gather.move_by(move |registers| from(selectors.read(registers)), destination, builder);
    }
    Ok(())
}

/// `ds_swizzle_b32`, whose offset field is the pattern and whose address operand is the data.
pub(super) fn swizzle(access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    let size = builder.target.wave_size;
    let (destination, data) =
        access.destination.zip(access.address).ok_or_else(unsupported_operation)?;
    let from = pattern(size, |lane| Some(lane & 32 | swizzle_source(access.offset, lane % 32)));
    LaneGather::zero_filling(size, data).move_fixed(from, destination.first, builder);
    Ok(())
}

/// The operands of `ds_permute_b32` or `ds_bpermute_b32`.
#[derive(Clone, Copy)]
struct Permute {
    gather: LaneGather,
    destination: u8,
    /// The VGPR of the byte addresses, in which a lane counts as four bytes.
    address: u8,
    offset: u16,
    /// The bits of a lane's number that an address chooses.
    reach: u8,
}

impl Permute {
    fn of(access: &LdsAccess, builder: &StepBuilder) -> BuildResult<Self> {
        let (Some(destination), Some(address), Some(data)) =
            (access.destination, access.address, access.data[0])
        else {
            return Err(unsupported_operation());
        };
        let size = builder.target.wave_size;
        let spans_wave = builder.target.chip().has_wave_wide_bpermute;
        Ok(Self {
            gather: LaneGather::zero_filling(size, data.first),
            destination: destination.first,
            address,
            offset: access.offset,
            reach: if spans_wave { size.lanes() as u8 - 1 } else { 31 },
        })
    }

    /// The lane that `lane`'s address names.
    #[inline]
    fn addressed(&self, registers: &RegisterFile, lane: u8) -> u8 {
        let byte = registers.vectors[usize::from(self.address)][usize::from(lane)];
        lane & !self.reach | (byte.wrapping_add(self.offset.into()) / 4) as u8 & self.reach
    }
}

/// `ds_bpermute_b32`: each lane reads the lane that it addresses.
pub(super) fn backward(
    fetch_inactive: bool,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let permute = Permute::of(access, builder)?;
    let gather = LaneGather { fetch_inactive, ..permute.gather };
    let from = move |registers: &RegisterFile| {
        pattern(gather.size, |lane| Some(permute.addressed(registers, lane)))
    };
    gather.move_by(from, permute.destination, builder);
    Ok(())
}

/// `ds_permute_b32`: each lane writes the lane that it addresses.
pub(super) fn forward(access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    let permute = Permute::of(access, builder)?;
    let gather = permute.gather;
    // When several lanes address one, Vega's guide lets the highest win. Later guides do not say.
    let is_open = !builder.target.chip().permute_highest_lane_wins;
    let hit_flag = is_open.then(|| builder.caveat(Inexactness::Open(COLLISION)));
    let lowest_wins =
        hit_flag.is_some() && builder.settings.interpretation == Interpretation::Alternative;
    let from = move |registers: &RegisterFile| {
        let mut from: LanePattern = [None; 64];
        for lane in gather.exec(registers).lanes().map(|lane| lane as u8) {
            let sender = &mut from[usize::from(permute.addressed(registers, lane))];
            if let Some(hit_flag) = &hit_flag {
                hit_flag.set_if(sender.is_some());
            }
            *sender = sender.filter(|_| lowest_wins).or(Some(lane));
        }
        from
    };
    gather.move_by(from, permute.destination, builder);
    Ok(())
}

/// The lane that `lane` reads within its group of 32. By the offset's top bits, the modes are FFT,
/// rotate, quad permute and bit mask.
fn swizzle_source(offset: u16, lane: u8) -> u8 {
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
