//! The GDS instructions with which drivers count primitives and order transform feedback.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use quadwave_isa::{
    Access, Addressing, AtomicFunction, AtomicNumber, GdsOp, LdsAccess, MemoryOp, slot,
};

use crate::gds::{GDS_WORDS, Gds};
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;
use crate::wave::Wave;

const OTHER_OPERATIONS: &str = "this use of GDS is not supported";
const OTHER_STAGES: &str = "GDS is not supported in compute and pixel shaders";

fn gds_of(wave: &Wave) -> Result<Arc<Gds>, Stop> {
    wave.memory.gds.clone().ok_or_else(|| Stop::unsupported(OTHER_STAGES))
}

/// A DS instruction with the `gds` bit. Only `ds_add_u32` is supported, whose order cannot matter.
pub(super) fn build_add(
    op: MemoryOp,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let is_add = matches!(op.access, Access::Atomic(atomic)
        if atomic.function == AtomicFunction::Add
            && atomic.number == AtomicNumber::Unsigned
            && !atomic.is_wide);
    let (true, Addressing::Plain, None, Some(address), Some(data)) =
        (is_add, op.addressing, access.destination, access.address, access.data[0])
    else {
        return Err(OTHER_OPERATIONS.to_owned());
    };
    let offset = u64::from(access.offset);
    let most_lanes = if builder.target.chip().gds_uses_one_lane { 1 } else { usize::MAX };
    builder.action(move |wave, _| {
        let (gds, m0) = (gds_of(wave)?, u64::from(wave.sgpr(slot::M0)));
        let (base, size) = (m0 >> 16, m0 & 0xffff);
        for lane in wave.exec().lanes().take(most_lanes) {
            let within = u64::from(wave.lane(address, 0, lane)) + offset;
            let byte = base + within;
            if within + 4 > size || !byte.is_multiple_of(4) || byte >= 4 * GDS_WORDS as u64 {
                return Err(Stop::Unsupported(format!(
                    "byte {byte} of GDS is not one of its first {GDS_WORDS} words, \
                     or lies outside the range in M0"
                )));
            }
            gds.added[byte as usize / 4].fetch_add(wave.lane(data.first, 0, lane), Relaxed);
        }
        Ok(())
    });
    Ok(())
}

/// The instructions that exist only for GDS. Each waits for its group's turn in launch order.
pub(crate) fn build(op: GdsOp, access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    match op {
        GdsOp::AddStreamoutRegister => add_to_register(access, |data| data, builder),
        GdsOp::SubtractStreamoutRegister => add_to_register(access, u32::wrapping_neg, builder),
        GdsOp::OrderedCount => ordered_count(access, builder),
        GdsOp::WaveSync => Err(OTHER_OPERATIONS.to_owned()),
    }
}

/// `ds_add_gs_reg_rtn` and `ds_sub_gs_reg_rtn` (RDNA3 12.6.1).
fn add_to_register(
    access: &LdsAccess,
    signed: fn(u32) -> u32,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (result, data) =
        access.destination.zip(access.data[0]).ok_or_else(unsupported_operation)?;
    let register @ 0..4 = usize::from(access.offset >> 2 & 0xf) else {
        return Err("only the registers GDS_STRMOUT_DWORDS_WRITTEN are supported".to_owned());
    };
    builder.action(move |wave, _| {
        let gds = gds_of(wave)?;
        if let Some(lane) = wave.exec().lanes().next() {
            let amount = signed(wave.lane(data.first, 0, lane));
            let old = gds.streamout_registers[register].fetch_add(amount, Relaxed);
            *wave.lane_mut(result.first, 0, lane) = old;
        }
        Ok(())
    });
    Ok(())
}

/// `ds_ordered_count` as drivers use it: it adds zero, only to take and release a lock. A group
/// keeps its turn until it ends, so the lock needs no state, and the counter stays zero.
fn ordered_count(access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    const COUNTING: &str = "`ds_ordered_count` is supported only as a lock, adding zero";
    /// The bits that choose an exchange, or more than one counter.
    const BEYOND_ONE_ADD: u16 = 0xf000;

    let (result, data) =
        access.destination.zip(access.address).ok_or_else(unsupported_operation)?;
    if access.offset & BEYOND_ONE_ADD != 0 {
        return Err(COUNTING.to_owned());
    }
    builder.action(move |wave, _| {
        gds_of(wave)?;
        if let Some(lane) = wave.exec().lanes().next() {
            if wave.lane(data, 0, lane) != 0 {
                return Err(Stop::unsupported(COUNTING));
            }
            *wave.lane_mut(result.first, 0, lane) = 0;
        }
        Ok(())
    });
    Ok(())
}
