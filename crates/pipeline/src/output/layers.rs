//! Finding a target's layers in memory.

use quadwave_device::{ImageError, Plane};
use quadwave_memory::{AddressSpace, FaultCause};

use crate::error::{Error, require};
use crate::job::targets::SurfaceView;

impl SurfaceView {
    /// The width and height of its level.
    pub(crate) fn size(&self) -> Result<[u32; 2], Error> {
        let Self { surface, level, first_layer, last_layer } = *self;
        let (address, levels) = (surface.address, surface.levels);
        require!(
            level < levels,
            "the target at {address:#x} has {levels} levels, not level {level}"
        );
        require!(
            first_layer <= last_layer,
            "the target at {address:#x} begins at layer {first_layer}, but ends at {last_layer}"
        );
        let [width, height, _] = surface.level_size(level);
        Ok([width, height])
    }
}

/// The first layers of a view.
pub(super) struct Layers<'m> {
    /// Each sample of each layer in turn.
    planes: Vec<Plane<'m>>,
    samples: usize,
}

impl<'m> Layers<'m> {
    /// Finds the layers up to the one `last` after the view's first, or else to the view's end.
    pub(super) fn bind(
        view: &SurfaceView,
        last: u32,
        memory: &'m AddressSpace,
    ) -> Result<Self, Error> {
        view.size()?;
        let layers = view.first_layer..=view.last_layer.min(view.first_layer.saturating_add(last));
        let planes = layers.map(|layer| view.surface.plane_mut(memory, view.level, layer));
        let planes: Vec<_> = planes.collect::<Result<_, _>>().map_err(|error| {
            let message = format!("cannot use the target at {:#x}: {error}", view.surface.address);
            match error {
                ImageError::Fault(fault) if *fault.cause() != FaultCause::Discontiguous => {
                    Error::Fault(message)
                }
                _ => Error::Unsupported(message),
            }
        })?;
        let samples = view.surface.samples;
        let planes =
            planes.iter().flat_map(|layer| (0..samples).map(|sample| layer.sample(sample)));
        Ok(Self { planes: planes.collect(), samples: samples as usize })
    }

    /// One sample of the layer with this index from the first. Greater indices give the last.
    #[inline]
    pub(super) fn at(&self, layer: u16, sample: usize) -> &Plane<'m> {
        &self.planes[self.start_of(layer) + sample]
    }

    /// The resolved samples of a pixel inside a layer.
    pub(super) fn resolve(&self, layer: u16, (x, y): (u32, u32)) -> u128 {
        let samples = &self.planes[self.start_of(layer)..][..self.samples];
        samples[0].format().resolve(samples.iter().map(|plane| plane.load(plane.locate(x, y))))
    }

    #[inline]
    fn start_of(&self, layer: u16) -> usize {
        (usize::from(layer) * self.samples).min(self.planes.len() - self.samples)
    }

    /// Every sample of every layer.
    pub(super) fn all(&self) -> &[Plane<'m>] {
        &self.planes
    }
}
