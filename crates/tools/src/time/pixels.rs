//! What a draw's pixel waves ask of the rasteriser and the render backends.

use quadwave_pipeline::{Draw, Quad, SurfaceView};
use quadwave_timing::{Machine, Param, PixelWork, Span, add_lines};

/// The rows of pixels that are next to each other in memory. Targets are taken to be tiled so.
const TILE_ROWS: u64 = 8;

/// A surface that the backends use.
struct Target {
    address: u64,
    /// Of a pixel with all its samples.
    bytes: u64,
    width: u64,
    is_read: bool,
    is_written: bool,
}

pub(super) struct Backends {
    targets: Vec<Target>,
    /// How many pixels at the full rate one pixel counts as.
    cost: u32,
    line_bytes: u64,
}

impl Backends {
    pub(super) fn new(machine: &Machine, draw: Option<&Draw>) -> Self {
        let mut backends =
            Self { targets: Vec::new(), cost: 0, line_bytes: machine[Param::LineBytes] };
        let Some(Draw { targets, .. }) = draw else { return backends };
        for color in targets.colors.iter().flatten() {
            let blends = color.blend.is_some() || color.logic_op.is_some();
            let full = machine[if blends { Param::BlendBytes } else { Param::BackendBytes }];
            backends.cost += (color.view.surface.format.size() as u64).div_ceil(full) as u32;
            backends.add(color.view, blends, true);
        }
        if let Some(depth) = targets.depth {
            backends.cost = backends.cost.max(1);
            backends.add(depth.view, true, depth.write);
        }
        backends
    }

    fn add(&mut self, SurfaceView { surface, .. }: SurfaceView, is_read: bool, is_written: bool) {
        let bytes = surface.format.size() as u64 * u64::from(surface.samples);
        let width = u64::from(surface.size[0]).next_multiple_of(2);
        self.targets.push(Target { address: surface.address, bytes, width, is_read, is_written });
    }

    /// The work of a wave with these quads, whose lanes in `kept` reach the targets.
    pub(super) fn work(&self, quads: &[Quad], kept: u64) -> PixelWork {
        let written = (0..).zip(quads).filter(|(index, _)| kept >> (4 * index) & 0xf != 0);
        let written =
            Vec::from_iter(written.map(|(_, quad)| (u64::from(quad.x), u64::from(quad.y))));
        let mut work = PixelWork {
            primitives: quads.chunk_by(|a, b| a.primitive == b.primitive).count() as u32,
            quads: quads.len() as u32,
            backend_pixels: 4 * written.len() as u32 * self.cost,
            ..PixelWork::default()
        };
        for &Target { address, bytes, width, is_read, is_written } in &self.targets {
            let span = |&(x, y): &(u64, u64)| {
                let pixel = (y / TILE_ROWS * width + x) * TILE_ROWS + y % TILE_ROWS * 2;
                Span { address: address + pixel * bytes, size: 4 * bytes as u32 }
            };
            let spans = Vec::from_iter(written.iter().map(span));
            for (lines, is_used) in [(&mut work.read, is_read), (&mut work.written, is_written)] {
                add_lines(lines, if is_used { &spans } else { &[] }, self.line_bytes);
            }
        }
        work
    }
}
