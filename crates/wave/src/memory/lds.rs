//! LDS instructions.

use quadwave_device::Disputed;
use quadwave_isa::{Generation, LdsAccess, Registers, slot};

use super::atomic::Atomic;
use super::disputed::{DisputedCase, choose};
use super::dword_access::{DwordAccess, LaneValues};
use super::port::{ByteAddress, LanePort, each_lane};
use super::transfer::{Transfer, Width};
use crate::effects::Space;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;

const ONE_EXCHANGE: &str = "whether an exchange with two equal offsets takes place once or twice";
const COUNTER_BASE: &str = "whether M0 is added to the address of `ds_append` and `ds_consume`";

pub(super) fn build(operation: &str, access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    if access.gds || operation.contains("_gs_reg") {
        return Err("GDS is not supported".to_owned());
    }
    if operation.contains("_bvh") {
        return Err("ray tracing is not supported".to_owned());
    }
    if let "ds_append" | "ds_consume" = operation {
        return count_lanes(operation, access, builder);
    }
    if let Some(atomic) = Atomic::named(operation) {
        return build_atomic(operation, atomic, access, builder);
    }
    let (result, mut data) = (first_vgpr(access.destination), access.data.map(first_vgpr));
    // Equal offsets then make one write, of the first value (RDNA2 10.4.3).
    if has_equal_offsets(operation, access) && builder.target.generation < Generation::Gfx11 {
        data[1] = None;
    }
    let width = Width::named(operation)?;
    let is_plain = (operation.starts_with("ds_load_") || operation.starts_with("ds_store_"))
        && !operation.contains("src2");
    if !is_plain {
        return Err(unsupported_operation());
    }
    let transfer = Transfer::named(operation, access.data[0], access.destination)?;
    each_address(
        operation,
        access,
        width.bytes,
        DwordAccess::of(transfer, builder),
        builder,
        move |port, places| {
            places.iter().enumerate().try_for_each(|(index, &place)| match (result, data[index]) {
                (Some(first), _) => width.load(port, Some(place), first, index * width.words()),
                (None, first) => {
                    first.map_or(Ok(()), |first| width.store(port, Some(place), first, 0))
                }
            })
        },
    )
}

fn first_vgpr(registers: Option<Registers>) -> Option<u8> {
    registers.map(|registers| registers.first)
}

fn has_equal_offsets(operation: &str, access: &LdsAccess) -> bool {
    let [offset0, offset1] = access.offset.to_le_bytes();
    operation.contains("_2addr") && offset0 == offset1
}

fn build_atomic(
    operation: &str,
    atomic: Atomic,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (result, mut data) = (first_vgpr(access.destination), access.data.map(first_vgpr));
    // Before gfx11, the compared value came first.
    if operation.starts_with("ds_cmpst_") {
        data.reverse();
    }
    let (is_wide, words) = (atomic.is_wide, 1 + u8::from(atomic.is_wide));
    let repeats = has_equal_offsets(operation, access);
    // RDNA2 10.4.3 makes one exchange of it, where AnyPS5 measured two on gfx1035.
    let count_case = (repeats && builder.target.generation < Generation::Gfx11)
        .then(|| DisputedCase::new(builder, ONE_EXCHANGE));
    // From gfx11, the pseudocode reads both places before it writes either.
    let reads_first = repeats && count_case.is_none();
    each_address(operation, access, 4 * usize::from(words), None, builder, move |port, places| {
        let lane = port.lane;
        let data =
            data.map(|vgpr| vgpr.map_or(0, |vgpr| port.wave.lane_value(vgpr, is_wide, lane)));
        let first = port.atomic(places[0], atomic, data)?;
        let mut returned = [first; 2];
        let is_made = choose(count_case.as_ref(), Disputed { primary: true, alternative: false });
        if let Some(&place) = places.get(1).filter(|_| is_made) {
            let second = port.atomic(place, atomic, [data[1]; 2])?;
            returned[1] = if reads_first { first } else { second };
        }
        if let Some(result) = result {
            for (index, &old) in (0..).zip(&returned[..places.len()]) {
                port.wave.set_lane_value(result + words * index, is_wide, lane, old);
            }
        }
        Ok(())
    })
}

/// Gives `run` each lane's one or two places, for elements of `size` bytes.
fn each_address(
    operation: &str,
    access: &LdsAccess,
    size: usize,
    words: Option<DwordAccess>,
    builder: &mut StepBuilder,
    run: impl Fn(&mut LanePort, &[ByteAddress]) -> Result<(), Stop> + Send + Sync + 'static,
) -> BuildResult {
    let stride = size as u32 * if operation.contains("stride64") { 64 } else { 1 };
    let (offsets, count) = match operation.contains("_2addr") {
        true => (access.offset.to_le_bytes().map(|offset| u32::from(offset) * stride), 2),
        false => ([access.offset.into(); 2], 1),
    };
    let address = access.address;
    let words = words.zip(address).filter(|_| count == 1);
    builder.action(move |wave, context| {
        if let Some((words, vgpr)) = words.filter(|_| !wave.exec().is_empty()) {
            let addresses = &mut LaneValues::of(wave, Some(vgpr));
            addresses.add(offsets[0]);
            if words.run(wave, context, (Space::Lds, 0), addresses) {
                return Ok(());
            }
        }
        let start = wave.sgpr(slot::M0) & 0xffff;
        each_lane(wave, context, |port| {
            let base = address.map_or(start + 4 * port.lane as u32, |vgpr| port.vgpr(vgpr, 0));
            run(
                port,
                &offsets.map(|offset| ByteAddress(Space::Lds, base.wrapping_add(offset).into()))
                    [..count],
            )
        })
    });
    Ok(())
}

/// One atomic for the wave, by the number of lanes that are on.
fn count_lanes(operation: &str, access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    let name = if operation == "ds_append" { "ds_add_u32" } else { "ds_sub_u32" };
    let (atomic, result) =
        Atomic::named(name).zip(access.destination).ok_or_else(unsupported_operation)?;
    let offset = u32::from(access.offset);
    // LLVM puts the address in M0, and ACO leaves M0 unset. RDNA4's pseudocode has no M0.
    let base_case = (builder.target.generation < Generation::Gfx12)
        .then(|| DisputedCase::new(builder, COUNTER_BASE));
    builder.action(move |wave, context| {
        let (count, mut old) = (wave.exec().count() as u64, None);
        let base = Disputed { primary: wave.sgpr(slot::M0) & 0xffff, alternative: 0 };
        let base = base_case.as_ref().map_or(0, |case| case.choose(base));
        let place = ByteAddress(Space::Lds, (base + offset).into());
        each_lane(wave, context, |port| {
            let value = old.map_or_else(|| port.atomic(place, atomic, [count, 0]), Ok)?;
            *port.vgpr_mut(result.first, 0) = *old.insert(value) as u32;
            Ok(())
        })
    });
    Ok(())
}
