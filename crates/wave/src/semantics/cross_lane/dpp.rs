//! DPP and VINTERP, which take a source of an ordinary vector instruction from other lanes.

use quadwave_isa::{Chip, Class, DataType, Dpp, DppPattern, Interpolation, Op};
use quadwave_simd::spare;

use super::gather::{LaneGather, pattern};
use crate::caveat::{Inexactness, Interpretation};
use crate::mask::LaneMask;
use crate::operand::vgpr;
use crate::semantics::lowering::{SourceLocation, VectorLowering};
use crate::step::{BuildResult, StepBuilder};

const INACTIVE_SOURCE: &str =
    "whether DPP without bound_ctrl writes a lane whose source is off, before gfx11";
const BROADCAST_WITHOUT_SOURCE: &str = "what row_bcast gives the rows that have no source";

/// The lane that `lane` reads, if the pattern has one for it.
fn source(control: DppPattern, lane: u8) -> Option<u8> {
    let (row, place) = (lane & !15, lane & 15);
    Some(match control {
        DppPattern::QuadPermute(selects) => lane & !3 | selects[usize::from(lane & 3)],
        DppPattern::Dpp8(selects) => lane & !7 | selects[usize::from(lane & 7)],
        DppPattern::RowShiftLeft(count) => row + Some(place + count).filter(|&place| place < 16)?,
        DppPattern::RowShiftRight(count) => row + place.checked_sub(count)?,
        DppPattern::RowRotateRight(count) => row | place.wrapping_sub(count) & 15,
        DppPattern::WaveShiftLeft => Some(lane + 1).filter(|&next| next < 64)?,
        DppPattern::WaveRotateLeft => (lane + 1) % 64,
        DppPattern::WaveShiftRight => lane.checked_sub(1)?,
        DppPattern::WaveRotateRight => (lane + 63) % 64,
        DppPattern::RowMirror => lane ^ 15,
        DppPattern::RowHalfMirror => lane ^ 7,
        DppPattern::RowBroadcast15 => row.checked_sub(1)?,
        DppPattern::RowBroadcast31 => (lane >= 32).then_some(31)?,
        DppPattern::RowShare(place) => row | place,
        DppPattern::RowXorMask(mask) => lane ^ mask,
    })
}

/// Before gfx11, reversed integer operations such as `v_subrev_nc_u32` exchange their sources
/// first, so DPP applies to the second one.
fn moves_second_source(op: Op, chip: &Chip) -> bool {
    let info = op.info();
    let is_float = info.has_type(DataType::F16) || info.has_type(DataType::F32);
    chip.dpp_moves_reversed_source && info.valu().is_some_and(|valu| valu.is_reversed) && !is_float
}

/// Adds a step that gathers the DPP source into a spare VGPR, and makes the instruction read that.
pub(in crate::semantics) fn stage_dpp(
    dpp: Dpp,
    lowering: &mut VectorLowering,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (size, chip) = (builder.target.wave_size, builder.target.chip());
    let moved = usize::from(moves_second_source(lowering.op, chip));
    let register = vgpr(lowering.alu.sources[moved].map(|source| source.operand))?;
    let alternative = builder.settings.interpretation == Interpretation::Alternative;
    let enabled =
        |lane: &usize| (dpp.row_mask >> (lane / 16)) & (dpp.bank_mask >> (lane / 4 % 4)) & 1 != 0;
    let writable: LaneMask = (0..size.lanes()).filter(enabled).collect();
    let has_source: LaneMask =
        (0..64).filter(|&lane| source(dpp.pattern, lane as u8).is_some()).collect();

    let always_writes = dpp.bound_control || matches!(dpp.pattern, DppPattern::Dpp8(_));
    let disputed = chip.dpp_inactive_source_is_open && !always_writes && !dpp.fetch_inactive;
    let open_if_off = if disputed { has_source & writable } else { LaneMask::NONE };
    let broadcasts = matches!(dpp.pattern, DppPattern::RowBroadcast15 | DppPattern::RowBroadcast31);
    let open = if broadcasts { !has_source & writable } else { LaneMask::NONE };
    let from = pattern(size, |lane| {
        source(dpp.pattern, lane).or((alternative && broadcasts).then_some(lane))
    });
    let gather = LaneGather {
        size,
        register,
        fetch_inactive: dpp.fetch_inactive,
        zero_fills: match (always_writes, alternative) {
            (true, _) => !LaneMask::NONE,
            (false, true) => open_if_off,
            (false, false) => LaneMask::NONE,
        },
        writable,
    };
    let unknown = move |exec: LaneMask, fetched: LaneMask| exec & (open | open_if_off & !fetched);
    builder.describe(move |registers, effects| {
        gather.describe(&from, registers, effects);
        effects.unknown = unknown(
            effects.exec,
            effects.movement.map_or(effects.exec, |movement| movement.fetched),
        );
    });
    let question = if open.is_empty() { INACTIVE_SOURCE } else { BROADCAST_WITHOUT_SOURCE };
    if (open | open_if_off).is_empty() {
        gather.stage_fixed(from, spare::STAGED_VECTORS, builder);
    } else {
        let hit_flag = builder.caveat(Inexactness::Open(question));
        gather.stage_and_inspect(
            from,
            spare::STAGED_VECTORS,
            builder,
            move |registers, fetched| {
                hit_flag.set_if(!unknown(gather.exec(registers), fetched).is_empty());
            },
        );
    }
    lowering.sources[moved] = SourceLocation::Vector(spare::STAGED_VECTORS);
    lowering.active = spare::WRITE_MASK;
    Ok(())
}

/// VINTERP finds P0, P10 and P20 in lanes 0, 1 and 2 of the quad, whether or not they are on.
pub(in crate::semantics) fn stage_quad_reads(
    lowering: &mut VectorLowering,
    builder: &mut StepBuilder,
) -> BuildResult {
    let size = builder.target.wave_size;
    let is_first_step = matches!(
        lowering.op.class(),
        Class::Interpolate(Interpolation::P10 | Interpolation::P10F16F32 { .. })
    );
    let reads: &[(usize, u8)] = if is_first_step { &[(0, 1), (2, 0)] } else { &[(0, 2)] };
    for (&(index, place), staged) in reads.iter().zip(spare::STAGED_VECTORS..) {
        let register = vgpr(lowering.alu.sources[index].map(|source| source.operand))?;
        let gather =
            LaneGather { fetch_inactive: true, ..LaneGather::zero_filling(size, register) };
        gather.stage_fixed(pattern(size, |lane| Some(lane & !3 | place)), staged, builder);
        lowering.sources[index] = SourceLocation::Vector(staged);
    }
    Ok(())
}
