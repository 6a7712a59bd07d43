//! What a sample costs the texture unit, and which lines it reads.
//!
//! Texels are taken to lie in square tiles of one line, whatever the image's real layout.

use quadwave_device::{
    Filter, Gradients, ImageDescriptor, ImageKind, Lod, SampleRequest, TexelEncoding,
};
use quadwave_isa::{ImageOp, LodSource};
use quadwave_timing::{Machine, Param, Span};
use quadwave_wave::{LaneMask, SampleInputs};

/// Appends the bytes that the active lanes read. Returns the bilinear passes of a quad, as a mean.
pub(super) fn footprint(
    machine: &Machine,
    (op, inputs): (ImageOp, &SampleInputs),
    exec: LaneMask,
    spans: &mut Vec<Span>,
) -> u16 {
    if op == ImageOp::GetLod {
        return 1;
    }
    let SampleInputs { image, sampler, requests } = inputs;
    let is_gather = !matches!(op, ImageOp::Sample(_));
    let (mut passes, mut quads) = (0, 0);
    for (index, quad) in requests.chunks_exact(4).enumerate() {
        let active = exec.bits() >> (4 * index) & 0xf;
        let lanes = || (0..4).filter(|lane| active >> lane & 1 != 0).map(|lane| &quad[lane]);
        let Some(first) = lanes().next() else { continue };
        let step = |lane: usize| {
            std::array::from_fn(|axis| quad[lane].coordinates[axis] - quad[0].coordinates[axis])
        };
        let (lod, probes) = match first.lod {
            Lod::Explicit(lod) => (lod, 1),
            _ if op.sample_address().lod == LodSource::Implicit => {
                detail(inputs, [step(1), step(2)])
            }
            Lod::Gradients(gradients) => detail(inputs, gradients),
        };
        let last = image.levels.saturating_sub(image.base_level + 1) as f32;
        let lod = (lod + first.bias + sampler.lod_bias).max(sampler.min_lod).min(sampler.max_lod);
        let filter = if lod > 0.0 { sampler.min_filter } else { sampler.mag_filter };
        let within = lod.max(0.0).min(last);
        let levels = match sampler.mip_filter {
            None => 0..=0,
            Some(Filter::Linear) if !is_gather => within as u32..=within.ceil() as u32,
            Some(_) => within.round() as u32..=within.round() as u32,
        };
        let is_linear = filter == Filter::Linear;
        for level in levels {
            let tiles = Tiles::new(machine, image, image.base_level + level);
            lanes().for_each(|lane| tiles.add(inputs, lane, is_linear || is_gather, spans));
            let slices = 1 + u32::from(image.kind == ImageKind::D3 && is_linear);
            let width = (image.format.size() as u64).div_ceil(machine[Param::FilterBytes]) as u32;
            // A gather fetches one channel, however wide the texel is.
            passes += if is_gather { 1 } else { probes * slices * width };
        }
        quads += 1;
    }
    ((passes + quads / 2) / quads.max(1)) as u16
}

/// The level of detail for these gradients, and how many probes an anisotropic filter makes.
fn detail(SampleInputs { image, sampler, .. }: &SampleInputs, gradients: Gradients) -> (f32, u32) {
    let (size, axes) = (image.level_size(image.base_level), image.kind.axes());
    let [across, down] = gradients.map(|gradient| {
        (0..axes).map(|axis| (gradient[axis] * size[axis] as f32).powi(2)).sum::<f32>().sqrt()
    });
    let (long, short) = (across.max(down), across.min(down));
    let probes = ((long / short.max(1.0)).round() as u32).clamp(1, 1 << sampler.anisotropy);
    (if sampler.unnormalized { 0.0 } else { (long / probes as f32).log2() }, probes)
}

/// One level of an image, cut into tiles.
struct Tiles {
    address: u64,
    line_bytes: u64,
    size: [u32; 3],
    /// Log2 of a tile's width and height.
    shape: [u32; 2],
}

impl Tiles {
    fn new(machine: &Machine, image: &ImageDescriptor, level: u32) -> Self {
        let bits = match image.encoding {
            TexelEncoding::Bc1 | TexelEncoding::Bc4 => 4,
            TexelEncoding::GbGr | TexelEncoding::BgRg => 16,
            encoding if encoding.has_blocks() => 8,
            _ => 8 * image.format.size() as u64,
        };
        let line_bytes = machine[Param::LineBytes];
        let texels = (8 * line_bytes / bits.max(1)).max(1).ilog2();
        let stored =
            |level| image.level_bytes(level) / image.format.size().max(1) as u64 * bits / 8;
        let before = (0..level).map(|level| stored(level).next_multiple_of(line_bytes));
        Self {
            address: before.fold(image.address, u64::wrapping_add),
            line_bytes,
            size: image.level_size(level),
            shape: [texels.div_ceil(2), texels / 2],
        }
    }

    /// Appends the tiles of a lane's texel, or of the four around its point.
    fn add(
        &self,
        inputs: &SampleInputs,
        lane: &SampleRequest,
        has_four: bool,
        spans: &mut Vec<Span>,
    ) {
        let is_scaled = |axis| !inputs.sampler.unnormalized && axis < inputs.image.kind.axes();
        let texel = |axis: usize, shift: f32| {
            let scale = if is_scaled(axis) { self.size[axis] as f32 } else { 1.0 };
            let texel = (lane.coordinates[axis] * scale + shift).floor() as i64;
            texel.rem_euclid(self.size[axis].max(1).into()) as u64
        };
        let reach = if has_four { 0.5 } else { 0.0 };
        let [columns, rows] =
            [0, 1].map(|axis| [-reach, reach].map(|shift| texel(axis, shift) >> self.shape[axis]));
        let [width, height] =
            [0, 1].map(|axis| u64::from(self.size[axis].div_ceil(1 << self.shape[axis])));
        let slice = texel(2, 0.0) * height;
        for &row in &rows[usize::from(rows[0] == rows[1])..] {
            for &column in &columns[usize::from(columns[0] == columns[1])..] {
                let offset = ((slice + row) * width + column) * self.line_bytes;
                spans.push(Span { address: self.address.wrapping_add(offset), size: 1 });
            }
        }
    }
}
