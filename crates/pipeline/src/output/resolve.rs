//! The colour block's resolve pass.

use quadwave_memory::AddressSpace;

use super::layers::Layers;
use crate::error::{Error, require};
use crate::job::targets::Resolve;
use crate::quad::{Quad, set_bits};
use crate::raster::scene::Scene;

/// The two surfaces of a resolve pass, prepared for one scene.
pub(crate) struct Resolver<'a> {
    scene: &'a Scene<'a>,
    source: Layers<'a>,
    destination: Layers<'a>,
}

impl<'a> Resolver<'a> {
    /// `None` unless the scene's draw is a resolve pass.
    pub(crate) fn new(scene: &'a Scene, memory: &'a AddressSpace) -> Result<Option<Self>, Error> {
        let Some(Resolve { source, destination }) = scene.draw.targets.resolve else {
            return Ok(None);
        };
        let [from, to] = [source, destination].map(|view| view.surface.format);
        require!(from.layout == to.layout, "samples of {from} cannot be resolved into {to}");
        let bind = |view| Layers::bind(view, scene.last_layer.into(), memory);
        Ok(Some(Self { scene, source: bind(&source)?, destination: bind(&destination)? }))
    }

    /// Resolves the covered pixels that the source has.
    pub(crate) fn resolve(&self, quads: &[Quad]) {
        let [width, height] = self.source.at(0, 0).size();
        for quad in quads {
            let layer = self.scene.primitive(quad.primitive).layer;
            let plane = self.destination.at(layer, 0);
            let pixels = set_bits(quad.coverage).map(|lane| quad.pixel(lane));
            for pixel @ (x, y) in pixels.filter(|&(x, y)| x < width && y < height) {
                plane.store(plane.locate(x, y), self.source.resolve(layer, pixel));
            }
        }
    }
}
