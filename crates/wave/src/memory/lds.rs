//! LDS instructions.

use quadwave_isa::{LdsAccess, Registers, slot};

use super::atomic::Atomic;
use super::port::{Place, Port, each_lane};
use super::transfer::{Transfer, Width};
use super::words::{Spread, Words};
use crate::meaning::{Built, no_meaning};
use crate::step::Builder;
use crate::{Space, Stop};

pub(super) fn build(operation: &str, access: &LdsAccess, builder: &mut Builder) -> Built {
    if access.gds || operation.contains("_gs_reg") {
        return Err("GDS is not supported".to_owned());
    }
    if operation.contains("_bvh") {
        return Err("ray tracing is not supported".to_owned());
    }
    if let "ds_append" | "ds_consume" = operation {
        return count_lanes(operation, access, builder);
    }
    let first = |registers: Option<Registers>| registers.map(|it| it.first);
    let (result, mut data) = (first(access.destination), access.data.map(first));
    if let Some(atomic) = Atomic::named(operation) {
        // Before gfx11, the compared value came first.
        if operation.starts_with("ds_cmpst_") {
            data.reverse();
        }
        let (is_wide, words) = (atomic.is_wide, 1 + u8::from(atomic.is_wide));
        return each_address(
            operation,
            access,
            4 * usize::from(words),
            None,
            builder,
            move |port, places| {
                let lane = port.lane;
                let data = data.map(|first| {
                    first.map_or(0, |first| port.wave.lane_value(first, is_wide, lane))
                });
                for (index, &place) in places.iter().enumerate() {
                    let old = port.atomic(place, atomic, [data[index], data[1]])?;
                    result.into_iter().for_each(|first| {
                        port.wave.set_lane_value(first + words * index as u8, is_wide, lane, old)
                    });
                }
                Ok(())
            },
        );
    }
    let width = Width::named(operation)?;
    let is_plain = (operation.starts_with("ds_load_") || operation.starts_with("ds_store_"))
        && !operation.contains("src2");
    if !is_plain {
        return Err(no_meaning());
    }
    let transfer = Transfer::named(operation, access.data[0], access.destination)?;
    each_address(
        operation,
        access,
        width.bytes,
        Words::of(transfer, builder),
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

/// Gives `run` each lane's one or two places, for elements of `size` bytes.
fn each_address(
    operation: &str,
    access: &LdsAccess,
    size: usize,
    words: Option<Words>,
    builder: &mut Builder,
    run: impl Fn(&mut Port, &[Place]) -> Result<(), Stop> + Send + Sync + 'static,
) -> Built {
    let stride = size as u32 * if operation.contains("stride64") { 64 } else { 1 };
    let (offsets, count) = match operation.contains("_2addr") {
        true => (access.offset.to_le_bytes().map(|offset| u32::from(offset) * stride), 2),
        false => ([access.offset.into(); 2], 1),
    };
    let address = access.address;
    let words = words.zip(address).filter(|_| count == 1);
    builder.action(move |wave, surroundings| {
        if let Some((words, vgpr)) = words.filter(|_| !wave.exec().is_empty()) {
            let addresses = &mut Spread::of(wave, Some(vgpr));
            addresses.add(offsets[0]);
            if words.run(wave, surroundings, (Space::Lds, 0), addresses) {
                return Ok(());
            }
        }
        let start = wave.sgpr(slot::M0) & 0xffff;
        each_lane(wave, surroundings, |port| {
            let base = address.map_or(start + 4 * port.lane as u32, |vgpr| port.vgpr(vgpr, 0));
            run(
                port,
                &offsets.map(|offset| Place(Space::Lds, base.wrapping_add(offset).into()))[..count],
            )
        })
    });
    Ok(())
}

/// One atomic for the wave, by the number of lanes that are on.
fn count_lanes(operation: &str, access: &LdsAccess, builder: &mut Builder) -> Built {
    let name = if operation == "ds_append" { "ds_add_u32" } else { "ds_sub_u32" };
    let (atomic, result) = Atomic::named(name).zip(access.destination).ok_or_else(no_meaning)?;
    let offset = u32::from(access.offset);
    builder.action(move |wave, surroundings| {
        let (count, mut old) = (wave.exec().count() as u64, None);
        let place = Place(Space::Lds, ((wave.sgpr(slot::M0) & 0xffff) + offset).into());
        each_lane(wave, surroundings, |port| {
            let value = old.map_or_else(|| port.atomic(place, atomic, [count, 0]), Ok)?;
            *port.vgpr_mut(result.first, 0) = *old.insert(value) as u32;
            Ok(())
        })
    });
    Ok(())
}
