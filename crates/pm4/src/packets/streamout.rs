//! Where each buffer of transform feedback has got to, from one draw or submission to the next.

use quadwave_memory::AddressSpace;
use quadwave_pipeline::GeometryTotals;

use crate::cause::{Cause, malformed, unsupported};
use crate::packet::{Body, bit, bits, wide};
use crate::registers::file::RegisterFile;
use crate::registers::geometry::VGT_SHADER_STAGES_EN;
use crate::registers::layout::Field;
use crate::registers::streamout::*;

/// Moves the offsets and the ordered ID past what a draw stored. A chip has only some of these
/// registers: gfx12 keeps its offsets in memory.
pub(crate) fn advance(registers: &mut RegisterFile, totals: &GeometryTotals) {
    if registers.is_set(VGT_SHADER_STAGES_EN::NGG_WAVE_ID_EN) {
        let next = registers.get(GE_GS_ORDERED_ID_BASE).wrapping_add(totals.ngg_groups as u32);
        registers.write_register_of(GE_GS_ORDERED_ID_BASE, next & 0xfff);
    }
    let mut add = |field: Field, amount: u32| {
        registers.write_register_of(field, registers.get(field).wrapping_add(amount));
    };
    for (buffer, &amount) in totals.streamout_advance.iter().enumerate() {
        add(VGT_STRMOUT_BUFFER_OFFSET_0.at(buffer), amount);
        add(GDS_STRMOUT_DWORDS_WRITTEN_0.at(buffer), amount);
    }
}

/// STRMOUT_BUFFER_UPDATE: stores a buffer's offset, sets it, or both.
pub(crate) fn update_buffer(
    body: Body,
    registers: &mut RegisterFile,
    memory: &AddressSpace,
) -> Result<(), Cause> {
    const FROM_PACKET: u32 = 0;
    const FROM_MEMORY: u32 = 2;

    let [control, low, high, source_low, source_high] = body.exactly()?;
    let register = VGT_STRMOUT_BUFFER_OFFSET_0.at(bits(control, 9, 8) as usize);
    let offset =
        registers.try_get(register).ok_or_else(|| malformed!("the chip has no VS stage"))?;
    // DATA_TYPE says whether the offset in memory counts bytes or words.
    let unit = if bit(control, 7) { 4 } else { 1 };
    if bit(control, 0) {
        memory.write_words(wide(low & !3, high), &[offset.wrapping_mul(unit)])?;
    }
    match bits(control, 2, 1) {
        FROM_PACKET => registers.write_register_of(register, source_low),
        FROM_MEMORY => {
            let mut word = [0];
            memory.read_words(wide(source_low & !3, source_high), &mut word)?;
            registers.write_register_of(register, word[0] / unit);
        }
        _ => {}
    }
    Ok(())
}

/// The number of vertices of a draw with USE_OPAQUE, which draws what transform feedback stored.
pub(crate) fn stored_vertices(registers: &RegisterFile) -> Result<u32, Cause> {
    registers.audit(OPAQUE_DRAW)?;
    let stride = VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE::VERTEX_STRIDE;
    let filled = registers.get(VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE);
    match filled.saturating_sub(registers.get(VGT_STRMOUT_DRAW_OPAQUE_OFFSET)) {
        0 => Ok(0),
        size => size
            .checked_div(registers.get(stride))
            .ok_or_else(|| registers.refusal(stride, "drawing vertices that have no size")),
    }
}

/// A register that a packet reads or polls. Drivers read only counters that the hardware keeps, so
/// the value that was last set would be wrong for any but these.
pub(crate) fn read_register(registers: &RegisterFile, word_address: u32) -> Result<u32, Cause> {
    let address = 4 * bits(word_address, 17, 0);
    [CP_STRMOUT_CNTL, GDS_STRMOUT_DWORDS_WRITTEN_0, GE_GS_ORDERED_ID_BASE]
        .into_iter()
        .find_map(|array| registers.read_within(array, address))
        .ok_or_else(|| unsupported!("reading the register {address:#x}"))
}
