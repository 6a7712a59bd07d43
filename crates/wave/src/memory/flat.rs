//! Flat, global and scratch instructions.

use quadwave_isa::{
    Access, Addressing, FlatAccess, MemoryOp, Operand, Payload, RawData, Segment, ValueType, slot,
};

use super::dword_access::{DwordAccess, LaneValues};
use super::port::{ByteAddress, each_lane};
use super::transfer::{Transfer, Width};
use super::transposed;
use crate::effects::Space;
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::wave::Wave;

pub(super) fn build(op: MemoryOp, access: &FlatAccess, builder: &mut StepBuilder) -> BuildResult {
    if op.access == Access::Load(Payload::Transposed) {
        return transposed::build(access, builder);
    }
    let FlatAccess { segment, vector_address, offset, .. } = *access;
    // A block is a series of one-word accesses: one for each bit that is set in M0.
    let word = Payload::Raw(RawData { bytes: 4, is_signed: false, half: None });
    let (each_access, is_block) = match op.access {
        Access::Load(Payload::Block) => (Access::Load(word), true),
        Access::Store(Payload::Block) => (Access::Store(word), true),
        other => (other, false),
    };
    let transfer = match access.lds {
        true => Transfer::to_lds(op.access, offset as u32)?,
        false => Transfer::new(each_access, access.data, access.destination)?,
    };
    if is_block && access.data.or(access.destination).is_none_or(|vgprs| vgprs.count != 32) {
        return Err(unsupported_operation());
    }
    let base = builder.scalar(access.scalar_address.unwrap_or(Operand::Null), ValueType::U64)?;
    let chip = builder.target.chip();
    let lane_stride = match op.addressing {
        Addressing::Plain => 0,
        Addressing::ThreadId => 4,
        Addressing::Two | Addressing::TwoStride64 | Addressing::DataInLds => {
            return Err(unsupported_operation());
        }
    };
    let words = DwordAccess::of(transfer, builder)
        .filter(|_| !is_block && lane_stride == 0 && segment != Segment::Flat);
    builder.action(move |wave, context| {
        let (base, block) = (base.read(&wave.registers), wave.sgpr(slot::M0));
        let address = |wave: &Wave, lane: usize| {
            let own = vector_address
                .map_or(0, |vgprs| wave.lane_value(vgprs.first, vgprs.count > 1, lane));
            base.wrapping_add(own).wrapping_add(lane_stride * lane as u64)
        };
        if let Some(words) = words.filter(|_| !wave.exec().is_empty()) {
            let base = base.wrapping_add_signed(offset.into());
            let mut low = LaneValues::of(wave, vector_address.map(|vgprs| vgprs.first));
            let start = match vector_address.filter(|vgprs| vgprs.count > 1) {
                _ if segment == Segment::Scratch => {
                    low.add(base as u32);
                    Some((Space::Scratch, 0))
                }
                None => Some((Space::Global, base)),
                Some(pair) => LaneValues::of(wave, Some(pair.first + 1))
                    .uniform()
                    .map(|high| (Space::Global, base.wrapping_add(u64::from(high) << 32))),
            };
            if start.is_some_and(|start| words.run(wave, context, start, &mut low)) {
                return Ok(());
            }
        }
        each_lane(wave, context, |port| {
            let address = address(port.wave, port.lane);
            let place = |offset: i32| match segment {
                Segment::Flat => ByteAddress::flat(chip, address, offset),
                Segment::Global => ByteAddress::global(address.wrapping_add_signed(offset.into())),
                Segment::Scratch => {
                    ByteAddress(Space::Scratch, (address as u32).wrapping_add_signed(offset).into())
                }
            };
            let (access, width, first): (fn(Width, &mut _, _, _, _) -> _, _, _) = match transfer {
                Transfer::Load(width, first) if is_block => (Width::load, width, first),
                Transfer::Store(width, first) if is_block => (Width::store, width, first),
                _ => return transfer.run(port, Some(place(offset))),
            };
            let mut words = (0..32).filter(|word| block >> word & 1 != 0);
            words.try_for_each(|word| {
                access(width, port, Some(place(offset + 4 * word as i32)), first, word)
            })
        })
    });
    Ok(())
}
