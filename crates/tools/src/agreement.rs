//! Compares the visible results of two runs of one workload.

use std::ops::Range;

use quadwave_isa::slot;
use quadwave_memory::{Access, Region};
use quadwave_pipeline::{Picture, Stopped};
use quadwave_wave::{Exports, Wave};

use crate::execution::{Execution, JobOutput};
use crate::workload::Workload;

/// Whether two runs have the same visible result.
pub(crate) fn agree(workload: &Workload, a: &Execution, b: &Execution) -> bool {
    let same_picture = |(a, b): (&Option<Picture>, &Option<Picture>)| {
        a.as_ref().map(Picture::bytes) == b.as_ref().map(Picture::bytes)
    };
    // A function returns nothing in SGPRs, so those are temporaries.
    let returns_sgprs = !workload.shader_use.is_function;
    let same_return = |a: &Wave, b: &Wave| {
        let same_sgprs = || (0..slot::VCC).all(|sgpr| a.sgpr(sgpr) == b.sgpr(sgpr));
        a.exec() == b.exec()
            && active_vgprs(a).eq(active_vgprs(b))
            && (!returns_sgprs || same_sgprs())
    };
    let same_product = match (&a.output, &b.output) {
        (JobOutput::Stopped(a), JobOutput::Stopped(b)) => {
            let place = |stopped: &Stopped| {
                (stopped.wave, stopped.position, std::mem::discriminant(&stopped.stop))
            };
            return place(a) == place(b);
        }
        (JobOutput::Frame(a), JobOutput::Frame(b)) => {
            let same_registers = match (&a.returned, &b.returned) {
                (Some(a), Some(b)) => same_return(a, b),
                (a, b) => a.is_none() && b.is_none(),
            };
            same_registers
                && a.colors.iter().zip(&b.colors).chain([(&a.depth, &b.depth)]).all(same_picture)
        }
        (JobOutput::Wave(a), JobOutput::Wave(b)) => {
            let exports = exported_words(&a.wave);
            let same_registers = match a.returned {
                true => same_return(&a.wave, &b.wave),
                false => exports.is_some() || active_vgprs(&a.wave).eq(active_vgprs(&b.wave)),
            };
            a.returned == b.returned && same_registers && exports == exported_words(&b.wave)
        }
        (JobOutput::Grid(_), JobOutput::Grid(_)) => true,
        _ => false,
    };
    let mut regions = a.memory.regions().iter().zip(b.memory.regions());
    same_product && regions.all(|(a, b)| differing_words(a, b).next().is_none())
}

/// The byte offset and both values of each word in which two regions of one size differ.
pub fn differing_words<'a>(
    a: &'a Region,
    b: &'a Region,
) -> impl Iterator<Item = (usize, [u32; 2])> + 'a {
    const CHUNK: usize = 1024;
    let is_written =
        [a, b].iter().any(|region| region.access() == Access::ReadWrite && !region.is_sparse());
    let words = if is_written { a.size().min(b.size()).div_ceil(4) as usize } else { 0 };
    let chunks = (0..words).step_by(CHUNK).map(move |first| first..words.min(first + CHUNK));
    let differs = move |chunk: &Range<usize>| {
        let mut copies = [[0; CHUNK]; 2];
        a.read_words(4 * chunk.start, &mut copies[0][..chunk.len()]);
        b.read_words(4 * chunk.start, &mut copies[1][..chunk.len()]);
        copies[0] != copies[1]
    };
    let pairs = chunks.filter(differs).flatten().map(move |at| (4 * at, [a.word(at), b.word(at)]));
    pairs.filter(|(_, [a, b])| a != b)
}

/// Each active lane, with its word of each VGPR.
fn active_vgprs(wave: &Wave) -> impl Iterator<Item = (usize, u32)> {
    (0..=255)
        .flat_map(move |vgpr| wave.exec().lanes().map(move |lane| (lane, wave.vgpr(vgpr)[lane])))
}

/// The target, channel, lane and value of each word that a live lane exported. None with no export.
fn exported_words(wave: &Wave) -> Option<Vec<(usize, usize, usize, u32)>> {
    let (kept, mut all) = (wave.exports().valid() & wave.coverage(), None);
    for number in 0..=Exports::DEPTH {
        let Some(target) = wave.exports().target(number) else { continue };
        for (channel, (words, lanes)) in target.words.iter().zip(target.lanes).enumerate() {
            let exported = (lanes & kept).lanes().map(|lane| (number, channel, lane, words[lane]));
            all.get_or_insert_with(Vec::new).extend(exported);
        }
    }
    all
}
