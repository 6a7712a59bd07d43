//! Clearing a target.

use std::ops::Range;

use quadwave_memory::AddressSpace;

use super::layers::Layers;
use crate::error::Error;
use crate::job::targets::{Clear, SurfaceView};

/// A clear whose target has been found in memory.
pub(crate) struct BoundClear<'m> {
    pub view: SurfaceView,
    layers: Layers<'m>,
    texel: u128,
}

impl<'m> BoundClear<'m> {
    pub(crate) fn new(clear: &Clear, memory: &'m AddressSpace) -> Result<Self, Error> {
        let Clear { view, color } = *clear;
        let layers = Layers::bind(&view, u32::MAX, memory)?;
        // Every page is about to be touched, and faults on small ones take an eighth of a frame.
        if let Some((region, _)) = memory.find(view.surface.address) {
            region.prefer_huge_pages();
        }
        Ok(Self { view, layers, texel: view.surface.format.encode_color(color) })
    }

    pub(crate) fn fill(self) {
        self.fill_rows(0..u32::MAX);
    }

    /// Clears these rows of every layer.
    pub(crate) fn fill_rows(&self, rows: Range<u32>) {
        for plane in self.layers.all() {
            plane.fill_rows(rows.clone(), self.texel);
        }
    }
}
