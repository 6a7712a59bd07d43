//! The fixed-function hardware around the compute units: what launches waves, and for a draw the
//! rasterisers before them and the render backends after them.

use crate::machine::Machine;
use crate::memory::hierarchy::{Hierarchy, Level, Request, Share};
use crate::memory::link::Link;
use crate::param::Param::*;
use crate::path::PixelWork;

/// The links stand for those of all shader engines together.
pub(crate) struct FrontEnd {
    /// Its items are cycles of one shader engine.
    launcher: Link,
    primitives: Link,
    quads: Link,
    /// Its items are pixels at the full rate.
    backends: Link,
}

impl FrontEnd {
    pub(crate) fn new(machine: &Machine, share: Share) -> Self {
        let fraction = share.fraction();
        let engines = machine[ShaderEngines] as f64 * fraction;
        Self {
            launcher: Link::new(1.0 / engines),
            primitives: Link::new(machine[PrimitiveInterval] as f64 / engines),
            quads: Link::new(4.0 / machine[RasterPixels] as f64 / engines),
            backends: Link::new(1.0 / machine[BackendPixels] as f64 / fraction),
        }
    }

    /// The cycle in which a workgroup is launched, if there is room for it from cycle `vacant`.
    pub(crate) fn launch(
        &mut self,
        machine: &Machine,
        vacant: u64,
        waves: u64,
        pixels: &PixelWork,
    ) -> u64 {
        // A pixel wave is no workgroup.
        let least = if pixels.quads == 0 { machine[GroupInterval] } else { 0 };
        let launched = self.launcher.take(vacant, least.max(waves * machine[WaveInterval]));
        let set_up = self.primitives.take(vacant, pixels.primitives.into());
        vacant.max(launched).max(set_up).max(self.quads.take(vacant, pixels.quads.into()))
    }

    /// Blends and writes the pixels of a wave that has exported them. Returns the cycle in which the
    /// backends and the caches have accepted them.
    pub(crate) fn write(
        &mut self,
        caches: &mut Hierarchy,
        request: Request,
        pixels: &PixelWork,
    ) -> u64 {
        let mut accepted = self.backends.take(request.issue, pixels.backend_pixels.into());
        // The backends hide the latency of the caches, but not a backlog.
        for &line in &pixels.read {
            accepted = accepted.max(caches.stream(request, line));
        }
        for &line in &pixels.written {
            accepted = accepted.max(caches.write_shared(Level::L2, request, line));
        }
        accepted
    }

    /// The cycle in which the backends have written every pixel.
    pub(crate) fn end(&self) -> u64 {
        self.backends.free()
    }

    /// Each part's name in reports, and the cycles for which it was busy.
    pub(crate) fn busy(&self) -> [(&'static str, f64); 3] {
        [
            ("wave launcher", self.launcher.busy()),
            ("rasteriser", self.quads.busy().max(self.primitives.busy())),
            ("render backends", self.backends.busy()),
        ]
    }
}
