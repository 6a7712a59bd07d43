//! LDS instructions.

use quadwave_device::Disputed;
use quadwave_isa::{
    Access, Addressing, AtomicFunction, AtomicNumber, AtomicOp, LdsAccess, MemoryOp, Payload,
    RawData, Registers, slot,
};

use super::atomic::Atomic;
use super::disputed::{DisputedCase, choose};
use super::dword_access::{DwordAccess, LaneValues};
use super::gds;
use super::port::{ByteAddress, LanePort, each_lane};
use super::transfer::{Transfer, Width};
use crate::effects::Space;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;

const ONE_EXCHANGE: &str = "whether an exchange with two equal offsets takes place once or twice";
const COUNTER_BASE: &str = "whether M0 is added to the address of `ds_append` and `ds_consume`";

pub(super) fn build(op: MemoryOp, access: &LdsAccess, builder: &mut StepBuilder) -> BuildResult {
    if access.gds {
        return gds::build_add(op, access, builder);
    }
    match op.access {
        Access::Load(payload) | Access::Store(payload) => match payload {
            Payload::Raw(raw) => load_or_store(op, raw, access, builder),
            Payload::Formatted { .. } | Payload::Block | Payload::Transposed => {
                Err(unsupported_operation())
            }
        },
        Access::Atomic(atomic) => build_atomic(op, atomic, access, builder),
        Access::Append => count_lanes(AtomicFunction::Add, access, builder),
        Access::Consume => count_lanes(AtomicFunction::Subtract, access, builder),
    }
}

fn load_or_store(
    op: MemoryOp,
    raw: RawData,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (result, mut data) = (first_vgpr(access.destination), access.data.map(first_vgpr));
    // A store with equal offsets writes once, and writes the first value (RDNA2 10.4.3).
    if has_equal_offsets(op, access) && builder.target.chip().ds_merges_equal_offsets {
        data[1] = None;
    }
    let width = Width::new(raw);
    let transfer = Transfer::new(op.access, access.data[0], access.destination)?;
    each_address(
        op,
        access,
        width.bytes,
        DwordAccess::of(transfer, builder),
        builder,
        move |port, addresses| {
            addresses.iter().enumerate().try_for_each(|(index, &place)| {
                match (result, data[index]) {
                    (Some(first), _) => width.load(port, Some(place), first, index * width.words()),
                    (None, first) => {
                        first.map_or(Ok(()), |first| width.store(port, Some(place), first, 0))
                    }
                }
            })
        },
    )
}

fn first_vgpr(registers: Option<Registers>) -> Option<u8> {
    registers.map(|registers| registers.first)
}

fn has_equal_offsets(op: MemoryOp, access: &LdsAccess) -> bool {
    let [offset0, offset1] = access.offset.to_le_bytes();
    matches!(op.addressing, Addressing::Two | Addressing::TwoStride64) && offset0 == offset1
}

fn build_atomic(
    op: MemoryOp,
    atomic: AtomicOp,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let (result, mut data) = (first_vgpr(access.destination), access.data.map(first_vgpr));
    if atomic.compares_first {
        data.reverse();
    }
    let atomic = Atomic::of_ds(atomic)?;
    let (is_wide, words) = (atomic.is_wide, 1 + u8::from(atomic.is_wide));
    let repeats = has_equal_offsets(op, access);
    // RDNA2 10.4.3 says that this makes one exchange, but AnyPS5 measured two on gfx1035.
    let count_case = (repeats && builder.target.chip().ds_merges_equal_offsets)
        .then(|| DisputedCase::new(builder, ONE_EXCHANGE));
    // From gfx11, the pseudocode reads both places before it writes either.
    let reads_first = repeats && count_case.is_none();
    each_address(op, access, 4 * usize::from(words), None, builder, move |port, addresses| {
        let lane = port.lane;
        let data =
            data.map(|vgpr| vgpr.map_or(0, |vgpr| port.wave.lane_value(vgpr, is_wide, lane)));
        let first = port.atomic(addresses[0], atomic, data)?;
        let mut returned = [first; 2];
        let is_made = choose(count_case.as_ref(), Disputed { primary: true, alternative: false });
        if let Some(&place) = addresses.get(1).filter(|_| is_made) {
            let second = port.atomic(place, atomic, [data[1]; 2])?;
            returned[1] = if reads_first { first } else { second };
        }
        if let Some(result) = result {
            for (index, &old) in (0..).zip(&returned[..addresses.len()]) {
                port.wave.set_lane_value(result + words * index, is_wide, lane, old);
            }
        }
        Ok(())
    })
}

/// Adds a step that gives `run` each active lane's one or two addresses, unless `words` can serve
/// the whole wave at once. An element has `size` bytes.
fn each_address(
    op: MemoryOp,
    access: &LdsAccess,
    size: usize,
    words: Option<DwordAccess>,
    builder: &mut StepBuilder,
    run: impl Fn(&mut LanePort, &[ByteAddress]) -> Result<(), Stop> + Send + Sync + 'static,
) -> BuildResult {
    let two_offsets =
        |stride: usize| access.offset.to_le_bytes().map(|offset| u32::from(offset) * stride as u32);
    let (offsets, count) = match op.addressing {
        Addressing::Plain | Addressing::ThreadId => ([access.offset.into(); 2], 1),
        Addressing::Two => (two_offsets(size), 2),
        Addressing::TwoStride64 => (two_offsets(64 * size), 2),
        Addressing::DataInLds => return Err(unsupported_operation()),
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

/// `ds_append` and `ds_consume`: one atomic for the whole wave, whose data is the number of active
/// lanes.
fn count_lanes(
    function: AtomicFunction,
    access: &LdsAccess,
    builder: &mut StepBuilder,
) -> BuildResult {
    let number = AtomicNumber::Unsigned;
    let atomic =
        Atomic::of_ds(AtomicOp { function, number, is_wide: false, compares_first: false })?;
    let result = access.destination.ok_or_else(unsupported_operation)?;
    let offset = u32::from(access.offset);
    // LLVM puts the address in M0, and ACO leaves M0 unset. RDNA4's pseudocode has no M0.
    let base_case = builder
        .target
        .chip()
        .ds_append_base_is_open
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
