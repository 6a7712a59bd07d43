//! What the sanitizer must know about a launch, beyond its code.

use std::ops::Range;

use quadwave_pipeline::{
    BlendFactor, ColorTarget, Draw, ExportFormat, Geometry, Job, PixelShader, PositionOutputs,
    Stage,
};

/// The export target `pos0`.
const FIRST_POSITION: usize = 12;
/// The export targets up to `prim`. Those after it are dual-source pairs and parameters.
const TARGETS: usize = 21;

/// What the sanitizer must know about a launch, beyond its code.
#[derive(Clone, Debug)]
pub struct LaunchInfo {
    /// The inputs were guessed. Colliding addresses may then be an accident of the guess, and waves
    /// that the guess lacks may have written LDS.
    pub is_guessed: bool,
    /// The code is a function, whose caller has run before it.
    pub is_callee: bool,
    /// A graphics driver made the launch. Its shaders may have the races that are called benign.
    pub(crate) is_of_driver: bool,
    /// The waves of a workgroup may run on both compute units of a WGP.
    pub(crate) is_wgp_mode: bool,
    /// Dual-source blending is on.
    pub(crate) is_dual_source: bool,
    /// For each export target, a bit for each of the export's four VGPRs that affects the picture.
    pub(crate) used_words: [u8; TARGETS],
    /// The addresses of the attribute ring. Empty if there is none.
    pub(crate) attribute_ring: Range<u64>,
    /// A geometry shader would pass its vertices through the GSVS ring, and not as NGG does.
    is_legacy: bool,
}

/// A launch with given inputs, all of whose exports matter.
impl Default for LaunchInfo {
    fn default() -> Self {
        Self {
            is_guessed: false,
            is_callee: false,
            is_of_driver: false,
            is_wgp_mode: false,
            is_dual_source: false,
            used_words: [0xf; TARGETS],
            attribute_ring: 0..0,
            is_legacy: false,
        }
    }
}

impl LaunchInfo {
    /// What a job's fixed-function state says.
    pub fn of(job: &Job) -> Self {
        let is_wgp_mode = job.shader().is_some_and(|shader| shader.is_wgp_mode);
        let is_of_driver = job.shaders().iter().any(|(_, shader)| shader.code.file.is_none());
        let mut info = Self { is_wgp_mode, is_of_driver, ..Self::default() };
        let Job::Draw(draw) = job else { return info };
        if let Some(pixel) = &draw.pixel {
            info.use_colors(draw, pixel);
        }
        if let Geometry::Shaded(_, shader) = &draw.geometry {
            info.is_legacy = shader.legacy.is_some();
            info.use_positions(shader.outputs);
            if draw.raster.discard {
                info.used_words.fill(0);
            }
            if let Some(ring) = shader.attribute_ring {
                let start = ring.address & quadwave_memory::ADDRESS_MASK;
                info.attribute_ring = start..start.saturating_add(ring.size);
            }
        }
        info
    }

    /// Whether the stage stores its outputs to the off-chip or GSVS ring, which later groups use
    /// again. No register holds the address of either, so any of its stores may be to the ring.
    pub(crate) fn has_output_ring(&self, stage: Stage) -> bool {
        stage == Stage::Hull || stage == Stage::Geometry && self.is_legacy
    }

    fn use_colors(&mut self, draw: &Draw, pixel: &PixelShader) {
        let used = &mut self.used_words[..pixel.exports.len()];
        used.fill(0);
        for target in draw.targets.colors.iter().flatten() {
            let export = usize::from(target.export);
            if target.blend.is_some_and(|blend| blend.is_dual_source()) {
                self.is_dual_source = true;
                used.iter_mut().skip(export).take(2).for_each(|words| *words = 0xf);
            } else if let Some((words, &format)) =
                used.get_mut(export).zip(pixel.exports.get(export))
            {
                let alpha_word = pixel.shader.target.chip().export_32_ar_alpha_word;
                *words |= words_of(used_components(target), format, alpha_word);
            }
        }
    }

    fn use_positions(&mut self, outputs: PositionOutputs) {
        let misc = u8::from(outputs.point_size) | u8::from(outputs.layer || outputs.viewport) << 2;
        let distances = outputs.clip_distances | outputs.cull_distances;
        let vectors = [
            outputs.misc_vector.then_some(misc),
            outputs.distance_vectors[0].then_some(distances & 0xf),
            outputs.distance_vectors[1].then_some(distances >> 4),
        ];
        let mut vectors = vectors.into_iter().flatten();
        self.used_words[FIRST_POSITION + 1..][..4].fill_with(|| vectors.next().unwrap_or(0));
    }
}

/// A bit for each component of the exported colour that the target stores or blends with.
fn used_components(target: &ColorTarget) -> u8 {
    use BlendFactor::{OneMinusSrcAlpha, SrcAlpha, SrcAlphaSaturate};
    let stored = target.components.iter().take(target.view.surface.format.channels());
    let stored = stored.fold(0, |all, &component| all | 1 << (component & 3));
    let written = stored & target.write_mask.unwrap_or(0xf);
    let weighs_by_alpha = target.blend.is_some_and(|blend| {
        let factors = [blend.color.src, blend.color.dst];
        factors
            .iter()
            .any(|factor| matches!(factor, SrcAlpha | OneMinusSrcAlpha | SrcAlphaSaturate))
    });
    written | u8::from(weighs_by_alpha && written != 0) << 3
}

/// A bit for each word of an export that holds one of these components.
fn words_of(components: u8, format: ExportFormat, alpha_word: usize) -> u8 {
    match format {
        ExportFormat::Float32 => components,
        ExportFormat::Float32R => components & 1,
        ExportFormat::Float32Rg => components & 3,
        ExportFormat::Float32Ra => components & 1 | components >> 3 << alpha_word,
        _ => u8::from(components & 3 != 0) | u8::from(components & 12 != 0) << 1,
    }
}
