//! Exports, and the rules by which they set a pixel wave's valid mask.

use quadwave_isa::Export;

use crate::caveat::{Inexactness, Interpretation};
use crate::exports::Exports;
use crate::mask::LaneMask;
use crate::merge::merge;
use crate::step::{BuildResult, StepBuilder};
use crate::stop::Stop;
use crate::wave::Wave;

const NULL: u8 = 9;
const DUAL_SOURCE: [u8; 2] = [21, 22];

const OTHER_STAGES: &str = "exports of vertex, tessellation and geometry stages are not supported";
const DIFFERING_MASKS: &str = "which pixels survive when EXEC differs between exports, from gfx11";

/// The VGPR of each word that is exported.
type ExportSources = [Option<u8>; 4];

pub(super) fn build(export: &Export, builder: &mut StepBuilder) -> BuildResult {
    let Export { target, sources, enabled, compressed, done, valid_mask, .. } = *export;
    let chip = builder.target.chip();
    // Without the `vm` bit, every export takes EXEC as the valid mask.
    let always_masks = !chip.has_valid_mask_export;
    let pixel_of_pair =
        DUAL_SOURCE.iter().position(|&dual| chip.has_dual_source_export_targets && dual == target);
    let enables = if compressed { [0x3, 0xc, 0, 0] } else { [1, 2, 4, 8] };
    let words: ExportSources =
        std::array::from_fn(|word| (enabled & enables[word] != 0).then_some(sources[word]));
    if usize::from(target) > Exports::DEPTH && target != NULL && pixel_of_pair.is_none() {
        return build_vertex(export, words, builder);
    }
    if export.row || !chip.has_null_export && target == NULL {
        return Err("this chip's guide defines no such export from a pixel shader".to_owned());
    }
    let hit_flag = always_masks.then(|| builder.caveat(Inexactness::Open(DIFFERING_MASKS)));
    let interpretation = builder.settings.interpretation;
    builder.action(move |wave, _| {
        if wave.is_vertex_stage {
            return Err(Stop::unsupported("a vertex shader cannot export to a pixel's targets"));
        }
        let exec = wave.exec();
        if always_masks && exec.is_empty() && !done {
            return Ok(());
        }
        let exports = &mut wave.exports;
        exports.exporting |= exec;
        exports.stated_valid = match (&hit_flag, exports.stated_valid) {
            (None, earlier) if !valid_mask => earlier,
            (None, _) | (_, None) => Some(exec),
            (Some(hit_flag), Some(earlier)) => {
                hit_flag.set_if(!((earlier ^ exec) & wave.coverage).is_empty());
                Some(if interpretation == Interpretation::Primary {
                    earlier & exec
                } else {
                    earlier | exec
                })
            }
        };
        match pixel_of_pair {
            Some(pixel) => export_pairs(wave, words, pixel),
            None if target == NULL => {}
            None => export_own(wave, words, target.into(), compressed),
        }
        Ok(())
    });
    Ok(())
}

/// An export to `pos`, `prim` or `param`. Only a wave of the vertex stage may execute it.
fn build_vertex(export: &Export, words: ExportSources, builder: &mut StepBuilder) -> BuildResult {
    let (target, compressed) = (usize::from(export.target), export.compressed);
    let has_parameters = builder.target.chip().has_param_exports;
    let is_known = Exports::POSITIONS.contains(&target)
        || target == Exports::PRIMITIVE
        || has_parameters && Exports::PARAMETERS.contains(&target);
    // Only mesh shaders export rows.
    if !is_known || export.row {
        return Err(OTHER_STAGES.to_owned());
    }
    builder.action(move |wave, _| {
        if !wave.is_vertex_stage {
            return Err(Stop::unsupported(OTHER_STAGES));
        }
        export_own(wave, words, target, compressed);
        Ok(())
    });
    Ok(())
}

/// An ordinary export, in which each active lane supplies its own words.
fn export_own(wave: &mut Wave, words: ExportSources, target: usize, compressed: bool) {
    let (exec, lanes) = (wave.exec(), wave.lanes());
    let exported = wave.exports.target_mut(target);
    for (word, vgpr) in words.into_iter().enumerate() {
        let Some(vgpr) = vgpr else { continue };
        let source = &wave.registers.vectors[usize::from(vgpr)][..lanes];
        // Lanes that have not exported may hold anything, so the first export can copy them all.
        let replaced = if exported.lanes[word].is_empty() { u64::MAX } else { exec.bits() };
        merge(&mut exported.words[word], source, replaced);
        exported.lanes[word] |= exec;
        exported.compressed = compressed;
    }
}

/// An export to a dual-source target. Target 21 serves the even pixel of each pair of lanes, and 22
/// the odd one. The pair's two lanes hold that pixel's two sources, even if the other lane is off.
fn export_pairs(wave: &mut Wave, words: ExportSources, pixel: usize) {
    let pixels = wave.exec() & LaneMask::new(0x5555_5555_5555_5555 << pixel);
    for source in 0..2 {
        let exported = wave.exports.target_mut(source);
        exported.compressed = false;
        for (word, vgpr) in words.into_iter().enumerate() {
            let Some(vgpr) = vgpr else { continue };
            let vector = &wave.registers.vectors[usize::from(vgpr)];
            for lane in pixels.lanes() {
                exported.words[word][lane] = vector[lane & !1 | source];
            }
            exported.lanes[word] |= pixels;
        }
    }
}
