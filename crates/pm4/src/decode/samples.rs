//! Sample counts, positions and masks, and alpha to coverage.

use std::array::from_fn;

use quadwave_pipeline::{AlphaToCoverage, MAX_SAMPLES, Multisample, SampleOffset, Targets};

use crate::cause::Cause;
use crate::gpu::Gpu;
use crate::packet::bits;
use crate::registers::file::RegisterFile;
use crate::registers::output::{DB_ALPHA_TO_MASK, DB_EQAA, DB_SHADER_CONTROL};
use crate::registers::raster::{PA_SC_AA_CONFIG as CONFIG, *};

/// The samples of a draw into these targets.
pub(super) fn multisample(
    registers: &RegisterFile,
    targets: &Targets,
) -> Result<Multisample, Cause> {
    let log_samples = registers.get(CONFIG::MSAA_NUM_SAMPLES);
    if log_samples > MAX_SAMPLES.ilog2() {
        return Err(registers.refusal(CONFIG::MSAA_NUM_SAMPLES, "more than 8 samples"));
    }
    let feature = "showing a shader other samples than are rasterised";
    registers.require(CONFIG::MSAA_EXPOSED_SAMPLES, log_samples, feature)?;
    let stored = targets.views().next().map(|view| view.surface.samples as u8);
    let masks = [
        PA_SC_AA_MASK_X0Y0_X1Y0::AA_MASK_X0Y0,
        PA_SC_AA_MASK_X0Y0_X1Y0::AA_MASK_X1Y0,
        PA_SC_AA_MASK_X0Y1_X1Y1::AA_MASK_X0Y1,
        PA_SC_AA_MASK_X0Y1_X1Y1::AA_MASK_X1Y1,
    ];
    let centered =
        Multisample { masks: masks.map(|mask| registers.get(mask) as u8), ..Default::default() };
    if log_samples == 0 {
        // With multisampling off, a pixel's centre decides for every sample that the targets have.
        return Ok(Multisample {
            samples: stored.unwrap_or(1),
            exposes_samples: false,
            ..centered
        });
    }

    let iterates = registers.is_set(PA_SC_MODE_CNTL_1::PS_ITER_SAMPLE)
        || registers.is_set(PA_SC_SHADER_CONTROL::PS_ITER_SAMPLE);
    let log_shaded = registers.either(CONFIG::PS_ITER_SAMPLES, DB_EQAA::PS_ITER_SAMPLES);
    let priorities = registers.get(PA_SC_CENTROID_PRIORITY_0);
    Ok(Multisample {
        samples: 1 << log_samples,
        positions: match registers.is_set(PA_SC_MODE_CNTL_0::MSAA_ENABLE) {
            true => from_fn(|pixel| positions(registers, pixel)),
            false => centered.positions,
        },
        centroid_order: from_fn(|rank| (priorities >> (4 * rank)) as u8 & 0xf),
        shaded_samples: if iterates { 1 << log_shaded.min(log_samples) } else { 1 },
        overrasterized: registers.is_set(DB_EQAA::OVERRASTERIZATION_AMOUNT)
            && stored.is_none_or(|samples| samples == 1),
        ..centered
    })
}

/// The samples of one pixel of a quad. Each has a byte, with a signed x below a signed y.
fn positions(registers: &RegisterFile, pixel: usize) -> [SampleOffset; MAX_SAMPLES] {
    let words = [PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_1]
        .map(|field| registers.get(field.at(pixel)).to_le_bytes());
    from_fn(|sample| {
        let byte = words[sample / 4][sample % 4] as i8;
        [byte << 4 >> 4, byte >> 4]
    })
}

pub(super) fn alpha_to_coverage(gpu: Gpu, registers: &RegisterFile) -> Option<AlphaToCoverage> {
    let is_enabled = registers.is_set(DB_ALPHA_TO_MASK::ALPHA_TO_MASK_ENABLE)
        && !registers.is_set(DB_SHADER_CONTROL::ALPHA_TO_MASK_DISABLE);
    let quarters = registers.get(DB_ALPHA_TO_MASK::ALPHA_TO_MASK_OFFSETS);
    let rounding = registers.get(DB_ALPHA_TO_MASK::OFFSET_ROUND);
    is_enabled.then(|| AlphaToCoverage {
        // The register counts a quad's pixels column by column.
        offsets: [0, 4, 2, 6].map(|low| (2 * bits(quarters, low + 1, low) + rounding) as u8),
        reads_depth_export: gpu.encoding.prefers_mrtz_alpha
            || registers.is_set(DB_SHADER_CONTROL::COVERAGE_TO_MASK_ENABLE),
    })
}
