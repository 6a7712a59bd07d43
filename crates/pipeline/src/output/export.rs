//! From the words that a wave exported to the channels of a colour.

use std::array::from_fn;

use half::f16;
use half::slice::HalfFloatSliceExt;
use quadwave_wave::Wave;

use crate::job::pixel::ExportFormat;

/// One export's channels.
#[derive(Clone, Copy)]
pub(super) struct Exported {
    /// Each channel of each lane.
    pub rows: [[u32; 64]; 4],
    /// The lanes that exported each channel.
    pub lanes: [u64; 4],
}

impl Exported {
    pub(super) const EMPTY: Self = Self { rows: [[0; 64]; 4], lanes: [0; 4] };

    /// Takes what a wave exported to `target`. Rows that it did not export keep their contents.
    pub(super) fn unpack(&mut self, wave: &Wave, target: usize, format: ExportFormat) {
        self.lanes = [0; 4];
        let Some(exported) = wave.exports().target(target) else { return };
        let format =
            if exported.compressed && !format.is_packed() { ExportFormat::Float16 } else { format };
        let words = match format {
            ExportFormat::Float32 => [0, 1, 2, 3].map(Some),
            ExportFormat::Float32R => [Some(0), None, None, None],
            ExportFormat::Float32Rg => [Some(0), Some(1), None, None],
            ExportFormat::Float32Ra => {
                [Some(0), None, None, Some(wave.target().chip().export_32_ar_alpha_word)]
            }
            _ => [0, 0, 1, 1].map(Some),
        };
        for (channel, word) in words.into_iter().enumerate() {
            let Some(word) = word else { continue };
            self.lanes[channel] = exported.lanes[word].bits();
            let row = &mut self.rows[channel][..wave.lanes()];
            for (to, from) in
                row.as_chunks_mut::<32>().0.iter_mut().zip(exported.words[word].as_chunks().0)
            {
                *to = *from;
            }
            if format.is_packed() {
                widen(row, channel % 2 * 16, format);
            }
        }
    }

    /// Converts an export of 16-bit integers, for a target that does not hold integers.
    pub(super) fn convert_to_floats(&mut self, format: ExportFormat) {
        if format.is_integer() {
            self.rows
                .as_flattened_mut()
                .iter_mut()
                .for_each(|word| *word = (*word as i32 as f32).to_bits());
        }
    }

    /// A bit for each channel that a lane exported.
    pub(super) fn channels(&self, lane: usize) -> u8 {
        (0..4).map(|channel| (self.lanes[channel] >> lane & 1) as u8 * (1 << channel)).sum()
    }

    /// The channels that a lane exported.
    pub(super) fn lane(&self, lane: usize) -> [Option<u32>; 4] {
        from_fn(|channel| self.channel(channel, lane))
    }

    /// One channel, if the lane exported it.
    #[inline]
    pub(super) fn channel(&self, channel: usize, lane: usize) -> Option<u32> {
        (self.lanes[channel] >> lane & 1 != 0).then_some(self.rows[channel][lane])
    }
}

/// Replaces each word with the half of it that starts at bit `shift`, widened to 32 bits.
fn widen(row: &mut [u32], shift: usize, format: ExportFormat) {
    let convert = match format {
        ExportFormat::Unorm16 => |half| (f32::from(half) / 65535.0).to_bits(),
        ExportFormat::Snorm16 => |half| (f32::from(half as i16) / 32767.0).max(-1.0).to_bits(),
        ExportFormat::Uint16 => u32::from,
        ExportFormat::Sint16 => |half: u16| half as i16 as u32,
        _ => {
            for row in row.as_chunks_mut::<32>().0 {
                let halves: [_; 32] = from_fn(|lane| f16::from_bits((row[lane] >> shift) as u16));
                halves.convert_to_f32_slice(bytemuck::cast_slice_mut(row));
            }
            return;
        }
    };
    row.iter_mut().for_each(|word| *word = convert((*word >> shift) as u16));
}

/// The channels that one lane of a finished wave writes to a colour target. There are none unless
/// the lane is covered and was not killed.
pub fn exported_color(
    wave: &Wave,
    target: usize,
    format: ExportFormat,
    lane: usize,
) -> [Option<f32>; 4] {
    let mut exported = Exported::EMPTY;
    if (wave.exports().valid() & wave.coverage()).contains(lane) {
        exported.unpack(wave, target, format);
        exported.convert_to_floats(format);
    }
    exported.lane(lane).map(|channel| channel.map(f32::from_bits))
}
