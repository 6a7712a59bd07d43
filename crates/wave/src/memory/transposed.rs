//! `global_load_tr_b64` and `global_load_tr_b128`, which load a 16x16 matrix (RDNA4 11.6.2).
//!
//! Each of lanes 0 to 31 reads eight elements, and each group of eight lanes then transposes its
//! 8x8 block. In wave64, lane `n + 32` receives the last four of lane `n`'s elements, as in the
//! layout of WMMA's operands. `docs/errata.md` has the evidence.

use quadwave_isa::{FlatAccess, Operand, ValueType};

use super::port::{ByteAddress, LanePort};
use crate::step::{BuildResult, StepBuilder, unsupported_operation};
use crate::stop::Stop;

pub(super) fn build(access: &FlatAccess, builder: &mut StepBuilder) -> BuildResult {
    let FlatAccess { vector_address, offset, .. } = *access;
    let result = access.destination.ok_or_else(unsupported_operation)?;
    let base = builder.scalar(access.scalar_address.unwrap_or(Operand::Null), ValueType::U64)?;
    let lanes = builder.target.wave_size.lanes();
    // The opcode table gives wave32's registers, which hold eight elements. Wave64 fills half.
    let element_bytes = usize::from(result.count) / 2;
    let result_words = usize::from(result.count) * 32 / lanes;
    builder.action(move |wave, context| {
        match wave.exec().lanes().count() {
            0 => return Ok(()),
            active if active == lanes => {}
            _ => {
                return Err(Stop::unsupported(
                    "a transposing load is undefined unless every lane is on",
                ));
            }
        }
        let base = base.read(&wave.registers).wrapping_add_signed(offset.into());
        let mut port = LanePort { wave, context, lane: 0 };
        let mut rows = [[0_u32; 4]; 32];
        for (lane, row) in rows.iter_mut().enumerate() {
            port.lane = lane;
            let own = vector_address
                .map_or(0, |vgprs| port.wave.lane_value(vgprs.first, vgprs.count > 1, lane));
            port.read(ByteAddress::global(base.wrapping_add(own)), row, 8 * element_bytes, 0)?;
        }
        for lane in 0..lanes {
            let sources = &rows[(lane & 24) + 4 * (lane / 32)..];
            let mut words = [0_u32; 4];
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words[..result_words]);
            for (element, row) in bytes.chunks_mut(element_bytes).zip(sources) {
                element.copy_from_slice(
                    &bytemuck::bytes_of(row)[lane % 8 * element_bytes..][..element_bytes],
                );
            }
            port.lane = lane;
            for (index, &word) in words[..result_words].iter().enumerate() {
                *port.vgpr_mut(result.first, index) = word;
            }
        }
        Ok(())
    });
    Ok(())
}
